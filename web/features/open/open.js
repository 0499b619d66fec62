/** The Open dialog: a scene, or the columns of a table. Nothing touches the document until it is known to be sound. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Contents, Settings} from "../../state/types.js" */
/** @import {Column, Format, Picks, Table} from "../../kit/table-file.js" */
/** @import {Watch} from "../../kit/task.js" */

import { optionsAskedBy } from "../../kit/file-format.js";
import { isPicture } from "../../kit/picture-file.js";
import { carriedOver, contentsOf, headOf, isJson, picksOf, TableFile } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { CATEGORICAL, COLUMN_FAMILIES, columnFamilies, familyOfColumns, isByColumn } from "../../state/by-column.js";
import { makeData } from "../../state/data.js";
import { plural } from "../../state/format.js";
import { checkSize, LIMITS, Refusal } from "../../state/limits.js";
import { packedScene, unpackScene } from "../../state/link.js";
import { readSceneStream } from "../../state/scene-stream.js";
import { applies, SERIES_SETTINGS, TABLE_SETTINGS } from "../../state/settings.js";
import { asImported } from "../../state/work.js";
import { chooser } from "./chooser.js";
import { pickedFamilies } from "./families.js";
import styles from "./open.css";
import { MOST_PAIRED_COLUMNS, picker } from "./picker.js";
import { keepTable, RecentWork } from "./recent-work.js";

/** Column names are cut to this, well within what a scene can hold. */
const LONGEST_NAME = 1000;
const LONGEST_LINK = 2e6;

/** @typedef {import("../../generated/protocol.js").ColumnCheck} ColumnCheck */

