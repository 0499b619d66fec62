/** Parameters as text, to as many digits as the data's spread makes useful. */
/** @import {FigureState} from "../../state/figure.js" */
/** @import {Data, Settings, Start} from "../../state/types.js" */
import { extent } from "../../state/data.js";
import { familyOf, parametersOf, plottedColumns, singular } from "../../state/families.js";
import { beside, significant } from "../../state/format.js";
import { traitsOf } from "../../state/settings.js";

/** Rows that are enough to choose digits and sliders by. A stroke makes a new table in every frame. */
const SAMPLE_ROWS = 5000;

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
  columns.map((j) => (Number.isNaN(mean[j]) ? "missing" : beside(mean[j], spansOf(data)[j] / 2)));

/**
 * One parameter of a component, for a table.
 * @typedef {object} ParameterText
 * @property {string} name
 * @property {boolean} matrix
 * @property {boolean} single It is one number.
 * @property {(state: Start, component: number) => string[][]} rows A matrix's rows, or else one. None if it is unknown.
 */

/**
 * What the settings' components have, beside their weights.
 * @param {Settings} settings
 * @param {number[]} columns Those to list.
 * @param {Data} data
 * @returns {ParameterText[]}
 */
export function parameterTexts(settings, columns, data) {
  const { mixture, centre } = traitsOf(settings);
  const { parameters } = familyOf(settings);
  const names = Object.keys(parameters).slice(0, mixture ? undefined : 1);
  // With degrees of freedom, the matrix is no longer the covariance.
  const spread = parameters.dof ? "scale" : data.d > 1 ? "covariance" : "variance";
  return names.map((name) => {
    const { axes } = parameters[name];
    const listed = axes === "p" ? columns.filter((column) => column < data.d - 1) : columns;
    /** @type {(value: any) => string[][]} */
    const rows = (value) => {
      if (name === "means") return [meanWords(value, columns, data)];
      if (!axes) return [[significant(value)]];
      return (axes.length > 1 ? listed.map((a) => value[a]) : [value]).map((row) =>
        listed.map((b) => significant(row[b])),
      );
    };
    return {
      name: { means: centre, covariances: spread }[name] ?? singular(name),
      matrix: axes.length > 1,
      single: !axes,
      rows: (state, j) => [parametersOf(state)[name]?.[j]].flatMap((value) => (value === undefined ? [] : rows(value))),
    };
  });
}
