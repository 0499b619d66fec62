/** The picture that a saved notebook keeps of what was done in the page. em_core/widget/output.py shows it. */
/** @import {Lab} from "../shell/lab.js" */
import { Capture } from "../kit/capture/capture.js";
import { PLOT, Slide, slideSize } from "../kit/capture/slide.js";
import { PixelSheet } from "../kit/sheets.js";

const WIDTH = 1280;

/** @param {Lab} lab Returns its slide, as a PNG. */
export async function pictureOf(lab) {
  await lab.runner.settled();
  const capture = new Capture(lab);
  const sheet = new PixelSheet(slideSize(WIDTH), capture.theme);
  new Slide(sheet).draw(await capture.content(capture.entry, PLOT));
  return new Uint8Array(await (await sheet.file()).arrayBuffer());
}
