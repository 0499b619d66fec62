/** The Open dialog's choice of rows in order, with their columns of sequences and times. */
/** @import Open from "./open.js" */
/** @import {Picks, Table} from "../../kit/table-file.js" */
import { html, nothing } from "lit-html";
import { select, toggle } from "../../kit/widgets.js";

const TIME_NAME = /^(time|t|step|year|date|day|month|week)$/i;
const SEQUENCE_NAME = /^sequences?$/i;

/**
 * @param {Open} dialog
 * @param {Table} table
 * @param {Picks} picks
 */
export function orderControls(dialog, { columns }, picks) {
  const { order } = picks;
  /** @param {NonNullable<Picks["order"]> | null} chosen Neither column is a measurement, so neither is fitted. */
  const choose = (chosen) => {
    const fitted = (dialog.picks ?? picks).columns.filter((at) => at !== chosen?.sequences && at !== chosen?.time);
    dialog.pick({ order: chosen, columns: fitted });
  };
  const switched = (/** @type {boolean} */ on) => {
    const isTheData = (/** @type {number} */ at) => String(picks.columns) === String(at);
    const first = (/** @type {(column: Table["columns"][number]) => boolean} */ suits) =>
      [...columns.keys()].find((at) => suits(columns[at]) && !isTheData(at)) ?? null;
    const sequences = first(({ name }) => SEQUENCE_NAME.test(name));
    const time = first(({ kind, name }) => kind === "date" || TIME_NAME.test(name));
    choose(on ? { sequences, time } : null);
  };
  /** @type {(label: string, role: "sequences" | "time", none: string, about: string) => unknown} */
  const menu = (label, role, none, about) => {
    if (!order || columns.length < 2) return nothing;
    const choices = columns.flatMap(({ name, kind }, at) =>
      kind === "empty" ? [] : { value: String(at), label: name },
    );
    const changed = (/** @type {string} */ value) => choose({ ...order, [role]: value ? Number(value) : null });
    return html`
      <div class="role">
        ${select(label, [{ value: "", label: none }, ...choices], String(order[role] ?? ""), changed)}
        <span class="muted small">${about}</span>
      </div>`;
  };
  return html`
    <div class="role">
      ${toggle("The rows are in order", !!order, switched)}
      <span class="muted small">Plots them along time, for a hidden Markov model.</span>
    </div>
    ${menu("Time", "time", "the row's number", "It labels the axis, and must rise. Each row is one step.")}
    ${menu("Sequences", "sequences", "all one", "A new value in this column begins a new sequence.")}
  `;
}
