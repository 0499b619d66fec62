/** The fold of the Export dialog in which the iterations of a strip are chosen. */
/** @import {Lab} from "../../shell/lab.js" */

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { Capture } from "../../kit/capture/capture.js";
import { PixelSheet } from "../../kit/sheets.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { inputOf } from "../../kit/widgets.js";
import { readIterations, suggestIterations } from "../../state/iterations.js";
import { drawStrip, layOutStrip } from "./strip.js";

export class StripChooser {
  #open = false;
  /** @type {string | null} Until something is typed, the choice follows the run. */
  #typed = null;
  /** @type {Task<HTMLCanvasElement>} */
  #preview;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.#preview = new Task(lab);
  }

  /** Gives back the preview's pixels, and keeps the choice. */
  hide() {
    this.#preview.clear();
  }

  /**
   * @param {boolean} fitted Whether there is a run, and it stands still.
   * @param {(iterations: number[]) => unknown} offer The buttons that save these, of which there may be none.
   */
  render(fitted, offer) {
    const { lab } = this;
    const span = /** @type {const} */ ([lab.run.first, lab.run.latest?.iteration ?? lab.run.first]);
    const text = this.#typed ?? suggestIterations(...span).join(", ");
    let [iterations, refusal] = [/** @type {number[]} */ ([]), ""];
    try {
      if (fitted) iterations = readIterations(text, ...span);
    } catch (error) {
      refusal = /** @type {Error} */ (error).message;
    }
    if (this.#open && iterations.length)
      this.#preview.follow([String(iterations), lab.run.history, lab.theme], () => this.#draw(iterations));
    const toggled = (/** @type {Event} */ event) => {
      this.#open = /** @type {HTMLDetailsElement} */ (event.currentTarget).open;
      lab.refresh();
    };
    const typed = (/** @type {Event} */ event) => {
      this.#typed = inputOf(event).value;
      lab.refresh();
    };
    return html`
      <details class="strip" ?open=${this.#open} @toggle=${toggled}>
        <summary>Several iterations side by side</summary>
        <div class="choice">
          <div>
            <label class="field">
              <span>Iterations</span>
              <input type="text" autocomplete="off" spellcheck="false" aria-describedby="strip-refusal"
                aria-invalid=${refusal ? "true" : nothing} .value=${live(text)} @input=${typed} />
            </label>
            <p id="strip-refusal" class="small" role="status">${refusal || failureOf(this.#preview)}</p>
          </div>
          ${offer(iterations)}
        </div>
        <div class="preview" ?data-stale=${!iterations.length}>${this.#preview.value}</div>
      </details>
    `;
  }

  /** @param {number[]} iterations */
  async #draw(iterations) {
    const capture = new Capture(this.lab);
    const { size } = layOutStrip(capture, iterations.length);
    const sheet = new PixelSheet({ ...size, zoom: 1 }, capture.theme);
    await drawStrip(sheet, capture, iterations);
    sheet.canvas.setAttribute("role", "img");
    sheet.canvas.setAttribute("aria-label", `Preview of iterations ${iterations.join(", ")}`);
    return sheet.canvas;
  }
}
