/** The curves of small neural networks, as Python traces them, with their bands. */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Drawing, Handle, Layer} from "./index.js" */
import { extent } from "../../state/data.js";
import { parametersOf } from "../../state/families.js";
import { drawBand, drawNote, responsePlane } from "./response.js";

/** @typedef {NonNullable<ReturnType<typeof responsePlane>>} Plane */

/** The distance between the places at which a curve's number may sit, in CSS pixels. */
const STRIDE = 3;
/** Rows that are enough to find where the data end. */
const SAMPLE_ROWS = 5000;
/** The opacity of a curve beyond the data, where it is only a guess. */
const FAINT = 0.3;

/**
 * Reads a curve between its knots. Beyond the outermost it is level.
 * @type {(along: number[], heights: number[], x: number) => number}
 */
export function heightAt(along, heights, x) {
  const next = along.findIndex((knot) => knot > x);
  if (next <= 0) return heights[next === 0 ? 0 : heights.length - 1];
  const share = (x - along[next - 1]) / (along[next] - along[next - 1]);
  return heights[next - 1] + share * (heights[next] - heights[next - 1]);
}

/**
 * Gives each curve that Python has traced for this plot, with the offset at which it has those heights.
 * @param {Picture} picture
 * @returns {{knots: number[], offset: number, height: (x: number) => number}[]}
 */
function curvesOf({ densities, parameters, pair, plane }) {
  const { columns, along = [], heights = [], offsets = [] } = densities ?? {};
  if (!parameters || plane || String(columns) !== String(pair)) return [];
  // A start that is being dragged is newer than Python's curves, and differs from them only in its offsets.
  const dragged = "iteration" in parameters ? undefined : parameters.offsets;
  return heights.map((own, j) => {
    const offset = dragged?.[j] ?? offsets[j];
    return { knots: along, offset, height: (x) => heightAt(along, own, x) + offset - offsets[j] };
  });
}

/** @type {(plane: Plane, picture: Picture) => number[]} The stretch of x that is in view and has rows. */
function amongRows({ xs, column }, { data }) {
  return extent(data, column, SAMPLE_ROWS).map((end) => Math.max(xs[0], Math.min(xs[1], end)));
}

/** @type {(plane: Plane) => number[]} Values of x, from edge to edge of the plot. */
function across({ xs: [low, high], pixels }) {
  const count = Math.ceil(Math.max(1, (high - low) / pixels[0] / STRIDE));
  return Array.from({ length: count + 1 }, (_, i) => low + ((high - low) * i) / count);
}

/**
 * A curve's number shifts it up and down. It sits on the part that is in view, as near to its own place as it can.
 * @param {Projection} at
 * @param {Picture} picture
 * @returns {Handle[]}
 */
function handles(at, picture) {
  const plane = responsePlane(at, picture);
  const { parameters } = picture;
  if (!plane || !parameters) return [];
  const { xs, ys, insets, place, turned } = plane;
  const { offsets = [] } = parameters;
  const { weights, noise_weight, ...networks } = parametersOf(parameters);
  const inside = across(plane).filter((x) => x > xs[0] + insets[0] && x < xs[1] - insets[0]);
  const [bottom, top] = [ys[0] + insets[1], ys[1] - insets[1]];
  const rows = amongRows(plane, picture);
  const [first, last] = rows[1] - rows[0] > 4 * insets[0] ? rows : xs;
  return curvesOf(picture).map(({ offset, height: curve }, j) => {
    const wanted = first + (0.15 + (0.5 * j) / Math.max(1, offsets.length - 1)) * (last - first);
    const nearestFirst = [wanted, ...inside.toSorted((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))];
    const x = nearestFirst.find((it) => curve(it) > bottom && curve(it) < top) ?? wanted;
    const y = Math.max(bottom, Math.min(top, curve(x)));
    /** @type {Handle["moved"]} */
    const moved = (to) => {
      const [toX, toY] = turned(to);
      return { ...networks, offsets: offsets.with(j, offset + toY - curve(toX)) };
    };
    return { component: j, name: `curve ${j + 1}`, centre: place(x, y), badge: place(x, y), moved };
  });
}

/** @type {Layer} */
function marks(context, at, picture, theme, small) {
  const plane = responsePlane(at, picture);
  if (plane) {
    const [first, last] = amongRows(plane, picture);
    const stretches = [
      { ends: [plane.xs[0], first], opacity: FAINT },
      { ends: [last, plane.xs[1]], opacity: FAINT },
      { ends: [first, last], opacity: 1 },
    ];
    // A network can reach any height beyond its rows, and a canvas draws nothing of a path that is too long.
    const [low, high] = plane.ys;
    const near = (/** @type {number} */ y) => Math.max(low - 9 * (high - low), Math.min(high + 9 * (high - low), y));
    const curves = curvesOf(picture);
    for (const { ends, opacity } of stretches.filter(({ ends }) => ends[0] < ends[1])) {
      context.globalAlpha = opacity;
      for (const [j, { knots, height }] of curves.entries()) {
        const xs = [ends[0], ...knots.filter((x) => x > ends[0] && x < ends[1]), ends[1]];
        const heights = xs.map(height);
        const sigma = picture.parameters?.sigmas?.[j] ?? 0;
        drawBand(context, theme, j, small, (deviations) =>
          xs.map((x, i) => plane.place(x, near(heights[i] + deviations * sigma))),
        );
      }
    }
  }
  if (picture.data.d > 2 && !small) drawNote(context, at, picture, theme, "curves");
}

/** @type {Drawing} */
const CURVES = { handles, marks };

export default () => CURVES;
