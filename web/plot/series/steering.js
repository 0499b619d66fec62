/** What the pointer and the keys do on a time plot: they pan and zoom in time alone, and pick whole steps. */
/** @import {Box} from "../../state/types.js" */
/** @import {Steering} from "../families/index.js" */
/** @import {Gestures} from "../gestures.js" */
/** @import {TimePlot} from "./layout.js" */
import { rowOf } from "../../state/data.js";
import { timeWords } from "./axes.js";
import { drawNib, Eraser, Pen } from "./pen.js";
import { pathOf } from "./ribbon.js";

const FEWEST_IN_VIEW = 4;
/** The view may be this many times as long as the series, to leave room for drawing. */
const MOST_ROOM = 4;
const LEAST_ROOM = 20_000;

/** @type {(gestures: Gestures) => TimePlot} */
const plotOf = (gestures) => /** @type {TimePlot} */ (gestures.projection());

/** @type {(gestures: Gestures, left: number, span: number) => void} Some of the series always stays in view. */
function show({ view, doc }, left, span) {
  const from = Math.max(0.5 - 0.9 * span, Math.min(doc.data.n + 0.5 - 0.1 * span, left));
  view.moveBox((box) => /** @type {Box} */ ([from, from + span, box[2], box[3]]));
}

/** @type {(value: number) => string} */
const said = (value) => (Number.isNaN(value) ? "no value" : String(+value.toPrecision(4)));

/** @type {Steering} */
export const STEERING = {
  pan(gestures, dx) {
    const { box, scaleX } = plotOf(gestures);
    show(gestures, box[0] - dx / scaleX, box[1] - box[0]);
  },

  zoom(gestures, factor, about) {
    const at = plotOf(gestures);
    const [left, right] = at.box;
    const share = about && about[0] <= at.right ? Math.max(0, (about[0] - at.left) / at.width) : 0.5;
    const longest = Math.max(LEAST_ROOM, MOST_ROOM * gestures.doc.data.n);
    const span = Math.max(FEWEST_IN_VIEW, Math.min(longest, (right - left) / factor));
    show(gestures, left + share * (right - left - span), span);
  },

  pick(gestures, cursor, reach) {
    const at = plotOf(gestures);
    const { data } = gestures.doc;
    const pane = at.paneAt(cursor);
    const [first, end] = at.rows;
    /** @type {number | null} */
    let picked = null;
    // Near a dot, that dot is meant. Anywhere else along time, the step is.
    let nearest = pane === at.plane ? reach : 6;
    for (let row = first; row < end; row++) {
      const [x, y] = at.placeRow(pane, data, row);
      const distance = Math.hypot(x - cursor[0], y - cursor[1]);
      if (!(distance < nearest)) continue;
      picked = row;
      nearest = distance;
    }
    if (picked !== null || pane === at.plane || first === end) return picked;
    const row = Math.max(first, Math.min(end - 1, at.rowAt(cursor[0])));
    return Math.abs(at.xOfRow(row) - cursor[0]) <= reach + at.scaleX / 2 ? row : null;
  },

  placesOf(gestures, cursor, visit) {
    const at = plotOf(gestures);
    const pane = at.paneAt(cursor);
    // On the ribbon a stroke takes every step that it passes, whatever its value.
    const isBelow = pane !== at.plane && cursor[1] >= at.ribbon.top;
    for (let row = at.rows[0]; row < at.rows[1]; row++) {
      const [x, y] = at.placeRow(pane, gestures.doc.data, row);
      visit(row, x, isBelow ? cursor[1] : y);
    }
  },

  stride(gestures, dx) {
    const { scaleX } = plotOf(gestures);
    // With Shift the stride is short, and then it is one step, so that any row can be reached.
    return Math.sign(dx) * (Math.abs(dx) < 8 ? scaleX : Math.max(Math.abs(dx), scaleX));
  },

  where(gestures, place, pane) {
    const at = plotOf(gestures);
    const under = pane ?? at.paneAt(place);
    const [across, up] = under.invert(...place).map(said);
    if (under === at.plane || under.pair[0] !== under.pair[1]) return `${across}, ${up}`;
    if (pane) return up;
    const { doc, run } = gestures.figure;
    const row = at.rowAt(place[0]);
    if (row < 0) return `${up}, before the first step`;
    if (row >= doc.data.n) return `${up}, at step ${row + 1}, after the end`;
    const state = run.responsibilities ? pathOf(run.responsibilities)[row] : Infinity;
    const values = rowOf(doc.data, row).slice(0, 4).map(said).join(", ");
    return `${up}, at ${timeWords(doc.data, row)}, which has ${values}${state < doc.settings.k ? `, in state ${state + 1}` : ""}`;
  },

  press(gestures) {
    const tool = new (gestures.tool === "erase" ? Eraser : Pen)(gestures);
    return (cursor) => tool.apply(plotOf(gestures), cursor);
  },

  drawCursor: (context, gestures, theme) => drawNib(context, plotOf(gestures), gestures, theme),
};
