/** The criteria, and what they say in words. */
/** @import {Measure, KSearch, Row} from "./k-search.js" */
/** @import {Model} from "./models.js" */

import { familyOf, hasNoise } from "../../state/families.js";
import { beside } from "../../state/format.js";
import { inEffect, isMixture, traitsOf } from "../../state/settings.js";
import { differIn, MANY_MODELS, modelName, sameModel } from "./models.js";

/**
 * @typedef {object} Criterion
 * @property {string} id Python's name for its winner.
 * @property {Measure} measure
 * @property {string} title
 * @property {string} column
 * @property {string} reading
 * @property {(value: number) => string} format
 */

const tenths = (/** @type {number} */ value) => beside(value, 10);
const thousandths = (/** @type {number} */ value) => beside(value, 0.1);

/** @type {(id: Measure, title: string, reading: string, format: Criterion["format"]) => Criterion} */
const criterion = (id, title, reading, format) => ({ id, measure: id, title, column: title, reading, format });

/** @type {Criterion} */
const ELBOW = {
  ...criterion(
    "variance_explained",
    "Elbow",
    "Variance explained. Look for the bend.",
    (value) => `${tenths(100 * value)}%`,
  ),
  id: "elbow",
  column: "Explained",
};
const LIKELIHOOD = [
  criterion("bic", "BIC", "Lowest wins: the fit, with a firm price on each parameter.", tenths),
  criterion("aic", "AIC", "Lowest wins. Its price is milder, so it tends to pick more.", tenths),
  criterion("icl", "ICL", "Lowest wins: BIC, plus a price on clusters that overlap.", tenths),
];
/** They have no vote in the headline: one lies between BIC and AIC, and the other does not measure fit. */
const OF_LATENT_CLASSES = [
  criterion("sabic", "SABIC", "Lowest wins: the sample-size-adjusted BIC.", tenths),
  criterion("entropy", "Entropy", "Near 1 if rows are sure of their cluster. It does not measure fit.", thousandths),
];
const VARIATIONAL = [
  criterion("evidence", "Evidence", "Highest wins: a lower bound on the log evidence.", tenths),
  criterion("used", "In use", "Components that did not fade. Look for where it levels off.", String),
];
const SILHOUETTE = criterion(
  "silhouette",
  "Silhouette",
  "Highest wins: near 1 for tight clusters far apart.",
  thousandths,
);
const AGREEMENT = criterion(
  "ari",
  "Agreement",
  "With the true groups (adjusted Rand): 1 is perfect, 0 is chance.",
  thousandths,
);

/** @param {KSearch} search Why the elbow and the silhouette, which measure distances, are left out; if they are. */
function whyNoDistances({ data, settings }) {
  if (data.order && isMixture(settings)) return "The elbow and the silhouette know nothing of the order.";
  if (familyOf(settings).conditional)
    return "The elbow and the silhouette reward compact clusters, which these are not.";
  if (data.gaps.length && inEffect("missing", settings) === "keep")
    return "The elbow and the silhouette need distances, which rows with gaps lack.";
  return hasNoise(settings) && "The elbow and the silhouette have no place for noise.";
}

/** @param {KSearch} search Those that apply to its model and data. */
export function criteriaOf(search) {
  const { settings, data, rows } = search;
  const truth = rows.length ? rows.some(({ ari }) => ari !== null) : !!data.origins;
  const own = traitsOf(settings).variational
    ? VARIATIONAL
    : isMixture(settings)
      ? [...LIKELIHOOD, ...OF_LATENT_CLASSES]
      : [];
  return [...(whyNoDistances(search) ? own : [ELBOW, ...own, SILHOUETTE]), ...(truth ? [AGREEMENT] : [])];
}

/** @param {KSearch} search Why the other criteria are not there. */
export const absences = (search) =>
  [
    !isMixture(search.settings) && "BIC, AIC and ICL need a likelihood, which only EM has.",
    traitsOf(search.settings).variational &&
      "The bound has its own price on parameters, so it stands in for BIC, AIC and ICL.",
    whyNoDistances(search),
  ].filter(Boolean);

/**
 * @param {KSearch} search
 * @param {Model & {k: number}} row
 */
export const fitName = ({ models }, row) => [`k = ${row.k}`, modelName(models, row)].filter(Boolean).join(", ");

/**
 * Each model's lowest BIC, the best first. A model that has no sound fit is not listed.
 * @param {Pick<KSearch, "rows">} search
 */
