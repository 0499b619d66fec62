/** The author's caption, and their names for the clusters. Both become part of the scene. */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { badge, inputOf } from "../../kit/widgets.js";
import { LIMITS } from "../../state/limits.js";
import { namesOf } from "../../state/names.js";

/** @param {Lab} lab */
export function wording(lab) {
  const { doc, theme } = lab;
  const known = namesOf(lab);
  const names = Array.from({ length: doc.settings.k }, (_, j) => known[j] ?? "");
  const field = (/** @type {string} */ name, /** @type {number} */ j) => html`
    <label class="field">
      ${badge(j, theme)}
      <input type="text" aria-label="Name of cluster ${j + 1}" placeholder="Name" maxlength=${LIMITS.nameCharacters}
        .value=${live(name)} @input=${(/** @type {Event} */ event) => doc.setNames(names.with(j, inputOf(event).value))} />
    </label>
  `;
  return html`
    <div class="wording" role="group" aria-label="Caption and names">
      <input type="text" aria-label="Caption" placeholder="A caption, to show with the plot" maxlength=${LIMITS.captionCharacters}
        .value=${live(doc.caption)} @input=${(/** @type {Event} */ event) => doc.setCaption(inputOf(event).value)} />
      ${names.map(field)}
    </div>
  `;
}
