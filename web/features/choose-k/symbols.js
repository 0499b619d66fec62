/** The colour and the symbol of each model, so that colour is not the only cue. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Shape} from "../../kit/charts/marks.js" */
/** @import {Model} from "./models.js" */

import { circle } from "../../kit/charts/marks.js";
import { css } from "../../plot/theme.js";
import { structureNamed } from "../../state/structures.js";
import { differIn } from "./models.js";

/** @typedef {{color: string, outline: number, hollow: boolean}} Look `outline` is an index into `OUTLINES`. */

/** A structure's shape and orientation give its colour and outline. It is hollow if the volumes are equal. */
const PAIRS = ["VV", "VI", "EE", "II", "EI", "VE", "EV"];

/** On a light and on a dark page. They follow the accent colour. */
const COLORS = [
  ["#b86e00", "#e69f00"],
  ["#008562", "#3fc39c"],
  ["#b5568c", "#e29bc3"],
  ["#7a7a1f", "#c4c45a"],
  ["#0f7fa8", "#56b4e9"],
  ["#8a4b2a", "#e0a183"],
];

/** @type {((x: number, y: number, r: number) => string)[]} A circle, a square, a diamond and four triangles. */
const OUTLINES = [
  circle,
  (x, y, r) => `M${x - r} ${y - r}H${x + r}V${y + r}H${x - r}z`,
  (x, y, r) => `M${x} ${y - 1.4 * r}l${1.4 * r} ${1.4 * r}L${x} ${y + 1.4 * r}L${x - 1.4 * r} ${y}z`,
  (x, y, r) => `M${x} ${y - 1.4 * r}l${1.3 * r} ${2.3 * r}h${-2.6 * r}z`,
  (x, y, r) => `M${x} ${y + 1.4 * r}l${1.3 * r} ${-2.3 * r}h${-2.6 * r}z`,
  (x, y, r) => `M${x - 1.4 * r} ${y}l${2.3 * r} ${1.3 * r}v${-2.6 * r}z`,
  (x, y, r) => `M${x + 1.4 * r} ${y}l${-2.3 * r} ${1.3 * r}v${-2.6 * r}z`,
];

/** @type {(index: number, theme: Theme) => Look} */
function numberedLook(index, theme) {
  const outline = index % OUTLINES.length;
  const color = outline ? COLORS[outline - 1][Number(theme.dark)] : css(theme.accent);
  return { color, outline, hollow: index >= OUTLINES.length };
}

/** @type {(name: string, theme: Theme) => Look} */
export function structureLook(name, theme) {
  const { volume, shape, orientation } = structureNamed(name);
  return { ...numberedLook(PAIRS.indexOf(shape + orientation), theme), hollow: volume === "E" };
}

/** @type {(family: string | null, offered: string[], theme: Theme) => Look} By its place among those `offered`. */
export const familyLook = (family, offered, theme) => numberedLook(Math.max(0, offered.indexOf(family ?? "")), theme);

/**
 * Where families are compared, the colour is the family's, and only the symbol is left to the structure.
 * @param {Model} model
 * @param {{models: Model[], offeredFamilies: string[]}} search
 * @param {Theme} theme
 * @returns {Look}
 */
export function lookOf({ family, covariance, model }, { models, offeredFamilies }, theme) {
  if (model && differIn(models, "model")) {
    // Every fit is there twice. The mixture is the quiet one of each pair.
    const look = lookOf({ family, covariance }, { models, offeredFamilies }, theme);
    return model === "hmm" ? look : { ...look, color: css(theme.muted), hollow: true };
  }
  const ofFamily = familyLook(family, offeredFamilies, theme);
  if (!covariance) return ofFamily;
  const ofStructure = structureLook(covariance, theme);
  if (!differIn(models, "family")) return ofStructure;
  return differIn(models, "covariance") ? { ...ofStructure, color: ofFamily.color } : ofFamily;
}

/** @type {(look: Look, theme: Theme, x: number, y: number, radius: number) => Shape} */
export const symbol = ({ color, outline, hollow }, theme, x, y, radius) => ({
  path: OUTLINES[outline](x, y, radius),
  stroke: color,
  fill: hollow ? css(theme.paper) : color,
  width: 1.4,
});
