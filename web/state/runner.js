/** Keeps the document's history and colours up to date by asking Python, one request at a time. */
/** @import {Doc} from "./document.js" */
/** @import {Buffers, Data, Entry, Session, Settings, Snapshot, Start, Viewport} from "./types.js" */
import { distinctRows } from "./data.js";
import { isMixture } from "./settings.js";
import { affordable } from "./undo.js";
import { unpack } from "./unpack.js";

const SLICE_MS = 40;
/** On the way to a distant iteration, those in between are drawn this often. */
const PROGRESS_MS = 500;

/**
 * What to do when there are too few points, or "" when there are enough.
 * @param {Data} data
 * @param {Settings} settings
 */
export function shortage(data, settings) {
  const { k } = settings;
  if (data.n === 0) return "No points yet. Press and hold here to paint some.";
  if (data.n === 1) return "One point has no spread to fit. Press and hold to paint more.";
  const distinct = distinctRows(data, Math.max(k, 3));
  const more = data.d === 2 ? "Paint more" : "Add rows";
  if (distinct < k) {
    return `k = ${k} needs at least ${k} distinct points, and there ${distinct > 1 ? "are" : "is"} ${distinct}. ${more}, or lower k.`;
  }
  return data.drawn && distinct < 3 && isMixture(settings) ? "An ellipse needs three distinct points. Paint more." : "";
}

/**
 * @param {Pick<Snapshot, "weights" | "means" | "covariances">} state
 * @returns {Start}
 */
export const startOf = ({ weights, means, covariances }) => (covariances ? { weights, means, covariances } : { means });

export class Runner {
  /** Whether Python may be asked at all: not before the figure is near the viewport. */
  awake = false;
  /** Whether each slice of a long advance is coloured, or only the last. */
  colourSlices = false;
  /** @type {number | null} How far a search for the best start has got, from 0 to 1. */
  searching = null;
  /** @type {Error | null} What stopped the last request. */
  error = null;
  /** @type {Promise<void> | null} */
  #work = null;
  /** @type {{revision: number, data: Data} | null} The document for which Python refused or failed. */
  #stuck = null;
  /** @type {{shades?: Entry, field?: Entry, viewport?: Viewport}} What the document's colours were made for. */
  #drawn = {};
  /** When the document last showed how far the work has got. */
  #shownAt = 0;

  /**
   * @param {Doc} doc
   * @param {Session} session
   * @param {(error: Error) => void} onError
   */
  constructor(doc, session, onError) {
    this.doc = doc;
    this.library = session;
    this.onError = onError;
    doc.subscribe(() => this.#kick());
  }

  /** Whoever takes the steps. */
  get session() {
    return this.doc.driver ?? this.library;
  }

  get busy() {
    return this.#work !== null;
  }

  /** Lets Python be asked, and asks again for whatever failed. */
  wake() {
    this.awake = true;
    this.#stuck = null;
    this.#kick();
  }

  sleep() {
    this.awake = false;
    this.library.release();
  }

  /** Resolves when nothing is owed any more. */
  async settled() {
    while (this.#work) await this.#work;
  }

  #kick() {
    // Starting a microtask later lets several changes in a row cost one request.
    this.#work ??= Promise.resolve().then(async () => {
      this.#shownAt = performance.now();
      try {
        while (await this.#serve());
      } finally {
        this.#work = null;
      }
    });
  }

  /** Makes the next request. Returns false when there is none to make. */
  async #serve() {
    const { doc } = this;
    const { revision, data, settings, tip } = doc;
    if (this.#stuck?.revision === revision && this.#stuck.data === data) return false;
    const problem = shortage(data, settings);
    if (problem) return this.#stop(revision, data, problem, null);
    const begins = !tip || tip.segment.data !== data;
    const owed = Math.max(0, doc.goal - (tip?.iteration ?? doc.first));
    const steps = begins || tip.state.status === "running" ? owed : 0;
    if (!begins && owed > steps) doc.update({ goal: tip.iteration, poster: null });
    if (!this.awake) {
      if (doc.problem) doc.update({ problem: "" });
      return false;
    }
    try {
      // A request worded before Python is up would be out of date by the time it was answered.
      const { starting } = this.session;
      if (starting) await starting;
      else if (begins || steps) await this.#advance(begins, steps);
      else if (!(await this.#draw())) return false;
      this.error = null;
    } catch (error) {
      const failure = /** @type {Error & {code?: string}} */ (error);
      if (failure.code === "restarted" || revision !== doc.revision || data !== doc.data) return true;
      return this.#stop(revision, data, failure.code === "input" ? failure.message : "", failure);
    }
    return true;
  }

  /**
   * @param {number} revision
   * @param {Data} data
   * @param {string} problem
   * @param {Error | null} error
   */
  #stop(revision, data, problem, error) {
    const { doc } = this;
    this.#stuck = { revision, data };
    this.error = error;
    this.searching = null;
    // When it is Python that is missing, the picture and the iteration asked for stay for the retry.
    doc.update(problem ? { problem, goal: doc.iteration, poster: null, shades: null, field: null } : {});
    this.#drawn = {};
    if (error) this.onError(error);
    return true;
  }

  get #viewport() {
    const { showField, data, viewport } = this.doc;
    return showField && data.d === 2 ? viewport : null;
  }

