/** Keeps the run up to date with the document and the view by asking Python, one request at a time. */
/** @import {Colours} from "../generated/protocol.js" */
/** @import {Answer} from "../transport/ops.js" */
/** @import {FigureState} from "./figure.js" */
/** @import {Recording} from "./recording.js" */
/** @import {Run} from "./run.js" */
/** @import {Data, Entry, Recordings, Session, Settings, Snapshot, Viewport} from "./types.js" */

import { expand } from "./compact-history.js";
import { distinctRows, responsibilitiesOf } from "./data.js";
import { familyOf, isTraced } from "./families.js";
import { plural } from "./format.js";
import { entryOf } from "./run.js";
import { isMixture, refusesGaps } from "./settings.js";
import { Tracer } from "./tracer.js";

const SLICE_MS = 40;
/** On the way to a distant iteration, those in between are drawn this often. */
const PROGRESS_MS = 500;
/** While points are painted, a reply that took this long is followed by a rest, so that the brush keeps its frames. */
const [SLOW_REPLY_MS, REST_MS] = [20, 120];

/**
 * What to do when there are too few points, or "" when there are enough.
 * @param {Data} data
 * @param {Settings} settings
 */
export function shortage(data, settings) {
  const { k } = settings;
  if (data.n === 0) return "No points yet.";
  if (data.n === 1) return "One point has no spread to fit.";
  if (refusesGaps(data, settings)) {
    const verb = data.gaps.length > 1 ? "lack" : "lacks";
    return `${plural(data.gaps.length, "row")} ${verb} a value, and this model cannot keep such rows.`;
  }
  const distinct = distinctRows(data, Math.max(k, 3));
  if (distinct < k) {
    return `k = ${k} needs at least ${k} distinct points, and there ${distinct > 1 ? "are" : "is"} ${distinct}. Lower k, or add points.`;
  }
  const shape = familyOf(settings).elliptical ? "An ellipse" : "A component";
  return data.drawn && distinct < 3 && isMixture(settings) ? `${shape} needs three distinct points.` : "";
}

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
  /** @type {{responsibilities?: Entry, field?: Entry, viewport?: Viewport}} What the run's colours were made for. */
  #drawn = {};
  /** When listeners last heard of the progress. */
  #shownAt = 0;
  #figure;
  #run;
  #tracer;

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
      this.#shownAt = performance.now();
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
      if (run.problem) this.#publish({ problem: "" });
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
      else if (!starting && run.recording) await this.#takeOver();
      else if (begins || steps) await this.#advance(begins, steps, recording);
      else if (this.#tracer.isBehind) await this.#fetchDensities(recording);
      else if (!(await this.#fetchFrame(recording)) && (starting || !(await this.#replayLater()))) return false;
      this.#run.error = null;
      const painted = !starting && doc.data !== data && doc.data.lineage === data.lineage;
      if (painted && performance.now() - began > SLOW_REPLY_MS) await new Promise((done) => setTimeout(done, REST_MS));
    } catch (error) {
      const failure = /** @type {Error & {code?: string}} */ (error);
      if (failure.code === "restarted" || revision !== doc.revision || data !== doc.data) return true;
      return this.#stop(revision, data, failure.code === "input" ? failure.message : "", failure);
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
   * Makes the recorded iterations again in Python, and replaces them all at once. To resume from the last of them would
   * be quicker, but would not give the scene's own run to the last bit, and would keep numbers that came from a file.
   */
  async #takeOver() {
    const { doc, run } = this.#figure;
    const { data, settings, origin } = doc;
    const { history } = run;
    let { start } = origin;
    /** @type {Snapshot[]} */
    let states = [];
    do {
      const { reply, buffers } = await this.library.call("run.advance", data, settings, {
        ...(states.length ? { resume: states.at(-1) } : { start }),
        steps: history.length - (states.length || 1),
        ms: SLICE_MS,
        compact: true,
      });
      if (history !== run.history || data !== doc.data) return;
      start = reply.start ?? start;
      states = states.concat(reply.begun ?? [], expand(reply.states, buffers.numbers));
    } while (states.length < history.length && states.at(-1)?.status === "running");
    const segment = { ...origin, data, start: start ?? {} };
    this.#publish({ history: states.map((state) => entryOf(state, segment)) });
  }

  /** Computes again the rows that the log had after the one on show. Returns false if it lacks none. */
  async #replayLater() {
    const { doc, run } = this.#figure;
    const { iteration, state } = /** @type {Entry} */ (run.latest);
    const steps = (doc.origin.reached ?? 0) - iteration;
    if (steps <= 0 || state.status !== "running" || run.outdated) return false;
    await this.#advance(false, steps);
    return true;
  }

  /** @param {Partial<Run>} [changes] */
  #publish(changes) {
    Object.assign(this.#run, changes);
    this.#figure.notify();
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
    this.#drawn = {};
    // If Python itself failed there is no `problem`. The picture and the goal then stay, for the retry.
    if (problem) view.seek(run.iteration, view.next);
    this.#publish({ error, searching: null, ...(problem && { problem, responsibilities: null, field: null }) });
    if (error) this.onError(error);
    return true;
  }

  /** @param {Recording | null} [recording] */
  #viewport(recording) {
    const { doc, view } = this.#figure;
    return view.showsField && doc.data.d === 2 ? (recording ?? view).viewport : null;
  }

  /**
   * @param {boolean} begins Whether a segment has to begin first.
   * @param {number} steps
   * @param {Recording | null} [recording]
   */
  async #advance(begins, steps, recording) {
    const { doc, view } = this.#figure;
    const run = this.#run;
    const { revision, data, settings } = doc;
    const { first, earlier, moved } = run.origin;
    let { start } = run.origin;
    if (begins && moved && start)
      ({ start } = (await this.library.call("densities.place", data, settings, { start })).reply);
    const viewport = this.#viewport(recording);
    const { reply, buffers } = await (recording ?? this.session).call("run.advance", data, settings, {
      ...(begins ? { start } : { resume: run.latest?.state }),
      steps,
      ms: SLICE_MS,
      compact: true,
      frame: view.halves ? null : { viewport, always: this.colourSlices },
    });
    const reached = reply.states.at(-1) ?? reply.begun;
    // Rows that are computed again behind the iteration on show need no shapes.
    const shown = begins || view.goal > Number(run.latest?.iteration);
    if (reached && shown && isTraced(settings))
      await this.#tracer.trace(recording ?? this.library, data, settings, reached);
    if (revision !== doc.revision) {
      // While a mean is dragged every reply is out of date, and slightly late colours are better than none.
      if (buffers.responsibilities && !run.entry && data === doc.data)
        this.#colour(data, settings.k, { reply, buffers }, viewport);
      return;
    }
    run.searching = reply.searching ?? null;
    if (run.searching !== null) return this.#publish();
    if (reply.strength && !doc.driver) doc.acceptFloor(reply.strength);
    if (reply.start && reply.begun) {
      const segment = { data, start: reply.start, first, earlier, ...(recording && { recording }) };
      run.history = [entryOf(reply.begun, segment)];
    }
    const { segment } = run.history[0];
    for (const state of expand(reply.states, buffers.numbers)) run.history.push(entryOf(state, segment));
    const last = /** @type {Entry} */ (run.latest);
    if (reply.summary && run.entry === last && run.colouredBy === last) {
      run.report = { entry: last, history: run.history, summary: reply.summary };
      this.#colour(data, settings.k, { reply, buffers }, viewport, last);
    }
    const onTheWay = !begins && !reply.summary && last.iteration < view.goal && last.state.status === "running";
    if (onTheWay && performance.now() - this.#shownAt < PROGRESS_MS) return;
    this.#shownAt = performance.now();
    run.problem = "";
    // Seeking drops the poster.
    if (last.iteration >= view.goal) view.seek(view.goal, view.next);
    else this.#publish();
  }

  /** @param {Recording | null} [recording] */
  async #fetchDensities(recording) {
    const { doc, run } = this.#figure;
    const { state, segment } = /** @type {Entry} */ (run.entry);
    await this.#tracer.trace(recording ?? this.library, segment.data, doc.settings, state);
    this.#publish();
  }

  /**
   * Fetches the colours and the summary that the iteration shown still lacks. Returns false if it lacks nothing.
   * @param {Recording | null} [recording]
   */
  async #fetchFrame(recording) {
    const { doc, run } = this.#figure;
    const { revision, settings } = doc;
    const { colouredBy, history } = run;
    const entry = /** @type {Entry} */ (run.entry);
    const viewport = this.#viewport(recording);
    if (!colouredBy && (run.responsibilities || run.field)) this.#publish({ responsibilities: null, field: null });
    const drawn = this.#drawn;
    const points = !!colouredBy && (drawn.responsibilities !== colouredBy || !run.responsibilities);
    const field = colouredBy && viewport && (drawn.field !== colouredBy || drawn.viewport !== viewport || !run.field);
    const summary = run.report?.entry !== entry;
    if (!points && !field && !summary) return false;
    const { data } = entry.segment;
    const { reply, buffers } = await (recording ?? this.session).call("run.frame", data, settings, {
      summarize: summary ? entry.state : undefined,
      colour: colouredBy?.state,
      of_points: points,
      viewport: field ? viewport : null,
    });
    if (revision !== doc.revision) return true;
    if (reply.summary) this.#run.report = { entry, history, summary: reply.summary };
    this.#colour(data, settings.k, { reply, buffers }, viewport, colouredBy);
    return true;
  }

  /**
   * @param {Data} data
   * @param {number} k
   * @param {Answer<Colours>} answer
   * @param {Viewport | null} viewport
   * @param {Entry} [entry]
   */
  #colour(data, k, { reply: { grid }, buffers }, viewport, entry) {
    if (buffers.responsibilities) {
      this.#run.responsibilities = responsibilitiesOf(data, k, buffers);
      this.#drawn.responsibilities = entry;
    }
    const { field: values, edges = new Float64Array() } = buffers;
    if (grid && values && viewport) {
      this.#run.field = { box: viewport.box, width: grid[0], height: grid[1], k, values, edges };
      Object.assign(this.#drawn, { field: entry, viewport });
    }
    this.#publish();
  }
}
