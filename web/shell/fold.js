/** A button that unfolds a sheet of further controls over the page, so that nothing else moves. */
/** @import {IconName} from "../kit/icons.js" */
import { html } from "lit-html";
import { icon } from "../kit/icons.js";

/**
 * @param {string} label
 * @param {IconName} name
 * @param {string} kind Its class, by which the styles place the sheet.
 * @param {unknown} contents
 */
export const fold = (label, name, kind, contents) => html`
  <details class="fold ${kind}">
    <summary class="button quiet" title=${label}>${icon(name)}<span>${label}</span></summary>
    <div class="sheet">${contents}</div>
  </details>
`;

/** @param {Element | null} details Closed, with the focus on its button. */
export function closeFold(details) {
  details?.removeAttribute("open");
  details?.querySelector("summary")?.focus();
}

/**
 * A sheet closes on Escape, and when something else is pressed or focused. The plot does not count for the tools'
 * sheet, so that a brush can be shaped and tried in turn.
 * @param {HTMLElement} root
 */
export function dismissFolds(root) {
  const unfolded = () => root.querySelectorAll(".fold[open]");
  const leave = (/** @type {Event} */ event) => {
    const path = event.composedPath();
    for (const details of unfolded()) {
      const own = details.closest(".centre") ?? details;
      if (!path.includes(own)) details.removeAttribute("open");
    }
  };
  root.addEventListener("click", leave, { capture: true });
  root.addEventListener("focusin", leave);
  root.addEventListener("keydown", (event) => {
    if (event.key === "Escape") unfolded().forEach(closeFold);
  });
}
