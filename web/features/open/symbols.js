/** A series of symbols that was typed or pasted, such as HHTHT or "sun, rain, rain". */
/** @import {Contents} from "../../state/types.js" */
import { CATEGORICAL } from "../../state/by-column.js";
import { makeData } from "../../state/data.js";
import { MOST_LEVELS } from "../../state/levels.js";
import { SERIES_SETTINGS } from "../../state/settings.js";

const SEPARATORS = /[\s,;]+/;
const MISSING = "?";
/** With more kinds than this it is more likely a table, or numbers, than symbols. */
const MOST_KINDS = Math.min(MOST_LEVELS, 40);

/**
 * Each letter is a symbol, unless there are words: between spaces or commas, or one to a line.
 * An empty line begins a new sequence.
 * @param {string} text
 * @returns {{sequences: string[][], levels: string[]} | null} Null if it does not look like symbols.
 */
export function readSymbols(text) {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  const isParted = lines.some((line) => SEPARATORS.test(line));
  const hasWords = isParted || (lines.length > 2 && new Set(lines).size < lines.length);
  const sequences = text
    .trim()
    .split(/\n\s*\n/)
    .map((block) => (hasWords ? block.split(SEPARATORS).filter(Boolean) : [...block.replace(/\s/g, "")]))
    .filter((symbols) => symbols.length);
  const seen = sequences.flat().filter((symbol) => symbol !== MISSING);
  const levels = [...new Set(seen)];
  if (levels.length < 2 || levels.length > MOST_KINDS || 2 * levels.length > seen.length) return null;
  // Measurements are for the table's reader.
  if (/\d\.\d/.test(text)) return null;
  return { sequences, levels: levels.sort((a, b) => +a - +b || (a < b ? -1 : 1)) };
}

/** @type {(symbols: NonNullable<ReturnType<typeof readSymbols>>) => Contents} */
export function seriesOf({ sequences, levels }) {
  const codes = new Map(levels.map((level, code) => [level, code]));
  const values = Float64Array.from(sequences.flat(), (symbol) => codes.get(symbol) ?? Number.NaN);
  const starts = [0];
  for (const { length } of sequences.slice(0, -1)) starts.push(starts[starts.length - 1] + length);
  const order = { starts, ids: starts.map((_, i) => i + 1), time: "", times: [] };
  const about = { columns: ["symbol"], levels: [levels], order, name: "Your symbols", imported: true };
  return { data: makeData(values, 1, about), settings: { ...SERIES_SETTINGS, family: CATEGORICAL, remedy: "none" } };
}
