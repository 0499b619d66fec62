/** All that lies under and over the points, in order. The canvas and the SVG are both drawn by these two. */
/** @import {Layer} from "./families/index.js" */
import { drawAxes, drawBorders, drawTints } from "./background.js";
import { drawComponents } from "./components.js";
import { drawGaps, drawingOf } from "./families/index.js";
import { drawBars } from "./histogram.js";
import { sharesOf } from "./row-colors.js";

/** @type {(...layer: [...Parameters<Layer>, tint?: typeof drawTints]) => void} `tint` draws the posterior field. */
export function drawUnder(context, at, picture, theme, small, tint = drawTints) {
  const { backdrop } = drawingOf(picture);
  context.save();
  if (backdrop) backdrop(context, at, picture, theme, small);
  else {
    context.save();
    at.clip(context);
    if (picture.field) tint(context, at, picture.field, theme);
    if (picture.field) drawBorders(context, at, picture.field, theme);
    if (at.histogram) drawBars(context, at, picture.data, sharesOf(picture), theme);
    context.restore();
    if (!small) drawAxes(context, at, picture, theme);
  }
  context.restore();
}

/** @type {Layer} */
export function drawOver(context, at, picture, theme, small) {
  if (picture.data.gaps.length && !drawingOf(picture).backdrop) drawGaps?.(context, at, picture, theme, small);
  drawComponents(context, at, picture, theme, small);
}