export default class Open {
  /** @type {Picks | null} */
  picks = null;
  /** @type {Table | null} */
  table = null;
  /** @type {ColumnCheck | null} What came of the latest columns that were tried. */
  check = null;
  /** What is in the box for pasting and typing. */
  typed = "";
  dragging = false;
  /** Whether the table is to stay in the browser after the tab is closed. */
  keep = false;
  /** @type {Column[] | null} Those that `picks` refer to: of the last reading that succeeded. */
  #columns = null;
  /** @type {Element | null} The screen that last took the focus. */
  #screen = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    this.recentWork = new RecentWork(lab);
    lab.adopt(styles);
  }

  /** @param {File} [file] */
  show(file) {
    this.lab.player.pause();
    if (file) this.take(file);
  }

  hide() {
    this.reset();
  }

  render() {
    const { picks, table, task } = this;
    const adjustable = picks && (Object.keys(picks.format).length > 0 || optionsAskedBy(task.error).length > 0);
    return picks && (table || adjustable) ? picker(this, picks) : chooser(this);
  }

  drawn() {
    const screen = this.lab.shadow.querySelector(".open");
    if (screen === this.#screen) return;
    this.#screen = screen;
    /** @type {HTMLElement | null | undefined} */
    const control = screen?.querySelector(".choose button, .foot .primary");
    control?.focus({ preventScroll: true });
  }

  /** Back to the choice of a file. */
  reset() {
    this.task.stop();
    this.picks?.file.release();
    Object.assign(this, { picks: null, table: null, check: null, dragging: false, keep: false });
    this.#columns = null;
    this.lab.refresh();
  }

  /** @param {File} given */
  take(given) {
    this.reset();
    this.task.run("read", async (watch) => {
      const { name } = given;
      const head = await watch.wait(headOf(given));
      if (/"format":\s*"em-lab-model"/.test(head)) return this.lab.showDialog("label", given);
      if (isPicture(given, head)) return this.lab.showDialog("photo", given);
      if (isJson(name, head)) return this.open(asImported(await watch.wait(readSceneStream(given.stream()))), name);
      const link =
        /^\s*https?:\S*\s*$/.test(head) && packedScene(await watch.wait(given.slice(0, LONGEST_LINK).text()));
      if (link) return this.open(asImported(await watch.wait(unpackScene(link))), "the link");
      const file = new TableFile(new Blob([await watch.wait(contentsOf(given))]), name, this.lab.transport);
      this.#columns = [];
      await this.#read({ file, format: {}, columns: [], truth: null, weights: null, relative: false }, watch);
    });
  }

  /** @param {Picks} picks Those of the points on the plot, to be changed. */
  revisit(picks) {
    this.reset();
    this.keep = this.lab.autosave?.tabOnly === false;
    // The Model panel may have changed the families since.
    const { data, settings } = this.lab.doc;
    // The dialog has no control for a binomial's trials, so it offers that family only for 0 and 1.
    const isOffered = COLUMN_FAMILIES.includes(String(settings.family)) && (settings.trials ?? 1) === 1;
    const own =
      isOffered || isByColumn(settings.family) ? columnFamilies(settings, data) : data.columns.map(() => "gaussian");
    const families = new Map(data.columns.map((name, j) => [name, own[j]]));
    this.task.run("read", (watch) => this.#read({ ...picks, families }, watch));
  }

  /** @param {Format} format */
  reformat(format) {
    const picks = { .../** @type {Picks} */ (this.picks), format };
    this.task.run("read", (watch) => this.#read(picks, watch));
  }

  /** @param {Partial<Picks>} changes */
  pick(changes) {
    this.picks = { .../** @type {Picks} */ (this.picks), ...changes };
    this.task.run("try", (watch) => this.#try(this.#settings, false, watch));
  }

  /** @param {Partial<Settings>} [changes] */
  plot(changes) {
    const { lab } = this;
    const picks = /** @type {Picks} */ (this.picks);
    const settings = { ...this.#settings, ...changes };
    this.task.run("plot", async (watch) => {
      const { points, lines, origins, weights, known } = await this.#try(settings, true, watch);
      if (!points) return;
      const { columns } = /** @type {Table} */ (this.table);
      const names = picks.columns.map((at) => columns[at].name.slice(0, LONGEST_NAME));
      if (settings.family) settings.family = familyOfColumns(pickedFamilies(picks, columns), names);
      const knownNames = (this.check?.known_names ?? []).map((name) => name.slice(0, LONGEST_NAME));
      // Each label needs a component, and further ones are for the user to ask for.
      if (knownNames.length > 1) settings.k = knownNames.length;
      if (known && !applies("known", settings)) settings.algorithm = TABLE_SETTINGS.algorithm;
      const data = makeData(/** @type {Float64Array} */ (points), picks.columns.length, {
        columns: names,
        levels: this.check?.levels?.map((own) => own?.map((level) => level.slice(0, LONGEST_NAME)) ?? null) ?? null,
        drawn: false,
        origins: origins ?? null,
        groupNames: (this.check?.group_names ?? []).map((name) => name.slice(0, LONGEST_NAME)),
        weights: weights ?? null,
        known: known ?? null,
        knownNames,
        order: this.check?.order ?? null,
        name: picks.file.name,
        imported: true,
      });
      if (!data.gaps.length && !data.order) delete settings.missing;
      picksOf.set(data, { ...picks, lines });
      this.open({ data, settings }, data.name);
      if (this.keep) keepTable(lab, true);
      if (origins) lab.view.set({ showTruth: true });
      if (data.d > MOST_PAIRED_COLUMNS && !settings.family && !data.order) lab.view.set({ axes: "principal" });
    });
  }

  /** @returns {Settings} Other columns of the file on the plot keep the model that the user has chosen. */
  get #settings() {
    const { data, settings } = this.lab.doc;
    const { k, algorithm, covariance } = settings;
    const isInOrder = !!this.picks?.order;
    const same = picksOf.get(data)?.file === this.picks?.file && isInOrder === !!data.order;
    const model = same ? settings.model : SERIES_SETTINGS.model;
    const relative = this.picks?.relative && this.picks.weights !== null;
    const chosen = {
      ...TABLE_SETTINGS,
      ...(isInOrder && { k: SERIES_SETTINGS.k, model, missing: "keep" }),
      ...(same && { k, algorithm, covariance }),
      ...(relative && { relative_weights: true }),
      ...this.#family,
      ...(this.keepsGaps && { missing: "keep" }),
    };
    const suitsAlgorithm = applies("missing", chosen) && applies("family", chosen);
    return suitsAlgorithm ? chosen : { ...chosen, algorithm: TABLE_SETTINGS.algorithm };
  }

  /** @returns {Pick<Settings, "family">} Nothing if all the ticked columns are Gaussian. */
  get #family() {
    const { picks, table } = this;
    const families = picks && table ? pickedFamilies(picks, table.columns) : [];
    if (families.every((family) => family === "gaussian")) return {};
    return { family: familyOfColumns(families, picks?.columns.map((at) => String(table?.columns[at].name)) ?? []) };
  }

  /** Unanswered questions are usual among categories, so there such rows are kept until the user says otherwise. */
  get keepsGaps() {
    const { picks, table } = this;
    return picks?.keepGaps ?? (!!picks && !!table && pickedFamilies(picks, table.columns).includes(CATEGORICAL));
  }

  /**
   * @param {Contents} contents
   * @param {string} name
   */
  open(contents, name) {
    const { lab } = this;
    const { n, d } = contents.data;
    this.typed = "";
    lab.open(contents);
    lab.showDialog(null);
    lab.announce(`Opened ${name}: ${plural(n, "row")} of ${plural(d, "column")}. Undo brings back what was here.`);
  }

  /**
   * @param {Picks} picks
   * @param {Watch} watch
   */
  async #read(picks, watch) {
    // The last table stays on show until this reading has ended.
    this.picks = picks;
    const table = await watch.wait(
      picks.file.read(picks.format, watch).catch((error) => {
        if (error.name !== "AbortError") Object.assign(this, { table: null, check: null });
        throw error;
      }),
    );
    this.picks = this.#columns ? carriedOver(picks, this.#columns, table.columns) : picks;
    this.#columns = table.columns;
    Object.assign(this, { table, check: null });
    watch.report("Checking", 1);
    await this.#try(this.#settings, false, watch);
  }

  /**
   * @param {Settings} settings
   * @param {boolean} take Whether the numbers are wanted.
   * @param {Watch} watch
   */
  async #try(settings, take, watch) {
    const picks = /** @type {Picks} */ (this.picks);
    const { file, format, columns, truth, weights, known, order } = picks;
    if (!columns.length) {
      this.check = null;
      return {};
    }
    if (columns.length > LIMITS.columns) {
      throw new Refusal(
        `${plural(columns.length, "column")} are ticked, and the page fits at most ${LIMITS.columns}. Tick fewer.`,
      );
    }
    const { rows, columns: all } = await file.read(format, watch);
    const families = pickedFamilies(picks, all);
    const categories = columns.filter((_, j) => families[j] === CATEGORICAL);
    // A million rows and a few more may yet come under the limit, once the incomplete ones are dropped.
    checkSize(Math.min(rows, LIMITS.rows), columns.length);
    const request = { file: file.number, columns, categories, truth, weights, known, order, settings, take };
    const { reply, buffers } = await watch.wait(this.lab.transport.call("tables.select", request));
    checkSize(reply.n, columns.length);
    this.check = reply;
    return buffers;
  }
}
