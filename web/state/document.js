/** What the user made: points, settings, start and code. Each method is one action, and most can be undone. */
/** @import {Checkpoint, Position} from "./checkpoint.js" */
/** @import {Run} from "./run.js" */
/** @import {Code, Contents, Data, Driver, LogRow, Settings, Start} from "./types.js" */
/** @import {View} from "./view.js" */

import { Changes } from "./changes.js";
import { checkpointOf, freshOrigin } from "./checkpoint.js";
import { blankData, blankSeries } from "./data.js";
import { entryOf, familyOf, hasColumnFamilies, isTraced, startOf } from "./families.js";
import { LIMITS } from "./limits.js";
import { originAfter } from "./run.js";
import { CANVAS_SETTINGS, changed, freshSeed, isOnCanvas, needsNewStart, SERIES_SETTINGS } from "./settings.js";

/** @type {(settings: Settings, start: Start) => Settings["pins"]} */
const pinsAt = (settings, start) =>
  Object.fromEntries(
    Object.entries(settings.pins ?? {}).map(([name, list]) => [
      name,
      list.map((it, j) => (it === null ? it : (entryOf(settings, start, name, j) ?? it))),
    ]),
  );

export class Doc {
  data = blankData();
  /** @type {Settings} */
  settings = CANVAS_SETTINGS;
  /** Where the run was asked to begin. Once Python has begun it, see `run.origin`. */
  origin = freshOrigin(null);
  /** Whether the user chose the start, so that it is not drawn again when the points change. */
  pinned = false;
  preset = "";
  caption = "";
  /** @type {import("./names.js").Names} */
  names = { texts: [] };
  /** @type {Code | null} */
  code = null;
  /** @type {Driver | null} The user's code, while it takes the steps instead of the library. */
  driver = null;
  /** @type {Contents | null} The scene that was opened last, as it came. Undoing that brings back the one before. */
  opened = null;
  /** Goes up whenever replies to earlier requests no longer apply. */
  revision = 0;
  /** @type {Checkpoint | null} The library's run that the user's code took the place of. */
  #beforeCode = null;
  #run;
  #view;
  #changes;

  /**
   * @param {Run} run
   * @param {View} view
   * @param {() => void} notify
   */
  constructor(run, view, notify) {
    this.#run = run;
    this.#view = view;
    this.#changes = new Changes(this, run, view, notify);
  }

  /** The example that is open, until its points are edited. */
  get intactPreset() {
    return this.data.id === this.data.lineage ? this.preset : "";
  }

  get canUndo() {
    return this.#changes.undo.past.length > 0;
  }

  get canRedo() {
    return this.#changes.undo.future.length > 0;
  }

  /** @param {() => void} listener Called while all is still as it was, whenever other points are about to open. */
  beforeOtherScene(listener) {
    this.#changes.onLeave = listener;
  }

