/** The document: points, settings, start, history and view. It draws nothing and computes no fit. */
/** @import {Box, Brush, Code, Contents, Data, Driver, Entry, Field, Settings, Shades, Start, Tool, Viewport} from "./types.js" */
import { DEFAULT_BRUSH } from "./brush.js";
import { blankData } from "./data.js";
import { CANVAS_SETTINGS, changed, freshSeed, isPlain, needsNewStart } from "./settings.js";
import { UndoStack } from "./undo.js";
import { boxAround, homeBox, UNIT_SQUARE } from "./view.js";

const UNDONE = /** @type {const} */ ([
  "data",
  "settings",
  "start",
  "pinned",
  "first",
  "history",
  "goal",
  "poster",
  "pair",
  "preset",
  "driver",
]);
/** @typedef {Pick<Doc, typeof UNDONE[number] | "view" | "code">} Memento */

export class Doc {
  /** The latest points. An earlier iteration may have had others: see `shownData`. */
  data = blankData();
  /** @type {Settings} */
  settings = CANVAS_SETTINGS;
  /** @type {Start | null} Null until Python has drawn one. */
  start = null;
  pinned = false;
  /** The number of the history's first iteration. */
  first = 0;
  /** @type {Entry[]} It only grows; anything else replaces the array. */
  history = [];
  /** The iteration to show. It is past the history's end while steps are owed. */
  goal = 0;
  /** Goes up whenever replies that are on their way no longer apply. */
  revision = 0;
  /** @type {Start | null} */
  poster = null;
  preset = "";
  /** @type {Code | null} */
  code = null;
  /** @type {Driver | null} The reader's code, while it takes the steps in the library's place. */
  driver = null;

  /** @type {Box} */
  view = UNIT_SQUARE;
  /** @type {[number, number]} The columns on the plot's axes. */
  pair = [0, 1];
  /** @type {Viewport | null} */
  viewport = null;
  /** @type {Brush} */
  brush = DEFAULT_BRUSH;
  /** @type {Tool} */
  tool = "brush";
  showField = true;
  showTruth = false;
  /** Whether Step takes the E-step and the M-step one at a time. */
  halves = false;
  /** @type {"E" | "M"} */
  next = "E";
  /** @type {number | null} The row that the reader picked. */
  picked = null;
  /** @type {number[]} Rows that a panel wants lit up. */
  lit = [];

  /** @type {Shades | null} */
  shades = null;
  /** @type {Field | null} */
  field = null;
  /** @type {{entry: Entry, history: Entry[], summary: Record<string, any>} | null} The last iteration drawn in full. */
  report = null;
  /** Why there is no run, in a sentence. */
  problem = "";

  /** @type {UndoStack<Memento>} */
  undoStack = new UndoStack();
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /**
   * @param {() => void} listener
   * @param {AbortSignal} [signal]
   */
  subscribe(listener, signal) {
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /**
   * Sets what needs no undo and no new run, and tells everyone.
   * @param {Partial<Doc>} [changes]
   */
  update(changes) {
    Object.assign(this, changes);
    for (const listener of this.#listeners) listener();
  }

  /** @returns {Entry | undefined} The latest iteration computed. */
  get tip() {
    return this.history.at(-1);
  }

  /** @returns {Entry | undefined} The iteration on show. */
  get entry() {
    return this.history[Math.min(this.goal - this.first, this.history.length - 1)];
  }

  get iteration() {
    return this.entry?.iteration ?? this.first;
  }

  /** Whether the iteration on show is the last that the run will have. */
  get ended() {
    const { entry } = this;
    return !!entry && entry === this.tip && entry.state.status !== "running" && entry.segment.data === this.data;
  }

  /** The points of the iteration on show. */
  get shownData() {
    const { entry } = this;
    return entry && entry.segment !== this.tip?.segment ? entry.segment.data : this.data;
  }

  /** The example that is open, until its points are edited. */
  get intactPreset() {
    return this.data.id === this.data.lineage ? this.preset : "";
  }

  /** Whether the iteration on show is only one on the way to a distant goal. */
  get hurrying() {
    return this.goal > this.iteration + 1;
  }

  /** @returns {Start | null} The parameters to draw, which need no Python. */
  get parameters() {
    return this.poster ?? this.entry?.state ?? this.start;
  }

  /** The iteration that colours the points: until the E-step is taken, the one before. */
  get colouring() {
    const { entry } = this;
    if (!entry || !this.halves || this.next === "M") return entry;
    return entry.iteration > entry.segment.first ? this.history[entry.iteration - this.first - 1] : undefined;
  }

  /**
   * @param {Contents} contents
   * @param {{undoable?: boolean}} [options]
   */
  open(contents, { undoable = true } = {}) {
    if (undoable) this.#record();
    const { data, settings, start = null, first = 0 } = contents;
    const pair = contents.pair ?? [0, 1];
    this.#leave(data);
    this.#begin({
      data,
      settings,
      start,
      pair,
      first,
      pinned: contents.pinned ?? false,
      goal: contents.iteration ?? first,
      poster: contents.poster ?? null,
      view: contents.view ?? homeBox(data, pair),
      brush: contents.brush ?? this.brush,
      preset: contents.preset ?? "",
      code: contents.code ?? this.code,
      driver: null,
    });
  }

