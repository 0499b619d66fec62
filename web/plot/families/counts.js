/** What the families for counts share: bars for one column, a scatter plot for two, and profiles or pictures for more. */
/** @import {Settings, Start} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Histogram} from "../histogram.js" */
/** @import {Chooser, Drawing} from "./index.js" */
import { totalWeight } from "../../state/data.js";
import { edgeOf, stroke, traceCircle } from "../pen.js";
import { css } from "../theme.js";
import { ELLIPSES } from "./gaussian.js";
import { gridOf, pictures } from "./pictures.js";
import { profiles } from "./profiles.js";
import { drawDiscs, projectCounts } from "./tallies.js";

/**
 * The distribution of one count. It has one parameter, from 0 to `highest`, and its mean is that times `trials`.
 * @typedef {object} Distribution
 * @property {"rates" | "probabilities"} parameter
 * @property {number} trials
 * @property {number} highest
 * @property {(value: number) => number} variance
 * @property {(count: number, value: number) => number} logProbability
 *
 * @typedef {object} Counts A distribution, with the parameters of a picture.
 * @property {Distribution} distribution
 * @property {number[][]} values A row for each component.
 * @property {(component: number, changes: Record<number, number>) => Start} moved
 *   The parameters, with new values in some columns of one component.
 */

/** EM never leaves the ends of a parameter's range, so a handle stops this far from them. */
export const MARGIN = 0.001;
/** Stands for a parameter of 0, as it does in the library. */
const LEAST = 1e-15;
const SAMPLES_IN_A_BAR = 32;

/**
 * By Stirling's series, to about eight digits.
 * @param {number} x
 * @returns {number}
 */
export function logFactorial(x) {
  if (x < 8) return logFactorial(x + 1) - Math.log(x + 1);
  return x * Math.log(x) - x + Math.log(2 * Math.PI * x) / 2 + 1 / (12 * x) - 1 / (360 * x ** 3);
}

/**
 * The probability of a count from `first` to `last`. A wide range is sampled.
 * @param {Distribution} distribution
 * @param {number} given The parameter.
 * @param {number} first
 * @param {number} last
 */
function probabilityOf({ trials, highest, variance, logProbability }, given, first, last) {
  const value = Math.min(Math.max(given, LEAST), highest - LEAST);
  const reach = 6 * Math.sqrt(variance(value)) + 6;
  const low = Math.max(first, 0, Math.floor(trials * value - reach));
  const counts = Math.min(last, trials * highest, Math.ceil(trials * value + reach)) - low + 1;
  const samples = Math.min(counts, SAMPLES_IN_A_BAR);
  let sum = 0;
  for (let i = 0; i < samples; i++) sum += Math.exp(logProbability(low - 0.5 + ((i + 0.5) * counts) / samples, value));
  return samples > 0 ? (sum * counts) / samples : 0;
}

/**
 * The expected height of each bar, as dots. The lines between them only guide the eye.
 * @param {(picture: Picture) => Counts} countsOf
 * @returns {Drawing}
 */
const bars = (countsOf) => ({
  project: projectCounts,

  handles(at, picture) {
    const { distribution, values, moved } = countsOf(picture);
    return values.map(([value], j) => {
      const centre = at.place([distribution.trials * value]);
      const name = `mean ${j + 1}`;
      return { component: j, name, centre, badge: centre, moved: ([x]) => moved(j, [x / distribution.trials]) };
    });
  },

  marks(context, at, picture, theme, small) {
    const { distribution, values } = countsOf(picture);
    const { weights } = picture.parameters ?? {};
    if (!weights) return;
    const { low, width, counts } = /** @type {Histogram} */ (at.histogram);
    const total = totalWeight(picture.data);
    const firsts = Array.from(counts, (_, bar) => Math.round(low + 0.5 + bar * width));
    const curves = values.map(([value], j) =>
      firsts.map((first) => total * weights[j] * probabilityOf(distribution, value, first, first + width - 1)),
    );
    /** @type {(heights: number[], color: string, weight: number) => void} */
    const draw = (heights, color, weight) => {
      const visible = (/** @type {number} */ bar) => heights[bar] * at.scaleY > 0.2;
      const possible = (/** @type {number} */ first) =>
        first + width > 0 && first <= distribution.trials * distribution.highest;
      const dots = firsts.flatMap((first, bar) =>
        possible(first) && [bar - 1, bar, bar + 1].some(visible)
          ? [[at.x(first + (width - 1) / 2), Math.max(-1e4, at.y(heights[bar]))]]
          : [],
      );
      context.beginPath();
      for (const [x, y] of dots) context.lineTo(x, y);
      stroke(context, color, small ? weight / 1.5 : weight);
      context.fillStyle = color;
      for (const dot of small || width * at.scaleX < 12 ? [] : dots) {
        traceCircle(context, dot, 2 * weight + 0.5);
        stroke(context, css(theme.paper), 2);
        context.fill();
      }
    };
    const sums = firsts.map((_, bar) => curves.reduce((sum, curve) => sum + curve[bar], 0));
    draw(sums, css(theme.muted), 1);
    for (const [j, curve] of curves.entries()) draw(curve, css(edgeOf(theme, j)), 1.6);
  },
});

/**
 * Ellipses with the components' means and variances.
 * @param {(picture: Picture) => Counts} countsOf
 * @returns {Drawing}
 */
function scatter(countsOf) {
  /** @type {(picture: Picture) => Picture} */
  const asGaussians = (picture) => {
    const { parameter, trials, variance } = countsOf(picture).distribution;
    /** @param {Start | null} state */
    const moments = (state) => ({
      weights: state?.weights,
      means: state?.[parameter]?.map((row) => row.map((value) => trials * value)),
      covariances: state?.[parameter]?.map((row) =>
        row.map((value, a) => row.map((_, b) => +(a === b) * variance(value))),
      ),
    });
    return { ...picture, parameters: moments(picture.parameters), trail: picture.trail?.map(moments) };
  };
  return {
    marks(context, at, picture, ...rest) {
      drawDiscs(context, at, picture, ...rest);
      ELLIPSES.marks(context, at, asGaussians(picture), ...rest);
    },
    handles(at, picture) {
      const { distribution, moved } = countsOf(picture);
      return ELLIPSES.handles(at, asGaussians(picture)).map((handle, j) => ({
        ...handle,
        moved: (to) => moved(j, Object.fromEntries(at.pair.map((it, axis) => [it, to[axis] / distribution.trials]))),
      }));
    },
  };
}

/**
 * @param {(settings: Settings) => Distribution} distributionOf
 * @returns {Chooser}
 */
export function countDrawings(distributionOf) {
  /** @type {(picture: Picture) => Counts} */
  const countsOf = ({ parameters, settings }) => {
    const distribution = distributionOf(settings);
    const { parameter, highest } = distribution;
    const values = parameters?.[parameter] ?? [];
    const inside = (/** @type {number} */ value) => Math.min(Math.max(value, MARGIN), highest - MARGIN);
    return {
      distribution,
      values,
      moved: (component, changes) => ({
        [parameter]: values.map((row, j) =>
          row.map((value, column) => (j === component && column in changes ? inside(changes[column]) : value)),
        ),
      }),
    };
  };
  const [one, two, many, pixels] = [bars, scatter, profiles, pictures].map((make) => make(countsOf));
  return (data, settings) => {
    const { trials, highest } = distributionOf(settings);
    if (data.d === 1) return one;
    if (highest === 1 && gridOf(data.columns)) return pixels;
    // Two columns of yes and no would be a scatter plot of four points.
    return data.d === 2 && trials * highest > 1 ? two : many;
  };
}
