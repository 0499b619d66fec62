/** The rows of a time plot: their dots, and the thread that joins them. Of very many rows only some are drawn. */
/** @import {Data, Order} from "../../state/types.js" */
/** @import {Dots} from "../families/index.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */
/** @import {SeriesLayer} from "./index.js" */
/** @import {Pane, TimePlot} from "./layout.js" */
import { stroke } from "../pen.js";
import { rowColors, sharesOf } from "../row-colors.js";
import { css } from "../theme.js";
import { firstFrom } from "./axes.js";
import { within } from "./layout.js";

const MOST_DOTS = 40_000;
/** How many rows stand for a block of them, when there are more than that. */
const KEPT = 16;
/** The thread is drawn while a step is at least so many pixels wide. */
const THREADED = 0.6;
const MOST_ON_A_TRACK = 2_500;

/** @type {WeakMap<Data, Map<string, Int32Array>>} */
const samples = new WeakMap();

/**
 * Chooses the rows that stand for each block of a column: evenly spaced ones, and its lowest and highest, so that no
 * outlier is lost.
 * @param {Data} data
 * @param {number} column
 * @param {number} block
 */
function sampleOf(data, column, block) {
  const known = samples.get(data) ?? new Map();
  samples.set(data, known);
  const key = `${column} ${block}`;
  if (known.has(key)) return /** @type {Int32Array} */ (known.get(key));
  const { values, n, d } = data;
  const rows = new Int32Array(Math.ceil(n / block) * KEPT);
  for (let first = 0, i = 0; first < n; first += block) {
    const end = Math.min(n, first + block);
    let [lowest, highest, low, high] = [first, first, Infinity, -Infinity];
    for (let row = first; row < end; row++) {
      const value = values[row * d + column];
      if (value < low) [low, lowest] = [value, row];
      if (value > high) [high, highest] = [value, row];
    }
    for (let step = 0; step < KEPT - 2; step++) rows[i++] = first + Math.floor((step * (end - first)) / (KEPT - 2));
    rows[i++] = lowest;
    rows[i++] = highest;
  }
  known.set(key, rows);
  return rows;
}

/** @type {(at: TimePlot, pane: Pane, data: Data) => Int32Array} */
function rowsToDraw(at, pane, data) {
  const [first, end] = at.rows;
  if (end - first <= MOST_DOTS) return new Int32Array(end - first).map((_, i) => first + i);
  const block = 2 ** Math.ceil(Math.log2((KEPT * (end - first)) / MOST_DOTS));
  return sampleOf(data, pane.pair[1], block).subarray(Math.floor(first / block) * KEPT, Math.ceil(end / block) * KEPT);
}

/** @type {(at: TimePlot) => number} */
export function radiusOf({ width, height, rows, scaleX }) {
  const side = Math.sqrt(width * height);
  return Math.max(
    0.6,
    Math.min(0.7 + side / 180, (0.17 * side) / Math.sqrt(rows[1] - rows[0] + 1), 1.7 + scaleX / 2.5, 4.6),
  );
}

/** @type {(picture: Picture, theme: Theme) => (row: number) => number} An edit moves no row, so old colours still apply. */
function colorsOf(picture, theme) {
  const { data, sweep, settings } = picture;
  const shares = sharesOf(picture);
  if (!sweep || picture.colouring !== "fit")
    return rowColors(shares?.data.lineage === data.lineage ? shares.data : data, shares, theme);
  const [passed, ahead] = [sweep.values, sweep.ahead].map((values) =>
    rowColors(data, values && { data, k: settings.k, values }, theme),
  );
  return (row) => (row < sweep.front === sweep.direction > 0 ? passed : ahead)(row);
}

/** @type {(at: TimePlot, picture: Picture, theme: Theme) => Dots[]} */
export function dotsOf(at, picture, theme) {
  const { data } = picture;
  const { values, d } = data;
  const colorOf = colorsOf(picture, theme);
  return at.panes.map((pane) => {
    const rows = rowsToDraw(at, pane, data);
    const isPlane = pane === at.plane;
    const [across, up] = pane.pair;
    const places = new Float32Array(2 * rows.length);
    const colors = new Int32Array(rows.length);
    let count = 0;
    for (const row of rows) {
      const x = pane.x(isPlane ? values[row * d + across] : row + 1);
      const y = pane.y(values[row * d + up]);
      if (!(x >= pane.left && x <= pane.right && y >= pane.top && y <= pane.bottom)) continue;
      places[2 * count] = x;
      places[2 * count + 1] = y;
      colors[count++] = colorOf(row);
    }
    const opacity = rows.length > 20_000 ? 0.6 : 0.95;
    return { places, colors: colors.subarray(0, count), radius: radiusOf(at), opacity };
  });
}

/** @type {SeriesLayer} It breaks at a missing value and between sequences. In the plane it is the track. */
export function drawThread(context, at, { data }, theme, small) {
  const { starts } = /** @type {Order} */ (data.order);
  const [first, end] = [Math.max(0, at.rows[0] - 1), Math.min(data.n, at.rows[1] + 1)];
  for (const pane of at.panes) {
    if (pane === at.plane ? end - first > MOST_ON_A_TRACK : at.scaleX < THREADED) continue;
    within(context, pane, () => {
      context.beginPath();
      let next = firstFrom(starts, first);
      let joins = false;
      for (let row = first; row < end; row++) {
        const [x, y] = at.placeRow(pane, data, row);
        if (row === starts[next]) {
          joins = false;
          next++;
        }
        const isThere = !Number.isNaN(x + y);
        if (isThere) context[joins ? "lineTo" : "moveTo"](x, y);
        joins = isThere;
      }
      stroke(context, css(theme.ink, Math.min(0.26, 0.09 + at.scaleX / 40)), small ? 0.5 : 1);
    });
  }
}
