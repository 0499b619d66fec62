/** What the user does on the plot, with any device: paint, erase, pick, pan, zoom, move a mean. */
/** @import {FigureState} from "../state/figure.js" */
/** @import {Player} from "../state/player.js" */
/** @import {Projection} from "./projection.js" */

import { panned, zoomed } from "../state/box.js";
import { brushCovariance, erased, POINTS_PER_SECOND, Stroke } from "../state/brush.js";
import { familyOf, hasColumnFamilies } from "../state/families.js";
import { drawingOf, handlesOf } from "./families/index.js";
import { pictureOf } from "./picture.js";

/** A longer wait for a frame is a hidden tab or a stall, and no reason for a burst of points. */
const LONGEST_FRAME_MS = 250;

/**
 * @typedef {object} Labeller
 * @property {number} label
 * @property {(cursor: number[], press: unknown) => void} apply
 * @property {() => void} release
 * @property {(context: CanvasRenderingContext2D, cursor: number[], theme: import("./theme.js").Theme) => void} drawCursor
 */

export class Gestures {
  /** @type {[number, number] | null} The cursor's place on the plot, in CSS pixels. */
  cursor = null;
  /** @type {number | null} The index of the handle that is being moved. */
  mean = null;
  /** Whether Shift is held, with which the brush and the eraser take a mean. */
  shift = false;
  /** Whether the figure offers the brush at all. */
  mayPaint = false;
  /** Whether it offers the Label tool. */
  mayLabel = false;
  /** @type {Labeller | null} That tool's work, once it has been fetched. */
  labeller = null;
  /** @type {{own?: (cursor: number[]) => void, stroke: Stroke | null, from: number[], time: number, pointsDue: number} | null} */
  #press = null;

  /**
   * @param {FigureState} figure
   * @param {Player} player
   * @param {() => Projection} projection
   */
  constructor(figure, player, projection) {
    this.figure = figure;
    this.doc = figure.doc;
    this.view = figure.view;
    this.player = player;
    this.projection = projection;
  }

  get drawing() {
    return drawingOf(pictureOf(this.figure));
  }

  /** A plot without points has nothing to pick, and cannot be panned or zoomed. */
  get showsPoints() {
    return !this.drawing.backdrop || !!this.steering;
  }

  /** A plot that is no scatter plot may have gestures of its own. */
  get steering() {
    return this.drawing.steering;
  }

  /** A series of one column can be painted on, or a table of two. Those cannot be counts: the brush makes fractions. */
  get paintable() {
    if (this.doc.data.order) return this.doc.data.d === 1;
    const { data, settings } = this.doc;
    const isByColumn = data.levels || hasColumnFamilies(settings);
    return data.d === 2 && !isByColumn && !familyOf(pictureOf(this.figure).settings).discrete;
  }

  get tool() {
    // In a figure that offers no brush and no tools, labelling is all that there is to do.
    const labels = this.view.tool === "label" || !this.mayPaint;
    if (labels) return this.mayLabel && this.showsPoints ? "label" : "move";
    return this.paintable ? this.view.tool : "move";
  }

  get handles() {
    return handlesOf(this.projection(), pictureOf(this.figure));
  }

  /** The brush and the eraser work over the means too, which lie where most of the points do. */
  get takesMeans() {
    return this.tool === "move" || this.shift;
  }

  get pressed() {
    return this.#press !== null;
  }

  /** The brush's covariance in the data's units. */
  get covariance() {
    return brushCovariance(this.view.brush, this.projection().unit);
  }

