/** What came of Run or Check, in words. */
/** @import {Finding} from "../../transport/code-replies.js" */
/** @import {CodeRunner} from "./code-runner.js" */
/** @import {Outcome} from "./code-work.js" */
/** @import {FamilyRunner} from "./family-runner.js" */
import { html, nothing } from "lit-html";
import { progress } from "../../kit/widgets.js";
import { OWN } from "../../state/own-family.js";
import { choiceOf, isChain } from "../../state/settings.js";
import { exerciseOf } from "./exercises.js";

const SIGNS = {
  pass: { label: "Passed", path: "M5 10.5 8.5 14 15 6.5" },
  fail: { label: "Failed", path: "M6 6l8 8M14 6l-8 8" },
  note: { label: "Note", path: "M10 5v6M10 14.5h.01" },
};

const AFTER_STOP = {
  restored: "The library's run from before you pressed Run is back.",
  restarted: "The library begins again from this run's start.",
};

/** @param {string} words With code between backticks. */
export const prose = (words) => words.split("`").map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));

/**
 * The line that the editor should mark.
 * @param {Outcome} outcome
 */
export const blamedLine = ({ fault, findings }) =>
  fault?.line ?? findings?.find(({ verdict }) => verdict === "fail")?.line ?? 0;

/**
 * @param {Finding} finding
 * @param {((line: number) => void) | null} goTo Null once the lines have moved.
 */
function entry({ title, verdict, detail, line }, goTo) {
  const { label, path } = SIGNS[verdict];
  const place =
    line && goTo ? html` <button type="button" class="link" @click=${() => goTo(line)}>line ${line}</button>` : "";
  return html`
    <li data-verdict=${verdict}>
      <svg class="icon" viewBox="0 0 20 20" role="img" aria-label=${label}><path d=${path} /></svg>
      <div>${title ? html`<p class="title"><b>${title}</b>${place}</p>` : nothing}<p>${detail}</p></div>
    </li>
  `;
}

/** @param {CodeRunner} codeRunner */
function driving({ lab, driving }) {
  const { doc } = lab;
  if (!driving) return nothing;
  let start = html`It has no <code>initialize</code>, so it begins from the figure's start.`;
  if (isChain(doc.settings)) start = html`It begins from the figure's start.`;
  if (driving.driver.drawsStarts) {
    const draw = html`<button type="button" class="link" @click=${() => doc.restart()}>Draw one with initialize</button>`;
    start = doc.pinned
      ? html`It begins from the start that was placed there. ${draw}`
      : html`Your <code>initialize</code> drew the start, and Restart draws another.`;
  }
  return html`<p><b>Your code drives the figure.</b> ${start}</p>`;
}

/** @param {FamilyRunner} runner */
function fitted({ lab: { doc, run }, fitting }) {
  if (!fitting) return nothing;
  const isDrawn = !run.densities || run.densities.curves.length || run.densities.surfaces;
  const picture = isDrawn
    ? "Why it works, Restarts and Choose k now use it too."
    : "Its shape cannot be drawn on two of these columns, so a number marks each component.";
  return html`<p><b>The figure's family is your ${choiceOf("family", doc.settings).label}.</b> ${picture}</p>`;
}

/** @param {import("./code-store.js").CodeFile} file Returns the verdicts for a pass and for a failure. */
function verdicts({ exercise, family }) {
  if (exercise && exerciseOf(exercise)?.hint) return ["Solved.", "Not yet."];
  return family === OWN ? ["EM can fit this family.", "Not yet."] : ["This is exact EM.", "This is not exact EM."];
}

/**
 * @param {CodeRunner | FamilyRunner} codeRunner
 * @param {Outcome} outcome
 */
function headline(codeRunner, { kind, pending, stopped, figure, fault, findings }) {
  const { loading, slow } = codeRunner.python;
  if (pending && loading) {
    return html`<p class="loading">${loading.label} ${progress(loading.label, loading.progress)}</p>
      <p class="muted">Your code gets a Python of its own, cut off from this page.</p>`;
  }
  if (slow && !stopped)
    return html`<p><b>Still running.</b> If that is an endless loop, press Stop. Your code and points are kept.</p>`;
  if (pending) return html`<p>${kind === "run" ? "Starting…" : "Checking…"}</p>`;
  if (fault) return nothing;
  if (stopped) return html`<p><b>Stopped.</b> ${figure && AFTER_STOP[figure]} Your code is kept.</p>`;
  if (!findings) return "fitting" in codeRunner ? fitted(codeRunner) : driving(codeRunner);
  const failed = findings.some(({ verdict }) => verdict === "fail");
  const words = verdicts(codeRunner.store.file);
  return html`<p class="verdict" data-verdict=${failed ? "fail" : "pass"}>${words[Number(failed)]}</p>`;
}

/**
 * @param {CodeRunner | FamilyRunner} codeRunner
 * @param {string} source The text on show.
 * @param {(line: number) => void} goTo
 */
export function report(codeRunner, source, goTo) {
  const { outcome } = codeRunner;
  if (!outcome) return nothing;
  const { fault, findings = [], remarks = [] } = outcome;
  const fresh = outcome.source === source;
  const failures = findings.filter(({ verdict }) => verdict === "fail");
  /** @type {Finding[]} */
  const entries = [
    ...failures,
    ...findings.filter(({ verdict }) => verdict !== "fail"),
    ...remarks.map((detail) => /** @type {const} */ ({ title: "", verdict: "note", detail, line: null })),
  ];
  const list = (/** @type {Finding[]} */ items) =>
    items.length ? html`<ul>${items.map((item) => entry(item, fresh ? goTo : null))}</ul>` : nothing;
  const error = fault && list([{ title: "Error", verdict: "fail", detail: fault.message, line: fault.line ?? null }]);
  return html`
    <div class="report">
      ${fresh ? nothing : html`<p class="muted">This is about the code as it was when you pressed ${outcome.kind === "run" ? "Run" : "Check"}.</p>`}
      ${headline(codeRunner, outcome)} ${error ? html`<div role="alert">${error}</div>` : nothing} ${list(entries)}
    </div>
  `;
}
