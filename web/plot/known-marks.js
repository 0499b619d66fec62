/** Marks on the points that have a known label, and on pinned components. Fetched with the first of either. */
/** @import {Data} from "../state/types.js" */
/** @import {Layer} from "./families/index.js" */
import { rowOf } from "../state/data.js";
import { applies } from "../state/settings.js";
import { drawingOf, handlesOf } from "./families/index.js";
import { stroke, traceCircle } from "./pen.js";
import { css } from "./theme.js";

/** With more labels than this, the marks are smaller and have no numbers. */
export const FEW = 12;
const MOST_MARKS = 1500;

/** @type {WeakMap<Int32Array, number[]>} */
const found = new WeakMap();

/** @param {Pick<Data, "known">} data */
export function labelledRows({ known }) {
  if (!known) return [];
  if (!found.has(known)) {
    const rows = [];
    for (let row = 0; row < known.length; row++) if (known[row] >= 0) rows.push(row);
    found.set(known, rows);
  }
  return found.get(known) ?? [];
}

/**
 * A diamond, since a point is a dot and a mean is a disc. It is hollow where labels have no effect.
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} place
 * @param {number} j
 * @param {import("./theme.js").Theme} theme
 * @param {{isFew: boolean, small: boolean, counts: boolean}} look
 */
export function drawLabel(context, [x, y], j, theme, { isFew, small, counts }) {
  const radius = isFew ? 7.5 : small ? 3 : 5;
  context.beginPath();
  context.moveTo(x, y - radius);
  context.lineTo(x + radius, y);
  context.lineTo(x, y + radius);
  context.lineTo(x - radius, y);
  context.closePath();
  if (isFew) stroke(context, css(theme.paper), 4.5);
  context.fillStyle = css(theme.colors[j]);
  if (counts) context.fill();
  stroke(context, css(counts ? theme.ink : theme.muted), isFew ? 1.5 : 1);
  if (!isFew) return;
  traceCircle(context, [x + 13, y - 9], 7);
  context.fillStyle = css(theme.paper, 0.85);
  context.fill();
  Object.assign(context, { font: `700 11px ${theme.font}`, textAlign: "left", textBaseline: "middle" });
  context.fillStyle = css(theme.ink);
  context.fillText(String(j + 1), x + 9.5, y - 8.5);
}

/** @type {Layer} */
function drawLabels(context, at, { data, settings, expected }, theme, small) {
  const rows = labelledRows(data);
  const look = { isFew: rows.length <= FEW && !small, small, counts: applies("known", settings) };
  for (let i = 0; i < rows.length; i += Math.ceil(rows.length / MOST_MARKS)) {
    const row = rows[i];
    const place = at.place(expected?.means[expected.rows.indexOf(row)] ?? rowOf(data, row));
    if (!Number.isNaN(place[0] + place[1])) drawLabel(context, place, Number(data.known?.[row]), theme, look);
  }
}

/** @type {Layer} A pin, stuck into the component's number. */
function drawPins(context, at, picture, theme) {
  const lists = Object.values(picture.settings.pins ?? {});
  for (const { badge, component } of handlesOf(at, picture)) {
    if (!badge || !lists.some((list) => (list[component] ?? null) !== null)) continue;
    const [x, y] = badge;
    context.beginPath();
    context.moveTo(x - 6, y - 6);
    context.lineTo(x - 13, y - 14);
    stroke(context, css(theme.ink), 2);
    traceCircle(context, [x - 14.5, y - 15.5], 4.5);
    stroke(context, css(theme.paper), 2);
    context.fillStyle = css(theme.ink);
    context.fill();
  }
}

/** @type {Layer} */
export default function drawKnown(context, at, picture, theme, small) {
  context.save();
  at.clip(context);
  context.lineJoin = "round";
  if (!drawingOf(picture).backdrop) drawLabels(context, at, picture, theme, small);
  if (!small && applies("pins", picture.settings)) drawPins(context, at, picture, theme, small);
  context.restore();
}
