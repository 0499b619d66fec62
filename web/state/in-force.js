/** The settings that shape the fit and are not the page's defaults. They are found in the library's table of settings. */
/** @import {Doc} from "./document.js" */
/** @import {Settings} from "./types.js" */
import { familyOf } from "./families.js";
import { plainNumber } from "./format.js";
import {
  applies,
  CANVAS_SETTINGS,
  choiceOf,
  isOnCanvas,
  OPTIONS,
  PAGE_SETTINGS,
  TABLE_SETTINGS,
  withDefaults,
} from "./settings.js";

/** @typedef {{name: string, words: string, lift: Partial<Settings>}} InForce `lift` is the change that takes it back. */

/** No value of these is more usual than another: they are the user's question, or chance, or facts about the data. */
const WITHOUT_DEFAULT = ["k", "model", "seed", "trials", "missing"];

/**
 * The settings that the page gives to such points. The first are those that it goes back to.
 * @param {Pick<Doc, "data" | "settings">} doc
 */
export function pageDefaults({ data, settings }) {
  if (isOnCanvas(settings)) return [CANVAS_SETTINGS];
  return data.drawn || data.mixture ? [PAGE_SETTINGS, TABLE_SETTINGS] : [TABLE_SETTINGS, PAGE_SETTINGS];
}

/** @type {(name: string, settings: Settings) => any} */
const settingIn = (name, settings) => withDefaults(settings)[name] ?? OPTIONS[name].default;

/** @type {(name: string) => string[]} A remedy and its strength are named and lifted as one. */
const partsOf = (name) => (name === "remedy" ? ["remedy", "strength"] : [name]);

/**
 * @param {string} name
 * @param {Settings} settings
 */
function wordsFor(name, settings) {
  const { type, label, choices } = OPTIONS[name];
  const value = settingIn(name, settings);
  if (name === "remedy") {
    const { label: remedy, strength } = choiceOf(name, settings);
    return `${label}: ${remedy}${strength ? ` ${plainNumber(settingIn("strength", settings))}` : ""}`;
  }
  if (name === "pins") {
    const each = Object.entries(value).map(([key, list]) => {
      const numbers = /** @type {unknown[]} */ (list).flatMap((it, j) => (it === null ? [] : j + 1));
      return `${familyOf(settings).parameters[key]?.noun ?? "weight"} ${numbers.join(", ")}`;
    });
    return `Pinned: ${each.join("; ")}`;
  }
  const chosen = name === "family" ? choiceOf(name, settings) : choices.find((choice) => choice.value === value);
  if (chosen) return `${label}: ${chosen.label}`;
  if (type === "boolean") return value ? label : `${label}: off`;
  return typeof value === "number" ? `${label}: ${plainNumber(value)}` : label;
}

/**
 * @param {Settings} settings
 * @param {Settings[]} defaults A setting that is as in any of these is not listed. It is lifted to the first.
 * @returns {InForce[]}
 */
export function settingsInForce(settings, defaults) {
  /** @type {(name: string, from: Settings) => string} */
  const key = (name, from) => JSON.stringify(partsOf(name).map((part) => settingIn(part, from)));
  /** @type {Record<string, unknown>} */
  const usual = defaults[0];
  return Object.keys(OPTIONS)
    .filter((name) => name !== "strength" && !WITHOUT_DEFAULT.includes(name) && applies(name, settings))
    .filter((name) => defaults.every((other) => key(name, other) !== key(name, settings)))
    .map((name) => ({
      name,
      words: wordsFor(name, settings),
      lift: Object.fromEntries(partsOf(name).map((part) => [part, usual[part]])),
    }));
}

/**
 * The settings for drawing a start that have no say in this run, because its start was chosen.
 * @param {Pick<Doc, "pinned" | "origin" | "driver">} doc
 */
export function idleStartSettings({ pinned, origin, driver }) {
  if (!pinned && !driver?.drawsStarts) return [];
  const needsWidths = pinned && Object.keys(origin.start ?? {}).every((name) => ["means", "weights"].includes(name));
  return ["start", "bounds", "restarts", ...(needsWidths ? [] : ["start_spread"])];
}
