/** What lies over the points: the family's marks and handles, the true shapes, and rings on rows of interest. */
/** @import {Picture} from "./picture.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Theme} from "./theme.js" */
import { tailRadius } from "../state/brush.js";
import { sourcesWithPoints } from "../state/data.js";
import { groupsOf } from "../state/groups.js";
import { isMixture } from "../state/settings.js";
import { drawingOf, drawKnown, drawNames, handlesOf, hasMarks } from "./families/index.js";
import { drawTags } from "./group-tags.js";
import { normal, traceBells } from "./histogram.js";
import { stroke, traceCircle, traceEllipse } from "./pen.js";
import { drawRings } from "./rings.js";
import { css, inkOn, mix } from "./theme.js";

const BADGE_RADIUS = 9;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 */
function drawTruth(context, at, { data }, theme) {
  for (const { mean, covariance, count, dof } of sourcesWithPoints(data)) {
    if (at.histogram) traceBells(context, at, [{ count, mean: mean[0], density: normal(mean[0], covariance[0][0]) }]);
    else traceEllipse(context, at.place(mean), at.ellipse(covariance), tailRadius(2, dof));
    stroke(context, css(theme.ink, 0.75), 1.25, [5, 4]);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {boolean} small
 */
function drawHandles(context, at, picture, theme, small) {
  context.font = `600 11px ${theme.font}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  handlesOf(at, picture).forEach(({ centre, badge, component: j, opacity = 1, unmarked }) => {
    if (unmarked) return;
    context.globalAlpha = opacity;
    const [x, y] = centre;
    const aside = badge && String(badge) !== String(centre);
    context.fillStyle = css(theme.colors[j]);
    if (small) {
      traceCircle(context, centre, badge ? 2.5 : 0);
      stroke(context, css(isMixture(picture.settings) ? theme.paper : theme.ink), 2);
      context.fill();
      return;
    }
    if (!badge && !picture.data.order && drawingOf(picture).backdrop) {
      traceCircle(context, centre, Math.min(4.5, at.scaleX / 3));
      stroke(context, css(theme.paper), 2);
      context.fill();
      return;
    }
    if (!badge) {
      // A square, as a dot would look like one of the points.
      context.beginPath();
      context.rect(x - 5, y - 5, 10, 10);
      context.fillStyle = css(theme.paper);
      context.fill();
      stroke(context, css(theme.colors[j]), 2.5);
      return;
    }
    if (aside) {
      context.beginPath();
      context.moveTo((2 * x + badge[0]) / 3, (2 * y + badge[1]) / 3);
      context.lineTo(badge[0], badge[1]);
      stroke(context, css(theme.colors[j]), 1.25);
    }
    if (aside && picture.parameters?.medoids) {
      context.beginPath();
      for (let i = 0; i < 4; i++)
        context.lineTo(x + 8 * Math.cos((i * Math.PI) / 2), y + 8 * Math.sin((i * Math.PI) / 2));
      context.closePath();
      context.fill();
      stroke(context, css(theme.ink), 1.75);
    }
    traceCircle(context, badge, BADGE_RADIUS);
    stroke(context, css(theme.paper), 4);
    context.fill();
    context.fillStyle = inkOn(theme.colors[j]);
    context.fillText(String(j + 1), badge[0], badge[1] + 0.5);
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {boolean} [small] For a thumbnail: one ellipse each, and no numbers.
 */
export function drawComponents(context, at, picture, theme, small = false) {
  context.save();
  at.clip(context);
  context.lineCap = context.lineJoin = "round";
  if (picture.truth && !picture.data.order) drawTruth(context, at, picture, theme);
  const drawing = drawingOf(picture);
  const groups = picture.colouring === "truth" ? groupsOf(picture.data) : null;
  // While colours stand for the true groups, a component with one of them would seem to belong to that group.
  const look = groups ? { ...theme, colors: theme.colors.map(() => mix(theme.muted, theme.ink, 0.5)) } : theme;
  if (hasMarks(picture)) drawing.marks(context, at, picture, look, small);
  if (!drawing.backdrop) drawRings(context, at, picture, theme);
  drawing.rings?.(context, at, picture, theme, small);
  if (groups && !drawing.backdrop && !small) drawTags(context, at, groups, theme);
  drawKnown?.(context, at, picture, theme, small);
  drawHandles(context, at, picture, look, small);
  if (!small) drawNames?.(context, at, picture, look, small);
  context.restore();
  drawing.beside?.(context, at, picture, look, small);
}
