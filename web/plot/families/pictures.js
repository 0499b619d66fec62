/** Columns that are pixels: each component is a picture of its probabilities, over some of the rows that it claims. */
/** @import {Picture} from "../picture.js" */
/** @import {Counts} from "./counts.js" */
/** @import {Drawing} from "./index.js" */
import { rowOf } from "../../state/data.js";
import { percent } from "../../state/format.js";
import { stroke, traceCircle } from "../pen.js";
import { Projection } from "../projection.js";
import { rowColors, sharesOf, unpack } from "../row-colors.js";
import { css, inkOn, mix } from "../theme.js";

/** @typedef {{across: number, down: number, cells: number[][]}} Grid `cells` has each column's x and y in the image. */

const LONGEST_SIDE = 32;

/**
 * Null unless every column is named as a pixel, by its row and column: pixel_2_5. Some pixels may be absent, as those
 * that are blank in every row often are.
 * @param {string[]} columns
 * @returns {Grid | null}
 */
export function gridOf(columns) {
  const names = columns.map((name) => /^(?:pixel|px)[\W_]?(\d+)[\W_x](\d+)$/i.exec(name));
  if (names.includes(null)) return null;
  const [ys, xs] = [1, 2].map((part) => {
    const places = names.map((name) => Number(name?.[part]));
    return places.map((place) => place - Math.min(...places));
  });
  const [across, down] = [xs, ys].map((places) => Math.max(...places) + 1);
  return Math.max(across, down) > LONGEST_SIDE ? null : { across, down, cells: xs.map((x, i) => [x, ys[i]]) };
}

/**
 * A panel for each component, in the grid that makes the pictures largest.
 * @param {Projection} at
 * @param {Picture} picture
 * @param {boolean} small
 */
function layOut(at, { data, settings: { k } }, small) {
  const { across, down, cells } = /** @type {Grid} */ (gridOf(data.columns));
  const [margin, heading] = small ? [1, 0] : [k > 6 ? 5 : 10, 26];
  const grids = Array.from({ length: k }, (_, i) => {
    const [width, height] = [at.width / (i + 1), at.height / Math.ceil(k / (i + 1))];
    const pixel = Math.min((width - 2 * margin) / across, ((small ? 1 : 0.5) * (height - heading - 2 * margin)) / down);
    return { columns: i + 1, width, height, pixel };
  });
  const grid = grids.reduce((best, it) => (it.pixel > best.pixel ? it : best));
  const pixel = small ? grid.pixel : Math.max(1, Math.floor(grid.pixel));
  const panels = Array.from({ length: k }, (_, j) => {
    const [left, top] = [(j % grid.columns) * grid.width, Math.floor(j / grid.columns) * grid.height];
    const above = small ? (grid.height - down * pixel) / 2 : margin + heading;
    return {
      x: Math.round(left + (grid.width - across * pixel) / 2),
      y: Math.round(top + above),
      bottom: top + grid.height,
    };
  });
  return { across, down, cells, pixel, panels };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} values One for each column.
 * @param {{x: number, y: number, cells: number[][], pixel: number}} place
 * @param {(value: number) => string} shade
 */
function drawImage(context, values, { x, y, cells, pixel }, shade) {
  values.forEach((value, i) => {
    context.fillStyle = shade(value);
    context.fillRect(x + cells[i][0] * pixel, y + cells[i][1] * pixel, pixel, pixel);
  });
}

/**
 * @param {(picture: Picture) => Counts} countsOf
 * @returns {Drawing}
 */
export const pictures = (countsOf) => ({
  about: "Each large picture is a component, over some rows that it claims. Restart draws another start.",
  handles: () => [],
  project: (picture, width, height) => new Projection(picture, width, height, true),

  backdrop(context, at, picture, theme, small) {
    if (small) return;
    const { data, settings } = picture;
    const { trials } = countsOf(picture).distribution;
    const { across, down, cells, pixel, panels } = layOut(at, picture, small);
    const dot = pixel >= 18 ? 3 : 2;
    const [wide, tall] = [(across + 1) * dot, (down + 3) * dot];
    const columns = Math.floor((across * pixel + dot) / wide);
    const indent = Math.floor((across * pixel + dot - columns * wide) / 2);
    const room = columns * Math.max(0, Math.floor((panels[0].bottom - panels[0].y - down * pixel - 16) / tall));
    const shares = picture.responsibilities?.data === data ? picture.responsibilities.values : null;
    // The same rows are shown at every step, and few enough that the piles can differ in size.
    const shown = Math.min(data.n, Math.ceil(0.7 * room * panels.length));
    const colorOf = rowColors(data, sharesOf(picture), theme);
    const piles = panels.map(() => 0);
    for (let i = 0; i < shown; i++) {
      const row = Math.floor((i * data.n) / shown);
      const claims = shares && Array.from({ length: shares.length / data.n }, (_, j) => shares[j * data.n + row]);
      // A row that the fit dropped has no claims.
      if (claims && !claims.some(Boolean)) continue;
      const j = claims ? claims.indexOf(Math.max(...claims)) : i % settings.k;
      if (!(piles[j] < room)) continue;
      const [line, column] = [Math.floor(piles[j] / columns), piles[j]++ % columns];
      const [x, y] = [panels[j].x + indent + column * wide, panels[j].y + down * pixel + 10 + line * tall];
      const ink = mix(unpack(colorOf(row)), theme.ink, 0.18);
      const shade = (/** @type {number} */ count) =>
        Number.isNaN(count) ? css(theme.muted, 0.25) : css(ink, count / trials);
      drawImage(context, rowOf(data, row), { x, y, cells, pixel: dot }, shade);
    }
  },

  marks(context, at, picture, theme, small) {
    const { across, down, cells, pixel, panels } = layOut(at, picture, small);
    for (const [j, values] of countsOf(picture).values.slice(0, panels.length).entries()) {
      const [{ x, y }, color] = [panels[j], theme.colors[j]];
      const ink = small ? color : theme.ink;
      drawImage(context, values, { x, y, cells, pixel }, (value) => css(mix(theme.paper, ink, value)));
      if (small) continue;
      context.beginPath();
      context.rect(x, y, across * pixel, down * pixel);
      stroke(context, css(color), 2);
      traceCircle(context, [x + 8, y - 15], 9);
      Object.assign(context, { fillStyle: css(color), font: `600 11px ${theme.font}`, textBaseline: "middle" });
      context.fill();
      Object.assign(context, { fillStyle: inkOn(color), textAlign: "center" });
      context.fillText(String(j + 1), x + 8, y - 14.5);
      const weight = picture.parameters?.weights?.[j];
      Object.assign(context, { fillStyle: css(theme.muted), font: `12px ${theme.font}`, textAlign: "left" });
      if (weight !== undefined) context.fillText(percent(weight), x + 22, y - 14.5);
    }
  },
});
