/** A family that the user's code defines. The page knows only its declaration, which is data. */
/** @import {Family} from "./families.js" */
import generated from "../generated/options.json" with { type: "json" };

/** The setting `family` while no code has declared it. With a colon and a key, it names a family that has been. */
export const OWN = "own";

/** @type {(family: unknown) => boolean} */
export const isOwn = (family) => typeof family === "string" && /^own(:\w{1,40})?$/.test(family);

const { gamma, gaussian } = generated.families;

/**
 * By name, for all the figures of a page. `takes` lists the settings and choices that it has, of those that only some
 * families have.
 * @type {Record<string, Family & {label: string, takes: string[]}>}
 */
export const OWN_FAMILIES = {
  [OWN]: { ...gamma, support: "real", parameters: { means: gaussian.parameters.means }, label: "Your own", takes: [] },
};
