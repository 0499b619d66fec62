/** What it takes to store a picture as a palette, and an entry of it for each pixel. */

export const BITS_OF_A_COLOUR = 24;

/**
 * @param {number} pixels
 * @param {number} colours
 * @returns {{bits: number, ratio: number}} The bits that name a pixel's colour, and the ratio to the raw pixels, with
 *   the palette counted in.
 */
export function compressionOf(pixels, colours) {
  const bits = Math.ceil(Math.log2(colours));
  return { bits, ratio: (pixels * BITS_OF_A_COLOUR) / (pixels * bits + colours * BITS_OF_A_COLOUR) };
}

/** @param {number[]} colour */
export const hexOf = (colour) => `#${colour.map((level) => level.toString(16).padStart(2, "0")).join("")}`;
