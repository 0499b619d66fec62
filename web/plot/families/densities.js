/** Any family, from the densities that Python traces: curves or stems over a histogram, and else contours. */
/** @import {Picture} from "../picture.js" */
/** @import {Histogram} from "../histogram.js" */
/** @import {Chooser, Drawing, Layer} from "./index.js" */
import { contours } from "d3-contour";
import { totalWeight } from "../../state/data.js";
import { familyOf } from "../../state/families.js";
import { plural } from "../../state/format.js";
import { edgeOf, stroke, traceCircle } from "../pen.js";
import { css } from "../theme.js";
import { drawBells, drawContour, meanHandles } from "./gaussian.js";
import { drawDiscs, projectCounts } from "./tallies.js";

/** @typedef {number[][]} Curve Two lists: rising values, and the log density at each. */

const SAMPLES_IN_A_BAR = 32;

/** @type {(picture: Picture) => Curve[][]} None while those of other columns are all there is. */
const curvesOf = ({ densities, data, pair }) =>
  densities && (data.d === 1 || String(densities.columns) === String(pair)) ? densities.curves : [];

/** @type {(values: number[], place: number) => number} The value at a place between two indices. */
function valueAt(values, place) {
  const inside = Math.min(Math.max(place, 0), values.length - 1);
  const below = Math.min(Math.floor(inside), values.length - 2);
  return values[below] + (inside - below) * (values[below + 1] - values[below]);
}

/** @type {(curve: Curve, x: number) => number} */
export function densityAt([knots, logs], x) {
  const above = knots.findIndex((knot) => knot >= x);
  if (above <= 0) return x === knots[0] ? Math.exp(logs[0]) : 0;
  return Math.exp(valueAt(logs, above - (knots[above] - x) / (knots[above] - knots[above - 1])));
}

/** @type {(curve: Curve, first: number, last: number) => number} Of a count from first to last. A wide range is sampled. */
export function probabilityOf(curve, first, last) {
  const [knots] = curve;
  const low = Math.max(first, Math.ceil(knots[0]));
  const counts = Math.min(last, Math.floor(knots[knots.length - 1])) - low + 1;
  const samples = Math.min(counts, SAMPLES_IN_A_BAR);
  let sum = 0;
  for (let i = 0; i < samples; i++) sum += densityAt(curve, low - 0.5 + ((i + 0.5) * counts) / samples);
  return samples > 0 ? (sum * counts) / samples : 0;
}

/** @type {Layer} */
function drawCurves(context, at, picture, theme, small) {
  const { weights = [], means = [] } = picture.densities ?? {};
  const total = totalWeight(picture.data);
  const bells = curvesOf(picture).map(([curve], j) => ({
    count: weights[j] * total,
    mean: means[j][0],
    from: curve[0][0],
    density: (/** @type {number} */ x) => densityAt(curve, x),
  }));
  if (bells.length) drawBells(context, at, picture, theme, small, bells);
}

/** @type {WeakMap<Histogram, number>} */
const rowsBeyond = new WeakMap();

/** @type {Layer} The first view may leave out the end of a long tail, and must not hide that it does. */
function drawTailNote(context, at, { data }, theme, small) {
  if (small || !at.histogram) return;
  const rows = rowsBeyond.get(at.histogram) ?? data.values.filter((value) => value > at.box[1]).length;
  rowsBeyond.set(at.histogram, rows);
  if (!rows) return;
  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "right", textBaseline: "middle" });
  context.fillStyle = css(theme.muted);
  context.fillText(`${plural(rows, "more row")} →`, at.left + at.width - 6, at.y(0) - 30);
}

