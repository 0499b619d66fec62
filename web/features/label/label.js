/** Labels another table with the fit on the plot, or with a saved model. It never changes the document. */
/** @import {LabelReport, ModelReport} from "../../generated/protocol.js" */
/** @import {Entry} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Format, Table} from "../../kit/table-file.js" */
/** @import {Watch} from "../../kit/task.js" */

import { fileName } from "../../kit/capture/capture.js";
import { gatherText } from "../../kit/capture/saving.js";
import { download } from "../../kit/download.js";
import { bringToRest, fitAtRest } from "../../kit/fit-on-show.js";
import { contentsOf, headOf, isJson, TableFile } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { Refusal } from "../../state/limits.js";
import { form } from "./form.js";
import styles from "./label.css";

/**
 * @typedef {{name: string, bytes: Uint8Array, report: ModelReport, entry?: Entry}} Model With `entry` it is the plot's.
 *
 * @typedef {object} Choices
 * @property {Format} format
 * @property {(number | null)[]} columns The table's column for each of the model's. A null one is found by name.
 * @property {boolean | null} keepGaps Null does as the fit did.
 */

/** @type {Choices} */
const AUTOMATIC = { format: {}, columns: [], keepGaps: null };

export default class Label {
  /** @type {Model | null} */
  model = null;
  /** @type {TableFile | null} */
  file = null;
  /** @type {Table | null} */
  table = null;
  choices = AUTOMATIC;
  /** @type {LabelReport | null} */
  report = null;
  saved = "";
  /** @type {Entry | undefined} The last fit on the plot that was asked for as a model. */
  #asked;
  /** The columns of the model that `choices.columns` were made for. */
  #columns = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    lab.adopt(styles);
  }

  /** @param {File} [file] */
  show(file) {
    bringToRest(this.lab);
    if (this.#isStale) this.model = null;
    if (file) this.take(file);
    else this.update();
  }

  /** The model and the table are kept, for the next time. */
  hide() {
    this.task.stop();
    this.file?.release();
  }

  render() {
    return form(this);
  }

  drawn() {
    const entry = fitAtRest(this.lab);
    if (entry && entry !== this.#asked && !this.fromFile && !this.task.working) this.update();
  }

  get fromFile() {
    return !!this.model && !this.model.entry;
  }

  get keepsGaps() {
    const asFitted = this.model?.report.keeps_gaps ?? null;
    // The rows that lack the response are the ones to predict.
    if (this.model?.report.has_response) return true;
    return asFitted !== null && (this.choices.keepGaps ?? asFitted);
  }

  get #isStale() {
    return !!this.model?.entry && this.model.entry !== fitAtRest(this.lab);
  }

  /**
   * A file that cannot be used leaves the one before it in place.
   * @param {File} given
   * @param {boolean} [isModel] By default, a JSON file is.
   */
  take(given, isModel) {
    this.#asked = fitAtRest(this.lab);
    this.update(async (watch) => {
      const { name } = given;
      isModel ??= isJson(name, await watch.wait(headOf(given)));
      const contents = await watch.wait(contentsOf(given));
      if (isModel) return this.#read(name, new Uint8Array(contents), watch);
      this.file?.release();
      this.file = new TableFile(new Blob([contents]), name, this.lab.transport);
      Object.assign(this, { table: null, choices: { ...AUTOMATIC, keepGaps: this.choices.keepGaps } });
    });
  }

  useThePlot() {
    this.model = null;
    this.update();
  }

  /** @param {Partial<Choices>} changes */
  choose(changes) {
    this.choices = { ...this.choices, ...changes };
    this.update();
  }

  /** @param {(watch: Watch) => Promise<void>} [first] */
  update(first) {
    Object.assign(this, { report: null, saved: "" });
    this.task.run("label", async (watch) => {
      await first?.(watch);
      if (!this.model || this.#isStale) await this.#readThePlot(watch);
      if (!this.file) return;
      this.table = await this.file.read(this.choices.format, watch);
      if (!this.model) return;
      watch.report("Labelling", 1);
      const { reply } = await watch.wait(this.lab.transport.call("models.label", ...this.#request()));
      if (reply.missing) throw Object.assign(new Error("Python stopped. Try again."), { code: "restarted" });
      if (reply.problem) throw new Refusal(reply.problem, { cause: reply });
      this.report = reply.report ?? null;
    });
  }

  save() {
    const file = /** @type {TableFile} */ (this.file);
    this.task.run("save", async (watch) => {
      const { rows } = await file.read(this.choices.format, watch);
      const text = await gatherText(rows, watch, (job) => {
        const [request, buffers] = this.#request();
        return this.lab.transport.call("models.labelled", { ...request, job }, buffers);
      });
      const name = fileName(file.name, "-labelled.csv");
      download(name, text, "text/csv");
      this.saved = `Saved ${name}.`;
    });
  }

  #request() {
    const { name, bytes, report } = /** @type {Model} */ (this.model);
    const columns = Array.from({ length: report.d }, (_, j) => this.choices.columns[j] ?? null);
    const request = { name, file: Number(this.file?.number), columns, keep_gaps: this.keepsGaps };
    return /** @type {const} */ ([request, { model: bytes.slice() }]);
  }

  /** @param {Watch} watch */
  async #readThePlot(watch) {
    const { doc, runner } = this.lab;
    const entry = fitAtRest(this.lab);
    this.#asked = entry;
    this.model = null;
    if (!entry) return;
    const saving = runner.library.call("models.save", doc.data, doc.settings, { state: entry.state });
    await this.#read("The fit on the plot", (await watch.wait(saving)).buffers.model, watch, entry);
  }

  /**
   * @param {string} name
   * @param {Uint8Array} bytes
   * @param {Watch} watch
   * @param {Entry} [entry]
   */
  async #read(name, bytes, watch, entry) {
    const { reply } = await watch.wait(this.lab.transport.call("models.read", { name }, { model: bytes.slice() }));
    const columns = JSON.stringify(reply.columns ?? reply.d);
    if (columns !== this.#columns) this.choices = { ...this.choices, columns: [] };
    this.#columns = columns;
    this.model = { name, bytes, report: reply, entry };
  }
}
