/** Numbers and outcomes as people read them. */
/** @import {Degeneracy, Settings, Snapshot} from "./types.js" */
import { familyOf } from "./families.js";
import { counted, marked } from "./numerals.js";
import { holdsUp } from "./settings.js";

/** @param {string} digits */
const typeset = (digits) =>
  marked(digits.replace(/^-(?=[0.]*$)/, ""))
    .replace("e+", "e")
    .replaceAll("-", "−");

/**
 * @param {number} value
 * @param {number} places
 */
export const fixed = (value, places) => typeset(value.toFixed(places));

/**
 * So many significant digits, with an exponent only for the very large and the very small.
 * @param {number} value
 */
export function significant(value, digits = 3) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e7) return typeset(value.toExponential(digits - 1));
  // Rounding may add a digit in front: 0.9999 is 1.00.
  const rounded = Number(size.toPrecision(digits));
  return typeset(value.toFixed(Math.max(0, digits - 1 - Math.floor(Math.log10(rounded)))));
}

/** @param {number} value A setting or a limit, with the digits that it has and no more. */
export function plainNumber(value) {
  if (Number.isSafeInteger(value)) return counted(value).replace("-", "−");
  const size = Math.abs(value);
  const short = Number(value.toPrecision(6));
  return typeset(size < 1e-4 || size >= 1e7 ? short.toExponential() : String(short));
}

/**
 * To a thousandth of `scale` or so, however far from zero the value lies.
 * @param {number} value
 * @param {number} scale
 */
export function beside(value, scale) {
  const places = 2 - Math.floor(Math.log10(scale || 1));
  if (places <= 7 && Math.abs(value) < 1e15) return typeset(value.toFixed(Math.max(0, places)));
  const digits = places + Math.floor(Math.log10(Math.abs(value) || scale));
  return typeset(value.toExponential(Math.max(0, Math.min(15, digits))));
}

/**
 * A log-likelihood or a cost.
 * @param {number} value
 */
export const score = (value) =>
  Math.abs(value) >= 1 && Math.abs(value) < 1e9
    ? typeset(value.toFixed(Math.abs(value) < 1e7 ? 3 : 0))
    : significant(value, 4);

/** @param {Snapshot} state */
export const objectiveWords = ({ objective, unscored }) => (unscored ? "–" : score(objective));

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${counted(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} words */
export const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

/** @type {Record<Snapshot["status"], string>} */
export const STATUS_WORDS = {
  running: "running",
  converged: "converged",
  max_iter: "out of steps",
  collapsed: "collapsed",
};

/** @type {(state: Snapshot, settings: Settings) => boolean} Whether a remedy keeps its faulty components from vanishing. */
export const isHeld = (state, settings) => state.status !== "collapsed" && holdsUp(settings);

/**
 * What has become of a component, to follow its number: "collapsed onto one point".
 * @param {Degeneracy} fault
 * @param {Snapshot} state
 * @param {Settings} settings
 */
export function faultWords({ kind, rows }, state, settings) {
  if (kind === "empty") return "is empty: it has no points left";
  const flat = (state.means?.[0].length ?? (state.slopes?.[0].length ?? 0) + 1) === 2 ? "a line" : "a line or plane";
  // A run that is under way lists only the first of very many rows.
  const through = state.status === "running" ? "" : ` through ${plural(rows.length, "point")}`;
  const place = kind === "point" ? "one point" : `${familyOf(settings).curves ? "a curve" : flat}${through}`;
  return isHeld(state, settings) ? `sits on ${place}, held up by the ${settings.remedy}` : `collapsed onto ${place}`;
}

/** @param {{n: number, weights: unknown}} data */
export const pointCount = ({ n, weights }) => plural(n, weights ? "weighted point" : "point");
