/** Every number of the charts, with a button to load each fit. */
/** @import {Marks} from "./chart.js" */
/** @import {Criterion} from "./criteria.js" */
/** @import {Candidate, Row, KSearch} from "./k-search.js" */
import { html, nothing } from "lit-html";
import { fitName } from "./criteria.js";
import { MANY_MODELS, modelName } from "./models.js";

/** @param {KSearch} search Returns the fits by k or, with many models, by BIC. Those that have none come last. */
function inOrder({ candidates, models }) {
  if (models.length <= MANY_MODELS) return candidates;
  const score = (/** @type {Candidate} */ { row }) => (row && !row.collapsed ? row.bic : null) ?? Number.MAX_VALUE;
  return [...candidates].sort((a, b) => score(a) - score(b));
}

/**
 * @param {KSearch} search
 * @param {Criterion[]} criteria
 * @param {Marks} marks
 */
export function table(search, criteria, { loaded, pointed, point, load }) {
  const several = search.models.length > 1;

  /** @type {(row: Row, criterion: Criterion) => unknown} */
  const cell = (row, { id, measure, format }) => {
    const value = row[measure];
    const words = value === null ? "–" : format(value);
    const won = html`<b class="won">${words}<span class="unseen"> (${id === "elbow" ? "the elbow" : "best"})</span></b>`;
    return html`<td>${search.best[id] === row ? won : words}</td>`;
  };

  const line = (/** @type {Candidate} */ candidate) => {
    const { k, row, refusal } = candidate;
    const name = html`${k}${several ? html` <span class="muted">${modelName(search.models, candidate)}</span>` : nothing}`;
    if (!row) {
      return html`
        <tr class="absent">
          <th scope="row"><span>${name}</span></th>
          <td colspan=${criteria.length} title=${refusal ?? nothing}>${refusal ? "cannot be fitted" : "…"}</td>
        </tr>`;
    }
    // The words would widen the first column, and push the last one out of view.
    const flaw = row.collapsed ? "collapsed" : row.status === "max_iter" ? "out of steps" : "";
    return html`
      <tr aria-current=${row === loaded ? "true" : nothing} ?data-pointed=${row === pointed} ?data-collapsed=${row.collapsed}
        @click=${() => load(row)} @pointerenter=${() => point(row)} @pointerleave=${() => point(null)}>
        <th scope="row">
          <button type="button" aria-label="Load ${fitName(search, row)}${flaw && `, ${flaw}`}">${name}${flaw ? html` <span class="flaw" title=${flaw}>${row.collapsed ? "×" : "*"}</span>` : nothing}</button>
        </th>
        ${criteria.map((criterion) => cell(row, criterion))}
      </tr>`;
  };

  return html`
    <div class="scores scrolling boxed" role="region" aria-label="Scores of the fits" tabindex="0">
      <table class="numbers">
        <thead>
          <tr><th scope="col">k</th>${criteria.map(({ column }) => html`<th scope="col">${column}</th>`)}</tr>
        </thead>
        <tbody>${inOrder(search).map(line)}</tbody>
      </table>
    </div>
  `;
}
