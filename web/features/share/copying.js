/** Text to copy, with its button. Where the clipboard is refused, the text is selected for the user to copy. */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { button } from "../../kit/widgets.js";

export class Copier {
  /** @type {{text: string, words: string} | null} */
  #outcome = null;

  /**
   * @param {Lab} lab
   * @param {string} name What is copied, in lower case.
   */
  constructor(lab, name) {
    this.lab = lab;
    this.name = name;
  }

  /**
   * @param {string} label
   * @param {string} text Empty while there is nothing to copy.
   */
  field(label, text) {
    const selectAll = (/** @type {Event} */ event) => /** @type {HTMLTextAreaElement} */ (event.target).select();
    return html`<textarea readonly rows="1" spellcheck="false" id="copy-${this.name}" aria-label=${label} .value=${text}
      @focus=${selectAll}></textarea>`;
  }

  /** @param {string} text */
  button(text, kind = "") {
    return button(`Copy ${this.name}`, () => this.#copy(text), { kind, off: !text });
  }

  /** @param {string} text */
  status(text) {
    return html`<span class="copied" role="status">${this.#outcome?.text === text ? this.#outcome.words : ""}</span>`;
  }

  forget() {
    this.#outcome = null;
  }

  /** @param {string} text */
  async #copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      this.#outcome = { text, words: "Copied." };
    } catch {
      const field = /** @type {HTMLTextAreaElement | null} */ (this.lab.shadow.getElementById(`copy-${this.name}`));
      field?.focus();
      field?.select();
      this.#outcome = { text, words: "Selected. Copy it with Ctrl+C, ⌘C or a long press." };
    }
    this.lab.refresh();
  }
}
