/** Saves the slide, the plot alone and the strip, each as a PNG or an SVG. */
/** @import {Capture} from "../../kit/capture/capture.js" */
/** @import {Saver} from "./files.js" */
/** @import {Sheet} from "../../kit/sheets.js" */

import { PLOT, Slide, slideSize } from "../../kit/capture/slide.js";
import { download } from "../../kit/download.js";
import { drawPlot, PixelSheet, VectorSheet, write } from "../../kit/sheets.js";
import { drawStrip, layOutStrip } from "./strip.js";

/** @typedef {keyof typeof SHEETS} Format */

const SHEETS = { PNG: PixelSheet, SVG: VectorSheet };
export const SLIDE_WIDTH = 1920;
/** Around the plot alone, and under it for a credit. */
const [MARGIN, CREDIT] = [4, 26];

/**
 * @param {Sheet} sheet
 * @param {Capture} capture
 * @param {string} part What the picture is of, after the data's title, such as "iteration 3".
 * @param {Format} format
 * @param {Parameters<Saver>[1]} watch
 */
async function save(sheet, capture, part, format, watch) {
  const file = await watch.wait(sheet.file([capture.title, part].filter(Boolean).join(", ")));
  const name = capture.fileName(`${part && "-"}${part.replace(/\W+/g, "-")}.${format.toLowerCase()}`);
  download(name, file, file.type);
  return name;
}

/** @param {Capture} capture */
const iterationOf = ({ entry }) => (entry ? `iteration ${entry.iteration}` : "");

/** @type {(format: Format) => Saver} */
export const slideSaver = (format) => async (capture, watch) => {
  const sheet = new SHEETS[format](slideSize(SLIDE_WIDTH), capture.theme);
  new Slide(sheet).draw(await watch.wait(capture.content(capture.entry, PLOT)));
  return save(sheet, capture, iterationOf(capture), format, watch);
};

/** @type {(format: Format) => Saver} */
export const plotSaver = (format) => async (capture, watch) => {
  const [{ theme, data }, { width, height }] = [capture, PLOT];
  const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN + (data.credit ? CREDIT : 0), zoom: 3 };
  const sheet = new SHEETS[format](size, theme);
  const { picture } = await watch.wait(capture.content(capture.entry, PLOT));
  drawPlot(sheet, picture, { ...PLOT, left: MARGIN, top: MARGIN });
  write(sheet, data.credit, MARGIN, MARGIN + height + 12, { size: 9, color: theme.muted, width, lines: 2 });
  return save(sheet, capture, `plot ${iterationOf(capture)}`.trim(), format, watch);
};

/** @type {(format: Format, iterations: number[]) => Saver} */
export const stripSaver = (format, iterations) => async (capture, watch) => {
  const sheet = new SHEETS[format](layOutStrip(capture, iterations.length).size, capture.theme);
  await drawStrip(sheet, capture, iterations, watch);
  return save(sheet, capture, `iterations ${iterations.join(", ")}`, format, watch);
};
