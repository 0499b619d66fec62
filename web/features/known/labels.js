/** Giving rows a known label, and taking it away. */
/** @import {Data} from "../../state/types.js" */
import { picksOf } from "../../kit/table-file.js";
import { revised } from "../../state/data.js";

/** The label of a row that has none. */
export const NONE = -1;

/**
 * @param {Data} data
 * @param {Iterable<number>} rows
 * @param {number} label A component, or NONE.
 * @returns {Data} `data` itself if no label changes.
 */
export function labelled(data, rows, label) {
  const changing = [...rows].filter((row) => (data.known?.[row] ?? NONE) !== label);
  if (!changing.length) return data;
  const known = data.known?.slice() ?? new Int32Array(data.n).fill(NONE);
  for (const row of changing) known[row] = label;
  const edited = revised(data, known);
  // They are still the rows of their file.
  const picks = picksOf.get(data);
  if (picks) picksOf.set(edited, picks);
  return edited;
}
