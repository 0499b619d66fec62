/** The simulated statistics of a likelihood-ratio test, against the observed one. */
/** @import {RatioAnswer} from "../../generated/protocol.js" */
/** @import {Layout} from "../../kit/charts/layout.js" */
/** @import {Mark} from "../../kit/charts/marks.js" */
/** @import {Theme} from "../../plot/theme.js" */
import { chart } from "../../kit/charts/chart.js";
import { roundStep } from "../../plot/histogram.js";
import { css } from "../../plot/theme.js";
import { fixed } from "../../state/format.js";

const BINS = 24;
const LEAST_RANGE = 10;
/** An observed statistic beyond so many times the largest simulated one is shown at the edge. */
const REACH = 3;

/**
 * Counts the statistics in bins of a round width. Each bin has those below the observed one, and those that reach it.
 * @param {Pick<RatioAnswer, "simulated" | "statistic">} answer
 */
export function binned({ simulated, statistic }) {
  const largest = Math.max(LEAST_RANGE, ...simulated);
  const end = 1.08 * Math.max(largest, Math.min(statistic, REACH * largest));
  const width = roundStep(end / BINS);
  const bins = Array.from({ length: Math.ceil(end / width) }, () => ({ below: 0, reaching: 0 }));
  for (const value of simulated) bins[Math.floor(value / width)][value < statistic ? "below" : "reaching"]++;
  return { bins, width, end };
}

/**
 * @param {RatioAnswer} answer
 * @param {Theme} theme
 */
export function ratioHistogram(answer, theme) {
  const { bins, width, end } = binned(answer);
  const tallest = Math.max(4, ...bins.map(({ below, reaching }) => below + reaching));
  const accent = css(theme.accent);

  const overlay = (/** @type {Layout} */ { toX, toY, top, left, right }) => {
    /** @type {(bin: number, from: number, to: number) => string} */
    const bar = (bin, from, to) =>
      `M${toX(bin * width) + 0.5} ${toY(from)}V${toY(to)}H${Math.min(right, toX((bin + 1) * width)) - 0.5}V${toY(from)}z`;
    const beyond = answer.statistic > end;
    const x = beyond ? right : toX(answer.statistic);
    const onLeft = x > (left + right) / 2;
    const text = `the data: ${fixed(answer.statistic, 1)}${beyond ? " →" : ""}`;
    /** @type {Mark[]} */
    const marks = [
      { path: bins.map((it, bin) => bar(bin, 0, it.below)).join(""), fill: css(theme.ink, 0.28), name: "below" },
      {
        path: bins.map((it, bin) => bar(bin, it.below, it.below + it.reaching)).join(""),
        fill: css(theme.accent, 0.55),
      },
      { path: `M${x} ${top}V${toY(0)}`, stroke: accent, width: 2, ...(beyond && { dash: [3, 3] }), name: "observed" },
      {
        text,
        x: x + (onLeft ? -6 : 6),
        y: top + 10,
        fill: accent,
        size: 12,
        weight: 600,
        ...(onLeft && { align: "end" }),
      },
    ];
    return marks;
  };
  const format = (/** @type {number} */ count) => (Number.isInteger(count) ? String(count) : "");
  return chart({
    theme,
    key: [answer],
    lines: () => ({
      x: [0],
      series: [],
      xRange: [0, end],
      yRange: [0, 1.1 * tallest],
      tickCounts: [8, 4],
      format,
      gutter: 2,
    }),
    overlay,
  });
}
