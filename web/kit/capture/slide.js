/** One iteration as a slide: the plot, and beside it the few numbers that can be read from the back of a room. */
/** @import {Picture} from "../../plot/picture.js" */
/** @import {Projection} from "../../plot/projection.js" */
/** @import {Entry, Settings} from "../../state/types.js" */
/** @import {Sheet} from "../sheets.js" */

import { placeOf } from "../../plot/families/index.js";
import { stroke, traceCircle } from "../../plot/pen.js";
import { css, inkOn } from "../../plot/theme.js";
import { faultWords, objectiveWords } from "../../state/format.js";
import { objectiveName } from "../../state/settings.js";
import { objectiveLines } from "../charts/history.js";
import { layOutLines } from "../charts/layout.js";
import { circle } from "../charts/marks.js";
import { drawPlot, write } from "../sheets.js";
import { MOST_DRAWN_STATES, stateDiagram } from "../state-diagram.js";
import { dataWords, methodWords, outcomeOf } from "./captions.js";

const [WIDTH, HEIGHT] = [720, 405];
export const PLOT = { left: 15, top: 15, width: 480, height: 360 };
const SIDE = { left: 513, width: 192 };
const MOST_LABELS = 3;

/**
 * @typedef {object} SlideContent
 * @property {Picture} picture
 * @property {string} title
 * @property {Settings} settings
 * @property {Entry[]} history
 * @property {Entry | undefined} entry
 * @property {boolean} ownCode Whether the user's code took the steps.
 * @property {string} inForce The other settings that are not the defaults.
 */

/** @param {number} width In pixels. */
export const slideSize = (width) => ({ width: WIDTH, height: HEIGHT, zoom: width / WIDTH });

export class Slide {
  /** @param {Sheet} sheet Blank, and of a slide's size. */
  constructor(sheet) {
    this.sheet = sheet;
    this.context = sheet.context;
    this.theme = sheet.theme;
  }

  /** @param {SlideContent} content */
  draw(content) {
    this.#labelCollapses(content, drawPlot(this.sheet, content.picture, PLOT));
    this.#drawSide(content);
    const style = { size: 9, color: this.theme.muted, width: WIDTH - 2 * PLOT.left, lines: 2 };
    this.#write(content.picture.data.credit, PLOT.left, 387, style);
  }

