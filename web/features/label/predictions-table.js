/** The response that a model of lines expects in the rows that lack it, as a table. */
/** @import {PredictedRow, Predictions} from "../../generated/protocol.js" */
/** @import {Theme} from "../../plot/theme.js" */
import { html, nothing } from "lit-html";
import { plural, significant } from "../../state/format.js";
import { counted } from "../../state/numerals.js";
import { cluster } from "./unlikely-table.js";

/**
 * @param {Predictions} predictions
 * @param {Theme} theme
 */
export function predictionsTable({ response, count, rows, weights }, theme) {
  /** @type {(weight: number, j: number) => unknown} */
  const head = (weight, j) => html`<th scope="col">${cluster(j, theme)} ${Math.round(100 * weight)}%</th>`;
  /** @param {PredictedRow} row */
  const cells = ({ line, mean, components }) => html`
    <tr>
      <th scope="row">${counted(line)}</th>
      ${[mean, ...components].map((value) => html`<td>${significant(value, 5)}</td>`)}
    </tr>
  `;
  return html`
    <h3 role="status">${response} predicted for ${plural(count, "row")}</h3>
    <p class="muted small">
      Such a row may be in any cluster, with the chances shown. The mean can lie between them, where no row does.
      ${count > rows.length ? `These are the first ${rows.length}.` : nothing}
    </p>
    <div class="predicted scrolling" role="region" aria-label="Predicted ${response}" tabindex="0">
      <table class="numbers">
        <thead>
          <tr><th scope="col">line</th><th scope="col">mean</th>${weights.map(head)}</tr>
        </thead>
        <tbody>${rows.map(cells)}</tbody>
      </table>
    </div>
  `;
}
