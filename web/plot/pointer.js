/** Mouse, pen, touch and wheel on the plot. */
/** @import {Plot} from "./plot.js" */
import { turned } from "../state/brush.js";

/** A finger must rest this long before it paints, so that the first finger of a pinch leaves no points. */
const TOUCH_HOLD_MS = 130;
/** A pointer that has moved fewer pixels than this has only clicked. */
const CLICK_SLACK = 5;
const TOUCH_REACH = 26;
/** Pixels in one unit of each `deltaMode`. */
const WHEEL_UNITS = [1, 33, 400];

/**
 * @param {Plot} plot
 * @param {AbortSignal} signal
 */
export function listenToPointers(plot, signal) {
  const { element, gestures } = plot;
  const { view } = plot.figure;
  /** @type {Map<number, [number, number]>} */
  const down = new Map();
  /** @type {{kind: "paint" | "mean" | "pan" | "pinch", grip: number[], travelled: number} | null} */
  let gesture = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let hold;

  /**
   * @param {MouseEvent} event
   * @returns {[number, number]}
   */
  const locate = (event) => {
    // A slide deck scales its pages with a transform, which pointer positions include and the canvas does not.
    const rect = element.getBoundingClientRect();
    const scale = plot.width / rect.width;
    return [(event.clientX - rect.left) * scale, (event.clientY - rect.top) * scale];
  };

  /** @param {PointerEvent} event */
  function press(event) {
    const touch = event.pointerType === "touch";
    if (event.target !== plot.canvas || (touch && !plot.engaged) || event.button > 1) return;
    const at = locate(event);
    down.set(event.pointerId, at);
    plot.canvas.setPointerCapture(event.pointerId);
    plot.canvas.focus({ preventScroll: true });
    clearTimeout(hold);
    if (down.size > 1) {
      gestures.release();
      Object.assign(gestures, { cursor: null, mean: null });
      gesture = { kind: "pinch", grip: at, travelled: 0 };
      return;
    }
    gestures.shift = event.shiftKey;
    const mean = !event.button && gestures.takesMeans ? plot.meanNear(at, touch ? TOUCH_REACH : undefined) : null;
    Object.assign(gestures, { cursor: at, mean: mean?.index ?? null });
    if (mean) gesture = { kind: "mean", grip: [at[0] - mean.centre[0], at[1] - mean.centre[1]], travelled: 0 };
    else gesture = { kind: event.button || gestures.tool === "move" ? "pan" : "paint", grip: at, travelled: 0 };
    if (gesture.kind === "paint") {
      if (touch) hold = setTimeout(() => gestures.press(), TOUCH_HOLD_MS);
      else gestures.press();
    }
    if (event.button) event.preventDefault();
    plot.refresh();
  }

  /** @param {PointerEvent} event */
  function move(event) {
    const at = locate(event);
    const last = down.get(event.pointerId);
    gestures.shift = event.shiftKey;
    if (!last && (event.pointerType === "touch" || gesture)) return;
    if (gesture?.kind !== "pinch") gestures.cursor = event.target === plot.canvas ? at : null;
    if (gesture && last) {
      gesture.travelled += Math.hypot(at[0] - last[0], at[1] - last[1]);
      down.set(event.pointerId, at);
      const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
      if (gesture.kind === "pinch" && other) {
        const apart = (/** @type {number[]} */ [x, y]) => Math.max(10, Math.hypot(x - other[0], y - other[1]));
        gestures.pan((at[0] - last[0]) / 2, (at[1] - last[1]) / 2);
        gestures.zoom(apart(at) / apart(last), [(at[0] + other[0]) / 2, (at[1] + other[1]) / 2]);
      } else if (gesture.kind === "pan" && gesture.travelled > CLICK_SLACK) {
        gestures.pan(at[0] - last[0], at[1] - last[1]);
      } else if (gesture.kind === "mean" && gesture.travelled > CLICK_SLACK) {
        gestures.moveMean([at[0] - gesture.grip[0], at[1] - gesture.grip[1]], gesture);
      }
    }
    plot.refresh();
  }

  /** @param {PointerEvent} event */
  function lift(event) {
    if (!down.delete(event.pointerId) || down.size) return;
    clearTimeout(hold);
    const touch = event.pointerType === "touch";
    if (event.type === "pointerup" && gesture && gesture.travelled <= CLICK_SLACK) {
      if (["pan", "mean"].includes(gesture.kind) && !event.button) gestures.pick(touch ? 28 : 16);
      if (gesture.kind === "paint") gestures.press();
    }
    gestures.release();
    Object.assign(gestures, { mean: null, cursor: touch ? null : gestures.cursor });
    gesture = null;
    plot.refresh();
  }

  /** @param {WheelEvent} event */
  function wheel(event) {
    if (!plot.engaged || !gestures.showsPoints) return;
    event.preventDefault();
    // With Shift held, some browsers report the turn as a sideways one.
    const turn = (-(event.deltaY || event.deltaX) * WHEEL_UNITS[event.deltaMode]) / 100;
    const notches = Math.max(-5, Math.min(5, turn));
    gestures.cursor = locate(event);
    if (event.ctrlKey || event.metaKey || ["move", "label"].includes(gestures.tool)) {
      // A trackpad's pinch comes as Ctrl with many small turns.
      gestures.zoom(1.25 ** (event.ctrlKey && Math.abs(turn) < 0.3 ? 4 * turn : notches), gestures.cursor);
    } else {
      view.set({
        brush: turned(view.brush, event.altKey ? "angle" : event.shiftKey ? "elongation" : "size", notches),
      });
    }
  }

  function leave() {
    if (!gesture) gestures.cursor = null;
    plot.refresh();
  }

  element.addEventListener("pointerdown", press, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", lift, { signal });
  element.addEventListener("pointercancel", lift, { signal });
  element.addEventListener("pointerleave", leave, { signal });
  element.addEventListener("wheel", wheel, { signal, passive: false });
  // A long press would otherwise open the menu in the middle of a stroke.
  element.addEventListener("contextmenu", (event) => gesture && event.preventDefault(), { signal });
  plot.canvas.addEventListener("click", () => plot.canvas.focus({ preventScroll: true }), { signal });
  signal.addEventListener("abort", () => {
    clearTimeout(hold);
    gestures.release();
  });
}
