/** What the plot shows, in a sentence, and whose data they are. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { familyOf, hasColumnFamilies, hasRowTrials } from "../state/families.js";
import { pointCount } from "../state/format.js";
import { captionOf, loadCaption, PRESETS } from "../state/presets.js";
import { refusesGaps } from "../state/settings.js";
import { panelUnderPlot } from "./catalogue.js";
import { colourWords } from "./display.js";

/** @param {Lab} lab */
function gapWords({ doc: { data, settings }, view }) {
  if (!data.gaps.length || refusesGaps(data, settings)) return null;
  // A row with a gap says nothing of the lines.
  const isRegression = familyOf(settings).conditional && !hasRowTrials(settings);
  const kept = settings.missing === "keep" && !isRegression;
  if (view.plane) return kept ? "A ring is where EM expects a row that lacks a value." : null;
  return `A line is a row that lacks a value${kept ? ", and a ring is where EM expects it" : ". This fit leaves them out"}.`;
}

/** @param {Lab} lab */
function advice(lab) {
  const { gestures } = lab.plot;
  if (lab.doc.data.order && lab.doc.data.gaps.length) return "A grey column is a step with no value.";
  const drag = `${gestures.tool === "move" ? "Drag" : "With Move, drag"} a component's number to set a start.`;
  return gestures.drawing.about ?? gapWords(lab) ?? drag;
}

/**
 * @param {Lab} lab
 * @param {string} verdict The fit's score against the truth, which takes the place of any caption but the author's.
 */
export function caption(lab, verdict) {
  const { data, intactPreset, caption: own } = lab.doc;
  if (own.trim()) {
    const text = html`<span lang=${lab.theme.lang || nothing}>${own}</span>`;
    return html`<p class="caption own">${text} ${verdict || colourWords(lab)?.[0]} <small>${data.credit}</small></p>`;
  }
  if (!lab.shows("presets", "display")) {
    // A scatter plot has room for the credit at its top, unless profiles stand beside it.
    const { backdrop } = lab.plot.gestures.drawing;
    const under = !!backdrop || panelUnderPlot(lab) || data.photo || hasColumnFamilies(lab.doc.settings);
    return data.credit ? html`<p class=${under ? "credit-under" : "credit"}>${data.credit}</p>` : nothing;
  }
  loadCaption(intactPreset)?.then(() => lab.refresh());
  const title = PRESETS.find(({ id }) => id === intactPreset)?.title ?? (data.name || "Your points");
  const story = captionOf(lab.doc) || `${pointCount(data)}. ${data.credit || !data.n ? "" : advice(lab)}`;
  const [heading, words] = colourWords(lab) ?? [verdict ? "" : `${title}.`, story];
  return html`<p class="caption"><b>${heading}</b> ${verdict || html`${words} <small>${data.credit}</small>`}</p>`;
}
