/** The covariance structures, by their three letters: volume, shape and orientation. */
/** @import {Settings} from "./types.js" */
import generated from "../generated/options.json" with { type: "json" };
import { inEffect } from "./settings.js";

/**
 * Each part is equal in all components (E), varies (V), or is that of the identity (I): round, or along the axes.
 * @typedef {{volume: string, shape: string, orientation: string}} Structure
 */

/** @type {Record<string, string>} mclust's code for each value of the setting `covariance`. */
const CODES = generated.structures;

export const STRUCTURES = Object.keys(CODES);
/** The four that have a name beside their code. */
export const USUAL_STRUCTURES = STRUCTURES.filter((name) => name !== CODES[name]);

/** @type {(name: string) => Structure} */
export function structureNamed(name) {
  const [volume, shape, orientation] = CODES[name];
  return { volume, shape, orientation };
}

/** @param {Settings} settings */
export const structureOf = (settings) => structureNamed(inEffect("covariance", settings));

/**
 * The setting's value for three choices. Round components have no orientation, so theirs is ignored.
 * @param {Structure} structure
 */
export function structureName({ volume, shape, orientation }) {
  const code = `${volume}${shape}${shape === "I" ? "I" : orientation}`;
  return /** @type {string} */ (STRUCTURES.find((name) => CODES[name] === code));
}
