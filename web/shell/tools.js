/** The whole lab's strip of tools beside the plot. The brush's shape and the view's switches unfold from it. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { button } from "../kit/widgets.js";
import { clearButton, labelButton, shape, toolButtons, whyNoBrush } from "./brush.js";
import { fold } from "./fold.js";
import { viewButtons } from "./stage.js";

/**
 * @param {Lab} lab
 * @param {unknown} switches What the plot can show.
 */
export function tools(lab, switches) {
  const { doc } = lab;
  const { paintable, showsPoints } = lab.plot.gestures;
  const sheet = html`
    ${paintable ? html`<section><h2>Brush shape</h2>${shape(lab)}</section>` : whyNoBrush(lab)}
    <section><div class="heading"><h2>View</h2>${showsPoints ? viewButtons(lab) : nothing}</div>${switches}</section>
    <div class="buttons">${showsPoints ? labelButton(lab) : nothing} ${button("Redo", () => doc.redo(), { icon: "redo", off: !doc.canRedo })}</div>
  `;
  // Undo comes last, so that nothing moves when there is first something to undo.
  return html`
    <div class="tools" role="group" aria-label="Plot">
      ${paintable ? toolButtons(lab) : nothing} ${fold("Tools", "sliders", "more-tools", sheet)} ${clearButton(lab, "clear")}
      ${doc.canUndo || doc.canRedo ? button("Undo", () => doc.undo(), { icon: "undo", off: !doc.canUndo }) : nothing}
    </div>
  `;
}
