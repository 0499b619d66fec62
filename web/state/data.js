/** Immutable tables of points, and the edits that make one from another. */
/** @import {Data, Responsibilities, Source} from "./types.js" */

let lastId = 0;

/** @param {number} d */
export const columnNames = (d) => (d <= 2 ? ["x", "y"].slice(0, d) : Array.from({ length: d }, (_, j) => `x${j + 1}`));

/**
 * @param {Float64Array} values
 * @param {number} d
 * @param {Partial<Pick<Data, "columns" | "levels" | "drawn" | "sources" | "origins" | "groupNames" | "mixture" | "generated" | "weights" | "known" | "knownNames" | "order" | "photo" | "name" | "credit" | "imported">>} [about]
 * @returns {Data}
 */
export function makeData(values, d, about = {}) {
  const id = ++lastId;
  const plain = {
    columns: columnNames(d),
    levels: null,
    drawn: d === 2,
    weights: null,
    name: "",
    credit: "",
    imported: false,
  };
  const truth = { sources: [], origins: null, groupNames: [], mixture: null, known: null, knownNames: [] };
  const n = values.length / d;
  const identity = { id, lineage: id, rowIds: null, nextRowId: n };
  return { order: null, ...plain, ...truth, ...about, ...identity, values, d, n, gaps: gapsIn(values, d) };
}

/** @type {(first: number, length: number) => Int32Array} */
const countFrom = (first, length) => new Int32Array(length).map((_, i) => first + i);

/** @param {Data} data Returns a copy. */
export const rowIdsOf = (data) => data.rowIds?.slice() ?? countFrom(0, data.n);

/** @type {(values: Float64Array, d: number) => number[]} */
function gapsIn(values, d) {
  const rows = [];
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i]) && rows.at(-1) !== Math.floor(i / d)) rows.push(Math.floor(i / d));
  }
  return rows;
}

/**
 * @param {Data} data
 * @param {number} k
 * @param {{responsibilities?: Uint8Array, gap_rows?: Int32Array, expected?: Float64Array, influence?: Float32Array, path?: Uint8Array}} buffers
 *   Of a frame.
 * @returns {Responsibilities | null}
 */
export function responsibilitiesOf(data, k, { responsibilities: values, gap_rows: rows, expected, influence, path }) {
  if (!values) return null;
  if (!rows || !expected) return { data, k, values, influence, path };
  const means = Array.from(rows, (_, i) => rowOf({ values: expected, d: data.d }, i));
  return { data, k, values, expected: { rows, means } };
}

export const blankData = () => makeData(new Float64Array(0), 2);

export const blankSeries = () =>
  makeData(new Float64Array(0), 1, { columns: ["value"], order: { starts: [0], ids: [1], time: "", times: [] } });

/**
 * @param {Pick<Data, "values" | "d">} data
 * @param {number} row
 */
export const rowOf = (data, row) => Array.from(data.values.subarray(row * data.d, (row + 1) * data.d));

/** @param {Data} data */
export const totalWeight = ({ weights, n }) => weights?.reduce((sum, weight) => sum + weight, 0) ?? n;

/**
 * How much of each growing buffer is taken. Whoever holds its longest view may write past the end.
 * @type {WeakMap<ArrayBufferLike, number>}
 */
const taken = new WeakMap();

/**
 * Appends without copying where it can, so that the many tables of one stroke share their memory.
 * @template {Float64Array | Int32Array} T
 * @param {T} array
 * @param {ArrayLike<number>} more
 * @returns {T}
 */
function extended(array, more) {
  const Type = /** @type {any} */ (array.constructor);
  const length = array.length + more.length;
  let room = new Type(array.buffer);
  if (taken.get(array.buffer) !== array.length || room.length < length) {
    room = new Type(Math.ceil(length * 1.25) + 2048);
    room.set(array);
  }
  room.set(more, array.length);
  taken.set(room.buffer, length);
  return room.subarray(0, length);
}

/**
 * @param {Data} data
 * @param {number[]} values New rows, one after another.
 * @param {number} origin The index of the source that they came from, or -1.
 * @param {Source[]} sources
 * @returns {Data}
 */
