/** The axes of every chart: their ticks, rules, labels and titles. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Area, Label, Mark} from "./marks.js" */
import { css } from "../../plot/theme.js";
import { beside, significant } from "../../state/format.js";

/**
 * @typedef {{at: number, text: string}} Tick `at` is in pixels.
 *
 * @typedef {object} AxisStyle
 * @property {string} [x] The title under the chart.
 * @property {string} [y] The title over it.
 * @property {boolean} [grid] Whether each upright tick has a rule across the chart.
 * @property {number} [size] Of the labels' type.
 */

/** A hair over 100, so that a step which rounding left just short of a power of ten gains no digit. */
const STEPS_IN_SCALE = 100.1;

/** @type {(value: number, step: number) => string} With the digits that tell ticks `step` apart. */
export const tickLabel = (value, step) =>
  Math.abs(value) >= 1e7 && step >= 1e5 ? significant(value) : beside(value, STEPS_IN_SCALE * step);

/**
 * @param {{ticks: (count: number) => number[]} & ((value: number) => number)} scale
 * @param {number} count
 * @returns {Tick[]}
 */
export function ticksOf(scale, count) {
  const values = scale.ticks(Math.max(3, count));
  return values.map((value) => ({ at: scale(value), text: tickLabel(value, Math.abs(values[1] - values[0])) }));
}

/**
 * @param {Area} area
 * @param {Tick[]} xs
 * @param {Tick[]} ys
 * @param {Theme} theme
 * @param {AxisStyle} style
 * @returns {Mark[]}
 */
export function axisMarks({ left, top, right, bottom }, xs, ys, { ink, muted }, { x, y, grid = true, size = 11 }) {
  const rules = ys.map(({ at }) => `M${left - 3} ${Math.round(at) + 0.5}H${grid ? right : left}`).join("");
  const stubs = xs.map(({ at }) => `M${Math.round(at) + 0.5} ${bottom}v4`).join("");
  /** @type {(text: string, x: number, y: number, align?: Label["align"]) => Label} */
  const label = (text, x, y, align) => ({ text, x, y, align, size, fill: css(muted) });
  const title = { size: size + 1, fill: css(ink) };
  /** @type {Mark[]} */
  const marks = [
    { path: rules, stroke: css(ink, grid ? 0.07 : 0.4) },
    { path: `M${left} ${Math.round(bottom) + 0.5}H${right}${stubs}`, stroke: css(ink, 0.3) },
    ...ys.map(({ at, text }) => label(text, left - size / 2, at + 0.35 * size, "end")),
    ...xs.map(({ at, text }) => label(text, at, bottom + size + 5, "middle")),
  ];
  if (x) marks.push({ ...label(x, (left + right) / 2, bottom + 32, "middle"), ...title });
  if (y) marks.push({ ...label(y, 0, top - 9), ...title });
  return marks;
}
