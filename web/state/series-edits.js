/** Edits of a series. A row never moves in time: erasing leaves a step with no value, and joins no neighbours. */
/** @import {Data, Order} from "./types.js" */
import { makeData, orNone } from "./data.js";
import { LIMITS } from "./limits.js";

/**
 * @template {Float64Array | Int32Array} T
 * @param {T} array
 * @param {number} length
 * @param {number} filler
 * @returns {T}
 */
function resized(array, length, filler) {
  const copy = new /** @type {any} */ (array.constructor)(length).fill(filler, array.length);
  copy.set(array.subarray(0, length));
  return copy;
}

/**
 * @param {Data} data
 * @param {Float64Array} values As many rows as it has, or more, or fewer.
 * @param {number[]} changed Rows whose true and known states no longer hold.
 * @returns {Data}
 */
function withValues(data, values, changed) {
  const n = values.length / data.d;
  const order = /** @type {Order} */ (data.order);
  const [origins, known] = [data.origins, data.known].map((states) => {
    const kept = states && resized(states, n, -1);
    if (kept) for (const row of changed) kept[row] = -1;
    return kept;
  });
  const starts = order.starts.filter((row) => row < n || row === 0);
  const shorter = { ...order, starts, ids: order.ids.slice(0, starts.length), times: order.times.slice(0, n) };
  const edited = makeData(values, data.d, {
    ...data,
    order: n < data.n ? shorter : order,
    origins,
    known: orNone(known ?? undefined),
    // All the rows of a sequence count alike.
    weights: data.weights && resized(data.weights, n, data.weights.at(-1) ?? 1),
    mixture: null,
  });
  return { ...edited, lineage: data.lineage };
}

/**
 * Sets some steps of a series of one column. Any that this skips, after the old end, have no value.
 * @param {Data} data
 * @param {Map<number, number>} steps The value of each row.
 */
export function withSteps(data, steps) {
  const rows = [...steps.keys()].filter((row) => row >= 0 && row < LIMITS.rows);
  if (!rows.length) return data;
  const n = rows.reduce((most, row) => Math.max(most, row + 1), data.n);
  const values = resized(data.values, n, Number.NaN);
  for (const row of rows) values[row] = Number(steps.get(row));
  return withValues(data, values, rows);
}

/**
 * Takes the values of the rows from `first` to `last`. If they were the last ones, the series becomes shorter.
 * @param {Data} data
 * @param {number} first
 * @param {number} last
 */
export function withoutSteps(data, first, last) {
  const { d } = data;
  const [from, to] = [Math.max(0, first), Math.max(0, Math.min(data.n, last + 1))];
  if (data.values.subarray(from * d, to * d).every(Number.isNaN)) return data;
  const values = data.values.slice().fill(Number.NaN, from * d, to * d);
  const n = Math.floor(values.findLastIndex((value) => !Number.isNaN(value)) / d) + 1;
  const erased = Array.from({ length: to - from }, (_, i) => from + i);
  return withValues(data, values.subarray(0, n * d), erased);
}
