/** One column of data: bars split by responsibility, and each component's curve. */
/** @import {Data, Shades} from "../state/types.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Theme} from "./theme.js" */
import { css, mix } from "./theme.js";

/** @typedef {{low: number, width: number, counts: Float64Array, tallest: number}} Histogram */

/** @type {WeakMap<Data, {x0: number, x1: number, histogram: Histogram}>} */
const latest = new WeakMap();

/**
 * @param {Data} data
 * @param {number} x0
 * @param {number} x1
 * @returns {Histogram}
 */
export function histogramOf(data, x0, x1) {
  const known = latest.get(data);
  if (known?.x0 === x0 && known.x1 === x1) return known.histogram;
  const width = roundStep((x1 - x0) / Math.min(90, Math.max(24, 3 * Math.sqrt(data.n))));
  const low = Math.floor(x0 / width) * width;
  const counts = new Float64Array(Math.ceil((x1 - low) / width));
  for (const value of data.values) counts[binOf(value, low, width)]++;
  const histogram = { low, width, counts, tallest: Math.max(1, ...counts) };
  latest.set(data, { x0, x1, histogram });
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
 * @param {Shades | null | undefined} shades
 * @param {Theme} theme
 */
export function drawBars(context, at, data, shades, theme) {
  const { low, width, counts } = /** @type {Histogram} */ (at.histogram);
  const split = shades?.data === data ? shades : null;
  const stacked = new Float64Array(counts.length);
  for (let j = 0; j < (split?.k ?? 1); j++) {
    const heights = split ? new Float64Array(counts.length) : counts;
    for (let row = 0; split && row < data.n; row++) {
      heights[binOf(data.values[row], low, width)] += split.values[j * data.n + row] / 255;
    }
    context.fillStyle = css(mix(theme.paper, split ? theme.colors[j] : theme.muted, 0.42));
    heights.forEach((height, bin) => {
      const [x, y] = [at.x(low + bin * width), at.y(stacked[bin] + height)];
      context.fillRect(x + 0.5, y, Math.max(0.5, width * at.scaleX - 1), height * at.scaleY);
      stacked[bin] += height;
    });
  }
}

/**
 * Traces the expected height of the bars under a sum of Gaussians.
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {{count: number, mean: number, variance: number}[]} bells
 */
export function traceBells(context, at, bells) {
  const { width } = /** @type {Histogram} */ (at.histogram);
  const grid = Array.from({ length: Math.ceil(at.width) + 1 }, (_, i) => at.box[0] + i / at.scaleX);
  context.beginPath();
  // The means are added so that a spike narrower than a pixel still shows.
  for (const x of [...grid, ...bells.map(({ mean }) => mean)].sort((a, b) => a - b)) {
    let height = 0;
    for (const { count, mean, variance } of bells) {
      height += (count * width * Math.exp(-((x - mean) ** 2) / (2 * variance))) / Math.sqrt(2 * Math.PI * variance);
    }
    context.lineTo(at.x(x), Math.max(-10, at.y(height)));
  }
}
