/** Decides when a tab's study may run, and whether the results on show are still current. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Watch} from "../task.js" */
/** @import {Job} from "./spread.js" */

import { sameItems } from "../../plot/painter.js";
import { Session } from "../../transport/session.js";
import { Task } from "../task.js";
import { spread } from "./spread.js";

/**
 * Work on one table with one set of settings. It holds its results itself, so a worker that dies loses none.
 * @typedef {Job & Standing} Study
 *
 * @typedef {object} Standing
 * @property {boolean} possible Whether there are enough points.
 * @property {boolean} related Whether it took over the previous study's results, being of the same points and model.
 * @property {boolean} begun Whether it has results to show.
 * @property {boolean} unfinished Whether there is work left.
 * @property {number} share How much is done, from 0 to 1.
 * @property {number} seconds A guess at the time that the rest will take.
 */

/** A slider that is being dragged would otherwise begin the work afresh in every frame. */
const SETTLE_MS = 350;
/** Work begins unasked if it is a trifle, or if the table is small and the work is not very long. */
const [QUICK_SECONDS, SMALL_CELLS, SMALL_SECONDS] = [1, 10_000, 60];

/** @template {Study} S */
export class Schedule {
  /** @type {S | null} The study for the present points and settings. */
  wanted = null;
  /** @type {S | null} The study on show: after a change of points or model, the old one until `wanted` gets under way. */
  shown = null;
  /** @type {"start" | "stop" | ""} What the user has pressed for the wanted study. */
  #pressed = "";
  /** @type {unknown[]} */
  #key = [];
  #session;
  #open = false;
  #inView = false;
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
    this.task = new Task(lab);
    this.#session = new Session(lab.transport);
  }

  get stale() {
    return this.shown !== this.wanted;
  }

  /** Whether the work is under way, or will be without a press. */
  get going() {
    const study = this.wanted;
    if (!study?.possible || !study.unfinished || this.task.error || this.#pressed === "stop") return false;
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
      this.#pressed = "";
      this.task.clear();
    }
    if (!this.shown?.begun || this.wanted.related || !this.wanted.possible) this.shown = this.wanted;
    return this.shown;
  }

  /** @param {Element} element The panel, once it is in the page. Unasked work waits until that is in view. */
  drawn(element) {
    if (element !== this.#watched) this.#observer.observe(element);
    this.#watched = element;
    const study = this.wanted;
    if (study && this.#mayRun) this.task.follow([study], (watch) => this.#work(study, watch));
  }

  start() {
    this.#pressed = "start";
    if (this.task.error || this.lab.transport.state.stage === "failed") this.task.retry();
    this.lab.refresh();
  }

  stop() {
    this.#pressed = "stop";
    this.#session.release();
    this.lab.refresh();
  }

  hide() {
    this.#observer.disconnect();
    this.#watched = null;
    this.#open = this.#inView = false;
    if (this.#pressed === "start") this.#pressed = "";
    this.#session.release();
  }

  get #mayRun() {
    const { runner, player } = this.lab;
    const welcome = this.#pressed === "start" || (this.#inView && !player.suspended);
    return this.#open && runner.awake && !player.painting && !this.#settling && welcome && this.going;
  }

  #settle() {
    clearTimeout(this.#settling ?? undefined);
    this.#settling = setTimeout(() => {
      this.#settling = null;
      this.lab.refresh();
    }, SETTLE_MS);
  }

  /** @type {(study: S, watch: Watch) => Promise<void>} */
  async #work(study, watch) {
    try {
      this.shown = study;
      await spread(study, this.#session, this.lab, watch, { mayRun: () => this.#mayRun });
      if (study.unfinished) this.task.stop();
      else if (this.lab.standalone) this.lab.announce(this.summary(study));
    } finally {
      // The slice that was on its way may have sent the points again.
      if (!this.#open || !this.going) this.#session.release();
    }
  }
}
