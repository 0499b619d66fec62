/** What the plot shows: its pair of columns, its colours, the posterior field, and the truth with the fit's score against it. */
/** @import {Colouring} from "../state/types.js" */
/** @import {Lab} from "./lab.js" */

import { html, nothing } from "lit-html";
import { Task } from "../kit/task.js";
import { select, toggle } from "../kit/widgets.js";
import { pairableColumns } from "../state/by-column.js";
import { hasColumnFamilies } from "../state/families.js";
import { fetchScript } from "../state/fetch-script.js";
import { groupName, groupsOf, letterOf, MOST_GROUPS } from "../state/groups.js";
import { counted } from "../state/numerals.js";
import { isMixture } from "../state/settings.js";

/** The caption has room for the names of so many true groups. */
const MOST_NAMED = 6;

/** @param {Lab} lab */
export function axisPickers({ doc, view, plot }) {
  if (doc.data.d <= 2) return nothing;
  const choices = pairableColumns(doc.data).map((j) => ({ value: String(j), label: doc.data.columns[j] }));
  const picker = (/** @type {string} */ label, /** @type {number} */ axis) =>
    select(label, choices, String(view.pair[axis]), (value) => {
      // Picking the other axis's column swaps the two.
      const other = Number(value) === view.pair[1 - axis] ? view.pair[axis] : view.pair[1 - axis];
      view.showPair(axis ? [other, Number(value)] : [Number(value), other]);
    });
  // Profiles, pictures and planes show every column, so the pair only says which two the tables list.
  const labels = doc.data.order
    ? ["Upper", "Lower"]
    : plot.gestures.showsPoints && !view.plane
      ? ["Across", "Up"]
      : ["List", "and"];
  return html`<div class="fields axes">${labels.map(picker)}</div>`;
}

const COLOURINGS = [
  { value: "own", label: "as in the picture" },
  { value: "fit", label: "by the fit" },
  { value: "truth", label: "by true group" },
  { value: "none", label: "not at all" },
];

/**
 * What the colours stand for, as a heading and a sentence. Null when it is the fit.
 * @param {Lab} lab
 */
export function colourWords({ doc, view }) {
  if (["fit", "own"].includes(view.colouring)) return null;
  if (view.colouring === "none") return ["Incomplete data.", "The points alone are all that EM is given."];
  const groups = groupsOf(doc.data);
  if (!groups) return ["These points have no true groups.", "Paint some, or open a file with a column of them."];
  const grey =
    groups.labels.length > MOST_GROUPS
      ? ` Only ${MOST_GROUPS} of the ${counted(groups.labels.length)} groups have a colour.`
      : groups.members.includes(groups.k)
        ? " Grey points have none."
        : "";
  const key = groups.labels
    .slice(0, MOST_NAMED + 1)
    .map((label, rank) => [letterOf(rank), groupName(doc.data, label, rank)]);
  const named = key.length <= MOST_NAMED && key.some(([letter, name]) => letter !== name);
  const names = named ? ` ${key.map(([letter, name]) => `${letter} is “${name}”`).join(", ")}.` : "";
  return ["Complete data.", `Each point shows its true group, which EM never sees.${names}${grey}`];
}

export class Display {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<string>} */
    this.task = new Task(lab);
  }

  render() {
    const { doc, view } = this.lab;
    const { data } = doc;
    const field = isMixture(doc.settings) ? "Posterior field" : "Cells";
    const truth = data.sources.length ? "True shapes" : "Score against labels";
    const colour = (/** @type {string} */ value) => {
      view.set({ colouring: /** @type {Colouring} */ (value) });
      this.lab.announce(
        colourWords(this.lab)?.join(" ") ?? `Coloured ${COLOURINGS.find((it) => it.value === value)?.label}.`,
      );
    };
    return html`
      <div class="display">
        ${select("Colour", COLOURINGS.slice(data.photo ? 0 : 1), view.colouring, colour, "What the colours of the points stand for.")}
        ${data.d === 2 && !data.order && !hasColumnFamilies(doc.settings) && view.colouring === "fit" && this.lab.plot.gestures.showsPoints ? toggle(field, view.showField, (showField) => view.set({ showField }), "Tints each place by the component that would claim a point there.") : nothing}
        ${data.origins ? toggle(truth, view.showTruth, (showTruth) => view.set({ showTruth }), "Compares the fit with what the points really came from.") : nothing}
      </div>
    `;
  }

  /** A sentence on how the fit compares with the truth, or "" when that is not asked for. */
  verdict() {
    const { run, view } = this.lab;
    const { entry } = run;
    const origins = entry?.segment.data.origins;
    if (!view.showTruth || !entry || !origins || run.problem) return "";
    const work = async () => {
      const { scoreAgainstTruth } = await fetchScript(() => import("./truth-score.js"));
      return scoreAgainstTruth(this.lab, entry, origins);
    };
    return this.task.follow([entry], work) ?? "";
  }
}
