/** What a map shows, and what it cannot. */
/** @import {Basins, Relief} from "../../generated/protocol.js" */
/** @import {Settings} from "../../state/types.js" */
import { percent, plural } from "../../state/format.js";
import { remedyOf, traitsOf } from "../../state/settings.js";
import { structureOf } from "../../state/structures.js";
import { rankedEnds, TINTS } from "./basin-marks.js";
import { scoreWords } from "./words.js";

/** @type {(settings: Settings) => boolean} Whether the objective has no ceiling as a variance goes to 0. */
export const isUnbounded = (settings) =>
  settings.k > 1 &&
  !traitsOf(settings).variational &&
  structureOf(settings).volume === "V" &&
  !["floor", "prior"].includes(remedyOf(settings));

/** @param {Basins} basins */
function basinWords(basins) {
  const ends = rankedEnds(basins);
  const [fits, failed] = [ends.filter((it) => it.status === "converged"), ends.find((it) => it.status === "collapsed")];
  const plain = fits.length > TINTS.length ? "; the rarest have no colour" : "";
  const scores = fits.slice(0, TINTS.length).map(({ objective }) => scoreWords(objective));
  return [
    "Each start is coloured by where it ends.",
    fits.length && `The runs converge to ${plural(fits.length, "place")}${plain}.`,
    new Set(scores).size < scores.length && "Equal ends are usually one fit, numbered in another order.",
    failed && `${failed.share < 0.01 ? "A few" : percent(failed.share)} of the starts collapse.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {Relief} relief
 * @param {Basins | null} basins
 * @param {{settings: Settings, exact: boolean, held: boolean, iteration: number, ownCode: boolean}} state
 *   `exact`: the run has only these two parameters. `held`: the path is of another run that has.
 */
export function mapWords(
  { x, y, landmarks, rug, fixed, sample },
  basins,
  { settings, exact, held, iteration, ownCode },
) {
  const { mixture, medoids } = traitsOf(settings);
  const remedy = remedyOf(settings);
  const [first, second] = landmarks.filter(({ kind }) => kind === "summit");
  const swapped =
    x.kind === y.kind && x.component !== y.component && second && (first.x - first.y) * (second.x - second.y) < 0;
  const alike = swapped && Math.abs(first.objective - second.objective) < 1e-4 * Math.abs(first.objective);
  const moving = `Only a slice: the other parameters move too, and the map has them as at iteration ${iteration}. So the path may seem to go the wrong way.`;
  return [
    exact
      ? `Only these two parameters move, so the run is on this very map, and the path is exact.`
      : held
        ? `The solid path is exact: a run${remedy === "ridge" ? ", without the ridge," : ""} in which only these two move. The dashed one is the plot's run, in which all do.`
        : moving,
    ownCode && "The plot's run is your code's. The optima, the basins and any other path use the library's steps.",
    [x, y].some(({ kind }) => kind === "along") &&
      "An axis on the way from 1 to 2 has the place of the first at 0, and that of the second at 1.",
    fixed.length && `The settings hold ${fixed.join(" and ")} fixed.`,
    basins && basinWords(basins),
    swapped &&
      (alike
        ? "The two optima are one fit with its labels swapped."
        : "The second optimum has the two swapped. It differs only because their other parameters are not swapped too."),
    rug.length &&
      (isUnbounded(settings)
        ? "With a component on a point, a smaller width is always better in the end. A run that gets onto such a ridge collapses."
        : `${remedy === "floor" || remedy === "prior" ? `With the ${remedy}` : "In this model"} the objective has a ceiling, so no ridge goes to infinity.`),
    medoids && "A medoid must be a point, so a start moves to the nearest ones.",
    sample && `The map is estimated from a sample of ${plural(sample, "point")}.`,
    `Deeper colour is ${mixture ? "higher" : "a lower cost"}; contours are not evenly spaced. Click or tap to start there.`,
  ].filter((words) => typeof words === "string");
}
