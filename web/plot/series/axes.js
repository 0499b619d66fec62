/** The axes of a time plot, the breaks between its sequences, and the steps that lack a value. */
/** @import {Data, Order} from "../../state/types.js" */
/** @import {Theme} from "../theme.js" */
/** @import {SeriesLayer} from "./index.js" */
/** @import {Pane, TimePlot} from "./layout.js" */
import { counted, marked } from "../../state/numerals.js";
import { shortened, ticks } from "../axis-labels.js";
import { drawAxes } from "../background.js";
import { roundStep } from "../histogram.js";
import { css } from "../theme.js";
import { isDiscrete } from "./emissions.js";

/** Breaks that are closer than this, on average, are only ticks. In pixels. */
const CROWDED = 12;

/** @type {WeakMap<Order["times"], number>} */
const strides = new WeakMap();

/** @param {Order["times"]} times Returns what each step adds, if they are evenly spaced numbers, and else 0. */
function strideOf(times) {
  if (!strides.has(times)) {
    const [first, second] = times.slice(0, 2).map((it) => (typeof it === "number" ? it : Number.NaN));
    const stride = second - first;
    const isOnTime = (/** @type {unknown} */ time, /** @type {number} */ row) =>
      time === null || Math.abs(Number(time) - first - row * stride) < stride / 100;
    strides.set(times, stride > 0 && times.every(isOnTime) ? stride : 0);
  }
  return Number(strides.get(times));
}

/** @type {(data: Data, row: number) => string} Such as "year 1950", or "step 51". */
export function timeWords({ order }, row) {
  const time = order?.times[row] ?? null;
  if (time === null) return `step ${counted(row + 1)}`;
  return typeof time === "number" ? `${order?.time || "time"} ${marked(String(time))}` : time;
}

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, order: Order) => {marks: {x: number, label: string}[], note: string}} */
function timeTicks(context, at, { times }) {
  const room = Math.min(90, at.width / 4);
  const stride = times.length ? strideOf(times) : 1;
  if (stride) {
    const zero = Number(times[0] ?? 1) - stride;
    const step = roundStep(Math.max(1, room / at.scaleX) * stride);
    const { marks, note } = ticks(zero + Math.max(1, at.box[0]) * stride, zero + at.box[1] * stride, step, 7);
    return { marks: marks.map(({ value, label }) => ({ x: at.x((value - zero) / stride), label })), note };
  }
  const labelOf = (/** @type {number} */ row) => shortened(context, String(times[row] ?? ""), 140);
  const [first, end] = at.rows;
  const step = Math.ceil(roundStep(Math.max(room, context.measureText(labelOf(first)).width + 24) / at.scaleX));
  const marks = [];
  for (let row = Math.ceil(first / step) * step; row < end; row += step)
    marks.push({ x: at.xOfRow(row), label: labelOf(row) });
  return { marks: marks.filter(({ x }) => x >= at.left && x <= at.right), note: "" };
}

/** @type {(context: CanvasRenderingContext2D, theme: Theme, words: string, note: string, room: number) => string} */
function asTitle(context, theme, words, note, room) {
  Object.assign(context, { font: `500 12px ${theme.font}`, textAlign: "center", fillStyle: css(theme.ink) });
  return shortened(context, words, room - context.measureText(note).width) + note;
}

/** @type {(context: CanvasRenderingContext2D, strip: Pane, levels: string[]) => ReturnType<typeof ticks>} */
function levelTicks(context, strip, levels) {
  const stride = Math.ceil(13 / strip.scaleY);
  const marks = levels.map((level, value) => ({ value, label: shortened(context, level, strip.left - 18) }));
  return { marks: marks.filter(({ value }) => value % stride === 0), note: "" };
}

/** @type {(context: CanvasRenderingContext2D, strip: Pane, data: Data, whole: boolean, theme: Theme) => void} */
function drawValueAxis(context, strip, data, whole, theme) {
  const step = Math.max(+whole, roundStep(Math.max(24, Math.min(56, strip.height / 5)) / strip.scaleY));
  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "right" });
  const levels = data.levels?.[strip.pair[0]];
  const { marks, note } = levels ? levelTicks(context, strip, levels) : ticks(strip.box[2], strip.box[3], step, 5);
  for (const { value, label } of marks) {
    const y = strip.y(value);
    context.fillStyle = css(theme.ink, 0.055);
    context.fillRect(strip.left, Math.round(y), strip.width, 1);
    context.fillStyle = css(theme.muted);
    if (y < strip.bottom - 3) context.fillText(label, strip.left - 6, y, strip.left - 24);
  }
  context.fillStyle = css(theme.ink, 0.35);
  context.fillRect(strip.left - 1, strip.top, 1, strip.height);
  context.save();
  context.rotate(-Math.PI / 2);
  const title = asTitle(context, theme, data.columns[strip.pair[0]], note, strip.height);
  context.fillText(title, -strip.top - strip.height / 2, 11, strip.height);
  context.restore();
}

