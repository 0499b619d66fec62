/** A picture as SVG. The layers are the canvas's own; only the field and the dots, which are pixels there, differ. */
/** @import {FieldLayer} from "../background.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Theme} from "../theme.js" */
/** @import {SvgContext} from "./context.js" */
import { contours } from "d3-contour";
import { rowOf } from "../../state/data.js";
import { tintsOf } from "../background.js";
import { dotsOf, heightOnStrip, RIM_OPACITY, rimOf } from "../dots.js";
import { drawingOf, projectionOf } from "../families/index.js";
import { drawOver, drawUnder } from "../layers.js";
import { stampDots, stampPoints } from "../points.js";
import { unpack } from "../row-colors.js";
import { css } from "../theme.js";
import { hex } from "./context.js";

/** More dots than this would make a file that editors cannot handle, so they are written as one image. */
const MOST_DOTS = 10_000;
/** Its pixels in a unit of the plot. */
const IMAGE_RATIO = 4;
/** The steps in which one component's tint gives way to the next. */
const BANDS = 8;

/** @param {Pick<Picture, "data" | "settings">} picture */
export const dotsAreAnImage = (picture) => picture.data.n > MOST_DOTS && hasDots(drawingOf(picture));

/** @param {import("../families/index.js").Drawing} drawing */
const hasDots = ({ backdrop, dots }) => !backdrop || !!dots;

/**
 * Each component covers those before it by its share of their total, which mixes the tints as the canvas does.
 * @type {FieldLayer}
 */
function drawBands(context, at, { box, width, height, k, values }, theme) {
  const [left, top, cells] = [at.x(box[0]), at.y(box[3]), width * height];
  const [stepX, stepY] = [(at.x(box[1]) - left) / (width - 1), (at.y(box[2]) - top) / (height - 1)];
  const totals = new Float64Array(cells);
  for (const [j, tint] of tintsOf(theme, k)
    .slice(0, values.length / cells)
    .entries()) {
    const covers = Array.from(values.subarray(j * cells, (j + 1) * cells), (share, cell) => {
      totals[cell] += share;
      // Where the total is next to nothing, later components hide the ratio, which is only rounding.
      return share / Math.max(totals[cell], 255 / BANDS);
    });
    for (let band = 0; band < BANDS; band++) {
      const { coordinates } = contours()
        .size([width, height])
        .contour(covers, (band + 0.5) / BANDS);
      context.beginPath();
      for (const ring of coordinates.flat()) {
        for (const [i, [x, y]] of ring.entries())
          context[i ? "lineTo" : "moveTo"](left + (x - 0.5) * stepX, top + (y - 0.5) * stepY);
      }
      context.fillStyle = css(tint, 1 / (BANDS - band));
      context.fill();
    }
  }
}

/** @type {(svg: SvgContext, at: Projection, picture: Picture, theme: Theme) => void} */
function writeDots(svg, at, picture, theme) {
  const sets = drawingOf(picture).dots?.(at, picture, theme);
  if (!sets) return writeRows(svg, at, picture, theme);
  for (const { places, colors, radius, opacity } of sets) {
    const rim = rimOf(radius);
    svg.save();
    svg.group({ class: "points", "fill-opacity": opacity, ...edgeOf(rim, theme) });
    for (const [i, color] of colors.entries())
      svg.element("circle", {
        cx: places[2 * i],
        cy: places[2 * i + 1],
        r: radius + rim / 2,
        fill: hex(unpack(color)),
      });
    svg.restore();
  }
}

/** @type {(rim: number, theme: Theme) => {}} */
const edgeOf = (rim, theme) =>
  rim ? { stroke: hex(theme.paper), "stroke-opacity": RIM_OPACITY, "stroke-width": rim } : {};

/** @type {typeof writeDots} */
function writeRows(svg, at, picture, theme) {
  const { data } = picture;
  const dots = dotsOf(at, picture, theme);
  const { kinds, kindOf, colorOf, rim, opacity } = dots;
  svg.group({ class: "points", "fill-opacity": opacity, ...edgeOf(rim, theme) });
  for (let row = 0; row < data.n; row++) {
    const [x, height] = at.place(rowOf(data, row));
    const y = at.histogram ? at.y(heightOnStrip(row, at.box[2])) : height;
    if (!(x >= at.left && x < at.left + at.width && y >= at.top && y < at.top + at.height)) continue;
    const [{ radius, corners }, fill] = [kinds[kindOf(row)], hex(unpack(colorOf(row)))];
    // The inner half of a stroke hides the fill.
    const grown = 1 + rim / 2 / radius;
    const points = corners.map(([dx, dy]) => `${(x + grown * dx).toFixed(2)},${(y + grown * dy).toFixed(2)}`).join(" ");
    const edge = dots.edgeOf && { stroke: hex(unpack(dots.edgeOf(row))) };
    if (points) svg.element("polygon", { points, fill });
    else svg.element("circle", { cx: x, cy: y, r: grown * radius, fill, ...edge });
  }
}

/** @type {(svg: SvgContext, at: Projection, picture: Picture, theme: Theme, size: {width: number, height: number}) => void} */
function writeImage(svg, at, picture, theme, size) {
  const sets = drawingOf(picture).dots?.(at, picture, theme);
  const [width, height] = [size.width, size.height].map(Math.ceil);
  const image = new ImageData(width * IMAGE_RATIO, height * IMAGE_RATIO);
  if (sets) stampDots(image, IMAGE_RATIO, sets, theme);
  else stampPoints(image, IMAGE_RATIO, at, picture, theme, 0);
  // Stamping on nothing leaves the colours multiplied by their opacity.
  const { data } = image;
  for (let i = 0; i < data.length; i += 4) for (let c = i; data[i + 3] && c < i + 3; c++) data[c] *= 255 / data[i + 3];
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  svg.element("image", { class: "points", width, height, "xlink:href": canvas.toDataURL() });
}

/**
 * Draws at the context's origin, on paper that is there already.
 * @param {SvgContext} svg
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {{width: number, height: number, small?: boolean}} size `small` is a thumbnail.
 */
export function writePlot(svg, picture, theme, { width, height, small = false }) {
  const at = projectionOf(picture, width, height, small);
  drawUnder(svg.asCanvas, at, picture, theme, small, drawBands);
  svg.save();
  if (dotsAreAnImage(picture)) writeImage(svg, at, picture, theme, { width, height });
  else if (hasDots(drawingOf(picture))) writeDots(svg, at, picture, theme);
  svg.restore();
  drawOver(svg.asCanvas, at, picture, theme, small);
  return at;
}
