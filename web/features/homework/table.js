/** The parameter table with a field for each number. It holds only text: Python reads it, and names any faulty cell. */
/** @import {TypingFault} from "../../generated/protocol.js" */
/** @import {Settings} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { listedIndices } from "../../kit/parameter-text.js";
import { badge, inputOf } from "../../kit/widgets.js";
import { columnsOf, isByColumn } from "../../state/by-column.js";
import { familyOf, nounOf } from "../../state/families.js";
import { structureOf } from "../../state/structures.js";

/**
 * A number as it would be typed: exactly if that is short or a simple fraction, and else to 1/10,000 of `scale`.
 * @param {number} value
 */
export function typable(value, scale = Math.abs(value)) {
  const clean = String(+value.toPrecision(15));
  if (clean.length <= 8) return clean;
  for (let under = 3; under <= 20 && Math.abs(value) < 1; under++) {
    if (Math.abs(value * under - Math.round(value * under)) < 1e-13 && Math.round(value * under))
      return `${Math.round(value * under)}/${under}`;
  }
  const digits = 5 + Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(scale));
  return digits < 1 ? "0" : String(+value.toPrecision(Math.min(17, digits)));
}

/** @type {(values: any, change: (value: any, index: number[]) => unknown, index?: number[]) => any} */
export const mapCells = (values, change, index = []) =>
  Array.isArray(values) ? values.map((it, i) => mapCells(it, change, [...index, i])) : change(values, index);

/** @type {Record<string, string>} Of what a start has beside its family's parameters. */
const NOUNS = { weights: "weight", medoids: "row" };

export class TypedTable {
  /** @type {TypingFault | null} */
  fault = null;

  /**
   * @param {Lab} lab
   * @param {Record<string, any>} texts Shaped like a start.
   * @param {Settings} settings They say which entries of a covariance are free.
   * @param {string[]} columns
   * @param {number[]} [listed] The columns that get fields. The others keep their numbers.
   */
  constructor(lab, texts, settings, columns, listed = columns.map((_, a) => a)) {
    this.lab = lab;
    this.texts = texts;
    this.settings = settings;
    this.columns = columns;
    this.listed = listed;
  }

