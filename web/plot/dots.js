/** How the rows look as dots. `points.js` stamps them into pixels, and `vector/plot.js` writes them as SVG. */
/** @import {Picture} from "./picture.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Rgb, Theme} from "./theme.js" */
import { rowOf, totalWeight } from "../state/data.js";
import { groupsOf } from "../state/groups.js";
import { pack, rowColors, sharesOf } from "./row-colors.js";
import { mix } from "./theme.js";

export const LEAST_RADIUS = 0.5;
export const RIM_OPACITY = 0.86;
/** A pixel's dot has an edge of its own colour with this share of ink, or a white one would vanish on the paper. */
const INK_IN_EDGE = 0.25;

/** The radii of weighted dots, as multiples of the usual one. A dot's area follows its weight, within these limits. */
const SIZES = Array.from({ length: 17 }, (_, step) => 0.4 + step / 8);

/** @param {number} weight As a multiple of the usual one. */
const sizeOf = (weight) => Math.max(0, Math.min(SIZES.length - 1, Math.round(8 * (Math.sqrt(weight) - SIZES[0]))));

/** The true groups take turns at a disc, a triangle, a square, a triangle on its tip and a diamond: sides, and a turn. */
const SHAPES = [
  [0, 0],
  [3, -90],
  [4, 45],
  [3, 90],
  [4, 0],
];

/**
 * The corners of a group's shape about its centre, with the area of a disc of this radius. A disc has none.
 * @param {number} group
 * @param {number} radius
 */
export function cornersOf(group, radius) {
  const [sides, turn] = SHAPES[group % SHAPES.length];
  const sector = (2 * Math.PI) / sides;
  const reach = radius * Math.sqrt(sector / Math.sin(sector));
  const angles = Array.from({ length: sides }, (_, i) => (turn * Math.PI) / 180 + i * sector);
  return angles.map((angle) => [reach * Math.cos(angle), reach * Math.sin(angle)]);
}

/**
 * The radius of a dot in CSS pixels: smaller when there are many, or little room.
 * @param {number} n
 * @param {Projection} at
 */
export function dotRadius(n, at) {
  const side = Math.sqrt(at.width * at.height);
  return Math.max(LEAST_RADIUS, Math.min(0.7 + side / 210, (0.2 * side) / Math.sqrt(n + 1), 4.6));
}

/** @param {number} radius Returns the width of the edge of paper round such a dot. */
export const rimOf = (radius) => (radius > 1.8 ? 0.9 : 0);

/**
 * With one column, the golden ratio spreads the rows evenly over the strip under the bars.
 * @type {(row: number, strip: number) => number}
 */
export const heightOnStrip = (row, strip) => strip * (0.22 + 0.56 * ((row * 0.618034) % 1));

/** After the eraser the rows have moved up, and their influence has yet to come. @param {Picture} picture */
export const influenceOf = ({ data, responsibilities }) =>
  responsibilities?.data.values.buffer === data.values.buffer ? responsibilities.influence : undefined;

/**
 * `kinds` are the sizes and shapes that occur, and `kindOf` gives a row's. `rim` is the width of an edge, which is
 * of paper unless there is an `edgeOf`.
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 */
export function dotsOf(at, picture, theme) {
  const { data, colouring } = picture;
  const usualRadius = dotRadius(data.n, at);
  // With one column the bars show the weights.
  const weights = data.d > 1 ? data.weights : null;
  const influence = influenceOf(picture);
  const usualWeight = weights ? totalWeight(data) / data.n : 1;
  const pixelOf = (/** @type {number} */ row) => /** @type {Rgb} */ (rowOf(picture.plane?.data ?? data, row));
  const own = colouring === "own" && {
    rim: 0.7,
    colorOf: (/** @type {number} */ row) => pack(pixelOf(row)),
    edgeOf: (/** @type {number} */ row) => pack(mix(pixelOf(row), theme.ink, INK_IN_EDGE)),
  };
  const rim = rimOf(usualRadius);
  const groups = colouring === "truth" && rim ? groupsOf(data) : null;
  const radii = (weights || influence ? SIZES : [1]).map((size) => Math.max(LEAST_RADIUS, size * usualRadius));
  const shapes = groups ? SHAPES : [SHAPES[0]];
  return {
    rim,
    opacity: data.n > 200_000 ? 0.4 : data.n > 20_000 ? 0.7 : 0.95,
    colorOf: rowColors(data, sharesOf(picture), theme),
    ...own,
    kinds: shapes.flatMap((_, shape) => radii.map((radius) => ({ radius, corners: cornersOf(shape, radius) }))),
    /** @param {number} row */
    kindOf(row) {
      const shape = groups && groups.members[row] < groups.k ? groups.members[row] % SHAPES.length : 0;
      if (!weights && !influence) return shape;
      return shape * SIZES.length + (sizeOf((weights ? weights[row] / usualWeight : 1) * (influence?.[row] ?? 1)) || 0);
    },
  };
}