export function withPoints(data, values, origin, sources) {
  const added = values.length / data.d;
  const origins = extended(data.origins ?? new Int32Array(data.n).fill(-1), new Int32Array(added).fill(origin));
  const weights = data.weights && extended(data.weights, new Float64Array(added).fill(1));
  return {
    ...data,
    id: ++lastId,
    values: extended(data.values, values),
    n: data.n + added,
    rowIds: data.rowIds && extended(data.rowIds, countFrom(data.nextRowId, added)),
    nextRowId: data.nextRowId + added,
    origins,
    weights,
    known: data.known && extended(data.known, new Int32Array(added).fill(-1)),
    sources,
    mixture: null,
  };
}

/**
 * @param {Data} data Two columns.
 * @param {(x: number, y: number) => boolean} shouldRemove
 * @returns {Data} `data` itself if no row goes.
 */
export function withoutPoints(data, shouldRemove) {
  let first = 0;
  while (first < data.n && !shouldRemove(data.values[2 * first], data.values[2 * first + 1])) first++;
  if (first === data.n) return data;
  const values = data.values.slice();
  const [origins, weights] = [data.origins?.slice(), data.weights?.slice()];
  const rowIds = rowIdsOf(data);
  const known = data.known?.slice();
  let n = first;
  for (let row = first + 1; row < data.n; row++) {
    if (shouldRemove(values[2 * row], values[2 * row + 1])) continue;
    values[2 * n] = values[2 * row];
    values[2 * n + 1] = values[2 * row + 1];
    rowIds[n] = rowIds[row];
    if (origins) origins[n] = origins[row];
    if (weights) weights[n] = weights[row];
    if (known) known[n] = known[row];
    n++;
  }
  const kept = { origins: origins?.subarray(0, n) ?? null, weights: weights?.subarray(0, n) ?? null, mixture: null };
  const left = values.subarray(0, 2 * n);
  const gaps = data.gaps.length ? gapsIn(left, 2) : data.gaps;
  return {
    ...data,
    id: ++lastId,
    n,
    values: left,
    rowIds: rowIds.subarray(0, n),
    gaps,
    ...kept,
    known: orNone(known?.subarray(0, n)),
  };
}

/** @param {Int32Array | undefined} known Returns null if no row has a label. */
export const orNone = (known) => (known?.some((j) => j >= 0) ? known : null);

/** @type {(data: Data, known?: Int32Array) => Data} The same points, with other known labels. */
export const revised = (data, known) => ({ ...data, id: ++lastId, known: orNone(known) });

/**
 * The number of distinct rows, counted no further than `enough`.
 * @param {Data} data
 * @param {number} enough
 */
export function distinctRows(data, enough) {
  const { values, d } = data;
  /** @type {number[][]} */
  const seen = [];
  for (let row = 0; row < data.n && seen.length < enough; row++) {
    if (!seen.some((other) => other.every((value, j) => value === values[row * d + j]))) seen.push(rowOf(data, row));
  }
  return seen.length;
}

/**
 * @param {Data} data
 * @param {number} column
 * @param {number} [rows] To look at no more than so many, evenly spaced.
 * @returns {[number, number]}
 */
export function extent(data, column, rows = data.n) {
  const stride = data.d * Math.ceil(data.n / rows);
  let [low, high] = [Infinity, -Infinity];
  for (let i = column; i < data.values.length; i += stride) {
    if (data.values[i] < low) low = data.values[i];
    if (data.values[i] > high) high = data.values[i];
  }
  return low <= high ? [low, high] : [0, 1];
}

/** @param {Data} data Whether one scale will do for its first and last columns. */
export function hasLikeRanges(data) {
  const [wide, tall] = [0, data.d - 1].map((column) => extent(data, column)).map(([low, high]) => high - low);
  return wide <= 4 * tall && tall <= 4 * wide;
}

/**
 * The sources that still have points, with the number of each. Those of a typed mixture have the number to expect.
 * @param {Data} data
 * @returns {(Source & {count: number})[]}
 */
export function sourcesWithPoints(data) {
  const { weights } = data.mixture ?? {};
  if (weights) return data.sources.map((source, j) => ({ ...source, count: weights[j] * data.n }));
  const counts = data.sources.map(() => 0);
  for (const origin of data.origins ?? []) if (origin >= 0 && origin < counts.length) counts[origin]++;
  return data.sources.map((source, j) => ({ ...source, count: counts[j] })).filter(({ count }) => count);
}
