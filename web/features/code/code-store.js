/** Which code a figure holds. Whatever takes its place, the user's edits stay within reach. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Code, Contents} from "../../state/types.js" */

import { OPTIONS } from "../../state/settings.js";
import { Drafts } from "./drafts.js";
import { exerciseContents, exerciseOf, isStock, skeletonOf, stepsFor, TEXTS } from "./exercises.js";
import { LeftScenes } from "./left-scenes.js";

/**
 * One text through all its edits.
 * @typedef {object} CodeFile
 * @property {Code | null} code Its latest state; null while it is the plain source, untouched.
 * @property {string} exercise
 * @property {string} family Whose parameters its functions take.
 * @property {string} original What Reset goes back to.
 * @property {boolean} foreign It came with a scene, and is neither ours nor the user's.
 */

/** @type {WeakMap<Lab, CodeStore>} */
const stores = new WeakMap();

/** @param {Lab} lab */
export function codeStoreOf(lab) {
  const store = stores.get(lab) ?? new CodeStore(lab);
  stores.set(lab, store);
  return store;
}

/** @param {Lab} lab The lab keeps one set of drafts for its site, and an embedded figure its own. */
function storageKey({ standalone, host }) {
  if (standalone) return `em-lab code ${new URL(".", location.href).pathname}`;
  return `em-lab code ${location.pathname} ${host.id || [...document.querySelectorAll("em-lab")].indexOf(host)}`;
}

/** @param {Pick<CodeFile, "exercise" | "family">} file Returns the name that its drafts are stored under. */
const draftName = ({ exercise, family }) => exercise || (family === OPTIONS.family.default ? "" : `all of ${family}`);

export class CodeStore {
  /** @type {Map<string, CodeFile>} The plain source of each family that the figure has had. */
  #untouched = new Map();
  /** @type {Map<string, CodeFile>} The file that was on show when the figure last had each family. */
  #lastOf = new Map();
  /** @type {CodeFile} */
  file;
  /** Whether the tab is to scroll into view once it is drawn. */
  scrollWhenDrawn = false;
  /** @type {WeakMap<Code, CodeFile>} Undo brings back an old state of a file, which is to be shown as it is now. */
  #files = new WeakMap();
  /** @type {Contents | null} What the figure held at its last change. */
  #shown = null;
  #left;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.file = this.#plain;
    this.drafts = new Drafts(storageKey(lab));
    this.#left = new LeftScenes(lab.standalone ? storageKey(lab) : null, ["", ...TEXTS.map(({ id }) => id)]);
    this.#follow();
    lab.subscribe(() => this.#follow());
    // An embedded figure has no autosave, and opens with its author's code every time.
    if (!lab.standalone) lab.opening.then(() => this.#resume());
  }

  get #family() {
    return stepsFor(this.lab.doc.settings);
  }

  get #plain() {
    const family = this.#family;
    /** @type {CodeFile} */
    const fresh = { code: null, exercise: "", family, original: skeletonOf("", family), foreign: false };
    const file = this.#untouched.get(family) ?? fresh;
    this.#untouched.set(family, file);
    return file;
  }

  get source() {
    return this.file.code?.source ?? this.file.original;
  }

  /** The user's other texts for this exercise, newest first. */
  get versions() {
    return this.drafts
      .versions(draftName(this.file))
      .filter(({ source }) => source !== this.source && !isStock(source));
  }

  /** @param {string} source An edit of the text on show. */
  write(source) {
    const before = this.source;
    this.#store(source, (draft) => draft !== before);
  }

  /** @param {string} source Another text altogether. The user's own becomes an earlier version. */
  replace(source) {
    this.#store(source, (draft) => draft !== source);
    this.#dropIfPlain();
  }

  /** @param {string} id An exercise or "". It comes back as it was left, with the points of its assignment. */
  open(id) {
    const left = this.#left.get(id);
    const plain = !id && left?.code && isStock(this.#fileOf(left.code, stepsFor(left.settings)).original);
    if (!left?.code || plain) return this.openStandard(id);
    this.lab.open(left);
  }

  /** @param {string} id An exercise, which brings its own points, or "" for the plain source on the present ones. */
  openStandard(id, { keepsPoints = false } = {}) {
    const exercise = exerciseOf(id);
    const [family, left] = [exercise?.family ?? this.#family, this.#left.get(id)];
    const known = id === this.file.exercise ? this.file.code : left && stepsFor(left.settings) === family && left.code;
    const draft = this.drafts.draft(draftName({ exercise: id, family }))?.source;
    const code =
      known && (draft ?? known.source) === known.source
        ? known
        : { source: draft ?? skeletonOf(id, family), ...(id && { exercise: id }) };
    if (exercise && !keepsPoints) this.lab.open({ ...exerciseContents(exercise), code });
    else this.lab.doc.setCode(code);
    this.#dropIfPlain();
  }

  /** The plain source is nothing to save. A scene that carried it would open on the Code tab for no reason. */
  #dropIfPlain() {
    if (this.file.exercise || this.source !== this.#plain.original) return;
    this.#plain.code = null;
    this.lab.doc.setCode(null);
  }

  #resume() {
    const draft = this.drafts.draft(draftName(this.file));
    if (draft?.original === this.source) this.replace(draft.source);
  }

  /**
   * @param {string} source
   * @param {(draft: string) => boolean} differs Whether the stored draft would be lost.
   */
  #store(source, differs) {
    const { file } = this;
    const [exercise, { original }] = [draftName(file), file];
    this.drafts.put({ exercise, source, original, time: Date.now() }, (draft) => differs(draft) && !isStock(draft));
    file.code = { ...file.code, source };
    this.#files.set(file.code, file);
    this.lab.doc.setCode(file.code);
  }

  #follow() {
    const { doc, run, view } = this.lab;
    const { data, settings, pinned, intactPreset: preset, code } = doc;
    const family = this.#family;
    if (code !== this.file.code || family !== this.file.family) {
      const { exercise } = this.file;
      const asked = code ? this.#fileOf(code, family) : this.file.family === family ? this.#plain : null;
      // Code for another family cannot take this one's parameters. It is put aside, and comes back with its family.
      this.#lastOf.set(this.file.family, this.file);
      if (asked) this.#lastOf.set(asked.family, asked);
      this.file = this.#lastOf.get(family) ?? this.#plain;
      if (this.#shown && exercise !== this.file.exercise) this.#left.set(exercise, this.#shown);
      if (this.file.code !== code) return doc.setCode(this.file.code);
    }
    const position = { start: run.start, first: run.first, view: view.box, pair: view.pair };
    this.#shown = { data, settings, pinned, preset, code: code ?? undefined, ...position };
  }

  /**
   * @param {Code} code
   * @param {string} ofFigure The family of the figure that it comes with.
   */
  #fileOf(code, ofFigure) {
    const known = this.#files.get(code);
    if (known) return known;
    const { id: exercise = "", family = ofFigure } = exerciseOf(code.exercise) ?? {};
    const own = this.drafts.versions(draftName({ exercise, family })).find(({ source }) => source === code.source);
    const file = {
      code,
      exercise,
      family,
      original: own?.original ?? code.source,
      foreign: !own && !isStock(code.source),
    };
    this.#files.set(code, file);
    return file;
  }
}
