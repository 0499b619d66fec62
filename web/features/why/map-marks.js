/** The landscape as marks: the ground, which is costly and seldom changes, and the paths and labels on it. */
/** @import {Basins, Relief} from "../../generated/protocol.js" */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Point, Size} from "../../kit/charts/sketch.js" */
import { scaleLinear } from "d3-scale";
import { ticksOf } from "../../kit/charts/axes.js";
import { circle } from "../../kit/charts/marks.js";
import { Sketch, trace } from "../../kit/charts/sketch.js";
import { css, mix } from "../../plot/theme.js";
import { drawBasins, drawKey, KEY_LINE, layOutKey, tintedBasins } from "./basin-marks.js";
import { outline, warm } from "./shapes.js";
import { scoreWords } from "./words.js";

/**
 * @typedef {object} Overlay What moves on the map. Places are in the units of its axes.
 * @property {number[][]} path
 * @property {number[][]} shadow The real run, when `path` is a held one.
 * @property {number[] | null} cursor
 * @property {boolean} unbounded Whether ridges go on rising past the map's edge.
 * @property {string} optimum What the best point of its surroundings is called.
 *
 * @typedef {ReturnType<typeof groundOf>} Ground
 */

/**
 * @param {Relief} relief
 * @param {Basins | null} basins
 * @param {Size} size
 * @param {Theme} theme
 */
export function groundOf(relief, basins, { width, height }, theme) {
  const { xs, ys, heights, levels } = relief;
  const tinted = basins ? tintedBasins(basins, theme) : [];
  const key = layOutKey(tinted, width);
  const keyHeight = KEY_LINE * new Set(key.map(({ line }) => line)).size;
  const [top, bottom, right] = [22, height - 36 - keyHeight, width - 8];
  const toY = scaleLinear([ys[0], ys[ys.length - 1]], [bottom, top]);
  const upright = ticksOf(toY, (bottom - top) / 50);
  const left = 10 + 6.6 * Math.max(3, ...upright.map(({ text }) => text.length));
  const toX = scaleLinear([xs[0], xs[xs.length - 1]], [left, right]);
  const sketch = new Sketch({ left, top, right, bottom }, theme);
  const { paper, ink, accent } = theme;

  const [hue, depth] = basins ? [ink, 0.2] : [accent, theme.dark ? 0.55 : 0.6];
  const shade = (/** @type {number} */ i) => css(mix(paper, hue, 0.03 + depth * (i / levels.length) ** 1.6));
  const whole = `M${left} ${top}H${right}V${bottom}H${left}Z`;
  sketch.shape(whole, { fill: shade(0) });
  for (const [i, level] of levels.entries()) {
    const path = outline(heights, level, xs.map(toX), ys.map(toY));
    sketch.shape(path, { fill: shade(i + 1), stroke: css(hue, basins ? 0.18 : 0.35), width: 0.6, name: "contour" });
  }

  const regions = basins ? drawBasins(sketch, basins, tinted) : [];
  drawKey(sketch, key, height - keyHeight);
  sketch.shape(whole, { stroke: css(ink, 0.25) });
  sketch.axes(ticksOf(toX, width / 80), upright, { x: relief.x.label, y: relief.y.label, grid: false });
  return { relief, basins, width, height, theme, toX, toY, regions, area: sketch.area, marks: sketch.marks };
}

/**
 * @param {Ground} ground
 * @param {Overlay} overlay
 */
export function mapMarks({ relief, basins, theme, toX, toY, regions, area, marks }, overlay) {
  const { path, shadow, cursor, unbounded, optimum } = overlay;
  const sketch = new Sketch(area, theme);
  const { ink, paper } = theme;
  /** @type {(place: number[]) => Point} */
  const at = ([x, y]) => [toX(x), toY(y)];
  const rug = relief.rug
    .map((it) => at([it, it]))
    .map(([x, y]) => (relief.rug_axis ? [area.left, y] : [x, area.bottom]));
  const reach = relief.rug_axis ? "h7" : "v-7";
  sketch.shape(rug.map(([x, y]) => `M${x} ${y}${reach}`).join(""), { stroke: css(ink, rug.length > 60 ? 0.45 : 0.9) });

  const landmarks = relief.landmarks.map((it) => ({ ...it, point: at([it.x, it.y]) }));
  for (const { kind, point } of landmarks) {
    const shape = kind === "summit" ? "m0-5.5l5 9h-10z" : "m-4-4l8 8m0-8l-8 8";
    sketch.shape(`M${point.join(" ")}${shape}`, { stroke: css(ink), fill: css(paper), width: 1.5, name: kind });
    sketch.reserve(point, 6);
  }

  const [points, color] = [path.map(at), warm(theme)];
  sketch.line(shadow.map(at), { stroke: css(ink, 0.6), width: 1.25, dash: [3, 3] });
  sketch.shape(trace(points), { stroke: css(paper, 0.85), width: 4.5 });
  sketch.line(points, { stroke: css(color), width: 2, name: "path" });
  for (const [i, [x, y]] of points.entries()) {
    if (i && Math.hypot(x - points[i - 1][0], y - points[i - 1][1]) > 5) sketch.dot([x, y], color, { radius: 3.25 });
  }
  if (points.length) {
    sketch.dot(points[0], color, { hollow: true });
    sketch.dot(points[points.length - 1], color, { radius: 5.5 });
    sketch.label("start", [points[0]], { color, backed: true });
  }

  const plain = { color: ink, weight: 400, backed: true, optional: true };
  for (const { text, places, color } of regions)
    sketch.label(text, places, { ...plain, color, weight: 600, centred: true });
  for (const { kind, objective, point } of landmarks) {
    // Among basins, a score that lies beside its point would be taken for the name of the basin under it.
    if (!basins) sketch.label(`${kind === "summit" ? optimum : kind} ${scoreWords(objective)}`, [point], plain);
    else if (kind === "saddle") sketch.label(kind, [point], plain);
  }
  if (unbounded && rug.length) {
    const places = [0, -1, rug.length >> 1].map((i) => /** @type {Point} */ (rug.at(i)));
    sketch.label("a ridge to ∞ at each point", places, { ...plain, optional: false, sides: ["ne"] });
  }
  if (cursor) {
    const [x, y] = at(cursor);
    const cross = `${circle(x, y, 7)}M${x - 12} ${y}h8m8 0h8M${x} ${y - 12}v8m0 8v8`;
    sketch.shape(cross, { stroke: css(paper), width: 4 });
    sketch.shape(cross, { stroke: css(ink), width: 1.5, name: "cursor" });
  }
  return [...marks, ...sketch.marks];
}
