/** Each ticked column's family in the Open dialog, and the families that Python proposes. */
/** @import Open from "./open.js" */
/** @import {Column, Picks} from "../../kit/table-file.js" */
import { html, nothing } from "lit-html";
import { familyMenu, familyWords, menuForAll } from "../../kit/column-family.js";
import { button } from "../../kit/widgets.js";

/** So many proposals are spelled out. */
const MOST_NAMED = 3;

/** @type {(picks: Picks, column: Column) => string} By the column's name, so that it outlasts another reading. */
export const familyOfPick = ({ families }, column) => families?.get(column.name) ?? column.family;

/** @type {(picks: Picks, columns: Column[]) => string[]} Those of the ticked columns. */
export const pickedFamilies = (picks, columns) => picks.columns.map((at) => familyOfPick(picks, columns[at]));

/** @type {(dialog: Open, columns: Column[], families: string[]) => void} */
function give(dialog, columns, families) {
  const given = columns.map(({ name }, i) => /** @type {const} */ ([name, families[i]]));
  dialog.pick({ families: new Map([...(dialog.picks?.families ?? []), ...given]) });
}

/** @type {(dialog: Open, picks: Picks, column: Column) => unknown} */
export const columnMenu = (dialog, picks, column) =>
  familyMenu(`Family of ${column.name}`, column.choices, familyOfPick(picks, column), (to) =>
    give(dialog, [column], [to]),
  );

/** @type {(dialog: Open, picks: Picks, columns: Column[]) => unknown} */
export function allColumnsMenu(dialog, picks, columns) {
  const ticked = picks.columns.map((at) => columns[at]);
  const choices = ticked.map((column) => column.choices);
  const menu = menuForAll(choices, pickedFamilies(picks, columns), (families) => give(dialog, ticked, families));
  return html`<div class="role"><label class="field"><span>All families</span>${menu}</label></div>`;
}

/** @type {(dialog: Open, picks: Picks, columns: Column[]) => unknown} Offers the proposals that are not in force. */
export function proposals(dialog, picks, columns) {
  const others = picks.columns.map((at) => columns[at]).filter((it) => it.proposed !== familyOfPick(picks, it));
  if (!others.length) return nothing;
  const named = others.slice(0, MOST_NAMED).map(({ name, proposed }) => `“${name}” as ${familyWords(proposed)}`);
  const more = others.length > MOST_NAMED ? `; and ${others.length - MOST_NAMED} more` : "";
  const accept = () =>
    give(
      dialog,
      others,
      others.map(({ proposed }) => proposed),
    );
  return html`
    <div class="proposals">
      <p class="muted small">The values suggest ${named.join("; ")}${more}.</p>
      ${button(others.length > 1 ? "Use these families" : "Use this family", accept, { kind: "quiet" })}
    </div>
  `;
}
