/** The library's table of settings, and the page's own defaults. */
/** @import {Settings} from "./types.js" */
import generated from "../generated/options.json" with { type: "json" };
import rules from "../generated/rules.json" with { type: "json" };
import { CATEGORICAL, isByColumn, partsOf } from "./by-column.js";
import { isOwn, OWN_FAMILIES } from "./own-family.js";

/**
 * @typedef {{default: number, low: number, high: number}} Strength
 * @typedef {Record<string, (string | boolean)[] | undefined>} Applies The values that other settings must have.
 * @typedef {{value: string, aliases: string[], label: string, strength: Strength | null, applies: Applies}} Choice
 * @typedef {object} Option
 * @property {string} type
 * @property {any} default
 * @property {string} label
 * @property {Choice[]} choices
 * @property {number[] | null} range
 * @property {boolean} by_row It may also be the name of the last column, which then has a value for each row.
 * @property {Applies} applies
 */

/** @type {Record<string, Option>} */
export const OPTIONS = generated.options;

/** The newest version of scenes, and what earlier ones mean by leaving some settings out. */
export const SCENES = generated.scenes;

/** @type {Settings} The page teaches, so it takes one random start and lets it collapse. */
export const PAGE_SETTINGS = {
  k: 3,
  algorithm: "em",
  covariance: "full",
  start: "random",
  remedy: "none",
  metric: "euclidean",
  seed: 0,
};

/** @type {Settings} For painted points: starts anywhere on the canvas, and wide enough to succeed. */
export const CANVAS_SETTINGS = {
  ...PAGE_SETTINGS,
  start_spread: 0.25,
  bounds: [
    [0, 1],
    [0, 1],
  ],
};

/** @param {Settings} settings Whether its starts are drawn on the canvas. */
export const isOnCanvas = ({ bounds }) => String(bounds) === String(CANVAS_SETTINGS.bounds);

/** @type {Settings} For somebody's own table. */
export const TABLE_SETTINGS = { ...PAGE_SETTINGS, start: "kmeans", remedy: "floor" };

/** @type {Settings} For a series that is drawn by hand. */
export const SERIES_SETTINGS = { ...PAGE_SETTINGS, k: 2, model: "hmm", remedy: "floor", missing: "keep" };

/** @type {Record<string, typeof generated.algorithms.em>} */
const TRAITS = generated.algorithms;

/** @param {Pick<Settings, "algorithm">} settings Returns what the library says of its algorithm. */
export const traitsOf = ({ algorithm }) => TRAITS[algorithm];

/** @param {Pick<Settings, "algorithm">} settings */
export const isMixture = (settings) => traitsOf(settings).mixture;

/** @param {Settings} settings Whether each row's state depends on the one before. */
export const isChain = (settings) => inEffect("model", settings) === "hmm";

/** @param {Settings} settings Returns "none" for a model that takes no remedy, whatever the library's default is. */
export const remedyOf = (settings) => (applies("remedy", settings) ? inEffect("remedy", settings) : "none");

/** @param {Settings} settings Whether the remedy keeps a collapsing component from vanishing, and leaves it degenerate. */
export const holdsUp = (settings) => generated.remedies.holding.includes(remedyOf(settings));

/** @param {Settings} settings Whether the remedy adds a term to the objective. */
export const isPenalised = (settings) => generated.remedies.penalising.includes(remedyOf(settings));

/** @type {Partial<Settings>} What the user's code decides for itself. While it runs, the settings are these. */
export const PLAIN_SETTINGS = {
  algorithm: "em",
  covariance: "full",
  remedy: "none",
  dof: undefined,
  noise: undefined,
  pins: undefined,
  fix_weights: undefined,
  fix_covariances: undefined,
  standardize: undefined,
  restarts: undefined,
};

/** @param {Record<string, any>} settings */
export const isPlain = (settings) =>
  settings.start !== "auto" &&
  Object.entries(PLAIN_SETTINGS).every(([name, value]) => (settings[name] || undefined) === value);

export const freshSeed = () => crypto.getRandomValues(new Uint32Array(1))[0] % 1e9;

/**
 * @param {"algorithm" | "covariance" | "start" | "remedy" | "metric" | "family" | "missing" | "model"} name
 * @param {Settings} settings
 */
