/** The objective along a slice, with the bound under it. `phase` is 0 before the E-step, 1 after it, and 2 after the M-step. */
/** @import {StepPicture} from "../../generated/protocol.js" */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Point, Size} from "../../kit/charts/sketch.js" */
/** @import {Terms} from "./words.js" */
import { max, maxIndex, median } from "d3-array";
import { scaleLinear } from "d3-scale";
import { ticksOf } from "../../kit/charts/axes.js";
import { Sketch, trace } from "../../kit/charts/sketch.js";
import { css } from "../../plot/theme.js";
import { score, significant } from "../../state/format.js";
import { warm } from "./shapes.js";

/**
 * @typedef {StepPicture & {terms: Terms, iteration: number, first: boolean}} Shown
 *   The step from `iteration`. The `first` of a run has no bound before it.
 */

/** The room under the point of contact, as a share of the rise from it to the top of the curve. */
const DEPTH = 0.45;
/** A slice along a step shows heights up to so many times that step's gain. */
const REACH = 1.9;
/** It goes so many times as far to show the top of the bound, where the M-step stops short of that. */
const SUMMIT_REACH = 5;
/** Heights that differ by less than this are labelled by their difference from the start of the step. */
const FINE = 0.05;

/** @param {Shown} shown The objective at the bottom of the picture and at its top. */
function rangeOf({ objective, old, axis, terms: { sign }, ...shown }) {
  const heights = objective.map((value) => sign * (value ?? NaN));
  const [here, gain] = [heights[old], heights[shown.new] - heights[old]];
  const slice = Math.min(max(heights) ?? 0, axis || !(gain > 0) ? Infinity : here + REACH * gain);
  const summit = axis ? null : shown.summit;
  const top = summit === null ? slice : Math.max(slice, Math.min(summit, here + SUMMIT_REACH * gain));
  const deep = here - DEPTH * (slice - here);
  const low = axis || deep === top ? Math.min(deep, median(heights) ?? deep) : deep;
  const size = top - low || 1;
  return [low - 0.03 * size, top + 0.16 * size].map((value) => sign * value).sort((a, b) => a - b);
}

/**
 * @param {Shown} shown
 * @param {Size} size
 * @param {Theme} theme
 */
function frame(shown, { width, height }, theme) {
  const { positions, objective, old, axis, terms, iteration } = shown;
  const [top, bottom, range, here] = [22, height - 36, rangeOf(shown), objective[old] ?? 0];
  const toY = scaleLinear(range, [bottom, top]);
  const fine = range[1] - range[0] < FINE;
  const relative = scaleLinear([range[0] - here, range[1] - here], [bottom, top]);
  const ys = fine
    ? relative.ticks(4).map((it) => ({ at: relative(it), text: (it > 0 ? "+" : "") + significant(it, 2) }))
    : ticksOf(toY, (bottom - top) / 52);
  const left = 10 + 6.6 * Math.max(5, ...ys.map(({ text }) => text.length));
  const sketch = new Sketch({ left, top, right: width - 8, bottom }, theme);
  // Past a long step the curves plunge at once, and would leave half the picture empty.
  const seen = objective.findLastIndex(
    (value) => value !== null && terms.sign * (value - range[+(terms.sign < 0)]) > 0,
  );
  const end = Math.min(positions[positions.length - 1], axis ? Infinity : Math.max(1, positions[seen]) + 0.35);
  const toX = scaleLinear([positions[0], end], [left, width - 8]);
  const steps = [0, 1].map((at) => ({ at: toX(at), text: `${width > 420 ? "iteration " : ""}${iteration + at}` }));
  sketch.axes(axis ? ticksOf(toX, width / 90) : steps, ys, {
    x: shown.axes.find(({ id }) => id === axis)?.label ?? "all the parameters, along this step",
    y: fine ? `change from ${score(here)}` : "",
  });
  /** @type {(values: (number | null)[]) => Point[]} */
  const curve = (values) => values.map((value, i) => [toX(positions[i]), value === null ? NaN : toY(value)]);
  return { sketch, curve };
}

/** @type {(a: Point, b: Point, share: number) => Point} */
const between = ([x, y], [toX, toY], share) => [x + (toX - x) * share, y + (toY - y) * share];

/**
 * @param {Shown} shown
 * @param {number} phase
 * @param {Size} size
 * @param {Theme} theme
 */
