/** A census in words. */
/** @import {Group, Rate, RestartStudy, Trial} from "./census.js" */

import { isCollapsible } from "../../kit/studies/inputs.js";
import { percent, plural, score } from "../../state/format.js";
import { holdsUp, isMixture, objectiveName } from "../../state/settings.js";

/** @param {RestartStudy} study Whether its components can collapse at all. */
export const canCollapse = ({ settings }) =>
  isCollapsible(settings) && !settings.fix_covariances && !["prior", "reseed"].includes(settings.remedy);

/** @param {RestartStudy} study */
const isHeld = ({ settings }) => holdsUp(settings);

/** @param {Rate} rate */
export const intervalWords = ({ interval }) => `95% interval ${percent(interval[0])} to ${percent(interval[1])}`;

/**
 * A share that is not quite none, or not quite all, is never rounded to that.
 * @param {number} count
 * @param {number} n
 */
export function shareWords(count, n) {
  const words = percent(count / n);
  return count && words === "0%" ? "<1%" : count < n && words === "100%" ? ">99%" : words;
}

/**
 * @param {RestartStudy} study
 * @param {"collapsed" | "missed"} measure
 * @returns {string[]} The rate, what it is the rate of, and how sure it is.
 */
export function finding({ main }, measure) {
  const { rates, fair, count } = main;
  if (!rates?.n) return [];
  const fate = measure === "collapsed" ? "collapsed" : "missed the best optimum";
  const sure = fair ? intervalWords(rates[measure]) : "so far: quick endings come in first";
  const among = rates.n < count && fair ? `the first ${plural(rates.n, "start")}` : plural(rates.n, "start");
  return [shareWords(rates[measure].count, rates.n), `of ${among} ${fate}`, `(${sure})`];
}

/**
 * @param {RestartStudy} study
 * @param {string} outcome
 */
export function outcomeName(study, outcome) {
  const onto = isHeld(study) ? `Held by the ${study.settings.remedy} on` : "Collapsed onto";
  /** @type {Record<string, string>} */
  const names = {
    best: "Best optimum",
    optimum: "Local optimum",
    doubtful: "Doubtful optimum",
    point: `${onto} a point`,
    flat: `${onto} a line${study.data.d > 2 ? " or plane" : ""}`,
    empty: `Left a ${isMixture(study.settings) ? "component" : "cluster"} empty`,
    unfinished: "Out of steps",
  };
  return names[outcome];
}

/**
 * @param {RestartStudy} study
 * @param {Group} group
 */
export const groupWords = (study, { outcome, objective, seeds }) =>
  `${outcomeName(study, outcome)}${objective === undefined ? "" : ` ${score(objective)}`}: ${plural(seeds.length, "start")}`;

/**
 * What became of one start. The objective of a collapsed run is on its way to infinity, so it is not quoted.
 * @param {RestartStudy} study
 * @param {Trial} trial
 */
export function trialWords(study, { outcome, objective, iterations, faulty, reseeds, used }) {
  const ending = outcome === "optimum" ? "Converged" : outcomeName(study, outcome);
  const reseeded = reseeds ? ` and ${plural(reseeds, "reseed")}` : "";
  const height = faulty.length ? "" : `; ${objectiveName(study.settings).toLowerCase()} ${score(objective)}`;
  const doubt = outcome === "doubtful" ? " A component rests on so few points that it is probably an accident." : "";
  const faded = used < study.settings.k ? ` Components in use: ${used} of ${study.settings.k}.` : "";
  return `${ending} after ${plural(iterations, "iteration")}${reseeded}${height}.${doubt}${faded}`;
}

/** @type {WeakMap<Group, string>} The gallery is laid out again at every key and click, but a group never changes. */
const switchings = new WeakMap();

/**
 * Starts that reach one optimum can number its components in any order. This says so if they have.
 * @param {RestartStudy} study
 * @param {Group} group
 */
export function switchingWords(study, group) {
  if (!switchings.has(group)) {
    const ways = countNumberings(study, group);
    const words = `Label switching: this is one fit, with its components numbered and coloured in ${ways} ways.`;
    switchings.set(group, ways > 1 ? words : "");
  }
  return switchings.get(group);
}

/**
 * @param {RestartStudy} study
 * @param {Group} group
 */
function countNumberings({ main, settings: { k } }, { seeds }) {
  const trials = seeds.map((seed) => Array.from(main.trials.get(seed)?.labels ?? "", (it) => Number.parseInt(it, 36)));
  /** @param {number[]} labels Returns, for each of the first trial's clusters, the one that has most of its rows. */
  const numbering = (labels) => {
    const shared = Array.from({ length: k }, () => new Array(k).fill(0));
    trials[0].forEach((first, row) => {
      if (first < k && labels[row] < k) shared[first][labels[row]]++;
    });
    return String(shared.map((counts) => counts.indexOf(Math.max(...counts))));
  };
  return new Set(trials.map(numbering)).size;
}
