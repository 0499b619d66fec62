/** Lays a line chart out as marks. It is a pure function of the numbers, the size and the theme. */
/** @import {ScaleContinuousNumeric} from "d3-scale" */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Area, Mark} from "./marks.js" */
import { extent, tickStep, ticks } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";
import { significant } from "../../state/format.js";
import { counted } from "../../state/numerals.js";
import { axisMarks, tickLabel } from "./axes.js";
import { circle } from "./marks.js";

/**
 * @typedef {object} Series
 * @property {(number | null)[]} values A null breaks the line.
 * @property {string} color
 * @property {number} [width]
 * @property {boolean} [leaves] Whether its last step leaves the chart: for infinity, or on a log scale for zero.
 *
 * @typedef {object} Lines
 * @property {number[]} x Whole numbers that never fall, such as iterations.
 * @property {Series[]} series
 * @property {[number, number]} xRange
 * @property {[number, number]} [yRange] By default that of all the values. A margin is added.
 * @property {boolean} [log]
 * @property {boolean} [headroom] Whether to keep room for a line that leaves, though none of these does.
 * @property {boolean} [dots] By default, short lines have them.
 * @property {[number, number]} [tickCounts] Roughly, on each axis. By default, as many as fit.
 * @property {(value: number, step: number) => string} [format] A tick's label. `step` is the distance between ticks.
 * @property {number} [gutter] Room for labels of so many characters, to line up with another chart.
 * @property {number} [rightMargin]
 *
 * @typedef {Area & {toX: ScaleContinuousNumeric<number, number>, toY: (y: number) => number, marks: Mark[]}} Layout
 */

const MOST_DOTS = 30;
/** The room for a line that leaves, as a share of the other values' range. */
const HEADROOM = 0.6;

/**
 * The chart with its axes.
 * @param {Lines} lines
 * @param {{width: number, height: number}} size
 * @param {Theme} theme
 * @returns {Layout}
 */
export function layOut(lines, { width, height }, theme) {
  const { xRange, log, tickCounts, format = tickLabel, gutter = 4, rightMargin = 19 } = lines;
  const [top, bottom] = [8, Math.max(8, height - 18)];
  const yLimits = limitsOf(lines);
  const yCount = tickCounts?.[1] ?? Math.max(2, (bottom - top) / 28);
  const blank = !lines.yRange && lines.series.every(({ values }) => values.every((value) => value === null));
  const ys = blank ? [] : log ? decades(yLimits) : ticks(...yLimits, yCount);
  const step = tickStep(...yLimits, yCount);
  const labels = ys.map((y) => (log ? significant(y, 1) : format(y, step)));
  const left = 8 + 6.2 * Math.max(gutter, ...labels.map((label) => label.length));
  const right = Math.max(left, width - rightMargin);
  const xs = ticks(...xRange, Math.min(xRange[1] - xRange[0], tickCounts?.[0] ?? (right - left) / 56));
  const layout = layOutLines(lines, { left, top, right, bottom }, yLimits);
  const { toX, toY, marks } = layout;
  const xTicks = xs.map((x) => ({ at: toX(x), text: counted(x) }));
  const yTicks = ys.map((y, i) => ({ at: toY(y), text: labels[i] }));
  marks.unshift(...axisMarks(layout, xTicks, yTicks, theme, { size: 10 }));
  return layout;
}

/**
 * The lines alone, filling an area.
 * @param {Lines} lines
 * @param {Area} area
 * @returns {Layout}
 */
export function layOutLines(lines, area, yLimits = limitsOf(lines)) {
  const { x, series, xRange, log, dots = x.length <= MOST_DOTS } = lines;
  const { left, top, right, bottom } = area;
  const toX = scaleLinear(xRange, [left, right]);
  const scaleY = (log ? scaleLog : scaleLinear)(yLimits, [bottom, top]);
  // Browsers drop a path whose coordinates are huge.
  const toY = (/** @type {number} */ value) => Math.max(-1e5, Math.min(1e5, scaleY(value)));
  const xs = x.map((at) => toX(at));
  const clip = { left: left - 3, top: top - 1, right: right + 3, bottom: bottom + 1 };
  const marks = series.flatMap(({ values, color, width = 1.75, leaves }) => {
    const ys = (leaves ? values.slice(0, -1) : values).map((value) => (value === null ? null : toY(value)));
    /** @type {Mark[]} */
    const own = [{ path: trace(xs, ys), stroke: color, width, clip }];
    if (dots) own.push({ path: ys.map((y, i) => (y === null ? "" : circle(xs[i], y, 2))).join(""), fill: color, clip });
    const last = ys.at(-1);
    if (!leaves || typeof last !== "number") return own;
    const [from, to] = xs.slice(ys.length - 1);
    const limit = log ? { text: "0", y: bottom - 2, size: 11 } : { text: "∞", y: top + 4, size: 14 };
    return own.concat(
      { path: `M${from} ${last}L${to} ${log ? bottom : top}`, stroke: color, width, dash: [3, 2], name: "leaving" },
      { ...limit, x: to + 2 * width, fill: color, weight: 600 },
    );
  });
  return { ...area, toX, toY, marks };
}

/**
 * @param {Lines} lines
 * @returns {[number, number]} The values at the bottom and the top of the chart.
 */
function limitsOf({ series, yRange, log, headroom = series.some(({ leaves }) => leaves) }) {
  const [low, high] = yRange ?? rangeOf(series.flatMap(({ values }) => values)) ?? [1, 1];
  const room = headroom ? HEADROOM : 0;
  const powerBelow = (/** @type {number} */ value) => 10 ** Math.floor(Math.log10(value));
  if (log) return [powerBelow(low * (low / high) ** room), powerBelow(10 * high)];
  const margin = Math.max(0.08 * (high - low), 1e-9 * Math.abs(high)) * (high > low ? 1 : 1e7) || 1;
  return [low - margin, high + margin + room * (high - low)];
}

/**
 * @param {(number | null | undefined)[]} values
 * @returns {[number, number] | undefined} The least and the greatest, if there are any.
 */
export function rangeOf(values) {
  const range = extent(values, (value) => value);
  return range[0] === undefined ? undefined : range;
}

/** At most five powers of ten, from the top down. @param {number[]} limits */
function decades(limits) {
  const [first, last] = limits.map((value) => Math.round(Math.log10(value)));
  const stride = Math.ceil((last - first) / 4);
  return Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, i) => 10 ** (last - i * stride));
}

/**
 * A line as an SVG path. Of the points within a pixel's width, it keeps the first, the highest, the lowest and the last.
 * @param {number[]} xs
 * @param {(number | null)[]} ys
 */
function trace(xs, ys) {
  let path = "";
  for (let i = 0; i < ys.length; i++) {
    const [first, y] = [i, ys[i]];
    if (y === null) continue;
    while (typeof ys[i + 1] === "number" && xs[i + 1] - xs[first] < 1) i++;
    path += `${typeof ys[first - 1] === "number" ? "L" : "M"}${xs[first].toFixed(1)} ${y.toFixed(1)}`;
    if (i === first) continue;
    const extremes = rangeOf(ys.slice(first, i + 1)) ?? [];
    path += `${extremes.map((extreme) => `V${extreme.toFixed(1)}`).join("")}L${xs[i].toFixed(1)} ${ys[i]?.toFixed(1)}`;
  }
  return path;
}
