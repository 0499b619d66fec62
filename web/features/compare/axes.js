/** What the lanes share so that they can be compared by eye: one view, and one scale for each kind of objective. */
/** @import {FigureState} from "../../state/figure.js" */
/** @import {Box, Data, Settings, Start} from "../../state/types.js" */
/** @import {Lines} from "../../kit/charts/layout.js" */

import { iterationRange, objectiveLines } from "../../kit/charts/history.js";
import { rangeOf } from "../../kit/charts/layout.js";
import { boxAround } from "../../state/box.js";
import { familyName } from "../../state/families.js";
import { vanished } from "../../state/result.js";
import { applies, isPenalised, objectiveName } from "../../state/settings.js";

/**
 * A box around the points and the means that they start from.
 * @param {Data} data
 * @param {Start | null} start
 * @param {[number, number]} pair
 */
export function sharedView(data, start, pair) {
  const box = boxAround(data, pair);
  return /** @type {Box} */ (
    box.map((edge, i) => {
      if (data.order && i < 2) return edge; // That axis is time, on which a mean has no place.
      const [axis, outward] = [i >> 1, i % 2 ? 1 : -1];
      const margin = 0.08 * (box[2 * axis + 1] - box[2 * axis]);
      const means = axis < data.d ? (start?.means ?? []) : [];
      return outward * Math.max(outward * edge, ...means.map((mean) => outward * mean[pair[axis]] + margin));
    })
  );
}

/** @param {Settings} settings Objectives can be compared only if this is the same. */
const kindOf = (settings) =>
  [
    objectiveName(settings),
    settings.missing,
    applies("metric", settings) && settings.metric,
    // Each prior adds a penalty of its own.
    isPenalised(settings) && [settings.covariance, settings.strength, familyName(settings)],
  ].join();

/**
 * One run's objective, on the axes that it shares with the others.
 * @param {FigureState} lane
 * @param {FigureState[]} lanes All of them.
 * @param {string} color
 * @returns {Lines}
 */
export function sharedLines({ doc, run: { history } }, lanes, color) {
  const alike = lanes
    .filter((other) => kindOf(other.doc.settings) === kindOf(doc.settings))
    .map(({ run }) => run.history);
  // The start's score would flatten all that follows, so it is let run off the chart.
  const from = alike.some(({ length }) => length > 4) ? 1 : 0;
  return {
    ...objectiveLines(history, color),
    xRange: iterationRange(history, Math.max(...lanes.map(({ run }) => run.history.at(-1)?.iteration ?? 0))),
    yRange: rangeOf(
      alike.flatMap((entries) => entries.slice(from).map(({ state }) => (state.unscored ? null : state.objective))),
    ),
    headroom: alike.some((entries) => vanished(entries.at(-1), entries.at(-2)).length),
  };
}
