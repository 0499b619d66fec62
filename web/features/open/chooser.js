/** The Open dialog's first face: choose, drop, paste or type. */
/** @import Open from "./open.js" */

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { picksOf } from "../../kit/table-file.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { button, inputOf } from "../../kit/widgets.js";
import { plural } from "../../state/format.js";
import { LIMITS } from "../../state/limits.js";
import { counted } from "../../state/numerals.js";
import { siteUrl } from "../../transport/assets.js";
import { keepSwitch, keepTable } from "./recent-work.js";
import { readSymbols, seriesOf } from "./symbols.js";

/** A lab with no site is in a notebook, whose Python may run on another computer. */
const DESTINATION = siteUrl ? "It never leaves this browser." : "It goes only to this notebook's kernel.";
const EXAMPLE = "height, weight\n172, 68.5\n158, 54.0\n181, 80.2";
/** A longer paste is read at once: a text box takes seconds to lay it out. */
const LONGEST_PASTE = 200_000;

const PICTURE = html`
  <svg viewBox="0 0 116 44" aria-hidden="true">
    <rect x="1" y="5" width="40" height="34" rx="4" />
    <path d="M1 14h40M1 22.3h40M1 30.7h40M21 5v34M51 22h14m-4-4 4 4-4 4" />
    <ellipse class="first" cx="85" cy="29" rx="12" ry="7.5" transform="rotate(-28 85 29)" />
    <ellipse class="second" cx="104" cy="13" rx="10" ry="7" transform="rotate(22 104 13)" />
    <path class="first dots" d="M80 32h0M85 27h0M87 32h0M91 26h0" />
    <path class="second dots" d="M100 11h0M105 15h0M108 12h0" />
  </svg>
`;

/** @param {Open} dialog */
function onThePlot(dialog) {
  const { lab } = dialog;
  const { data } = lab.doc;
  const picks = picksOf.get(data);
  const keepable = data.imported && lab.autosave;
  if (!(picks || keepable) || dialog.task.working) return nothing;
  return html`
    <div class="current note plain">
      <p><b>${data.name || "A table"}</b> <span class="muted">is on the plot, with ${plural(data.d, "column")}.</span></p>
      ${picks ? button("Change columns", () => dialog.revisit(picks)) : nothing}
      ${keepable ? keepSwitch(!keepable.tabOnly, (kept) => keepTable(lab, kept)) : nothing}
    </div>
  `;
}

/** @param {Open} dialog */
function dropZone(dialog) {
  const { lab, task } = dialog;
  const input = () => /** @type {HTMLInputElement} */ (lab.shadow.querySelector(".open [type=file]"));
  // The dialog may have been closed while the system's file chooser was open.
  const chosen = (/** @type {Event} */ event) => {
    const file = inputOf(event).files?.[0];
    if (file) lab.showDialog("open", file);
    // Otherwise the same file, once mended, could not be chosen again.
    inputOf(event).value = "";
  };
  const hover = (/** @type {boolean} */ dragging) => () => {
    dialog.dragging = dragging;
    lab.refresh();
  };
  const busy = task.working;
  return html`
    <div class="choose" ?data-dragging=${dialog.dragging} @dragover=${hover(true)} @dragleave=${hover(false)} @drop=${hover(false)}>
      ${PICTURE}
      <p class="lead">${busy ? (dialog.picks?.file.name ?? "Opening") : "Drop a table, a picture, a saved scene or a model here"}</p>
      ${button(busy ? "Cancel" : "Choose a file", () => (busy ? dialog.reset() : input().click()), { kind: busy ? "" : "primary" })}
      <p class="muted small">
        ${busy ? progressOf(task, "Reading") : `CSV, TSV or plain text, up to ${counted(LIMITS.rows)} rows. ${DESTINATION}`}
      </p>
      <input type="file" hidden @change=${chosen} />
    </div>
  `;
}

/** @param {Open} dialog Says how the typed text would be read as symbols, before it is. */
function symbolsOffer(dialog) {
  const symbols = readSymbols(dialog.typed);
  if (!symbols) return html`<p class="muted small">Symbols in order, such as HHTHT, make a series.</p>`;
  const { sequences, levels } = symbols;
  const apart = sequences.length > 1 ? ` in ${plural(sequences.length, "sequence")}` : "";
  const open = () => dialog.open(seriesOf(symbols), "your symbols");
  return html`
    <p class="muted small">${plural(sequences.flat().length, "step")}${apart}, with the symbols ${levels.join(", ")}.</p>
    ${button("Read as a series", open, { help: "An empty line begins a new sequence, and ? is a step with no value." })}
  `;
}

/** @param {Open} dialog */
function typing(dialog) {
  const read = (/** @type {string} */ text) => dialog.take(new File([text], "pasted text"));
  const blank = !dialog.typed.trim();
  const typed = (/** @type {Event} */ event) => {
    dialog.typed = inputOf(event).value;
    dialog.lab.refresh();
  };
  const pasted = (/** @type {ClipboardEvent} */ event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length > LONGEST_PASTE) {
      event.preventDefault();
      read(text);
    } else if (text.trim()) {
      // The page would take the picture that a spreadsheet puts beside its cells for a file.
      event.stopPropagation();
    }
  };
  return html`
    <div class="typing">
      <label for="typed-rows">Or paste or type rows</label>
      <textarea id="typed-rows" rows="4" wrap="off" spellcheck="false" autocapitalize="off" placeholder=${EXAMPLE}
        .value=${live(dialog.typed)} @input=${typed} @paste=${pasted}></textarea>
      <div class="buttons">
        ${symbolsOffer(dialog)} ${button("Read these rows", () => read(dialog.typed), { off: blank })}
      </div>
    </div>
  `;
}

/** @param {Open} dialog */
export const chooser = (dialog) => html`
  <div class="open">
    ${failureOf(dialog.task)}
    ${onThePlot(dialog)} ${dropZone(dialog)} ${typing(dialog)} ${dialog.recentWork.render()}
  </div>
`;
