/** Saves the redrawn picture, and its palette. */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Photo, Preview} from "../../state/types.js" */
/** @import {Answer, Question} from "./redrawing.js" */
import { download } from "../../kit/download.js";
import { Refusal } from "../../state/limits.js";
import { hexOf } from "./compression.js";
import { blankCanvas, decode } from "./decode.js";
import { fileOf } from "./pictures.js";
import { redraw } from "./redrawing.js";
import { positionsOf } from "./sample.js";

/** Python takes this many pixels at a time, so that Stop and other figures never wait long. */
const SLICE_PIXELS = 200_000;

/** @param {Question} question */
const stemOf = ({ data }) => data.name.replace(/\.\w{2,4}$/, "") || "picture";

/** @param {Preview} preview */
export const imageOf = ({ pixels, width }) => new ImageData(new Uint8ClampedArray(pixels.slice().buffer), width);

/**
 * Saves a PNG: at full size if the file is at hand, and else at the preview's.
 * @param {Lab} lab
 * @param {Question} question
 * @param {Preview} preview
 * @param {Watch} watch
 */
export async function savePicture(lab, question, preview, watch) {
  const file = fileOf(preview);
  const bitmap = await (file ? decode(file) : createImageBitmap(imageOf(preview)));
  const { width, height } = bitmap;
  const context = blankCanvas(width, height);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  try {
    const { across, down } = positionsOf(/** @type {Photo} */ (question.data.photo), { width, height });
    const rows = Math.ceil(SLICE_PIXELS / width);
    for (let top = 0; top < height; top += rows) {
      watch.report("Redrawing", top / height);
      const pixels = new Int32Array(context.getImageData(0, top, width, Math.min(rows, height - top)).data.buffer);
      const { image } = await watch.wait(redraw(lab, question, { pixels, across, down: down.slice(top, top + rows) }));
      context.putImageData(image, 0, top);
    }
    watch.report("Writing", 1);
    /** @type {Blob | null} */
    const png = await watch.wait(new Promise((resolve) => context.canvas.toBlob(resolve)));
    if (!png) throw new Refusal("This browser cannot write so large a picture. Open a smaller copy, and save that.");
    const { only, settings } = question;
    download(
      `${stemOf(question)}-${only === null ? `${settings.k}-colours` : `component-${only + 1}`}.png`,
      png,
      png.type,
    );
  } finally {
    // Some browsers are slow to free a canvas.
    Object.assign(context.canvas, { width: 0, height: 0 });
  }
}

/** @param {Answer} answer */
export function savePalette({ palette, shares, question }) {
  const line = (/** @type {number[]} */ colour, /** @type {number} */ j) =>
    [j < question.settings.k ? j + 1 : "noise", hexOf(colour), ...colour, shares[j].toFixed(4)].join(",");
  const lines = ["component,hex,red,green,blue,share", ...palette.map(line), ""];
  download(`${stemOf(question)}-palette.csv`, lines.join("\n"), "text/csv");
}
