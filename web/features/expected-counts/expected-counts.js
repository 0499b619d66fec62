/** The E-step of a small binomial mixture as a table: each row's heads and tails, shared among the components. */
/** @import {ExpectedCounts} from "../../generated/protocol.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { Task } from "../../kit/task.js";
import { badge } from "../../kit/widgets.js";
import { marked } from "../../state/numerals.js";
import styles from "./expected-counts.css";

/** @type {(value: number | null | undefined, places: number) => string} */
const fixed = (value, places) => marked(value?.toFixed(places) ?? "–");

export default class ExpectedCountsTable {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<ExpectedCounts & {of: import("../../state/types.js").Entry}>} */
    this.task = new Task(lab);
    lab.adopt(styles);
  }

  /** The table of the iteration that colours the points. While the next is on its way, the last one stays. */
  #table() {
    const { doc, run, runner } = this.lab;
    const entry = run.colouredBy;
    if (entry) {
      this.task.follow([entry], async () => {
        const { state, segment } = entry;
        const source = segment.recording ?? runner.session;
        const { reply } = await source.call("binomial.expected", segment.data, doc.settings, { state });
        return { ...reply, of: entry };
      });
    }
    const table = this.task.value;
    const fits = table?.of.segment.data === doc.data && table.estimates.length === doc.settings.k;
    return fits && (entry || !run.entry) ? table : null;
  }

  render() {
    const { doc, theme } = this.lab;
    const [{ k }, trials] = [doc.settings, Number(doc.settings.trials ?? 1)];
    const { values, weights, columns } = doc.data;
    const table = this.#table();
    const [yes, no] = /^heads\b/i.test(columns[0]) ? ["heads", "tails"] : ["successes", "failures"];
    const each = (/** @type {(j: number) => unknown} */ cells) => Array.from({ length: k }, (_, j) => cells(j));
    const row = (/** @type {number} */ count, /** @type {number} */ i) => html`
      <tr>
        <th scope="row">${count}, ${trials - count}${weights ? ` × ${weights[i]}` : ""}</th>
        ${each(
          (j) => html`
            <td class="begins">${fixed(table?.responsibilities[i][j], 2)}</td>
            <td>${fixed(table?.successes[i][j], 1)}</td>
            <td>${fixed(table?.failures[i][j], 1)}</td>`,
        )}
      </tr>
    `;
    return html`
      <div class="expected scrolling boxed" role="region" aria-label="Expected ${yes} and ${no}" tabindex="0">
        <table class="numbers">
          <thead>
            <tr>
              <th scope="col" rowspan="2">${yes}, ${no}</th>
              ${each((j) => html`<th scope="colgroup" colspan="3">${badge(j, theme)} expected</th>`)}
            </tr>
            <tr>${each(() => html`<th scope="col" class="begins">share</th><th scope="col">${yes}</th><th scope="col">${no}</th>`)}</tr>
          </thead>
          <tbody>${Array.from(values, row)}</tbody>
          <tfoot>
            <tr>
              <th scope="row">total</th>
              ${each((j) => html`<td class="begins"></td><td>${fixed(table?.total_successes[j], 1)}</td><td>${fixed(table?.total_failures[j], 1)}</td>`)}
            </tr>
            <tr>
              <th scope="row">M-step${table ? ` ${table.of.iteration + 1}` : ""}</th>
              ${each((j) => html`<td class="begins" colspan="3">probability <b>${fixed(table?.estimates[j], 2)}</b></td>`)}
            </tr>
          </tfoot>
        </table>
      </div>
    `;
  }
}