  render() {
    const { noise_weight: noise, initial, transitions, ...own } = this.texts;
    const names = Object.keys(own);
    const component = (/** @type {unknown} */ _, /** @type {number} */ j) => html`
      <div class="component" role="group" aria-label="Component ${j + 1}">
        ${badge(j, this.lab.theme)} ${names.map((name) => this.#parameter(name, j))}
        ${initial && transitions ? this.#links(j) : nothing}
      </div>
    `;
    return html`
      <div class="components">
        ${own[names[0]].map(component)}
        ${noise === undefined ? nothing : html`<div class="component"><span></span><div><span class="muted">weight of the noise</span>${this.#field("noise_weight", [], "Weight of the noise")}</div></div>`}
      </div>
      <p class="muted small">
        ${this.columns.length > 1 && !own.medoids && !isByColumn(this.settings.family) ? `The columns are ${this.listed.map((a) => `“${this.columns[a]}”`).join(", ")}${this.listed.length < this.columns.length ? ", and the others keep their numbers" : ""}.` : nothing}
        ${own.medoids ? "Rows count from 1." : "You can type 1/3, 25% or, for a variance, 2^2."}
        ${transitions ? "A transition of 0 stays 0." : nothing}
      </p>
    `;
  }

  /** @param {TypingFault} fault Marks its cells, and takes the focus there. */
  refuse(fault) {
    this.fault = fault;
    this.lab.flush();
    /** @type {HTMLElement | null} */ (this.lab.root.querySelector(".components [aria-invalid]"))?.focus();
  }

  /**
   * @param {string} name
   * @param {number} j
   */
  #parameter(name, j) {
    const declared = familyOf(this.settings).parameters[name];
    const own = columnsOf(declared ?? {}, this);
    if (declared?.axes === "l") return own.map((column, table) => this.#category(name, table, column, j));
    const d = own.length;
    const listed = [...own.keys()].filter((at) => this.listed.includes(own[at]));
    if (declared?.columns && !listed.length) return nothing;
    const noun = declared ? nounOf(name, this.settings, d) : NOUNS[name];
    const [outer, inner] = declared ? listedIndices(declared, listed, d) : [];
    const cells = outer?.flatMap((a) => inner?.map((b) => [a, b]) ?? [[a]]) ?? [[]];
    /** @type {(index: number, axis: number) => string} */
    const placeWords = (index, axis) => {
      if (typeof declared.axes[axis] === "number") return String(index + 1);
      return this.columns.length > 1 ? this.columns[own[index]] : "";
    };
    const field = (/** @type {number[]} */ axes) => {
      const where = [...new Set(axes.map(placeWords))].filter(Boolean).join(" and ");
      return this.#field(name, [j, ...axes], `${noun} ${j + 1}${where && `, ${where}`}`);
    };
    const across = inner?.length ?? 1;
    const heading = declared?.columns ? `${noun} of ${listed.map((at) => this.columns[own[at]]).join(", ")}` : noun;
    return html`<div><span class="muted">${heading}</span><div class="cells" .style=${`--across: ${across}`}>${cells.map(field)}</div></div>`;
  }

  /**
   * A component's probability of each level of one column.
   * @param {string} name
   * @param {number} table The column's place among the categories.
   * @param {number} column
   * @param {number} j
   */
  #category(name, table, column, j) {
    const title = this.columns[column];
    const field = (/** @type {string} */ level, /** @type {number} */ code) =>
      html`<span>${level}</span>${this.#field(name, [table, j, code], `probability ${j + 1}, ${title} = ${level}`)}`;
    return html`<div><span class="muted">${title}</span><div class="cells levels">${this.lab.doc.data.levels?.[column]?.map(field)}</div></div>`;
  }

  /** @param {number} j A state of a chain, whose chances of beginning and of each next state these are. */
  #links(j) {
    const { theme } = this.lab;
    const to = (/** @type {string} */ _, /** @type {number} */ next) =>
      html`${badge(next, theme)}${this.#field("transitions", [j, next], `transition from ${j + 1} to ${next + 1}`)}`;
    return html`
      <div><span class="muted">begins</span><div class="cells" .style=${"--across: 1"}>${this.#field("initial", [j], `initial probability ${j + 1}`)}</div></div>
      <div><span class="muted">goes to</span><div class="cells transitions">${this.texts.transitions[j].map(to)}</div></div>
    `;
  }

  /**
   * The cell that is typed in for this one: another where the model makes them equal, and none for a fixed 0.
   * @param {string} name
   * @param {number[]} index
   */
  #leader(name, index) {
    if (familyOf(this.settings).parameters[name]?.role !== "covariance") return index;
    const [j, a, b] = index;
    const structure = structureOf(this.settings);
    const owner = Object.values(structure).includes("V") ? j : 0;
    if (a !== b && structure.orientation === "I") return null;
    if (structure.shape === "I" && !this.settings.standardize) {
      const own = columnsOf(familyOf(this.settings).parameters[name], this);
      const first = own.findIndex((column) => this.listed.includes(column));
      return [owner, first, first];
    }
    return [owner, Math.min(a, b), Math.max(a, b)];
  }

  /**
   * @param {string} name
   * @param {number[]} index
   * @param {string} label
   */
  #field(name, index, label) {
    const text = index.reduce((part, i) => part[i], this.texts[name]);
    if (String(this.#leader(name, index)) !== String(index)) return html`<span class="follows muted">${text}</span>`;
    const type = (/** @type {Event} */ event) => {
      const { value } = inputOf(event);
      this.texts[name] = mapCells(this.texts[name], (old, at) =>
        String(this.#leader(name, at)) === String(index) ? value : old,
      );
      this.fault = null;
      this.lab.refresh();
    };
    const wrong = this.fault?.name === name && this.fault.index.every((i, at) => i === index[at]);
    return html`<input type="text" aria-label=${label} aria-invalid=${wrong ? "true" : nothing} autocomplete="off"
      autocapitalize="off" spellcheck="false" maxlength="40" .value=${live(text)} @input=${type} />`;
  }
}
