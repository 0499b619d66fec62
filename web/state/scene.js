/** The scene: what a link, a file, an embed and the autosave hold. docs/reference/scenes.md gives the format. */
/** @import {FigureState} from "./figure.js" */
/** @import {Box, Brush, Contents, Data, Settings, Start} from "./types.js" */

import { homeBox, UNIT_SQUARE } from "./box.js";
import { BRUSH_RANGES } from "./brush.js";
import { settled } from "./by-column.js";
import { isCoordinate, isRecord, need, numbers, parameters, setting, text, whole } from "./checks.js";
import { hasLikeRanges, makeData, rowOf } from "./data.js";
import { declareOwn } from "./declaration.js";
import { familyOf, leadingParameter, startFor, startOf } from "./families.js";
import { readKnown, readPins, writeKnown } from "./known.js";
import { readFamily, readLevels } from "./levels.js";
import { checkSize, LIMITS, Refusal } from "./limits.js";
import { readOrder, writeOrder, writeSequences } from "./order.js";
import { isOwn, OWN, OWN_FAMILIES } from "./own-family.js";
import { readPhoto, writePhoto } from "./photo.js";
import { applies, CANVAS_SETTINGS, OPTIONS, PAGE_SETTINGS, SCENES, traitsOf, withDefaults } from "./settings.js";
import { readStaging, writeStaging } from "./staging.js";
import { readTails, readTruth, writeTruth } from "./truth.js";

const VERSION = SCENES.version;

/** @typedef {Record<string, any>} Scene */

/** @param {number} value */
const nullForGap = (value) => (Number.isNaN(value) ? null : value);

/**
 * @param {FigureState} figure
 * @param {{packed?: boolean}} [options] `packed` leaves points and labels as typed arrays, for the browser's own store.
 * @returns {Scene}
 */
export function sceneOf(figure, { packed = false } = {}) {
  const { doc, run, view } = figure;
  const { data } = doc;
  const { start, first } = run;
  const family = String(doc.settings.family);
  const weights = data.weights && (packed ? data.weights : Array.from(data.weights));
  const rest = {
    ...settingsOf(
      { ...doc.settings, known: /** @type {never} */ (writeKnown(data)), sequences: writeSequences(data) },
      start,
    ),
    ...(data.order && { order: writeOrder(data.order) }),
    restart: { start: doc.settings.start, pinned: doc.pinned },
    // The library replays a scene, and would not arrive where the user's code did.
    position: doc.driver ? { first, iteration: first } : positionOf(figure),
    columns: data.columns,
    ...(data.levels && { levels: data.levels }),
    axes: data.drawn ? "equal" : "free",
    view: view.box,
    pair: view.pair,
    brush: view.brush,
    staging: writeStaging(figure),
    ...(data.name && { name: data.name }),
    ...(data.credit && { credit: data.credit }),
    ...(doc.intactPreset && { preset: doc.preset }),
    ...(family !== OWN && isOwn(family) && { declaration: OWN_FAMILIES[family] }),
    ...(doc.code && { code: doc.code }),
  };
  return {
    version: VERSION,
    points: packed ? data.values : Array.from({ length: data.n }, (_, row) => rowOf(data, row).map(nullForGap)),
    ...structuredClone(rest),
    ...(weights && { settings: { ...structuredClone(rest.settings), sample_weight: weights } }),
    ...(data.photo && { photo: writePhoto(data.photo, packed) }),
    ...(data.origins && { truth: writeTruth(data, packed) }),
  };
}

/** @param {FigureState} figure */
export function positionOf({ doc, run: { entry, first }, view }) {
  const iteration = entry && !view.poster ? entry.iteration : view.goal;
  const shown = startFor(view.poster ?? (entry ? startOf(entry.state) : null), doc.settings);
  return { first, iteration, ...(iteration > first && shown && { shown }) };
}

/**
 * `settings` are arguments for `em_core.fit`, with the defaults spelt out so that a later release cannot change the
 * run. `unused` keeps the values of the controls that have no effect on it.
 * @param {Settings} given
 * @param {Start | null} start
 */
function settingsOf(given, start) {
  const all = { ...withDefaults(given), start: start ?? given.start };
  const entries = Object.entries(all).filter(([, value]) => value !== undefined);
  return {
    settings: Object.fromEntries(entries.filter(([name]) => applies(name, all))),
    unused: Object.fromEntries(entries.filter(([name]) => !applies(name, all))),
  };
}

/**
 * @param {string} json
 * @returns {Contents}
 */
export function parseScene(json) {
  try {
    return readScene(JSON.parse(json));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Refusal("The scene cannot be opened: it is not valid JSON. It may have been cut short or edited.");
  }
}

