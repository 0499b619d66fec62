/** All that a figure needs to be as it was: what Undo brings back, and what a scene opens as. */
/** @import {Doc} from "./document.js" */
/** @import {Run} from "./run.js" */
/** @import {Contents, Origin, Staging, Start} from "./types.js" */
/** @import {View} from "./view.js" */
import { homeBox, skewedBox } from "./box.js";
import { pairFor } from "./families.js";

/**
 * @typedef {Pick<Doc, "data" | "settings" | "origin" | "pinned" | "preset" | "code" | "driver" | "caption" | "names" | "opened">} Fields
 * @typedef {Pick<View, "goal" | "poster"> & Pick<Run, "history">} Position
 * @typedef {Fields & Position & Pick<View, "box" | "pair"> & {staging?: Staging}} Checkpoint
 */

/** @type {(start: Start | null) => Origin} */
export const freshOrigin = (start) => ({ start, first: 0, earlier: [] });

/**
 * @param {Contents} contents
 * @returns {Checkpoint}
 */
export function checkpointOf({ data, settings, start = null, pinned = false, first = 0, preset = "", ...rest }) {
  const { code, earlier = [], iteration: goal = first, poster, view: given } = rest;
  const pair = rest.pair && !data.levels ? rest.pair : pairFor(settings, data, rest.pair);
  const view = rest.pair && pair !== rest.pair ? undefined : given;
  const box = view ?? skewedBox(data, settings) ?? homeBox(data, pair);
  const position = { history: [], goal, poster: poster ?? null, pair, box };
  return {
    data,
    settings,
    origin: { start, first, earlier, ...(rest.reached && { reached: rest.reached }) },
    pinned,
    preset,
    code: code ?? null,
    driver: null,
    opened: null,
    caption: rest.caption ?? "",
    names: rest.names ?? { texts: [] },
    staging: rest.staging,
    ...position,
  };
}
