/** Where the rows and bars of a profile lie. Rows run down, and the components stand side by side. */
/** @import {ProfileRow} from "./profile-rows.js" */

/**
 * @typedef {{left: number, top: number, width: number, height: number}} Area
 *
 * @typedef {object} Bank Some rows under one heading. A long questionnaire has several, side by side.
 * @property {number} left
 * @property {number} width
 * @property {number} nameWidth The room for a row's name at its left, or 0 if the name goes above it.
 * @property {number[]} cells The left edge of each component's bars, and then of those of all rows, if there is room.
 * @property {number} cellWidth
 * @property {{row: ProfileRow, top: number}[]} rows `top` is that of the bars.
 *
 * @typedef {{banks: Bank[], top: number, barHeight: number, omitted: number, key?: string[]}} Layout `key` has the
 *   levels that all the rows share, if one key under them stands for those that they have no room for.
 */

export const HEADING = 30;
/** The line above a row's bars, with its name and its key. */
export const TITLE = 17;
export const FOOTNOTE = 14;
const [LEAST_ROW, LEAST_TITLED_ROW, TALLEST_ROW] = [14, 34, 62];
const [LEAST_CELL, LEAST_CELL_WITH_ALL, LEAST_NAME] = [26, 52, 70];
const BANK_GAP = 18;
/** Shades can tell so many levels apart. With more, they take turns. */
export const MOST_SHADES = 7;

/** @type {(rows: number) => number} The least height at which so many rows are easy to read, with a key. */
export const heightFor = (rows) => HEADING + TITLE + rows * (LEAST_ROW + 4);

/** @type {(rows: ProfileRow[]) => string[] | undefined} As the questions of a rating scale do. */
function sharedLevels([first, ...others]) {
  const levels = first?.levels;
  const areShared = others.every((row) => JSON.stringify(row.levels) === JSON.stringify(levels));
  return levels && levels.length <= MOST_SHADES && areShared ? levels : undefined;
}

/**
 * @param {ProfileRow[]} rows
 * @param {number} k
 * @param {Area} area
 * @param {boolean} small A thumbnail has only the bars.
 * @returns {Layout}
 */
export function layOut(rows, k, { left, top, width, height }, small) {
  const isCrowded = !small && rows.length * LEAST_TITLED_ROW > height - HEADING;
  const key = isCrowded ? sharedLevels(rows) : undefined;
  const room = height - (small ? 0 : HEADING) - (key ? TITLE : 0);
  const mostBanks = small ? 1 : Math.max(1, Math.floor(width / (LEAST_NAME + k * LEAST_CELL + BANK_GAP)));
  const count = Math.max(1, Math.min(mostBanks, Math.ceil((rows.length * LEAST_ROW) / room)));
  const fits = small || Math.ceil(rows.length / count) * LEAST_ROW <= room;
  const inBank = fits ? Math.ceil(rows.length / count) : Math.max(0, Math.floor((room - FOOTNOTE) / LEAST_ROW));
  const rowHeight = fits ? Math.min(TALLEST_ROW, room / inBank) : LEAST_ROW;
  const isTitled = !small && rowHeight >= LEAST_TITLED_ROW;
  const barHeight = isTitled ? 0.78 * (rowHeight - TITLE) : Math.min(0.82 * rowHeight, rowHeight - 1);
  const bankWidth = (width - (count - 1) * BANK_GAP) / count;
  const nameWidth = small || isTitled ? 0 : Math.min(150, Math.max(LEAST_NAME, 0.27 * bankWidth));
  const cellCount = !small && (bankWidth - nameWidth) / (k + 1) >= LEAST_CELL_WITH_ALL ? k + 1 : k;
  const gap = Math.min(10, (0.08 * (bankWidth - nameWidth)) / cellCount);
  const cellWidth = (bankWidth - nameWidth + gap) / cellCount - gap;
  const first = top + (small ? 0 : HEADING) + (isTitled ? TITLE : 0);
  const banks = Array.from({ length: count }, (_, bank) => {
    const edge = left + bank * (bankWidth + BANK_GAP);
    return {
      left: edge,
      width: bankWidth,
      nameWidth,
      cellWidth,
      cells: Array.from({ length: cellCount }, (_, j) => edge + nameWidth + j * (cellWidth + gap)),
      rows: rows.slice(bank * inBank, (bank + 1) * inBank).map((row, i) => ({ row, top: first + i * rowHeight })),
    };
  });
  return { banks, top, barHeight, key: isTitled ? undefined : key, omitted: Math.max(0, rows.length - count * inBank) };
}
