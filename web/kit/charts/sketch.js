/** A chart that is drawn freely: lines, dots, arrows, axes, and labels that keep clear of all those. */
/** @import {Rgb, Theme} from "../../plot/theme.js" */
/** @import {Area, Label, Mark, Shape} from "./marks.js" */
/** @import {AxisStyle, Tick} from "./axes.js" */

import { css } from "../../plot/theme.js";
import { axisMarks } from "./axes.js";
import { circle } from "./marks.js";

/**
 * @typedef {{width: number, height: number}} Size
 * @typedef {[number, number]} Point In pixels. One with a NaN breaks a line.
 */

const TYPE = 12;
/** Where a label may lie, seen from the point that it names. */
const SIDES = { n: [0, -1], ne: [1, -1], e: [1, 0], se: [1, 1], s: [0, 1], sw: [-1, 1], w: [-1, 0], nw: [-1, -1] };
/** How far from it, in turn. Past the first, a line leads to the point. */
const REACHES = [1, 3, 5];
const STRAY = 1e4;

/** @type {(text: string, weight: number) => number} A generous guess, so that layout needs no DOM. */
export const widthOf = (text, weight) =>
  TYPE * (weight > 400 ? 1.12 : 1) * (0.53 * text.length + 0.13 * text.replace(/[^\d−A-Z]/g, "").length);

/** @param {Point[]} points */
export function trace(points) {
  const drawable = (/** @type {Point | undefined} */ point) => point && !Number.isNaN(point[0] + point[1]);
  // Browsers drop a path whose coordinates are huge.
  const near = (/** @type {number} */ value) => Math.max(-STRAY, Math.min(STRAY, value)).toFixed(1);
  return points
    .map((it, i) => (drawable(it) ? (drawable(points[i - 1]) ? "L" : "M") + it.map(near).join(" ") : ""))
    .join("");
}

export class Sketch {
  /** @type {Mark[]} */
  marks = [];
  /** @type {Area[]} What labels must keep clear of. */
  #taken = [];

  /**
   * @param {Area} area Lines are cut off at its edges.
   * @param {Theme} theme
   */
  constructor(area, theme) {
    this.area = area;
    this.theme = theme;
  }

  /** @param {Point} point */
  holds([x, y]) {
    const { left, top, right, bottom } = this.area;
    return x >= left - 0.5 && x <= right + 0.5 && y >= top - 0.5 && y <= bottom + 0.5;
  }

  /**
   * @param {string} path
   * @param {Omit<Shape, "path">} style
   */
  shape(path, style) {
    this.marks.push({ path, clip: this.area, ...style });
  }

  /**
   * @param {Point[]} points
   * @param {Omit<Shape, "path">} style
   */
  line(points, style) {
    this.shape(trace(points), style);
    for (const [i, [x, y]] of points.entries()) {
      const [fromX, fromY] = points[i - 1] ?? [x, y];
      const steps = Math.min(60, Math.ceil(Math.hypot(x - fromX, y - fromY) / 8));
      for (let j = 0; j < steps; j++) this.reserve([x + ((fromX - x) * j) / steps, y + ((fromY - y) * j) / steps], 1);
    }
  }

  /**
   * @param {Point} point
   * @param {Rgb} color
   */
  dot(point, color, { radius = 4.5, hollow = false } = {}) {
    if (!this.holds(point)) return;
    const [inside, rim] = hollow ? [this.theme.paper, color] : [color, this.theme.paper];
    this.marks.push({ path: circle(...point, radius), fill: css(inside), stroke: css(rim), width: 1.5 });
    this.reserve(point, radius);
  }

