/** In the whole lab, offers each dialog where its task arises. The catalogue's `task` says which dialogs those are. */
/** @import {Listing} from "./catalogue.js" */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { button } from "../kit/widgets.js";
import { DIALOGS } from "./catalogue.js";
import { closeFold, fold } from "./fold.js";

/** @type {(lab: Lab, task: Listing["task"]) => unknown[]} */
const openers = (lab, task) =>
  Object.entries(DIALOGS)
    .filter(([, listing]) => listing.task === task)
    .map(([id, { label }]) => button(label, () => lab.showDialog(id), { kind: "quiet" }));

/** @type {(lab: Lab) => boolean} */
const offersTools = (lab) => lab.shows("full") && !lab.presenting && !lab.run.problem;

/** @param {Lab} lab The row under the parameters. The first screen has controls enough, so it comes with the first action. */
export function parameterTools(lab) {
  const begun = lab.doc.canUndo || lab.tab || lab.run.latest?.iteration;
  if (!offersTools(lab) || !begun) return nothing;
  return html`<div class="parameter-tools">${openers(lab, "parameters")}</div>`;
}

/** @param {Lab} lab The menu beside the status. It keeps its room at earlier iterations, so that the scrubber stays still. */
export function judgingTools(lab) {
  const { latest, ended } = lab.run;
  if (!offersTools(lab) || !latest || ["running", "collapsed"].includes(latest.state.status)) return nothing;
  const chosen = (/** @type {Event} */ event) => closeFold(/** @type {Element} */ (event.target).closest("details"));
  const menu = html`<div class="menu" @click=${chosen}>${openers(lab, "judging")}</div>`;
  return html`<div class="judging" ?data-idle=${!ended}>${fold("Judge the fit", "magnify", "", menu)}</div>`;
}
