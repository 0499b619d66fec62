/**
 * A family for each column. In the page, `family` is then "categorical" or names every column, and a column is
 * "categorical" exactly if it has levels. `settled` makes any other spelling so.
 */
/** @import {Family, Parameter} from "./families.js" */
/** @import {Data, Settings} from "./types.js" */
import generated from "../generated/options.json" with { type: "json" };
import rules from "../generated/rules.json" with { type: "json" };
import { isOwn } from "./own-family.js";

/** @type {Record<string, Family>} */
const FAMILIES = generated.families;
export const CATEGORICAL = "categorical";
/** The families that a column of numbers can have. */
export const COLUMN_FAMILIES = rules.by_column.families;

/** @type {(spelling: string) => {name: string, spike: number}} Of "0 or gamma". With no spike, that is NaN. */
export function readSpelling(spelling) {
  const [name, spike] = spelling.split(" or ").reverse();
  return { name, spike: Number(spike || NaN) };
}

/** @type {(family: unknown) => boolean} Whether its parameters depend on the table. */
export const isByColumn = (family) =>
  !!family && !isOwn(family) && (typeof family === "object" || !(String(family) in FAMILIES));

/** @type {(family: string | Record<string, string>) => string[]} The names of the families that its columns have. */
export const partsOf = (family) =>
  (family === "auto" ? ["gaussian", CATEGORICAL] : typeof family === "string" ? [family] : Object.values(family)).map(
    (it) => readSpelling(it).name,
  );

/** @type {(settings: Pick<Settings, "family">, data: Data) => string[]} Each column's family, such as "0 or gamma". */
export function columnFamilies({ family = "auto" }, { columns, levels, values, d }) {
  return columns.map((column, j) => {
    if (levels?.[j]) return CATEGORICAL;
    const own = typeof family === "string" ? family : Object.hasOwn(family, column) ? family[column] : "auto";
    const { name, spike } = readSpelling(own);
    if (name === "auto" || name === CATEGORICAL || isOwn(name)) return "gaussian";
    // A hurdle for the whole table is for the columns that have its value.
    return own === family && own !== name && !values.some((it, at) => at % d === j && it === spike) ? name : own;
  });
}

/** @type {(families: string[], columns: string[]) => string | Record<string, string>} The setting that gives each its own. */
export const familyOfColumns = (families, columns) =>
  new Set(families).size === 1 && Number.isNaN(readSpelling(families[0]).spike)
    ? families[0]
    : Object.fromEntries(columns.map((column, j) => [column, families[j]]));

/** @type {(settings: Settings, data: Data) => Settings} The same object, if its family is already as the page keeps it. */
export function settled(settings, data) {
  if (!data.levels && !isByColumn(settings.family)) return settings;
  const family = familyOfColumns(columnFamilies(settings, data), data.columns);
  return JSON.stringify(family) === JSON.stringify(settings.family) ? settings : { ...settings, family };
}

/** @type {(parameter: Pick<Parameter, "columns">, data: Pick<Data, "columns">) => number[]} The columns that it is for. */
export const columnsOf = (parameter, { columns }) =>
  [...columns.keys()].filter((j) => parameter.columns?.includes(columns[j]) ?? true);

/** @type {(data: Data) => number[]} Those that are not categories. */
export const numericColumns = ({ columns, levels }) => [...columns.keys()].filter((j) => !levels?.[j]);

/** @type {(data: Data) => number[]} Those that a pair can be chosen from. A plot of points needs numbers. */
export const pairableColumns = (data) =>
  !data.order && numericColumns(data).length > 1 ? numericColumns(data) : [...data.columns.keys()];

/**
 * Declares the parameters as em_core/families/mixed.py does. tests/bundle/test_by_column.py holds the two together.
 * @param {string | Record<string, string>} family
 * @returns {Family}
 */
export function declare(family) {
  const each = Object.entries(typeof family === "string" ? {} : family).map(([column, it]) => ({
    column,
    ...readSpelling(it),
  }));
  const { probabilities } = FAMILIES.binomial.parameters;
  /** @type {Record<string, Parameter>} */
  const parameters = {};
  let parts = 0;
  /** @type {(part: string, own: Record<string, Parameter>, entries: typeof each, prefix?: string) => void} */
  const add = (part, own, entries, prefix) => {
    const stem = `${part.replace("-", "_")}_`;
    prefix ??= ["", stem, `${stem}${parts}_`].find((it) => Object.keys(own).every((name) => !parameters[it + name]));
    const columns = each.length ? entries.map(({ column }) => column) : undefined;
    for (const [name, it] of Object.entries(own)) parameters[prefix + name] = { ...it, part, columns, held_by: null };
    parts++;
  };
  const names = [...new Set(["gaussian", CATEGORICAL, ...COLUMN_FAMILIES])].filter((it) =>
    partsOf(family).includes(it),
  );
  for (const name of names) {
    const own = each.filter((it) => it.name === name);
    const declared = FAMILIES[name]?.parameters ?? { probabilities: { ...probabilities, axes: "l" } };
    // Counts are a part for each spike, with those that have none first.
    const keyOf = (/** @type {{spike: number}} */ { spike }) => (FAMILIES[name]?.discrete && spike >= 0 ? spike : -1);
    const keys = [...new Set(own.length ? own.map(keyOf) : [-1])].sort((a, b) => a - b);
    for (const key of keys) {
      const alike = own.filter((it) => keyOf(it) === key);
      add(name, declared, alike);
    }
  }
  const spiked = each.filter(({ spike }) => !Number.isNaN(spike));
  if (spiked.length) add("spike", { probabilities: { ...probabilities, noun: "spike probability" } }, spiked, "spike_");
  const discrete = names.every((name) => FAMILIES[name]?.discrete ?? true);
  return {
    ...FAMILIES[discrete ? "binomial" : "gaussian"],
    parameters,
    elliptical: false,
    width: names.map((name) => FAMILIES[name]?.width).find(Boolean) ?? null,
    likelihood: JSON.stringify(family),
  };
}
