/** When the page does not even ask for a run. Whether the rows are enough for k is for Python to say. */
/** @import {Data, Settings} from "./types.js" */
import { distinctRows } from "./data.js";
import { familyOf } from "./families.js";
import { plural } from "./format.js";
import { isMixture, refusesGaps } from "./settings.js";

/** The library would fit fewer, but on the canvas they would collapse before the first stroke had ended. */
const FEWEST_PAINTED = 3;

/**
 * Returns what is missing, or "".
 * @param {Data} data
 * @param {Settings} settings
 */
export function shortage(data, settings) {
  if (data.n === 0) return "No points yet.";
  if (refusesGaps(data, settings)) {
    const verb = data.gaps.length > 1 ? "lack" : "lacks";
    return `${plural(data.gaps.length, "row")} ${verb} a value, and this model cannot keep such rows.`;
  }
  if (!data.drawn || !isMixture(settings) || distinctRows(data, FEWEST_PAINTED) >= FEWEST_PAINTED) return "";
  return `${familyOf(settings).elliptical ? "An ellipse" : "A component"} needs three distinct points.`;
}
