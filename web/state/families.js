/** What the library says of each family, and the parameters of any of them. */
/** @import {Data, Settings, Start} from "./types.js" */
import generated from "../generated/options.json" with { type: "json" };
import rules from "../generated/rules.json" with { type: "json" };
import { CATEGORICAL, declare, isByColumn, pairableColumns } from "./by-column.js";
import { totalWeight } from "./data.js";
import { OWN_FAMILIES } from "./own-family.js";
import { applies, choiceOf, inEffect, isChain, OPTIONS, traitsOf } from "./settings.js";

/**
 * A parameter has one entry for each component, with an axis for each of `axes`: "d" runs over the columns, "p" over
 * all but the last, and a number is a length. `held_by` is the setting that keeps it from changing.
 * Tables leave out one that is not `listed`. With a family for each column, it has the names of its `columns`, and
 * their family as its `part`. The axis "l" runs over levels: such a parameter is a K × levels table for each column.
 * @typedef {{role: string, axes: string | (string | number)[], noun: string, symbol: string, low: number, high: number, held_by: string | null, listed?: boolean, columns?: string[] | null, part?: string}} Parameter
 *
 * @typedef {object} Family
 * @property {Record<string, Parameter>} parameters The first says where a component is.
 * @property {string} deviation What the root of a covariance's diagonal is called.
 * @property {string[]} sizes The settings that give the lengths of axes.
 * @property {string} support The values that a cell can have: "real", "non-negative", "positive" or "counts".
 * @property {boolean} discrete
 * @property {boolean} elliptical
 * @property {boolean} conditional Its density is of some columns, given the others. The last belongs on the plot.
 * @property {boolean} curves It predicts the last column by curves, which need not be straight.
 * @property {string} likelihood Its kind. Only likelihoods of one kind can be compared.
 * @property {string | null} width The name of what goes to zero in a collapse, if its components can collapse.
 */

/** @type {Record<string, Family>} */
const FAMILIES = generated.families;

/** Every family can start from these, and from weights. */
export const MOMENTS = FAMILIES[OPTIONS.family.default].parameters;
const COMMON = ["weights", ...Object.keys(MOMENTS)];
const OF_CHAINS = ["initial", "transitions"];
/** Of every family that the page knows. */
export const PARAMETER_NAMES = new Set([
  ...COMMON,
  ...OF_CHAINS,
  ...Object.values(FAMILIES).flatMap(({ parameters }) => Object.keys(parameters)),
  "noise_weight",
]);
/** What tells apart the parameters of two parts of a table, where they have the same name. */
const PREFIX = /^(spike|gamma|binomial|poisson|negative_binomial)_(\d+_)?/;

/** @type {(settings: Settings) => boolean} Whether its family is made for the table: see by-column.js. */
export const hasColumnFamilies = (settings) => isByColumn(inEffect("family", settings));

/** @type {(settings: Settings) => string} "gaussian" under an algorithm that takes no other, and "auto" if the columns' differ. */
export const familyName = (settings) =>
  hasColumnFamilies(settings) ? choiceOf("family", settings).value : inEffect("family", settings);

/** @type {(settings: Settings) => boolean} Whether the last column has each row's trials. */
export const hasRowTrials = (settings) => typeof inEffect("trials", settings) === "string";

/** @type {Family} The last column is given, and has no probability of its own. */
const WITH_ROW_TRIALS = {
  ...FAMILIES.binomial,
  conditional: true,
  likelihood: "given the trials",
  parameters: { probabilities: { ...FAMILIES.binomial.parameters.probabilities, axes: "p" } },
};

/** @type {Record<string, Family>} By name and sizes, so that one family of one size is always the same object. */
const sized = {};

