/** Lays out the tables and the arithmetic of an iteration. Python has worked them all out. */
/** @import {Equation, PassTable, RowColumn, Worksheet} from "../../generated/protocol.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { badge, scrolling } from "../../kit/widgets.js";
import { fixed, significant } from "../../state/format.js";
import { marked } from "../../state/numerals.js";

/** @param {number} value It is short as it stands, so no zeros are added that would suggest rounding. */
const exact = (value) => marked(String(+value.toPrecision(14))).replace("-", "−");

/** @type {(value: number, digits: number) => string} */
const rounded = (value, digits) =>
  +value.toPrecision(digits) === +value.toPrecision(14) ? exact(value) : significant(value, digits);

/** @type {(log: number, digits: number) => string} The number may be too small for a float. */
function fromLog(log, digits) {
  if (Math.abs(log) < 700) return significant(Math.exp(log), digits);
  const power = Math.floor(log / Math.LN10);
  return `${significant(Math.exp(log - power * Math.LN10), digits)}e${exact(power)}`;
}

/** @type {(column: RowColumn, value: number | null, digits: number) => string} */
function cell({ kind, levels }, value, digits) {
  if (value === null) return kind === "given" ? "gap" : kind === "log" ? "0" : "–";
  if (kind === "given") return levels?.[value] ?? exact(value);
  if (kind === "share") return Number.isInteger(value) ? String(value) : fixed(value, digits);
  return kind === "log" ? fromLog(value, digits) : rounded(value, digits);
}

/**
 * @param {Worksheet} sheet
 * @param {number} digits
 * @param {Lab} lab
 */
export function worksheet(sheet, digits, { doc, theme }) {
  const { constants, equations, e_notes, m_notes, passes, moves } = sheet;
  const name = (/** @type {number} */ j) => (j < doc.settings.k ? badge(j, theme) : "noise");
  const starts = (/** @type {RowColumn} */ column) => (column.component ? "" : "first");
  const shares = sheet.sums[0].totals.length;
  // The responsibilities are the last columns, so each component's sums stand under its own.
  /** @param {Pick<Worksheet, "rows" | "columns"> & Partial<Worksheet>} part */
  const table = ({ rows, columns, sums = [] }) => html`
    <table class="numbers">
      <thead>
        <tr>
          <th scope="col" rowspan="2">${passes ? "step" : "row"}</th>
          ${columns.filter(({ component }) => !component).map((it) => html`<th scope="col" class="first" colspan=${columns.filter(({ title }) => title === it.title).length} rowspan=${it.component === null ? 2 : 1}>${it.title}</th>`)}
        </tr>
        <tr>${columns.map((it) => (it.component === null ? nothing : html`<th scope="col" class=${starts(it)}>${name(it.component)}</th>`))}</tr>
      </thead>
      <tbody>
        ${rows.map(
          (row, i) =>
            html`<tr><th scope="row">${row + 1}</th>${columns.map((it) => html`<td class=${starts(it)} data-kind=${it.kind}>${cell(it, it.values[i], digits)}</td>`)}</tr>`,
        )}
      </tbody>
      <tfoot>
        ${columns.some(({ total }) => total !== null) ? html`<tr><th scope="row">total</th>${columns.map((it) => html`<td>${it.total === null ? "" : rounded(it.total, digits + 1)}</td>`)}</tr>` : nothing}
        ${sums.map(
          ({ symbol, formula, totals, terms }) => html`<tr class="sum">
            <th scope="row" colspan=${1 + columns.length - shares}><b>${symbol}</b> = ${formula}</th>
            ${Array.from({ length: shares }, (_, j) => html`<td title=${terms[j]?.map((it) => rounded(it, digits)).join(" + ") ?? nothing}>${j < totals.length ? rounded(totals[j], digits) : ""}</td>`)}
          </tr>`,
        )}
      </tfoot>
    </table>
  `;
  const line = (/** @type {Equation} */ { symbol, formula, working, value, remark }) => {
    const numbers = working.map((part) => (typeof part === "string" ? part : rounded(part, digits))).join("");
    const steps = [formula, numbers].filter(Boolean).map((step) => html`<span>= ${step}</span> `);
    return html`<li><b>${symbol}</b><span>${steps}<span>= <b>${rounded(value, digits)}</b></span> <span class="muted">${remark}</span></span></li>`;
  };
  const ofChain = (/** @type {PassTable} */ part) => html`
    <h3>${part.heading}</h3>
    ${scrolling(part.heading, table(part))}
    <div class="equations"><ul>${part.example.map(line)}</ul></div>
    <p class="muted small">${part.notes.join(" ")}</p>
  `;
  const known = Object.entries(constants).map(([symbol, value]) => `${symbol} = ${rounded(value, digits)}`);
  return html`
    ${passes?.map(ofChain)}
    <h3>${passes ? "The posteriors, and the sums that they give" : "The E-step, and the sums that it gives"}</h3>
    ${scrolling("Responsibilities and sums", table(sheet))}
    <p class="muted small">${e_notes.join(" ")}</p>
    ${moves ? ofChain(moves) : nothing}
    <h3>The M-step</h3>
    <div class="equations">
      ${equations.map((lines, j) => (lines.length ? html`<div role="group" aria-label=${j < doc.settings.k ? `Component ${j + 1}` : "Noise"}>${name(j)}<ul>${lines.map(line)}</ul></div>` : nothing))}
    </div>
    <p class="muted small">${known.length ? `Here ${known.join("; ")}.` : nothing} ${m_notes.join(" ")}</p>
  `;
}
