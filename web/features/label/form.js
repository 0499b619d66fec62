/** What the dialog "Label a file" shows: the model, the table, and what came of the two. */
/** @import {LabelReport, ModelReport} from "../../generated/protocol.js" */
/** @import Label from "./label.js" */
/** @import {Table} from "../../kit/table-file.js" */

import { html, nothing } from "lit-html";
import { formatControls, optionsAskedBy } from "../../kit/file-format.js";
import { unfinishedRun } from "../../kit/fit-on-show.js";
import { libraryNote } from "../../kit/library-note.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { button, inputOf, select } from "../../kit/widgets.js";
import { plural } from "../../state/format.js";
import { counted } from "../../state/numerals.js";
import { predictionsTable } from "./predictions-table.js";
import { cluster, densityWords, unlikelyTable } from "./unlikely-table.js";

const MOST_NAMES = 6;
/** A menu of the table's columns for each of the model's would be too much for the page beyond this. */
const MOST_MENU_ENTRIES = 20_000;
const GAPS = [
  { value: "drop", label: "drop: leave the row unlabelled" },
  { value: "keep", label: "keep: label it by its other cells" },
];
const GAPS_IN_A_CHAIN = [
  { value: "drop", label: "drop: label it by its neighbours" },
  { value: "keep", label: "keep: by its other cells too" },
];

/**
 * @param {Label} dialog
 * @param {string} label
 * @param {boolean} isModel
 */
function fileButton(dialog, label, isModel) {
  const id = isModel ? "model-file" : "table-file";
  const chosen = (/** @type {Event} */ event) => {
    const file = inputOf(event).files?.[0];
    // A model that is given as the table is still taken for what it is.
    if (file) dialog.take(file, isModel || undefined);
    inputOf(event).value = "";
  };
  const kind = (isModel ? !dialog.model : dialog.model && !dialog.file) ? "primary" : "";
  return html`
    ${button(label, () => dialog.lab.shadow.getElementById(id)?.click(), { kind })}
    <input id=${id} type="file" hidden @change=${chosen} />
  `;
}

/** @param {ModelReport} report */
function columnWords({ columns, d, has_response }) {
  if (!columns) return `It has ${plural(d, "column")} without names.`;
  const needed = has_response ? d - 1 : d;
  const more = needed > MOST_NAMES ? ` and ${counted(needed - MOST_NAMES + 1)} more` : "";
  const response = has_response ? `, and predicts ${columns[needed]}` : "";
  return `It needs ${columns.slice(0, more ? MOST_NAMES - 1 : needed).join(", ")}${more}${response}.`;
}

/** @param {Label} dialog */
function sources(dialog) {
  const { model, file, table, lab } = dialog;
  const back = html`<button type="button" class="link" @click=${() => dialog.useThePlot()}>Use the fit on the plot</button>`;
  return html`
    <div class="source">
      <h3>Model</h3>
      <div>
        <b>${model?.name ?? "None yet"}</b>
        <p class="muted small">${model ? `${model.report.about}. ${columnWords(model.report)}` : "Export saves one, and so does em-lab fit --save."}</p>
        ${dialog.fromFile && lab.run.entry && !lab.run.problem ? back : nothing}
      </div>
      ${fileButton(dialog, "Choose a model", true)}
    </div>
    ${dialog.fromFile ? nothing : unfinishedRun(lab)}
    <div class="source">
      <h3>Table</h3>
      <div>
        <b>${file?.name ?? "None yet"}</b>
        <p class="muted small">${table ? `${plural(table.rows, "row")}, ${plural(table.columns.length, "column")}.` : "Choose, drop or paste one. Its columns are found by name, in any order."}</p>
      </div>
      ${fileButton(dialog, "Choose a table", false)}
    </div>
  `;
}

/**
 * @param {Label} dialog
 * @param {ModelReport} model
 * @param {Table} table
 * @param {boolean} needed Whether they are to unfold by themselves.
 */
