/** How each family is drawn. All but the Gaussian's file are fetched when they are first needed. */
/** @import {Data, Settings, Start} from "../../state/types.js" */
/** @import {Gestures} from "../gestures.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */

import { drawingName, leadingParameter } from "../../state/families.js";
import { fetchScript } from "../../state/fetch-script.js";
import { Projection } from "../projection.js";
import gaussian from "./gaussian.js";

/**
 * A place on the plot by which a component can be taken, with the pointer or the key M.
 * @typedef {object} Handle
 * @property {number} component
 * @property {string} name Such as "mean 2", for hints and screen readers.
 * @property {[number, number]} centre In CSS pixels.
 * @property {[number, number]} [badge] Where the component's number is. Without one the handle is a small square.
 * @property {0 | 1} [axis] The axis that it moves along, if it has only one.
 * @property {Projection} [pane] The axes that it is on, in a plot that has several.
 * @property {boolean} [unmarked] It has no mark of its own, as the edge of a bar needs none.
 * @property {boolean} [fixed] It only shows where the component is, and cannot be taken.
 * @property {string} [reading] Its value in words, where the axes do not give that.
 * @property {number} [opacity] At 0 it cannot be taken.
 * @property {(to: [number, number]) => Start} moved The parameters that place all the components, once this handle is
 *   at `to` in the units of the axes.
 *
 * @typedef {(context: CanvasRenderingContext2D, at: Projection, picture: Picture, theme: Theme, small: boolean) => void} Layer
 *   `small` is a thumbnail.
 *
 * @typedef {object} Drawing
 * @property {Layer} marks Drawn over the points in every frame in which there are parameters.
 * @property {(at: Projection, picture: Picture) => Handle[]} handles A component's first is where its labels point.
 * @property {Layer} [beside] Drawn in every frame, even before there are parameters. It may lie outside the axes.
 * @property {(picture: Picture) => string} [describe] What it shows, for a screen reader.
 * @property {string} [about] What a plot with a backdrop shows, and how to set a start in it.
 * @property {Layer} [backdrop] Takes the place of the field, the axes and the points, which then cannot be painted or
 *   picked. It is kept until the data, the responsibilities or the view change.
 * @property {(at: Projection, picture: Picture, theme: Theme) => Dots[]} [dots] The points of a plot with a backdrop.
 * @property {string} [keys] What the keys do on it, for screen readers.
 * @property {Layer} [rings] Its own marks on single rows.
 * @property {Steering} [steering] With it, such a plot can be painted, picked, panned and zoomed after all.
 * @property {(picture: Picture, width: number, height: number, small: boolean) => Projection} [project]
 *
 * @typedef {{places: Float32Array, colors: Int32Array, radius: number, opacity: number}} Dots `places` has x and y in turn.
 *
 * @typedef {object} Steering Each takes the place of what the gestures do on a scatter plot. Places are in pixels.
 * @property {(gestures: Gestures, dx: number) => void} pan
 * @property {(gestures: Gestures, factor: number, about?: number[] | null) => void} zoom
 * @property {(gestures: Gestures, cursor: number[], reach: number) => number | null} pick
 * @property {(gestures: Gestures, cursor: number[], visit: (row: number, x: number, y: number) => void) => void} placesOf
 * @property {(gestures: Gestures, dx: number) => number} stride How far an arrow key moves the cursor across.
 * @property {(gestures: Gestures, place: [number, number], pane?: Projection) => string} where For screen readers.
 * @property {(gestures: Gestures) => (cursor: number[]) => void} press Returns what to call in each frame of it.
 * @property {(context: CanvasRenderingContext2D, gestures: Gestures, theme: Theme) => void} drawCursor
 *
 * @typedef {(data: Data, settings: Settings) => Drawing} Chooser A file's default export. It returns constants.
 */

/** @type {Record<string, () => Promise<{default: Chooser}>>} */
const FILES = {
  "student-t": () => import("./student-t.js"),
  lines: () => import("./lines.js"),
  networks: () => import("./networks.js"),
  binomial: () => import("./binomial.js"),
  "row-trials": () => import("./row-trials.js"),
  poisson: () => import("./poisson.js"),
  "by-column": () => import("./by-column.js"),
  densities: () => import("./densities.js"),
};

/** @type {Drawing} */
const POINTS_ONLY = { marks() {}, handles: () => [] };

/** @type {Drawing} */
const BLANK = { ...POINTS_ONLY, backdrop() {} };
/** Fetched with the first rows that are in order. */
let series = BLANK;

/** @type {Record<string, Chooser>} */
const loaded = { gaussian };

/** @type {Layer | undefined} Fetched with the first points that have missing cells. */
export let drawGaps;
/** @type {Layer | undefined} Fetched with the first clusters that have names. */
export let drawNames;
/** @type {Layer | undefined} Fetched with the first known labels or pins. */
export let drawKnown;

/**
 * @param {Settings} settings
 * @param {string[]} [names] The clusters'.
 * @param {Partial<Data>} [data]
 * @returns {Promise<void> | null} Null if there is nothing to wait for.
 */
export function loadDrawing(settings, names, { known, order } = {}) {
  const name = drawingName(settings);
  if (order && series === BLANK) {
    return fetchScript(() => import("../series/index.js")).then(async (file) => {
      series = file.default;
      await loadDrawing(settings, names, { known });
    });
  }
  if ((known || settings.pins) && !drawKnown) {
    return fetchScript(() => import("../known-marks.js")).then(async (file) => {
      drawKnown = file.default;
      await loadDrawing(settings, names);
    });
  }
  if (names?.length && !drawNames) {
    return fetchScript(() => import("../name-tags.js")).then(async (file) => {
      drawNames = file.default;
      await loadDrawing(settings);
    });
  }
  if (settings.missing && !drawGaps) {
    return fetchScript(() => import("../gaps.js")).then(async (file) => {
      drawGaps = file.default;
      await loadDrawing(settings);
    });
  }
  if (loaded[name]) return null;
  return fetchScript(FILES[name]).then((file) => {
    loaded[name] = file.default;
  });
}

/** @param {Pick<Picture, "data" | "settings">} picture */
export const familyDrawing = ({ data, settings }) => loaded[drawingName(settings)]?.(data, settings) ?? POINTS_ONLY;

/** @param {Pick<Picture, "data" | "settings">} picture */
export const drawingOf = (picture) => (picture.data.order ? series : familyDrawing(picture));

/** @param {Picture} picture Just after a change of family, its parameters may still be those of the last. */
export const hasMarks = ({ parameters, settings }) => !!parameters && leadingParameter(settings) in parameters;

/** @type {(at: Projection, picture: Picture) => Handle[]} */
export const handlesOf = (at, picture) => (hasMarks(picture) ? drawingOf(picture).handles(at, picture) : []);

/** @type {(at: Projection, picture: Picture, component: number) => [number, number]} */
export const placeOf = (at, picture, component) =>
  handlesOf(at, picture).find((it) => it.component === component)?.centre ?? [at.width / 2, at.height / 2];

/** @type {(picture: Picture, width: number, height: number, small?: boolean) => Projection} */
export const projectionOf = (picture, width, height, small = false) =>
  drawingOf(picture).project?.(picture, width, height, small) ?? new Projection(picture, width, height, small);
