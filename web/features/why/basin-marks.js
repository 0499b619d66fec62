/** The basins on the map: their tints, where their names fit, and the key to them. */
/** @import {Basins, End} from "../../generated/protocol.js" */
/** @import {Rgb, Theme} from "../../plot/theme.js" */
/** @import {Point, Sketch} from "../../kit/charts/sketch.js" */
import { blur2, range, sort } from "d3-array";
import { widthOf } from "../../kit/charts/sketch.js";
import { css } from "../../plot/theme.js";
import { outline } from "./shapes.js";
import { scoreWords } from "./words.js";

/**
 * @typedef {ReturnType<typeof tintedBasins>[number]} Basin
 * @typedef {{text: string, places: Point[], color: Rgb}} Region A name, and the places where it lies wholly on its basin.
 * @typedef {{text: string, tint?: Rgb, x: number, line: number}} KeyEntry
 */

/** Basins get other colours than components do. @type {Rgb[]} */
export const TINTS = [
  [84, 96, 226],
  [26, 170, 160],
  [222, 180, 40],
  [176, 92, 204],
  [110, 170, 60],
  [70, 160, 230],
];
/** The height of a line of the key, in pixels. */
export const KEY_LINE = 18;
const SWATCH = 10;
const HALF_TEXT_HEIGHT = 7;
/** A basin with a smaller share of the starts is not named. */
const LEAST_NAMED = 0.02;

/** @param {Basins} basins Its ends with their shares of the starts, the commonest first. */
export function rankedEnds({ ends, labels }) {
  const counted = ends.map((end, label) => ({
    ...end,
    label,
    share: labels.filter((it) => it === label).length / labels.length,
  }));
  return counted.sort((a, b) => b.share - a.share);
}

/** @param {End} end Returns its name in full, and in short. */
function namesOf({ status, objective }) {
  const failure = { collapsed: "collapses", max_iter: "does not settle" }[status];
  return { name: failure ?? `ends at ${scoreWords(objective)}`, shortName: failure ?? scoreWords(objective) };
}

/**
 * @param {Basins} basins
 * @param {Theme} theme
 */
export function tintedBasins(basins, theme) {
  const unused = [...TINTS];
  return rankedEnds(basins).flatMap((end) => {
    const failed = end.status === "collapsed";
    const tint = failed ? theme.danger : unused.shift();
    return tint ? [{ ...end, ...namesOf(end), tint, color: failed ? theme.danger : theme.ink }] : [];
  });
}

/**
 * Lays out the key in lines. It also serves the basins that are too thin to hold a name.
 * @param {Basin[]} tinted
 * @param {number} width
 * @returns {KeyEntry[]}
 */
export function layOutKey(tinted, width) {
  const named = tinted.filter(({ share }) => share >= LEAST_NAMED);
  if (!named.length) return [];
  const entries = [{ text: "Ends:" }, ...named.map(({ shortName, tint }) => ({ text: shortName, tint }))];
  let x = 0;
  let line = 0;
  return entries.map((entry) => {
    const length = widthOf(entry.text, 400) + ("tint" in entry ? SWATCH + 4 : 0);
    if (x + length > width) {
      x = 0;
      line++;
    }
    const placed = { ...entry, x, line };
    x += length + 8;
    return placed;
  });
}

/**
 * @param {Sketch} sketch
 * @param {KeyEntry[]} key
 * @param {number} top
 */
export function drawKey(sketch, key, top) {
  for (const { text, tint, x, line } of key) {
    const baseline = top + (line + 1) * KEY_LINE - 4;
    if (tint) {
      const path = `M${x + 0.5} ${baseline + 1}h${SWATCH}v${-SWATCH}h${-SWATCH}z`;
      sketch.marks.push({ path, fill: css(tint, 0.4), stroke: css(tint), width: 1, name: "key" });
    }
    sketch.text(text, tint ? x + SWATCH + 4 : x, baseline);
  }
}

/**
 * Tints the basins, and returns those that can hold their names.
 * @param {Sketch} sketch
 * @param {Basins} basins
 * @param {Basin[]} tinted
 * @returns {Region[]}
 */
export function drawBasins(sketch, { labels }, tinted) {
  const { left, top, right, bottom } = sketch.area;
  const side = Math.sqrt(labels.length);
  const cellWidth = (right - left) / (side - 1);
  const cellHeight = (bottom - top) / (side - 1);
  const across = range(side).map((column) => left + column * cellWidth);
  const up = range(side).map((row) => bottom - row * cellHeight);
  const cells = labels.map((label, index) => ({ label, index, column: index % side, row: Math.floor(index / side) }));

  /** @type {(label: number, radius: number) => number[]} How much of the surroundings of each cell is this basin. */
  const blurred = (label, radius) => {
    const data = labels.map((it) => Number(it === label));
    blur2({ data, width: side }, radius);
    return data;
  };
  /** @type {(cell: (typeof cells)[number], text: string) => boolean} Whether all that the text covers is the cell's basin. */
  const holds = ({ label, column, row }, text) => {
    const halfWidth = widthOf(text, 600) / 2;
    const [x, y] = [across[column], up[row]];
    if (Math.min(x - left, right - x) < halfWidth || Math.min(y - top, bottom - y) < HALF_TEXT_HEIGHT) return false;
    const columns = Math.round(halfWidth / cellWidth);
    const rows = Math.round(HALF_TEXT_HEIGHT / cellHeight);
    return range(row - rows, row + rows + 1).every((line) =>
      labels.slice(line * side + column - columns, line * side + column + columns + 1).every((it) => it === label),
    );
  };

  return tinted.flatMap(({ label, share, tint, color, name, shortName }) => {
    const style = { fill: css(tint, 0.27), stroke: css(sketch.theme.paper, 0.9), width: 1.25, name: "basin" };
    sketch.shape(outline(blurred(label, 0.3), 0.5, across, up), style);
    if (share < LEAST_NAMED) return [];
    const depths = blurred(label, side / 8);
    // The best place for a name is deep in its basin, and near the middle of the map.
    const own = sort(
      cells.filter((cell) => cell.label === label),
      ({ index, column, row }) => 0.2 * Math.hypot(column / side - 0.5, row / side - 0.5) - depths[index],
    );
    const text = [name, shortName].find((it) => own.some((cell) => holds(cell, it)));
    if (!text) return [];
    const roomy = own.filter((cell) => holds(cell, text));
    return [{ text, color, places: roomy.map(({ column, row }) => /** @type {Point} */ ([across[column], up[row]])) }];
  });
}
