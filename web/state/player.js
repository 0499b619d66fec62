/** Step, Back, Play, and the loop with its tally of collapses. To play, a timer raises the view's goal. */
/** @import {FigureState} from "./figure.js" */
/** @import {Runner} from "./runner.js" */
import { LIMITS } from "./limits.js";
import { freshSeed } from "./settings.js";

/** Steps a second. */
export const SPEEDS = [1, 2, 5, 10, 30, Infinity];
/** Until Python is up, the title simulation draws its starts from these seeds. They are the first, so none is picked. */
export const RECORDED_SEEDS = [...Array(20).keys()];
/** How long the loop shows the end of a run, and then the next start. */
const [END_MS, START_MS] = [2800, 900];

export class Player {
  playing = false;
  loop = false;
  /** Whether the figure is there to show one run, so that the loop draws no other start. */
  oneRun = false;
  /** Playing waits while the figure is off screen or in a hidden tab. */
  suspended = false;
  /** The brush is down, so a run that has ended will soon continue. */
  painting = false;
  tally = { runs: 0, collapsed: 0 };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** Goes up to cancel a tick that is waiting for Python. */
  #turn = 0;
  /** The revision whose start the loop drew at random. Counting a run that the user chose would bias the tally. */
  #drawn = -1;

  /**
   * @param {FigureState} figure
   * @param {Runner} runner
   */
  constructor(figure, runner) {
    this.figure = figure;
    this.runner = runner;
  }

  get speed() {
    return this.figure.view.speed;
  }

  /** Whether the loop draws a fresh start each time, rather than replaying the run. */
  get tallying() {
    const { pinned, opened } = this.figure.doc;
    // An author's caption tells of the run from their start, even if that start was drawn at random.
    const captioned = !!opened?.start && !!opened.caption?.trim();
    return this.loop && !this.oneRun && !pinned && !captioned;
  }

  play() {
    const { run, view } = this.figure;
    if (this.playing) return;
    if (run.ended && !this.loop) view.seek(run.first);
    this.playing = this.runner.colourSlices = true;
    this.#schedule(0);
    this.figure.notify();
  }

  pause() {
    if (!this.playing) return;
    this.playing = this.runner.colourSlices = false;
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
    this.figure.view.set({ speed });
    if (this.playing) {
      this.#halt();
      this.#schedule(0);
    }
  }

  /** One press of Step: a whole iteration, or the next half of one. */
  step() {
    this.pause();
    this.#forward(1);
  }

  back() {
    const { run, view } = this.figure;
    this.pause();
    if (view.halves && view.next === "M") view.set({ next: "E" });
    else if (run.iteration > run.first) view.seek(run.iteration - 1, view.halves ? "M" : "E");
    else this.goTo(run.first - 1);
  }

  /** @param {number} iteration Any of the log's, even one from before the points changed. */
  goTo(iteration) {
    this.pause();
    if (iteration < this.figure.run.first) this.figure.doc.rewind(iteration);
    else this.seek(iteration);
  }

  /** @param {number} iteration One of the run on the present points. */
  seek(iteration) {
    this.pause();
    this.figure.view.seek(iteration);
  }

  drawForTally() {
    this.figure.doc.restart({ undoable: false });
    this.#drawn = this.figure.doc.revision;
  }

  /** Draws one of the other starts whose runs the build recorded, if there are any. The tally does not count it. */
  drawRecorded() {
    const { doc } = this.figure;
    const { data, settings } = doc;
    const others = RECORDED_SEEDS.filter((seed) => seed !== settings.seed);
    const seed = others[freshSeed() % others.length];
    if (!this.runner.recordings?.has({ data, settings: { ...settings, seed } })) return false;
    doc.restart({ undoable: false, seed });
    return true;
  }

  /** Goes to the run's end as fast as Python can. */
  finish() {
    this.seek(LIMITS.iterations);
  }

  /** @param {number} iterations */
  #forward(iterations) {
    const { run, view } = this.figure;
    if (run.ended || run.problem) return;
    if (view.halves && view.next === "E" && iterations === 1) view.set({ next: "M" });
    else view.seek(view.goal + iterations);
  }

  #halt() {
    const { run, view } = this.figure;
    clearTimeout(this.#timer);
    this.#turn++;
    // A scene that is still being replayed keeps the iteration that it asked for.
    if (view.poster || !run.entry) this.figure.notify();
    else view.seek(run.iteration, view.next);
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
    const { run, view } = this.figure;
    const began = performance.now();
    if (run.entry && !view.poster) this.#forward(this.speed === Infinity ? 1000 : 1);
    await this.#caughtUp(turn);
    if (turn !== this.#turn) return;
    if (!this.painting && (run.problem || run.error)) this.pause();
    else if (!run.ended || this.painting) this.#schedule(Math.max(4, 1000 / this.speed - (performance.now() - began)));
    else if (this.loop) this.#repeat();
    else this.pause();
  }

  /**
   * Waits until the goal is shown. Waiting for the runner is not enough: it is never idle while the user paints.
   * @param {number} turn
   */
  async #caughtUp(turn) {
    const { run, view } = this.figure;
    const watching = new AbortController();
    const reached = new Promise((resolve) => {
      this.figure.subscribe(() => {
        if (turn !== this.#turn || run.report?.entry.iteration === view.goal) resolve(null);
      }, watching.signal);
    });
    await Promise.race([reached, this.runner.settled()]);
    watching.abort();
  }

  /** Counts the run that has ended, shows its end for a while, and begins the next. */
  #repeat() {
    const { doc, run, view } = this.figure;
    if (this.#drawn === doc.revision) {
      this.#drawn = -1;
      const collapsed = Number(run.entry?.state.status === "collapsed");
      this.tally = { runs: this.tally.runs + 1, collapsed: this.tally.collapsed + collapsed };
      this.figure.notify();
    }
    this.#schedule(END_MS, () => {
      if (run.ended && this.tallying && !run.recording) this.drawForTally();
      else if (run.ended && !(this.tallying && this.drawRecorded())) view.seek(run.first);
      this.#schedule(START_MS);
    });
  }
}
