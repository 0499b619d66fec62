/** While the user's code drives the figure, a panel whose numbers do not come from that code says so. */
/** @import {Lab} from "../shell/lab.js" */
import { html, nothing } from "lit-html";

/**
 * @param {Pick<Lab, "doc">} lab
 * @param {string} subject What the library makes, with its verb, such as "These runs use".
 * @param {string} [consequence] A sentence on what follows from that.
 */
export function libraryNote({ doc }, subject, consequence = "") {
  if (!doc.driver) return nothing;
  return html`<p class="note" role="note"><b>${subject} the library's steps, not your code.</b> ${consequence}</p>`;
}
