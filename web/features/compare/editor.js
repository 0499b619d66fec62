/** The settings in which a lane may differ from the others. */
/** @import {Settings} from "../../state/types.js" */
/** @import {Changes, Figure} from "./presets.js" */

import { html, nothing } from "lit-html";
import { select, slider, toggle } from "../../kit/widgets.js";
import { significant } from "../../state/format.js";
import { helpOf } from "../../state/help.js";
import { applies, choiceOf, inEffect, OPTIONS, remedyOf } from "../../state/settings.js";
import { CHOICES, choicesFor } from "./presets.js";

/** These come last, where a narrow lane has to scroll to them. */
const RARE = ["family", "noise"];

/**
 * @param {Figure} figure
 * @param {Settings} settings The lane's.
 * @param {Record<string, number>} strengths Those that suit the data.
 * @param {(changes: Changes) => void} change
 */
export function editor(figure, settings, strengths, change) {
  const choice = (/** @type {typeof CHOICES[number]} */ name) => {
    const [{ label }, value] = [OPTIONS[name], name === "remedy" ? remedyOf(settings) : inEffect(name, settings)];
    const help = helpOf(name, { ...settings, [name]: value });
    const set = (/** @type {unknown} */ to) => change({ [name]: to });
    if (name === "noise") return toggle(label, value, set, help);
    const choices = choicesFor(figure, settings, name);
    return choices.length > 1 ? select(label, choices, value, set, help) : nothing;
  };
  const range = applies("strength", settings) && choiceOf("remedy", settings).strength;
  const strength = () => {
    if (!range) return nothing;
    const value = settings.strength ?? range.default;
    // A ridge is in the data's units.
    const ridge = settings.remedy === "ridge" && strengths.ridge;
    const { low, high } = ridge ? { low: ridge / 1e6, high: ridge * 100 } : range;
    const look = { low, high, log: true, shown: significant(value, 2), help: helpOf("strength", settings) };
    return slider("Strength", value, (to) => change({ strength: to }), look);
  };
  const controls = (/** @type {boolean} */ rare) =>
    CHOICES.filter(
      (name) => applies(name, { ...settings, remedy: remedyOf(settings) }) && RARE.includes(name) === rare,
    ).map(choice);
  return html`${controls(false)} ${strength()} ${controls(true)}`;
}
