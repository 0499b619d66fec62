/** How an action of the document takes effect: what it discards of the run and the view, and what Undo keeps. */
/** @import {Checkpoint, Fields, Position} from "./checkpoint.js" */
/** @import {Doc} from "./document.js" */
/** @import {Run} from "./run.js" */
/** @import {View} from "./view.js" */
import { settled } from "./by-column.js";
import { freshOrigin } from "./checkpoint.js";
import { familyOf, startFor } from "./families.js";
import { located } from "./names.js";
import { isPlain } from "./settings.js";
import { UndoStack } from "./undo.js";

/** Only `Doc` holds one. */
export class Changes {
  /** @type {UndoStack<Checkpoint>} */
  undo = new UndoStack();
  /** Called while all is still as it was, whenever other points are about to open. */
  onLeave = () => {};
  #doc;
  #run;
  #view;
  #notify;

  /**
   * @param {Doc} doc
   * @param {Run} run
   * @param {View} view
   * @param {() => void} notify
   */
  constructor(doc, run, view, notify) {
    this.#doc = doc;
    this.#run = run;
    this.#view = view;
    this.#notify = notify;
  }

  /** @returns {Checkpoint} */
  checkpoint() {
    const { data, settings, pinned, preset, code, driver, caption, names } = this.#doc;
    const { origin, history, entry, outdated } = this.#run;
    const { start, first, earlier } = origin;
    const { goal, poster, box, pair, staging } = this.#view;
    const position = { history: outdated ? [] : history, goal: poster ? goal : (entry?.iteration ?? goal), poster };
    const made = { data, settings, origin: { start, first, earlier }, pinned, preset, code, driver, caption, names };
    return { ...made, opened: this.#doc.opened, box, pair, staging, ...position };
  }

  /** @param {unknown} [gesture] */
  record(gesture) {
    this.undo.record(() => this.checkpoint(), gesture);
  }

  /** @param {unknown} [gesture] Of a change that discards the run. If that has steps, Undo must bring it back. */
  recordRerun(gesture) {
    if (this.#run.history.length > 1) this.undo.endGesture();
    this.record(gesture);
  }

  /** @param {"past" | "future"} toward */
  travel(toward) {
    const saved = this.undo.travel(toward, this.checkpoint());
    if (!saved) return;
    // Undoing a stroke leaves the view, the code and the caption as they are. Undoing a load brings the old ones back.
    const otherScene = saved.data.lineage !== this.#doc.data.lineage;
    // Only the Run button may start the user's code. A run by code that has since stopped is begun again by the library.
    const again = { driver: null, history: [], goal: saved.origin.first };
    const stopped = saved.driver && saved.driver !== this.#doc.driver && again;
    const kept = !otherScene && { code: this.#doc.code, caption: this.#doc.caption, names: this.namesFor(saved) };
    // The tab stays, since Undo may be in use from there.
    const staging = saved.staging && { ...saved.staging, tab: this.#view.tab, page: this.#view.page };
    this.load({ ...saved, ...kept, ...stopped, staging }, otherScene);
  }

  /** @param {Checkpoint} saved Of these points. Names that were given since then go back with it. */
  namesFor(saved) {
    const renamed = saved.names.texts !== this.#doc.names.texts && this.#doc.names.texts.length;
    return !renamed ? saved.names : saved.origin.start === this.#run.start ? this.#doc.names : this.namesLeft();
  }

  /** The names, once their run gives way to one from another start. */
  namesLeft() {
    const { names } = this.#doc;
    if (names.byPlace || !names.texts.length) return names;
    return { ...located(names, this.#doc.settings, { run: this.#run, view: this.#view }), byPlace: true };
  }

  /**
   * @param {Checkpoint} checkpoint
   * @param {boolean} otherScene
   */
  load({ history, goal, poster, box, pair, staging, ...fields }, otherScene, brush = this.#view.brush) {
    if (otherScene) {
      this.onLeave();
      const tool =
        !fields.data.n && fields.data.order
          ? "brush"
          : !fields.data.drawn
            ? "move"
            : this.#doc.data.drawn
              ? this.#view.tool
              : "brush";
      this.#run.resetColours();
      this.#view.resetScene({ box, pair, brush, tool, colouring: fields.data.photo ? "own" : "fit" });
    }
    this.begin(fields, { history, goal, poster });
    if (otherScene && staging) this.#view.set(staging);
  }

  /**
   * @param {Partial<Fields>} changes
   * @param {Partial<Position>} [position]
   */
  begin(changes, position = {}) {
    const { start, first, parameters } = this.#run;
    const asked = changes.origin ?? { start, first, earlier: [] };
    const settings = settled(changes.settings ?? this.#doc.settings, changes.data ?? this.#doc.data);
    const usable = startFor(asked.start, settings, changes.origin ? settings : this.#doc.settings);
    const lost = asked.start && !usable;
    const origin = lost ? freshOrigin(null) : usable === asked.start ? asked : { ...asked, start: usable };
    const { history = [], goal = origin.first, poster = null } = position;
    // The old parameters stay on the plot until the new start arrives, so that they can move smoothly to it.
    const sameShape = !origin.start && !changes.data && settings.k === this.#doc.settings.k;
    // Only the library has the other algorithms and the remedies.
    const driver = changes.settings && !isPlain(changes.settings) ? null : this.#doc.driver;
    const names = changes.names ?? (origin.start ? this.#doc.names : this.namesLeft());
    if (familyOf(settings) !== familyOf(this.#doc.settings)) this.#run.densities = null;
    this.#run.reset(history);
    this.#view.resetRun(
      goal,
      sameShape ? startFor(parameters, settings, this.#doc.settings) && parameters : poster,
      !!changes.data,
    );
    this.#doc.revision++;
    this.change({ driver, ...changes, settings, origin, names, ...(lost && { pinned: false }) });
  }

  /** @param {Partial<Fields>} changes */
  change(changes) {
    Object.assign(this.#doc, changes);
    this.#notify();
  }
}
