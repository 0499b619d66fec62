/** Binomial components, which with one trial are Bernoulli components. */
/** @import {Distribution} from "./counts.js" */
import { countDrawings, logFactorial } from "./counts.js";

export default countDrawings((settings) => binomial(Number(settings.trials ?? 1)));

/** @type {(trials: number) => Distribution} */
const binomial = (trials) => ({
  parameter: "probabilities",
  trials,
  highest: 1,
  variance: (p) => trials * p * (1 - p),
  logProbability(count, p) {
    const ways = logFactorial(trials) - logFactorial(count) - logFactorial(trials - count);
    return ways + count * Math.log(p) + (trials - count) * Math.log1p(-p);
  },
});
