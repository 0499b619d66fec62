/** The log as a file for a spreadsheet. */
/** @import {LogRow, Start} from "./types.js" */
import generated from "../generated/options.json" with { type: "json" };
import { parametersOf } from "./families.js";
import { logRecords } from "./result.js";

/**
 * A number, a vector or the upper triangle of a matrix, by the names of its cells.
 * @param {string} name
 * @param {any} value
 * @returns {Record<string, number>}
 */
function cells(name, value, from = 0) {
  if (!Array.isArray(value)) return { [name]: value };
  return Object.assign({}, ...value.map((item, i) => i >= from && cells(`${name}_${i + 1}`, item, i)));
}

/**
 * What a file's columns call one entry of a parameter: its noun if its name is that noun's plural, and else its name.
 * @param {string} name
 */
function columnWord(name) {
  const declared = Object.values(generated.families).flatMap(({ parameters }) => Reflect.get(parameters, name) ?? []);
  const words = declared.map(({ noun }) => noun.replaceAll(" ", "_"));
  return words.find((word) => name.startsWith(word.slice(0, -1))) ?? name;
}

/**
 * One row an iteration, every number in full. Column names carry no text of the user's.
 * @param {LogRow[]} log
 */
export function logCsv(log) {
  const rows = logRecords(log).map(({ iteration, segment, n, status, objective, log_likelihood, ...state }) => {
    /** @type {Record<string, unknown>} */
    const row = { iteration, segment, n, status, objective, ...(log_likelihood !== undefined && { log_likelihood }) };
    const { weights, noise_weight, ...own } = parametersOf(/** @type {Start} */ (state));
    for (const [j, weight] of weights.entries()) {
      row[`weight_${j + 1}`] = weight;
      if (state.medoids) row[`medoid_${j + 1}`] = state.medoids[j];
      for (const [name, values] of Object.entries(own)) {
        const word = `${columnWord(name)}_${j + 1}`;
        // Categories have a table for each column, and their cells are named by component, category and level.
        const isByColumn = name === "probabilities" && Array.isArray(values[0][0]);
        if (!isByColumn) Object.assign(row, cells(word, values[j]));
        else for (const [at, table] of values.entries()) Object.assign(row, cells(`${word}_${at + 1}`, table[j]));
      }
    }
    if (noise_weight !== undefined) row.noise_weight = noise_weight;
    return row;
  });
  return `${[Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].join("\r\n")}\r\n`;
}
