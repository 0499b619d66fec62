/** What a picture is drawn on to be saved: pixels for a PNG or a GIF, or shapes and text for an SVG. */
/** @import {Picture} from "../plot/picture.js" */
/** @import {Rgb, Theme} from "../plot/theme.js" */
/** @import {Mark} from "./charts/marks.js" */
import { shortened } from "../plot/axis-labels.js";
import { Painter } from "../plot/painter.js";
import { css } from "../plot/theme.js";
import { SvgContext, SvgPath } from "../plot/vector/context.js";
import { writePlot } from "../plot/vector/plot.js";
import { paint } from "./charts/marks.js";

/**
 * A picture is laid out small and shown `zoom` times as large, which is what makes its lettering and its dots big.
 * @typedef {{width: number, height: number, zoom: number}} Size
 * @typedef {{left: number, top: number, width: number, height: number}} Frame
 * @typedef {PixelSheet | VectorSheet} Sheet
 */

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) =>
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));

/** @param {Sheet} sheet */
function layPaper({ context, size, theme }) {
  context.fillStyle = css(theme.paper);
  context.fillRect(0, 0, size.width, size.height);
  context.lineCap = context.lineJoin = "round";
}

export class PixelSheet {
  #painter = new Painter(document.createElement("canvas"));

  /**
   * @param {Size} size
   * @param {Theme} theme
   */
  constructor(size, theme, canvas = document.createElement("canvas")) {
    this.size = size;
    this.theme = theme;
    this.canvas = canvas;
    this.context = contextOf(canvas);
    this.clear();
  }

  clear() {
    const { width, height, zoom } = this.size;
    // Setting the size clears the canvas and its state. Safari 16 has no context.reset().
    Object.assign(this.canvas, { width: Math.round(width * zoom), height: Math.round(height * zoom) });
    this.context.scale(zoom, zoom);
    layPaper(this);
  }

  /**
   * @param {Picture} picture
   * @param {Frame} frame
   */
  plot(picture, frame) {
    const [{ context }, { zoom }] = [this, this.size];
    const at = this.#painter.draw(picture, this.theme, { ...frame, ratio: zoom });
    context.save();
    context.resetTransform();
    context.drawImage(this.#painter.canvas, Math.round(frame.left * zoom), Math.round(frame.top * zoom));
    context.restore();
    return at;
  }

  /** @param {Mark} mark */
  mark(mark) {
    paint(this.context, mark, this.theme.font);
  }

  async file() {
    /** @type {Blob | null} */
    const png = await new Promise((resolve) => this.canvas.toBlob(resolve));
    if (!png) throw new Error("The browser could not make the picture.");
    return png;
  }
}

export class VectorSheet {
  #svg = new SvgContext(contextOf(document.createElement("canvas")));
  context = this.#svg.asCanvas;

  /**
   * @param {Size} size
   * @param {Theme} theme
   */
  constructor(size, theme) {
    this.size = size;
    this.theme = theme;
    layPaper(this);
  }

  /**
   * @param {Picture} picture
   * @param {Frame} frame
   */
  plot(picture, frame) {
    this.#svg.save();
    this.#svg.translate(frame.left, frame.top);
    const at = writePlot(this.#svg, picture, this.theme, frame);
    this.#svg.restore();
    return at;
  }

  /** @param {Mark} mark */
  mark(mark) {
    paint(this.context, mark, this.theme.font, /** @type {any} */ (SvgPath));
  }

  /** @param {string} title For those who cannot see the picture. */
  async file(title) {
    return new Blob([this.#svg.document(this.size, this.size.zoom, title)], { type: "image/svg+xml" });
  }
}

/**
 * Text that is too long for its lines is shortened, but a single line shrinks instead. Returns where the next line goes.
 * @param {Sheet} sheet
 * @param {string} text
 * @param {number} x
 * @param {number} y The first baseline.
 * @param {{size: number, width: number, weight?: number, color?: Rgb, lines?: number}} style
 */
export function write({ context, theme }, text, x, y, { size, width, weight = 400, color = theme.ink, lines = 1 }) {
  context.font = `${weight} ${size}px ${theme.font}`;
  context.fillStyle = css(color);
  if (lines === 1) {
    const scale = Math.min(1, width / context.measureText(text).width);
    context.font = `${weight} ${size * scale}px ${theme.font}`;
    context.fillText(text, x, y, width);
    return y + 1.25 * size;
  }
  const rows = [""];
  for (const word of text.split(" ")) {
    const last = rows.length - 1;
    const joined = `${rows[last]} ${word}`.trimStart();
    if (rows[last] && rows.length < lines && context.measureText(joined).width > width) rows.push(word);
    else rows[last] = joined;
  }
  for (const [i, row] of rows.entries()) context.fillText(shortened(context, row, width), x, y + 1.25 * size * i);
  return y + 1.25 * size * rows.length;
}

/**
 * A plot, in a frame if it has no axes.
 * @param {Sheet} sheet
 * @param {Picture} picture
 * @param {Frame} frame
 */
export function drawPlot(sheet, picture, frame) {
  const { left, top, width, height } = frame;
  const at = sheet.plot(picture, frame);
  const path = `M${left} ${top}h${width}v${height}h${-width}Z`;
  if (picture.data.drawn) sheet.mark({ path, stroke: css(sheet.theme.ink, 0.2), width: 0.75 });
  return at;
}