  /** @type {(text: string, x: number, y: number, style: Partial<Parameters<typeof write>[4]> & {size: number}) => number} */
  #write(text, x, y, style) {
    return write(this.sheet, text, x, y, { width: SIDE.width, ...style });
  }

  /** @param {SlideContent} content */
  #drawSide(content) {
    const { title, settings, history, entry, inForce } = content;
    const { muted } = this.theme;
    const x = SIDE.left;
    let y = this.#write(title, x, 32, { size: 18, weight: 600, lines: 2 });
    y = this.#write(methodWords(content), x, y - 2, { size: 12, color: muted, lines: 2 });
    y = this.#write(dataWords(content), x, y, { size: 12, color: muted, lines: 2 });
    if (inForce) y = this.#write(inForce, x, y + 2, { size: 12, lines: 4 });
    if (!entry) return;

    const { words: outcome, color } = outcomeOf(entry.state, this.theme);
    // Many settings push the numbers down, at the chart's expense.
    const top = Math.max(146, y + 8);
    this.#write("Iteration", x, top, { size: 13, color: muted });
    const number = String(entry.iteration);
    this.#write(number, x, top + 31, { size: 30, weight: 600 });
    const after = x + this.context.measureText(number).width + 10;
    this.#write(outcome, after, top + 31, { size: 17, weight: 500, color, width: x + SIDE.width - after });
    y = this.#write(objectiveName(settings), x, top + 62, { size: 13, color: muted, lines: 2 });
    this.#write(objectiveWords(entry.state), x, y + 12, { size: 26, weight: 600 });
    const { transitions } = entry.state;
    if (transitions && transitions.length <= MOST_DRAWN_STATES) {
      // The arrows change at each step, so in an animation they say more than the objective's curve.
      const frame = { ...SIDE, top: y + 26, height: PLOT.top + PLOT.height - y - 26 };
      for (const mark of stateDiagram(transitions, frame, this.theme)) this.sheet.mark(mark);
    } else this.#drawChart(history, entry, y + 32);
  }

  /**
   * The objective over the whole run, in full as far as this iteration and faint beyond it.
   * @param {Entry[]} history
   * @param {Entry} entry
   * @param {number} top
   */
  #drawChart(history, entry, top) {
    if (history.length < 2) return;
    const { theme } = this;
    const lines = objectiveLines(history, css(theme.ink, 0.18));
    const [{ x }, whole] = [lines, { ...lines.series[0], width: 1.5 }];
    const [first, last, bottom, right] = [x[0], x[x.length - 1], PLOT.top + PLOT.height - 16, SIDE.left + SIDE.width];
    const leaves = whole.leaves && entry.iteration === last;
    const values = whole.values.slice(0, x.lastIndexOf(entry.iteration) + 1);
    const past = { values, color: css(theme.accent), width: 2.25, leaves };
    const area = { left: SIDE.left + 4, top: top - 6, right: right - (whole.leaves ? 14 : 4), bottom };
    const series = entry.iteration === last ? [past] : [whole, past];
    const { marks, toX, toY } = layOutLines({ ...lines, series, xRange: [first, last], dots: false }, area);
    const y = leaves ? area.top : Math.max(area.top, Math.min(bottom, toY(entry.state.objective)));
    const label = { y: bottom + 15, size: 11, fill: css(theme.muted) };
    marks.push(
      { path: `M${SIDE.left} ${bottom}H${right}`, stroke: css(theme.ink, 0.3), width: 0.75 },
      {
        path: entry.state.unscored ? "" : circle(toX(entry.iteration), y, 4),
        fill: css(entry.state.degenerate.length ? theme.danger : theme.accent),
      },
      { ...label, text: String(first), x: SIDE.left },
      { ...label, text: String(last), x: area.right + 4, align: "end" },
    );
    for (const mark of marks) this.sheet.mark(mark);
  }

  /**
   * Each label stands along the plot's nearer edge, clear of the points in the middle, with a line to its mean.
   * @param {SlideContent} content
   * @param {Projection} at
   */
  #labelCollapses({ picture, entry, settings }, at) {
    if (!entry) return;
    const { context, theme } = this;
    const { state } = entry;
    const clamp = (/** @type {number[]} */ ...three) => three.sort((a, b) => a - b)[1];
    const stacked = [0, 0];
    context.save();
    context.translate(PLOT.left + at.left, PLOT.top + at.top);
    const labels = state.degenerate.slice(0, MOST_LABELS).map((fault) => {
      const words = faultWords(fault, state, settings);
      context.font = `600 14px ${theme.font}`;
      const width = Math.min(at.width - 16, context.measureText(words).width + 44);
      const spot = placeOf(at, picture, fault.component);
      const [x, y] = [clamp(0, spot[0] - at.left, at.width), clamp(0, spot[1] - at.top, at.height)];
      const low = y < 70 || (y > at.height / 2 && y < at.height - 80);
      const inset = 22 + 32 * stacked[Number(low)]++;
      const middle = low ? at.height - 12 - inset : inset;
      context.beginPath();
      context.moveTo(x, y + (low ? 13 : -13));
      context.lineTo(clamp(24, x, at.width - 24), middle);
      stroke(context, css(theme.danger), 1);
      return { words, width, middle, left: clamp(8, x - width / 2, at.width - 8 - width), j: fault.component };
    });
    for (const { words, width, middle, left, j } of labels) {
      context.beginPath();
      context.roundRect(left, middle - 13, width, 26, 13);
      context.fillStyle = css(theme.paper);
      context.fill();
      stroke(context, css(theme.danger), 1.25);
      this.#write(words, left + 29, middle + 5, { size: 14, weight: 600, width: width - 40 });
      traceCircle(context, [left + 14, middle], 9);
      context.fillStyle = css(theme.colors[j]);
      context.fill();
      context.fillStyle = inkOn(theme.colors[j]);
      context.font = `600 11px ${theme.font}`;
      context.fillText(String(j + 1), left + 14 - context.measureText(String(j + 1)).width / 2, middle + 4);
    }
    context.restore();
  }
}
