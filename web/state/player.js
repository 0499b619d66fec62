/** Step, Back, Play and the loop with its tally. Playing is moving the document's goal on a timer. */
/** @import {Doc} from "./document.js" */
/** @import {Runner} from "./runner.js" */
import { LIMITS } from "./limits.js";

/** Steps a second. */
export const SPEEDS = [1, 2, 5, 10, 30, Infinity];
const HOLD_MS = 2800;
const START_MS = 900;

export class Player {
  playing = false;
  speed = 5;
  loop = false;
  /** Off screen, or in a hidden tab: playing waits. */
  suspended = false;
  /** The brush is down, so a run that has ended will soon go on. */
  painting = false;
  tally = { runs: 0, collapsed: 0 };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** Goes up to disown a tick that is waiting for Python. */
  #turn = 0;
  /** The revision whose start the loop itself drew. Only such a run is counted, since any other was chosen. */
  #drawn = -1;

  /**
   * @param {Doc} doc
   * @param {Runner} runner
   */
  constructor(doc, runner) {
    this.doc = doc;
    this.runner = runner;
  }

  /** Whether the loop draws a fresh start each time, rather than replaying a chosen one. */
  get tallying() {
    return this.loop && !this.doc.pinned;
  }

  play() {
    if (this.playing) return;
    if (this.doc.ended && !this.loop) this.doc.seek(this.doc.first);
    this.playing = true;
    this.runner.colourSlices = true;
    this.#schedule(0);
    this.doc.update();
  }

  pause() {
    if (!this.playing) return;
    this.playing = false;
    this.runner.colourSlices = false;
    this.#halt();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {boolean} suspended */
  suspend(suspended) {
    if (suspended === this.suspended) return;
    this.suspended = suspended;
    if (!this.playing) return;
    if (suspended) this.#halt();
    else this.#schedule(0);
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    if (this.playing) {
      this.#halt();
      this.#schedule(0);
    }
    this.doc.update();
  }

  /** One press of Step: a whole iteration, or the next half of one. */
  step() {
    this.pause();
    this.#forward(1);
  }

  back() {
    const { doc } = this;
    this.pause();
    if (doc.halves && doc.next === "M") doc.update({ next: "E" });
    else if (doc.iteration > doc.first) doc.update({ goal: doc.iteration - 1, next: doc.halves ? "M" : "E" });
  }

  /** @param {number} iteration */
  seek(iteration) {
    this.pause();
    this.doc.seek(iteration);
  }

  drawForTally() {
    this.doc.restart({ undoable: false });
    this.#drawn = this.doc.revision;
  }

  /** Goes to the run's end as fast as Python can. */
  finish() {
    this.seek(LIMITS.iterations);
  }

  /** @param {number} iterations */
  #forward(iterations) {
    const { doc } = this;
    if (doc.ended || doc.problem) return;
    if (doc.halves && doc.next === "E" && iterations === 1) doc.update({ next: "M" });
    else doc.seek(doc.goal + iterations);
  }

  #halt() {
    clearTimeout(this.#timer);
    this.#turn++;
    // A scene that is still being replayed keeps the iteration that it asked for.
    this.doc.update(this.doc.poster ? {} : { goal: this.doc.iteration });
  }

  /**
   * @param {number} delay
   * @param {() => void} [action]
   */
  #schedule(delay, action) {
    clearTimeout(this.#timer);
    const turn = ++this.#turn;
    if (!this.suspended) this.#timer = setTimeout(action ?? (() => this.#tick(turn)), delay);
  }

  /** @param {number} turn */
  async #tick(turn) {
    const { doc, runner } = this;
    const began = performance.now();
    if (doc.entry && !doc.poster) this.#forward(this.speed === Infinity ? 1000 : 1);
    await this.#caughtUp(turn);
    if (turn !== this.#turn) return;
    if (!this.painting && (doc.problem || runner.error)) this.pause();
    else if (!doc.ended || this.painting) this.#schedule(Math.max(4, 1000 / this.speed - (performance.now() - began)));
    else if (this.loop) this.#hold();
    else this.pause();
  }

  /**
   * Waits until the goal is on show. Waiting for the runner to fall idle would starve Play while points pour in.
   * @param {number} turn
   */
  async #caughtUp(turn) {
    const { doc, runner } = this;
    const watching = new AbortController();
    const reached = new Promise((resolve) => {
      doc.subscribe(() => {
        if (turn !== this.#turn || doc.report?.entry.iteration === doc.goal) resolve(null);
      }, watching.signal);
    });
    await Promise.race([reached, runner.settled()]);
    watching.abort();
  }

  #hold() {
    const { doc } = this;
    if (this.#drawn === doc.revision) {
      this.#drawn = -1;
      const collapsed = Number(doc.entry?.state.status === "collapsed");
      this.tally = { runs: this.tally.runs + 1, collapsed: this.tally.collapsed + collapsed };
      doc.update();
    }
    this.#schedule(HOLD_MS, () => {
      if (doc.ended && this.tallying) this.drawForTally();
      else if (doc.ended) doc.seek(doc.first);
      this.#schedule(START_MS);
    });
  }
}
