/** The result of the iteration on show, as `em_core` would give it, and the log as records. */
/** @import {Run} from "./run.js" */
/** @import {LogRow} from "./types.js" */
import { parametersOf } from "./families.js";
import { logUpTo } from "./run.js";

/**
 * The components whose width went to zero in this step. The entry then only repeats the last finite numbers.
 * @param {LogRow | undefined} entry
 * @param {LogRow | undefined} previous
 */
export function vanished(entry, previous) {
  if (entry?.state.status !== "collapsed" || entry.state.objective !== previous?.state.objective) return [];
  return entry.state.degenerate.filter(({ kind }) => kind !== "empty").map(({ component }) => component);
}

/**
 * The log as plain records. `segment` goes up each time the points change.
 * @param {LogRow[]} log
 */
export function logRecords(log) {
  let segment = 0;
  return log.map((entry, i) => {
    if (i && !entry.state.iteration) segment++;
    const { status, objective, log_likelihood, medoids, swap, events } = entry.state;
    const known = { status, objective, log_likelihood, ...parametersOf(entry.state), medoids, swap, events };
    return { iteration: entry.iteration, segment, n: entry.n, ...known };
  });
}

/**
 * @param {Pick<Run, "report" | "problem">} run
 * @returns {Record<string, any> | null} A copy, in strict JSON. Null while there is no run.
 */
export function resultOf({ report, problem }) {
  if (!report || problem) return null;
  const { entry, history, summary } = report;
  const records = logRecords(logUpTo(entry, history));
  return JSON.parse(JSON.stringify({ ...summary, iterations: entry.iteration, history: records }));
}
