/** Regression lines with their bands. */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Drawing, Handle, Layer} from "./index.js" */
import { drawBand, drawNote, responsePlane } from "./response.js";

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * The lines as y = level + slope x, where y is the response and x the other column on the plot.
 * @param {Projection} at
 * @param {Picture} picture
 */
function sliceOf(at, picture) {
  const plane = responsePlane(at, picture);
  if (!plane) return null;
  const { column, others } = plane;
  const { intercepts = [], slopes = [] } = picture.parameters ?? {};
  const lines = intercepts.map((intercept, j) => ({
    level: slopes[j].reduce((sum, slope, i) => sum + (i === column ? 0 : slope * others[i]), intercept),
    slope: slopes[j][column],
  }));
  return { lines, ...plane };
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
  const [insetX, insetY] = slice.insets;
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
function marks(context, at, picture, theme, small) {
  const slice = sliceOf(at, picture);
  slice?.lines.forEach(({ level, slope }, j) => {
    const deviation = Math.sqrt(picture.parameters?.variances?.[j] ?? 0);
    drawBand(context, theme, j, small, (deviations) =>
      slice.xs.map((x) => slice.place(x, level + slope * x + deviations * deviation)),
    );
  });
  if (picture.data.d > 2 && !small) drawNote(context, at, picture, theme, "lines");
}

/** @type {Drawing} */
const LINES = { handles, marks };

export default () => LINES;
