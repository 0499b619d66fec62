/** What the drawings of regressions share. With more than two columns, those off the plot are held at their means. */
/** @import {Data} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Theme} from "../theme.js" */
import { totalWeight } from "../../state/data.js";
import { edgeOf, stroke } from "../pen.js";
import { css } from "../theme.js";

/** How near a handle may come to the plot's edge, in CSS pixels. */
const INSET = 24;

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
 * The plot as y against x, where y is the response and x the other column on it. Null if it lacks the response.
 * @param {Projection} at
 * @param {Picture} picture
 */
export function responsePlane(at, { data, pair }) {
  const up = pair.indexOf(data.d - 1);
  const column = pair[1 - up];
  if (up < 0 || at.histogram || column === data.d - 1) return null;
  /** @type {<T>(both: T[]) => [T, T]} From x and y to across and up, or back. */
  const turned = ([a, b]) => (up ? [a, b] : [b, a]);
  /** @type {(x: number, y: number) => [number, number]} */
  const place = (x, y) => (up ? [at.x(x), at.y(y)] : [at.x(y), at.y(x)]);
  const [xs, ys] = turned([at.box.slice(0, 2), at.box.slice(2)]);
  const pixels = turned([1 / at.scaleX, 1 / at.scaleY]);
  const insets = pixels.map((pixel) => pixel * Math.min(INSET, at.height / 8));
  return { column, others: data.d > 2 ? columnMeans(data) : [], turned, place, xs, ys, pixels, insets };
}

/**
 * Draws a component's mean, in a band of two deviations on either side.
 * @param {CanvasRenderingContext2D} context
 * @param {Theme} theme
 * @param {number} j
 * @param {boolean} small
 * @param {(deviations: number) => [number, number][]} edge The corners of the path at so many deviations from the mean.
 */
export function drawBand(context, theme, j, small, edge) {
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
}

/**
 * Says what has become of the columns that are not on the plot.
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {string} components What they are called, such as "lines".
 */
export function drawNote(context, at, picture, theme, components) {
  const response = picture.data.columns[picture.data.d - 1];
  const words = responsePlane(at, picture)
    ? "The other columns are held at their means"
    : `To see the ${components}, plot ${response.slice(0, 30)}, which they predict`;
  Object.assign(context, { font: `12px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { fillStyle: css(theme.muted), strokeStyle: css(theme.paper), lineWidth: 4 });
  const spot = /** @type {const} */ ([words, at.left + at.width / 2, at.top + at.height - 12, at.width - 8]);
  context.setLineDash([]);
  context.strokeText(...spot);
  context.fillText(...spot);
}
