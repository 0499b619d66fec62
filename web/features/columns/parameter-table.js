/** The parameters of a family for each column. There are many, so they run down and the components across. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data, Settings, Start} from "../../state/types.js" */
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { spansOf } from "../../kit/parameter-text.js";
import { badge } from "../../kit/widgets.js";
import { columnsOf } from "../../state/by-column.js";
import { familyOf, isPlace, parametersOf } from "../../state/families.js";
import { beside, fixed, significant } from "../../state/format.js";
import styles from "./parameter-table.css";

/** More would slow every step down, and the log's files have them all. */
const MOST_CELLS = 1500;

/** @typedef {{name: string, texts: () => string[]}} Line */

/** @type {(column: number, data: Data, settings: Settings, state: Start) => Line[]} One column's parameters. */
function linesOf(column, data, settings, state) {
  return Object.entries(familyOf(settings).parameters).flatMap(([name, parameter]) => {
    const [at, values] = [columnsOf(parameter, data).indexOf(column), parametersOf(state)[name]];
    if (at < 0 || !values) return [];
    /** @type {(name: string, entries: any[], text: (entry: any) => string) => Line} */
    const line = (name, entries, text) => ({ name, texts: () => entries.map(text) });
    const levels = parameter.axes === "l" && data.levels?.[column];
    if (levels) return levels.map((level, i) => line(level, values[at], (it) => fixed(it[i], 3)));
    if (parameter.role === "covariance") return [line("sd", values, (it) => significant(Math.sqrt(it[at][at])))];
    if (isPlace(parameter)) return [line(parameter.noun, values, (it) => beside(it[at], spansOf(data)[column] / 2))];
    return [
      line(parameter.noun, values, (it) => (parameter.role === "probability" ? fixed(it[at], 3) : significant(it[at]))),
    ];
  });
}

export default class ParameterTable {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  render() {
    const { doc, run, theme } = this.lab;
    const state = run.problem ? null : run.parameters;
    const components = Array.from({ length: doc.settings.k }, (_, j) => html`<th scope="col">${badge(j, theme)}</th>`);
    return html`
      <div class="parameters by-column scrolling" role="region" aria-label="Parameters" tabindex="0">
        <table class="numbers">
          <thead><tr><th scope="col"><span class="unseen">Parameter</span></th>${components}</tr></thead>
          ${guard([state, doc.data, doc.settings], () => (state ? this.#bodies(state) : nothing))}
        </table>
      </div>
    `;
  }

  /** @param {Start} state */
  #bodies(state) {
    const { data, settings } = this.lab.doc;
    /** @type {(line: Line) => unknown} */
    const row = ({ name, texts }) =>
      html`<tr><th scope="row" title=${name}>${name}</th>${texts().map((text) => html`<td>${text}</td>`)}</tr>`;
    /** @type {(words: string, scope?: string) => unknown} */
    const across = (words, scope) =>
      html`<tr><th scope=${scope ?? nothing} colspan=${settings.k + 1}>${words}</th></tr>`;
    let cells = 0;
    const bodies = data.columns.map((name, column) => {
      const lines = linesOf(column, data, settings, state);
      cells += lines.length * settings.k;
      return cells > MOST_CELLS ? nothing : html`<tbody>${across(name, "rowgroup")}${lines.map(row)}</tbody>`;
    });
    const { weights = [], noise_weight: noise, means } = state;
    const rest = cells > MOST_CELLS ? "the other columns" : means && means[0].length > 1 && "the covariances";
    return html`
      <tbody>
        ${row({ name: "weight", texts: () => weights.map((weight) => fixed(weight, 3)) })}
        ${noise === undefined ? nothing : across(`Noise has a weight of ${fixed(noise, 3)}.`)}
      </tbody>
      ${bodies} ${rest ? html`<tfoot>${across(`The log's files also have ${rest}.`)}</tfoot>` : nothing}
    `;
  }
}
