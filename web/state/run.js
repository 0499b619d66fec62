/**
 * What Python derived from the document. The runner fills it in, and an edit discards what it makes out of date.
 *
 * A history is of one table of points. When the points change, a new one begins from the parameters on show, and the
 * old one stays only as rows of the log.
 */
/** @import {FigureState} from "./figure.js" */
/** @import {Recording} from "./recording.js" */
/** @import {Densities, Entry, Field, LogRow, Origin, Responsibilities, Segment, Snapshot, Start} from "./types.js" */
import { startOf } from "./families.js";

const MOST_EARLIER_ROWS = 2000;

/** @type {(state: Snapshot, segment: Segment) => Entry} */
export const entryOf = (state, segment) => ({
  iteration: segment.first + state.iteration,
  n: segment.data.n,
  state,
  segment,
});

/** @type {(entry: Entry, history: Entry[]) => LogRow[]} */
export const logUpTo = ({ segment, state }, history) => [...segment.earlier, ...history.slice(0, state.iteration + 1)];

/**
 * Where a run on other points begins, if it continues from the last of these rows.
 * @param {LogRow[]} rows
 * @param {boolean} pinned Whether the user chose the start. Before any step, one that was drawn is drawn again.
 * @param {Start} [start] The last row's parameters, if they are known more fully.
 * @returns {Origin}
 */
export function originAfter(rows, pinned, start) {
  const { iteration: first, state } = rows[rows.length - 1];
  // Points on which no step was taken, such as those in the middle of a stroke, leave no row.
  const kept = rows.slice(-MOST_EARLIER_ROWS, state.iteration ? undefined : -1);
  const earlier = kept.map(({ iteration, n, state }) => ({ iteration, n, state }));
  return { start: first || pinned ? (start ?? startOf(state)) : null, first, earlier };
}

export class Run {
  /** @type {Entry[]} Entries are only appended. Any other change replaces the array. */
  history = [];
  /** @type {Responsibilities | null} */
  responsibilities = null;
  /** @type {Field | null} */
  field = null;
  /** @type {Densities | null} For a family without a drawing of its own. They stay until the next ones come. */
  densities = null;
  /** @type {{entry: Entry, history: Entry[], summary: Record<string, any>} | null} The last iteration drawn in full. */
  report = null;
  /** @type {number | null} The progress of a search for the best start, from 0 to 1. */
  searching = null;
  /** Why there is no run, in a sentence. */
  problem = "";
  /** @type {Error | null} Why the last request failed. */
  error = null;
  /** @type {{after: Entry, origin: Origin} | null} Kept, because panels compare starts by identity. */
  #continued = null;
  #figure;

  /** @param {FigureState} figure */
  constructor(figure) {
    this.#figure = figure;
  }

  /** @param {Partial<Run>} [changes] Made by the runner. The figure's listeners are told. */
  publish(changes) {
    Object.assign(this, changes);
    this.#figure.notify();
  }

  /** @returns {boolean} Whether the points have changed, and Python has not yet begun the run on the new ones. */
  get outdated() {
    return !!this.latest && this.latest.segment.data !== this.#figure.doc.data;
  }

  /** @returns {Recording | undefined} What the history comes from, if that is not Python. */
  get recording() {
    return this.outdated ? undefined : this.latest?.segment.recording;
  }

  /** @returns {Origin} */
  get origin() {
    const { doc } = this.#figure;
    const { entry, history } = this;
    if (!entry || !this.outdated) return entry?.segment ?? doc.origin;
    if (this.#continued?.after !== entry) {
      const { start } = entry.segment;
      const unmoved = !entry.state.iteration && !start.medoids;
      const origin = originAfter(logUpTo(entry, history), doc.pinned, unmoved ? start : undefined);
      this.#continued = { after: entry, origin };
    }
    return this.#continued.origin;
  }

  /** @returns {Start | null} Null until Python has drawn one, if the document has none. */
  get start() {
    return this.origin.start;
  }

  /** @returns {number} The number of the start's iteration. */
  get first() {
    return this.origin.first;
  }

  /** @returns {LogRow[]} The rows of the log from before the points last changed. */
  get earlier() {
    return (this.latest?.segment ?? this.#figure.doc.origin).earlier;
  }

  /** @returns {LogRow[]} An iteration at which the points changed has two rows: before and after. */
  get log() {
    return this.earlier.length ? this.earlier.concat(this.history) : this.history;
  }

  /** @returns {Entry | undefined} The latest iteration computed. */
  get latest() {
    return this.history.at(-1);
  }

  /** @returns {Entry | undefined} The iteration that is shown. */
  get entry() {
    return this.history[this.#figure.view.goal - this.history[0]?.iteration] ?? this.latest;
  }

  get iteration() {
    return this.entry?.iteration ?? this.first;
  }

  /** @returns {boolean} Whether the iteration shown is the last that the run will have. */
  get ended() {
    const { entry, latest } = this;
    return !!entry && entry === latest && !this.outdated && entry.state.status !== "running";
  }

  /** @returns {boolean} Whether more than one step is still to be computed before the goal can be shown. */
  get catchingUp() {
    return this.#figure.view.goal > this.iteration + 1;
  }

  /** @returns {Start | null} The parameters to draw. They are known before Python has loaded. */
  get parameters() {
    return this.#figure.view.poster ?? this.entry?.state ?? this.start;
  }

  /** @returns {Entry | undefined} The iteration that colours the points: until the E-step is taken, the previous one. */
  get colouredBy() {
    const { halves, next } = this.#figure.view;
    return this.entry && halves && next === "E" ? this.previous(this.entry) : this.entry;
  }

  /** @param {Entry} entry Returns the iteration before it on the same points, if there is one. */
  previous({ iteration, segment }) {
    return segment === this.latest?.segment ? this.history[iteration - segment.first - 1] : undefined;
  }

  /** @param {Entry[]} history Empty, unless Undo brings an earlier one back. */
  reset(history) {
    Object.assign(this, { history, report: null, problem: "" });
  }

  /** Discards the iterations after the one on show. */
  resetLater() {
    this.history = this.history.slice(0, this.iteration - this.history[0].iteration + 1);
  }

  resetColours() {
    this.responsibilities = this.field = this.densities = null;
  }
}
