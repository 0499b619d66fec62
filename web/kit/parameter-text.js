/** Parameters as text, to as many digits as the data's spread makes useful. */
/** @import {FigureState} from "../state/figure.js" */
/** @import {Parameter} from "../state/families.js" */
/** @import {Data, Settings, Start} from "../state/types.js" */
import { columnsOf } from "../state/by-column.js";
import { extent } from "../state/data.js";
import { familyOf, isPlace, nounOf, parametersOf, plottedColumns, shapeOf } from "../state/families.js";
import { beside, fixed, significant } from "../state/format.js";
import { traitsOf } from "../state/settings.js";

/** Rows that are enough to choose digits and sliders by. A stroke makes a new table in every frame. */
const SAMPLE_ROWS = 5000;
/** A parameter whose noun is longer than this has its name as its heading. */
const LONGEST_HEADING = 14;
const MOST_LEVELS = 6;

/** @type {WeakMap<Data, number[]>} */
const spans = new WeakMap();

/**
 * The range of each column, roughly.
 * @param {Data} data
 */
export function spansOf(data) {
  const known =
    spans.get(data) ?? data.columns.map((_, j) => extent(data, j, SAMPLE_ROWS)).map(([low, high]) => high - low || 1);
  spans.set(data, known);
  return known;
}

/**
 * The columns on the plot.
 * @param {Pick<FigureState, "doc" | "view">} figure
 */
export const plotted = ({ doc, view }) => plottedColumns(doc.data, view.pair);

/**
 * @param {number[]} mean
 * @param {number[]} columns
 * @param {Data} data
 */
export const meanWords = (mean, columns, data) =>
  columns.map((j) =>
    Number.isNaN(mean[j]) ? "missing" : (data.levels?.[j]?.[mean[j]] ?? beside(mean[j], spansOf(data)[j] / 2)),
  );

/**
 * For each axis of a parameter, the indices to list: those of some columns, or all if it does not run over columns.
 * @param {Pick<Parameter, "axes">} parameter
 * @param {number[]} columns
 * @param {number} d
 */
export const listedIndices = (parameter, columns, d) =>
  shapeOf(parameter, d).map((length, axis) =>
    typeof parameter.axes[axis] === "number" ? [...Array(length).keys()] : columns.filter((it) => it < length),
  );

/**
 * One parameter of a component, for a table.
 * @typedef {object} ParameterText
 * @property {string} key Its name in a start.
 * @property {string} name
 * @property {string} title Its noun in full, and its symbol.
 * @property {boolean} matrix
 * @property {boolean} symmetric
 * @property {number} across How many `rows` it has.
 * @property {boolean} single It is one number.
 * @property {(state: Start, component: number) => string[][]} rows A matrix's rows, or else one. None if it is unknown.
 */

/** @type {(key: string, table: number, column: string, levels: string[]) => ParameterText} Of a category's first levels. */
function levelText(key, table, column, levels) {
  const name = `${column}: ${levels.slice(0, MOST_LEVELS).join(", ")}${levels.length > MOST_LEVELS ? ", …" : ""}`;
  /** @type {ParameterText["rows"]} */
  const rows = (state, j) => {
    /** @type {number[] | undefined} */
    const chances = parametersOf(state)[key]?.[table]?.[j];
    return chances ? [chances.slice(0, MOST_LEVELS).map((chance) => fixed(chance, 3))] : [];
  };
  return { key, name, title: name, matrix: false, symmetric: false, across: 1, single: false, rows };
}

/**
 * What the settings' components have, beside their weights.
 * @param {Settings} settings
 * @param {number[]} columns Those to list.
 * @param {Data} data
 * @returns {ParameterText[]}
 */
export function parameterTexts(settings, columns, data) {
  const declared = Object.entries(familyOf(settings).parameters).filter(
    ([, it]) => it.listed !== false && columnsOf(it, data).some((j) => columns.includes(j)),
  );
  return declared.slice(0, traitsOf(settings).mixture ? undefined : 1).flatMap(([name, parameter]) => {
    const own = columnsOf(parameter, data);
    const listed = columns.filter((j) => own.includes(j));
    if (parameter.axes === "l")
      return listed.map((j) => levelText(name, own.indexOf(j), data.columns[j], data.levels?.[j] ?? []));
    const [outer, inner] = listedIndices(
      parameter,
      listed.map((j) => own.indexOf(j)),
      data.d,
    );
    const noun = nounOf(name, settings, data.d);
    /** @type {(value: any) => string[][]} */
    const rows = (value) => {
      if (isPlace(parameter)) return [listed.map((j, at) => beside(value[outer[at]], spansOf(data)[j] / 2))];
      if (!outer) return [[significant(value)]];
      if (!inner) return [outer.map((a) => significant(value[a]))];
      return outer.map((a) => inner.map((b) => significant(value[a][b])));
    };
    return {
      key: name,
      name: noun.length > LONGEST_HEADING ? name : noun,
      title: `${noun}, ${parameter.symbol}`,
      matrix: !!inner,
      symmetric: parameter.role === "covariance",
      across: inner ? outer.length : 1,
      single: !outer,
      rows: (state, j) => [parametersOf(state)[name]?.[j]].flatMap((value) => (value === undefined ? [] : rows(value))),
    };
  });
}
