/** The `controls` attribute: which parts a figure shows. */
import { TABS } from "../shell/catalogue.js";
import { SETTINGS } from "../shell/model.js";

const COMPACT = ["transport", "brush"];
const MODEL = ["model", "order", ...SETTINGS];
const TAB_IDS = TABS.map(({ id }) => id);

/** @type {Record<string, string[]>} */
const GROUPS = {
  none: [],
  compact: COMPACT,
  speed: ["transport", "speed"],
  halves: ["transport", "halves"],
  replay: ["transport", "replay"],
  "explain-point": ["explain", "explain-point"],
  "why-bound": ["why", "why-bound"],
  "why-gap": ["why", "why-gap"],
  "why-landscape": ["why", "why-landscape"],
  "why-basins": ["why", "why-landscape", "why-basins"],
  "why-ridges": ["why", "why-landscape", "why-ridges"],
  "why-speed": ["why", "why-speed"],
  "ratio-test": ["choose-k", "ratio-test"],
  model: MODEL,
  files: ["open", "share", "export"],
};
GROUPS.full = [
  COMPACT,
  MODEL,
  GROUPS.files,
  TAB_IDS,
  "full",
  "speed",
  "halves",
  "presets",
  "display",
  "chart",
  "parameters",
  "known",
  "states",
].flat();

/**
 * Words that this release does not know are ignored, so that a page written for a later one still shows a figure.
 * @param {string | null} attribute
 * @param {boolean} loop
 */
export function readControls(attribute, loop) {
  const fallback = attribute === null && loop ? "none" : "compact";
  const words = (attribute?.trim() || fallback).toLowerCase().split(/[\s,]+/);
  return new Set(words.flatMap((word) => (Object.hasOwn(GROUPS, word) ? GROUPS[word] : [word])));
}