/**
 * Checks a scene and copies it.
 * @param {unknown} scene
 * @returns {Contents}
 */
export function readScene(scene) {
  need(isRecord(scene), "it", 'an object with "version", "points" and "settings"');
  if (Number.isInteger(scene.version) && scene.version > VERSION) {
    throw new Refusal(
      `The scene is of version ${scene.version}, newer than the version ${VERSION} that this EM Lab reads. Open it on the site that made it, or update this one.`,
    );
  }
  whole(scene.version, 1, VERSION, '"version"');
  const data = readData(scene);
  const pair = scene.pair ? numbers(scene.pair, [2], '"pair"') : undefined;
  for (const column of pair ?? []) whole(column, 0, Math.max(1, data.d - 1), 'each of "pair"');
  const family = scene.settings?.family ?? scene.unused?.family;
  // What another figure has declared under this name, or has run, stays.
  if (isOwn(family) && !OWN_FAMILIES[family]) declareOwn(family, scene.declaration);
  const { settings, start, pinned } = readSettings(scene, data);
  const position = scene.position ?? {};
  need(isRecord(position), '"position"', "an object");
  const first = whole(position.first ?? 0, 0, 1e9, '"first"');
  return {
    data,
    settings,
    start,
    pinned,
    pair,
    first,
    iteration: whole(position.iteration ?? first, first, first + LIMITS.iterations, '"iteration"'),
    poster: position.shown && parameters(position.shown, data, settings, '"shown"'),
    view: scene.view && readView(scene.view),
    brush: scene.brush && readBrush(scene.brush),
    ...readStaging(scene, data),
    preset: text(scene.preset ?? "", '"preset"'),
    code: scene.code && {
      source: text(scene.code.source, '"source" of "code"', LIMITS.codeCharacters),
      ...(scene.code.exercise && { exercise: text(scene.code.exercise, '"exercise"') }),
      ...(scene.code.solution === false && { solution: false }),
    },
  };
}

/**
 * @param {Scene} scene
 * @returns {[Float64Array, number]}
 */
function readPoints({ points, columns, version }) {
  /** @param {unknown} cell */
  const isCell = (cell) => isCoordinate(cell) || (version > 1 && (cell === null || Number.isNaN(cell)));
  if (points instanceof Float64Array) {
    const d = columns?.length;
    need(points.length % d === 0 && points.every(isCell), '"points"', "whole rows of finite numbers");
    checkSize(points.length / d, d);
    return [points.slice(), d];
  }
  need(Array.isArray(points), '"points"', "a list of rows, such as [[0.2, 0.4], [0.5, 0.1]]");
  const d = (points.length ? points[0]?.length : (columns?.length ?? 2)) || 0;
  need(Number.isInteger(d) && d > 0, 'each row of "points"', "a list of numbers");
  checkSize(points.length, d);
  const values = new Float64Array(points.length * d);
  for (let row = 0; row < points.length; row++) {
    const point = points[row];
    let sound = Array.isArray(point) && point.length === d;
    for (let j = 0; sound && j < d; j++) {
      sound = isCell(point[j]);
      if (sound) values[row * d + j] = point[j] ?? NaN;
    }
    if (!sound)
      need(
        false,
        `row ${row + 1} of "points"`,
        `${d} finite numbers, none beyond 1e100. From version 2, null is a gap`,
      );
  }
  return [values, d];
}

/** @param {Scene} scene */
function readData(scene) {
  const [values, d] = readPoints(scene);
  const plain = makeData(values, d);
  const order = readOrder(scene, plain.n);
  // In a series, a row with no value is a step in which nothing was observed.
  const blank = order ? undefined : plain.gaps.find((row) => rowOf(plain, row).every(Number.isNaN));
  need(blank === undefined, `row ${Number(blank) + 1} of "points"`, "left out, or given at least one number");
  const { columns = plain.columns, axes, truth } = scene;
  need(Array.isArray(columns) && columns.length === d, '"columns"', `a list of ${d} names`);
  need([undefined, "equal", "free"].includes(axes), '"axes"', '"equal" or "free"');
  const alike = homeBox(plain, [0, 1]) === UNIT_SQUARE || hasLikeRanges(plain);
  const names = Array.from(columns, (name) => text(name, "each column's name"));
  const levels = readLevels(scene, { values, d, columns: names });
  return makeData(values, d, {
    columns: names,
    levels,
    order,
    drawn: d === 2 && !levels && !order && (axes ? axes === "equal" : !scene.columns && alike),
    name: text(scene.name ?? "", '"name"'),
    credit: text(scene.credit ?? "", '"credit"'),
    weights: readWeights(scene.settings?.sample_weight, plain),
    ...readKnown(scene.settings?.known ?? scene.unused?.known, plain),
    ...(scene.photo && { photo: readPhoto(scene, d) }),
    ...(truth && readTruth(truth, plain)),
  });
}

