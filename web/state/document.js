/** What the user made: points, settings, start and code. Each method is one action, and most can be undone. */
/** @import {Checkpoint, Fields, Position} from "./checkpoint.js" */
/** @import {Run} from "./run.js" */
/** @import {Code, Contents, Data, Driver, Settings, Start} from "./types.js" */
/** @import {View} from "./view.js" */
import { checkpointOf, freshOrigin } from "./checkpoint.js";
import { blankData } from "./data.js";
import { familyOf, isTraced, startFor, startOf } from "./families.js";
import { LIMITS } from "./limits.js";
import { located } from "./names.js";
import { originAfter } from "./run.js";
import { CANVAS_SETTINGS, changed, freshSeed, isOnCanvas, isPlain, needsNewStart } from "./settings.js";
import { UndoStack } from "./undo.js";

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
  /** @type {UndoStack<Checkpoint>} */
  #undo = new UndoStack();
  /** @type {Checkpoint | null} The library's run that the user's code took the place of. */
  #beforeCode = null;
  #onLeave = () => {};
  #run;
  #view;
  #notify;

  /**
   * @param {Run} run
   * @param {View} view
   * @param {() => void} notify
   */
  constructor(run, view, notify) {
    this.#run = run;
    this.#view = view;
    this.#notify = notify;
  }

  /** The example that is open, until its points are edited. */
  get intactPreset() {
    return this.data.id === this.data.lineage ? this.preset : "";
  }

  get canUndo() {
    return this.#undo.past.length > 0;
  }

  get canRedo() {
    return this.#undo.future.length > 0;
  }

  /** @param {() => void} listener Called while all is still as it was, whenever other points are about to open. */
  beforeOtherScene(listener) {
    this.#onLeave = listener;
  }

  /**
   * @param {Contents} contents
   * @param {{undoable?: boolean}} [options]
   */
  open(contents, { undoable = true } = {}) {
    if (undoable) this.#record();
    this.#load({ ...checkpointOf(contents), code: contents.code ?? this.code, opened: contents }, true, contents.brush);
    if (contents.code && !contents.staging) this.#view.set({ tab: "code" });
  }

  /** @param {Partial<Settings>} [lifted] Changes to the settings that go with it. */
  clear(lifted = {}) {
    const settings = changed(this.settings, lifted);
    const { k, algorithm, covariance, start_spread } = settings;
    const kept = isOnCanvas(settings) ? settings : { k, algorithm, covariance };
    // An example may have narrow starts on purpose. They are not kept, so that Play succeeds on the user's own points.
    const spread = this.preset || kept !== settings ? CANVAS_SETTINGS.start_spread : start_spread;
    const { opened } = this;
    this.open({ data: blankData(), settings: { ...CANVAS_SETTINGS, ...kept, start_spread: spread } });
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
    this.#record(gesture);
    const [run, { goal, poster }] = [this.#run, this.#view];
    if (poster && goal > run.iteration && goal < LIMITS.iterations) {
      // A saved run is still being replayed, so what is on show is its poster.
      this.#begin({ data, origin: { start: startOf(poster), first: goal, earlier: run.earlier } });
      return;
    }
    if (run.entry !== run.latest) {
      run.resetLater();
      this.revision++;
    }
    this.#view.resetRun(goal, null, data.n < this.data.n);
    this.#change({ data, origin: this.#originForOtherPoints() });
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
    this.#recordRerun("rewind");
    const origin = originAfter(index < 0 ? earlier : earlier.slice(0, index + 1), this.pinned);
    this.#begin({ origin });
  }

  /**
   * Changes settings and goes back to the start: the same one, unless the change is to how starts are drawn.
   * @param {Partial<Settings>} changes An undefined value asks for the library's default.
   * @param {unknown} [gesture]
   */
  configure(changes, gesture) {
    this.#recordRerun(gesture);
    const settings = changed(this.settings, changes);
    const before = this.settings;
    this.#begin({ settings, ...(needsNewStart(changes, this.pinned) && { origin: freshOrigin(null), pinned: false }) });
    if (familyOf(settings) !== familyOf(before)) this.#view.suitFamily(before);
  }

  /** @param {{undoable?: boolean, seed?: number}} [options] */
  restart({ undoable = true, seed = freshSeed() } = {}) {
    if (undoable) this.#record();
    const { start } = this.settings;
    const settings = { ...this.settings, seed, start: start === "auto" ? "random" : start };
    this.#begin({ settings, origin: freshOrigin(null), pinned: false });
  }

  /**
   * Begins a run from given parameters.
   * @param {Start | null} start Null runs again from the present start.
   * @param {{settings?: Partial<Settings>, first?: number, goal?: number, poster?: Start, gesture?: unknown, numbered?: boolean, moved?: boolean}} [options]
   *   `numbered` says that its components are this run's, in their order, and so keep their names.
   */
  startFrom(start, { settings = {}, first = 0, gesture, numbered, moved, ...position } = {}) {
    this.#recordRerun(gesture);
    const chosen = start && {
      origin: { start, first, earlier: [], ...(moved && { moved }) },
      pinned: true,
      ...(!numbered && { names: this.#namesLeft() }),
    };
    this.#begin({ ...chosen, settings: changed(this.settings, settings) }, position);
  }

  /**
   * Makes a start that has the components in these places, with the weights and widths of the run's start.
   * @param {Start} places
   * @param {unknown} [gesture]
   */
  moveStart(places, gesture) {
    const [start, moved] = [this.#run.start ?? {}, isTraced(this.settings)];
    this.startFrom({ ...(moved ? start : startOf(start)), ...places }, { gesture, numbered: true, moved });
  }

  /**
   * Runs again with the user's code. Code that draws starts replaces one that was not chosen.
   * @param {Driver} driver
   * @param {Partial<Settings>} settings
   */
  drive(driver, settings) {
    this.#record();
    if (!this.driver) this.#beforeCode = this.#checkpoint();
    const redraw = driver.drawsStarts && !this.pinned;
    this.#begin({ driver, settings: changed(this.settings, settings), ...(redraw && { origin: freshOrigin(null) }) });
  }

  /**
   * Lets the user's code replay the run that has just been opened.
   * @param {Driver} driver
   * @param {Partial<Position>} position
   */
  resumeDriver(driver, position) {
    this.#begin({ driver, origin: this.origin }, position);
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
      before.settings.family === this.settings.family;
    this.#record();
    this.#beforeCode = null;
    if (returns)
      this.#load({ ...before, code: this.code, caption: this.caption, names: this.#namesFor(before) }, false);
    else this.#begin({ driver: null, settings: changed(this.settings, settings) });
    return returns;
  }

  /** Lets the library take the steps of the run that has just begun. */
  dropDriver() {
    this.#change({ driver: null });
  }

  /** @param {Code | null} code The editor has its own undo, so this records nothing. */
  setCode(code) {
    this.#change({ code });
  }

  /** @param {string} caption Its field has its own undo, as have the names'. */
  setCaption(caption) {
    this.#change({ caption });
  }

  /** @param {string[]} texts For the components as they are now numbered. */
  setNames(texts) {
    this.#change({ names: { texts } });
  }

  /** @param {number} strength The lower floor that a search needed. It becomes a setting, so that the scene replays. */
  acceptFloor(strength) {
    this.settings = { ...this.settings, strength };
  }

  /** @param {{redoable?: boolean}} [options] */
  undo({ redoable = true } = {}) {
    this.#travel("past");
    if (!redoable) this.#undo.future.pop();
  }

  redo() {
    this.#travel("future");
  }

  /** @param {Contents} contents Becomes the oldest state that Undo can reach. */
  prependUndo(contents) {
    this.#undo.past.unshift(checkpointOf(contents));
  }

  /** @returns {Checkpoint} */
  #checkpoint() {
    const { data, settings, pinned, preset, code, driver, caption, names } = this;
    const { origin, history, entry, outdated } = this.#run;
    const { start, first, earlier } = origin;
    const { goal, poster, box, pair, staging } = this.#view;
    const position = { history: outdated ? [] : history, goal: poster ? goal : (entry?.iteration ?? goal), poster };
    const made = { data, settings, origin: { start, first, earlier }, pinned, preset, code, driver, caption, names };
    return { ...made, opened: this.opened, box, pair, staging, ...position };
  }

  /** @param {unknown} [gesture] */
  #record(gesture) {
    this.#undo.record(() => this.#checkpoint(), gesture);
  }

  /** @param {unknown} [gesture] Of a change that discards the run. If that has steps, Undo must bring it back. */
  #recordRerun(gesture) {
    if (this.#run.history.length > 1) this.#undo.endGesture();
    this.#record(gesture);
  }

  /** @param {"past" | "future"} toward */
  #travel(toward) {
    const saved = this.#undo.travel(toward, this.#checkpoint());
    if (!saved) return;
    // Undoing a stroke leaves the view, the code and the caption as they are. Undoing a load brings the old ones back.
    const otherScene = saved.data.lineage !== this.data.lineage;
    // Only the Run button may start the user's code. A run by code that has since stopped is begun again by the library.
    const again = { driver: null, history: [], goal: saved.origin.first };
    const stopped = saved.driver && saved.driver !== this.driver && again;
    const kept = !otherScene && { code: this.code, caption: this.caption, names: this.#namesFor(saved) };
    // The tab stays, since Undo may be in use from there.
    const staging = saved.staging && { ...saved.staging, tab: this.#view.tab, page: this.#view.page };
    this.#load({ ...saved, ...kept, ...stopped, staging }, otherScene);
  }

  /** @param {Checkpoint} saved Of these points. Names that were given since then go back with it. */
  #namesFor(saved) {
    const renamed = saved.names.texts !== this.names.texts && this.names.texts.length;
    return !renamed ? saved.names : saved.origin.start === this.#run.start ? this.names : this.#namesLeft();
  }

  /** The names, once their run gives way to one from another start. */
  #namesLeft() {
    const { names } = this;
    if (names.byPlace || !names.texts.length) return names;
    return { ...located(names, this.settings, { run: this.#run, view: this.#view }), byPlace: true };
  }

  /**
   * @param {Checkpoint} checkpoint
   * @param {boolean} otherScene
   */
  #load({ history, goal, poster, box, pair, staging, ...fields }, otherScene, brush = this.#view.brush) {
    if (otherScene) {
      this.#onLeave();
      const tool = !fields.data.drawn ? "move" : this.data.drawn ? this.#view.tool : "brush";
      this.#run.resetColours();
      this.#view.resetScene({ box, pair, brush, tool });
    }
    this.#begin(fields, { history, goal, poster });
    if (otherScene && staging) this.#view.set(staging);
  }

  /**
   * @param {Partial<Fields>} changes
   * @param {Partial<Position>} [position]
   */
  #begin(changes, position = {}) {
    const { start, first, parameters } = this.#run;
    const asked = changes.origin ?? { start, first, earlier: [] };
    const settings = changes.settings ?? this.settings;
    const usable = startFor(asked.start, settings, changes.origin ? settings : this.settings);
    const lost = asked.start && !usable;
    const origin = lost ? freshOrigin(null) : usable === asked.start ? asked : { ...asked, start: usable };
    const { history = [], goal = origin.first, poster = null } = position;
    // The old parameters stay on the plot until the new start arrives, so that they can move smoothly to it.
    const sameShape = !origin.start && !changes.data && settings.k === this.settings.k;
    // Only the library has the other algorithms and the remedies.
    const driver = changes.settings && !isPlain(changes.settings) ? null : this.driver;
    const names = changes.names ?? (origin.start ? this.names : this.#namesLeft());
    if (familyOf(settings) !== familyOf(this.settings)) this.#run.densities = null;
    this.#run.reset(history);
    this.#view.resetRun(
      goal,
      sameShape ? startFor(parameters, settings, this.settings) && parameters : poster,
      !!changes.data,
    );
    this.revision++;
    this.#change({ driver, ...changes, origin, names, ...(lost && { pinned: false }) });
  }

  /** @param {Partial<Fields>} changes */
  #change(changes) {
    Object.assign(this, changes);
    this.#notify();
  }
}