  /**
   * An arrowhead whose tip is `back` pixels short of `to`.
   * @param {Point} from
   * @param {Point} to
   * @param {string} fill
   */
  arrowhead([fromX, fromY], [x, y], fill, back = 0) {
    const length = Math.hypot(x - fromX, y - fromY);
    const [u, v] = [(x - fromX) / length, (y - fromY) / length];
    /** @type {(along: number, aside: number) => Point} */
    const at = (along, aside) => [x - u * (back + along) - v * aside, y - v * (back + along) + u * aside];
    if (length) this.shape(`${trace([at(0, 0), at(11, 5.5), at(8.5, 0), at(11, -5.5)])}Z`, { fill });
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {Partial<Label>} [style]
   */
  text(text, x, y, style) {
    this.marks.push({ text, x, y, size: 11, fill: css(this.theme.muted), ...style });
  }

  /**
   * Names one of some points, in the first place beside one that is clear, or else in the least crowded.
   * @param {string} text
   * @param {Point[]} points
   * @param {{color: Rgb, sides?: (keyof typeof SIDES)[], weight?: number, backed?: boolean, optional?: boolean, centred?: boolean}} style
   *   A `backed` label lies on a patch of paper. An `optional` one is left out if no place is clear. A `centred` one
   *   lies on a point, and not beside it.
   */
  label(text, points, { color, sides = [], weight = 600, backed = false, optional = false, centred = false }) {
    const [w, h, { area, theme }] = [widthOf(text, weight) / 2 + 3, 9, this];
    const [all, visible] = [Object.values(SIDES), points.filter((it) => this.holds(it))];
    const around = [
      { reach: 1, ways: sides.map((it) => SIDES[it]) },
      ...REACHES.map((reach) => ({ reach, ways: all })),
    ];
    const rounds = centred ? [{ reach: 0, ways: [[0, 0]] }] : around;
    const options = rounds.flatMap(({ reach, ways }) =>
      visible.flatMap((point) => ways.map((way) => ({ reach, point, way }))),
    );
    /** @type {{box: Area, point: Point, reach: number, cost: number} | null} */
    let best = null;
    for (const {
      reach,
      point,
      way: [u, v],
    } of options) {
      const gap = (u && v ? 6 : 8) * reach;
      const x = Math.max(area.left + w, Math.min(area.right - w, point[0] + u * (w + gap)));
      const y = Math.max(area.top + h, Math.min(area.bottom - h, point[1] + v * (h + gap)));
      const box = { left: x - w, top: y - h, right: x + w, bottom: y + h };
      const cost = this.#crowding(box);
      if (!best || cost < best.cost) best = { box, point, reach, cost };
      if (!cost) break;
    }
    if (!best || (optional && best.cost)) return;
    const { left, top, right, bottom } = best.box;
    if (best.reach > 1) {
      const [x, y] = best.point;
      const end = /** @type {Point} */ ([Math.max(left, Math.min(right, x)), Math.max(top, Math.min(bottom, y))]);
      this.line([best.point, end], { stroke: css(color, 0.6), width: 0.75 });
    }
    if (backed || best.cost) {
      const path = `M${left + 4} ${top}H${right - 4}q4 0 4 4V${bottom - 4}q0 4-4 4H${left + 4}q-4 0-4-4V${top + 4}q0-4 4-4`;
      this.marks.push({ path, fill: css(theme.paper, 0.88) });
    }
    this.text(text, left + w, top + h + 4, { size: TYPE, weight, fill: css(color), align: "middle" });
    this.#taken.push(best.box);
  }

  /**
   * @param {Tick[]} xs
   * @param {Tick[]} ys
   * @param {AxisStyle} style
   */
  axes(xs, ys, style) {
    this.marks.push(...axisMarks(this.area, xs, ys, this.theme, style));
  }

  /**
   * @param {Point} point
   * @param {number} radius
   */
  reserve([x, y], radius) {
    if (this.holds([x, y]))
      this.#taken.push({ left: x - radius, top: y - radius, right: x + radius, bottom: y + radius });
  }

  /** @param {Area} box The area of it that is taken already. */
  #crowding({ left, top, right, bottom }) {
    const shared = (/** @type {Area} */ it) =>
      Math.max(0, Math.min(right, it.right) - Math.max(left, it.left)) *
      Math.max(0, Math.min(bottom, it.bottom) - Math.max(top, it.top));
    return this.#taken.reduce((sum, it) => sum + shared(it), 0);
  }
}
