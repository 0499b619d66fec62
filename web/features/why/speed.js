/** The distance from the run's limit, on a log scale. Earlier runs stay in grey, to compare with. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Point, Size} from "../../kit/charts/sketch.js" */
/** @import {Terms} from "./words.js" */
import { extent, max, range } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";
import { ticksOf } from "../../kit/charts/axes.js";
import { Sketch } from "../../kit/charts/sketch.js";
import { explainableEntry } from "../../kit/narrating.js";
import { Task } from "../../kit/task.js";
import { css } from "../../plot/theme.js";
import { plural, score, significant } from "../../state/format.js";
import { traitsOf } from "../../state/settings.js";
import { renderCard } from "./card.js";
import { warm } from "./shapes.js";
import { termsOf } from "./words.js";

/** @typedef {import("../../generated/protocol.js").Speed & {terms: Terms, first: number, soft: boolean}} Approach */

const MOST_EARLIER = 2;

/** @param {number} rate With enough digits to tell it from 1. */
const rateWords = (rate) => significant(rate, Math.max(2, 1 + Math.ceil(-Math.log10(1 - rate))));

/** @param {number} share */
const overlapWords = (share) => (share < 1e-4 ? "under 0.01%" : `${significant(100 * share, 2)}%`);

/** @param {number} power */
const decade = (power) =>
  power >= 0 && power < 4
    ? String(10 ** power)
    : `10${String(power).replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(sign)] ?? "⁻")}`;

/**
 * @param {Approach[]} runs The present one last.
 * @param {number} steps How many it has taken.
 * @param {Size} size
 * @param {Theme} theme
 */
export function speedMarks(runs, steps, { width, height }, theme) {
  const run = runs[runs.length - 1];
  const { ink, accent, muted } = theme;
  const area = { left: 44, top: 24, right: width - 14, bottom: height - 36 };
  const sketch = new Sketch(area, theme);
  const [least = 1, most = 1] = extent(runs.flatMap(({ distances }) => distances.filter((it) => it !== null)));
  const [low, high] = [Math.floor(Math.log10(least) - 0.2), Math.ceil(Math.log10(most) + 0.1)];
  const toY = scaleLog([10 ** low, 10 ** high], [area.bottom, area.top]);
  const last = Math.max(5, (max(runs, ({ distances }) => distances.length) ?? 0) - 1);
  const toX = scaleLinear([0, 1.04 * last], [area.left, area.right]);
  const powers = range(high, low - 1, -Math.ceil((high - low) / ((area.bottom - area.top) / 36)));
  sketch.axes(
    ticksOf(toX, Math.min(last * 0.7, width / 80)),
    powers.map((power) => ({ at: toY(10 ** power), text: decade(power) })),
    { x: run.first ? `iterations after ${run.first}` : "iteration", y: `distance from the final ${run.terms.short}` },
  );
  /** @type {(run: Approach) => Point[]} A distance of 0 lies on the axis. */
  const curve = ({ distances }) => distances.map((it, i) => [toX(i), it ? toY(it) : i ? area.bottom : NaN]);

  const [points, earlier] = [curve(run), runs.slice(0, -1)];
  for (const other of earlier) sketch.line(curve(other), { stroke: css(ink, 0.3), width: 1.5, name: "earlier run" });
  const end = run.distances.findLastIndex((it) => it);
  const drop = run.rate && toY(run.rate) - toY(1);
  /** @type {(i: number) => Point} The straight line that the rate makes. */
  const ruled = (i) => [toX(i), points[end][1] + (i - end) * (drop ?? 0)];
  if (drop && end > 0) sketch.line([ruled(0), ruled(last)], { stroke: css(warm(theme)), width: 1.25, dash: [5, 4] });
  sketch.line(points, { stroke: css(accent, 0.5), width: 2 });
  sketch.line(points.slice(0, steps + 1), { stroke: css(accent), width: 2.5, name: "run" });
  if (toX(1) - toX(0) > 9) {
    for (const [i, point] of points.entries())
      sketch.dot(point, accent, { radius: i > steps ? 2.5 : 3.5, hollow: i > steps });
  }
  sketch.dot(points[Math.min(steps, points.length - 1)], ink, { radius: 5.5 });

  const facts = (/** @type {Approach} */ { rate, overlap }) =>
    `× ${rateWords(rate ?? 0)} a step, overlap ${overlapWords(overlap)}`;
  if (drop && end > 0) {
    sketch.label(
      facts(run),
      [0.65, 0.8, 0.5].map((share) => ruled(share * end)),
      { color: warm(theme), sides: ["ne", "sw"] },
    );
  }
  for (const other of earlier) {
    const own = curve(other);
    const places = [0.7, 0.85, 0.5].map((share) => own[Math.floor(share * own.length)]);
    const style = { color: muted, weight: 400, optional: true };
    sketch.label(other.rate ? facts(other) : "an earlier run", places, { ...style, sides: ["ne", "e"] });
  }
  return sketch.marks;
}

/** @param {Approach} run */
function wordsOn({ distances, rate, overlap, status, limit, terms, soft }) {
  const steps = plural(distances.length - 1, "iteration");
  if (status === "collapsed") {
    return [
      `This run collapses after ${steps}, so it has no limit and no rate. The distance is from its last finite ${terms.short}.`,
    ];
  }
  const end = `${status === "converged" ? "It converges in" : "It runs out of steps after"} ${steps}, heading for ${score(limit)}.`;
  if (!soft) {
    return [
      `Labels are whole, and there are only so many ways to give them. So this run has no rate: it lands on ${score(limit)} after ${steps}.`,
    ];
  }
  if (!rate) return [`The gains of this run do not shrink steadily for long enough to measure a rate. ${end}`];
  return [
    `Near the end each step leaves ${rateWords(rate)} of the distance, so one more correct digit takes ${significant(-1 / Math.log10(rate), 2)} steps. ${end}`,
    `The components overlap by ${overlapWords(overlap)}: that share of a point, on average, goes to others than its likeliest. The more is hidden like this, the slower EM is.`,
  ];
}

export class Speed {
  /** @type {Approach[]} */
  #runs = [];

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Approach>} */
    this.task = new Task(lab);
  }

  pause() {
    this.task.stop();
  }

  render() {
    const { lab, task } = this;
    const { doc, run, runner, player } = lab;
    if (explainableEntry(lab) && !run.outdated && !player.painting) {
      const [{ state, segment }, { settings }] = [run.history[0], doc];
      const about = { terms: termsOf(doc), first: segment.first, soft: traitsOf(settings).soft };
      task.follow([state], async (watch) => {
        const { reply } = await watch.untilDone(() =>
          runner.library.call("why.speed", segment.data, settings, { state }),
        );
        return reply.speed && { ...reply.speed, ...about };
      });
    }
    const shown = task.value;
    if (shown && shown !== this.#runs.at(-1)) {
      const others = this.#runs.filter(
        (it) => it.terms.objective === shown.terms.objective && String(it.distances) !== String(shown.distances),
      );
      this.#runs = [...others.slice(-MOST_EARLIER), shown];
    }
    const remarks = [
      ...(this.#runs.length > 1 ? ["The grey lines are the runs before this one."] : []),
      ...(doc.driver ? ["This is the library's run from the same start, and not your code's."] : []),
    ];
    return renderCard(lab, {
      name: "speed",
      title: "How fast the run closes in",
      draw: shown && ((size) => speedMarks(this.#runs, run.iteration - run.first, size, lab.theme)),
      words: shown ? [...wordsOn(shown), ...remarks] : [],
      task,
    });
  }
}
