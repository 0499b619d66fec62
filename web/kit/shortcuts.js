/** The keys. One table serves both the listener and the list under "?". */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Brush, Tool} from "../state/types.js" */
import { turned } from "../state/brush.js";

/**
 * @typedef {object} Shortcut
 * @property {string[]} keys
 * @property {string} does
 * @property {string} [needs] The control without which it is off.
 * @property {(lab: Lab, index: number) => void} [run] With the index of the key. The plot handles those without one.
 */

/** @type {Tool[]} */
const TOOLS = ["brush", "erase", "move"];

/** @type {(property: Exclude<keyof Brush, "dof">) => Shortcut["run"]} */
const turn = (property) => (lab, index) => {
  const brush = turned(lab.view.brush, property, index ? 1 : -1);
  lab.view.set({ brush });
  lab.announce(`Brush ${property} ${+brush[property].toPrecision(3)}.`);
};

/** @type {Shortcut[]} */
export const SHORTCUTS = [
  { keys: ["Space"], does: "Play or pause", run: ({ player }) => player.toggle() },
  {
    keys: [",", "."],
    does: "Back, Step",
    needs: "transport",
    run: ({ player }, i) => (i ? player.step() : player.back()),
  },
  { keys: ["R"], does: "Restart", needs: "transport", run: (lab) => lab.restart() },
  {
    keys: ["B", "E", "V"],
    does: "Brush, eraser, move and pick",
    needs: "brush",
    run: (lab, index) => {
      lab.view.set({ tool: TOOLS[index] });
      lab.announce(`Tool: ${TOOLS[index]}.`);
    },
  },
  {
    keys: ["L"],
    does: "Label points. On the plot, a digit then chooses the component, and 0 takes labels away",
    needs: "known",
    run: ({ view }) => view.set({ tool: "label" }),
  },
  { keys: ["[", "]"], does: "Brush size (or the wheel)", needs: "brush", run: turn("size") },
  { keys: ["{", "}"], does: "Elongation (or Shift and the wheel)", needs: "brush", run: turn("elongation") },
  { keys: ["(", ")"], does: "Angle (or Alt and the wheel)", needs: "brush", run: turn("angle") },
  {
    keys: ["-", "+", "="],
    does: "Zoom (or Ctrl and the wheel)",
    run: ({ plot }, i) => plot.gestures.zoom(i ? 1.25 : 0.8),
  },
  { keys: ["F"], does: "Fit the view to the data", run: ({ view }) => view.fitToData() },
  {
    keys: ["Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+Y"],
    does: "Undo, redo",
    run: ({ doc }, i) => (i ? doc.redo() : doc.undo()),
  },
  { keys: ["←", "↑", "↓", "→"], does: "On the plot: move the cursor; with Shift, finely" },
  { keys: ["Enter"], does: "On the plot: hold to paint, erase or label, or pick the nearest point" },
  { keys: ["M"], does: "On the plot: take the next mean, for the arrows to move" },
  { keys: ["Esc"], does: "Let go of a mean, or give the wheel back to the page" },
  { keys: ["P"], does: "Present, or stop presenting", needs: "full", run: (lab) => lab.present(!lab.presenting) },
  { keys: ["Page Up", "Page Down"], does: "While presenting: Back, Step", needs: "full" },
  { keys: ["?"], does: "This list", run: (lab) => lab.showDialog("help") },
];

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  // Some layouts type brackets with AltGr, which arrives as Ctrl and Alt together.
  const command = (event.ctrlKey && !event.altKey) || event.metaKey;
  if (event.altKey && /^[A-Z]$/.test(key)) return "";
  return command ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
}

/**
 * @param {Lab} lab
 * @param {EventTarget} target
 */
export function listenToShortcuts(lab, target) {
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const from = /** @type {Element} */ (event.composedPath()[0]);
    const name = nameOf(event);
    const typing = from.closest(
      "input:not([type=range], [type=checkbox], [type=radio]), textarea, select, [contenteditable]",
    );
    const pressing = name === "Space" && from.closest("button, input, summary, a, [role=region], [role=tabpanel]");
    const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(name));
    if (event.defaultPrevented || lab.dialog || typing || pressing || !shortcut?.run) return;
    if (shortcut.needs && !lab.shows(shortcut.needs)) return;
    event.preventDefault();
    shortcut.run(lab, shortcut.keys.indexOf(name));
  };
  target.addEventListener("keydown", /** @type {EventListener} */ (keydown), { signal: lab.signal });
}
