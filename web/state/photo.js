/** A scene's `photo`, which says that its points are pixels. The picture itself goes only into the browser's own store. */
/** @import {Photo} from "./types.js" */
import { need, whole } from "./checks.js";

/** @type {(photo: Photo, packed: boolean) => Photo} */
export const writePhoto = ({ preview, ...photo }, packed) => (packed ? { ...photo, preview } : photo);

/**
 * @param {import("./scene.js").Scene} scene
 * @param {number} d
 * @returns {Photo}
 */
export function readPhoto({ photo }, d) {
  need(d === 3 || d === 5, 'each row of a "photo"', "3 or 5 numbers");
  const [width, height] = [photo.width, photo.height].map((side) => whole(side, 1, 1e6, 'the size of "photo"'));
  // JSON cannot make a typed array, so no link or file brings a preview.
  const preview = photo.preview?.pixels instanceof Int32Array ? photo.preview : undefined;
  return { width, height, ...(photo.example === true && { example: true }), ...(preview && { preview }) };
}
