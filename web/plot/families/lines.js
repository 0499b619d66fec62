/** Regression lines with their bands. With more than two columns, those off the plot are held at their means. */
/** @import {Data} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Drawing, Handle, Layer} from "./index.js" */
import { totalWeight } from "../../state/data.js";
import { edgeOf, stroke } from "../pen.js";
import { css } from "../theme.js";

/** How near a handle may come to the plot's edge, in CSS pixels. */
const INSET = 24;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @type {WeakMap<Data, number[]>} */
const known = new WeakMap();

/** @param {Data} data */
function columnMeans(data) {
  const { values, weights, d } = data;
  const means = known.get(data) ?? new Array(d).fill(0);
  if (known.has(data)) return means;
  // Rows with gaps are left out of the fit.
  const gaps = new Set(data.gaps);
  const total = data.gaps.reduce((sum, row) => sum - (weights?.[row] ?? 1), totalWeight(data));
  for (let i = 0; i < values.length; i++) {
    const row = Math.floor(i / d);
    if (!gaps.has(row)) means[i % d] += (values[i] * (weights?.[row] ?? 1)) / total;
  }
  known.set(data, means);
  return means;
}

/**
 * The lines as y = level + slope x, where y is the response and x the other column on the plot.
 * @param {Projection} at
 * @param {Picture} picture
 */
function sliceOf(at, { data, pair, parameters }) {
  const up = pair.indexOf(data.d - 1);
  const column = pair[1 - up];
  if (up < 0 || at.histogram || column === data.d - 1) return null;
  const { intercepts = [], slopes = [] } = parameters ?? {};
  const others = data.d > 2 ? columnMeans(data) : [];
  const lines = intercepts.map((intercept, j) => ({
    level: slopes[j].reduce((sum, slope, i) => sum + (i === column ? 0 : slope * others[i]), intercept),
    slope: slopes[j][column],
  }));
  /** @type {<T>(both: T[]) => [T, T]} From x and y to across and up, or back. */
  const turned = ([a, b]) => (up ? [a, b] : [b, a]);
  /** @type {(x: number, y: number) => [number, number]} */
  const place = (x, y) => (up ? [at.x(x), at.y(y)] : [at.x(y), at.y(x)]);
  const [xs, ys] = turned([at.box.slice(0, 2), at.box.slice(2)]);
  return { lines, column, turned, place, xs, ys, pixels: turned([1 / at.scaleX, 1 / at.scaleY]) };
}

/**
 * A line's number shifts it, and its square turns it about the number.
 * @param {Projection} at
 * @param {Picture} picture
 * @returns {Handle[]}
 */
function handles(at, picture) {
  const slice = sliceOf(at, picture);
  if (!slice) return [];
  const { lines, column, turned, place, xs, ys, pixels } = slice;
  const { intercepts = [], slopes = [] } = picture.parameters ?? {};
  const [insetX, insetY] = pixels.map((pixel) => pixel * Math.min(INSET, at.height / 8));
  return lines.flatMap(({ level, slope }, j) => {
    // Handles stay on the part of the line that is in view.
    const ends = slope ? [ys[0] + insetY, ys[1] - insetY].map((y) => (y - level) / slope) : xs;
    const [low, high] = [Math.min(...ends), Math.max(...ends)].map((x) => clamp(x, xs[0] + insetX, xs[1] - insetX));
    const share = 0.2 + (0.15 * j) / lines.length;
    const [near, far] = [share, 1 - share].map((part) => clamp(xs[0] + part * (xs[1] - xs[0]), low, high));
    // A steep line can lie wholly to one side of both.
    const [pivot, tip] = near < far ? [near, far] : [low, high];
    /** @type {(point: number[], turn: number) => ReturnType<Handle["moved"]>} */
    const through = ([x, y], turn) => ({
      intercepts: intercepts.map((old, i) => (i === j ? old + y - turn * x - level : old)),
      slopes: slopes.map((row, i) => row.map((old, c) => (i === j && c === column ? turn : old))),
    });
    const height = level + slope * pivot;
    const centre = place(pivot, height);
    /** @type {Handle["moved"]} */
    const turn = (to) => {
      const [x, y] = turned(to);
      // A regression line cannot be upright.
      const run = (x < pivot ? -1 : 1) * Math.max(Math.abs(x - pivot), pixels[0]);
      return through([pivot, height], (y - height) / run);
    };
    return [
      { component: j, name: `line ${j + 1}`, centre, badge: centre, moved: (to) => through(turned(to), slope) },
      { component: j, name: `the end of line ${j + 1}`, centre: place(tip, level + slope * tip), moved: turn },
    ];
  });
}

/** @type {Layer} */
function drawNote(context, at, picture, theme) {
  const response = picture.data.columns[picture.data.d - 1];
  const words = sliceOf(at, picture)
    ? "The other columns are held at their means"
    : `To see the lines, plot ${response.slice(0, 30)}, which they predict`;
  Object.assign(context, { font: `12px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { fillStyle: css(theme.muted), strokeStyle: css(theme.paper), lineWidth: 4 });
  const spot = /** @type {const} */ ([words, at.left + at.width / 2, at.top + at.height - 12, at.width - 8]);
  context.setLineDash([]);
  context.strokeText(...spot);
  context.fillText(...spot);
}

/** @type {Layer} */
function marks(context, at, picture, theme, small) {
  const slice = sliceOf(at, picture);
  slice?.lines.forEach(({ level, slope }, j) => {
    const deviation = Math.sqrt(picture.parameters?.variances?.[j] ?? 0);
    const edge = (/** @type {number} */ deviations) =>
      slice.xs.map((x) => slice.place(x, level + slope * x + deviations * deviation));
    const trace = (/** @type {[number, number][]} */ corners) => {
      context.beginPath();
      for (const corner of corners) context.lineTo(...corner);
    };
    trace([...edge(2), ...edge(-2).reverse()]);
    context.fillStyle = css(theme.colors[j], small ? 0.2 : 0.11);
    context.fill();
    for (const side of small ? [] : [2, -2]) {
      trace(edge(side));
      stroke(context, css(edgeOf(theme, j), 0.6), 1);
    }
    trace(edge(0));
    if (!small) stroke(context, css(theme.paper, 0.7), 4);
    stroke(context, css(edgeOf(theme, j)), small ? 1.25 : 2);
  });
  if (picture.data.d > 2 && !small) drawNote(context, at, picture, theme, small);
}

/** @type {Drawing} */
const LINES = { handles, marks };

export default () => LINES;
