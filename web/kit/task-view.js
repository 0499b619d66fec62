/** How a task shows its progress and its failure. */
/** @import {Task} from "./task.js" */
import { html, nothing } from "lit-html";
import { button, progress } from "./widgets.js";

/**
 * @param {Task<any>} task
 * @param {string} otherwise The words for work that has reported nothing yet.
 */
export function progressOf(task, otherwise) {
  const python = task.lab.transport.state;
  const { label, progress: share } =
    python.stage === "loading" ? python : { label: task.label || otherwise, progress: task.share };
  return html`<span class="under-way"><span class="muted">${label}…</span>${progress(label, share)}</span>`;
}

/**
 * Says why the work failed, and offers Retry unless Python refused the input.
 * @param {Pick<Task<any>, "lab" | "error" | "retry">} task
 */
export function failureOf(task) {
  const { error } = task;
  if (!error) return nothing;
  const retry = error.code === "input" ? nothing : button("Retry", () => task.retry());
  return html`<span class="note refusal"><span role="alert">${error.message}</span>${retry}</span>`;
}
