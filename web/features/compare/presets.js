/** The ready-made comparisons. A lane is a few changes to the figure's own settings. */
/** @import {Data, Settings} from "../../state/types.js" */

import { isByColumn } from "../../state/by-column.js";
import { haveAlikeParameters } from "../../state/families.js";
import { significant } from "../../state/format.js";
import {
  applies,
  changed,
  choiceOf,
  inEffect,
  isChain,
  isMixture,
  OPTIONS,
  refusesGaps,
  traitsOf,
} from "../../state/settings.js";

export const [FEWEST_LANES, MOST_LANES] = [2, 4];

/** What lanes may differ in, besides a remedy's strength. */
export const CHOICES = /** @type {const} */ ([
  "algorithm",
  "model",
  "family",
  "noise",
  "covariance",
  "remedy",
  "metric",
]);

/** @typedef {{data: Data, settings: Settings}} Figure What the lanes are changes to. */
/** @typedef {Partial<Settings>} Changes */
/** @typedef {{value: string, label: string, help: string, lanes: Changes[]}} Lineup */

/**
 * Whether a lane can take the figure's start and rows. Only families with means and covariances share a start. So lines,
 * whose likelihood is of one column, and counts, whose likelihood is no density, are never set beside another family.
 * @type {(figure: Figure, lane: Settings) => boolean}
 */
export const sharesStart = ({ data, settings }, lane) =>
  haveAlikeParameters(settings, lane) && !refusesGaps(data, lane) && (!!data.order || !isChain(lane));

/**
 * Whether these changes all have an effect, and make such a lane.
 * @param {Figure} figure
 * @param {Changes} changes
 */
function canRun(figure, changes) {
  const lane = changed(figure.settings, changes);
  return sharesStart(figure, lane) && Object.keys(changes).every((name) => applies(name, lane));
}

/**
 * The line-ups that the figure's model allows.
 * @param {Figure} figure
 */
export function lineupsFor(figure) {
  const { data, settings } = figure;
  const { mixture, variational } = traitsOf(settings);
  const algorithm = mixture && !variational ? settings.algorithm : "em";
  const families = OPTIONS.family.choices
    .map(({ value }) => ({ algorithm, family: value, noise: false }))
    .filter((lane) => canRun(figure, lane));
  const nearest = canRun(figure, { algorithm: "kmeans" });
  const algorithms = nearest ? [mixture ? settings.algorithm : "em", "kmeans", "kmedoids"] : ["em", "hard-em"];
  const remedies = ["none", settings.remedy === "ridge" ? "ridge" : "floor", "prior", "reseed"];
  /** @type {Lineup[]} */
  const all = [
    {
      value: "order",
      label: "Order",
      help: "The mixture ignores the order, and the chain uses it. The chain has more parameters: Choose k compares them by BIC.",
      lanes: OPTIONS.model.choices.map(({ value }) => ({ algorithm, model: value })),
    },
    {
      value: "remedies",
      label: "Remedies",
      help: "Plain EM beside three ways to stop a collapse.",
      lanes: remedies.map((remedy) => ({ algorithm, remedy })),
    },
    {
      value: "algorithms",
      label: "Algorithms",
      help: nearest
        ? "Shared points and ellipses, against nearest means, against nearest medoids."
        : "Shared points against whole ones. k-means and k-medoids cannot take this model's start or rows.",
      lanes: algorithms.map((algorithm) => ({ algorithm })),
    },
    {
      value: "covariances",
      label: "Covariances",
      help: "Freer shapes can score higher, but have more to estimate and more ways to collapse.",
      lanes: ["full", "diag", "tied", "spherical"].map((covariance) => ({ algorithm, covariance })),
    },
    {
      value: "distances",
      label: "Distances",
      help: "k-medoids under three ways to measure distance.",
      lanes: ["euclidean", "manhattan", "cosine"].map((metric) => ({ algorithm: "kmedoids", metric })),
    },
    {
      value: "outliers",
      label: "Outliers",
      help: "What becomes of far points. A model with more parameters can score higher for that alone.",
      lanes: [...families, ...families.slice(0, 1).map((lane) => ({ ...lane, noise: true }))],
    },
    {
      value: "variational",
      label: "Variational",
      help: "EM beside a prior on everything. The bound cannot be compared with a log-likelihood.",
      lanes: ["em", "variational"].map((algorithm) => ({ algorithm, covariance: "full" })),
    },
    {
      value: "gaps",
      label: "Empty cells",
      help: "Dropping rows is safe only if they are like the others. The two log-likelihoods are of different rows.",
      lanes: data.gaps.length
        ? ["keep", "drop"].map((missing) => ({
            algorithm: "em",
            ...(!isByColumn(settings.family) && { family: "gaussian" }),
            missing,
          }))
        : [],
    },
  ];
  return all.filter(({ lanes }) => lanes.length >= FEWEST_LANES && lanes.every((lane) => canRun(figure, lane)));
}

