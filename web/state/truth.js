/** A scene's `truth`: each row's true group, and what the rows were drawn from. */
/** @import {Scene} from "./scene.js" */
/** @import {Data, Generated} from "./types.js" */
import { checkVariances, need, numbers, parameters, setting, text, whole } from "./checks.js";
import { OWN_OPTIONS } from "./families.js";
import { LIMITS } from "./limits.js";
import { OPTIONS, PAGE_SETTINGS } from "./settings.js";

/** The most that generated points are rounded to. */
export const MOST_DECIMALS = 3;

/**
 * @param {Data} data
 * @param {boolean} packed
 */
export const writeTruth = ({ sources, origins, groupNames: names, mixture, generated }, packed) => ({
  ...structuredClone({ sources, ...(names.length > 0 && { names }), ...(mixture && { mixture }) }),
  ...(mixture && generated && { generated: structuredClone(generated) }),
  labels: packed ? origins : Array.from(origins ?? []),
});

/**
 * @param {Scene} truth
 * @param {Data} data
 */
export function readTruth({ sources = [], labels, names = [], mixture, generated }, { n, d }) {
  need(Array.isArray(names) && names.length <= LIMITS.rows, '"names" of "truth"', "a list");
  need(Array.isArray(sources) && sources.length <= LIMITS.rows, '"sources"', "a list");
  need((Array.isArray(labels) || labels instanceof Int32Array) && labels.length === n, '"labels"', "one for each row");
  const most = (sources.length || LIMITS.rows) - 1;
  const origins = Int32Array.from(labels, (label) => whole(label, -1, most, 'each of "labels"'));
  return {
    origins,
    mixture: mixture ? readMixture(mixture, origins, d, generated ? readGenerated(generated, d) : {}) : null,
    ...(mixture && generated && { generated: readGenerated(generated, d) }),
    groupNames: Array.from(names, (name) => text(name, "each group's name")),
    sources: Array.from(sources, (source) => {
      const covariance = numbers(source?.covariance, [d, d], "a source's covariance");
      checkVariances(covariance, '"sources"');
      return { mean: numbers(source.mean, [d], "a source's mean"), covariance, ...readTails(source) };
    }),
  };
}

/**
 * @param {Scene} mixture
 * @param {Int32Array} origins
 * @param {number} d
 * @param {Generated} generated It has the settings that give the sizes of the parameters.
 */
function readMixture({ family: name = OPTIONS.family.default, ...given }, origins, d, generated) {
  const family = String(setting("family", name, d));
  const k = whole(given.weights?.length, 1, LIMITS.k, 'the number of "weights" of the true mixture');
  need(
    origins.every((label) => label < k),
    'each of "labels"',
    "a component of the true mixture",
  );
  return {
    family,
    ...parameters(
      given,
      { n: origins.length, d },
      { ...PAGE_SETTINGS, ...generated, k, family, ...(given.transitions && { model: "hmm" }) },
      "the true mixture",
    ),
  };
}

/**
 * @param {Scene} generated
 * @param {number} d
 * @returns {Generated}
 */
function readGenerated({ decimals, range, ...given }, d) {
  const named = ["seed", ...OWN_OPTIONS].filter((name) => given[name] !== undefined);
  return {
    ...Object.fromEntries(named.map((name) => [name, setting(name, given[name], d)])),
    ...(decimals !== undefined && { decimals: whole(decimals, 0, MOST_DECIMALS, '"decimals" of "generated"') }),
    ...(range !== undefined && { range: numbers(range, [2], '"range" of "generated"') }),
  };
}

/** @param {Scene} given The brush or a source. */
export function readTails({ dof }) {
  if (dof === undefined || dof === null) return {};
  need(typeof dof === "number" && dof >= 1 && dof <= 100, 'the "dof" of a brush or a source', "from 1 to 100");
  return { dof };
}
