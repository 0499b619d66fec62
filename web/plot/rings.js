/** Rings on rows of interest: those of a collapse, those that the words speak of, and the one that was picked. */
/** @import {Picture} from "./picture.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Theme} from "./theme.js" */
import { rowOf } from "../state/data.js";
import { dotRadius } from "./dots.js";
import { stroke, traceCircle } from "./pen.js";
import { css } from "./theme.js";

const MOST_RINGS = 600;
/** A collapse on more rows than this gets one ring round them all. */
const MOST_RINGED_APART = 12;
const LEAST_MARGIN = 7;

/**
 * The corners of the convex hull, clockwise on the screen, by Andrew's monotone chain.
 * @param {Iterable<number[]>} places In pixels.
 */
function hullOf(places) {
  // Only the top and the bottom of a column of pixels can be corners, so little is left to sort.
  /** @type {Map<number, number[][]>} */
  const columns = new Map();
  for (const place of places) {
    const column = Math.round(place[0]);
    const [top, bottom] = columns.get(column) ?? [place, place];
    columns.set(column, [place[1] < top[1] ? place : top, place[1] > bottom[1] ? place : bottom]);
  }
  const sorted = [...columns.values()].flat().sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  /** @type {(a: number[], b: number[], c: number[]) => boolean} */
  const turns = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) > 1e-6;
  const chain = (/** @type {number[][]} */ inOrder) => {
    /** @type {number[][]} */
    const kept = [];
    for (const place of inOrder) {
      while (kept.length > 1 && !turns(kept[kept.length - 2], kept[kept.length - 1], place)) kept.pop();
      kept.push(place);
    }
    return kept.slice(0, -1);
  };
  return [...chain(sorted), ...chain([...sorted].reverse())];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} corners Clockwise.
 * @param {number} margin How far outside them the path runs.
 */
function traceAround(context, corners, margin) {
  /** @type {(from: number[], to: number[]) => number} */
  const outwards = (from, to) => Math.atan2(from[0] - to[0], to[1] - from[1]);
  if (String(corners[0]) === String(corners[1])) return traceCircle(context, corners[0], margin);
  context.beginPath();
  corners.forEach((corner, i) => {
    const from = outwards(corners[(i || corners.length) - 1], corner);
    const to = outwards(corner, corners[(i + 1) % corners.length]);
    const turn = (to - from + 2 * Math.PI) % (2 * Math.PI);
    // In short lines, since the context that writes SVG has only whole circles.
    const steps = Math.ceil(4 * turn) + 1;
    for (let step = 0; step <= steps; step++) {
      const angle = from + (turn * step) / steps;
      context.lineTo(corner[0] + margin * Math.cos(angle), corner[1] + margin * Math.sin(angle));
    }
  });
  context.closePath();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 */
export function drawRings(context, at, { data, parameters, expected, highlighted = [], picked }, theme) {
  const radius = dotRadius(data.n, at);
  const filled = new Map(expected?.means.map((mean, i) => [expected.rows[i], mean]));
  /** @param {number[]} rows A row with a gap has no place, unless it is known where it is expected. */
  function* placesOf(rows) {
    for (const row of rows) {
      const place = row < data.n && at.place(filled.get(row) ?? rowOf(data, row));
      if (place && Number.isFinite(place[0] + place[1])) yield place;
    }
  }
  /** @type {(rows: number[], color: string, gap: number) => void} */
  const ringEach = (rows, color, gap) => {
    for (const place of placesOf(rows.slice(0, MOST_RINGS))) {
      traceCircle(context, place, radius * gap);
      stroke(context, color, Math.min(1.75, radius / 1.5));
    }
  };
  const unmarked = new Set(highlighted);
  for (const { rows } of parameters?.degenerate ?? []) {
    for (const row of rows) unmarked.delete(row);
    if (rows.length <= MOST_RINGED_APART) {
      ringEach(rows, css(theme.danger), 2.3);
      continue;
    }
    const corners = hullOf(placesOf(rows));
    if (!corners.length) continue;
    traceAround(context, corners, Math.max(LEAST_MARGIN, 2.3 * radius));
    context.fillStyle = css(theme.danger, 0.06);
    context.fill();
    stroke(context, css(theme.danger), 1.5);
  }
  ringEach([...unmarked], css(theme.ink, 0.85), 2);
  if (typeof picked === "number") ringEach([picked], css(theme.accent), Math.max(3, 9 / radius));
}
