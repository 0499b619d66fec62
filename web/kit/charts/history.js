/** A history as lines for a chart. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {LogRow} from "../../state/types.js" */
/** @import {Lines} from "./layout.js" */
import { css } from "../../plot/theme.js";
import { vanished } from "../../state/result.js";
import { chart } from "./chart.js";
import { rangeOf } from "./layout.js";

/** A short run does not fill the chart, so that its first steps do not move the axis. */
const FEWEST_ITERATIONS = 10;

/**
 * @param {LogRow[]} history
 * @param {number} [last] An iteration that the axis must reach.
 * @returns {[number, number]}
 */
export function iterationRange(history, last = history.at(-1)?.iteration ?? 0) {
  const first = history[0]?.iteration ?? 0;
  return [first, Math.max(last, first + FEWEST_ITERATIONS)];
}

/**
 * The objective, broken wherever the points changed, since values on other points are not comparable. The last step
 * of a collapse leaves for infinity.
 * @param {LogRow[]} history
 * @param {string} color
 * @returns {Lines}
 */
export function objectiveLines(history, color) {
  /** @type {number[]} */
  const x = [];
  /** @type {(number | null)[]} */
  const values = [];
  history.forEach(({ iteration, state }, i) => {
    if (i && state.iteration === 0) {
      x.push(iteration);
      values.push(null);
    }
    x.push(iteration);
    values.push(state.unscored ? null : state.objective);
  });
  // A random start can score so badly that all the rest would be one flat line. It then runs off the chart.
  const [start, [low, high]] = [values[0] ?? values[1] ?? 0, rangeOf(values.slice(1)) ?? [0, 0]];
  const remote = history.length > 3 && high > low && Math.max(low - start, start - high) > 4 * (high - low);
  const series = [{ values, color, leaves: vanished(history.at(-1), history.at(-2)).length > 0 }];
  return { x, series, xRange: iterationRange(history), yRange: remote ? [low, high] : undefined };
}

/**
 * @param {LogRow[]} history
 * @param {Theme} theme
 * @param {number} marked The iteration on show.
 * @param {(iteration: number) => void} seek
 * @param {number} [gutter]
 */
export function objectiveChart(history, theme, marked, seek, gutter) {
  const lines = () => ({ ...objectiveLines(history, css(theme.accent)), gutter });
  return chart({ theme, key: [history.at(-1), history.length], lines, marked, click: ({ x }) => seek(x) });
}
