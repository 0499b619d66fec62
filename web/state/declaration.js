/** The declaration of a user's own family. It comes with a scene or from their code's worker, so it is rebuilt here. */
/** @import {Parameter} from "./families.js" */
import rules from "../generated/rules.json" with { type: "json" };
import { isRecord, need, text } from "./checks.js";
import { PARAMETER_NAMES } from "./families.js";
import { OWN_FAMILIES } from "./own-family.js";

const { reserved, most_parameters, longest_axis } = rules.own;
const PLACE = '"declaration"';

/** @type {(words: unknown) => boolean} They head the columns of files, where a comma or an "=" would act. */
const isPlain = (words) => typeof words === "string" && /^\p{L}[\p{L}\p{N}_ ]{0,59}$/u.test(words);

/** @type {(axis: any) => boolean} */
const isAxis = (axis) => axis === "d" || axis === "p" || (Number.isInteger(axis) && axis > 0 && axis <= longest_axis);

/** @type {(name: string, given: any) => Parameter} */
function readParameter(name, given) {
  const { role, axes, noun, symbol, low, high, listed } = Object(given);
  const isFree = isPlain(name) && !(name in {}) && !reserved.includes(name);
  const hasShape = Array.isArray(axes) && axes.length < 3 && axes.every(isAxis);
  need(isFree && hasShape && isPlain(role) && role !== "covariance", PLACE, "as Run wrote it");
  const words = { noun: isPlain(noun) ? noun : name, symbol: text(symbol, PLACE, 100) };
  return { role, axes: [...axes], ...words, low: +low, high: +high, held_by: null, listed: !!listed };
}

/**
 * Makes a family known under its name. One that is known already, and is the same, stays the same object.
 * @param {string} name
 * @param {any} given
 */
export function declareOwn(name, given) {
  const entries = Object.entries(isRecord(given?.parameters) ? given.parameters : {});
  need(entries.length && entries.length <= most_parameters && Array.isArray(given.takes), PLACE, "as Run wrote it");
  const word = (/** @type {unknown} */ it) => text(it, PLACE, 200);
  const family = {
    ...OWN_FAMILIES.own,
    parameters: Object.fromEntries(entries.map(([key, it]) => [key, readParameter(key, it)])),
    label: word(given.label),
    support: word(given.support),
    likelihood: word(given.likelihood),
    width: given.width ? word(given.width) : null,
    discrete: !!given.discrete,
    conditional: !!given.conditional,
    curves: !!given.curves,
    takes: given.takes.map(word),
  };
  if (JSON.stringify(family) !== JSON.stringify(OWN_FAMILIES[name])) OWN_FAMILIES[name] = family;
  for (const [key] of entries) PARAMETER_NAMES.add(key);
}
