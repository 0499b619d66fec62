/** Shows one of several panels that are fetched on demand. The tabs use one of these, and the dialogs another. */
/** @import {Lab} from "./lab.js" */
/** @import {Listing, Panel} from "./catalogue.js" */
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";

export class LazyPanels {
  /** @type {Map<Listing, Panel | "loading" | "failed">} */
  #panels = new Map();
  /** @type {{panel: Panel, payload: unknown} | null} */
  #shown = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /**
   * @param {Listing | undefined} listing
   * @param {unknown} [payload]
   */
  render(listing, payload) {
    if (listing && !this.#panels.has(listing)) this.#load(listing);
    const panel = listing && this.#panels.get(listing);
    if (panel !== this.#shown?.panel || payload !== this.#shown?.payload) this.hide();
    if (!panel) return nothing;
    if (panel === "loading") return html`<p class="muted">Loading…</p>`;
    if (panel === "failed") {
      return html`<p role="alert">This part could not be fetched. Check the connection, then reload the page.</p>`;
    }
    if (!this.#shown) {
      this.#shown = { panel, payload };
      panel.show?.(payload);
    }
    return keyed(panel, panel.render());
  }

  /** Whether the panel that was last asked for has arrived. */
  get shown() {
    return !!this.#shown;
  }

  drawn() {
    this.#shown?.panel.drawn?.();
  }

  hide() {
    const shown = this.#shown;
    this.#shown = null;
    shown?.panel.hide?.();
  }

  /** @param {Listing} listing */
  async #load(listing) {
    this.#panels.set(listing, "loading");
    const module = await listing.load().catch(() => null);
    this.#panels.set(listing, module ? new module.default(this.lab) : "failed");
    this.lab.refresh();
  }
}
