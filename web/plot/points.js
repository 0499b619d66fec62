/** The points, stamped straight into pixels: `arc` is two hundred times slower at 100,000 of them. */
/** @import {Picture} from "./picture.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Theme} from "./theme.js" */
import { Bins } from "./bins.js";
import { dotsOf, LEAST_RADIUS, RIM_OPACITY, rimOf } from "./dots.js";
import { BLOCK, over, place, places } from "./pixels.js";
import { pack } from "./row-colors.js";

/** With more rows than this, the smallest dots are counted by pixel. */
const MOST_STAMPED = 50_000;

/**
 * A dot's pixels: their offsets, and how much of the rim and of the fill each takes, out of 256.
 * @param {{radius: number, corners: number[][]}} kind
 * @param {{rim: number, opacity: number}} look
 * @param {number} ratio
 * @param {number} stride
 */
function sprite({ radius, corners }, { rim, opacity }, ratio, stride) {
  const outer = corners.length ? Math.hypot(...corners[0]) : radius;
  const inner = outer * Math.cos(Math.PI / corners.length);
  const normals = corners.map(([x, y], i) =>
    [x, y].map((it, axis) => (it + corners[(i + 1) % corners.length][axis]) / (2 * inner)),
  );
  /** @type {(x: number, y: number) => number} How far inside the shape a pixel is. */
  const depthAt = (x, y) =>
    corners.length
      ? inner * ratio - Math.max(...normals.map(([a, b]) => a * x + b * y))
      : radius * ratio - Math.hypot(x, y);
  const reach = Math.ceil((outer + rim) * ratio - 0.5);
  const cover = (/** @type {number} */ depth) => Math.min(1, Math.max(0, depth + 0.5));
  const cells = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const depth = depthAt(x, y);
      const fill = Math.round(256 * opacity * cover(depth));
      const edge = Math.round(256 * RIM_OPACITY * (cover(depth + rim * ratio) - cover(depth)));
      if (fill + edge > 8) cells.push(y * stride + x, edge, fill);
    }
  }
  return { reach, cells: Int32Array.from(cells) };
}

/** @type {(image: ImageData, ratio: number, sets: import("./families/index.js").Dots[], theme: Theme) => void} */
export function stampDots({ data, width, height }, ratio, sets, theme) {
  const [pixels, paper] = [new Int32Array(data.buffer), pack(theme.paper)];
  for (const { places, colors, radius, opacity } of sets) {
    const { reach, cells } = sprite({ radius, corners: [] }, { rim: rimOf(radius), opacity }, ratio, width);
    for (let i = 0; i < colors.length; i++) {
      const x = (places[2 * i] * ratio) | 0;
      const y = (places[2 * i + 1] * ratio) | 0;
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      for (let c = 0, centre = y * width + x; c < cells.length; c += 3)
        pixels[centre + cells[c]] = over(pixels[centre + cells[c]], colors[i], cells[c + 2], paper, cells[c + 1]);
    }
  }
}

/**
 * @param {ImageData} image Its colours are taken to be multiplied by their opacity, as those of an opaque one are.
 * @param {number} ratio Device pixels in a CSS pixel.
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {number} from The first row that is not in the image yet.
 * @param {Bins} [bins] Those of the last call, to spare the work if they still hold.
 */
export function stampPoints(image, ratio, at, picture, theme, from, bins = new Bins()) {
  const { data } = picture;
  const dots = dotsOf(at, picture, theme);
  const { kinds, kindOf, colorOf, opacity } = dots;
  if (data.n - from > MOST_STAMPED && kinds.every(({ radius }) => radius === LEAST_RADIUS)) {
    bins.count(data, at, ratio);
    return bins.shade(image, at, colorOf, opacity);
  }
  const { width, height } = image;
  const [pixels, paper] = [new Int32Array(image.data.buffer), pack(theme.paper)];
  const sprites = kinds.map((kind) => sprite(kind, dots, ratio, width));
  const grid = { width, height, ratio, margin: Math.max(...sprites.map(({ reach }) => reach)) };
  for (let first = from; first < data.n; first += BLOCK) {
    const count = place(data, first, at, grid);
    for (let i = 0; i < count; i++) {
      const centre = places[i];
      if (centre < 0) continue;
      const color = colorOf(first + i);
      const edge = dots.edgeOf?.(first + i) ?? paper;
      const { cells } = sprites[kindOf(first + i)];
      for (let c = 0; c < cells.length; c += 3)
        pixels[centre + cells[c]] = over(pixels[centre + cells[c]], color, cells[c + 2], edge, cells[c + 1]);
    }
  }
}
