/** The tools, the brush's shape, undo and Clear. */
/** @import {Lab} from "./lab.js" */
/** @import {Tool} from "../state/types.js" */
import { html, nothing } from "lit-html";
import { icon } from "../kit/icons.js";
import { button, slider, toggle } from "../kit/widgets.js";
import { BRUSH_RANGES, HEAVY_TAILS } from "../state/brush.js";
import { hasColumnFamilies } from "../state/families.js";
import { fixed } from "../state/format.js";
import { closeFold } from "./fold.js";
import { clearPlot } from "./in-force.js";

/** @type {[Tool, string, string][]} */
const TOOLS = [
  ["brush", "Brush", "Press and hold to spray points (B)"],
  ["erase", "Erase", "Press and hold to remove points (E)"],
  ["move", "Move", "Drag a numbered mean or the view, and click to pick a point (V)"],
];

/** @param {Lab} lab */
export function shape({ doc, view, words }) {
  /** @type {(name: keyof typeof BRUSH_RANGES, label: string, shown: string, help: string) => unknown} */
  const control = (name, label, shown, help) => {
    const [low, high] = BRUSH_RANGES[name];
    const change = (/** @type {number} */ value) => view.set({ brush: { ...view.brush, [name]: value } });
    return slider(words.say(name, label), view.brush[name], change, {
      low,
      high,
      log: name !== "angle",
      shown,
      help: words.help(help),
    });
  };
  const { size, elongation, angle, dof } = view.brush;
  const tails = (/** @type {boolean} */ on) =>
    view.set({ brush: { size, elongation, angle, ...(on && { dof: HEAVY_TAILS }) } });
  const heavy = toggle(
    words.say("heavy_tails", "Heavy tails"),
    !!dof,
    tails,
    words.help("Sprays from a Student-t, which throws a few points very far."),
  );
  if (doc.data.order) {
    const noise = fixed(size * (view.box[3] - view.box[2]), 2);
    return html`<div class="fields shape">${control("size", "Noise", noise, "The deviation of what is drawn. The wheel sets it too.")} ${heavy}</div>`;
  }
  return html`
    <div class="fields shape">
      ${control("size", "Size", fixed(size, 3), "The brush's deviation. The wheel sets it too.")}
      ${control("elongation", "Elongation", `${fixed(elongation, 1)}×`, "Long axis over short. Shift and the wheel set it too.")}
      ${control("angle", "Angle", `${Math.round(angle)}°`, "The long axis's tilt. Alt and the wheel set it too.")}
      ${heavy}
    </div>
  `;
}

/** @param {Lab} lab */
export const toolButtons = ({ view, words }) =>
  TOOLS.map(
    ([name, label, help]) => html`
      <button type="button" class="button" title=${words.help(help) ?? nothing} aria-pressed=${view.tool === name} @click=${() => view.set({ tool: name })}>
        ${icon(name)}<span>${words.say(name, label)}</span>
      </button>
    `,
  );

/** @param {Lab} lab */
export const labelButton = ({ view, plot }) =>
  button(
    "Label and pin",
    () => {
      view.set({ tool: "label" });
      closeFold(plot.element.closest(".centre")?.querySelector(".fold[open]") ?? null);
      plot.canvas.focus({ preventScroll: true });
    },
    { icon: "label", help: "Give points to a component, or hold a component as it is (L)" },
  );

/**
 * @param {Lab} lab
 * @param {"clear"} [icon]
 */
export const clearButton = (lab, icon) =>
  button(lab.words.say("clear", "Clear"), () => clearPlot(lab), {
    icon,
    help: lab.words.help("Remove all the points. Undo brings them back."),
  });

/** @param {Lab} lab Says why there is no brush, where that is because of the model. */
export const whyNoBrush = ({ doc }) =>
  hasColumnFamilies(doc.settings) && !doc.data.order
    ? html`<p class="muted small">Painting is off: the brush draws Gaussian numbers, and these columns have other families.</p>`
    : nothing;

/** @param {Lab} lab */
export function brush(lab) {
  const { doc, words } = lab;
  const paintable = lab.plot.gestures.paintable;
  return html`
    <div class="painting" lang=${words.lang(lab.theme)}>
      ${paintable ? html`<div class="segmented" role="group" aria-label=${words.say("tool", "Tool")}>${toolButtons(lab)}</div>` : nothing}
      <div class="buttons edits">
        ${button(words.say("undo", "Undo"), () => doc.undo(), { icon: "undo", bare: true, off: !doc.canUndo })}
        ${button(words.say("redo", "Redo"), () => doc.redo(), { icon: "redo", bare: true, off: !doc.canRedo })} ${clearButton(lab)}
        ${lab.shows("known") ? labelButton(lab) : nothing}
      </div>
      ${paintable ? html`<details class="folded-shape"><summary>${words.say("brush_shape", "Brush shape")}</summary>${shape(lab)}</details>` : whyNoBrush(lab)}
    </div>
  `;
}
