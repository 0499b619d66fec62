/** The guided path: a strip above the plot that says what to try next, and rings the control to do it with. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Advice} from "./steps.js" */
import { html, nothing } from "lit-html";
import ring from "../../kit/styles/ring.css";
import { button } from "../../kit/widgets.js";
import styles from "./guide.css";
import { STEPS } from "./steps.js";

export default class Guide {
  /** It is kept while the guide is closed, so that the user comes back to the same step. */
  #index = 0;
  /** @type {(() => Advice) | undefined} */
  #advise;
  /** @type {Advice | undefined} */
  #advice;
  /** @type {Element | null} */
  #ringed = null;
  #takeFocus = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(ring);
    lab.adopt(styles);
  }

  show() {
    this.#takeFocus = true;
  }

  hide() {
    this.#ring(null);
    if (!this.#advice?.done) this.#advise = undefined;
  }

  render() {
    const step = STEPS[this.#index];
    this.#advise ??= step.begin(this.lab);
    // A step that is done stays done, whatever the user tries next.
    if (!this.#advice?.done) this.#advice = this.#advise();
    const { says, keys, offer, done } = this.#advice;
    const last = this.#index === STEPS.length - 1;
    const accept = () => {
      offer?.run();
      this.#takeFocus = true;
    };
    const next = () => {
      this.#go(last ? 0 : this.#index + 1);
      if (last) this.#close();
    };
    return html`
      <section class="guide" aria-label="Guide" tabindex="-1" ?data-done=${done}>
        <h2><span class="count">${done ? html`✓<span class="unseen"> Done:</span>` : `${this.#index + 1}/${STEPS.length}`}</span> ${step.title}</h2>
        <p aria-live="polite">
          ${says} ${keys ? html`<span class="by-key muted">${keys}</span>` : nothing}
          ${offer ? html`<button type="button" class="link" @click=${accept}>${offer.label}</button>` : nothing}
        </p>
        <div class="buttons">
          ${button("Previous", () => this.#go(this.#index - 1), { icon: "previous", bare: true, kind: "quiet", off: !this.#index })}
          ${button(last ? "Finish" : "Next", next, { kind: done ? "onward primary" : "onward" })}
          ${button("Close the guide", () => this.#close(), { icon: "close", bare: true, kind: "quiet" })}
        </div>
      </section>
    `;
  }

  drawn() {
    const { root } = this.lab;
    const target = this.#advice?.target;
    this.#ring(target ? root.querySelector(target) : null);
    if (this.#takeFocus) /** @type {HTMLElement | null} */ (root.querySelector(".guide"))?.focus();
    this.#takeFocus = false;
  }

  /** @param {number} index */
  #go(index) {
    [this.#index, this.#advise, this.#advice] = [index, undefined, undefined];
    // On a phone an open sheet would hide what the next step is about.
    this.lab.root.querySelector(".fold[open]")?.removeAttribute("open");
    this.lab.refresh();
  }

  #close() {
    this.lab.showGuide(false);
    this.lab.shadow.getElementById("guide-button")?.focus({ preventScroll: true });
  }

  /** @param {Element | null} element */
  #ring(element) {
    if (element === this.#ringed) return;
    this.#ringed?.removeAttribute("data-ringed");
    element?.setAttribute("data-ringed", "");
    this.#ringed = element;
  }
}
