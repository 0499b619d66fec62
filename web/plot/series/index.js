/** Rows in order, with time along the plot. It is fetched with the first such data, and serves every family. */
/** @import {Drawing, Layer} from "../families/index.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */
import { familyDrawing, hasMarks } from "../families/index.js";
import { drawBreaks, drawMissing, drawTimeAxes } from "./axes.js";
import { dotsOf, drawThread } from "./dots.js";
import { TimePlot, within } from "./layout.js";
import { drawLevels, levelHandles } from "./levels.js";
import { drawRowMarks, drawTimeMarks } from "./marks.js";
import { drawRibbon } from "./ribbon.js";
import { STEERING } from "./steering.js";

/** @typedef {(context: CanvasRenderingContext2D, at: TimePlot, picture: Picture, theme: Theme, small: boolean) => void} SeriesLayer */

/** @param {Picture} picture Returns how its family looks in the plane, unless that is no scatter plot. */
function inThePlane(picture) {
  const drawing = familyDrawing(picture);
  return drawing.backdrop || !hasMarks(picture) ? null : drawing;
}

/** @type {SeriesLayer} */
function backdrop(...layer) {
  const small = layer[4];
  if (!small) drawTimeAxes(...layer);
  for (const draw of [drawMissing, drawThread, drawRibbon, drawBreaks]) draw(...layer);
}

/** @type {SeriesLayer} */
function marks(context, at, picture, theme, small) {
  drawLevels(context, at, picture, theme, small);
  const { plane } = at;
  if (plane) within(context, plane, () => inThePlane(picture)?.marks(context, plane, picture, theme, small));
}

/** @type {SeriesLayer} */
function rings(...layer) {
  drawTimeMarks(...layer);
  drawRowMarks(...layer);
}

/** @type {(at: TimePlot, picture: Picture) => ReturnType<Drawing["handles"]>} */
function handles(at, picture) {
  const { plane } = at;
  const others = plane
    ? (inThePlane(picture)?.handles(plane, picture) ?? []).map((it) => ({ ...it, pane: plane }))
    : [];
  return [...levelHandles(at, picture), ...others];
}

/** @type {Drawing} Its parts are only ever given its own projection. */
export default {
  project: (picture, width, height, small) => new TimePlot(picture, width, height, small),
  backdrop: /** @type {Layer} */ (backdrop),
  dots: /** @type {Drawing["dots"]} */ (dotsOf),
  marks: /** @type {Layer} */ (marks),
  rings: /** @type {Layer} */ (rings),
  handles: /** @type {Drawing["handles"]} */ (handles),
  steering: STEERING,
  keys:
    "Time runs along the plot. Arrow keys move the cursor and read the step under it; with Shift, one step at a time. " +
    "Enter picks a step or, with the brush, draws while it is held. M takes a level, for the arrows to move.",
};
