/** A label on the plot for each component that has collapsed. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { badge } from "../kit/widgets.js";
import { placeOf } from "../plot/families/index.js";
import { pictureOf } from "../plot/picture.js";
import { faultWords, isHeld } from "../state/format.js";

const MOST_CALLOUTS = 3;
/** From a mean to its label, and from one label to the next, in the plot's pixels. */
const GAP = 34;

/** @param {Lab} lab */
export function callouts(lab) {
  const { doc, run, view, plot, theme, words } = lab;
  const state = run.problem || view.poster ? undefined : run.entry?.state;
  if (!state?.degenerate.length || !plot.width) return nothing;
  const at = plot.projection;
  const [least, most] = [GAP + 22, plot.height - GAP];
  /** @type {number[]} */
  const taken = [];
  return state.degenerate.slice(0, MOST_CALLOUTS).map((fault) => {
    const [x, y] = placeOf(at, pictureOf(lab), fault.component);
    const heights = [-1.6, 1.2, -2.7, 2.3, -3.8, 3.4, -4.9, 4.5].map(
      (gaps) => Math.max(0, Math.min(plot.height, y)) + gaps * GAP,
    );
    const free = (/** @type {number} */ top) =>
      top >= least && top <= most && taken.every((other) => Math.abs(other - top) >= GAP);
    const top = heights.find(free) ?? least;
    taken.push(top);
    // Shifting it by the same share of its own width as its place has of the plot's keeps it inside.
    const share = Math.max(2, Math.min(98, (100 * x) / plot.width));
    const place = fault.kind === "point" ? "point" : "line";
    const key =
      fault.kind === "empty" ? "empty" : `${isHeld(state, doc.settings) ? "held_on" : "collapsed_onto"}_${place}`;
    return html`
      <div class="callout" .style=${`top: ${top * plot.scale}px; left: ${share}%; translate: ${-share}% -50%`}>
        ${badge(fault.component, theme)}
        <span>${words.say(key, faultWords(fault, state, doc.settings))}</span>
        ${lab.shows("explain") ? html`<button type="button" class="link" @click=${() => lab.showTab("explain")}>${words.say("why", "Why?")}</button>` : nothing}
      </div>
    `;
  });
}
