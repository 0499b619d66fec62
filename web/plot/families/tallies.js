/** Counts as data, whatever is fitted to them: bars for one column, and discs for two. */
/** @import {Data} from "../../state/types.js" */
/** @import {Drawing, Layer} from "./index.js" */
import { traceCircle } from "../pen.js";
import { Projection } from "../projection.js";
import { css } from "../theme.js";

const MOST_DISCS = 1500;

/** @type {NonNullable<Drawing["project"]>} The outer bars reach half a count past the data. */
export function projectCounts(picture, width, height, small) {
  const [left, right, ...rest] = picture.view;
  return new Projection({ ...picture, view: [left - 0.5, right + 0.5, ...rest], whole: true }, width, height, small);
}

/** @type {WeakMap<Data, {pair: string, discs: number[][]}>} */
const tallies = new WeakMap();

/**
 * Each distinct pair of counts, with its total weight. None if there are too many to tell apart.
 * @param {Data} data
 * @param {number[]} pair
 */
export function talliesOf(data, pair) {
  const known = tallies.get(data);
  if (known?.pair === String(pair)) return known.discs;
  /** @type {Map<string, number[]>} */
  const found = new Map();
  for (let row = 0; row < data.n && found.size <= MOST_DISCS; row++) {
    const [x, y] = pair.map((column) => data.values[row * data.d + column]);
    if (Number.isNaN(x + y)) continue;
    found.set(`${x} ${y}`, [x, y, (found.get(`${x} ${y}`)?.[2] ?? 0) + (data.weights?.[row] ?? 1)]);
  }
  const discs = found.size > MOST_DISCS ? [] : [...found.values()];
  tallies.set(data, { pair: String(pair), discs });
  return discs;
}

/** @type {Layer} Equal rows hide each other, so a disc's area says how many there are. */
export function drawDiscs(context, at, { data }, theme) {
  const discs = talliesOf(data, at.pair);
  const most = Math.max(...discs.map(([, , weight]) => weight));
  context.fillStyle = css(theme.ink, 0.14);
  for (const [x, y, weight] of discs) {
    traceCircle(context, [at.x(x), at.y(y)], Math.min(24, at.scaleX / 2, at.scaleY / 2) * Math.sqrt(weight / most));
    context.fill();
  }
}
