/** The models that Choose k can compare. A model is a family and, where it has the choice, a covariance structure. */
/** @import {Data, Settings} from "../../state/types.js" */
import { familyName, familyOf } from "../../state/families.js";
import { isOwn, OWN_FAMILIES } from "../../state/own-family.js";
import { applies, isMixture, OPTIONS } from "../../state/settings.js";
import { STRUCTURES, USUAL_STRUCTURES } from "../../state/structures.js";

/**
 * @typedef {{family: string | null, covariance: string | null, model?: string}} Model As in Python's rows: null where there
 *   is none. Only rows in order have a `model`.
 * @typedef {{families: string[] | null, structures: string[] | null}} Ticks Null until the user picks some.
 */

/** With more models than this, the charts bring out only the best few, and the table is ranked. */
export const MANY_MODELS = 6;

/** @type {(a: Model, b: Model) => boolean} */
export const sameModel = (a, b) => a.family === b.family && a.covariance === b.covariance && a.model === b.model;

/** @type {(settings: Settings, family: string | null) => Settings} */
export const withFamily = (settings, family) =>
  family && family !== familyName(settings) ? { ...settings, family } : settings;

/** @param {Settings} settings Whether every structure goes with its family and algorithm. */
const hasStructures = (settings) =>
  STRUCTURES.every((covariance) => applies("covariance", { ...settings, covariance }));

/** @param {Settings} settings Returns the families whose likelihoods can be ranked against that of its own. */
export function comparableFamilies(settings) {
  const { likelihood } = familyOf(settings);
  const own = [familyName(settings)].filter(isOwn);
  return [...own, ...OPTIONS.family.choices.map(({ value }) => value)]
    .filter((family) => applies("family", { ...settings, family }))
    .filter((family) => familyOf({ ...settings, family }).likelihood === likelihood);
}

/** @type {(data: Data, settings: Settings) => string[]} The model's, and the usual four where one cannot see shapes. */
const firstStructures = ({ drawn, d, order }, { covariance }) =>
  STRUCTURES.filter((name) => name === covariance || (!drawn && !order && d > 1 && USUAL_STRUCTURES.includes(name)));

/**
 * The families and structures that count as ticked, and the models that they make.
 * @param {Data} data
 * @param {Settings} settings
 * @param {Ticks} ticks
 * @returns {{families: string[], structures: string[], models: Model[]}} No structures if no family has the choice.
 */
export function tickedModels(data, settings, ticks) {
  if (!isMixture(settings)) return { families: [], structures: [], models: [{ family: null, covariance: null }] };
  const ticked = comparableFamilies(settings).filter((family) => ticks.families?.includes(family));
  const families = ticked.length ? ticked : [familyName(settings)];
  const chooses = (/** @type {string} */ family) => hasStructures(withFamily(settings, family));
  const structures = families.some(chooses) ? (ticks.structures ?? firstStructures(data, settings)) : [];
  const models = families.flatMap((family) => {
    const only = familyOf(withFamily(settings, family)).elliptical ? OPTIONS.covariance.default : null;
    return (chooses(family) ? structures : [only]).map((covariance) => ({ family, covariance }));
  });
  if (!data.order) return { families, structures, models };
  const both = OPTIONS.model.choices.filter(({ value }) => applies("model", { ...settings, model: value }));
  return { families, structures, models: models.flatMap((it) => both.map(({ value }) => ({ ...it, model: value }))) };
}

/** @type {(models: Model[], part: keyof Model) => boolean} Whether they have more than one family, or structure. */
export const differIn = (models, part) => new Set(models.flatMap((model) => model[part] ?? [])).size > 1;

/** @type {(name: keyof Model, value?: string | null) => string} */
const labelOf = (name, value) => OPTIONS[name].choices.find((choice) => choice.value === value)?.label ?? "";

/**
 * What tells a model from the others, such as "tied", "VEV" or "Student-t tied".
 * @param {Model[]} models
 * @param {Model} model
 */
export function modelName(models, { family, covariance, model }) {
  const parts = [
    differIn(models, "family") && (isOwn(family) ? OWN_FAMILIES[String(family)].label : labelOf("family", family)),
    differIn(models, "covariance") &&
      labelOf("covariance", covariance).replace(/^[A-Z][a-z]+$/, (it) => it.toLowerCase()),
    differIn(models, "model") && (model === "hmm" ? "chain" : "mixture"),
  ];
  return parts.filter(Boolean).join(" ");
}
