/** Where the parts of a time plot lie. Row r is at r + 1 on the time axis, as the page counts rows from 1. */
/** @import {Box, Data} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
import { boxAround } from "../../state/box.js";
import { blankData } from "../../state/data.js";
import { Projection } from "../projection.js";

/** @typedef {{left: number, top: number, width: number, height: number}} Rectangle */

const NO_ROWS = blankData();
/** A plot that is narrower than this has smaller margins. */
const NARROW = 520;
const GAP = 8;

/** A rectangle of the plot with axes of its own. */
export class Pane extends Projection {
  /**
   * @param {Rectangle} rectangle
   * @param {Box} box
   * @param {[number, number]} pair Its columns. A strip along time has one, which it names twice.
   */
  constructor({ left, top, width, height }, box, pair) {
    super({ data: { ...NO_ROWS, drawn: false }, view: box, pair }, width, height, true);
    this.left = left;
    this.top = top;
  }

  get right() {
    return this.left + this.width;
  }

  get bottom() {
    return this.top + this.height;
  }

  /** @param {number[]} place In pixels. */
  holds([x, y]) {
    return x >= this.left && x <= this.right && y >= this.top && y <= this.bottom;
  }
}

/** @type {WeakMap<Data, Map<number, number[]>>} */
const ranges = new WeakMap();

/** @type {(data: Data, column: number) => number[]} */
function rangeOf(data, column) {
  const known = ranges.get(data) ?? new Map();
  ranges.set(data, known);
  if (!known.has(column)) known.set(column, boxAround(data, [column, column]).slice(2));
  return known.get(column);
}

/** The whole plot. As a projection it is the first strip. */
export class TimePlot extends Pane {
  /**
   * @param {Picture} picture
   * @param {number} width
   * @param {number} height
   * @param {boolean} small
   */
  constructor({ data, view, pair, truth }, width, height, small) {
    const isNarrow = width < NARROW;
    const columns = data.d === 1 ? [0] : pair;
    const hasPlane = data.d > 1 && !small;
    const left = small ? 0 : isNarrow ? 50 : 62;
    const top = small ? 0 : 12;
    const floor = height - (small ? 0 : 40);
    const planeSide = hasPlane ? Math.min(floor - top, width * (isNarrow ? 0.28 : 0.32)) : 0;
    const margin = small ? 0 : hasPlane ? 30 : Math.max(48, Math.min(124, 0.13 * width));
    const span = Math.max(1, width - left - margin - (hasPlane ? planeSide + (isNarrow ? GAP : 64) : 0));
    const gap = small ? 1 : GAP;
    const line = small ? 0 : height < 320 ? 11 : 15;
    const lines = small ? 0 : truth && data.origins ? 2 : 1;
    const ribbonHeight = small ? 0.2 * height : Math.max(26, Math.min(76, 0.13 * height));
    const ribbonTop = floor - lines * (line + 4) - ribbonHeight;
    const stripHeight = Math.max(1, (ribbonTop - top) / columns.length - gap);
    const stripAt = (/** @type {number} */ i) => ({
      left,
      top: top + i * (stripHeight + gap),
      width: span,
      height: stripHeight,
    });
    super(stripAt(0), view, [columns[0], columns[0]]);

    /** @type {(top: number, height: number) => Pane} */
    const lane = (top, height) => new Pane({ left, top, width: span, height }, [view[0], view[1], 0, 1], [0, 0]);
    this.size = { width, height };
    this.isNarrow = isNarrow;
    /** The bottom of all that lies along time. */
    this.floor = floor;
    /** The room beside the strips for the states' numbers and, with one column, their densities. */
    this.margin = margin;
    this.strips = columns.map((column, i) => {
      const [low, high] = i ? rangeOf(data, column) : view.slice(2);
      return new Pane(stripAt(i), [view[0], view[1], low, high], [column, column]);
    });
    this.ribbon = lane(ribbonTop, ribbonHeight);
    this.path = lines ? lane(ribbonTop + ribbonHeight + 4, line) : null;
    this.truth = lines > 1 ? lane(floor - line, line) : null;
    const square = { left: width - planeSide - (isNarrow ? 4 : 12), top, width: planeSide, height: planeSide };
    const [across, up] = this.strips.map(({ box }) => box.slice(2));
    this.plane = hasPlane ? new Pane(square, [across[0], across[1], up[0], up[1]], pair) : null;
    /** The first row in view, and the one after the last. */
    this.rows = [Math.floor(view[0] - 0.5), Math.ceil(view[1] - 0.5)].map((it) => Math.max(0, Math.min(data.n, it)));
  }

  /** @param {number} row Returns the middle of its step, in pixels. */
  xOfRow(row) {
    return this.x(row + 1);
  }

  /** @param {number} x Returns the row at a place, which may be before the first or after the last. */
  rowAt(x) {
    return Math.round(this.invert(x, 0)[0]) - 1;
  }

  /** @param {number} row Returns where its step begins, kept within the strips. */
  edgeOfRow(row) {
    return Math.max(this.left, Math.min(this.right, this.x(row + 0.5)));
  }

  /** @param {number[]} place Returns the plane if the place is on it, and else the nearest strip. */
  paneAt(place) {
    if (this.plane && place[0] > this.right + this.margin) return this.plane;
    return this.strips.findLast((strip) => place[1] >= strip.top - GAP / 2) ?? this.strips[0];
  }

  /** @type {(pane: Pane, data: Data, row: number) => [number, number]} NaN if the row lacks that value. */
  placeRow(pane, { values, d }, row) {
    const x = pane === this.plane ? pane.x(values[row * d + pane.pair[0]]) : this.xOfRow(row);
    return [x, pane.y(values[row * d + pane.pair[1]])];
  }

  get panes() {
    return this.plane ? [...this.strips, this.plane] : this.strips;
  }

  /** @param {CanvasRenderingContext2D} context Each part clips itself, so the whole hides nothing. */
  clip(context) {
    context.beginPath();
    context.rect(0, 0, this.size.width, this.size.height);
    context.clip();
  }
}

/**
 * Draws within one pane.
 * @param {CanvasRenderingContext2D} context
 * @param {Rectangle} pane
 * @param {() => void} draw
 */
export function within(context, { left, top, width, height }, draw) {
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  draw();
  context.restore();
}
