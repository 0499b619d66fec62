/** Runs a tab's long work a slice at a time, and keeps track of whether the results on show are still current. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data} from "../../state/types.js" */

import { sameItems } from "../../plot/painter.js";
import { Session } from "../../transport/session.js";

/**
 * Work on one table with one set of settings. It holds its results itself, so a worker that dies loses none.
 * @typedef {object} Study
 * @property {Data} data
 * @property {boolean} possible Whether there are enough points.
 * @property {boolean} related Whether it took over the previous study's results, being of the same points and model.
 * @property {boolean} begun Whether it has results to show.
 * @property {boolean} unfinished Whether there is work left.
 * @property {number} share How much is done, from 0 to 1.
 * @property {number} seconds A guess at the time that the rest will take.
 * @property {(session: Session) => Promise<void>} advance Does one slice.
 */

/** A slider that is being dragged would otherwise begin the work afresh in every frame. */
const SETTLE_MS = 350;
/** Work begins unasked if it is a trifle, or if the table is small and the work is not very long. */
const [QUICK_SECONDS, SMALL_CELLS, SMALL_SECONDS] = [1, 10_000, 60];
/** Work that keeps killing the worker must not use up the restarts that every figure shares. */
const MOST_DEATHS = 3;

/** @template {Study} S */
export class Job {
  /** @type {S | null} The study for the present points and settings. */
  wanted = null;
  /** @type {S | null} The study on show: after a change of points or model, the old one until `wanted` gets under way. */
  shown = null;
  error = "";
  /** @type {"start" | "stop" | ""} What the user has pressed for the wanted study. */
  #pressed = "";
  /** @type {unknown[]} */
  #key = [];
  #session;
  #open = false;
  #inView = false;
  #busy = false;
  #deaths = 0;
  /** @type {ReturnType<typeof setTimeout> | null} */
  #settling = null;
  /** @type {Element | null} */
  #watched = null;
  #observer = new IntersectionObserver((entries) => {
    this.#inView = !!entries.at(-1)?.isIntersecting;
    this.lab.refresh();
  });

  /**
   * @param {Lab} lab
   * @param {(study: S) => string} summary What is announced when a study is complete.
   */
  constructor(lab, summary) {
    this.lab = lab;
    this.summary = summary;
    this.#session = new Session(lab.transport);
  }

  get stale() {
    return this.shown !== this.wanted;
  }

  /** Whether the work is under way, or will be without a press. */
  get going() {
    const study = this.wanted;
    if (!study?.possible || !study.unfinished || this.error || this.#pressed === "stop") return false;
    const small = study.data.values.length <= SMALL_CELLS;
    return this.#pressed === "start" || study.seconds <= (small ? SMALL_SECONDS : QUICK_SECONDS);
  }

  /**
   * Called for every frame. Returns the study to show.
   * @param {unknown[]} key All that the study depends on, compared by identity.
   * @param {(previous: S | null) => S} make It takes over those of the previous results that still hold.
   */
  follow(key, make) {
    this.#open = true;
    if (!this.wanted || !sameItems(key, this.#key)) {
      if (this.wanted) this.#settle();
      this.#key = key;
      this.wanted = make(this.shown);
      this.#reset("");
    }
    if (!this.shown?.begun || this.wanted.related || !this.wanted.possible) this.shown = this.wanted;
    return this.shown;
  }

  /** @param {Element} element The panel, once it is in the page. Unasked work waits until that is in view. */
  drawn(element) {
    if (element !== this.#watched) this.#observer.observe(element);
    this.#watched = element;
    if (!this.#busy && this.#mayRun) this.#run();
  }

  start() {
    if (this.lab.transport.state.stage === "failed") this.lab.transport.retry();
    this.#reset("start");
    this.lab.refresh();
  }

  stop() {
    this.#pressed = "stop";
    this.#release();
    this.lab.refresh();
  }

  hide() {
    this.#observer.disconnect();
    this.#watched = null;
    this.#open = this.#inView = false;
    if (this.#pressed === "start") this.#pressed = "";
    this.#release();
  }

  get #mayRun() {
    const { runner, player } = this.lab;
    const welcome = this.#pressed === "start" || (this.#inView && !player.suspended);
    return this.#open && runner.awake && !player.painting && !this.#settling && welcome && this.going;
  }

  /** @param {"start" | ""} pressed */
  #reset(pressed) {
    this.#pressed = pressed;
    this.error = "";
    this.#deaths = 0;
  }

  #settle() {
    clearTimeout(this.#settling ?? undefined);
    this.#settling = setTimeout(() => {
      this.#settling = null;
      this.lab.refresh();
    }, SETTLE_MS);
  }

  #release() {
    // A slice that is on its way may send the points again, so the loop does this when it has come back.
    if (!this.#busy) this.#session.release();
  }

  async #run() {
    this.#busy = true;
    while (this.wanted && this.#mayRun) {
      const study = this.wanted;
      this.shown = study;
      try {
        await study.advance(this.#session);
        if (!study.unfinished && study === this.wanted && this.lab.standalone) this.lab.announce(this.summary(study));
      } catch (error) {
        const { code, message } = /** @type {Error & {code?: string}} */ (error);
        if (study !== this.wanted) continue;
        if (code !== "restarted") this.error = message;
        else if (++this.#deaths >= MOST_DEATHS) this.error = "Python keeps stopping on this work. Try fewer rows.";
      }
      this.lab.refresh();
    }
    this.#busy = false;
    if (!this.#open || !this.going) this.#release();
  }
}
