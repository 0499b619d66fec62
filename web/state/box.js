/** Which part of the data the plot has to show. */
/** @import {Box, Data, Settings} from "./types.js" */
import { extent } from "./data.js";
import { familyOf, isTraced } from "./families.js";

/** @type {Box} */
export const UNIT_SQUARE = [0, 1, 0, 1];

/** @type {Box} Along time, row r is at r + 1. */
const BLANK_SERIES = [0.5, 300.5, 0, 10];

const SAMPLED_ROWS = 5000;
/** The share of skewed rows that is always in the first view. */
const BULK = 0.95;

/**
 * A box around the points, with a margin.
 * @param {Data} data
 * @param {[number, number]} pair
 * @returns {Box}
 */
export function boxAround(data, pair) {
  if (!data.n) return data.order ? BLANK_SERIES : UNIT_SQUARE;
  const [x, y] = pair.map((column) => {
    const [low, high] = extent(data, Math.min(column, data.d - 1));
    const levels = data.order && data.levels?.[Math.min(column, data.d - 1)];
    if (levels) return [-0.6, levels.length - 0.4];
    const margin = 0.09 * (high - low) || 0.1 * Math.abs(low) || 0.5;
    return [low - margin, high + margin];
  });
  return data.order ? [0.5, data.n + 0.5, x[0], x[1]] : [x[0], x[1], y[0], y[1]];
}

/**
 * The first view for a model of one column of skewed amounts, and else nothing. It begins at 0 if that is near, and
 * leaves out the end of a long tail, which would squeeze all other rows into a few bars.
 * @param {Data} data
 * @param {Settings} settings
 * @returns {Box | undefined}
 */
export function skewedBox(data, settings) {
  if (data.d !== 1 || data.order || !isTraced(settings, data) || familyOf(settings).support === "real")
    return undefined;
  const stride = Math.ceil(data.n / SAMPLED_ROWS);
  const sorted = data.values.filter((value, row) => row % stride === 0 && !Number.isNaN(value)).sort();
  const [low, high] = extent(data, 0);
  const end = Math.min(high, 1.5 * sorted[Math.floor(BULK * sorted.length)]);
  if (!(low >= 0 && low < end / 4)) return undefined;
  const [, , bottom, top] = boxAround(data, [0, 1]);
  return [-0.03 * end, 1.05 * end, bottom, top];
}

/**
 * The first view of some points: the canvas that they were painted on, or else a box around them.
 * @param {Data} data
 * @param {[number, number]} pair
 */
export function homeBox(data, pair) {
  const box = boxAround(data, pair);
  const onCanvas = box.every((edge) => Math.abs(edge - 0.5) < 0.8) && box[1] - box[0] > 0.1;
  return data.drawn && onCanvas ? UNIT_SQUARE : box;
}

/**
 * @param {Box} box
 * @param {number[]} about The point that stays put.
 * @param {number} factor More than 1 moves closer.
 * @returns {Box}
 */
export function zoomed(box, about, factor) {
  const next = /** @type {Box} */ (box.map((edge, i) => about[i >> 1] + (edge - about[i >> 1]) / factor));
  const drawable = (/** @type {number} */ low, /** @type {number} */ high) =>
    high - low > 1e-12 * Math.max(Math.abs(low), Math.abs(high), 1e-100) && high - low < 1e100;
  return drawable(next[0], next[1]) && drawable(next[2], next[3]) ? next : box;
}

/**
 * @param {Box} box
 * @param {number} dx
 * @param {number} dy
 * @returns {Box}
 */
export const panned = (box, dx, dy) => [box[0] + dx, box[1] + dx, box[2] + dy, box[3] + dy];