  /**
   * @param {boolean} begins Whether a segment has to begin first.
   * @param {number} steps
   */
  async #advance(begins, steps) {
    const { doc } = this;
    const { revision, data, settings, tip } = doc;
    const untouched = !tip || doc.history.length === 1;
    const redraw = !!tip && untouched && !doc.pinned && settings.start !== "auto";
    const start = redraw ? null : tip && !(untouched && !doc.start?.medoids) ? startOf(tip.state) : doc.start;
    const viewport = this.#viewport;
    const { reply, buffers } = await this.session.call("run.advance", data, settings, {
      ...(begins ? { start } : { resume: tip?.state }),
      steps,
      ms: SLICE_MS,
      packed: true,
      frame: doc.halves ? null : { viewport, always: this.colourSlices },
    });
    if (revision !== doc.revision) {
      // While a mean is dragged every reply is stale, and slightly late colours are better than none.
      if (buffers.shades && !doc.entry && data === doc.data) this.#colour(data, reply, buffers, viewport);
      return;
    }
    this.searching = reply.searching ?? null;
    if (this.searching !== null) return doc.update();
    if (reply.strength && !doc.driver) doc.settings = { ...settings, strength: reply.strength };
    if (begins) this.#beginSegment(data, reply.start ?? start, reply.begun, untouched);
    const { segment } = /** @type {Entry} */ (doc.tip);
    for (const state of unpack(reply.states, buffers.numbers)) {
      doc.history.push({ iteration: segment.first + state.iteration, state, segment });
    }
    const last = /** @type {Entry} */ (doc.tip);
    if (reply.summary && doc.entry === last && doc.colouring === last) {
      doc.report = { entry: last, history: doc.history, summary: reply.summary };
      this.#colour(data, reply, buffers, viewport, last);
    }
    const onTheWay = !begins && !reply.summary && last.iteration < doc.goal && last.state.status === "running";
    if (onTheWay && performance.now() - this.#shownAt < PROGRESS_MS) return;
    this.#shownAt = performance.now();
    doc.update({ problem: "", poster: last.iteration < doc.goal ? doc.poster : null });
  }

  /**
   * @param {Data} data
   * @param {Start} start
   * @param {Snapshot} state
   * @param {boolean} untouched Whether no step has been taken, so that this is the run's own start.
   */
  #beginSegment(data, start, state, untouched) {
    const { doc } = this;
    const { tip } = doc;
    const first = tip?.iteration ?? doc.first;
    const before = tip && tip.iteration > tip.segment.first ? tip.state.objective : tip?.before;
    const history = [...doc.history.slice(0, -1), { iteration: first, state, segment: { data, start, first }, before }];
    doc.history = history.slice(-affordable(history, (entry) => entry.segment.data));
    doc.first = doc.history[0].iteration;
    doc.goal = Math.max(doc.goal, doc.first);
    if (untouched) doc.start = start;
  }

  /** Fetches what the iteration on show still lacks. Returns false when it lacks nothing. */
  async #draw() {
    const { doc } = this;
    const { revision, colouring, settings, history } = doc;
    const entry = /** @type {Entry} */ (doc.entry);
    const viewport = this.#viewport;
    if (!colouring && (doc.shades || doc.field)) doc.update({ shades: null, field: null });
    const drawn = this.#drawn;
    const shades = !!colouring && (drawn.shades !== colouring || !doc.shades);
    const field = !!colouring && !!viewport && (drawn.field !== colouring || drawn.viewport !== viewport || !doc.field);
    const summary = doc.report?.entry !== entry;
    if (!shades && !field && !summary) return false;
    const { data } = entry.segment;
    const { reply, buffers } = await this.session.call("run.frame", data, settings, {
      summarize: summary ? entry.state : null,
      colour: colouring?.state,
      shades,
      viewport: field ? viewport : null,
    });
    if (revision !== doc.revision) return true;
    if (summary) doc.report = { entry, history, summary: reply.summary };
    this.#colour(data, reply, buffers, viewport, colouring);
    return true;
  }

  /**
   * @param {Data} data
   * @param {{k: number, grid?: [number, number]}} reply
   * @param {Buffers} buffers
   * @param {Viewport | null} viewport
   * @param {Entry} [entry]
   */
  #colour(data, { k, grid }, buffers, viewport, entry) {
    const { doc } = this;
    if (buffers.shades) {
      doc.shades = { data, k, values: /** @type {Uint8Array} */ (buffers.shades) };
      this.#drawn.shades = entry;
    }
    if (grid && viewport) {
      const [values, edges] = [/** @type {Uint8Array} */ (buffers.field), /** @type {Float64Array} */ (buffers.edges)];
      doc.field = { box: viewport.box, width: grid[0], height: grid[1], k, values, edges };
      Object.assign(this.#drawn, { field: entry, viewport });
    }
    doc.update();
  }
}