function columnControls(dialog, { columns: names, d, keeps_gaps, has_response, is_chain }, table, needed) {
  const { columns } = dialog.choices;
  const offered = table.columns.map(({ name }, at) => ({ value: String(at), label: name }));
  const menu = (/** @type {unknown} */ _, /** @type {number} */ j) =>
    select(
      names?.[j] ?? `Column ${j + 1}`,
      [{ value: "", label: names ? "by name" : "by position" }, ...offered],
      String(columns[j] ?? ""),
      (value) => dialog.choose({ columns: Object.assign([...columns], { [j]: value ? Number(value) : null }) }),
    );
  const gaps = select("Empty cells", is_chain ? GAPS_IN_A_CHAIN : GAPS, dialog.keepsGaps ? "keep" : "drop", (value) =>
    dialog.choose({ keepGaps: value === "keep" }),
  );
  const menus = html`
    <details ?open=${needed || columns.length > 0}>
      <summary>Columns</summary>
      <div class="fields columns">${Array.from({ length: d }, menu)}</div>
    </details>
  `;
  const hasGaps = keeps_gaps !== null && !has_response && table.columns.some(({ missing }) => missing);
  return html`${hasGaps ? html`<div class="gaps">${gaps}</div>` : nothing} ${d * offered.length > MOST_MENU_ENTRIES ? nothing : menus}`;
}

/**
 * @param {Label} dialog
 * @param {LabelReport} report
 */
function outcome({ lab: { theme }, table }, { n, counts, noise, notes, mean, usual, densities, predictions }) {
  /** @type {(count: number, label: number) => unknown} */
  const size = (count, label) => html`<li>${cluster(label, theme)} <span>${plural(count, "row")}</span></li>`;
  const unlikely =
    densities && mean !== null && usual !== null
      ? html`
        <h3>The least likely rows</h3>
        <p class="muted small">
          The median log-density is ${densityWords(densities.median)}. The mean is ${densityWords(mean)}, and that of the
          fitted rows was ${densityWords(usual)}. A table in other units lies far below.
        </p>
        ${unlikelyTable(densities.rows, theme)}`
      : nothing;
  const sizes = html`
    <h3 role="status">${n === table?.rows ? "" : `${counted(n)} of `}${plural(table?.rows ?? n, "row")} labelled</h3>
    <ul class="sizes" aria-label="Rows in each cluster">${counts.map(size)}${noise === null ? nothing : size(noise, -1)}</ul>
  `;
  return html`
    <section>
      ${n || !predictions ? sizes : nothing}
      ${notes.length ? html`<ul class="note plain" aria-label="Notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>` : nothing}
    </section>
    <section>${predictions ? predictionsTable(predictions, theme) : nothing}</section>
    <section>${unlikely}</section>
  `;
}

/** @param {Label} dialog */
function foot(dialog) {
  const { task, report, model, saved } = dialog;
  const added = ["cluster"];
  if (model?.report.soft) added.push("responsibilities");
  if (report?.densities) added.push("log-density");
  if (model?.report.has_response) added.push("predicted response");
  const listed = new Intl.ListFormat("en-GB").format(added);
  const about = report ? `Every row and column, with its ${listed}.` : "";
  return html`
    <div class="end">
      <p class="muted small">${task.working ? progressOf(task, "Working") : html`<span role="status" class="saved">${saved}</span>${saved ? "" : about}`}</p>
      ${task.name === "save" ? button("Cancel", () => task.stop()) : button("Save labelled rows", () => dialog.save(), { icon: "download", kind: report ? "primary" : "", off: !report })}
    </div>
  `;
}

/** @param {Label} dialog */
export function form(dialog) {
  const { task, model, file, table, report, choices } = dialog;
  const asked = report?.file_options ?? optionsAskedBy(task.error);
  const asksForFormat = asked.some((option) => option !== "columns" && option !== "missing");
  return html`
    <div class="labelling">
      ${libraryNote(dialog.lab, "These labels come from", "A row may get another cluster here than your E-step gives it.")}
      ${sources(dialog)}
      ${failureOf(task)}
      <div>
        ${model && table ? columnControls(dialog, model.report, table, !report && asked.includes("columns")) : nothing}
        ${file ? formatControls(choices.format, asksForFormat, (format) => dialog.choose({ format, columns: [] })) : nothing}
      </div>
      ${report ? outcome(dialog, report) : nothing} ${foot(dialog)}
    </div>
  `;
}
