/** The examples, which the build makes with the library. All but the two defaults are fetched when they are asked for. */
/** @import {Contents, Start} from "./types.js" */

import generated from "../generated/presets.json" with { type: "json" };
import { blankData, blankSeries } from "./data.js";
import { familyName } from "./families.js";
import { fetchScript } from "./fetch-script.js";
import { Refusal } from "./limits.js";
import { readScene } from "./scene.js";
import { CANVAS_SETTINGS, inEffect, remedyOf, SERIES_SETTINGS } from "./settings.js";

/** @typedef {{end: Start, densities?: import("./types.js").Densities, labels: string, scene?: unknown}} Thumbnail How the run ends. */

/**
 * `pinned` says that its start was placed, not drawn, and `about` has the settings that its caption tells of. It
 * has only its `id` and `title` until the rest has been fetched.
 * @type {{id: string, title: string, caption?: string, pinned?: boolean, about?: Record<string, unknown>, scene?: {points: (number | null)[][]}}[]}
 */
export const PRESETS = generated;

/** What a figure with `loop` shows, unless it names something else. */
export const TITLE_PRESET = "narrow-starts";

/** @type {Promise<void> | null} */
let fetchingCaptions = null;

/** If they cannot be fetched, the examples still open, with the caption that any points have. */
function fetchCaptions() {
  return fetchScript(() => import("../generated/captions.json", { with: { type: "json" } })).then(
    (file) => {
      for (const preset of PRESETS) Object.assign(preset, Reflect.get(file.default, preset.id));
    },
    () => {},
  );
}

/**
 * Makes an example ready for `captionOf`, when a link or the autosave has opened it. It tries only once.
 * @param {string} id
 * @returns {Promise<void> | null} Null if no fetch began.
 */
export function loadCaption(id) {
  if (fetchingCaptions || !PRESETS.some((preset) => preset.id === id && !preset.caption)) return null;
  fetchingCaptions = fetchCaptions();
  return fetchingCaptions;
}

/**
 * The open example's caption, for as long as it is true: of its points, its model and, if that was placed, its start.
 * @param {Pick<import("./document.js").Doc, "intactPreset" | "pinned" | "settings">} doc
 */
export function captionOf({ intactPreset, pinned, settings }) {
  const preset = PRESETS.find(({ id }) => id === intactPreset);
  if (!preset?.caption || (preset.pinned && !pinned)) return "";
  const same = (/** @type {keyof typeof settings} */ name) =>
    inEffect(name, settings) === inEffect(name, /** @type {typeof settings} */ (preset.about));
  const sameFamily = familyName(settings) === familyName(/** @type {typeof settings} */ (preset.about));
  // An example that names no remedy has the page's, which is not the library's.
  const sameRemedy = remedyOf(settings) === remedyOf({ ...CANVAS_SETTINGS, ...preset.about });
  return same("algorithm") && same("model") && same("k") && sameFamily && same("noise") && sameRemedy
    ? preset.caption
    : "";
}

/**
 * Makes an example ready for `presetContents`.
 * @param {string} id
 * @returns {Promise<void> | null} Null if there is nothing to wait for.
 */
export function loadPreset(id) {
  const preset = PRESETS.find((other) => other.id === id);
  if (!preset || preset.scene) return null;
  const scene = fetchScript(() => import(`../generated/presets/${id}.json`, { with: { type: "json" } }));
  return Promise.all([scene, preset.caption || fetchCaptions()]).then(([file]) => {
    preset.scene = file.default;
  });
}

/**
 * @param {string} id
 * @returns {Contents}
 */
export function presetContents(id) {
  if (id === "blank") return { data: blankData(), settings: CANVAS_SETTINGS };
  if (id === "blank-series") return { data: blankSeries(), settings: SERIES_SETTINGS };
  const preset = PRESETS.find((other) => other.id === id);
  if (preset) return readScene(preset.scene);
  throw new Refusal(
    `There is no preset "${id.slice(0, 40)}". Use ${PRESETS.map((one) => one.id).join(", ")}, blank-series or blank.`,
  );
}

/** @param {string} id */
export async function fetchPreset(id) {
  await loadPreset(id);
  return presetContents(id);
}
