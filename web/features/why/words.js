/** What the bound and the gap are called under each algorithm, and what is true of them there. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Shown} from "./bound-marks.js" */
import { familyOf, hasNoise } from "../../state/families.js";
import { beside, significant } from "../../state/format.js";
import { inEffect, isChain, isPenalised, objectiveName, remedyOf, traitsOf } from "../../state/settings.js";

/** @typedef {ReturnType<typeof termsOf>} Terms */
/** @typedef {Pick<Lab["doc"], "data" | "settings" | "driver">} Model */

/** A gap below this share of the objective is the rounding of two long sums. */
const ROUNDING = 1e-12;
/** A step that leaves less than this share of its gain untaken is at the top of its bound, as far as a picture shows. */
const NEAR_TOP = 0.01;

/** @param {Pick<Model, "settings">} model `sign` is −1 where the objective is a cost. */
export function termsOf({ settings }) {
  const { mixture, soft, medoids, variational } = traitsOf(settings);
  const Objective = objectiveName(settings);
  const objective = Objective.toLowerCase();
  return {
    sign: mixture ? 1 : -1,
    Objective,
    objective,
    short: !mixture ? "cost" : soft && !variational && !isPenalised(settings) ? objective : "objective",
    bound: variational ? "bound at fixed shares" : mixture ? "lower bound" : "upper bound",
    gap: soft ? "KL gap" : "gap",
    move: medoids ? "swap" : "M-step",
    top: mixture ? "top" : "bottom",
    optimum: mixture ? "summit" : "minimum",
  };
}

/** @param {number} objective */
export const scoreWords = (objective) => beside(objective, Math.min(50, Math.abs(objective)));

/** @param {Shown} shown Returns the size of change that the numbers of this step are shown to a thousandth of, or so. */
export function scaleOf({ split: [, [, before], [, after]] }) {
  const gain = Math.abs((after ?? NaN) - (before ?? NaN));
  return Math.max(1e-5, Math.min(0.5, gain || 0.5));
}

/** @param {Shown} shown The bound and the objective at each phase, with `words` for them and for the gap between. */
export function splitOf(shown) {
  const { split, terms } = shown;
  const rows = split.map(([bound, objective]) => ({ bound: bound ?? NaN, objective: objective ?? NaN }));
  const scale = scaleOf(shown);
  return rows.map(({ bound, objective }) => {
    const difference = Math.max(0, terms.sign * (objective - bound));
    const gap = difference < ROUNDING * Math.abs(objective) ? 0 : difference;
    return { bound, objective, gap, words: [bound, gap, objective].map((value) => beside(value, scale)) };
  });
}

/** @param {Model["settings"]} settings Returns the remedy that acts on the M-step. Held covariances leave it nothing to do. */
const stepRemedy = (settings) => (inEffect("fix_covariances", settings) ? "none" : remedyOf(settings));

/**
 * What sets this model's bound apart from the textbook's.
 * @param {Shown} shown
 * @param {Model} model
 */
function remarksOn({ hidden }, { data, settings, driver }) {
  const { mixture, soft, medoids, variational } = traitsOf(settings);
  const remedy = stepRemedy(settings);
  return [
    driver &&
      "Your code takes these steps, but the bound comes from the library's E-step. If both of yours are right, a step ends at its top.",
    isChain(settings) &&
      "What is hidden here is the whole path of states, so the bound counts its beginning and its moves too.",
    medoids &&
      "The bound keeps each point in its cluster. A swap is judged by the cost itself, so it may raise the bound.",
    !mixture &&
      !medoids &&
      "k-means is EM upside down: the bound keeps each point in its cluster, and is lowest at their means.",
    mixture &&
      !soft &&
      "Hard EM gives each point one label. Its bound touches this objective, and not the log-likelihood, which may fall.",
    variational &&
      "Here the upper curve is itself a bound, on the evidence, and a step moves a posterior over the parameters.",
    isPenalised(settings) && "Both curves include the log of the prior. Their gap does not depend on it.",
    remedy === "floor" &&
      !familyOf(settings).curves &&
      "The slice stays above the floor, and the M-step finds the top among what the floor allows.",
    remedy === "ridge" &&
      "A ridge widens each component after the M-step, so the step misses the top, and the log-likelihood can fall.",
    hidden.includes("scales") &&
      "Each point's scale is hidden too, so the gap also counts the change in what is believed of it.",
    hidden.includes("cells") &&
      "The empty cells are hidden too, so the gap also counts the change in what is believed of them.",
    hasNoise(settings) && "The noise is one more component, whose weight alone is fitted.",
    data.weights && "Each point counts by its weight.",
  ].filter((remark) => typeof remark === "string");
}

/** @type {(from: number, to: number) => string} */
const change = (from, to) => `${to < from ? "falls" : "rises"} by ${significant(Math.abs(to - from))}`;