export function boundMarks(shown, phase, size, theme) {
  const { old, terms, first } = shown;
  const { sketch, curve } = frame(shown, size, theme);
  const { ink, accent, muted } = theme;
  const { top, bottom } = sketch.area;
  const [lift, climb] = [Math.min(phase, 1), Math.max(phase - 1, 0)];
  const [objective, earlier, built, next] = [shown.objective, ...shown.bounds].map(curve);
  /** @type {[number, "n" | "s", "n" | "s"]} */
  const [floor, outward, inward] = terms.sign > 0 ? [bottom, "n", "s"] : [top, "s", "n"];
  // The first bound has none before it, so it rises from out of the picture.
  const from = first ? built.map(([x, y]) => /** @type {Point} */ ([x, y + terms.sign * (bottom - top)])) : earlier;
  const bound = built.map((point, i) => (lift < 1 ? between(from[i], point, lift) : point));

  const known = bound.filter(([, y], i) => !Number.isNaN(y + objective[i][1]));
  if (known.length && (lift || !first)) {
    const above = objective.filter(([, y], i) => !Number.isNaN(y + bound[i][1])).reverse();
    sketch.shape(trace([...known, ...above]), { fill: css(warm(theme), 0.07) });
    sketch.shape(trace([[known[0][0], floor], ...known, [known[known.length - 1][0], floor]]), {
      fill: css(accent, 0.09),
    });
  }
  const guide = (/** @type {Point} */ [x, y]) =>
    sketch.shape(
      trace([
        [x, y],
        [x, bottom],
      ]),
      { stroke: css(ink, 0.3), dash: [2, 3] },
    );
  guide(objective[old]);
  if (climb === 1) guide(objective[shown.new]);
  const ghost = climb === 1 && shown.new !== old ? next : phase > 0 && phase <= 1 && !first ? earlier : null;
  if (ghost) sketch.line(ghost, { stroke: css(accent, 0.55), width: 1.25, dash: [4, 4], name: "other bound" });
  // The bound's top is off this slice, so only its height can be drawn. One that is out of reach is put at the edge.
  const summit = phase >= 1 && !shown.axis && shown.summit !== null ? curve([shown.summit])[0][1] : null;
  const level = Math.max(summit ?? 0, top + 2);
  const { left, right } = sketch.area;
  if (summit === level) {
    sketch.line(
      [left, right].map((x) => /** @type {Point} */ ([x, level])),
      { stroke: css(accent), width: 1.25, dash: [1, 3], name: "summit" },
    );
  }
  if (lift || !first) sketch.line(bound, { stroke: css(accent), width: 2, name: "bound" });
  sketch.line(objective, { stroke: css(ink), width: 2.25, name: "objective" });

  // The parameters, on their way from the point of contact to the top of the bound.
  const index = old + (shown.new - old) * climb;
  const at = (/** @type {Point[]} */ points) => between(points[Math.floor(index)], points[Math.ceil(index)], index % 1);
  const [under, over] = [at(bound), at(objective)];
  const passed = bound.filter((_, i) => (i - old) * (index - i) >= 0);
  const walk = [...(shown.new < old ? passed.reverse() : passed), under];
  const tail = walk.findLast(([x, y]) => Math.hypot(x - under[0], y - under[1]) > 16);
  if (climb) sketch.line(walk, { stroke: css(accent), width: 4 });
  if (climb && tail) sketch.arrowhead(tail, under, css(accent), 3);
  const open = (lift || !first) && Math.abs(under[1] - over[1]) > 1;
  if (open) sketch.line([under, over], { stroke: css(warm(theme)), width: 3, name: "gap" });
  if (climb) sketch.dot(objective[old], ink, { hollow: true, radius: 4 });
  if (open) sketch.dot(under, accent);
  sketch.dot(over, ink, { radius: 5 });
  if (phase % 1) return sketch.marks;

  const inside = (/** @type {Point[]} */ points) => points.filter((point) => sketch.holds(point));
  /** @type {(points: Point[], ...shares: number[]) => Point[]} */
  const along = (points, ...shares) => shares.flatMap((share) => points.slice(share * (points.length - 1)).slice(0, 1));
  if (phase)
    sketch.label(size.width > 420 ? "E-step: they touch" : "E-step", [objective[old]], {
      color: ink,
      weight: 400,
      sides: [`${outward}w`, outward],
    });
  if (open) {
    const middle = between(sketch.holds(under) ? under : [under[0], floor], over, 0.5);
    sketch.label(terms.gap, [middle], { color: warm(theme), sides: ["e", "w", outward] });
  }
  if (phase === 2 && tail) {
    sketch.label(terms.move, along(walk, 0.5, 0.7, 0.3), { color: accent, sides: [`${inward}e`, inward] });
  }
  const peak = objective[maxIndex(shown.objective, (value) => (value === null ? NaN : terms.sign * value))];
  const curveEnds = along(inside(objective), 0.85, 0.75, 0.95, 0.6, 0.15);
  sketch.label(terms.objective, shown.axis ? [peak, ...curveEnds] : curveEnds, {
    color: ink,
    sides: [outward, `${outward}e`],
  });
  if (phase || !first) {
    const places = along(inside(bound), 0.88, 0.8, 0.95, 0.1);
    sketch.label(terms.bound, places, { color: accent, sides: [`${inward}w`, "w"] });
  }
  if (summit !== null) {
    const words = `${summit < level ? "↑ " : ""}bound after ${shown.repeats} M-steps`;
    const places = [left + 4, (left + right) / 2].map((x) => /** @type {Point} */ ([x, level]));
    sketch.label(words, places, { color: accent, weight: 400, sides: summit < level ? ["se"] : ["ne", "se"] });
  }
  if (ghost) {
    const places = along(inside(ghost), 0.9, 0.8, 0.7, 0.1);
    const style = { color: muted, weight: 400, optional: true };
    sketch.label(ghost === next ? "next bound" : "last bound", places, { ...style, sides: [`${inward}w`, inward] });
  }
  return sketch.marks;
}
