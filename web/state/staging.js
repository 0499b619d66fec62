/** A scene's `staging`: how its author had it shown, with their caption and their names for the clusters. */
/** @import {FigureState} from "./figure.js" */
/** @import {Contents, Data, Staging} from "./types.js" */
import { isCoordinate, isRecord, need, text, whole } from "./checks.js";
import { LIMITS } from "./limits.js";
import { located } from "./names.js";
import { SPEEDS } from "./player.js";

/**
 * What each switch may be. The first is what a scene means by leaving it out, and so must never change.
 * @type {(data: Data) => Record<string, unknown[]>}
 */
const choicesFor = (data) => ({
  halves: [false, true],
  next: ["E", "M"],
  colouring: data.photo ? ["own", "fit", "truth", "none"] : ["fit", "truth", "none"],
  field: [true, false],
  truth: [false, true],
  axes: ["columns", "principal", "discriminant"],
  tool:
    data.drawn || (data.order && !data.n) ? ["brush", "erase", "move", "label"] : ["move", "brush", "erase", "label"],
  speed: [5, ...SPEEDS.filter((speed) => speed !== 5 && speed < Infinity), "fastest"],
});

/** @param {string} name */
const place = (name) => `"${name}" of "staging"`;

/** @param {FigureState} figure Returns the key as a scene has it: only what differs from the defaults. */
export function writeStaging(figure) {
  const { doc } = figure;
  const { showField: field, showTruth: truth, speed, picked, tab, page, ...rest } = figure.view.staging;
  const choices = choicesFor(doc.data);
  const switches = Object.entries({ ...rest, field, truth, speed: speed < Infinity ? speed : "fastest" });
  const { texts: names, places, byPlace } = located(doc.names, doc.settings, figure);
  return {
    ...Object.fromEntries(switches.filter(([name, value]) => value !== choices[name][0])),
    ...(picked !== null && { picked }),
    // A scene with code and no tab opens on its code.
    ...((tab || doc.code) && { tab: tab || "log" }),
    ...(page && { page }),
    ...(doc.caption && { caption: doc.caption }),
    ...(names.some(Boolean) && { names, ...(places && { places }), ...(byPlace && { by_place: true }) }),
  };
}

/**
 * @param {import("./scene.js").Scene} scene
 * @param {Data} data
 * @returns {Pick<Contents, "staging" | "caption" | "names">}
 */
export function readStaging({ staging: given, code }, data) {
  if (given === undefined || given === null) return {};
  need(isRecord(given), '"staging"', "an object");
  const { field, truth, speed, ...rest } = Object.fromEntries(
    Object.entries(choicesFor(data)).map(([name, choices]) => {
      const value = given[name] ?? choices[0];
      need(choices.includes(value), place(name), `one of ${choices.map((it) => JSON.stringify(it)).join(", ")}`);
      return [name, value];
    }),
  );
  const picked = whole(given.picked ?? data.n, 0, LIMITS.rows, place("picked"));
  return {
    staging: /** @type {Staging} */ ({
      ...rest,
      next: rest.halves ? rest.next : "E",
      showField: field,
      showTruth: truth,
      speed: speed === "fastest" ? Infinity : speed,
      // A script may have put fewer points into a scene that it had from a figure.
      picked: picked < data.n ? picked : null,
      tab: text(given.tab ?? (code ? "code" : ""), place("tab")),
      page: text(given.page ?? "", place("page")),
    }),
    caption: text(given.caption ?? "", place("caption"), LIMITS.captionCharacters),
    names: readNames(given),
  };
}

/** @param {import("./scene.js").Scene} given */
function readNames({ names, places, by_place }) {
  /** @param {unknown} list @returns {list is unknown[]} */
  const isShort = (list) => Array.isArray(list) && list.length <= LIMITS.k;
  names ??= [];
  need(isShort(names), place("names"), `a list of at most ${LIMITS.k} names`);
  const lists = isRecord(places) ? Object.values(places) : [];
  const sound = lists.length === 1 && isShort(lists[0]) && lists[0].flat().every(isCoordinate);
  need(sound || !places, place("places"), 'one parameter of each cluster, such as {"means": [[2, 54], [4.3, 80]]}');
  return {
    texts: Array.from(names, (name) => text(name ?? "", `each of ${place("names")}`, LIMITS.nameCharacters)),
    ...(places && { places: structuredClone(places) }),
    byPlace: by_place === true,
  };
}
