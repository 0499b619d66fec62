/** Chosen iterations side by side, as a textbook shows a run. */
/** @import {Entry} from "../../state/types.js" */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Capture} from "../../kit/capture/capture.js" */
/** @import {Sheet} from "../../kit/sheets.js" */

import { dataWords, methodWords, outcomeOf } from "../../kit/capture/captions.js";
import { drawPlot, write } from "../../kit/sheets.js";
import { drawingOf } from "../../plot/families/index.js";
import { objectiveWords } from "../../state/format.js";
import { objectiveName } from "../../state/settings.js";

/** More pictures than this go on two rows. */
const MOST_IN_A_ROW = 6;
const [MARGIN, HEADING, CREDIT, SETTINGS] = [14, 44, 22, 16];

/**
 * @param {Capture} capture
 * @param {number} count
 */
export function layOutStrip({ picture, inForce }, count) {
  const square = { width: 260, height: 260 };
  const plot = drawingOf(picture).backdrop
    ? { width: 400, height: 300 }
    : picture.data.drawn
      ? square
      : { width: 320, height: 280 };
  const rows = Math.ceil(count / MOST_IN_A_ROW);
  const columns = Math.ceil(count / rows);
  const [across, down] = [plot.width + MARGIN, HEADING + plot.height + MARGIN];
  const frames = Array.from({ length: count }, (_, i) => ({
    ...plot,
    left: MARGIN + (i % columns) * across,
    top: MARGIN + HEADING + Math.floor(i / columns) * down,
  }));
  // Under one or two pictures, the caption may need a second line.
  const footing = (columns > 2 ? 20 : 35) + (inForce ? SETTINGS : 0) + (picture.data.credit ? CREDIT : 0);
  const bottom = MARGIN + rows * down;
  return { size: { width: MARGIN + columns * across, height: bottom + footing, zoom: 2 }, frames, bottom };
}

/**
 * Each picture is drawn as soon as Python has coloured it, so that only one is held at a time.
 * @param {Sheet} sheet
 * @param {Capture} capture
 * @param {number[]} iterations
 * @param {Watch} [watch]
 */
export async function drawStrip(sheet, capture, iterations, watch) {
  const { history, settings, theme, title, data, inForce } = capture;
  const { size, frames, bottom } = layOutStrip(capture, iterations.length);
  for (const [i, frame] of frames.entries()) {
    watch?.report(`Picture ${i + 1} of ${frames.length}`, i / frames.length);
    const entry = /** @type {Entry} */ (history[iterations[i] - history[0].iteration]);
    const coming = capture.content(entry, frame);
    const at = drawPlot(sheet, (await (watch?.wait(coming) ?? coming)).picture, frame);
    const [x, y, width] = [frame.left + at.left, frame.top - HEADING + 16, at.width];
    const heading = `Iteration ${entry.iteration}`;
    write(sheet, heading, x, y, { size: 17, weight: 600, width });
    const indent = sheet.context.measureText(heading).width + 8;
    const { words, color } = outcomeOf(entry.state, theme);
    write(sheet, words, x + indent, y, { size: 15, weight: 500, color, width: width - indent });
    const objective = `${objectiveName(settings)} ${objectiveWords(entry.state)}`;
    write(sheet, objective, x, y + 18, { size: 13, color: theme.muted, width });
  }
  const style = { color: theme.muted, width: size.width - 2 * MARGIN, lines: 2 };
  const caption = `${title}. ${methodWords(capture)}, ${dataWords(capture)}.`;
  let below = write(sheet, caption, MARGIN, bottom + 8, { ...style, size: 12, lines: frames.length > 2 ? 1 : 2 });
  if (inForce) below = write(sheet, inForce, MARGIN, below, { size: 12, weight: 600, width: style.width });
  write(sheet, data.credit, MARGIN, below - 2, { ...style, size: 9 });
}