/** @param {Settings} settings An axis that is named after a setting gets its length. */
export function familyOf(settings) {
  if (settings.family && hasColumnFamilies(settings)) {
    const key = JSON.stringify(settings.family);
    sized[key] ??= declare(settings.family);
    return sized[key];
  }
  if (hasRowTrials(settings)) return WITH_ROW_TRIALS;
  const name = familyName(settings);
  const family = FAMILIES[name] ?? OWN_FAMILIES[name];
  if (!family.sizes.length) return family;
  const lengthOf = (/** @type {any} */ axis) => (family.sizes.includes(axis) ? inEffect(axis, settings) : axis);
  const key = String([name, family.sizes.map(lengthOf)]);
  sized[key] ??= {
    ...family,
    parameters: Object.fromEntries(
      Object.entries(family.parameters).map(([part, it]) => [part, { ...it, axes: [...it.axes].map(lengthOf) }]),
    ),
  };
  return sized[key];
}

/** @type {(settings: Settings) => boolean} */
export const isGaussian = (settings) => familyName(settings) === OPTIONS.family.default;

/** @type {(a: Settings, b: Settings) => boolean} Other families may mean different things by one parameter's name. */
export const haveAlikeParameters = (a, b) =>
  familyOf(a) === familyOf(b) || (familyOf(a).elliptical && familyOf(b).elliptical);

/** The settings that families declare. */
export const OWN_OPTIONS = generated.own_options;

/** @type {(settings: Settings) => string[]} Those of this family. */
export const ownOptions = (settings) => OWN_OPTIONS.filter((name) => applies(name, settings));

/** @type {(setting: string, settings: Settings) => string[]} The parameters that a setting can keep from changing. */
export const heldBy = (setting, settings) =>
  Object.entries(familyOf(settings).parameters).flatMap(([name, { held_by }]) => (held_by === setting ? [name] : []));

/** @type {(parameter: Pick<Parameter, "axes" | "columns">, d: number) => number[]} Of one component's entry. */
export const shapeOf = ({ axes, columns }, d) =>
  [...axes].map((axis) => (axis === "d" ? (columns?.length ?? d) : axis === "p" ? d - 1 : +axis));

/** @type {(parameter: Parameter) => boolean} Whether it is a point among the data. */
export const isPlace = ({ role, axes }) => role === "location" && String(axes) === "d";

/**
 * What one component's entry of a parameter is called.
 * @param {string} name
 * @param {Settings} settings
 * @param {number} d
 */
export function nounOf(name, settings, d) {
  const { parameters, deviation, elliptical } = familyOf(settings);
  const parameter = parameters[name];
  if (parameter.role === "covariance" && d === 1) return deviation === "sd" ? "variance" : deviation;
  return elliptical && isPlace(parameter) ? traitsOf(settings).centre : parameter.noun;
}

/** The families that have a file of their own in web/plot/families. */
const OWN_DRAWINGS = ["student-t", "lines", "networks", "binomial", "poisson"];

/** @param {Settings} settings Returns the name of the file that draws its components. */
export function drawingName(settings) {
  const name = familyName(settings);
  if (hasColumnFamilies(settings)) return "by-column";
  if (hasRowTrials(settings)) return "row-trials";
  if (OWN_DRAWINGS.includes(name)) return name;
  return familyOf(settings).elliptical ? "gaussian" : "densities";
}

/** Their own drawings have no use for traced shapes, but a time plot has. */
const OF_COUNTS = ["binomial", "poisson"];

/** @type {(settings: Settings, data: Data) => boolean} Whether Python has to trace the components' shapes. */
export const isTraced = (settings, { order }) =>
  drawingName(settings) === "densities" ||
  (!order && drawingName(settings) === "networks") ||
  Object.values(familyOf(settings).parameters).some(
    ({ part = CATEGORICAL }) => !["gaussian", CATEGORICAL].includes(part),
  ) ||
  (!!order && OF_COUNTS.includes(drawingName(settings)));

/** @type {(data: Data, pair: number[]) => number[]} The columns on the plot. */
export const plottedColumns = ({ d }, pair) => (d === 1 ? [0] : pair);

/** @type {(data: Data, settings: Settings) => boolean} A binomial mixture that is small enough to follow by hand. */
export const fitsByHand = ({ n, d, order }, settings) =>
  !order && drawingName(settings) === "binomial" && d === 1 && n <= 12 && settings.k <= 4;

/** @type {(settings: Settings) => boolean} */
export const hasNoise = (settings) => inEffect("noise", settings);

