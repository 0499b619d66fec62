/** Keeps the run up to date with the document and the view: decides what to ask Python next, one request at a time. */
/** @import {FigureState} from "./figure.js" */
/** @import {Recording} from "./recording.js" */
/** @import {Run} from "./run.js" */
/** @import {Data, Entry, Recordings, Session} from "./types.js" */

import { Frames } from "./frames.js";
import { shortage } from "./shortage.js";
import { Stepper } from "./stepper.js";
import { Tracer } from "./tracer.js";

/** While points are painted, a reply that took this long is followed by a rest, so that the brush keeps its frames. */
const [SLOW_REPLY_MS, REST_MS] = [20, 120];

export class Runner {
  /** Whether requests may be sent. None are until the figure is near the viewport. */
  awake = false;
  /** Whether each slice of a long advance is coloured, or only the last. */
  colourSlices = false;
  /** @type {Recordings | null} Until Python is up, a recording of the run answers in its place. */
  recordings = null;
  /** @type {Promise<void> | null} */
  #work = null;
  /** Ends a wait for Python, so that the runner looks again. */
  #interrupt = () => {};
  /** Whether the end of Python's start is being listened for, while a recording answers. */
  #listening = false;
  /** Whether anything has changed since the runner last looked for a request to make. */
  #changed = false;
  /** @type {{revision: number, data: Data} | null} The document for which Python refused or failed. */
  #stuck = null;
  #figure;
  #run;
  #tracer;
  #frames;
  #stepper;

  /**
   * @param {FigureState} figure
   * @param {Run} run The figure's own, with the right to write to it.
   * @param {Session} session
   * @param {(error: Error) => void} onError
   */
  constructor(figure, run, session, onError) {
    this.#figure = figure;
    this.#run = run;
    this.#tracer = new Tracer(figure, run);
    this.#frames = new Frames(figure, run);
    this.#stepper = new Stepper(figure, run, this, this.#frames, this.#tracer);
    this.library = session;
    this.onError = onError;
    figure.subscribe(() => this.#schedule());
  }

  /** @returns {Session} What takes the steps: the user's code or the library. */
  get session() {
    return this.#figure.doc.driver ?? this.library;
  }

  get busy() {
    return this.#work !== null;
  }

  /** Allows requests, and repeats one that failed. */
  wake() {
    this.awake = true;
    this.#stuck = this.#run.error = null;
    this.#listening = false;
    this.#schedule();
  }

  sleep() {
    this.awake = false;
    this.library.release();
  }

  /** Resolves when there is no request left to make. */
  async settled() {
    while (this.#work) await this.#work;
  }

  #schedule() {
    this.#changed = true;
    this.#interrupt();
    // Starting a microtask later lets several changes in a row cost one request.
    this.#work ??= Promise.resolve().then(async () => {
      this.#stepper.shownAt = performance.now();
      try {
        do this.#changed = false;
        while ((await this.#request()) || this.#changed);
      } finally {
        this.#work = null;
      }
    });
  }

  /** Makes the next request. Returns false when there is none to make. */
  async #request() {
    const { doc, run, view } = this.#figure;
    const { revision, data, settings } = doc;
    const { latest } = run;
    if (this.#stuck?.revision === revision && this.#stuck.data === data) return false;
    const problem = shortage(data, settings);
    if (problem) return this.#stop(revision, data, problem, null);
    const begins = !latest || run.outdated;
    const wanted = Math.max(0, view.goal - (begins ? run.first : latest.iteration));
    const steps = begins || latest.state.status === "running" ? wanted : 0;
    if (!begins && wanted > steps) view.seek(latest.iteration, view.next);
    if (!this.awake) {
      if (run.problem) this.#run.publish({ problem: "" });
      return false;
    }
    const began = performance.now();
    try {
      const { starting } = this.session;
      const found = starting ? this.#findRecording(steps) : null;
      const recording = found instanceof Promise ? null : found;
      if (starting && recording) this.#listenFor(starting);
      // A request that was made before Python is up would be out of date by the time it was answered.
      if (starting && !recording) await this.#waitFor(starting, found);
      else if (!starting && run.recording) await this.#stepper.takeOver();
      else if (begins || steps) await this.#stepper.advance(begins, steps, recording);
      else if (this.#tracer.isBehind) await this.#fetchDensities(recording);
      else if (
        !(await this.#frames.fetch(this.session, recording)) &&
        (starting || !(await this.#stepper.replayLater()))
      )
        return false;
      this.#run.error = null;
      const painted = !starting && doc.data !== data && doc.data.lineage === data.lineage;
      if (painted && performance.now() - began > SLOW_REPLY_MS) await new Promise((done) => setTimeout(done, REST_MS));
    } catch (error) {
      const failure = /** @type {Error & {code?: string}} */ (error);
      if (failure.code === "restarted" || revision !== doc.revision || data !== doc.data) return true;
      if (failure.code === "waiting") return this.#awaitCode(revision, data, failure.message);
      // Too few points are an ordinary stage of painting, and no error.
      const isShortage = Object(failure.cause).shortage;
      return this.#stop(revision, data, failure.code === "input" ? failure.message : "", isShortage ? null : failure);
    }
    return true;
  }

  /** @param {number} steps Returns the recording that can answer the next request, or a promise while one is fetched. */
  #findRecording(steps) {
    const { doc, run } = this.#figure;
    const { data, settings, origin, driver } = doc;
    const { latest, recording } = run;
    if (!latest) return driver ? null : this.recordings?.find({ data, settings, start: origin.start });
    return steps && latest.state.iteration === recording?.last ? null : recording;
  }

  /**
   * Waits for Python, for a recording that is on its way, or for a change, which may be to a run that has one.
   * @param {Promise<void>} starting
   * @param {unknown} fetching
   */
  #waitFor(starting, fetching) {
    return new Promise((resolve, reject) => {
      this.#interrupt = () => resolve(null);
      starting.then(resolve, fetching ? () => {} : reject);
      if (fetching instanceof Promise) fetching.then(resolve);
    });
  }

  /** @param {Promise<void>} starting A figure that has a recording plays on if Python fails, but still reports that. */
  #listenFor(starting) {
    if (this.#listening) starting.catch(() => {});
    else starting.then(() => this.#schedule(), this.onError);
    this.#listening = true;
  }

  /**
   * @param {number} revision
   * @param {Data} data
   * @param {string} problem
   * @param {Error | null} error
   */
  #stop(revision, data, problem, error) {
    const { run, view } = this.#figure;
    this.#stuck = { revision, data };
    this.#frames.forget();
    // If Python itself failed there is no `problem`. The picture and the goal then stay, for the retry.
    if (problem) view.seek(run.iteration, view.next);
    this.#run.publish({ error, searching: null, ...(problem && { problem, responsibilities: null, field: null }) });
    if (error) this.onError(error);
    return true;
  }

  /**
   * The family's code has not been run. The goal stays, so that a saved run is replayed once it has been.
   * @param {number} revision
   * @param {Data} data
   * @param {string} problem
   */
  #awaitCode(revision, data, problem) {
    if (this.#figure.run.latest) return this.#stop(revision, data, problem, null);
    this.#stuck = { revision, data };
    this.#run.publish({ problem, searching: null });
    return true;
  }

  /** @param {Recording | null} [recording] */
  async #fetchDensities(recording) {
    const { doc, run } = this.#figure;
    const { state, segment } = /** @type {Entry} */ (run.entry);
    await this.#tracer.trace(recording ?? this.library, segment.data, doc.settings, state);
    this.#run.publish();
  }
}
