/** A chain's states on a circle, with an arrow for each move that is as thick as the move is likely. */
/** @import {Theme} from "../plot/theme.js" */
/** @import {Mark} from "./charts/marks.js" */
import { css, inkOn, mix } from "../plot/theme.js";
import { circle } from "./charts/marks.js";

/** With more states the arrows cannot be told apart. */
export const MOST_DRAWN_STATES = 8;

/** @typedef {[number, number]} Point */

/** @type {(from: Point, angle: number, distance: number) => Point} */
const moved = ([x, y], angle, distance) => [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];

/** @type {(...points: Point[]) => string} */
const spelt = (...points) => points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join(" ");

/**
 * A curve that ends in a head. A move of chance 0 keeps its marks, unseen, so that the others can glide.
 * @param {[Point, Point, Point, Point]} curve Cubic. The last point is the tip.
 * @param {number} chance
 * @param {number} thickest
 * @param {Theme["ink"]} color
 * @param {Theme} theme
 * @returns {Mark[]}
 */
function arrow([start, first, second, tip], chance, thickest, color, theme) {
  const width = 0.6 + (thickest - 0.6) * chance ** 0.75;
  const ink = chance ? css(mix(theme.paper, color, Math.min(1, 0.3 + 3 * Math.sqrt(chance)))) : css(color, 0);
  const heading = Math.atan2(tip[1] - second[1], tip[0] - second[0]);
  const length = 4.5 + 0.85 * width;
  const base = moved(tip, heading, -length);
  const [left, right] = [1, -1].map((side) => moved(base, heading + (side * Math.PI) / 2, 2 + 0.7 * width));
  return [
    { path: `M${spelt(start)}C${spelt(first, second, moved(base, heading, 0.7))}`, stroke: ink, width },
    { path: `M${spelt(tip)}L${spelt(left)}L${spelt(right)}Z`, fill: ink },
  ];
}

/**
 * @param {number[][]} transitions From row to column.
 * @param {{left: number, top: number, width: number, height: number}} frame
 * @param {Theme} theme
 * @returns {Mark[]}
 */
export function stateDiagram(transitions, { left, top, width, height }, theme) {
  const k = transitions.length;
  const radius = k <= 2 ? 13 : k <= 4 ? 11 : 9;
  const loop = k <= 2 ? 40 : k <= 4 ? 30 : 22;
  const thickest = k <= 2 ? 6.5 : k <= 4 ? 5 : 3.5;
  /** How far a state and its loop reach from its centre. */
  const reach = radius + 0.6 * loop + thickest / 2;
  const angles = transitions.map((_, j) => (k === 2 ? Math.PI : -Math.PI / 2 - Math.PI / k) + (2 * Math.PI * j) / k);
  // Two states stand side by side, with their loops above them.
  const outwards = angles.map((angle, j) => (k <= 2 ? -Math.PI / 2 + (k - 1) * (j ? 0.3 : -0.3) : angle));
  const tips = angles.map((angle, j) => [
    Math.cos(angle),
    Math.sin(angle),
    Math.cos(outwards[j]),
    Math.sin(outwards[j]),
  ]);
  /** @type {(axis: number, from: number, size: number) => number[]} Spreads the states so that their loops just fit. */
  const along = (axis, from, size) => {
    const places = tips.map((it) => it[axis]);
    const [low, high] = [Math.min(...places), Math.max(...places)];
    const [before, after] = [-1, 1].map((side) =>
      Math.max(radius + 2, ...tips.map((it) => 0.45 * reach * (1 + Math.max(-0.2, 1.25 * side * it[axis + 2])) + 2)),
    );
    const room = size - before - after;
    return places.map((it) => from + before + room * (high - low < 1e-6 ? 0.4 : (it - low) / (high - low)));
  };
  const [xs, ys] = [along(0, left, width), along(1, top, height)];
  /** @type {Point[]} */
  const centres = xs.map((x, j) => [x, ys[j]]);

  /** @type {(from: number, to: number) => [Point, Point, Point, Point]} */
  function curveOf(from, to) {
    const [a, b] = [centres[from], centres[to]];
    if (from === to) {
      const [out, back] = [outwards[from] - 0.55, outwards[from] + 0.55];
      const far = radius + loop;
      return [moved(a, out, radius), moved(a, out - 0.1, far), moved(a, back + 0.1, far), moved(a, back, radius + 1)];
    }
    const heading = Math.atan2(b[1] - a[1], b[0] - a[0]);
    const gap = Math.hypot(b[0] - a[0], b[1] - a[1]) - 2 * radius;
    const bend = k <= 2 ? 0.5 : k <= 4 ? 0.36 : 0.26;
    const [out, back] = [heading - bend, heading + Math.PI + bend];
    const far = radius + 0.38 * gap;
    return [moved(a, out, radius), moved(a, out, far), moved(b, back, far), moved(b, back, radius + 2)];
  }

  return [
    ...transitions.flatMap((row, from) =>
      row.flatMap((chance, to) => arrow(curveOf(from, to), chance, thickest, theme.colors[from], theme)),
    ),
    ...centres.flatMap(([x, y], j) => [
      { path: circle(x, y, radius), fill: css(theme.colors[j]) },
      /** @type {Mark} */ ({
        text: String(j + 1),
        x,
        y: y + 0.36 * radius,
        fill: inkOn(theme.colors[j]),
        size: radius,
        weight: 600,
        align: "middle",
      }),
    ]),
  ];
}
