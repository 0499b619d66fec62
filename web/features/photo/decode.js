/** Has the browser decode a picture, upright and with its transparency, and reads its pixels. */
/** @import {Preview} from "../../state/types.js" */
import { Refusal } from "../../state/limits.js";
import { counted } from "../../state/numerals.js";

export const MOST_MEGAPIXELS = 50;
export const MOST_MEGABYTES = 50;
/** The widest canvas that every browser can make. */
const LONGEST_SIDE = 16_384;
/** So many pixels are redrawn at every step. */
const PREVIEW_PIXELS = 150_000;

/**
 * @param {string} name
 * @param {{width: number, height: number}} size
 */
function checkSize(name, { width, height }) {
  if (width * height <= MOST_MEGAPIXELS * 1e6 && Math.max(width, height) <= LONGEST_SIDE) return;
  throw new Refusal(
    `${name} has ${counted(width)} × ${counted(height)} pixels. The page takes at most ${MOST_MEGAPIXELS} megapixels, and ${counted(LONGEST_SIDE)} pixels a side. Save a smaller copy, and open that.`,
  );
}

/**
 * Reads the size from the file's header, so that a small file of a vast picture is never unpacked.
 * @param {Blob} file
 * @returns {Promise<{width: number, height: number} | null>} Null if it is no picture, or the page allows no `blob:` images.
 */
function measure(file) {
  const image = new Image();
  return new Promise((resolve) => {
    image.onload = () => resolve({ width: image.naturalWidth, height: image.naturalHeight });
    image.onerror = () => resolve(null);
    image.src = URL.createObjectURL(file);
  }).finally(() => URL.revokeObjectURL(image.src));
}

/**
 * @param {File} file
 * @returns {Promise<ImageBitmap>} The caller closes it.
 */
export async function decode(file) {
  const { name, size } = file;
  if (size > MOST_MEGABYTES * 1e6) {
    throw new Refusal(
      `${name} takes ${counted(Math.ceil(size / 1e6))} MB, and a picture may take at most ${MOST_MEGABYTES} MB. Save a smaller copy, and open that.`,
    );
  }
  const declared = await measure(file);
  if (declared) checkSize(name, declared);
  // By default a bitmap is turned as the file's EXIF data say.
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Refusal(
      `${name} is not a picture that this browser can read. It may be damaged, or of a kind such as HEIC, TIFF or SVG. Save it as JPEG or PNG, and open that.`,
    );
  });
  try {
    checkSize(name, bitmap);
  } catch (error) {
    bitmap.close();
    throw error;
  }
  return bitmap;
}

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
export function blankCanvas(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context)
    throw new Refusal(`This browser cannot hold a picture of ${counted(width)} × ${counted(height)} pixels.`);
  return context;
}

/**
 * Makes a small copy by leaving pixels out. Averaging them would make colours that the picture does not have.
 * @param {ImageBitmap} bitmap
 * @param {number} fileBytes
 * @returns {Preview}
 */
export function previewOf(bitmap, fileBytes) {
  const scale = Math.min(1, Math.sqrt(PREVIEW_PIXELS / (bitmap.width * bitmap.height)));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.floor(side * scale)));
  const context = blankCanvas(width, height);
  context.imageSmoothingEnabled = false;
  context.drawImage(bitmap, 0, 0, width, height);
  return { width, height, pixels: new Int32Array(context.getImageData(0, 0, width, height).data.buffer), fileBytes };
}