  /**
   * @param {Contents} contents
   * @param {{undoable?: boolean}} [options]
   */
  open(contents, { undoable = true } = {}) {
    if (undoable) this.#changes.record();
    this.#changes.load(
      { ...checkpointOf(contents), code: contents.code ?? this.code, opened: contents },
      true,
      contents.brush,
    );
    if (contents.code && !contents.staging) this.#view.set({ tab: "code" });
  }

  /** @param {Partial<Settings>} [lifted] Changes to the settings that go with it. */
  clear(lifted = {}) {
    const settings = changed(this.settings, lifted);
    const { k, algorithm, covariance, start_spread } = settings;
    const kept = isOnCanvas(settings) && !hasColumnFamilies(settings) ? settings : { k, algorithm, covariance };
    // An example may have narrow starts on purpose. They are not kept, so that Play succeeds on the user's own points.
    const spread = this.preset || kept !== settings ? CANVAS_SETTINGS.start_spread : start_spread;
    const { opened } = this;
    if (this.data.order) this.open({ data: blankSeries(), settings: { ...SERIES_SETTINGS, k } });
    else this.open({ data: blankData(), settings: { ...CANVAS_SETTINGS, ...kept, start_spread: spread } });
    this.opened = opened;
    this.#view.set({ tool: "brush" });
  }

  /**
   * Replaces the points by an edit of them. The run continues from the iteration shown, and later ones are discarded.
   * @param {Data} data
   * @param {unknown} [gesture]
   */
  edit(data, gesture) {
    if (data === this.data) return;
    this.#changes.record(gesture);
    const [run, { goal, poster }] = [this.#run, this.#view];
    if (poster && goal > run.iteration && goal < LIMITS.iterations) {
      // A saved run is still being replayed, so what is on show is its poster.
      this.#changes.begin({ data, origin: { start: startOf(poster), first: goal, earlier: run.earlier } });
      return;
    }
    if (run.entry !== run.latest) {
      run.resetLater();
      this.revision++;
    }
    this.#view.resetRun(goal, null, data.n < this.data.n);
    this.#changes.change({ data, origin: this.#originForOtherPoints() });
  }

  /** Before Python has begun the run, its start may be of the old points: the best for them, or some of their rows. */
  #originForOtherPoints() {
    const { reached, ...origin } = this.origin;
    if (this.settings.start === "auto" && !this.pinned && !origin.first) return freshOrigin(null);
    return origin.start?.medoids ? { ...origin, start: { means: origin.start.means } } : origin;
  }

  /**
   * Goes back to an iteration from before the points changed. The points stay, and the run continues on them from that
   * iteration's parameters. If the log does not reach so far, this goes to its first row.
   * @param {number} iteration
   */
  rewind(iteration) {
    const { earlier } = this.#run.origin;
    if (!earlier.length) return this.#view.seek(iteration);
    const index = earlier.findIndex((row) => row.iteration >= iteration);
    this.#changes.recordRerun("rewind");
    const origin = originAfter(index < 0 ? earlier : earlier.slice(0, index + 1), this.pinned);
    this.#changes.begin({ origin });
  }

  /**
   * Changes settings and goes back to the start: the same one, unless the change is to how starts are drawn.
   * @param {Partial<Settings>} changes An undefined value asks for the library's default.
   * @param {unknown} [gesture]
   */
  configure(changes, gesture) {
    this.#changes.recordRerun(gesture);
    const settings = changed(this.settings, changes);
    const before = this.settings;
    this.#changes.begin({
      settings,
      ...(needsNewStart(changes, this.pinned) && { origin: freshOrigin(null), pinned: false }),
    });
    if (familyOf(settings) !== familyOf(before)) this.#view.suitFamily(before);
  }

  /** @param {{undoable?: boolean, seed?: number}} [options] */
  restart({ undoable = true, seed = freshSeed() } = {}) {
    if (undoable) this.#changes.record();
    const { start } = this.settings;
    const settings = { ...this.settings, seed, start: start === "auto" ? "random" : start };
    this.#changes.begin({ settings, origin: freshOrigin(null), pinned: false });
  }

  /**
   * Begins a run from given parameters.
   * @param {Start | null} start Null runs again from the present start.
   * @param {{settings?: Partial<Settings>, first?: number, earlier?: LogRow[], goal?: number, poster?: Start, gesture?: unknown, numbered?: boolean, moved?: boolean}} [options]
   *   `numbered` says that its components are this run's, in their order, and so keep their names.
   */
  startFrom(start, { settings = {}, first = 0, earlier = [], gesture, numbered, moved, ...position } = {}) {
    this.#changes.recordRerun(gesture);
    const chosen = start && {
      origin: { start, first, earlier, ...(moved && { moved }) },
      pinned: true,
      ...(!numbered && { names: this.#changes.namesLeft() }),
    };
    const next = changed(this.settings, settings);
    // A pinned parameter that is dragged or typed is held at its new value.
    if (start && next.pins) next.pins = pinsAt(next, start);
    this.#changes.begin({ ...chosen, settings: next }, position);
  }

  /**
   * Makes a start that has the components in these places, with the weights and widths of the run's start.
   * @param {Start} places
   * @param {unknown} [gesture]
   */
  moveStart(places, gesture) {
    const [start, moved] = [this.#run.start ?? {}, isTraced(this.settings, this.data)];
    this.startFrom({ ...(moved ? start : startOf(start)), ...places }, { gesture, numbered: true, moved });
  }

  /**
   * Runs again with the user's code. Code that draws starts replaces one that was not chosen.
   * @param {Driver} driver
   * @param {Partial<Settings>} settings
   */
  drive(driver, settings) {
    this.#changes.record();
    if (!this.driver) this.#beforeCode = this.#changes.checkpoint();
    const redraw = driver.drawsStarts && !this.pinned;
    this.#changes.begin({
      driver,
      settings: changed(this.settings, settings),
      ...(redraw && { origin: freshOrigin(null) }),
    });
  }

  /**
   * Lets the user's code replay the run that has just been opened.
   * @param {Driver} driver
   * @param {Partial<Position>} position
   */
  resumeDriver(driver, position) {
    this.#changes.begin({ driver, origin: this.origin }, position);
  }

  /**
   * Brings back the library's run from before the code, if that had these points, family and k. Otherwise the
   * library runs from the present start.
   * @param {Partial<Settings>} settings For a new run.
   * @returns {boolean} Whether the earlier run is back.
   */
  stopDriver(settings) {
    const before = this.#beforeCode;
    const returns =
      before?.data === this.data &&
      before.settings.k === this.settings.k &&
      before.settings.family === this.settings.family &&
      before.settings.model === this.settings.model;
    this.#changes.record();
    this.#beforeCode = null;
    if (returns)
      this.#changes.load(
        { ...before, code: this.code, caption: this.caption, names: this.#changes.namesFor(before) },
        false,
      );
    else this.#changes.begin({ driver: null, settings: changed(this.settings, settings) });
    return returns;
  }

  /** Lets the library take the steps of the run that has just begun. */
  dropDriver() {
    this.#changes.change({ driver: null });
  }

  /** @param {Code | null} code The editor has its own undo, so this records nothing. */
  setCode(code) {
    this.#changes.change({ code });
  }

  /** @param {string} caption Its field has its own undo, as have the names'. */
  setCaption(caption) {
    this.#changes.change({ caption });
  }

  /** @param {string[]} texts For the components as they are now numbered. */
  setNames(texts) {
    this.#changes.change({ names: { texts } });
  }

  /** @param {number} strength The lower floor that a search needed. It becomes a setting, so that the scene replays. */
  acceptFloor(strength) {
    this.settings = { ...this.settings, strength };
  }

  /** @param {{redoable?: boolean}} [options] */
  undo({ redoable = true } = {}) {
    this.#changes.travel("past");
    if (!redoable) this.#changes.undo.future.pop();
  }

  redo() {
    this.#changes.travel("future");
  }

  /** @param {Contents} contents Becomes the oldest state that Undo can reach. */
  prependUndo(contents) {
    this.#changes.undo.past.unshift(checkpointOf(contents));
  }
}
