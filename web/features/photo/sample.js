/** Which pixels of a picture are fitted, and the points that they become. */
/** @import {Data, Photo, Preview, Settings} from "../../state/types.js" */
import { unpack } from "../../plot/row-colors.js";
import { distinctRows, makeData } from "../../state/data.js";
import { Refusal } from "../../state/limits.js";
import { TABLE_SETTINGS } from "../../state/settings.js";

export const SAMPLE_SIZE = 3000;
/** The colour of a pixel that is more than half transparent is hardly seen, and a canvas keeps few of its digits. */
const LEAST_ALPHA = 128;
const GOLDEN = (Math.sqrt(5) - 1) / 2;
const COLOURS = ["red", "green", "blue"];
const POSITION = ["across", "down"];
const USUAL_K = 8;

/** @typedef {{width: number, height: number}} Size */

/** @param {number} pixel */
export const alphaOf = (pixel) => pixel >>> 24;

/** @param {Pick<Data, "d">} data */
export const hasPosition = ({ d }) => d > COLOURS.length;

/**
 * Picks one opaque pixel from each of so many equal stretches. Its place in the stretch varies, so that stripes in
 * the picture cannot fall in step with the sample. A picture always gives the same sample.
 * @param {Pick<Preview, "pixels">} preview
 * @returns {number[]} For each point, its pixel's index.
 */
export function sampleOf({ pixels }) {
  const opaque = pixels.map((_, i) => i).filter((i) => alphaOf(pixels[i]) >= LEAST_ALPHA);
  if (opaque.length <= SAMPLE_SIZE) return Array.from(opaque);
  const edge = (/** @type {number} */ i) => Math.floor((i * opaque.length) / SAMPLE_SIZE);
  const pick = (/** @type {number} */ i) => edge(i) + Math.floor(((i * GOLDEN) % 1) * (edge(i + 1) - edge(i)));
  return Array.from({ length: SAMPLE_SIZE }, (_, i) => opaque[pick(i)]);
}

/**
 * Places the columns and rows of a copy of any size. The longer side runs from 0 to 255, as a channel does, so that
 * position and colour count alike in a distance.
 * @param {Size} photo
 * @param {Size} copy
 */
export function positionsOf(photo, copy) {
  const unit = 255 / Math.max(photo.width, photo.height);
  /** @type {(side: number, length: number) => Float64Array<ArrayBuffer>} */
  const centres = (side, length) =>
    Float64Array.from({ length }, (_, i) => Math.round((100 * unit * side * (i + 0.5)) / length) / 100);
  return { across: centres(photo.width, copy.width), down: centres(photo.height, copy.height) };
}

/**
 * @param {Size} photo
 * @param {Preview} preview
 * @param {number[]} indices Of some of its pixels.
 * @param {boolean} withPosition
 */
export function pointsOf(photo, preview, indices, withPosition) {
  const { across, down } = positionsOf(photo, preview);
  const position = (/** @type {number} */ i) => [across[i % preview.width], down[Math.floor(i / preview.width)]];
  return indices.map((i) => [...unpack(preview.pixels[i]), ...(withPosition ? position(i) : [])]);
}

/**
 * @param {Photo} photo
 * @param {Preview} preview
 * @param {boolean} withPosition
 * @param {Pick<Data, "name" | "credit" | "imported">} about
 */
export function dataOf(photo, preview, withPosition, { name, credit, imported }) {
  const columns = withPosition ? [...COLOURS, ...POSITION] : COLOURS;
  const values = Float64Array.from(pointsOf(photo, preview, sampleOf(preview), withPosition).flat());
  return makeData(values, columns.length, { columns, name, credit, imported, photo });
}

/**
 * Chooses the first model for a picture. One round shape for all the components keeps each colour near its pixels, and
 * a flat area cannot shrink it. A drawing with few colours leaves EM no spread at all, so it gets k-means.
 * @param {Data} data
 * @returns {Settings}
 */
export function settingsFor(data) {
  const colours = distinctRows(data, USUAL_K + 1);
  if (colours < 2) {
    const fault = colours ? "has only one colour" : "is transparent";
    throw new Refusal(`${data.name} ${fault}, or very nearly, so there is nothing to fit. Choose another picture.`);
  }
  const settings = { ...TABLE_SETTINGS, k: Math.min(USUAL_K, colours), covariance: "EII", start: "kmeans++" };
  return colours > USUAL_K ? settings : { ...settings, algorithm: "kmeans" };
}