/** @param {Shown} shown Whether some place along this step is clearly higher on the bound than the step's end. */
function missesTop({ axis, bounds: [, bound], old, new: end, terms }) {
  const heights = bound.map((value) => (value === null ? -Infinity : terms.sign * value));
  return !axis && Math.max(...heights) - heights[end] > NEAR_TOP * (heights[end] - heights[old]);
}

/** @param {Shown} shown Says how much of the bound an M-step that only climbs has left, if that is worth a word. */
function shortfallWords({ summit, repeats, split: [, [touching], [reached]], terms }) {
  if (summit === null || touching === null || reached === null) return [];
  const share = (reached - touching) / (summit - touching);
  if (!(share < 1 - NEAR_TOP)) return [];
  const whole = `${repeats} such steps on this one bound would raise it by ${significant(summit - touching)}`;
  const part = `this one took ${share < 0.01 ? "under 1" : Math.round(100 * share)}% of that`;
  return [`The M-step stopped short: ${whole}, and ${part}. That is enough for the ${terms.short} to rise.`];
}

/**
 * Returns what the next move does with the bound, and why a run rests.
 * @param {Shown} shown
 * @param {Model} model
 */
function movesOf(shown, { settings, driver }) {
  const { top } = termsOf({ settings });
  if (traitsOf(settings).medoids) return { next: "move one medoid", rest: "No swap lowers the cost" };
  if (stepRemedy(settings) === "ridge") {
    return {
      next: "go to the bound's top, and the ridge will push it off",
      rest: "The ridge undoes what the M-step gains",
    };
  }
  if (shown.summit !== null || familyOf(settings).curves) {
    return {
      next: `climb part of the way to the bound's ${top}. Any gain will do: this is generalised EM`,
      rest: "No short step up the bound gains enough to be taken",
    };
  }
  const holds = inEffect("fix_weights", settings) || inEffect("fix_covariances", settings);
  if (holds || stepRemedy(settings) === "floor") {
    return {
      next: "climb the bound as far as the settings allow",
      rest: "The parameters are as high on their own bound as the settings allow",
    };
  }
  const rest = `The parameters are at the ${top} of their own bound`;
  if (driver || !missesTop(shown)) return { next: `go to the bound's ${top}`, rest };
  return { next: `climb the bound, but miss its ${top}. Any gain will do: this is generalised EM`, rest };
}

/**
 * Returns the words for a step that is not an ordinary one.
 * @param {Shown} shown
 * @param {Model} model
 */
function mishap(shown, model) {
  return {
    moves: "",
    stays: `${movesOf(shown, model).rest}, so the next step stays here. This is convergence.`,
    collapses: "This step collapses: a component has one place left, or none, to fit. Its bound has no highest point.",
    reseeds: "This step put a component somewhere new. That is no M-step, so the bound promises nothing about it.",
  }[shown.outcome];
}

/**
 * @param {Shown} shown
 * @param {number} phase
 * @param {Model} model
 */
export function boundWords(shown, phase, model) {
  const { terms, objective, old, first, axis, bounds } = shown;
  const { short, move } = terms;
  const [before, after, reached] = [objective[old], objective[shown.new], bounds[1][shown.new]].map((it) => it ?? NaN);
  const touching = `The E-step has built a bound that touches the ${short} here, and never crosses it.`;
  const lead = [
    first
      ? `The ${short} along one line through the parameters. The E-step will build a bound that touches it here.`
      : "",
    `${touching} Next the ${move} will ${movesOf(shown, model).next}.`,
    `In the ${move} the bound ${change(before, reached)}, and the ${short}, which it never crosses, ${change(before, after)}. The next E-step builds a new bound there.`,
  ][phase];
  const alone = axis && shown.outcome === "moves" && `Only this parameter moves here. The real ${move} moves them all.`;
  const shortfall = phase === 2 && !axis ? shortfallWords(shown) : [];
  return [(phase && mishap(shown, model)) || lead, ...shortfall, ...(alone ? [alone] : []), ...remarksOn(shown, model)];
}

/**
 * @param {Shown} shown
 * @param {number} phase
 * @param {Model} model
 */
export function gapWords(shown, phase, model) {
  const { short, move } = shown.terms;
  const [before, touching, after] = splitOf(shown);
  const closed = shown.first || !before.gap ? "leaves no gap" : `closed a gap of ${significant(before.gap)}`;
  const opened = after.gap ? `a gap of ${significant(after.gap)}` : "no gap";
  const lead = [
    "There is no bound until the first E-step.",
    `The E-step ${closed}. It moves no parameter, so the ${short} stays as it was.`,
    `In the ${move} the bound ${change(touching.bound, after.bound)}, and ${opened} opens.`,
  ][phase];
  const meaning = traitsOf(model.settings).soft
    ? "The gap is the Kullback–Leibler divergence of the E-step's shares from the present ones. It is never negative."
    : "The gap is what relabelling the points would gain. It is never negative.";
  return [(phase === 2 && mishap(shown, model)) || lead, meaning];
}
