/** How an example's run ends, as a picture to be drawn small. */
/** @import {PRESETS, Thumbnail} from "../state/presets.js" */
/** @import {Picture} from "./picture.js" */
import { homeBox, skewedBox, zoomed } from "../state/box.js";
import { readScene } from "../state/scene.js";
import { loadDrawing } from "./families/index.js";

/**
 * @param {typeof PRESETS[number]} preset
 * @param {Thumbnail} thumbnail
 * @returns {Promise<Picture>}
 */
export async function thumbnailPicture(preset, { end, labels, densities, scene = preset.scene }) {
  const { data, settings, pair = [0, 1] } = readScene(scene);
  const values = new Uint8Array((settings.k + 1) * data.n);
  for (let row = 0; row < data.n; row++) values[Number.parseInt(labels[row], 36) * data.n + row] = 255;
  const responsibilities = { data, k: settings.k, values };
  const home = skewedBox(data, settings) ?? homeBox(data, pair);
  const view = data.drawn ? zoomed(home, [0.5, 0.5], 1.2) : home;
  // If it cannot be fetched, the thumbnail has only its points.
  await loadDrawing(settings, [], data)?.catch(() => {});
  return { data, view, responsibilities, parameters: end, densities, settings, pair, colouring: data.photo && "own" };
}
