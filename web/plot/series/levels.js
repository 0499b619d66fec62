/** Each state's level and band along time, its density in the margin, and the handle by which its level is dragged. */
/** @import {Handle} from "../families/index.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */
/** @import {Emission} from "./emissions.js" */
/** @import {SeriesLayer} from "./index.js" */
/** @import {Pane, TimePlot} from "./layout.js" */
import { edgeOf, stroke } from "../pen.js";
import { css, mix } from "../theme.js";
import { emissionsOf, isDiscrete, massesOf, movableMeans } from "./emissions.js";
import { within } from "./layout.js";
import { binned, pathOf, posteriorOf, staysOf } from "./ribbon.js";
import { drawSymbolBars, symbolChances, symbolHandles } from "./symbols.js";

/** The steps in which a band fades with its state's posterior. */
const SHADES = 8;
/** The room that one state's number takes. */
const BADGE = 20;

/** @type {(strip: Pane, value: number) => number} A height far outside the canvas would be drawn slowly, or wrongly. */
const heightOf = (strip, value) => Math.max(strip.top - 50, Math.min(strip.bottom + 50, strip.y(value)));

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, strip: Pane, emissions: Emission[], picture: Picture, theme: Theme) => void} */
function drawBands(context, at, strip, emissions, picture, theme) {
  const posterior = picture.sweep ? null : posteriorOf(picture);
  const bins = posterior && binned(at, posterior.values, posterior.data.n);
  const strongest = theme.dark ? 0.22 : 0.16;
  emissions.forEach(({ band }, state) => {
    if (!band) return;
    const [bottom, top] = band.map((value) => heightOf(strip, value));
    if (!bins) {
      context.fillStyle = css(theme.colors[state], strongest / 2.5);
      context.fillRect(at.left, top, at.width, bottom - top);
      return;
    }
    const shades = bins.shares[state].map((share) => Math.round(SHADES * share));
    for (let from = 0, to = 1; to <= shades.length; to++) {
      if (shades[to] === shades[from]) continue;
      const [left, right] = [from, to].map((bin) => Math.round(at.edgeOfRow(bins.edges[bin])));
      context.fillStyle = css(theme.colors[state], (strongest * shades[from]) / SHADES);
      if (shades[from]) context.fillRect(left, top, right - left, bottom - top);
      from = to;
    }
  });
}

/** @type {SeriesLayer} A level is a faint line all along, and a firm one where the path is in its state. */
export function drawLevels(context, at, picture, theme, small) {
  const posterior = picture.sweep ? null : posteriorOf(picture);
  const stays = posterior ? staysOf(at, pathOf(posterior)) : [];
  for (const strip of at.strips) {
    const emissions = emissionsOf(picture, strip.pair[0]);
    within(context, strip, () => {
      drawBands(context, at, strip, emissions, picture, theme);
      emissions.forEach(({ level }, state) => {
        const y = heightOf(strip, level);
        context.fillStyle = css(edgeOf(theme, state), 0.45);
        if (!small) context.fillRect(at.left, y - 0.5, at.width, 1);
        const thickness = small ? 1.25 : 2.5;
        const own = stays.filter((stay) => stay.state === state);
        // Among thousands of dots of its own colour, a level needs an edge to be seen.
        context.fillStyle = css(theme.paper, 0.75);
        for (const { from, to } of at.scaleX < 1 && !small ? own : []) context.fillRect(from, y - 2.5, to - from, 5);
        context.fillStyle = css(edgeOf(theme, state));
        for (const { from, to } of own) context.fillRect(from, y - thickness / 2, to - from, thickness);
      });
    });
    const symbols = small ? null : symbolChances(picture, strip.pair[0]);
    if (symbols) drawSymbolBars(context, at, strip, symbols.chances, theme);
    else if (!small && !at.plane) drawDensities(context, at, emissions, picture, theme);
  }
}

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, emissions: Emission[], picture: Picture, theme: Theme) => void} */
function drawDensities(context, at, emissions, picture, theme) {
  const discrete = isDiscrete(picture, 0);
  const margin = { left: at.right + 6, top: at.top, width: at.margin - 12, height: at.height };
  const shapes = emissions.map(({ curve }) => {
    if (!curve) return [];
    const [knots, logs] = curve;
    const peak = Math.max(...logs);
    const top = logs.indexOf(peak);
    const around = ((knots[top + 1] ?? knots[top] + +discrete) - (knots[top - 1] ?? knots[top] - +discrete)) / 2;
    const height = discrete ? Math.exp(peak) : massesOf(curve, false)[top] / around;
    return knots.map((knot, i) => [knot, height * Math.exp(logs[i] - peak)]);
  });
  const peaks = shapes.map((shape) => Math.max(0, ...shape.map(([, density]) => density))).filter((it) => it > 0);
  // A state that collapses would flatten all the others, so its spike is cut off.
  const scale = (margin.width - 2) / Math.min(Math.max(...peaks), 6 * Math.min(...peaks));
  within(context, margin, () => {
    shapes.forEach((shape, state) => {
      if (!shape.length) return;
      context.beginPath();
      context.moveTo(margin.left, heightOf(at, shape[0][0] - 0.5 * +discrete));
      for (const [value, density] of shape) {
        const x = margin.left + Math.min(margin.width + 9, scale * density);
        const isStepped = discrete && at.scaleY > 14;
        for (const side of isStepped ? [-0.5, 0.5] : [0]) context.lineTo(x, heightOf(at, value + side));
      }
      context.lineTo(margin.left, heightOf(at, shape[shape.length - 1][0] + 0.5 * +discrete));
      context.fillStyle = css(theme.colors[state], theme.dark ? 0.24 : 0.18);
      context.fill();
      stroke(context, css(edgeOf(theme, state)), 1.25);
    });
    context.fillStyle = css(mix(theme.paper, theme.ink, 0.25));
    context.fillRect(margin.left, margin.top, 1, margin.height);
  });
}

/** @type {(at: TimePlot, picture: Picture) => Handle[]} Numbers that would hide each other stand side by side. */
export function levelHandles(at, picture) {
  const { data, settings } = picture;
  // They fill the margin first, and then stand on the strip.
  const inMargin = Math.floor((at.margin - 6) / BADGE);
  const xs = Array.from({ length: settings.k }, (_, i) =>
    at.margin ? at.right + 16 + BADGE * (i < inMargin ? i : inMargin - i - 1) : at.right - BADGE * (i + 0.6),
  );
  return at.strips.flatMap((strip) => {
    const [column] = strip.pair;
    if (data.levels?.[column]) return symbolHandles(at, strip, picture);
    const movable = movableMeans(picture, column);
    const { means = [], place = 0 } = movable ?? {};
    /** @type {[number, number][]} */
    const taken = [];
    return emissionsOf(picture, column).map(({ level }, state) => {
      const y = Math.max(strip.top, Math.min(strip.bottom, strip.y(level)));
      const isFree = (/** @type {number} */ x) => taken.every((it) => Math.hypot(it[0] - x, it[1] - y) > BADGE - 3);
      const x = xs.find(isFree) ?? xs[0];
      taken.push([x, y]);
      return {
        component: state,
        name: `level ${state + 1}${at.plane ? ` of ${data.columns[column]}` : ""}`,
        centre: [x, y],
        badge: [x, y],
        axis: 1,
        pane: strip,
        fixed: !movable,
        moved: ([, to]) => ({ means: means.with(state, means[state].with(place, to)) }),
      };
    });
  });
}
