/** Draws a whole picture on a canvas, keeping the slow layers for as long as they hold. */
/** @import {Picture} from "./picture.js" */
/** @import {Theme} from "./theme.js" */
import { Bins } from "./bins.js";
import { dotRadius, influenceOf } from "./dots.js";
import { drawingOf, projectionOf } from "./families/index.js";
import { drawOver, drawUnder } from "./layers.js";
import { stampDots, stampPoints } from "./points.js";
import { sharesOf } from "./row-colors.js";
import { css } from "./theme.js";

/**
 * @typedef {object} Surface
 * @property {number} width In CSS pixels.
 * @property {number} height
 * @property {number} ratio Device pixels in a CSS pixel.
 * @property {boolean} [small] A thumbnail: no axes, no numbers.
 */

/**
 * @param {unknown[]} a
 * @param {unknown[]} b
 */
export const sameItems = (a, b) => a.length === b.length && a.every((item, i) => item === b[i]);

export class Painter {
  /** @type {unknown[]} */
  #backgroundKey = [];
  /** @type {unknown[]} */
  #withPointsKey = [];
  /** @type {Uint8ClampedArray | null} */
  #background = null;
  /** @type {ImageData | null} The backdrop with the points on it. */
  #withPoints = null;
  /** How many rows are on it. */
  #stamped = 0;
  #bins = new Bins();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true, alpha: false })
    );
  }

  /**
   * Leaves the context scaled to CSS pixels, for whatever the caller draws on top.
   * @param {Picture} picture
   * @param {Theme} theme
   * @param {Surface} surface
   */
  draw(picture, theme, { width, height, ratio, small = false }) {
    const { canvas, context } = this;
    const { data, responsibilities, field } = picture;
    const shares = sharesOf(picture);
    const [columns, rows] = [width, height].map((size) => Math.max(1, Math.round(size * ratio)));
    if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    const at = projectionOf(picture, width, height, small);

    const { backdrop, dots } = drawingOf(picture);
    const bars =
      at.histogram || backdrop
        ? [
            data,
            shares,
            backdrop,
            backdrop && picture.settings,
            backdrop && responsibilities,
            picture.sweep,
            picture.truth,
          ]
        : [];
    // A profile beside the points narrows the axes, though the canvas keeps its size.
    const axes = [at.width, at.height, ...at.box, ...at.pair];
    const backgroundKey = [columns, rows, ratio, theme, field, data.lineage, ...axes, ...bars];
    if (!sameItems(backgroundKey, this.#backgroundKey)) {
      context.fillStyle = css(theme.paper);
      context.fillRect(0, 0, width + 1, height + 1);
      drawUnder(context, at, picture, theme, small);
      this.#background = context.getImageData(0, 0, columns, rows).data;
      this.#backgroundKey = backgroundKey;
    }
    // Tables that share a buffer differ only in how far they go, so a stroke need only add its new points.
    const withPointsKey = [
      this.#background,
      data.values.buffer,
      data.weights,
      shares,
      influenceOf(picture),
      dotRadius(data.n, at),
    ];
    if (this.#withPoints?.width !== columns || this.#withPoints.height !== rows)
      this.#withPoints = new ImageData(columns, rows);
    if (!sameItems(withPointsKey, this.#withPointsKey) || data.n < this.#stamped) {
      // The counts of another table would keep its points in memory.
      if (data.values.buffer !== this.#withPointsKey[1]) this.#bins = new Bins();
      this.#withPoints.data.set(/** @type {Uint8ClampedArray} */ (this.#background));
      [this.#withPointsKey, this.#stamped] = [withPointsKey, 0];
    }
    if (!this.#stamped && dots) stampDots(this.#withPoints, ratio, dots(at, picture, theme), theme);
    if (data.n > this.#stamped && !backdrop)
      stampPoints(this.#withPoints, ratio, at, picture, theme, this.#stamped, this.#bins);
    this.#stamped = data.n;
    context.putImageData(this.#withPoints, 0, 0);
    drawOver(context, at, picture, theme, small);
    return at;
  }
}