  /** Begins to paint or erase at the cursor, and goes on until `release`. */
  press() {
    if (!this.cursor || this.#press) return;
    const from = this.projection().invert(...this.cursor);
    const own = this.steering?.press(this);
    const stroke =
      this.tool === "brush" && !own ? new Stroke(this.doc.data, from, this.covariance, this.view.brush.dof) : null;
    const press = { own, stroke, from, time: performance.now(), pointsDue: 1 };
    this.#press = press;
    this.player.painting = true;
    const frame = () => {
      if (this.#press !== press) return;
      this.#apply();
      requestAnimationFrame(frame);
    };
    frame();
  }

  release() {
    this.#apply();
    this.#press = null;
    this.player.painting = false;
    this.labeller?.release();
  }

  #apply() {
    const { doc, view } = this;
    const press = this.#press;
    if (!press || !this.cursor) return;
    if (this.tool === "label") return this.labeller?.apply(this.cursor, press);
    if (doc.data.order && this.paintable) return press.own?.(this.cursor);
    if (doc.data.d !== 2 || doc.data.order) return;
    const at = this.projection();
    const { from } = press;
    const to = at.invert(...this.cursor);
    /** @param {number} count */
    const path = (count) =>
      Array.from({ length: count }, (_, i) =>
        from.map((value, axis) => value + ((to[axis] - value) * (i + 1)) / count),
      );
    if (!press.stroke) {
      const travelled = Math.hypot((to[0] - from[0]) * at.scaleX, (to[1] - from[1]) * at.scaleY);
      const stops = Math.min(30, 1 + Math.floor(travelled / at.ellipse(this.covariance, [0, 1]).short));
      press.from = to;
      doc.edit(
        path(stops).reduce(
          (data, stop) => erased(data, stop, this.covariance, this.figure.run.responsibilities),
          doc.data,
        ),
        press,
      );
      return;
    }
    const now = performance.now();
    press.pointsDue += (Math.min(LONGEST_FRAME_MS, now - press.time) * POINTS_PER_SECOND) / 1000;
    press.time = now;
    const count = Math.floor(press.pointsDue);
    if (!count) return;
    press.pointsDue -= count;
    press.from = to;
    doc.edit(press.stroke.spray(doc.data, path(count), view.brush, at.unit), press);
  }

  /**
   * Picks the row nearest the cursor, or none if all are far from it.
   * @param {number} reach In CSS pixels.
   */
  pick(reach) {
    if (!this.cursor || !this.showsPoints) return;
    if (this.steering) return this.view.set({ picked: this.steering.pick(this, this.cursor, reach) });
    const at = this.projection();
    const [x, y] = this.cursor;
    const { data, responsibilities: shown } = pictureOf(this.figure);
    const { values, n, d } = data;
    const [first, second] = d === 1 ? [0, 0] : at.pair;
    /** @type {number | null} */
    let picked = null;
    let nearest = reach ** 2;
    for (let row = 0; row < n; row++) {
      const distance =
        (at.x(values[row * d + first]) - x) ** 2 + (d > 1 ? (at.y(values[row * d + second]) - y) ** 2 : 0);
      if (distance < nearest) [picked, nearest] = [row, distance];
    }
    for (const [i, mean] of (shown?.data === data && shown.expected?.means.entries()) || []) {
      const distance = (at.x(mean[first]) - x) ** 2 + (at.y(mean[second]) - y) ** 2;
      if (distance < nearest) [picked, nearest] = [Number(shown?.expected?.rows[i]), distance];
    }
    this.view.set({ picked });
  }

  /**
   * @param {[number, number]} to In CSS pixels.
   * @param {unknown} gesture
   */
  moveMean([x, y], gesture) {
    const handle = this.mean === null ? undefined : this.handles[this.mean];
    if (!handle) return;
    const at = handle.pane ?? this.projection();
    const inside = at.invert(
      Math.min(at.left + at.width, Math.max(at.left, x)),
      Math.min(at.top + at.height, Math.max(at.top, y)),
    );
    this.player.pause();
    const moved = handle.moved(inside);
    this.doc.moveStart(this.view.plane?.lift(moved, this.figure.run.parameters) ?? moved, gesture);
  }

  /**
   * Drags the picture by so many CSS pixels.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    if (this.steering) return this.steering.pan(this, dx);
    if (!this.showsPoints) return;
    const at = this.projection();
    this.view.moveBox((box) => panned(box, -dx / at.scaleX, at.histogram ? 0 : dy / at.scaleY));
  }

  /**
   * @param {number} factor
   * @param {[number, number] | null} [about] In CSS pixels; the plot's centre if there is none.
   */
  zoom(factor, about) {
    if (this.steering) return this.steering.zoom(this, factor, about);
    if (!this.showsPoints) return;
    const at = this.projection();
    const centre = about ? at.invert(...about) : [(at.box[0] + at.box[1]) / 2, (at.box[2] + at.box[3]) / 2];
    this.view.moveBox((box) => zoomed(box, centre, factor));
  }
}