/** @type {SeriesLayer} */
export function drawTimeAxes(context, at, picture, theme) {
  const { data } = picture;
  const order = /** @type {Order} */ (data.order);
  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  const { marks, note } = timeTicks(context, at, order);
  for (const { x, label } of marks) {
    context.fillStyle = css(theme.ink, 0.055);
    for (const strip of at.strips) context.fillRect(Math.round(x), strip.top, 1, strip.height);
    context.fillStyle = css(theme.ink, 0.35);
    context.fillRect(Math.round(x), at.floor, 1, 4);
    context.fillStyle = css(theme.muted);
    context.fillText(label, x, at.floor + 13);
  }
  const name = order.time || (order.times.length ? "time" : "step");
  context.fillText(asTitle(context, theme, name, note, at.width), at.left + at.width / 2, at.floor + 30, at.width);
  for (const strip of at.strips) drawValueAxis(context, strip, data, isDiscrete(picture, strip.pair[0]), theme);
  const { plane } = at;
  if (!plane) return;
  context.fillStyle = css(theme.ink, 0.025);
  context.fillRect(plane.left, plane.top, plane.width, plane.height);
  if (at.isNarrow) {
    // There is no room for scales, which the strips have too.
    Object.assign(context, { font: `10px ${theme.font}`, textAlign: "left", fillStyle: css(theme.muted) });
    ["→", "↑"].forEach((arrow, i) => {
      const words = shortened(context, `${arrow} ${data.columns[plane.pair[i]]}`, plane.width);
      context.fillText(words, plane.left, plane.bottom + 9 + 12 * i);
    });
    return;
  }
  // The usual axes put their upright title at the canvas's edge, so the canvas is moved to the plane.
  const shift = plane.left - 54;
  context.save();
  context.translate(shift, 0);
  drawAxes(context, Object.create(plane, { left: { value: plane.left - shift } }), picture, theme);
  context.restore();
}

/** @type {(sorted: number[], value: number) => number} The place of the first entry that is not below the value. */
export function firstFrom(sorted, value) {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {SeriesLayer} A grey column stands where a strip's value is missing. */
export function drawMissing(context, at, { data }, theme) {
  const { gaps, values, d } = data;
  const shown = gaps.slice(firstFrom(gaps, at.rows[0]), firstFrom(gaps, at.rows[1]));
  for (const strip of at.strips) {
    // How much of each column of pixels is missing. A lone row among thousands still gets a faint line.
    const cover = new Float32Array(Math.ceil(at.right) + 2);
    for (const row of shown) {
      if (!Number.isNaN(values[row * d + strip.pair[0]])) continue;
      const from = Math.round(at.edgeOfRow(row));
      const to = Math.max(from + 1, Math.round(at.edgeOfRow(row + 1)));
      for (let x = from; x < to; x++) cover[x] = Math.min(1, cover[x] + at.scaleX);
    }
    const shades = cover.map((share) => Math.ceil(4 * share - 0.2 * +(share > 0.25)));
    for (let from = 0, to = 1; to < shades.length; to++) {
      if (shades[to] === shades[from]) continue;
      if (shades[from]) {
        context.fillStyle = css(theme.ink, 0.016 * shades[from]);
        context.fillRect(from, strip.top, to - from, strip.height);
        context.fillStyle = css(theme.muted, 0.2 * shades[from]);
        context.fillRect(from, strip.bottom - 2, to - from, 2);
      }
      from = to;
    }
  }
}

/** @type {SeriesLayer} A cut through the strips and the ribbon, with the id of the sequence that begins there. */
export function drawBreaks(context, at, { data }, theme, small) {
  const { starts, ids } = /** @type {Order} */ (data.order);
  if (starts.length < 2) return;
  const [first, end] = [firstFrom(starts, at.rows[0] + 1) - 1, firstFrom(starts, at.rows[1])];
  const isCrowded = (end - first) * CROWDED > at.width;
  Object.assign(context, { font: `10px ${theme.font}`, textAlign: "left", textBaseline: "top" });
  let last = -1;
  for (let i = Math.max(0, first); i < end; i++) {
    const x = Math.round(at.edgeOfRow(starts[i]));
    if (x === last) continue;
    last = x;
    if (i > first && !isCrowded) {
      context.fillStyle = css(theme.paper);
      context.fillRect(x - 2, at.ribbon.top, 4, at.floor - at.ribbon.top);
    }
    context.fillStyle = css(theme.ink, 0.45);
    if (i > first) context.fillRect(x - 0.5, at.top, 1, isCrowded ? 5 : at.floor - at.top);
    const room = at.edgeOfRow(starts[i + 1] ?? data.n) - x - 8;
    context.fillStyle = css(theme.muted);
    if (!small && room > 20) context.fillText(shortened(context, String(ids[i]), room), x + 4, at.top + 2);
  }
}
