/** Marks on single steps: the one that was picked, those of a collapse, known states, and the front of a pass. */
/** @import {SeriesLayer} from "./index.js" */
import { applies } from "../../state/settings.js";
import { shortened } from "../axis-labels.js";
import { drawLabel, FEW, labelledRows } from "../known-marks.js";
import { stroke, traceCircle } from "../pen.js";
import { css, inkOn } from "../theme.js";
import { firstFrom, timeWords } from "./axes.js";
import { radiusOf } from "./dots.js";
import { within } from "./layout.js";

const MOST_MARKS = 600;

/** @type {(rows: number[]) => number[]} */
const thinned = (rows) => rows.filter((_, i) => i % Math.ceil(rows.length / MOST_MARKS) === 0);

/** @type {SeriesLayer} */
export function drawRowMarks(context, at, picture, theme, small) {
  const { data, parameters, highlighted = [], picked, settings } = picture;
  const radius = radiusOf(at);
  const isInView = (/** @type {number} */ row) => row >= at.rows[0] && row < at.rows[1];
  const labelled = labelledRows(data);
  const known = thinned(labelled.slice(firstFrom(labelled, at.rows[0]), firstFrom(labelled, at.rows[1])));
  for (const pane of at.panes) {
    /** @type {(rows: number[], color: string, size: number) => void} */
    const ring = (rows, color, size) => {
      for (const row of thinned(rows.filter(isInView))) {
        const place = at.placeRow(pane, data, row);
        if (!pane.holds(place)) continue;
        traceCircle(context, place, size);
        stroke(context, color, small ? 0.75 : 1.5);
      }
    };
    const collapsed = parameters?.degenerate?.flatMap(({ rows }) => rows) ?? [];
    ring(highlighted, css(theme.ink, 0.85), 2 * radius);
    ring(collapsed, css(theme.danger), radius + 3);
    if (typeof picked === "number") ring([picked], css(theme.accent), radius + 5);
    for (const row of known) {
      const [x, y] = at.placeRow(pane, data, row);
      // A step with no value can have a known state too.
      const place = [x, Number.isNaN(y) && pane !== at.plane ? pane.bottom - 9 : y];
      const look = { isFew: known.length <= FEW && !small, small, counts: applies("known", settings) };
      if (pane.holds(place)) drawLabel(context, place, Number(data.known?.[row]), theme, look);
    }
  }
}

/** @type {SeriesLayer} */
export function drawTimeMarks(context, at, { data, picked, sweep }, theme, small) {
  if (small) return;
  const all = { left: at.left, top: at.top, width: at.width, height: at.floor - at.top };
  if (sweep && sweep.front > 0 && sweep.front < data.n) {
    const x = at.x(sweep.front + 0.5);
    const y = at.ribbon.y(0.5);
    within(context, all, () => {
      context.fillStyle = css(theme.ink, 0.8);
      context.fillRect(x - 1, at.top, 2, all.height);
      context.beginPath();
      context.moveTo(x, y - 7);
      context.lineTo(x + 10 * sweep.direction, y);
      context.lineTo(x, y + 7);
      context.fill();
    });
  }
  if (typeof picked !== "number") return;
  const x = at.xOfRow(picked);
  if (x < at.left || x > at.right) return;
  context.fillStyle = css(theme.paper, 0.9);
  context.fillRect(x - 1.75, at.ribbon.top, 3.5, at.floor - at.ribbon.top);
  context.fillStyle = css(theme.accent);
  context.fillRect(x - 0.75, at.top, 1.5, all.height + 4);
  Object.assign(context, { font: `600 11px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  const words = shortened(context, timeWords(data, picked), 160);
  const half = context.measureText(words).width / 2 + 7;
  const middle = Math.max(half, Math.min(at.size.width - half, x));
  context.fillStyle = css(theme.paper);
  context.fillRect(middle - half - 14, at.floor + 5, 2 * half + 28, 16);
  context.fillStyle = css(theme.accent);
  context.beginPath();
  context.roundRect(middle - half, at.floor + 4, 2 * half, 18, 9);
  context.fill();
  context.fillStyle = inkOn(theme.accent);
  context.fillText(words, middle, at.floor + 13.5);
}