/**
 * A scene keeps the rows' weights among its settings, where `em_core.fit` takes them.
 * @param {unknown} weights
 * @param {Data} data
 */
function readWeights(weights, { n }) {
  if (weights === undefined || weights === null) return null;
  const listed = Array.isArray(weights) || weights instanceof Float64Array;
  const sound = listed && weights.length === n && Array.from(weights).every((it) => isCoordinate(it) && it > 0);
  need(sound, '"sample_weight"', "a number above 0 for each row");
  return Float64Array.from(weights);
}

/**
 * @param {Scene} scene
 * @param {Data} data
 */
function readSettings({ settings: given = {}, unused = {}, restart, version }, data) {
  need(isRecord(given) && isRecord(unused), '"settings"', "an object");
  const explicit = isRecord(given.start);
  const named = {
    ...unused,
    ...given,
    start: explicit ? restart?.start : given.start,
    sample_weight: null,
    known: null,
    sequences: null,
  };
  // A scene written by hand gets the canvas's defaults if it lies on the canvas. A saved one says all that it means.
  const onCanvas = !restart && data.drawn && homeBox(data, [0, 1]) === UNIT_SQUARE;
  const checked = Object.entries(named)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name, readSetting(name, value, data)]);
  const settings = settled({ ...(onCanvas ? CANVAS_SETTINGS : PAGE_SETTINGS), ...Object.fromEntries(checked) }, data);
  const areDistinct = typeof settings.family !== "object" || new Set(data.columns).size === data.d;
  need(areDistinct, '"columns"', "names that all differ, where each has its own family");
  const isLast = typeof settings.trials !== "string" || (data.d > 1 && settings.trials === data.columns.at(-1));
  need(isLast, 'the setting "trials"', "a whole number, or the name of the last of two or more columns");
  if (data.gaps.length || data.order) settings.missing ??= "keep";
  for (const [name, value] of Object.entries(version < 3 ? SCENES.defaults_before_3 : {})) {
    if (applies(name, settings) && !(name in settings)) Object.assign(settings, { [name]: value });
  }
  if (version < 3 && familyOf(settings).discrete && settings.remedy === "prior") {
    // In these versions, counts ignore a prior.
    settings.remedy = OPTIONS.remedy.default;
    delete settings.strength;
  }
  for (const name of ["family", "noise", ...(traitsOf(settings).variational ? ["covariance"] : [])]) {
    // A saved scene may spell out a default, and a script may change its algorithm alone.
    if (!given[name] || given[name] === OPTIONS[name].default || applies(name, settings)) continue;
    throw new Refusal(
      `The scene cannot be opened: "${name}": ${JSON.stringify(given[name])} does not go with the algorithm "${settings.algorithm}". Use the algorithm "em", or leave "${name}" out.`,
    );
  }
  if (explicit) {
    const leading = leadingParameter(settings);
    const own = familyOf(settings).parameters[leading].axes === "l" ? given.start[leading]?.[0] : given.start[leading];
    const places = own ?? given.start.means ?? given.start.medoids;
    settings.k = Number(setting("k", given.k ?? places?.length, data.d));
  }
  const start = explicit ? parameters(given.start, data, settings, "the start") : null;
  if (start?.medoids) start.means ??= start.medoids.map((row) => rowOf(data, row));
  return { settings, start, pinned: explicit && restart?.pinned !== false };
}

/** @type {(name: string, value: unknown, data: Data) => unknown} */
function readSetting(name, value, data) {
  if (name === "family" && isOwn(value)) return value;
  if (name === "pins") return readPins(value);
  const isForTable = name === "family" && (isRecord(value) || / or |^(auto|categorical)$/.test(`${value}`));
  return isForTable ? readFamily(value, data) : setting(name, value, data.d);
}

/**
 * @param {unknown} value
 * @returns {Box}
 */
function readView(value) {
  const view = numbers(value, [4], '"view"');
  const sound =
    view[0] < view[1] && view[2] < view[3] && view.every((/** @type {number} */ edge) => Math.abs(edge) < 1e150);
  need(sound, '"view"', "left, right, bottom and top, in rising pairs");
  return view;
}

/** @param {Scene} given */
function readBrush(given) {
  const entries = Object.entries(BRUSH_RANGES).map(([name, [low, high]]) => {
    const value = given[name];
    need(typeof value === "number" && value >= low && value <= high, `the brush's ${name}`, `from ${low} to ${high}`);
    return [name, value];
  });
  return /** @type {Brush} */ ({ ...Object.fromEntries(entries), ...readTails(given) });
}