/** @type {Layer} In each bar, a stem for the rows that each component expects there. A line joins their sums. */
function drawStems(context, at, picture, theme, small) {
  const { low, width, counts } = /** @type {Histogram} */ (at.histogram);
  const { weights = [] } = picture.densities ?? {};
  const total = totalWeight(picture.data);
  const firsts = Array.from(counts, (_, bar) => Math.round(low + 0.5 + bar * width)).filter((it) => it + width > 0);
  const stems = curvesOf(picture).map(([curve], j) =>
    firsts.map((first) => total * weights[j] * probabilityOf(curve, first, first + width - 1)),
  );
  if (!stems.length) return;
  const middles = firsts.map((first) => at.x(first + (width - 1) / 2));
  const topOf = (/** @type {number} */ height) => Math.max(-1e4, at.y(height));
  context.beginPath();
  for (const [bar, x] of middles.entries()) context.lineTo(x, topOf(stems.reduce((sum, it) => sum + it[bar], 0)));
  stroke(context, css(theme.ink, 0.7), small ? 0.5 : 1);

  const gap = Math.min(7, (0.8 * width * at.scaleX) / stems.length);
  const radius = Math.min(3, Math.max(1.5, gap / 2));
  for (const [j, heights] of stems.entries()) {
    const color = css(edgeOf(theme, j));
    const shift = (j - (stems.length - 1) / 2) * gap;
    const tips = heights.flatMap((it, bar) => (it * at.scaleY < 1 ? [] : [[middles[bar] + shift, topOf(it)]]));
    context.beginPath();
    for (const [x, y] of tips) {
      context.moveTo(x, at.y(0));
      context.lineTo(x, y);
    }
    stroke(context, color, small ? 0.75 : radius / 2);
    context.fillStyle = color;
    for (const tip of small ? [] : tips) {
      traceCircle(context, tip, radius);
      context.fill();
    }
  }
}

/** @type {Layer} They hold as much of each component as a Gaussian's two ellipses do. */
function drawContours(context, at, picture, theme, small) {
  for (const [j, [[xs, across], [ys, up]]] of curvesOf(picture).entries()) {
    const heights = up.flatMap((log) => across.map((other) => log + other));
    const finder = contours().size([xs.length, ys.length]);
    drawContour(context, theme, j, small, (deviations) => {
      const level = Number(picture.densities?.levels[j][deviations - 1]);
      context.beginPath();
      for (const ring of finder.contour(heights, level).coordinates.flat()) {
        for (const [i, [x, y]] of ring.entries())
          context[i ? "lineTo" : "moveTo"](at.x(valueAt(xs, x - 0.5)), at.y(valueAt(ys, y - 0.5)));
      }
    });
  }
}

/** @type {Layer} The same contours, of a density that is no product of its columns', from its heights on a grid. */
function drawSurfaces(context, at, { densities, pair }, theme, small) {
  for (const [j, [[left, right, bottom, top], heights]] of (densities?.surfaces ?? []).entries()) {
    const side = Math.sqrt(heights.length);
    const finder = contours().size([side, side]);
    const along = (/** @type {number} */ place) => Math.min(Math.max((place - 0.5) / (side - 1), 0), 1);
    drawContour(context, theme, j, small, (deviations) => {
      context.beginPath();
      for (const ring of finder.contour(heights, Number(densities?.levels[j][deviations - 1])).coordinates.flat()) {
        for (const [i, [x, y]] of ring.entries()) {
          const point = [left + (right - left) * along(x), bottom + (top - bottom) * along(y)];
          context[i ? "lineTo" : "moveTo"](at.x(point[pair[0]]), at.y(point[pair[1]]));
        }
      }
    });
  }
}

/** @type {Drawing["handles"]} The means of a start that is being dragged are newer than Python's. */
function handles(at, picture) {
  const means = picture.parameters?.means ?? picture.densities?.means;
  return meanHandles(at, { ...picture, parameters: { means } });
}

/** @type {(...layers: Layer[]) => Layer} */
const inTurn =
  (...layers) =>
  (...given) => {
    for (const layer of layers) layer(...given);
  };

/** @type {Record<string, Drawing>} */
const DRAWINGS = {
  curves: { handles, marks: inTurn(drawCurves, drawTailNote) },
  stems: { handles, marks: inTurn(drawStems, drawTailNote), project: projectCounts },
  contours: { handles, marks: inTurn(drawContours, drawSurfaces) },
  contoursOfCounts: { handles, marks: inTurn(drawDiscs, drawContours) },
};

/** @type {Chooser} */
export default function choose({ d }, settings) {
  if (familyOf(settings).discrete) return d === 1 ? DRAWINGS.stems : DRAWINGS.contoursOfCounts;
  return d === 1 ? DRAWINGS.curves : DRAWINGS.contours;
}
