/** The curves of small neural networks, with their bands. */
/** @import {Start} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Drawing, Handle, Layer} from "./index.js" */
import { extent } from "../../state/data.js";
import { parametersOf } from "../../state/families.js";
import { drawBand, drawNote, responsePlane } from "./response.js";

/** @typedef {NonNullable<ReturnType<typeof responsePlane>>} Plane */

/** The distance between the corners of a curve, in CSS pixels. */
const STRIDE = 3;
/** Rows that are enough to find where the data end. */
const SAMPLE_ROWS = 5000;
/** The opacity of a curve beyond the data, where it is only a guess. */
const FAINT = 0.3;

/**
 * One network's output for a row of predictors.
 * @param {Start} parameters
 * @param {number} j
 * @param {number[]} row
 */
export function output({ offsets = [], output_weights = [], input_weights = [], biases = [] }, j, row) {
  return biases[j].reduce((sum, bias, unit) => {
    const input = input_weights[j].reduce((total, weights, column) => total + weights[unit] * row[column], bias);
    return sum + output_weights[j][unit] * Math.tanh(input);
  }, offsets[j]);
}

/**
 * Gives component j's height at any x. Halfway between two networks' weights lies a curve that is like neither, so a
 * glide mixes their heights instead.
 * @param {Plane} plane
 * @param {Picture} picture
 * @param {number} j
 */
function curveOf({ column, others }, { parameters, data }, j) {
  const shown = /** @type {Start & {mixed?: [number, Start][]}} */ (parameters);
  const usable = shown.mixed?.filter(([, it]) => it.input_weights?.[j]?.length === data.d - 1);
  const parts = usable?.length ? usable : [/** @type {const} */ ([1, shown])];
  const total = parts.reduce((sum, [share]) => sum + share, 0) || 1;
  const row = [...others];
  return (/** @type {number} */ x) => {
    row[column] = x;
    return parts.reduce((sum, [share, it]) => sum + share * output(it, j, row), 0) / total;
  };
}

/** @type {(plane: Plane, picture: Picture) => number[]} The stretch of x that is in view and has rows. */
function amongRows({ xs, column }, { data }) {
  return extent(data, column, SAMPLE_ROWS).map((end) => Math.max(xs[0], Math.min(xs[1], end)));
}

/** @type {(plane: Plane, stretch?: number[]) => number[]} Values of x, by default from edge to edge of the plot. */
function across({ xs, pixels }, [low, high] = xs) {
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
  return offsets.map((_, j) => {
    const curve = curveOf(plane, picture, j);
    const wanted = first + (0.15 + (0.5 * j) / Math.max(1, offsets.length - 1)) * (last - first);
    const nearestFirst = [wanted, ...inside.toSorted((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))];
    const x = nearestFirst.find((it) => curve(it) > bottom && curve(it) < top) ?? wanted;
    const y = Math.max(bottom, Math.min(top, curve(x)));
    /** @type {Handle["moved"]} */
    const moved = (to) => {
      const [toX, toY] = turned(to);
      return { ...networks, offsets: offsets.with(j, offsets[j] + toY - curve(toX)) };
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
    for (const { ends, opacity } of stretches) {
      const xs = across(plane, ends);
      context.globalAlpha = opacity;
      for (const [j, sigma] of ends[0] < ends[1] ? (picture.parameters?.sigmas ?? []).entries() : []) {
        const heights = xs.map(curveOf(plane, picture, j));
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
