/**
 * The author's names for the clusters. They are given by component number, but another start numbers the clusters
 * anew. From then on each name belongs to a place, and goes to whichever component comes there.
 */
/** @import {FigureState} from "./figure.js" */
/** @import {Settings, Start} from "./types.js" */
import { extent } from "./data.js";
import { leadingParameter, parametersOf } from "./families.js";
import { applies } from "./settings.js";

/**
 * @typedef {object} Names
 * @property {string[]} texts "" for a cluster that has none.
 * @property {Record<string, any[]>} [places] Where the clusters lie, under the name of one parameter, such as `means`.
 * @property {boolean} [byPlace]
 */

/** How near a component must come, as a share of the way to the next place. One that covers two clusters gets no name. */
const REACH = 1 / 3;
const SAMPLED_ROWS = 1000;

/** @type {WeakMap<Names, {state: Start | null, texts: string[]}>} The plot is drawn again whenever the list is new. */
const matched = new WeakMap();

/**
 * The names with the places of their clusters. A run that has not converged says less than places already known.
 * @param {Names} names
 * @param {Settings} settings
 * @param {Pick<FigureState, "run" | "view">} figure
 * @returns {Names}
 */
export function located(names, settings, { run: { latest }, view: { poster } }) {
  if (names.byPlace || !names.texts.some(Boolean)) return names;
  if (names.places && latest?.state.status !== "converged") return names;
  const parameter = leadingParameter(settings);
  const places = parametersOf(poster ?? (latest?.iteration ? latest.state : {}))[parameter];
  return places ? { ...names, places: { [parameter]: places } } : names;
}

/**
 * Each component's name at the iteration on show, or at another. The list may be short.
 * @param {Pick<FigureState, "doc" | "run">} figure
 * @param {Start | null} [state]
 */
export function namesOf({ doc: { names, data, settings }, run }, state = run.parameters) {
  // Known labels tie their names to the components' numbers, from any start.
  if (data.known && data.knownNames.length && !names.texts.some(Boolean) && applies("known", settings))
    return data.knownNames;
  if (!names.byPlace) return names.texts;
  const known = matched.get(names);
  if (known?.state === state) return known.texts;
  const [parameter, places = []] = Object.entries(names.places ?? {})[0] ?? [];
  /** @type {any[]} */
  const components = parametersOf(state ?? {})[String(parameter)] ?? [];
  const spans = data.columns.map((_, j) => extent(data, j, SAMPLED_ROWS)).map(([low, high]) => high - low || 1);
  /** @type {(from: number | number[], all: any[]) => number[]} */
  const distances = (from, all) =>
    all.map((to) => [to].flat()).map((to) => Math.hypot(...[from].flat().map((at, j) => (at - to[j]) / spans[j])));
  const texts = components.map(() => "");
  for (const [i, place] of places.entries()) {
    const gaps = distances(place, components);
    const [nearest, next] = [Math.min(...gaps), Math.min(...distances(place, places.toSpliced(i, 1)))];
    if (nearest < REACH * next) texts[gaps.indexOf(nearest)] = names.texts[i] ?? "";
  }
  matched.set(names, { state, texts });
  return texts;
}
