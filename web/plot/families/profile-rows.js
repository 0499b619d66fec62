/** What the profile of a family for each column shows: a row for each category, spike and column of numbers. */
/** @import {Data} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
import { columnFamilies, columnsOf, readSpelling } from "../../state/by-column.js";
import { familyOf, parametersOf } from "../../state/families.js";
import { percent, significant } from "../../state/format.js";

/**
 * @typedef {object} ProfileRow
 * @property {string} title
 * @property {string[]} [levels] Without them it is a row of numbers.
 * @property {number[][]} values For each component, its chance of each level, or else its QUANTILES. None before a run.
 * @property {number[]} overall The same, counted in all the rows.
 * @property {number} missing The share of the rows that lack the column.
 * @property {number[]} [range] What the row's scale spans, for numbers.
 * @property {number} [table] Its place among the tables of `probabilities`, for a category.
 */

/** As in em_core/lab/bridge/column_densities.py. */
const QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95];
/** Those of a standard Gaussian. */
const DEVIATIONS = [-1.6449, -0.6745, 0, 0.6745, 1.6449];
const SAMPLED_ROWS = 5000;
const MOST_DESCRIBED = 12;

/** @typedef {{missing: number, shares: number[], quantiles: number[], range: number[]}} Tally */
/** @type {WeakMap<Data, Record<string, Tally>>} */
const tallies = new WeakMap();

/** @type {(data: Data, column: number, spike: number) => Tally} `shares` are of the levels, or of the spike and the rest. */
function tallyOf(data, column, spike) {
  const known = tallies.get(data) ?? {};
  tallies.set(data, known);
  const key = String([column, spike]);
  known[key] ??= count(data, column, spike);
  return known[key];
}

/** @type {typeof tallyOf} */
function count({ values, weights, levels, n, d }, column, spike) {
  const counts = (levels?.[column] ?? [0, 0]).map(() => 0);
  const stride = Math.ceil(n / SAMPLED_ROWS);
  /** @type {number[][]} */
  const sample = [];
  let lacking = 0;
  for (let row = 0; row < n; row++) {
    const [value, weight] = [values[row * d + column], weights?.[row] ?? 1];
    if (Number.isNaN(value)) lacking += weight;
    else counts[levels?.[column] ? value : Number(value !== spike)] += weight;
    if (row % stride === 0 && !Number.isNaN(value) && value !== spike) sample.push([value, weight]);
  }
  sample.sort(([a], [b]) => a - b);
  let sum = 0;
  const below = sample.map(([, weight]) => (sum += weight));
  const at = (/** @type {number} */ share) => sample[below.findIndex((it) => it >= share * sum)]?.[0] ?? 0;
  const seen = counts.reduce((a, b) => a + b);
  const shares = counts.map((it) => it / (seen || 1));
  return { missing: lacking / (seen + lacking), shares, quantiles: QUANTILES.map(at), range: [at(0.005), at(0.995)] };
}

/**
 * Categories come first, then spikes, then numbers, since a small plot shows only the first rows.
 * @param {Picture} picture
 * @param {number[]} plotted The columns whose numbers are on the plot already.
 * @returns {ProfileRow[]}
 */
export function profileRows({ data, settings, parameters, densities }, plotted) {
  const declared = familyOf(settings).parameters;
  const state = parametersOf(parameters ?? {});
  /** @type {(name: string, column: number) => number} */
  const placeIn = (name, column) => (declared[name] ? columnsOf(declared[name], data).indexOf(column) : -1);
  /** @type {ProfileRow[][]} */
  const [categories, spikes, numbers] = [[], [], []];
  for (const [column, spelling] of columnFamilies(settings, data).entries()) {
    const { name, spike } = readSpelling(spelling);
    const { missing, shares, quantiles, range } = tallyOf(data, column, spike);
    const [title, levels] = [data.columns[column], data.levels?.[column]];
    if (levels) {
      const table = placeIn("probabilities", column);
      categories.push({ title, levels, missing, overall: shares, values: state.probabilities?.[table] ?? [], table });
      continue;
    }
    const hasSpike = !Number.isNaN(spike);
    if (hasSpike) {
      const at = placeIn("spike_probabilities", column);
      const values = (state.spike_probabilities ?? []).map((/** @type {number[]} */ it) => [it[at], 1 - it[at]]);
      spikes.push({ title, levels: [String(spike), "other"], missing, overall: shares, values });
    }
    if (plotted.includes(column)) continue;
    const values =
      name === "gaussian"
        ? gaussianQuantiles(state, placeIn("means", column))
        : (densities?.quantiles?.map((it) => it[column]) ?? []);
    numbers.push({ title: hasSpike ? `${title}, if not ${spike}` : title, missing, overall: quantiles, range, values });
  }
  return [...categories, ...spikes, ...numbers];
}

/** @type {(state: import("../../state/types.js").Start, at: number) => number[][]} */
const gaussianQuantiles = ({ means = [], covariances }, at) =>
  covariances ? means.map((mean, j) => DEVIATIONS.map((z) => mean[at] + z * Math.sqrt(covariances[j][at][at]))) : [];

/** @type {(levels: string[], shares: number[]) => string} */
export const sharesInWords = (levels, shares) => levels.map((level, i) => `${level} ${percent(shares[i])}`).join(", ");

/** @type {(picture: Picture) => string} Each component's size, with its commonest levels and its medians. */
export function describe(picture) {
  const rows = profileRows(picture, []).slice(0, MOST_DESCRIBED);
  /** @type {(row: ProfileRow, own: number[]) => string} */
  const typical = ({ title, levels }, own) => {
    const most = Math.max(...own);
    return `${title}: ${levels ? `${levels[own.indexOf(most)]}, ${percent(most)}` : `median ${significant(own[2])}`}`;
  };
  const sentences = (picture.parameters?.weights ?? []).map((weight, j) => {
    const traits = rows.flatMap((row) => (row.values[j] ? [typical(row, row.values[j])] : []));
    return `Component ${j + 1} has ${percent(weight)} of the rows. ${traits.join("; ")}.`;
  });
  return sentences.join(" ");
}
