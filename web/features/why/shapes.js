/** What only these figures draw with. */
/** @import {Rgb, Theme} from "../../plot/theme.js" */
import { contours } from "d3-contour";
import { trace } from "../../kit/charts/sketch.js";

/** @type {(theme: Theme) => Rgb} The colour of the gap. As text it has a contrast of 4.5 on the paper. */
export const warm = ({ dark }) => (dark ? [255, 171, 112] : [184, 74, 0]);

/**
 * The outline of the cells of a grid that reach a level, as a path.
 * @param {number[]} values
 * @param {number} level
 * @param {number[]} xs The pixel of each column, and in `ys` of each row.
 * @param {number[]} ys
 */
export function outline(values, level, xs, ys) {
  // d3 puts a grid's values at the middles of cells. The half cell that is left at each edge falls outside the map.
  const pixel = (/** @type {number[]} */ lines, /** @type {number} */ at) => {
    const i = Math.max(0, Math.min(lines.length - 2, Math.floor(at - 0.5)));
    return lines[i] + (lines[i + 1] - lines[i]) * (at - 0.5 - i);
  };
  const rings = contours().size([xs.length, ys.length]).contour(values, level).coordinates.flat();
  return rings.map((ring) => `${trace(ring.map(([x, y]) => [pixel(xs, x), pixel(ys, y)]))}Z`).join("");
}
