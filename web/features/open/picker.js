/** The Open dialog's second face: the first rows, the choice of columns, and what will come of it. */
/** @import Open from "./open.js" */
/** @import {Column, Picks, Table} from "../../kit/table-file.js" */

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import rules from "../../generated/rules.json" with { type: "json" };
import { formatControls, optionsAskedBy } from "../../kit/file-format.js";
import { roleOf, suggested } from "../../kit/table-file.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { button, inputOf, select, toggle } from "../../kit/widgets.js";
import { CATEGORICAL } from "../../state/by-column.js";
import { plural } from "../../state/format.js";
import { helpOf } from "../../state/help.js";
import { counted } from "../../state/numerals.js";
import { OPTIONS } from "../../state/settings.js";
import { allColumnsMenu, columnMenu, familyOfPick, pickedFamilies, proposals } from "./families.js";
import { orderControls } from "./order.js";
import { keepSwitch } from "./recent-work.js";

/** With more columns than this, ticking them one by one is a chore. */
const FEW_COLUMNS = 6;

/** @param {Column} column */
const hasNumbers = ({ kind, problem }) => kind !== "empty" && (kind !== "text" || !problem);

/**
 * @param {Table} table
 * @param {Picks} picks
 */
function preview({ columns, preview: rows, lines }, picks) {
  const shown = columns.slice(0, rows[0].length);
  const role = (/** @type {number} */ at) => (picks.columns.includes(at) ? "fitted" : "");
  return html`
    <div class="preview scrolling boxed" role="region" aria-label="First rows" tabindex="0">
      <table class="numbers">
        <thead>
          <tr>
            <th scope="col">line</th>
            ${shown.map(({ name }, at) => html`<th scope="col" class=${role(at)} title=${name}>${name}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${rows.map(
            (cells, row) => html`
              <tr>
                <th scope="row">${lines[row]}</th>
                ${cells.map((cell, at) => html`<td class=${role(at)}>${cell}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
  `;
}

/**
 * @param {Column} column
 * @param {boolean} ticked
 * @param {string} role What else it is used for, if anything.
 * @param {boolean} isCategory
 */
function remark({ kind, reason, missing, problem }, ticked, role, isCategory) {
  if (role && !ticked) return role;
  if (reason && !ticked) return `Left out: ${reason}`;
  if (problem && !isCategory) return "Has a cell that cannot be read";
  // As a level, "None" is an answer, though the count of missing cells includes it.
  if (kind === "text" && problem) return "Text";
  return missing ? `Numbers, ${counted(missing)} missing` : "Numbers";
}

/**
 * @param {Open} dialog
 * @param {Table} table
 * @param {Picks} picks
 */
function columnList(dialog, { columns }, picks) {
  const ticked = new Set(picks.columns);
  const tick = (/** @type {(column: Column, at: number) => boolean} */ wanted) =>
    dialog.pick({ columns: columns.flatMap((column, at) => (wanted(column, at) ? [at] : [])) });
  const item = (/** @type {Column} */ column, /** @type {number} */ at) => {
    const changed = (/** @type {Event} */ event) => tick((_, j) => (j === at ? inputOf(event).checked : ticked.has(j)));
    const isCategory = familyOfPick(picks, column) === CATEGORICAL;
    return html`
      <div class="column" ?data-faulty=${ticked.has(at) && !!column.problem && !isCategory}><label>
        <input type="checkbox" aria-label=${column.name} aria-describedby="remark-${at}" .checked=${live(ticked.has(at))}
          ?disabled=${column.kind === "empty" && !ticked.has(at)} @change=${changed} />
        <b title=${column.name}>${column.name}</b>
        <span class="muted small" id="remark-${at}">${remark(column, ticked.has(at), roleOf(picks, at), isCategory)}</span>
      </label>${ticked.has(at) ? columnMenu(dialog, picks, column) : nothing}</div>
    `;
  };
  const shortcuts = html`
    <span class="buttons">
      ${button("Suggested", () => dialog.pick({ columns: suggested(columns, picks) }), { kind: "quiet" })}
      ${button("None", () => tick(() => false), { kind: "quiet" })}
    </span>
  `;
  return html`
    <div role="group" aria-labelledby="columns-title">
      <div class="heading"><h3 id="columns-title">Columns to fit <span class="muted">${ticked.size} of ${columns.length}</span></h3>${columns.length > FEW_COLUMNS ? shortcuts : nothing}</div>
      <div class="columns">${columns.map(item)}</div>
      ${proposals(dialog, picks, columns)}
    </div>
    ${ticked.size > FEW_COLUMNS / 2 ? allColumnsMenu(dialog, picks, columns) : nothing}
  `;
}

/**
 * @param {Open} dialog
 * @param {Table} table
 * @param {Picks} picks
 */
function otherColumns(dialog, { columns }, picks) {
  if (columns.length < 2) return nothing;
  /** @type {(label: string, role: "truth" | "weights" | "known", none: string, suits: (column: Column) => boolean) => unknown} */
  const menu = (label, role, none, suits) => {
    const choices = columns.flatMap((column, at) =>
      suits(column) || at === picks[role] ? [{ value: String(at), label: column.name }] : [],
    );
    return select(label, [{ value: "", label: none }, ...choices], String(picks[role] ?? ""), (value) => {
      const chosen = value ? Number(value) : null;
      // None is a measurement, so the column is no longer fitted.
      dialog.pick({ [role]: chosen, columns: (dialog.picks ?? picks).columns.filter((at) => at !== chosen) });
    });
  };
  const { label } = OPTIONS.relative_weights;
  const help = helpOf("relative_weights");
  return html`
    <div class="role">
      ${menu("Row weights", "weights", "none", (column) => hasNumbers(column) && column.kind !== "date")}
      ${
        picks.weights === null
          ? html`<span class="muted small">If a column says how many times each row counts.</span>`
          : toggle(label, picks.relative, (relative) => dialog.pick({ relative }), help)
      }
    </div>
    <div class="role">
      ${menu("True groups", "truth", "not known", () => true)}
      <span class="muted small">If a column has them, the fit is scored against it.</span>
    </div>
    <div class="role">
      ${menu("Known labels", "known", "none", ({ kind }) => kind !== "empty")}
      <span class="muted small">If a column has the cluster of some rows, the fit keeps to it.</span>
    </div>
  `;
}

/**
 * @param {Open} dialog
 * @param {Table} table
 * @param {Picks} picks
 */
function gapRows(dialog, { columns }, picks) {
  // If no row is complete, Python refuses the columns before it has counted.
  const refused = dialog.task.error && picks.columns.length > 1 && picks.columns.some((at) => columns[at].missing);
  const count = dialog.task.error ? 0 : dialog.check?.gaps;
  // A series keeps every row, since to drop one would join its neighbours.
  if (picks.order || (!count && !refused)) return nothing;
  const rows = count ? `${plural(count, "row")} ${count > 1 ? "lack" : "lacks"}` : "Some rows lack";
  return html`
    <div class="role">
      <span>${rows} a value.</span>
      ${toggle("Keep those rows", dialog.keepsGaps, (keepGaps) => dialog.pick({ keepGaps }), "EM uses the values that they have, and estimates the others.")}
      <span class="muted small">${dialog.keepsGaps ? "EM estimates what is missing." : "Dropping them can bias the fit."}</span>
    </div>
  `;
}

/** @param {Open} dialog */
function keeping(dialog) {
  if (!dialog.lab.autosave) return nothing;
  return keepSwitch(dialog.keep, (keep) => {
    dialog.keep = keep;
    dialog.lab.refresh();
  });
}

/** A table with more columns opens on its principal axes, since it has too many pairs to try. */
export const MOST_PAIRED_COLUMNS = rules.few_columns;

/**
 * @param {string[]} families Of the ticked columns.
 * @param {boolean} isInOrder
 */
function outlook(families, isInOrder) {
  const d = families.length;
  if (isInOrder && d > 2) return `The fit uses all ${d} columns. The plot shows two of them along time.`;
  if (isInOrder && d) return d > 1 ? "The plot shows both along time, and their track." : "Time runs along the plot.";
  const numbers = families.filter((family) => family !== CATEGORICAL).length;
  if (numbers < d && numbers < 2) return "The plot shows a profile of each cluster.";
  if (d > 2 && families.some((family) => family !== "gaussian"))
    return `The fit uses all ${d} columns. The plot shows two of the numbers at a time.`;
  if (d < 2) return d ? "One column is shown as a histogram." : "Tick at least one column.";
  return d === 2
    ? "Undo brings back what is on the plot now."
    : `The fit uses all ${d} columns. The plot shows ${d > MOST_PAIRED_COLUMNS ? "their principal axes" : "two at a time"}.`;
}

/** @param {Event} event Plot is always in sight, and the notes may not be. */
function showNotes({ currentTarget }) {
  const form = /** @type {HTMLElement} */ (currentTarget).closest(".open");
  const list = /** @type {HTMLElement} */ (form?.querySelector('[aria-label="Notes"]'));
  list.scrollIntoView({ block: "center" });
  list.focus({ preventScroll: true });
}

/**
 * @param {Open} dialog
 * @param {Picks} picks
 */
export function picker(dialog, picks) {
  const { table, task } = dialog;
  const check = task.error ? null : dialog.check;
  const refusal = task.error?.message || check?.problem || "";
  const notes = check?.notes ?? table?.notes ?? [];
  const asksForFormat = optionsAskedBy(task.error).length > 0 || !!(check ?? table)?.file_options.length;
  const reading = task.name === "read";
  const sound = !!table && !reading && picks.columns.length > 0 && !refusal;
  const some = check && table && check.n < table.rows ? `${counted(check.n)} of ` : "";
  const taken = picks.order && check ? plural(check.n, "step") : `${some}${plural(table?.rows ?? 0, "row")}`;
  return html`
    <div class="open">
      <div class="file">
        <p>
          <b>${picks.file.name}</b>
          ${table ? html`<span class="muted">${plural(table.rows, "row")}, ${plural(table.columns.length, "column")}</span>` : nothing}
        </p>
        <button type="button" class="link" @click=${() => dialog.reset()}>Another file</button>
      </div>
      ${
        table
          ? html`<div class="table" ?inert=${reading}>
              ${preview(table, picks)} ${columnList(dialog, table, picks)} ${orderControls(dialog, table, picks)}
              ${otherColumns(dialog, table, picks)}
              ${gapRows(dialog, table, picks)} ${keeping(dialog)}
            </div>`
          : nothing
      }
      ${notes.length ? html`<ul class="note plain" aria-label="Notes" tabindex="-1">${notes.map((note) => html`<li>${note}</li>`)}</ul>` : nothing}
      ${formatControls(picks.format, asksForFormat, (format) => dialog.reformat(format))}
      <div class="foot" aria-busy=${task.working}>
        ${
          check?.problem
            ? html`<div class="note refusal">
                <p role="alert">${refusal}</p>
                ${check?.diagonal ? button("Use diagonal covariance", () => dialog.plot({ covariance: "diag" })) : nothing}
              </div>`
            : failureOf(task)
        }
        <p class="muted outlook" ?data-spare=${!task.working && (picks.columns.length > 0 || !!refusal)}>${task.working ? progressOf(task, "Checking") : refusal ? nothing : outlook(table ? pickedFamilies(picks, table.columns) : [], !!picks.order)}</p>
        ${notes.length ? html`<button type="button" class="button quiet to-notes" @click=${showNotes}>${plural(notes.length, "note")}</button>` : nothing}
        ${button("Cancel", () => dialog.lab.showDialog(null))}
        ${button(sound ? `Plot ${taken}` : "Plot", () => dialog.plot(), { kind: "primary", off: !sound })}
      </div>
    </div>
  `;
}
