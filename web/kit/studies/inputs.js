/** What a study's results depend on, and roughly what its runs cost. */
/** @import {Data, Settings, Start} from "../../state/types.js" */
import costs from "../../generated/costs.json" with { type: "json" };
import { familyOf, leadingParameter, parametersOf } from "../../state/families.js";
import { applies, isMixture, OPTIONS, traitsOf } from "../../state/settings.js";
import { structureOf } from "../../state/structures.js";

/** Seconds on a laptop for one unit of the library's cost model. */
const UNIT_SECONDS = 3e-8;

/**
 * The settings that have an effect, as text that is the same whenever the effect is.
 * @param {Settings} settings
 * @param {string[]} ignored Those that the study sets for itself.
 */
export function settingsKey(settings, ignored) {
  const matters = (/** @type {[string, unknown]} */ [name, value]) =>
    !ignored.includes(name) && applies(name, settings) && value !== OPTIONS[name].default;
  return JSON.stringify(Object.entries(settings).filter(matters).sort());
}

/** @type {(settings: Settings) => boolean} Whether the model has components that can collapse, remedies aside. */
export const isCollapsible = (settings) =>
  isMixture(settings) && !traitsOf(settings).variational && !!familyOf(settings).width;

/** @type {(settings: Settings, ...starts: (Start | null | undefined)[]) => boolean} By where the components are. */
export const sameStart = (settings, ...starts) =>
  new Set(starts.map((start) => String(parametersOf(start ?? {})[leadingParameter(settings)]))).size === 1;

/**
 * Seconds for one run from one start on a laptop. Iterations vary so much that it can be several times off.
 * @param {Data} data
 * @param {Settings} settings
 */
export function runSeconds({ n, d }, settings) {
  const { k, max_iter = Infinity } = settings;
  const passes = (/** @type {number} */ usual) => Math.min(usual, max_iter + 1);
  if (traitsOf(settings).medoids) return passes(k + 1) * (5e-4 + Math.min(n, costs.medoid_rows) ** 2 * (8 + d) * 1e-9);
  const pass = (/** @type {number[]} */ rowCosts) => k * n * rowCosts[Math.min(d, rowCosts.length) - 1] * UNIT_SECONDS;
  if (!isMixture(settings)) return passes(4 + 2 * k) * (2e-4 + pass(costs.kmeans));
  const tilted = !familyOf(settings).discrete && structureOf(settings).orientation !== "I";
  return passes(4 * k ** 1.8) * (8e-5 + pass(tilted ? costs.tilted : costs.diagonal));
}
