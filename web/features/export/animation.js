/** A run as a looping GIF. It is fetched, with its encoder, only when one is asked for. */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Capture} from "../../kit/capture/capture.js" */
import { GIFEncoder } from "gifenc/dist/gifenc.esm.js";
import { PLOT, Slide, slideSize } from "../../kit/capture/slide.js";
import { PixelSheet } from "../../kit/sheets.js";
import { Palette } from "./palette.js";

const WIDTH = 1280;
const MOST_FRAMES = 60;
const [FIRST_MS, LAST_MS] = [1000, 3000];
/** The frames between the first and the last share this time, within the two bounds on one frame. */
const [RUN_MS, SHORTEST_MS, LONGEST_MS] = [6000, 100, 500];
/** The palette's last entry, which leaves a pixel as the frame before had it. */
const UNCHANGED = 255;
const KEEP_FRAME = 1;

/**
 * Which of `count` iterations to show: all of a short run. A long one is thinned in its middle, since most moves at
 * the start, and a collapse comes at the very end.
 * @param {number} count
 */
function thinned(count) {
  const frames = Math.min(count, MOST_FRAMES);
  const skipped = (/** @type {number} */ time) => Math.round((count - frames) * (time * time * (3 - 2 * time)) ** 2);
  return Array.from({ length: frames }, (_, i) => i + skipped(i / (frames - 1 || 1)));
}

/**
 * @param {Capture} capture
 * @param {Watch} watch
 */
export async function animate(capture, watch) {
  const entries = thinned(capture.history.length).map((i) => capture.history[i]);
  const sheet = new PixelSheet(slideSize(WIDTH), capture.theme);
  const { width, height } = sheet.canvas;
  // Waiting for Python between frames is what keeps the page responsive.
  const pixelsOf = async (/** @type {number} */ frame) => {
    const content = await watch.wait(capture.content(entries[frame], PLOT));
    sheet.clear();
    new Slide(sheet).draw(content);
    return sheet.context.getImageData(0, 0, width, height).data;
  };

  // One palette for all frames, or the pale field would flicker.
  const last = entries.length - 1;
  const samples = [await pixelsOf(0), await pixelsOf(last >> 2), await pixelsOf(last)];
  const palette = new Palette(new Uint8ClampedArray(await watch.wait(new Blob(samples).arrayBuffer())), UNCHANGED);
  const table = Array.from({ length: UNCHANGED + 1 }, (_, i) => palette.colors[i] ?? [0, 0, 0]);

  const gif = GIFEncoder();
  const between = Math.max(SHORTEST_MS, Math.min(LONGEST_MS, RUN_MS / entries.length));
  /** @type {Uint8Array | undefined} */
  let before;
  for (let frame = 0; frame <= last; frame++) {
    watch.report(`Frame ${frame + 1} of ${last + 1}`, frame / entries.length);
    const indices = palette.indices(await pixelsOf(frame));
    const changes = indices.slice();
    for (let i = 0; before && i < changes.length; i++) if (changes[i] === before[i]) changes[i] = UNCHANGED;
    gif.writeFrame(changes, width, height, {
      palette: frame ? undefined : table,
      delay: frame === last ? LAST_MS : frame ? between : FIRST_MS,
      transparent: frame > 0,
      transparentIndex: UNCHANGED,
      dispose: KEEP_FRAME,
    });
    before = indices;
  }
  gif.finish();
  return gif.bytes();
}
