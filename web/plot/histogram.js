/** One column of data: bars split by responsibility, and each component's curve. */
/** @import {Data, Responsibilities} from "../state/types.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Theme} from "./theme.js" */
import { colorsWithNoise, css, mix } from "./theme.js";

/** @typedef {{low: number, width: number, counts: Float64Array, tallest: number}} Histogram */

/** @typedef {{spacing: number, anchor: number}} Lattice */

const LATTICE_SAMPLE = 5000;

/** @type {WeakMap<Data, {x0: number, x1: number, whole: boolean, histogram: Histogram, lattice: Lattice}>} */
const latest = new WeakMap();

/**
 * The step that the values were rounded to, and one of them; zeros if they show none.
 * @param {Data} data
 * @returns {Lattice}
 */
function latticeOf({ values, n }) {
  const stride = Math.ceil(n / LATTICE_SAMPLE);
  const sample = [...new Set(values.filter((_, row) => row % stride === 0).sort())];
  const gaps = sample.slice(1).map((value, i) => value - sample[i]);
  const spacing = +Math.min(...gaps).toPrecision(6);
  const regular = gaps.length > 2 && gaps.every((gap) => Math.abs(gap / spacing - Math.round(gap / spacing)) < 1e-3);
  return regular ? { spacing, anchor: sample[0] } : { spacing: 0, anchor: 0 };
}

/**
 * @param {Data} data
 * @param {number} x0
 * @param {number} x1
 * @param {boolean} whole Whether every whole number is possible, whatever steps the values show.
 * @returns {Histogram}
 */
export function histogramOf(data, x0, x1, whole) {
  const known = latest.get(data)?.whole === whole ? latest.get(data) : undefined;
  if (known?.x0 === x0 && known.x1 === x1) return known.histogram;
  const rough = (x1 - x0) / Math.min(90, Math.max(24, 3 * Math.sqrt(data.n)));
  // Rounded values get bars that each take the same number of possible values, or there would be a comb of false peaks.
  const { spacing, anchor } = known?.lattice ?? (whole ? { spacing: 1, anchor: 0 } : latticeOf(data));
  const width = spacing ? spacing * Math.max(1, roundStep(rough / spacing)) : roundStep(rough);
  const edge = anchor - spacing / 2;
  const low = edge + Math.floor((x0 - edge) / width) * width;
  const counts = new Float64Array(Math.ceil((x1 - low) / width));
  for (let row = 0; row < data.n; row++) counts[binOf(data.values[row], low, width)] += data.weights?.[row] ?? 1;
  const histogram = { low, width, counts, tallest: Math.max(0, ...counts) || 1 };
  latest.set(data, { x0, x1, whole, histogram, lattice: { spacing, anchor } });
  return histogram;
}

/**
 * The nudge keeps rounded measurements that lie on an edge from falling to either side at random.
 * @param {number} value
 * @param {number} low
 * @param {number} width
 */
const binOf = (value, low, width) => Math.floor((value - low) / width + 1e-9);

/**
 * The nearest of 1, 2 and 5 times a power of ten.
 * @param {number} rough
 */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  const lead = rough / power;
  return power * (lead < 1.5 ? 1 : lead < 3.3 ? 2 : lead < 7.5 ? 5 : 10);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Data} data
 * @param {Responsibilities | null | undefined} responsibilities
 * @param {Theme} theme
 */
export function drawBars(context, at, data, responsibilities, theme) {
  const { low, width, counts } = /** @type {Histogram} */ (at.histogram);
  const split = responsibilities?.data === data ? responsibilities : null;
  const stacked = new Float64Array(counts.length);
  const { values, weights, n } = data;
  const bins = new Int32Array(split ? n : 0);
  // Rows out of view all go to one bin past the end.
  for (let row = 0; row < bins.length; row++) {
    const bin = binOf(values[row], low, width);
    bins[row] = bin >= 0 && bin < counts.length ? bin : counts.length;
  }
  for (let j = 0; j < (split ? split.values.length / n : 1); j++) {
    const sums = new Float64Array(counts.length + 1);
    for (let row = 0; split && row < n; row++) sums[bins[row]] += split.values[j * n + row] * (weights?.[row] ?? 1);
    const heights = split ? counts.map((_, bin) => sums[bin] / 255) : counts;
    context.fillStyle = css(mix(theme.paper, split ? colorsWithNoise(theme, split.k)[j] : theme.muted, 0.42));
    heights.forEach((height, bin) => {
      const [x, y] = [at.x(low + bin * width), at.y(stacked[bin] + height)];
      context.fillRect(x + 0.5, y, Math.max(0.5, width * at.scaleX - 1), height * at.scaleY);
      stacked[bin] += height;
    });
  }
}

/** @typedef {{count: number, mean: number, from?: number, density: (x: number) => number}} Bell It begins at `from`. */

/** @type {(mean: number, variance: number) => Bell["density"]} */
export const normal = (mean, variance) => (x) =>
  Math.exp(-((x - mean) ** 2) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);

/**
 * Traces the expected height of the bars under a sum of densities.
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Bell[]} bells
 */
export function traceBells(context, at, bells) {
  const { width } = /** @type {Histogram} */ (at.histogram);
  const grid = Array.from({ length: Math.ceil(at.width) + 1 }, (_, i) => at.box[0] + i / at.scaleX);
  const first = Math.min(...bells.map(({ from = -Infinity }) => from));
  const marked = bells.flatMap(({ mean, from = mean }) => [mean, from]);
  let wasFlat = true;
  context.beginPath();
  // The means are added so that a spike narrower than a pixel still shows.
  for (const x of [...grid.filter((it) => it > first), ...marked].sort((a, b) => a - b)) {
    const height = bells.reduce((sum, { count, density }) => sum + count * width * density(x), 0);
    // Tails that lie on the axis are left out, or the last component's colour would run along all of it.
    const flat = height * at.scaleY < 0.2;
    context[flat && wasFlat ? "moveTo" : "lineTo"](at.x(x), Math.max(-10, at.y(height)));
    wasFlat = flat;
  }
}
