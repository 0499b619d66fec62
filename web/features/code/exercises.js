/** The plain source and the exercises, which the build takes from em_core/lab/code. */
/** @import {Contents, Data, Settings, Start} from "../../state/types.js" */
import scenes from "../../generated/exercise-scenes.json" with { type: "json" };
import generated from "../../generated/exercises.json" with { type: "json" };
import own from "../../generated/own-texts.json" with { type: "json" };
import { makeData } from "../../state/data.js";
import { familyName } from "../../state/families.js";
import { isOwn, OWN } from "../../state/own-family.js";
import { readScene } from "../../state/scene.js";
import { changed, isChain, PAGE_SETTINGS, PLAIN_SETTINGS } from "../../state/settings.js";

/**
 * @typedef {object} Exercise
 * @property {string} id
 * @property {string} title
 * @property {string} family
 * @property {string} [preset]
 * @property {number[]} [counts] Its points, if it has no preset.
 * @property {Start} [start]
 * @property {number[]} [columns] A template suits any points that have so many.
 * @property {string} task Code is between backticks, here and in the hint.
 * @property {string} hint
 * @property {string} skeleton
 * @property {string} solution
 */

/** @type {Exercise[]} */
export const EXERCISES = [...generated.exercises, own.exercise];

/** @type {Exercise[]} Whole families to begin from. They open as exercises do, but have no hint and nothing to solve. */
export const TEMPLATES = own.templates;

/** All that open with points of their own. */
export const TEXTS = [...EXERCISES, ...TEMPLATES];

/** @type {Record<string, {points: number[][]}>} The examples that they use, which come with the tab. */
const SCENES = scenes;

/** @param {string | undefined} id One from a later release is taken as no exercise. */
export const exerciseOf = (id) => TEXTS.find((exercise) => exercise.id === id);

/** @type {Record<string, string>} Each family's steps. */
const PLAIN = { ...generated.plain, [OWN]: own.plain };

/** It stands in the place of a family's name, since a chain's steps serve every family. */
export const CHAIN = "chain";

/** @param {Settings} settings Returns the name of the steps that fit this model. */
export function stepsFor(settings) {
  // Even while k-means leaves the family unused, its code stays with the scene.
  if (isOwn(settings.family)) return OWN;
  return isChain(settings) ? CHAIN : familyName(settings);
}

/** @type {(id: string, family: string) => string} What the editor begins with. "" is no exercise. */
export const skeletonOf = (id, family) => exerciseOf(id)?.skeleton ?? PLAIN[family] ?? "";

/** @param {string} family */
export const hasPlainSteps = (family) => family in PLAIN;

/** @param {string} source Whether it is one of our own texts, unchanged. */
export const isStock = (source) =>
  Object.values(PLAIN).includes(source) ||
  TEXTS.some(({ skeleton, solution }) => source === skeleton || source === solution);

/**
 * The points and the start that an exercise is about.
 * @param {Exercise} exercise
 * @returns {Contents}
 */
export function exerciseContents({ preset, counts = [], family, start }) {
  const own = () => ({
    data: makeData(Float64Array.from(counts), 1, { columns: ["count"] }),
    settings: { ...PAGE_SETTINGS, family, k: start?.weights?.length ?? PAGE_SETTINGS.k },
  });
  const contents = preset ? readScene(SCENES[preset]) : own();
  const settings = changed(contents.settings, PLAIN_SETTINGS);
  // With another start, the example's caption would no longer be true.
  return { ...contents, settings, ...(start && { start, pinned: true, preset: "" }) };
}

/**
 * @param {Exercise} exercise
 * @param {Data} data
 */
export function hasStandardPoints({ preset, counts }, { values }) {
  const standard = counts ?? (preset ? SCENES[preset].points.flat() : []);
  return values.length === standard.length && standard.every((value, i) => value === values[i]);
}
