/** The colours of a GIF. gifenc alone keeps five or six bits a channel, too few to tell the pale tints apart. */
import { nearestColorIndex, quantize } from "gifenc/dist/gifenc.esm.js";

/** Entries that go to the colours of wide areas, exactly as they are. */
const COMMON = 110;
/** Two of those differ by more than this, summed over the channels. */
const ALIKE = 2;
const SAMPLE_STRIDE = 4 * 7;

/** @type {(rgba: Uint8ClampedArray, at: number) => number} */
const packed = (rgba, at) => (rgba[at] << 16) | (rgba[at + 1] << 8) | rgba[at + 2];

/** @param {number} color */
const unpacked = (color) => [color >> 16, (color >> 8) & 255, color & 255];

/** @param {Uint8ClampedArray} rgba */
function commonColors(rgba) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (let at = 0; at < rgba.length; at += SAMPLE_STRIDE) {
    const color = packed(rgba, at);
    counts.set(color, (counts.get(color) ?? 0) + 1);
  }
  /** @type {number[][]} */
  const colors = [];
  for (const [color] of [...counts].sort((a, b) => b[1] - a[1])) {
    const [r, g, b] = unpacked(color);
    const distance = (/** @type {number[]} */ it) => Math.abs(it[0] - r) + Math.abs(it[1] - g) + Math.abs(it[2] - b);
    if (colors.every((other) => distance(other) > ALIKE) && colors.push([r, g, b]) === COMMON) break;
  }
  return colors;
}

export class Palette {
  /** @type {Map<number, number>} */
  #nearest = new Map();

  /**
   * @param {Uint8ClampedArray} rgba The pixels of a few frames.
   * @param {number} size
   */
  constructor(rgba, size) {
    const common = commonColors(rgba);
    this.colors = [...common, ...quantize(rgba, size - common.length)];
  }

  /** @param {Uint8ClampedArray} rgba */
  indices(rgba) {
    const indices = new Uint8Array(rgba.length / 4);
    for (let i = 0, previous = -1, index = 0; i < indices.length; i++) {
      const color = packed(rgba, 4 * i);
      if (color !== previous) {
        index = this.#nearest.get(color) ?? nearestColorIndex(this.colors, unpacked(color));
        this.#nearest.set(color, index);
        previous = color;
      }
      indices[i] = index;
    }
    return indices;
  }
}
