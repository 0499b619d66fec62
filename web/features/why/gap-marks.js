/** The objective as the bound plus the gap: a bar before the E-step, after it, and after the M-step. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Shown} from "./bound-marks.js" */
/** @import {Size} from "../../kit/charts/sketch.js" */
import { extent } from "d3-array";
import { scaleLinear } from "d3-scale";
import { Sketch, widthOf } from "../../kit/charts/sketch.js";
import { css } from "../../plot/theme.js";
import { warm } from "./shapes.js";
import { scaleOf, splitOf } from "./words.js";

const HEAD = 30;

/**
 * @param {Shown} shown
 * @param {number} phase As for the bound. Each bar grows out of the one before.
 * @param {Size} size
 * @param {Theme} theme
 */
export function gapMarks(shown, phase, { width, height }, theme) {
  const { terms, first } = shown;
  const { ink, accent, muted } = theme;
  const sketch = new Sketch({ left: 0, top: 0, right: width, bottom: height }, theme);
  const rows = splitOf(shown);
  const [low = 0, high = 0] = extent(rows.flatMap(({ bound, objective }) => [bound, objective]));
  // The bars are magnified no further than the numbers under them, or rounding would be drawn as a gap.
  const span = Math.max(high - low, scaleOf(shown));
  const toX = scaleLinear([high - 1.35 * span, high], [2, width - 4]);
  const pitch = (height - HEAD) / 3;
  const thickness = Math.max(10, Math.min(26, pitch - 50));

  const heads = ["bound", terms.gap, width < 520 ? terms.short : terms.objective];
  const columns = [0, 1, 2].map((j) =>
    Math.max(...[heads, ...rows.map((row) => row.words)].map((it) => widthOf(it[j], 600))),
  );
  const type = 12 * Math.min(1.15, width / (columns[0] + columns[1] + columns[2] + 60));
  /** @type {(cells: string[], y: number, weight: number) => void} */
  const equation = (cells, y, weight) => {
    let x = 2;
    for (const [j, color] of [accent, warm(theme), ink].entries()) {
      const sign = [terms.sign > 0 ? "+" : "−", "="][j];
      x += (columns[j] * type) / 12 + 4;
      sketch.text(cells[j], x, y, { size: type, weight, fill: css(color), align: "end" });
      if (sign) sketch.text(sign, x + type, y, { size: type, align: "middle" });
      x += 1.7 * type;
    }
  };
  equation(heads, 17, 600);

  const titles = ["Before the E-step", "After the E-step", `After the ${terms.move}`];
  for (const [i, row] of rows.entries()) {
    const [top, grown] = [HEAD + i * pitch + 19, Math.min(1, phase - i + 1)];
    const now = Math.ceil(phase) === i;
    const absent = !i && first;
    sketch.text(titles[i], 2, top - 6, { size: 12, weight: now ? 600 : 400, fill: css(now ? ink : muted) });
    /** @type {(from: number, to: number, fill: string, name?: string) => void} */
    const bar = (from, to, fill, name) => sketch.shape(`M${from} ${top}H${to}v${thickness}H${from}Z`, { fill, name });
    bar(2, width - 4, css(ink, 0.04));
    if (absent) sketch.text("no bound yet", 12, top + thickness / 2 + 4);
    if (grown <= 0 || absent || Number.isNaN(row.bound + row.objective)) continue;
    const before = rows[i - 1] ?? row;
    const bound = toX(before.bound + (row.bound - before.bound) * grown);
    const objective = toX(before.objective + (row.objective - before.objective) * grown);
    bar(2, Math.min(bound, objective), css(accent, now ? 0.9 : 0.4));
    bar(bound, objective, css(warm(theme), now ? 0.9 : 0.4), now ? "gap" : undefined);
    // The bar is cut, as its zero lies far off.
    sketch.shape(`M14 ${top + thickness + 1}l6 ${-thickness - 2}`, { stroke: css(theme.paper), width: 3 });
    sketch.shape(`M${objective} ${top - 3}v${thickness + 6}`, { stroke: css(ink), width: 2 });
    if (grown === 1) equation(row.words, top + thickness + 5 + type, now ? 600 : 400);
  }
  return sketch.marks;
}
