/** Under the rows: each state's posterior as a ribbon, and the likeliest path as a line of colour. */
/** @import {Responsibilities} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */
/** @import {SeriesLayer} from "./index.js" */
/** @import {Pane, TimePlot} from "./layout.js" */
import { groupsOf, letterOf } from "../../state/groups.js";
import { counted } from "../../state/numerals.js";
import { isChain } from "../../state/settings.js";
import { colorsWithNoise, css, inkOn, mix } from "../theme.js";

/**
 * Some rows of a time plot, in as many bins as can be seen.
 * @typedef {object} Binned
 * @property {number[]} edges The first row of each bin, and then the end of the last.
 * @property {Float32Array[]} shares For each state, its mean share of each bin.
 */

const BIN_PIXELS = 1.5;
/** Of a larger bin, so many evenly spaced rows are looked at. */
const MOST_IN_A_BIN = 200;
/** The state of a row that a mixture dropped. */
const NO_STATE = 255;

/** @type {(at: TimePlot, n: number) => number[]} Bins begin at multiples of their size, so a pan does not make them shimmer. */
function binEdges(at, n) {
  const size = Math.max(1, Math.ceil(BIN_PIXELS / at.scaleX));
  const end = Math.min(n, at.rows[1]);
  const edges = [];
  for (let row = Math.floor(at.rows[0] / size) * size; row < end; row += size) edges.push(row);
  return edges.length ? [...edges, Math.min(n, edges[edges.length - 1] + size)] : [];
}

/** @type {WeakMap<Uint8Array, {key: string, binned: Binned}>} */
const lastBinned = new WeakMap();

/**
 * @param {TimePlot} at
 * @param {Uint8Array} values A row of n bytes for each state.
 * @param {number} n
 * @returns {Binned}
 */
export function binned(at, values, n) {
  const key = String([at.rows, at.scaleX]);
  const last = lastBinned.get(values);
  if (last?.key === key) return last.binned;
  const edges = binEdges(at, n);
  const count = Math.max(0, edges.length - 1);
  const shares = Array.from({ length: n ? values.length / n : 0 }, (_, state) => {
    const means = new Float32Array(count);
    for (let bin = 0; bin < count; bin++) {
      const stride = Math.ceil((edges[bin + 1] - edges[bin]) / MOST_IN_A_BIN);
      let sum = 0;
      let seen = 0;
      for (let row = edges[bin]; row < edges[bin + 1]; row += stride, seen++) sum += values[state * n + row];
      means[bin] = sum / (255 * seen);
    }
    return means;
  });
  lastBinned.set(values, { key, binned: { edges, shares } });
  return { edges, shares };
}

/** @type {WeakMap<Responsibilities, Uint8Array>} */
const likeliest = new WeakMap();

/** @param {Responsibilities} shares Returns the Viterbi path or, where rows have no order, each one's likeliest state. */
export function pathOf(shares) {
  const { path, values, data } = shares;
  const known = path ?? likeliest.get(shares);
  if (known) return known;
  const states = new Uint8Array(data.n).fill(NO_STATE);
  const best = new Uint8Array(data.n);
  for (let state = 0; state * data.n < values.length; state++) {
    for (let row = 0, cell = state * data.n; row < data.n; row++, cell++) {
      if (values[cell] <= best[row]) continue;
      best[row] = values[cell];
      states[row] = state;
    }
  }
  likeliest.set(shares, states);
  return states;
}

/** @type {WeakMap<Responsibilities, number>} */
const switches = new WeakMap();

/** @param {Responsibilities} shares Counts how often the path changes state within a sequence. */
export function switchesOf(shares) {
  if (!switches.has(shares)) {
    const path = pathOf(shares);
    const { starts = [0] } = shares.data.order ?? {};
    let count = 0;
    starts.forEach((start, i) => {
      let last = NO_STATE;
      for (let row = start, end = starts[i + 1] ?? path.length; row < end; row++) {
        if (path[row] === NO_STATE) continue;
        if (last !== NO_STATE && path[row] !== last) count++;
        last = path[row];
      }
    });
    switches.set(shares, count);
  }
  return Number(switches.get(shares));
}

/** @type {(at: TimePlot, path: Uint8Array) => {state: number, from: number, to: number}[]} Its stays in view, in pixels. */
export function staysOf(at, path) {
  const edges = binEdges(at, path.length);
  /** @type {ReturnType<typeof staysOf>} */
  const stays = [];
  for (let bin = 0; bin < edges.length - 1; bin++) {
    const state = path[(edges[bin] + edges[bin + 1]) >> 1];
    const to = at.edgeOfRow(edges[bin + 1]);
    if (stays[stays.length - 1]?.state === state) stays[stays.length - 1].to = to;
    else stays.push({ state, from: at.edgeOfRow(edges[bin]), to });
  }
  return stays.filter(({ state }) => state !== NO_STATE);
}

