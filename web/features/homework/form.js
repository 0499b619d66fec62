/** The frame that both dialogs put around a typed table. */
/** @import {Task} from "../../kit/task.js" */
/** @import {TypedTable} from "./table.js" */

import { html, nothing } from "lit-html";
import { demandOf } from "../../kit/number-input.js";
import { failureOf, progressOf } from "../../kit/task-view.js";

/**
 * @param {unknown} above
 * @param {TypedTable} table
 * @param {Task} task
 * @param {string} action The button, which Enter presses too.
 * @param {() => void} submit
 */
export function typedForm(above, table, task, action, submit) {
  const { lab } = table;
  /** @type {HTMLInputElement | null} */
  const refused = lab.root.querySelector('.typed input[type="number"][aria-invalid]');
  const error = refused ? demandOf(refused) : table.fault?.message;
  const typing = (/** @type {Event} */ event) => {
    if (event.target !== refused) return;
    refused?.removeAttribute("aria-invalid");
    lab.refresh();
  };
  const submitted = (/** @type {Event} */ event) => {
    event.preventDefault();
    const outOfRange = /** @type {HTMLFormElement} */ (event.target).querySelector("input:invalid");
    if (!(outOfRange instanceof HTMLElement)) return submit();
    outOfRange.setAttribute("aria-invalid", "true");
    outOfRange.focus();
    lab.refresh();
  };
  return html`
    <form class="typed" novalidate @input=${typing} @submit=${submitted}>
      ${above} ${table.render()}
      <div class="end">
        ${error ? html`<p class="note refusal" role="alert">${error}</p>` : failureOf(task)} ${task.working ? progressOf(task, "Working") : nothing}
        <button class="button primary">${action}</button>
      </div>
    </form>
  `;
}
