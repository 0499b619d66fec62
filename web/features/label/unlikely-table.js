/** The rows that a mixture explains worst, as a table. */
/** @import {UnlikelyRow} from "../../generated/protocol.js" */
/** @import {Theme} from "../../plot/theme.js" */
import { html } from "lit-html";
import { badge } from "../../kit/widgets.js";
import { beside, significant } from "../../state/format.js";
import { counted } from "../../state/numerals.js";

/** @param {number} value */
export const densityWords = (value) => (Math.abs(value) < 1e7 ? beside(value, 1) : significant(value));

/** @type {(label: number, theme: Theme) => unknown} A model from a file may have more clusters than there are colours. */
export const cluster = (label, theme) => (label < 0 ? "noise" : theme.colors[label] ? badge(label, theme) : label + 1);

/**
 * @param {UnlikelyRow[]} rows
 * @param {Theme} theme
 * @param {(row: number) => void} [pick] Makes each row's number a button.
 */
export function unlikelyTable(rows, theme, pick) {
  const noun = rows[0]?.line ? "line" : "row";
  /** @param {UnlikelyRow} it */
  const line = ({ row, line, label, log_density, column, value, level }) => {
    const number = counted(line ?? row + 1);
    const link = html`<button type="button" class="link" aria-label="Show ${noun} ${number} on the plot" @click=${() => pick?.(row)}>${number}</button>`;
    return html`
      <tr>
        <th scope="row">${pick ? link : number}</th>
        <td>${cluster(label, theme)}</td>
        <td>${densityWords(log_density)}</td>
        <td class="cell">${column} = ${level ?? String(+value.toPrecision(rows[0].line ? 10 : 4)).replace(/^-/, "−")}</td>
      </tr>
    `;
  };
  return html`
    <table class="numbers unlikely" aria-label="The least likely rows">
      <thead>
        <tr>
          ${[noun, "cluster", "log-density"].map((head) => html`<th scope="col">${head}</th>`)}
          <th scope="col" class="cell" title="The cell that is most deviations from the mean of the row's component, or has its rarest level">farthest cell</th>
        </tr>
      </thead>
      <tbody>${rows.map(line)}</tbody>
    </table>
  `;
}