/** @param {Settings} settings Returns the name of the parameter that places a component. */
export const leadingParameter = (settings) => Object.keys(familyOf(settings).parameters)[0];

/**
 * The columns to plot. Lines can be seen only with their response, the last column, which belongs upright.
 * @param {Settings} settings
 * @param {Data} data
 * @param {[number, number]} [pair] Those on the plot so far.
 * @returns {[number, number]} The same array if it will do.
 */
export function pairFor(settings, data, pair = [0, 1]) {
  const [{ d }, usable] = [data, pairableColumns(data)];
  if (d > 2 && !pair.every((column) => usable.includes(column))) return [usable[0], usable[1]];
  if (!familyOf(settings).conditional || d <= 2 || pair[1] === d - 1) return pair;
  return [pair[0] === d - 1 ? pair[1] : pair[0], d - 1];
}

/**
 * The weights and parameters of a snapshot or start, in its own order, and nothing else of it.
 * @param {Start} state
 * @returns {Record<string, any>}
 */
export const parametersOf = (state) =>
  Object.fromEntries(
    Object.entries(state).filter(
      ([name, value]) => PARAMETER_NAMES.has(name.replace(PREFIX, "")) && value !== undefined,
    ),
  );

/**
 * @param {Start} state
 * @returns {Start} The weights of hard clusters only describe them.
 */
export const startOf = (state) => (state.means && !state.covariances ? { means: state.means } : parametersOf(state));

/**
 * How far from fading each component of variational Bayes is: 0 where the library no longer counts it as in use,
 * and 1 with a fair share.
 * @param {{parameters: (Start & {unscored?: boolean}) | null, settings: Settings, data: Data}} shown
 * @returns {number[] | undefined} Nothing where none can fade.
 */
export function presences({ parameters, settings, data }) {
  if (!traitsOf(settings).variational || parameters?.unscored) return undefined;
  const { k, concentration = 1 / k } = settings;
  const total = settings.relative_weights ? data.n : totalWeight(data);
  const oneRow = Math.min(1, total / data.n);
  return parameters?.weights?.map((weight) => {
    const rows = weight * (k * concentration + total) - concentration;
    return rows < rules.faded_rows * oneRow ? 0 : Math.min(1, Math.sqrt(rows / Math.min(20, total / k)));
  });
}

/**
 * As much of a start as the family and the noise of these settings can use.
 * @param {Start | null} start
 * @param {Settings} settings
 * @param {Settings} [source] Those that it was made under.
 * @returns {Start | null} The same object if they can use all of it, and null if nothing would place a component.
 */
export function startFor(start, settings, source = settings) {
  // With a family for each column, even the means are only for some columns.
  if (!start || ([source, settings].some(hasColumnFamilies) && familyOf(source) !== familyOf(settings))) return null;
  const own = haveAlikeParameters(source, settings) ? Object.keys(familyOf(settings).parameters) : [];
  const usable = [
    ...COMMON,
    "medoids",
    ...own,
    ...(isChain(settings) ? OF_CHAINS : []),
    hasNoise(settings) && "noise_weight",
  ];
  const entries = Object.entries(start).filter(([name]) => usable.includes(name));
  if (entries.length === Object.keys(start).length) return start;
  const kept = Object.fromEntries(entries);
  if (!kept.means && !(own[0] in kept)) return null;
  const total = start.weights?.reduce((sum, weight) => sum + weight, 0) ?? 1;
  const freed = start.weights && "noise_weight" in start && !("noise_weight" in kept);
  return { ...kept, ...(freed && { weights: start.weights?.map((weight) => weight / total) }) };
}

/**
 * One component's value of a parameter. That of categories has a table for each column, and the entry is a row of each.
 * @type {(settings: Settings, start: Start, name: string, j: number) => any}
 */
export function entryOf(settings, start, name, j) {
  const values = parametersOf(start)[name];
  const byColumn = [...(familyOf(settings).parameters[name]?.axes ?? [])].includes("l");
  return byColumn ? values?.map((/** @type {number[][]} */ table) => table[j]) : values?.[j];
}
