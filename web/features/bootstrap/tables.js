/** The tables of "How sure is the fit?". */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Contingency, IntervalLine, UnstableRow} from "../../generated/protocol.js" */
import { html, nothing, svg } from "lit-html";
import { picksOf } from "../../kit/table-file.js";
import { badge, scrolling } from "../../kit/widgets.js";
import { css } from "../../plot/theme.js";
import { beside, percent } from "../../state/format.js";
import { groupName } from "../../state/groups.js";

/** @type {(label: number, lab: Lab) => unknown} */
const cluster = (label, { doc, theme }) => (label >= 0 && label < doc.settings.k ? badge(label, theme) : "noise");

/**
 * The components' intervals for one number, on a scale that they share. Those that overlap are not clearly different.
 * @param {number[][]} values
 * @param {Lab["theme"]} theme
 */
function bars(values, { colors }) {
  const [least, most] = [Math.min(...values.flat()), Math.max(...values.flat())];
  const at = (/** @type {number} */ value) => `${most > least ? (100 * (value - least)) / (most - least) : 50}%`;
  return html`<svg aria-hidden="true" height=${6 * values.length}>${values.map(([estimate, low, high], j) => {
    const y = 6 * j + 3;
    return svg`<g color=${css(colors[j])}><line x1=${at(low)} x2=${at(high)} y1=${y} y2=${y} /><circle cx=${at(estimate)} cy=${y} r="2.6" /></g>`;
  })}</svg>`;
}

/**
 * @param {IntervalLine[]} lines
 * @param {Lab} lab
 */
export function intervalTable(lines, lab) {
  const components = lines[0].values.map((_, j) => j);
  const cell = (/** @type {string[] | undefined} */ texts) => {
    const [estimate, low, high] = texts?.map((text) => text.replaceAll("-", "−")) ?? [];
    return html`<td>${texts ? html`<b>${estimate}</b> <span class="muted">${low} to ${high}</span>` : nothing}</td>`;
  };
  return scrolling(
    "Estimates with their intervals",
    html`<table class="numbers intervals">
      <thead><tr><td></td>${components.map((j) => html`<th scope="col">${cluster(j, lab)}</th>`)}<td class="bars"></td></tr></thead>
      <tbody>${lines.map(
        ({ title, values, texts }) => html`<tr>
          <th scope="row">${title}</th>${components.map((j) => cell(texts[j]))}
          <td class="bars">${values.length === components.length ? bars(values, lab.theme) : nothing}</td>
        </tr>`,
      )}</tbody>
    </table>`,
  );
}

/**
 * @param {UnstableRow[]} rows
 * @param {Lab} lab
 */
export function unstableTable(rows, lab) {
  if (!rows.length) return nothing;
  const lines = picksOf.get(lab.doc.data)?.lines;
  return html`<table class="numbers unstable" aria-label="The least stable rows">
    <thead><tr><th scope="col">${lines ? "Line of the file" : "Row"}</th><th scope="col">Cluster</th><th scope="col">Stays there</th></tr></thead>
    <tbody>${rows.map(
      ({ row, label, stability }) =>
        html`<tr><th scope="row">${lines?.[row] ?? row + 1}</th><td>${cluster(label, lab)}</td><td>${percent(stability + 1e-9)}</td></tr>`,
    )}</tbody>
  </table>`;
}

/** @param {number} count Rows with weights need not add up to a whole number. */
const rounded = (count) => (count >= 1000 ? Math.round(count) : Number(count.toPrecision(4)));

/**
 * @param {Contingency} table
 * @param {Lab} lab
 */
export function contingencyTable({ groups, counts, agreement }, lab) {
  const row = (/** @type {number} */ group, /** @type {number} */ at) => {
    const total = counts[at].reduce((sum, count) => sum + count, 0);
    return html`<tr><th scope="row">${group < 0 ? "unknown" : groupName(lab.doc.data, group, at)}</th>${counts[at].map(
      (count) =>
        html`<td class=${count ? "" : "muted"} .style=${`--share: ${percent(count / total)}`}>${rounded(count)}</td>`,
    )}</tr>`;
  };
  return html`
    ${agreement === null ? nothing : html`<p>The adjusted Rand index is ${beside(agreement, 0.1)}: 1 is perfect, and 0 is chance.</p>`}
    ${scrolling(
      "Rows by true group and cluster",
      html`<table class="numbers contingency">
        <thead><tr><th scope="col">True group</th>${counts[0]?.map((_, j) => html`<th scope="col">${cluster(j, lab)}</th>`)}</tr></thead>
        <tbody>${groups.map(row)}</tbody>
      </table>`,
    )}
  `;
}