/**
 * @param {Figure} figure
 * @returns {Lineup | undefined} None while the figure's own model refuses its rows.
 */
export function firstLineup(figure) {
  const [offered, { mixture, variational }] = [lineupsFor(figure), traitsOf(figure.settings)];
  const wanted = ["order", "gaps", variational ? "variational" : mixture ? "remedies" : "algorithms"];
  return wanted.flatMap((id) => offered.filter(({ value }) => value === id))[0] ?? offered[0];
}

/**
 * The values that a lane's setting may take.
 * @param {Figure} figure
 * @param {Settings} lane
 * @param {string} name
 */
export const choicesFor = (figure, lane, name) =>
  OPTIONS[name].choices.filter(({ value }) => {
    const other = { ...lane, [name]: value };
    return applies(name, other) && sharesStart(figure, other);
  });

/**
 * @param {Settings} settings The figure's.
 * @param {Changes} changes
 * @param {Record<string, number>} strengths For a lane that names a remedy and no strength.
 */
export const settingsOf = (settings, changes, strengths) =>
  changed(settings, { ...(changes.remedy && { strength: strengths[changes.remedy] }), ...changes });

/** @type {(lane: Settings) => string} The same for lanes that are the same run, but for a strength. */
const identity = (lane) => String([...CHOICES, "missing"].map((name) => inEffect(name, lane)));

/**
 * A lane that is like none of the others, if the model allows one. It differs in what they differ in.
 * @param {Figure} figure
 * @param {Settings[]} lanes
 * @returns {Changes | undefined}
 */
export function anotherLane(figure, lanes) {
  const varied = CHOICES.filter((name) => lanes.some((lane) => lane[name] !== lanes[0][name]));
  const taken = lanes.map(identity);
  return [...varied, ...CHOICES]
    .flatMap((name) => {
      const values = name === "noise" ? [false, true] : OPTIONS[name].choices.map(({ value }) => value);
      return lanes.flatMap(({ algorithm }) => values.map((value) => ({ algorithm, [name]: value })));
    })
    .find((changes) => canRun(figure, changes) && !taken.includes(identity(changed(figure.settings, changes))));
}

/** @param {number} value */
const brief = (value) => significant(value, Number(value.toPrecision(1)) === value ? 1 : 2);

/**
 * Names a lane by what sets it apart.
 * @param {Settings} lane
 * @param {Settings[]} lanes
 * @returns {string}
 */
export function titleOf(lane, lanes) {
  const differs = (/** @type {keyof Settings} */ name) => {
    // Variational Bayes has a family and no noise, though it gives no choice of them.
    const has = (/** @type {Settings} */ it) =>
      name === "family" || name === "noise" ? isMixture(it) : applies(name, it);
    return has(lane) && lanes.some((other) => has(other) && inEffect(name, other) !== inEffect(name, lane));
  };
  const apart = CHOICES.filter((name) => differs(name) || (name === "remedy" && differs("strength")));
  const rows =
    lanes.some((other) => other.missing !== lane.missing) && (lane.missing === "keep" ? "Rows kept" : "Rows dropped");
  const words = (apart.length || rows ? apart : [CHOICES[0]]).flatMap((name) => {
    if (name === "noise") return inEffect(name, lane) ? "With noise" : apart.length > 1 ? [] : "No noise";
    const { label, strength } = choiceOf(name, { ...lane, [name]: inEffect(name, lane) });
    if (name === "remedy" && lane.remedy === "none") return "No remedy";
    return strength && lane.strength ? `${label} (${brief(lane.strength)})` : label;
  });
  // Such an algorithm has no choice of model, so nothing else would say that it is not a chain.
  if (!applies("model", lane) && !isChain(lane) && lanes.some(isChain)) words.push("ignores the order");
  return [...(rows ? [rows] : []), ...words].join(" · ");
}
