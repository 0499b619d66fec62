/** The fit's score against the truth. It is fetched when that is first asked for. */
/** @import {Entry} from "../state/types.js" */
/** @import {Lab} from "./lab.js" */
import { sourcesWithPoints } from "../state/data.js";
import { familyOf } from "../state/families.js";
import { beside, score } from "../state/format.js";
import { isMixture } from "../state/settings.js";

/** More strokes than this are no longer a mixture worth scoring. */
const MOST_SOURCES = 50;

/**
 * Returns a sentence, or "" where there is no score.
 * @param {Lab} lab
 * @param {Entry} entry
 * @param {NonNullable<Entry["segment"]["data"]["origins"]>} origins
 */
export async function scoreAgainstTruth({ doc: { settings }, runner }, entry, origins) {
  const { data } = entry.segment;
  const sources = sourcesWithPoints(data);
  const total = sources.reduce((sum, { count }) => sum + count, 0);
  // Lines and counts have likelihoods of another kind, and Python scores only Gaussian shapes.
  const comparable = isMixture(settings) && familyOf(settings).elliptical && !sources.some(({ dof }) => dof);
  const scorable = comparable && Math.round(total) === data.n && sources.length <= MOST_SOURCES;
  const shapes = {
    weights: sources.map(({ count }) => count / total),
    means: sources.map(({ mean }) => mean),
    covariances: sources.map(({ covariance }) => covariance),
  };
  const { reply: scores } = await runner.session.call(
    "truth.score",
    data,
    settings,
    { state: entry.state, mixture: scorable ? shapes : null },
    { origins },
  );
  if (typeof scores.agreement !== "number") return "";
  const likelihood =
    scores.log_likelihood === undefined
      ? ""
      : ` The true shapes, dashed, have a log-likelihood of ${score(scores.log_likelihood)}.`;
  return `Agreement with the true groups: ${beside(scores.agreement, 1)} (adjusted Rand index; 1 is perfect, 0 is chance).${likelihood}`;
}