export const choiceOf = (name, settings) =>
  /** @type {Choice} */ (choiceFor(name, settings[name] ?? OPTIONS[name].default));

/** @type {Choice[]} The families that are made for a table. The second stands for all that differ by column. */
export const TABLE_CHOICES = [
  [CATEGORICAL, "Categorical"],
  ["auto", "By column"],
].map(([value, label]) => ({ value, label, aliases: [], strength: null, applies: rules.by_column.applies }));

/** @type {(name: string, value: unknown) => Choice | undefined} */
function choiceFor(name, value) {
  if (name === "family" && isByColumn(value)) return TABLE_CHOICES[value === CATEGORICAL ? 0 : 1];
  if (name === "family" && isOwn(value))
    return { ...TABLE_CHOICES[1], value: String(value), label: OWN_FAMILIES[String(value)]?.label };
  return OPTIONS[name].choices.find((choice) => choice.value === value);
}

/**
 * The settings, with the defaults that a scene spells out so that a later release cannot change its run.
 * @param {Settings} settings
 * @returns {Record<string, any>}
 */
export function withDefaults(settings) {
  const { tol, max_iter } = OPTIONS;
  const strength = choiceOf("remedy", settings).strength?.default;
  return { tol: tol.default, max_iter: max_iter.default, ...(strength && { strength }), ...settings };
}

/**
 * Whether a setting has any effect beside the others, with the value that it has. Python reads the same table.
 * @param {string} name
 * @param {Record<string, any>} settings Its `start` may be explicit.
 * @returns {boolean}
 */
export function applies(name, settings) {
  const chosen = choiceFor(name, settings[name] ?? OPTIONS[name].default);
  /** @type {(condition: [string, any]) => boolean} */
  const holds = ([other, values]) => {
    const given = settings[other] ?? OPTIONS[other].default;
    const hasEffect = applies(other, settings);
    const value = hasEffect ? given : OPTIONS[other].default;
    // A default that is itself without effect, as the floor is for counts, gives none to what depends on it.
    if (!hasEffect && OPTIONS[other].choices.length && !applies(other, { ...settings, [other]: value })) return false;
    if (other === "family" && isOwn(value))
      return OWN_FAMILIES[value]?.takes.some((it) => it === name || it === chosen?.value);
    if (other === "family" && isByColumn(value))
      return !rules.by_column.lacks.includes(name) && partsOf(value).some((part) => values.includes(part));
    return values.includes(typeof value === "object" ? "explicit" : value);
  };
  return Object.entries(OPTIONS[name].applies).every(holds) && Object.entries(chosen?.applies ?? {}).every(holds);
}

/** @type {(name: string, settings: Record<string, any>) => any} The value that the library will use. */
export const inEffect = (name, settings) => (applies(name, settings) ? settings[name] : null) ?? OPTIONS[name].default;

/** @type {(data: {gaps: number[]}, settings: Settings) => boolean} Whether rows with gaps are neither kept nor dropped. */
export const refusesGaps = ({ gaps }, settings) => gaps.length > 0 && inEffect("missing", settings) === "refuse";

/**
 * @param {Settings} settings
 * @param {Partial<Settings>} changes An undefined value asks for the library's default.
 * @returns {Settings}
 */
export function changed(settings, changes) {
  // Each remedy measures its strength in its own units.
  const reset = changes.remedy && changes.remedy !== settings.remedy ? { strength: undefined } : {};
  // Pins are of one family's parameters.
  const lifted = "family" in changes && changes.family !== settings.family ? { pins: undefined } : {};
  const entries = Object.entries({ ...settings, ...reset, ...lifted, ...changes });
  return /** @type {Settings} */ (Object.fromEntries(entries.filter(([, value]) => value !== undefined)));
}

/**
 * @param {Partial<Settings>} changes
 * @param {boolean} pinned Whether the present start was chosen, and not drawn.
 */
export const needsNewStart = (changes, pinned) =>
  ["k", "start", "start_spread", "bounds", "seed", ...(pinned ? [] : ["standardize"])].some((name) => name in changes);

/**
 * What the chart shows. Python's own name for it comes only with the first result.
 * @param {Settings} settings
 */
export function objectiveName(settings) {
  const { objective } = traitsOf(settings);
  const name = isPenalised(settings) ? `penalised ${objective}` : objective;
  return name[0].toUpperCase() + name.slice(1);
}
