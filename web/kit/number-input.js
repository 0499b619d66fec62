/** Fields for typed numbers. One that is out of range is never passed over in silence. */
/** @import {Lab, Notice} from "../shell/lab.js" */
import { html } from "lit-html";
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

/** @type {(label: string, value: number, range: Range, changed: (input: HTMLInputElement) => unknown) => unknown} */
const field = (label, value, { low, high, whole = true }, changed) => html`
  <input type="number" required aria-label=${label} min=${low} max=${high} step=${whole ? 1 : "any"}
    .value=${String(value)} @change=${(/** @type {Event} */ event) => changed(inputOf(event))} />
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
  field(label, value, range, (input) => acceptNumber(lab, input, String(value)) && change(input.valueAsNumber));

/**
 * A number in a form. One that is out of range stays as it was typed, for the form to refuse.
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => void} change
 * @param {Range} range
 */
export const formNumber = (label, value, change, range) =>
  field(label, value, range, (input) => input.validity.valid && change(input.valueAsNumber));
