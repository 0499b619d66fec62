/** Several runs from one start, kept at the same iteration. Each is a document with a runner of its own. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data, Settings, Start} from "../../state/types.js" */

import { FigureState } from "../../state/figure.js";
import { LIMITS } from "../../state/limits.js";
import { Session } from "../../transport/session.js";

const TICK_MS = 200;
/** EM creeps towards its end, so the stride grows by one for every so many iterations. */
const SPEED_UP_EVERY = 12;

export class Lane extends FigureState {
  /** What the run is of. */
  key = "";

  /** @param {Lab} lab */
  constructor(lab) {
    super();
    // The card shows `run.error`.
    const awaitRetry = () => lab.onRetry(() => this.runner.awake && this.runner.wake());
    this.runner = this.createRunner(new Session(lab.transport), awaitRetry);
    this.runner.colourSlices = true;
    this.subscribe(() => lab.refresh());
  }

  /** Why there is no run. */
  get trouble() {
    return this.run.problem || this.run.error?.message || "";
  }

  get ended() {
    return this.run.ended || !!this.trouble;
  }

  /** Stops, and frees what the worker holds once nothing more is on its way there. */
  async free() {
    this.runner.sleep();
    await this.runner.settled();
    if (!this.runner.awake) this.runner.session.release();
  }
}

export class Comparison {
  /** @type {Lane[]} */
  lanes = [];
  /** The iteration asked for. After a finish it is past every end, so that a new lane finishes too. */
  goal = 0;
  /** The number of the start's iteration, as the figure counts. */
  first = 0;
  /** @type {AbortController | null} */
  #playing = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /** The iteration on show. A lane that ended earlier stays at its last. */
  get iteration() {
    return Math.max(0, ...this.lanes.map(({ run }) => run.iteration));
  }

  /** The furthest iteration that any lane has reached. */
  get reach() {
    return Math.max(0, ...this.lanes.map(({ run }) => run.latest?.iteration ?? 0));
  }

  get ended() {
    return this.lanes.every((lane) => lane.ended);
  }

  get moving() {
    return !!this.#playing || (this.goal === LIMITS.iterations && !this.ended);
  }

  /**
   * Has a lane run for each of the settings. One that is already running the same is kept.
   * @param {Data} data
   * @param {Start} start
   * @param {number} first
   * @param {Settings[]} all
   */
  enter(data, start, first, all) {
    if (this.goal < LIMITS.iterations) this.goal += first - this.first;
    this.first = first;
    const from = JSON.stringify([data.id, start, first]);
    const keys = all.map((settings) => from + JSON.stringify(Object.entries(settings).sort()));
    const spare = [...this.lanes];
    const kept = keys.map((key) => {
      const at = spare.findIndex((lane) => lane.key === key);
      return at < 0 ? undefined : spare.splice(at, 1)[0];
    });
    this.lanes = kept.map((same, i) => {
      const lane = same ?? spare.shift() ?? new Lane(this.lab);
      if (same) return lane;
      lane.key = keys[i];
      lane.doc.open({ data, settings: all[i], start, first, pinned: true, iteration: this.goal }, { undoable: false });
      lane.runner.wake();
      return lane;
    });
    for (const lane of spare) lane.free();
  }

  /** Frees the lanes. The iteration is remembered for the next ones. */
  leave() {
    this.#halt();
    for (const lane of this.lanes.splice(0)) lane.free();
  }

  /** @param {number} iteration */
  seek(iteration) {
    this.#halt();
    this.#go(iteration);
  }

  finish() {
    this.seek(LIMITS.iterations);
  }

  step() {
    if (!this.ended) this.seek(Math.min(this.goal + 1, LIMITS.iterations));
  }

  back() {
    this.seek(Math.max(this.first, Math.min(this.goal, this.iteration) - 1));
  }

  toggle() {
    if (this.moving) this.stop();
    else this.play();
  }

  /** Holds every lane at the iteration that the slowest has reached. */
  stop() {
    const behind = this.lanes.filter((lane) => !lane.ended).map(({ run }) => run.iteration);
    this.seek(Math.min(this.goal, ...behind));
  }

  async play() {
    const again = this.ended;
    this.seek(again ? 0 : this.goal);
    this.#playing = new AbortController();
    const { signal } = this.#playing;
    for (let wait = again ? 3 * TICK_MS : 0; !signal.aborted; wait = TICK_MS) {
      const pause = new Promise((resolve) => setTimeout(resolve, wait));
      await Promise.all([pause, ...this.lanes.map(({ runner }) => runner.settled())]);
      if (signal.aborted) return;
      if (this.ended) this.finish();
      else if (!this.lab.player.suspended)
        this.#go(this.goal + 1 + Math.floor((this.goal - this.first) / SPEED_UP_EVERY));
    }
  }

  #halt() {
    this.#playing?.abort();
    this.#playing = null;
  }

  /** @param {number} goal */
  #go(goal) {
    this.goal = Math.max(this.first, goal);
    for (const { view } of this.lanes) view.seek(goal);
    this.lab.refresh();
  }
}