export function leaders({ rows }) {
  const ranked = rows.filter((row) => !row.collapsed && row.bic !== null).sort((a, b) => Number(a.bic) - Number(b.bic));
  return ranked.filter((row) => row === ranked.find((other) => sameModel(row, other)));
}

/** @param {KSearch} search Which model BIC picks and by how much, where the charts are too full to show it. */
export function bestModel(search) {
  const { models, best, complete } = search;
  if (!best.bic || (models.length <= MANY_MODELS && !differIn(models, "family") && !differIn(models, "model")))
    return "";
  const named = (/** @type {Row} */ row) => `${row.model ? "the " : ""}${modelName(models, row)} with k = ${row.k}`;
  const isOneState = best.bic.k === 1 && differIn(models, "model");
  const picked = isOneState ? "k = 1, at which a chain is a mixture" : named(best.bic);
  const winner = `BIC picks ${picked}${complete ? "" : ", so far"}.`;
  const next = isOneState
    ? leaders({ rows: search.rows.filter(({ k }) => k > 1) })[0]
    : leaders(search).find((row) => !sameModel(row, best.bic));
  if (!next) return winner;
  const gap = tenths(Math.abs(Number(next.bic) - Number(best.bic.bic)));
  return `${winner} The next model is ${named(next)}, behind by ${gap}.`;
}

/** @param {string[]} names */
const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/**
 * The k that most criteria pick, with those that do, and then the others. The true groups get no vote.
 * @param {KSearch} search
 * @returns {string[]} Empty if there is no winner yet.
 */
export function finding(search) {
  /** @type {Map<number, string[]>} */
  const votes = new Map();
  const shown = criteriaOf(search);
  // BIC or the evidence comes first, and so settles a tie.
  for (const { id, title } of [...LIKELIHOOD, ...VARIATIONAL, SILHOUETTE, ELBOW].filter((it) => shown.includes(it))) {
    const name = id.length === 3 ? title : title.toLowerCase();
    const k = search.best[id]?.k;
    if (k) votes.set(k, [...(votes.get(k) ?? []), name]);
  }
  const [first, ...others] = [...votes].sort((a, b) => b[1].length - a[1].length);
  if (!first) return [];
  const rest = others.map(([k, names]) => `${k} by ${listed(names)}`).join("; ");
  return [`k = ${first[0]}`, `by ${listed(first[1])}${search.complete ? "" : ", so far"}`, rest && `(${rest})`];
}

/** @param {KSearch} search A warning, if one column's units rule the distances. Drawn points have no units. */
export const unitsWarning = (search) => !search.data.drawn && !whyNoDistances(search) && search.best.silhouette?.ruled;

/** @param {KSearch} search Why the comparison may not show how many clusters there are; empty if nothing suggests so. */
export function doubts({ complete, byDefault, rows }) {
  const doubted = rows.filter(({ doubt }) => doubt);
  const isOfMixturesAlone = doubted.length > 0 && doubted.every(({ model }) => model === "mixture");
  return [complete && byDefault, isOfMixturesAlone && "This holds for the mixture alone.", doubted[0]?.doubt]
    .filter(Boolean)
    .join(" ");
}

/** @param {KSearch} search What a user should know before trusting the winners. */
export function caveats({ candidates, models, rows, ks, best, complete }) {
  const [lowest, highest] = [ks[0], ks.at(-1)];
  const winner = best.bic ?? best.evidence;
  const atEdge = complete && ks.length > 1 && winner && [highest, lowest > 1 && lowest].includes(winner.k);
  const refused = candidates.find(({ refusal }) => refusal);
  const leftOut = new Set(candidates.filter((it) => it.refusal && it.k === lowest).map((it) => modelName(models, it)));
  leftOut.delete("");
  const unfitted = leftOut.size ? `Left out: ${listed([...leftOut])}.` : "Not every fit could be made.";
  return [
    models.length > MANY_MODELS && "The charts bring out BIC's best models. Point at a row to see another.",
    rows.some(({ collapsed }) => collapsed) && "A cross marks a collapsed fit, which never wins.",
    rows.some(({ status }) => status === "max_iter") &&
      "A star marks a fit that ran out of steps, and may score a little too poorly.",
    rows.some(({ strength }) => strength) && "A cluster is thinner than the floor, so some fits load with a lower one.",
    atEdge && `${best.bic ? "BIC" : "The evidence"} is best at the edge of the range: widen it.`,
    refused && `${unfitted} ${refused.refusal}`,
  ].filter(Boolean);
}
