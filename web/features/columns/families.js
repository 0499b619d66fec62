/** The Model panel's list of columns, each with its family. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data} from "../../state/types.js" */
import { html, nothing } from "lit-html";
import { familyMenu, menuForAll } from "../../kit/column-family.js";
import { picksOf } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { CATEGORICAL, columnFamilies, familyOfColumns } from "../../state/by-column.js";
import { makeData } from "../../state/data.js";
import { codeNumbers, MOST_LEVELS } from "../../state/levels.js";
import { Refusal } from "../../state/limits.js";
import { applies, changed, PAGE_SETTINGS } from "../../state/settings.js";
import styles from "./families.css";

/** With more columns than this, setting them one by one is a chore. */
const FEW_COLUMNS = 3;

/**
 * Turns numbers into levels, or levels that are numbers back into those.
 * @param {Data} data
 * @param {string[]} families
 * @returns {Data} The same table, if no column changes.
 */
export function recoded(data, families) {
  const { d, columns } = data;
  if (families.every((family, j) => (family === CATEGORICAL) === !!data.levels?.[j])) return data;
  const values = data.values.slice();
  const levels = families.map((family, j) => {
    const own = data.levels?.[j];
    if (family === CATEGORICAL) return own ?? codeNumbers(values, d, j);
    for (let at = j; own && at < values.length; at += d) values[at] = Number(own[values[at]]);
    return null;
  });
  const large = levels.findIndex((own) => own && own.length > MOST_LEVELS);
  if (large >= 0)
    throw new Refusal(`“${columns[large]}” has more than ${MOST_LEVELS} values, too many for a category.`);
  const made = makeData(values, d, {
    ...data,
    drawn: false,
    sources: [],
    mixture: null,
    levels: levels.some(Boolean) ? levels : null,
  });
  const picks = picksOf.get(data);
  if (picks) picksOf.set(made, picks);
  return made;
}

export default class ColumnFamilies {
  #unfolded = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<string[][]>} */
    this.choices = new Task(lab);
    lab.adopt(styles);
  }

  /** @param {boolean} asked Whether the user has just chosen a family for each column. */
  show(asked) {
    this.#unfolded ||= asked;
  }

  hide() {
    this.choices.clear();
  }

  render() {
    const toggled = (/** @type {Event} */ event) => {
      this.#unfolded = /** @type {HTMLDetailsElement} */ (event.target).open;
      this.lab.refresh();
    };
    return html`
      <details class="column-families" .open=${this.#unfolded} @toggle=${toggled}>
        <summary>Each column's family</summary>
        ${this.#unfolded ? this.#list() : nothing}
      </details>
    `;
  }

  #list() {
    const { doc, runner } = this.lab;
    const { data, settings } = doc;
    const ask = async () => (await runner.library.call("columns.choices", data, PAGE_SETTINGS, {})).reply.choices;
    const answer = this.choices.follow([data], ask);
    const choices = answer?.length === data.d ? answer : data.columns.map(() => []);
    const families = columnFamilies(settings, data);
    const row = (/** @type {string} */ name, /** @type {number} */ j) => html`
      <label class="field" title=${name}>
        <span>${name}</span>
        ${familyMenu(`Family of ${name}`, choices[j], families[j], (family) => this.#give(families.with(j, family)))}
      </label>
    `;
    const all = html`<label class="field"><span>All columns</span>${menuForAll(choices, families, (to) => this.#give(to))}</label>`;
    return html`<div class="fields">${data.d > FEW_COLUMNS ? all : nothing} ${data.columns.map(row)}</div>${failureOf(this.choices)}`;
  }

  /** @param {string[]} families */
  #give(families) {
    const { lab } = this;
    const { data, settings, caption } = lab.doc;
    const family = familyOfColumns(families, data.columns);
    const algorithm = applies("family", { ...settings, family }) ? settings.algorithm : PAGE_SETTINGS.algorithm;
    try {
      if (new Set(data.columns).size < data.d) throw new Refusal("Two columns have one name. Give each its own first.");
      const table = recoded(data, families);
      if (table === data) lab.doc.configure({ family, algorithm });
      else lab.open({ data: table, settings: changed(settings, { family, algorithm, bounds: undefined }), caption });
    } catch (error) {
      lab.complain(error);
    }
  }
}
