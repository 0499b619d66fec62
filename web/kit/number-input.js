/** Fields for typed numbers. One that is out of range is never passed over in silence. */
/** @import {Lab, Notice} from "../shell/lab.js" */
import { html, nothing } from "lit-html";
import { plainNumber } from "../state/format.js";
import { inputOf } from "./widgets.js";

/** @typedef {{low: number, high: number, whole?: boolean}} Range */

/** @type {WeakMap<HTMLInputElement, Notice>} */
const notices = new WeakMap();

/** @param {HTMLInputElement} input Returns what it takes, in a sentence. */
export function demandOf(input) {
  const [low, high] = [input.min, input.max].map((limit) => plainNumber(Number(limit)));
  const kind = input.step === "any" ? "a number" : "a whole number";
  return `${input.getAttribute("aria-label")} must be ${kind} from ${low} to ${high}.`;
}

/**
 * For a field that acts at once. If its number is refused, the old one is put back and a notice says so.
 * @param {Lab} lab
 * @param {HTMLInputElement} input
 * @param {string} old
 * @returns {boolean} Whether the number can be used.
 */
export function acceptNumber(lab, input, old) {
  if (input.validity.valid) {
    if (lab.notice === notices.get(input)) lab.showNotice(null);
    return true;
  }
  const notice = { message: `${demandOf(input)}${old && ` It is still ${old}.`}`, error: true };
  input.value = old;
  notices.set(input, notice);
  lab.showNotice(notice);
  return false;
}

/**
 * The field itself, which leaves it to `changed` to judge the number.
 * @param {string} label
 * @param {unknown} text What it shows: a string, or one of lit's directives.
 * @param {Partial<Range> & {blank?: string}} range With `blank` it may be left empty, and then shows those words.
 * @param {(input: HTMLInputElement) => unknown} changed
 */
export const numberField = (label, text, { low, high, whole = true, blank }, changed) => html`
  <input type="number" ?required=${blank === undefined} aria-label=${label} placeholder=${blank || nothing}
    min=${low ?? nothing} max=${high ?? nothing} step=${whole ? 1 : "any"}
    .value=${text} @change=${(/** @type {Event} */ event) => changed(inputOf(event))} />
`;

/**
 * A number that acts as soon as it is typed.
 * @param {Lab} lab
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => void} change
 * @param {Range} range
 */
export const numberInput = (lab, label, value, change, range) =>
  numberField(
    label,
    String(value),
    range,
    (input) => acceptNumber(lab, input, String(value)) && change(input.valueAsNumber),
  );

/**
 * A number in a form. One that is out of range stays as it was typed, for the form to refuse.
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => void} change
 * @param {Range} range
 */
export const formNumber = (label, value, change, range) =>
  numberField(label, String(value), range, (input) => input.validity.valid && change(input.valueAsNumber));
