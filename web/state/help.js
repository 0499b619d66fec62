/** The library's explanations of its settings. They are apart from the table, to keep them out of the first script. */
/** @import {Settings} from "./types.js" */
import generated from "../generated/help.json" with { type: "json" };
import { OPTIONS } from "./settings.js";

/** @type {Record<string, {help: string, choices: Record<string, string>}>} */
const HELP = generated;

/**
 * Explains a setting or, if it has choices, the one that is chosen.
 * @param {string} name
 * @param {Partial<Settings>} [settings]
 */
export function helpOf(name, settings = {}) {
  // Each remedy has a strength of its own.
  const chooser = /** @type {keyof Settings} */ (name === "strength" ? "remedy" : name);
  const { help, choices } = HELP[name];
  return choices[settings[chooser] ?? OPTIONS[chooser].default] ?? help;
}
