/** Painting, picking, panning and moving means with the keyboard, while the plot has the focus. */
/** @import {Plot} from "./plot.js" */
import { capitalised } from "../state/format.js";

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Plot} plot
 * @param {(words: string) => void} announce
 * @param {AbortSignal} signal
 */
export function listenToKeys(plot, announce, signal) {
  const { canvas, gestures } = plot;
  const { doc, view } = plot.figure;
  let gesture = {};
  let rowsBefore = 0;

  /** @returns {[number, number]} */
  const cursor = () => gestures.cursor ?? [plot.width / 2, plot.height / 2];
  const observed = () => doc.data.n - (doc.data.order ? doc.data.gaps.length : 0);
  const heldName = () => capitalised(gestures.handles[gestures.mean ?? 0]?.name ?? "");
  /** @type {(at: [number, number], held?: import("./families/index.js").Handle) => string} */
  const where = (at, held) =>
    gestures.steering?.where(gestures, at, held?.pane) ??
    plot.projection
      .invert(...at)
      .filter((_, i) => (held?.axis === undefined ? i < doc.data.d : i === held.axis))
      .map((value) => +value.toPrecision(3))
      .join(", ");

  /**
   * @param {number} dx
   * @param {number} dy
   */
  function nudge(dx, dy) {
    const held = gestures.mean === null ? undefined : gestures.handles[gestures.mean];
    const [x, y] = held?.centre ?? cursor();
    if (held) {
      gestures.moveMean([x + dx, y + dy], gesture);
      // A handle may have stopped at the end of its range.
      const { reading, centre } = gestures.handles[gestures.mean ?? 0];
      announce(reading ?? `${heldName()} at ${where(centre, held)}.`);
      return;
    }
    if (!gestures.showsPoints) return;
    dx = gestures.steering?.stride(gestures, dx) ?? dx;
    gestures.cursor = [Math.max(0, Math.min(plot.width, x + dx)), Math.max(0, Math.min(plot.height, y + dy))];
    // At the plot's edge the picture moves instead.
    if (gestures.cursor[0] !== x + dx || gestures.cursor[1] !== y + dy) gestures.pan(-dx, -dy);
    announce(`Cursor at ${where(gestures.cursor)}.`);
  }

  /** @param {number} direction */
  function takeMean(direction) {
    const { handles } = gestures;
    const k = handles.length;
    if (!k) return announce(gestures.drawing.about ?? "There is nothing to move yet.");
    let next = gestures.mean ?? k;
    do next = (next + direction + k + 1) % (k + 1);
    while (handles[next]?.opacity === 0 || handles[next]?.fixed);
    gestures.mean = next === k ? null : next;
    gesture = {};
    announce(next === k ? "The arrows move the cursor." : `${heldName()} taken. The arrows move it; Enter lets go.`);
  }

  function enter() {
    gestures.cursor = cursor();
    if (gestures.mean !== null) {
      announce(`${heldName()} let go.`);
      gestures.mean = null;
    } else if (gestures.tool === "move") {
      gestures.pick(Infinity);
      if (view.picked !== null) announce(`Row ${view.picked + 1} picked.`);
    } else {
      rowsBefore = observed();
      gestures.press();
    }
  }

  function release() {
    if (!gestures.pressed) return;
    gestures.release();
    if (gestures.tool === "label") return;
    const change = observed() - rowsBefore;
    announce(`${Math.abs(change)} ${change < 0 ? "erased" : "painted"}, ${observed()} points in all.`);
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 3 : 16;
    if (event.key in ARROWS) nudge(ARROWS[event.key][0] * stride, ARROWS[event.key][1] * stride);
    else if (event.key.toLowerCase() === "m") takeMean(event.shiftKey ? -1 : 1);
    // With Shift, Enter belongs to the page: in a notebook it runs the cell.
    else if (event.key !== "Enter" || (event.shiftKey && !gestures.pressed)) return;
    else if (!event.repeat) enter();
    event.preventDefault();
    plot.refresh();
  }

  function blur() {
    release();
    Object.assign(gestures, { cursor: null, mean: null });
    plot.refresh();
  }

  function focus() {
    if (canvas.matches(":focus-visible")) gestures.cursor = cursor();
    plot.refresh();
  }

  canvas.addEventListener("keydown", keydown, { signal });
  canvas.addEventListener("keyup", (event) => event.key === "Enter" && release(), { signal });
  canvas.addEventListener("focus", focus, { signal });
  canvas.addEventListener("blur", blur, { signal });
}
