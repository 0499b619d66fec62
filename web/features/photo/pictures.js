/** Opens a picture on the plot, and finds the one that the plot's points came from. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data, Photo, Preview} from "../../state/types.js" */
import { fetchScript } from "../../state/fetch-script.js";
import { readScene, sceneOf } from "../../state/scene.js";
import { changed } from "../../state/settings.js";
import { decode, previewOf } from "./decode.js";
import { dataOf, hasPosition, settingsFor } from "./sample.js";

const LONGEST_NAME = 200;
/** Browsers decode and shrink a picture a little differently. A sample's channels may differ by this much on average. */
const SAME_WITHIN = 6;

/** @type {WeakMap<Int32Array, File>} The file of each preview's pixels. It does not outlast a reload. */
const files = new WeakMap();
/** @type {Preview | undefined} */
let example;

/** @param {Preview} preview */
export const fileOf = ({ pixels }) => files.get(pixels);

/**
 * @param {File} file
 * @returns {Promise<Photo & {preview: Preview}>}
 */
export async function readPicture(file) {
  const bitmap = await decode(file);
  try {
    const preview = previewOf(bitmap, file.size);
    files.set(preview.pixels, file);
    return { width: bitmap.width, height: bitmap.height, preview };
  } finally {
    bitmap.close();
  }
}

/** Fetches the example's picture. It comes as a script, which a page on any origin may load. */
export async function fetchExample() {
  const { jpeg } = (await fetchScript(() => import("../../generated/photo.json", { with: { type: "json" } }))).default;
  const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
  example ??= (await readPicture(new File([bytes], "astronaut.jpg", { type: "image/jpeg" }))).preview;
  return example;
}

/**
 * @param {Data} data
 * @param {Photo & {preview: Preview}} photo
 */
function isSampleOf(data, photo) {
  if (data.photo?.width !== photo.width || data.photo.height !== photo.height) return false;
  const { values } = dataOf(photo, photo.preview, hasPosition(data), data);
  const distance = values.reduce((sum, value, i) => sum + Math.abs(value - data.values[i]), 0);
  return values.length === data.values.length && distance <= SAME_WITHIN * values.length;
}

/**
 * Opens a picture's colours. If the plot has them already and only lacks the file, its run stays as it is.
 * @param {Lab} lab
 * @param {Photo & {preview: Preview}} photo
 * @param {string} name
 */
export function openPicture(lab, photo, name) {
  const { data } = lab.doc;
  const held = data.photo?.preview;
  if (!data.photo?.example && !(held && fileOf(held)) && isSampleOf(data, photo)) {
    const contents = readScene(sceneOf(lab));
    lab.open({ ...contents, data: { ...contents.data, photo, imported: true } });
    return lab.announce(`${name} is back beside its colours.`);
  }
  const colours = dataOf(photo, photo.preview, false, {
    name: name.slice(0, LONGEST_NAME),
    credit: "",
    imported: true,
  });
  lab.open({ data: colours, settings: settingsFor(colours), pair: [0, 2] });
  lab.announce(`Opened ${name}. Its colours are the points. Undo brings back what was here.`);
}

/**
 * Fits the same pixels with or without their positions. The model stays, but for what has a number for each column.
 * @param {Lab} lab
 * @param {Preview} preview
 * @param {boolean} withPosition
 */
export function usePosition(lab, preview, withPosition) {
  const { data, settings } = lab.doc;
  const wasUnderWay = lab.player.playing || lab.run.iteration > 0;
  const byColumn = typeof settings.family === "object" ? { family: undefined } : {};
  lab.open({
    data: dataOf(/** @type {Photo} */ (data.photo), preview, withPosition, data),
    settings: changed(settings, { ...byColumn, bounds: undefined, pins: undefined }),
    pair: [0, 2],
  });
  if (wasUnderWay) lab.showRun();
}
