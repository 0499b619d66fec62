/** The menu that gives one column its family. The Open dialog and the Model panel both have it. */
import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import generated from "../generated/options.json" with { type: "json" };
import { CATEGORICAL, readSpelling } from "../state/by-column.js";
import { OPTIONS } from "../state/settings.js";
import { inputOf } from "./widgets.js";

/** @type {Record<string, string>} By the values that a family has a density for. */
const KINDS = { real: "Number", "non-negative": "Positive", positive: "Positive", counts: "Count" };

/** @param {string} spelling Returns such words as "Positive: Gamma" or "0, or else Gamma". */
export function familyWords(spelling) {
  const { name, spike } = readSpelling(spelling);
  if (name === CATEGORICAL) return "Category";
  const label = OPTIONS.family.choices.find(({ value }) => value === name)?.label;
  const kind = KINDS[Reflect.get(generated.families, name).support];
  return Number.isNaN(spike) ? `${kind}: ${label}` : `${spike}, or else ${label}`;
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {string} chosen It is offered even if it is not among the choices.
 * @param {(spelling: string) => void} change
 */
export function familyMenu(label, choices, chosen, change) {
  const offered = choices.includes(chosen) ? choices : [chosen, ...choices];
  return html`
    <select aria-label=${label} @change=${(/** @type {Event} */ event) => change(inputOf(event).value)}>
      ${offered.map((it) => html`<option value=${it} .selected=${live(it === chosen)}>${it ? familyWords(it) : "Choose…"}</option>`)}
    </select>
  `;
}

/**
 * One menu for many columns. A column that cannot have the family keeps its own.
 * @param {string[][]} choices Each column's.
 * @param {string[]} chosen Each column's.
 * @param {(families: string[]) => void} change
 */
export function menuForAll(choices, chosen, change) {
  const plain = [...new Set(choices.flat())].filter((it) => Number.isNaN(readSpelling(it).spike));
  const give = (/** @type {string} */ family) =>
    change(chosen.map((own, j) => (choices[j].includes(family) ? family : own)));
  return familyMenu("Family of all columns", plain, "", give);
}
