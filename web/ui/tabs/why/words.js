/** What the bound and the gap are called under each algorithm, and what is true of them there. */
/** @import {Lab} from "../../lab.js" */
/** @import {Shown} from "./bound-marks.js" */
import { familyName, hasNoise } from "../../../state/families.js";
import { beside, significant } from "../../../state/format.js";
import { inEffect, isPenalised, objectiveName, traitsOf } from "../../../state/settings.js";

/** @typedef {ReturnType<typeof termsOf>} Terms */
/** @typedef {Pick<Lab["doc"], "data" | "settings" | "driver">} Model */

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
  };
}

/** @param {Shown} shown The bound and the objective at each phase, with `words` for them and for the gap between. */
export function splitOf({ split, terms }) {
  const rows = split.map(([bound, objective]) => ({ bound: bound ?? NaN, objective: objective ?? NaN }));
  const scale = Math.max(1e-5, Math.min(0.5, Math.abs(rows[2].objective - rows[1].objective) || 0.5));
  return rows.map(({ bound, objective }) => {
    const gap = Math.max(0, terms.sign * (objective - bound));
    return { bound, objective, gap, words: [bound, gap, objective].map((value) => beside(value, scale)) };
  });
}

/** @param {Model} model What sets this model's bound apart from the textbook's. */
function remarksOn({ data, settings, driver }) {
  const { mixture, soft, medoids, variational } = traitsOf(settings);
  const remedy = inEffect("fix_covariances", settings) ? "" : inEffect("remedy", settings);
  return [
    driver &&
      "Your code takes these steps, but the bound comes from the library's E-step. If both of yours are right, a step ends at its top.",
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
    remedy === "floor" && "The slice stays above the floor, and the M-step finds the top among what the floor allows.",
    remedy === "ridge" &&
      "A ridge widens each component after the M-step, so the step misses the top, and the log-likelihood can fall.",
    familyName(settings) === "student-t" &&
      "Each point's scale is hidden too, so the gap also counts the change in what is believed of it.",
    data.gaps.length &&
      inEffect("missing", settings) === "keep" &&
      "The empty cells are hidden too, so the gap also counts the change in what is believed of them.",
    hasNoise(settings) && "The noise is one more component, whose weight alone is fitted.",
    data.weights && "Each point counts by its weight.",
  ].filter((remark) => typeof remark === "string");
}

/** @type {(from: number, to: number) => string} */
const change = (from, to) => `${to < from ? "falls" : "rises"} by ${significant(Math.abs(to - from))}`;

/** @param {Shown} shown For a step that is not an ordinary one. */
function mishap({ outcome, terms }) {
  return {
    moves: "",
    stays: `The parameters are at the ${terms.top} of their own bound, so the next step stays here. This is convergence.`,
    collapses: "This step collapses: a component has one place left, or none, to fit. Its bound has no highest point.",
    reseeds: "This step put a component somewhere new. That is no M-step, so the bound promises nothing about it.",
  }[outcome];
}

/**
 * @param {Shown} shown
 * @param {number} phase
 * @param {Model} model
 */
export function boundWords(shown, phase, model) {
  const { terms, objective, old, first, axis, bounds } = shown;
  const { short, top, move } = terms;
  const [before, after, reached] = [objective[old], objective[shown.new], bounds[1][shown.new]].map((it) => it ?? NaN);
  const touching = `The E-step has built a bound that touches the ${short} here, and never crosses it.`;
  const lead = [
    first
      ? `The ${short} along one line through the parameters. The E-step will build a bound that touches it here.`
      : "",
    `${touching} Next the ${move} will ${move === "swap" ? "move one medoid" : `go to the bound's ${top}`}.`,
    `In the ${move} the bound ${change(before, reached)}, and the ${short}, which it never crosses, ${change(before, after)}. The next E-step builds a new bound there.`,
  ][phase];
  const alone = axis && shown.outcome === "moves" && `Only this parameter moves here. The real ${move} moves them all.`;
  return [(phase && mishap(shown)) || lead, ...(alone ? [alone] : []), ...remarksOn(model)];
}

/**
 * @param {Shown} shown
 * @param {number} phase
 * @param {Model} model
 */
export function gapWords(shown, phase, { settings }) {
  const { short, move } = shown.terms;
  const [before, touching, after] = splitOf(shown);
  const closed = shown.first ? "leaves no gap" : `closed a gap of ${significant(before.gap)}`;
  const lead = [
    "There is no bound until the first E-step.",
    `The E-step ${closed}. It moves no parameter, so the ${short} stays as it was.`,
    `In the ${move} the bound ${change(touching.bound, after.bound)}, and a gap of ${significant(after.gap)} opens.`,
  ][phase];
  const meaning = traitsOf(settings).soft
    ? "The gap is the Kullback–Leibler divergence of the E-step's shares from the present ones. It is never negative."
    : "The gap is what relabelling the points would gain. It is never negative.";
  return [(phase === 2 && mishap(shown)) || lead, meaning];
}