  clear() {
    const { k, algorithm, covariance, bounds, start_spread } = this.settings;
    const kept = String(bounds) === String(CANVAS_SETTINGS.bounds) ? this.settings : { k, algorithm, covariance };
    // An example's narrow starts belong to the example: a first Play on one's own points should succeed.
    const spread = this.preset || kept !== this.settings ? CANVAS_SETTINGS.start_spread : start_spread;
    this.open({ data: blankData(), settings: { ...CANVAS_SETTINGS, ...kept, start_spread: spread } });
    this.update({ tool: "brush" });
  }

  /**
   * Replaces the points by an edit of them. The run carries on from the iteration on show.
   * @param {Data} data
   * @param {unknown} [gesture]
   */
  edit(data, gesture) {
    if (data === this.data) return;
    this.#record(gesture);
    if (this.entry !== this.tip) {
      this.history = this.history.slice(0, this.goal - this.first + 1);
      this.revision++;
    }
    if (data.n < this.data.n) this.picked = null;
    this.update({ data, poster: null, next: "E", lit: [] });
  }

  /**
   * Changes settings and goes back to the start: the same one, unless the change is to how starts are drawn.
   * @param {Partial<Settings>} changes An undefined value asks for the library's default.
   * @param {unknown} [gesture]
   */
  configure(changes, gesture) {
    this.#record(gesture);
    const settings = changed(this.settings, changes);
    this.#begin(needsNewStart(changes, this.pinned) ? { settings, start: null, pinned: false } : { settings });
  }

  /** @param {{undoable?: boolean}} [options] */
  restart({ undoable = true } = {}) {
    if (undoable) this.#record();
    const { start } = this.settings;
    const settings = { ...this.settings, seed: freshSeed(), start: start === "auto" ? "random" : start };
    this.#begin({ settings, start: null, pinned: false });
  }

  /**
   * Begins a run from given parameters.
   * @param {Start | null} start Null runs again from the present start.
   * @param {{settings?: Partial<Settings>, goal?: number, gesture?: unknown}} [options]
   */
  startFrom(start, { settings = {}, goal = 0, gesture } = {}) {
    this.#record(gesture);
    this.#begin({ ...(start && { start, pinned: true }), settings: changed(this.settings, settings), goal });
  }

  /**
   * Runs again with the reader's code, or with the library. Code that draws starts replaces one that was not chosen.
   * @param {Driver | null} driver
   * @param {Partial<Settings>} settings
   */
  drive(driver, settings) {
    this.#record();
    const redraw = driver?.drawsStarts && !this.pinned;
    this.#begin({ driver, settings: changed(this.settings, settings), ...(redraw && { start: null }) });
  }

  /**
   * Makes a start of the means on show, one of them moved, with the weights and covariances of the run's start.
   * @param {number} component
   * @param {number[]} at On the plot's axes.
   * @param {unknown} gesture
   */
  moveMean(component, at, gesture) {
    const means = this.parameters?.means?.map((mean) => [...mean]);
    if (!means?.[component]) return;
    for (const axis of this.data.d > 1 ? [0, 1] : [0]) means[component][this.pair[axis]] = at[axis];
    const { weights, covariances } = this.start ?? {};
    this.startFrom(weights && covariances ? { weights, means, covariances } : { means }, { gesture });
  }

  /** @param {number} iteration */
  seek(iteration) {
    this.update({ goal: Math.max(this.first, iteration), next: "E", poster: null });
  }

  /** @param {[number, number]} pair */
  showPair(pair) {
    this.update({ pair, view: boxAround(this.data, pair) });
  }

  fitView() {
    this.update({ view: boxAround(this.shownData, this.pair) });
  }

  undo() {
    this.#restore(this.undoStack.travel("past", this.#memento()));
  }

  redo() {
    this.#restore(this.undoStack.travel("future", this.#memento()));
  }

  /** @param {Partial<Doc>} changes */
  #begin(changes) {
    // The old parameters stay on the plot until the new start has come, and then glide to it.
    const sameShape = changes.start === null && !changes.data && changes.settings?.k === this.settings.k;
    const poster = sameShape ? this.parameters : null;
    // To ask for another algorithm or remedy is to ask for the library.
    if (changes.settings && !isPlain(changes.settings)) this.driver = null;
    this.revision++;
    this.update({ history: [], first: 0, goal: 0, next: "E", poster, report: null, problem: "", lit: [], ...changes });
  }

  /**
   * Drops what belonged to the present points.
   * @param {Data} data The points that take their place.
   */
  #leave(data) {
    const tool = !data.drawn ? "move" : this.data.drawn ? this.tool : "brush";
    Object.assign(this, { shades: null, field: null, picked: null, showTruth: false, tool });
  }

  /** @returns {Memento} */
  #memento() {
    const kept = /** @type {Memento} */ (Object.fromEntries(UNDONE.map((key) => [key, this[key]])));
    return { ...kept, view: this.view, code: this.code, goal: this.entry ? this.iteration : this.goal };
  }

  /** @param {unknown} [gesture] */
  #record(gesture) {
    this.undoStack.record(this.#memento(), gesture);
  }

  /** @param {Memento | undefined} memento */
  #restore(memento) {
    if (!memento) return;
    // Undoing a stroke leaves the view and the code alone; undoing a load brings the old ones back.
    const sameScene = memento.data.lineage === this.data.lineage;
    if (!sameScene) this.#leave(memento.data);
    const { view, pair, code } = sameScene ? this : memento;
    // Only Run sets code going, so the library begins again what other code had done.
    const idle = memento.driver && memento.driver !== this.driver && { driver: null, history: [], first: 0, goal: 0 };
    this.#begin({ ...memento, view, pair, code, picked: null, ...idle });
  }
}
