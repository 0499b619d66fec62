/** Gaussians as ellipses, or as curves over a histogram, and the centres of k-means and k-medoids. */
/** @import {Bell} from "../histogram.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Theme} from "../theme.js" */
/** @import {Drawing, Handle, Layer} from "./index.js" */
import { tailRadius } from "../../state/brush.js";
import { extent, rowOf, totalWeight } from "../../state/data.js";
import { presences } from "../../state/families.js";
import { isMixture } from "../../state/settings.js";
import { normal, traceBells } from "../histogram.js";
import { edgeOf, stroke, traceCircle, traceEllipse } from "../pen.js";
import { colorsWithNoise, css } from "../theme.js";

/** @typedef {(mean: number, variance: number, dof?: number) => (x: number) => number} Density Of one column. */

/**
 * One for each mean. The number steps aside when it would hide a medoid or a shrinking component.
 * @param {Projection} at
 * @param {Picture} picture
 * @returns {Handle[]}
 */
export function meanHandles(at, picture) {
  const { parameters, settings } = picture;
  const opacities = presences(picture);
  const { means = [], covariances, medoids } = parameters ?? {};
  return means.map((mean, j) => {
    const centre = at.place(mean);
    const aside =
      !at.histogram && (medoids || (isMixture(settings) && covariances && at.ellipse(covariances[j]).short < 3.5));
    const dx = centre[0] > at.left + at.width - 34 ? -17 : 17;
    const dy = centre[1] < at.top + 34 ? 17 : -17;
    const axes = at.histogram ? [0] : at.pair;
    return {
      component: j,
      name: `mean ${j + 1}`,
      centre,
      opacity: opacities?.[j],
      badge: aside ? [centre[0] + dx, centre[1] + dy] : centre,
      moved: (to) => ({
        means: means.map((other, i) =>
          other.map((value, column) => (i === j ? (to[axes.indexOf(column)] ?? value) : value)),
        ),
      }),
    };
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {boolean} small
 * @param {Density} densityOf
 */
function drawCurves(context, at, picture, theme, small, densityOf) {
  const { weights = [], means = [], covariances = [], dof } = picture.parameters ?? {};
  const total = totalWeight(picture.data);
  const bells = means.map(([mean], j) => ({
    count: weights[j] * total,
    mean,
    density: densityOf(mean, covariances[j][0][0], dof?.[j]),
  }));
  drawBells(context, at, picture, theme, small, bells);
}

/** @type {(...layer: [...Parameters<Layer>, bells: Bell[]]) => void} Each component's curve, any noise, and their sum. */
export function drawBells(context, at, picture, theme, small, bells) {
  const { data, settings, parameters } = picture;
  const [total, opacities, noise_weight] = [totalWeight(data), presences(picture), parameters?.noise_weight];
  const colors = bells.map((_, j) => css(edgeOf(theme, j), opacities?.[j]));
  if (noise_weight) {
    const [low, high] = parameters?.noise_bounds?.[0] ?? extent(data, 0);
    const level = settings.noise_density ?? 1 / (high - low);
    bells.push({ count: noise_weight * total, mean: low, density: (x) => (x >= low && x <= high ? level : 0) });
    colors.push(css(colorsWithNoise(theme, 0)[0]));
  }
  traceBells(context, at, bells);
  stroke(context, css(theme.ink, 0.7), small ? 0.5 : 1);
  bells.forEach((bell, j) => {
    traceBells(context, at, [bell]);
    stroke(context, colors[j], small ? 1.25 : 2.25);
  });
}

/**
 * A component's outer line, and unless the plot is small its inner one.
 * @param {CanvasRenderingContext2D} context
 * @param {Theme} theme
 * @param {number} component
 * @param {boolean} small
 * @param {(deviations: 1 | 2) => void} trace
 */
export function drawContour(context, theme, component, small, trace) {
  trace(2);
  stroke(context, css(edgeOf(theme, component), small ? 1 : 0.75), small ? 1.25 : 1.1);
  if (small) return;
  trace(1);
  stroke(context, css(theme.paper, 0.7), 4);
  stroke(context, css(edgeOf(theme, component)), 2);
}

/** @type {Layer} */
function drawEllipses(context, at, picture, theme, small) {
  const { means = [], covariances = [], dof } = picture.parameters ?? {};
  const opacities = presences(picture);
  means.forEach((mean, j) => {
    const [centre, shape] = [at.place(mean), at.ellipse(covariances[j])];
    context.globalAlpha = opacities?.[j] ?? 1;
    drawContour(context, theme, j, small, (it) => traceEllipse(context, centre, shape, tailRadius(it, dof?.[j])));
  });
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 */
function drawPaths(context, at, picture, theme) {
  const { parameters, trail = [], data } = picture;
  const { means = [], medoids, swap } = parameters ?? {};
  if (at.histogram) return;
  if (swap && swap[0] < data.n && swap[1] < data.n) {
    const [from, to] = swap.map((row) => at.place(rowOf(data, row)));
    const heading = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const along = (/** @type {number[]} */ [x, y], /** @type {number} */ length, turn = 0) =>
      /** @type {[number, number]} */ ([x + length * Math.cos(heading + turn), y + length * Math.sin(heading + turn)]);
    traceCircle(context, from, 7);
    stroke(context, css(theme.ink, 0.8), 1.5, [3, 2]);
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) < 24) return;
    const tip = along(to, -11);
    context.beginPath();
    for (const end of [along(from, 8), along(tip, -9, 0.45), along(tip, -9, -0.45)]) {
      context.moveTo(...tip);
      context.lineTo(...end);
    }
    stroke(context, css(theme.ink, 0.8), 1.5);
  }
  if (medoids) return;
  const opacities = presences(picture);
  means.forEach((mean, j) => {
    context.beginPath();
    for (const point of [...trail.flatMap((step) => (step.means ? [step.means[j]] : [])), mean])
      context.lineTo(...at.place(point));
    stroke(context, css(theme.colors[j], 0.75 * (opacities?.[j] ?? 1)), 1.25, [1, 3.5]);
  });
}

/** @type {(densityOf: Density) => Drawing} For any family with a mean and a matrix. */
export const elliptical = (densityOf) => ({
  handles: meanHandles,
  marks(context, at, picture, theme, small) {
    if (!small) drawPaths(context, at, picture, theme);
    if (!isMixture(picture.settings) || !picture.parameters?.weights || !picture.parameters.covariances) return;
    if (at.histogram) drawCurves(context, at, picture, theme, small, densityOf);
    else drawEllipses(context, at, picture, theme, small);
  },
});

export const ELLIPSES = elliptical(normal);

export default () => ELLIPSES;
