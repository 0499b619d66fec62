/**
 * Keeps a figure and its Python object the same. em_core/widget/lab.py describes the traits.
 * A scene here is a scene of docs/reference/scenes.md, less its table.
 */
/** @import {Scene} from "../state/scene.js" */
/** @import {Data} from "../state/types.js" */
/** @import {Channel, Model} from "../transport/channel.js" */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Table} from "./table.js" */
import { pairFor } from "../state/families.js";
import { writeKnown } from "../state/known.js";
import { sceneOf } from "../state/scene.js";
import { listen } from "../transport/channel.js";
import { pictureOf } from "./picture.js";
import { contentsOf, tableOf } from "./table.js";

/** Python hears of changes no more often than this. */
const REPORT_MS = 100;
/** The picture for the notebook's file is taken when nothing has changed for this long. */
const PICTURE_MS = 600;

const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export class Mirror {
  /** @type {Table | null} The table that both sides know. */
  #table = null;
  /** @type {Data | null} What the figure made of the table that it last opened or reported. */
  #data = null;
  /** The id of the table that is on its way from Python. */
  #awaited = "";
  /** @type {Map<number, string>} The source of each lineage. */
  #sources = new Map();
  /** The run that both sides know, and what the figure was when it was that run. */
  #run = { id: "", key: "" };
  /** The last scene that was reported or followed, so that none is answered by itself. */
  #known = { run: "", revision: -1, iteration: -1 };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pictureTimer;
  #lab;
  #model;
  #channel;
  #opened;

  /**
   * @param {Lab} lab
   * @param {Model} model
   * @param {Channel} channel
   * @param {() => void} opened Called whenever the figure has something of Python's to show.
   * @param {AbortSignal} signal
   */
  constructor(lab, model, channel, opened, signal) {
    this.#lab = lab;
    this.#model = model;
    this.#channel = channel;
    this.#opened = opened;
    this.#follow();
    for (const name of ["_scene", "_page_scene"]) {
      listen(model, `change:${name}`, () => queueMicrotask(() => this.#follow()), signal);
    }
    lab.subscribe(() => this.#reportSoon(), signal);
    // The next thing that the user does may be to run a cell that reads the lab.
    lab.host.addEventListener("focusout", () => this.#report(), { signal });
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      clearTimeout(this.#pictureTimer);
    });
  }

  get #runKey() {
    const { doc, run } = this.#lab;
    return `${doc.revision} ${doc.data.id} ${run.first} ${doc.settings.strength}`;
  }

  /** @returns {Scene} Python's, or a change to it from any view or from before the page was reloaded. */
  get #newest() {
    const [given, changed] = [this.#model.get("_scene"), this.#model.get("_page_scene")];
    return changed.revision === given.revision ? changed : given;
  }

  /** @param {Table | null} table The one to show the newest scene on, if that is the one that it names. */
  #follow(table = this.#table) {
    const [lab, scene] = [this.#lab, this.#newest];
    if (!scene.table) return;
    if (!table || scene.table !== table.description.id) {
      this.#fetch(scene.table);
      return;
    }
    if (!this.#isNews(scene)) return;
    const { iteration, shown } = scene.position;
    if (scene.run === this.#run.id && this.#runKey === this.#run.key) {
      lab.player.pause();
      // The kernel may be busy with the cell that takes these steps. Python's own parameters need no request.
      lab.view.seek(iteration, "E", iteration > (lab.run.latest?.iteration ?? -1) ? shown : null);
      return;
    }
    try {
      this.#open(scene, table);
    } catch (error) {
      lab.complain(error);
    }
    this.#opened();
  }

  /** @param {string} id */
  async #fetch(id) {
    if (id === this.#awaited) return;
    this.#awaited = id;
    const answer = await this.#call("notebook.get_table", { id });
    if (id !== this.#awaited) return;
    this.#awaited = "";
    if (answer?.reply.table && id === this.#newest.table) {
      this.#follow({ description: answer.reply.table, arrays: answer.buffers });
    }
  }

  /**
   * @param {string} op
   * @param {object} args
   * @param {object} [buffers]
   */
  async #call(op, args, buffers) {
    try {
      return await this.#channel.callUntilAnswered(op, args, buffers);
    } catch (error) {
      this.#lab.complain(error);
      this.#opened();
      return null;
    }
  }

  /**
   * @param {Scene} scene
   * @param {Table} table
   */
  #open(scene, table) {
    const { doc, view } = this.#lab;
    const contents = contentsOf(scene, table);
    const [before, after] = [doc.data, contents.data].map((data) => JSON.stringify(writeKnown(data)));
    const same = table === this.#table && this.#data === doc.data && before === after;
    const pair = pairFor(contents.settings, doc.data, view.pair);
    const kept = same && { data: doc.data, pair, view: pair === view.pair ? view.box : undefined };
    this.#lab.open({ ...contents, ...kept }, { undoable: !!this.#table });
    this.#table = table;
    this.#data = doc.data;
    this.#sources.set(doc.data.lineage, table.description.source);
    this.#run = { id: scene.run, key: this.#runKey };
  }

  /** @param {Scene} scene It is known from now on. */
  #isNews({ run, revision, position: { iteration } }) {
    const known = this.#known;
    this.#known = { run, revision, iteration };
    return run !== known.run || revision !== known.revision || iteration !== known.iteration;
  }

  #reportSoon() {
    this.#timer ??= setTimeout(() => this.#report(), REPORT_MS);
  }

  #report() {
    const [lab, model] = [this.#lab, this.#model];
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // A stroke is sent when it ends, and a scene that could not be opened is not replaced by a blank one.
    if (lab.player.painting) return this.#reportSoon();
    if (!this.#table) return;
    const table = lab.doc.data === this.#data ? this.#table : this.#sendTable(lab.doc.data);
    if (this.#runKey !== this.#run.key) this.#run = { id: newId(), key: this.#runKey };
    const whole = sceneOf(lab, { packed: true });
    // The weights and the sequences travel with the table.
    const { sample_weight: _, sequences: _used, ...settings } = whole.settings;
    const { sequences: _unused, ...unused } = whole.unused;
    const { restart, position } = whole;
    const ids = { run: this.#run.id, table: table.description.id, revision: this.#known.revision };
    const scene = { ...ids, settings, unused, restart, position };
    if (!this.#isNews(scene)) return;
    model.set("_page_scene", scene);
    model.save_changes();
    clearTimeout(this.#pictureTimer);
    this.#pictureTimer = setTimeout(() => this.#sendPicture(), PICTURE_MS);
  }

  /** @param {Data} data */
  #sendTable(data) {
    const source = this.#sources.get(data.lineage) ?? newId();
    const table = tableOf(data, newId(), source);
    this.#sources.set(data.lineage, source);
    this.#table = table;
    this.#data = data;
    this.#call("notebook.put_table", { table: table.description }, table.arrays).then(() => {
      // marimo runs the cells that read a lab when a trait changes, and the scene may have overtaken its table.
      this.#model.set("_page_scene", { ...this.#model.get("_page_scene"), delivered: table.description.id });
      this.#model.save_changes();
    });
    return table;
  }

  async #sendPicture() {
    const { run, iteration } = this.#known;
    // The figure itself says why it cannot be drawn. The notebook then keeps the picture that it has.
    const png = await pictureOf(this.#lab).catch(() => null);
    if (png) await this.#call("notebook.put_picture", { run, iteration }, { png });
  }
}
