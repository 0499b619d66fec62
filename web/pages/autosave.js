/**
 * Keeps a tab's work in the browser. A reload opens that tab's own, and a new tab a copy of the latest edited.
 * Whatever takes the place of the user's own work goes into another record.
 */
/** @import {Contents} from "../state/types.js" */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Content, Summary} from "./work-store.js" */
import { sameItems } from "../plot/painter.js";
import { contentsOf, workKey, workOf } from "../state/work.js";
import { resumeCode } from "./code.js";
import { Provenance } from "./provenance.js";
import { StorageWarnings } from "./storage-warnings.js";
import { recall, remember } from "./tab-memory.js";
import * as store from "./work-store.js";

const QUIET_MS = 250;
/** A table of more numbers than this is saved less often, and not in the middle of a run or a stroke. */
const LARGE = 100_000;
/** Undo reaches so many of the user's works that were replaced, after a reload too. */
const MOST_REPLACED = 3;

export class Autosave {
  /** The record that is written to. */
  #id = store.randomId();
  /** Whether that record holds the user's own work. */
  #holdsOwn = false;
  /** @type {string[]} The records of this tab that its next write makes needless. */
  #owned = [];
  /** @type {WeakMap<Content, string>} The record of each work that was replaced, to go on with if Undo returns to it. */
  #left = new WeakMap();
  /** Whether another scene is about to open. */
  #leaving = false;
  /** @type {Pick<Summary, "content" | "editedAt" | "replaced">} */
  #about;
  /** @type {unknown[]} */
  #written = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #provenance;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.warnings = new StorageWarnings(lab);
    this.#provenance = new Provenance(lab.doc);
    this.#about = { content: this.content, editedAt: 0, replaced: [] };
    lab.doc.beforeOtherScene(() => this.#leave());
    lab.subscribe(() => this.#leaving && this.#arrive());
  }

  /** What the lab holds now. */
  get content() {
    return this.#provenance.content;
  }

  /** Whether the lab holds a table that goes when the tab is closed. */
  get tabOnly() {
    return this.#provenance.tabOnly;
  }

  /** Opens the saved work, unless the user has already begun something else, and saves from then on. */
  async start() {
    const { ids, owned } = recall();
    remember({ owned: [] });
    // If the browser has no store, the first save fails too, and that tells the user.
    await store.migrate().catch(() => {});
    const all = await store.listWork().catch(() => []);
    const record = ids.flatMap((id) => all.filter((it) => it.id === id))[0] ?? all[0];
    try {
      if (record) await this.#restore(record, all, owned.includes(record.id));
    } catch (error) {
      // It may be of a later release, so it stays in the store.
      this.lab.complain(error);
    }
    store.removeSpare(all.filter((it) => it !== record)).catch(() => {});

    this.lab.subscribe(() => this.#saveSoon());
    this.#saveSoon();
    addEventListener("beforeunload", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
    addEventListener("pagehide", () => {
      this.#save();
      remember({ owned: [this.#id, ...this.#owned] });
    });
    addEventListener("pageshow", () => remember({ owned: [] }));
  }

  /**
   * Opens something in the place of the lab's work.
   * @param {Contents} contents
   * @param {{undoable?: boolean, content?: Content}} [options] The contents are a link's, unless `content` says otherwise.
   * @returns {boolean} Whether the user made the work that was replaced.
   */
  replace(contents, { undoable, content = { id: store.randomId(), from: "link" } } = {}) {
    const { from } = this.content;
    this.lab.open(contents, { undoable });
    this.#provenance.identify(this.lab.doc, content);
    return from === "user";
  }

  /** The user's other works, for the Open dialog. */
  async others() {
    const all = await store.listWork();
    const others = store.usersOwn(all).filter(({ content }) => content.id !== this.content.id);
    return others.map((record) => ({
      ...record,
      open: async () => void this.replace(await this.#read(record), { content: record.content }),
      remove: () => store.removeWork(all.filter((it) => it.content.id === record.content.id)),
    }));
  }

  /** @param {boolean} kept Whether the table that the lab holds is to outlast the tab. */
  async keepTable(kept) {
    const { id } = this.content;
    this.#provenance.keep(this.lab.doc.data, kept);
    this.lab.refresh();
    await this.#save();
    if (kept) return;
    // Other tabs and earlier visits may have left copies that anyone can read.
    const all = await store.listWork();
    await store.removeWork(all.filter((it) => it.content.id === id && !it.tabOnly));
  }

  /** Saves the user's own work as it stands, and leaves it its record. Any other record is needless. */
  #leave() {
    const { content } = this;
    if (content.from === "user") {
      this.#save();
      this.#left.set(content, this.#id);
      const others = this.#about.replaced.filter((id) => id !== content.id);
      this.#about = { ...this.#about, replaced: [...others, content.id].slice(-MOST_REPLACED) };
      this.#owned = [];
    } else if (!this.#holdsOwn) {
      this.#owned = [...this.#owned, this.#id];
    }
    this.#leaving = true;
  }

  #arrive() {
    const content = this.#provenance.arrive();
    this.#leaving = false;
    this.#holdsOwn = this.#left.has(content);
    this.#id = this.#left.get(content) ?? store.randomId();
    this.#left.delete(content);
    // If the fetch fails, the save fails too, and that tells the user.
    if (this.tabOnly) store.loadSealing().catch(() => {});
  }

  /** @param {Summary} record */
  async #read(record) {
    const work = await store.readWork(record);
    if (!work) throw new Error("Another tab has just changed or deleted that work. Look again under Open.");
    const contents = contentsOf(work);
    this.#provenance.keep(contents.data, !record.tabOnly);
    return { ...contents, running: work.running };
  }

  /**
   * @param {Summary} record
   * @param {Summary[]} all
   * @param {boolean} owned Whether no other tab is using the record.
   */
  async #restore(record, all, owned) {
    const { lab } = this;
    const { id, content, editedAt, replaced } = record;
    const contents = await this.#read(record);
    if (lab.doc.canUndo) return;
    this.replace(contents, { undoable: false, content });
    this.#about = { content, editedAt, replaced };
    this.#owned = owned ? [id] : [];
    this.#holdsOwn = content.from === "user";
    remember({ ids: [id] });
    if (contents.running) {
      await resumeCode(lab, contents.running);
      lab.view.set(contents.staging ?? {});
    }
    for (const wanted of replaced.toReversed()) {
      const earlier = all.find((it) => it.content.id === wanted && wanted !== content.id);
      // One that is gone, or that only a later release can read, is left out.
      const undone = earlier && (await this.#read(earlier).catch(() => null));
      if (!undone) continue;
      this.#provenance.identify(undone, earlier.content);
      lab.doc.prependUndo(undone);
    }
    lab.refresh();
  }

  #saveSoon() {
    const { doc, player } = this.lab;
    const large = doc.data.values.length > LARGE;
    if (!large && this.#timer !== undefined) return;
    clearTimeout(this.#timer);
    this.#timer = large && player.playing ? undefined : setTimeout(() => this.#save(), QUIET_MS * (large ? 4 : 1));
  }

  async #save() {
    const { lab, content, tabOnly, warnings } = this;
    const own = content.from === "user";
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // Undo or the eraser has taken the last of the user's work off the plot.
    if (this.#holdsOwn && !own) {
      this.#id = store.randomId();
      this.#owned = [];
    }
    this.#holdsOwn = own;
    // A sealed record expires, so a tab that is in use writes it again each day.
    const key = [this.#id, tabOnly && new Date().toDateString(), ...workKey(lab)];
    if (sameItems(key, this.#written)) return;
    if (key[0] !== this.#written[0]) remember({ ids: [...new Set([this.#id, ...recall().ids])].slice(0, 4) });
    this.#written = key;
    if (content !== this.#about.content) this.#about = { ...this.#about, content, editedAt: Date.now() };
    try {
      await store.writeWork(workOf(lab), { id: this.#id, tabOnly, ...this.#about }, this.#owned);
      warnings.saved(own);
    } catch {
      this.#written = [];
      warnings.failed(own);
    }
  }
}
