/** What the studies' tabs have in common: starting and stopping, saying why there are no results, and the plot. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Schedule, Study} from "./schedule.js" */
import { html, nothing } from "lit-html";
import { roundStep } from "../../plot/histogram.js";
import { plural } from "../../state/format.js";
import { button, progress } from "../widgets.js";

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 7.5) return "a few seconds";
  const [length, unit] = seconds < 45 ? [1, "second"] : seconds < 2700 ? [60, "minute"] : [3600, "hour"];
  return `roughly ${plural(roundStep(seconds / length), unit)}`;
}

/**
 * The progress, and one button that stops or starts the work. It stays in place, so the keyboard keeps its own.
 * @param {Schedule<any>} job
 * @param {string} name Of the work.
 */
export function jobControls(job, name) {
  const { going } = job;
  const { unfinished, begun, possible, share } = /** @type {Study} */ (job.wanted);
  const idle = job.task.error ? "Retry" : !unfinished ? "Done" : begun ? "Continue" : "Run";
  const off = !unfinished || !possible;
  const press = () => (going ? job.stop() : job.start());
  return html`
    <div class="job" ?data-done=${!unfinished}>
      ${progress(name, share)} ${button(going ? "Stop" : idle, press, { kind: going ? "" : unfinished ? "primary" : "quiet", off })}
    </div>
  `;
}

/**
 * Why the results are missing, out of date or incomplete; or "" if nothing needs saying.
 * @param {Schedule<any>} job
 */
export function statusText(job) {
  const { possible, begun, unfinished, seconds, data } = /** @type {Study} */ (job.wanted);
  if (!possible) return "There are too few points to fit. Paint some, or pick an example.";
  const { error } = job.task;
  if (error) return job.lab.run.problem ? "There is no run to study yet. The plot says why." : error.message;
  const changed = job.stale ? "Out of date: the points or settings have changed. " : "";
  if (job.going)
    return begun ? "" : `${changed}${job.lab.transport.state.stage === "ready" ? "Working…" : "Waiting for Python…"}`;
  if (!unfinished) return "";
  if (begun) return `Stopped. The rest takes ${duration(seconds)}.`;
  const cost = `On ${plural(data.n, "point")} this takes ${duration(seconds)}.`;
  return `${changed}${cost} Press Run: results show as they come, and you can stop at any time.`;
}

/**
 * The excuse, laid over results that are missing or out of date.
 * @param {Schedule<any>} job
 */
export function overlay(job) {
  const words = job.wanted.begun ? "" : statusText(job);
  return words ? html`<div class="veil"><p role=${job.task.error ? "alert" : nothing}>${words}</p></div>` : nothing;
}

/**
 * @template T
 * @param {string} label
 * @param {[T, string][]} choices Each value with its name.
 * @param {T} value
 * @param {(value: T) => void} change
 */
export const segments = (label, choices, value, change) => html`
  <div class="segmented" role="group" aria-label=${label}>
    ${choices.map(
      ([it, name]) =>
        html`<button type="button" class="button" aria-pressed=${it === value} @click=${() => change(it)}>${name}</button>`,
    )}
  </div>
`;

/**
 * Scrolls to the plot, unless nearly all of it is in view.
 * @param {Lab} lab
 */
export function revealPlot(lab) {
  const { top, bottom, height } = lab.plot.element.getBoundingClientRect();
  if (Math.min(bottom, innerHeight) - Math.max(top, 0) > 0.85 * Math.min(height, innerHeight)) return;
  lab.scrollTo(lab.plot.element);
}
