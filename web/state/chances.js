/** A row of probabilities, as it is shown and as it is edited. */
import { fixed } from "./format.js";

/** @param {number} chance Only one that is held at 0 is shown as a bare 0. */
export const chanceWords = (chance) => (chance === 0 ? "0" : fixed(chance, 3));

/**
 * Sets one chance, and scales the others so that all add up to 1. A zero among the others stays zero.
 * @param {number[]} row
 * @param {number} place
 * @param {number} chance
 * @returns {number[] | null} Null if the others are all zero, and would have to take a share.
 */
export function withChance(row, place, chance) {
  const rest = row.reduce((sum, other, j) => (j === place ? sum : sum + other), 0);
  if (!rest && chance < 1) return null;
  return row.map((other, j) => (j === place ? chance : other && (other / rest) * (1 - chance)));
}
