/** Moves a column of the points to the end, which is where the library keeps each row's trials. */
/** @import {Data} from "../state/types.js" */
import { makeData } from "../state/data.js";
import { picksOf } from "./table-file.js";

/** @type {<T>(items: T[], at: number) => T[]} */
const movedLast = (items, at) => [...items.toSpliced(at, 1), items[at]];

/**
 * @param {Data} data
 * @param {number} at
 * @returns {Data} If they came from a file, they are still its rows.
 */
export function withColumnLast(data, at) {
  const { values, d, columns, weights, origins, groupNames, name, credit, imported } = data;
  const order = movedLast([...columns.keys()], at);
  const moved = values.map((_, cell) => values[cell - (cell % d) + order[cell % d]]);
  const about = { columns: movedLast(columns, at), drawn: false, weights, origins, groupNames, name, credit, imported };
  const made = makeData(moved, d, { ...about, known: data.known, knownNames: data.knownNames, order: data.order });
  const picks = picksOf.get(data);
  if (picks) picksOf.set(made, { ...picks, columns: movedLast(picks.columns, at) });
  return made;
}