/** @type {(picture: Picture) => Responsibilities | null} Those of other points, or of another k, are not shown. */
export const posteriorOf = ({ data, settings, responsibilities: shown }) =>
  shown?.data.lineage === data.lineage && shown.k === settings.k ? shown : null;

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, bins: Binned, colors: Theme["colors"], from: number, to: number) => void} */
function stack(context, at, { edges, shares }, colors, from, to) {
  const { ribbon } = at;
  const xs = edges.map((row) => Math.max(from, Math.min(to, at.edgeOfRow(row))));
  if (!(xs[0] < xs[xs.length - 1])) return;
  const tops = shares[0].map((_, bin) => shares.reduce((sum, own) => sum + own[bin], 0));
  // Each state is laid over the sum of itself and the earlier ones, so no seam can show between two.
  for (let state = shares.length - 1; state >= 0; state--) {
    context.beginPath();
    context.moveTo(xs[0], ribbon.bottom);
    let height = 0;
    for (let bin = 0; bin < tops.length; bin++) {
      const next = Math.round(2 * ribbon.height * (tops[bin] > 0.985 ? 1 : tops[bin])) / 2;
      if (next !== height) {
        context.lineTo(xs[bin], ribbon.bottom - height);
        context.lineTo(xs[bin], ribbon.bottom - next);
      }
      height = next;
      tops[bin] -= shares[state][bin];
    }
    context.lineTo(xs[tops.length], ribbon.bottom - height);
    context.lineTo(xs[tops.length], ribbon.bottom);
    context.fillStyle = css(colors[state]);
    context.fill();
  }
}

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, lane: Pane, shares: Responsibilities, theme: Theme, mark: (state: number) => string) => void} */
function drawPath(context, at, lane, shares, theme, mark) {
  const colors = colorsWithNoise(theme, shares.k);
  Object.assign(context, { font: `600 10px ${theme.font}`, textAlign: "center" });
  for (const { state, from, to } of staysOf(at, pathOf(shares))) {
    context.fillStyle = css(colors[state]);
    context.fillRect(Math.round(from), lane.top, Math.round(to) - Math.round(from), lane.height);
    context.fillStyle = inkOn(colors[state]);
    if (to - from > 15 && state < shares.k) context.fillText(mark(state), (from + to) / 2, lane.y(0.5) + 0.5);
  }
}

/** @type {SeriesLayer} */
export function drawRibbon(context, at, picture, theme, small) {
  const { sweep, settings, data } = picture;
  const { ribbon, path, truth } = at;
  const posterior = picture.colouring === "none" ? null : posteriorOf(picture);
  const colors = colorsWithNoise(theme, settings.k);
  context.textBaseline = "middle";
  context.fillStyle = css(theme.ink, 0.05);
  for (const lane of [ribbon, path, truth]) if (lane) context.fillRect(lane.left, lane.top, lane.width, lane.height);
  if (sweep) {
    const front = at.edgeOfRow(sweep.front);
    const sides = sweep.direction > 0 ? [sweep.values, sweep.ahead] : [sweep.ahead, sweep.values];
    if (sides[0]) stack(context, at, binned(at, sides[0], data.n), colors, at.left, front);
    if (sides[1]) stack(context, at, binned(at, sides[1], data.n), colors, front, at.right);
  } else if (posterior) {
    stack(context, at, binned(at, posterior.values, posterior.data.n), colors, at.left, at.right);
    if (path) drawPath(context, at, path, posterior, theme, (state) => String(state + 1));
  }
  const groups = truth && groupsOf(data);
  if (groups) {
    const greys = theme.colors.map((_, j) => mix(theme.paper, theme.ink, 0.2 + (0.6 * j) / Math.max(1, groups.k - 1)));
    drawPath(context, at, truth, groups, picture.colouring === "truth" ? theme : { ...theme, colors: greys }, letterOf);
  }
  if (small) return;

  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "right", fillStyle: css(theme.muted) });
  /** @type {(lane: Pane | null, words: string) => void} */
  const name = (lane, words) => {
    if (lane) context.fillText(words, lane.left - 6, lane.y(0.5), lane.left - 8);
  };
  name(ribbon, sweep?.label ?? "posterior");
  const pathName = isChain(settings) ? "Viterbi" : "likeliest";
  name(path, picture.parameters ? pathName : "path");
  name(truth, "truth");
  if (!path || !posterior || sweep || (at.plane && at.plane.bottom + 40 > path.top)) return;
  const count = switchesOf(posterior);
  const words =
    at.margin < 80 && !at.plane ? `${counted(count)} ⇄` : `${counted(count)} switch${count === 1 ? "" : "es"}`;
  context.textAlign = "left";
  context.fillText(words, path.right + 8, path.y(0.5), at.size.width - path.right - 10);
}
