/** Counts in many columns: each component is a line through its values, under a strip of the rows' responsibilities. */
/** @import {Data} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */
/** @import {Counts} from "./counts.js" */
/** @import {Drawing} from "./index.js" */
import { extent } from "../../state/data.js";
import { nounOf } from "../../state/families.js";
import { groupsOf } from "../../state/groups.js";
import { shortened, ticks } from "../axis-labels.js";
import { drawTag } from "../group-tags.js";
import { roundStep } from "../histogram.js";
import { edgeOf, stroke } from "../pen.js";
import { Projection } from "../projection.js";
import { sharesOf } from "../row-colors.js";
import { colorsWithNoise, css, mix } from "../theme.js";

/** The strip's height, and that of the gap under it, as shares of the range of the values. */
const [STRIP, GAP] = [0.09, 0.07];

/** @type {WeakMap<Data, {means: number[], largest: number}>} */
const summaries = new WeakMap();

/** @param {Data} data */
function summaryOf(data) {
  let known = summaries.get(data);
  if (!known) {
    const { values, weights, columns, d } = data;
    const [sums, totals] = [columns.map(() => 0), columns.map(() => 0)];
    for (let row = 0; row < data.n; row++) {
      const weight = weights?.[row] ?? 1;
      for (let j = 0; j < d; j++) {
        if (Number.isNaN(values[row * d + j])) continue;
        totals[j] += weight;
        sums[j] += weight * values[row * d + j];
      }
    }
    const largest = Math.max(1, ...columns.map((_, column) => extent(data, column)[1]));
    known = { means: sums.map((sum, j) => sum / totals[j]), largest };
    summaries.set(data, known);
  }
  return known;
}

/**
 * A thin bar for each of some evenly spaced rows, split by its responsibilities. True groups are put side by side.
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} at
 * @param {Picture} picture
 * @param {Theme} theme
 * @param {number} height
 */
function drawStrip(context, at, picture, theme, height) {
  const [{ data }, shares] = [picture, sharesOf(picture)];
  context.fillStyle = css(theme.muted, 0.2);
  if (shares?.data !== data) return context.fillRect(at.left, at.top, at.width, height);
  const { k, values } = shares;
  const colors = colorsWithNoise(theme, k).map((color) => css(mix(theme.paper, color, 0.7)));
  const shown = Math.min(data.n, Math.floor(at.width / 3));
  const rows = Array.from({ length: shown }, (_, i) => Math.floor((i * data.n) / shown));
  const members = picture.colouring === "truth" ? groupsOf(data)?.members : undefined;
  if (members) rows.sort((a, b) => members[a] - members[b]);
  const edge = (/** @type {number} */ bar) => Math.round(at.left + (bar * at.width) / shown);
  rows.forEach((row, i) => {
    let top = at.top;
    for (let j = 0, cell = row; cell < values.length; j++, cell += data.n) {
      context.fillStyle = colors[j];
      context.fillRect(edge(i), top, edge(i + 1) - edge(i), (height * values[cell]) / 255);
      top += (height * values[cell]) / 255;
    }
  });
  const order = members ? rows.map((row) => members[row]) : [];
  for (const group of new Set(order.filter((group) => group < k))) {
    const middle = (edge(order.indexOf(group)) + edge(order.lastIndexOf(group) + 1)) / 2;
    drawTag(context, [middle, at.top + height / 2, group], theme);
  }
}

/**
 * @param {(picture: Picture) => Counts} countsOf
 * @returns {Drawing}
 */
export function profiles(countsOf) {
  /** @param {Picture} picture */
  const topOf = (picture) => Math.min(countsOf(picture).distribution.highest, summaryOf(picture.data).largest);

  /** Components stand a little apart within a column, so that equal values do not hide each other. */
  const placesOf = (/** @type {Projection} */ at, /** @type {Picture} */ picture) =>
    countsOf(picture).values.map((row, j, { length: k }) => {
      const shift = (j - (k - 1) / 2) * Math.min(14, (0.6 * at.scaleX) / k);
      return row.map((value, column) => /** @type {[number, number]} */ ([at.x(column) + shift, at.y(value)]));
    });

  return {
    about:
      "A line is a component, and the grey bars are all the rows. To set a start, drag a dot, or use M and the arrows.",

    project(picture, width, height, small) {
      const [{ data, pair }, top] = [picture, topOf(picture)];
      const view = /** @type {Picture["view"]} */ ([-0.5, data.d - 0.5, -0.04 * top, (1 + STRIP + GAP) * top]);
      return new Projection({ data: { ...data, drawn: false }, view, pair }, width, height, small);
    },

    backdrop(context, at, picture, theme, small) {
      const [{ data }, top] = [picture, topOf(picture)];
      const { parameter, trials } = countsOf(picture).distribution;
      context.fillStyle = css(theme.muted, 0.16);
      for (const [column, mean] of summaryOf(data).means.entries())
        context.fillRect(at.x(column - 0.4), at.y(mean / trials), 0.8 * at.scaleX, (mean / trials) * at.scaleY);
      drawStrip(context, at, picture, theme, STRIP * top * at.scaleY);
      if (small) return;

      context.font = `11px ${theme.font}`;
      Object.assign(context, { textAlign: "right", textBaseline: "middle" });
      const { marks, note } = ticks(0, top, roundStep(Math.min(top / 4, 60 / at.scaleY)), 5);
      for (const { value, label } of marks) {
        context.fillStyle = css(theme.ink, value ? 0.055 : 0.35);
        context.fillRect(at.left, Math.round(at.y(value)), at.width, 1);
        context.fillStyle = css(theme.muted);
        context.fillText(label, at.left - 6, at.y(value), 36);
      }
      context.fillText("rows", at.left - 6, at.top + (STRIP * top * at.scaleY) / 2);
      // Names take turns on two lines if they need the room, and only some are written if that is not enough.
      context.textAlign = "center";
      const widest = Math.max(...data.columns.map((name) => context.measureText(name).width)) + 6;
      const [lines, every] = [widest > at.scaleX ? 2 : 1, Math.ceil(Math.min(widest, 48) / (2 * at.scaleX))];
      for (let column = 0; column < data.d; column += every) {
        const [x, y] = [at.x(column), at.top + at.height + 10 + 15 * ((column / every) % lines)];
        const room = Math.min(lines * every * at.scaleX - 6, 2 * (at.left + at.width + 10 - x), 2 * x);
        context.fillText(shortened(context, data.columns[column], room), x, y);
      }
      context.font = `500 12px ${theme.font}`;
      context.fillStyle = css(theme.ink);
      context.rotate(-Math.PI / 2);
      context.fillText(nounOf(parameter, picture.settings, data.d) + note, -at.y(top / 2), 11);
    },

    marks(context, at, picture, theme, small) {
      for (const [j, places] of placesOf(at, picture).entries()) {
        context.beginPath();
        for (const place of places) context.lineTo(...place);
        stroke(context, css(edgeOf(theme, j)), small ? 1.25 : 2);
      }
    },

    handles(at, picture) {
      const { distribution, moved } = countsOf(picture);
      return placesOf(at, picture).flatMap((places, j) =>
        places.map((centre, column) => ({
          component: j,
          name: `${nounOf(distribution.parameter, picture.settings, picture.data.d)} ${j + 1} for ${picture.data.columns[column]}`,
          centre,
          axis: 1,
          // Each component has its number in another column.
          badge: column === j % places.length ? centre : undefined,
          moved: (/** @type {number[]} */ [, y]) => moved(j, { [column]: y }),
        })),
      );
    },
  };
}
