/** Panels that are fetched on demand, each in the wrapper to which the build confines its feature's styles. */
import { html } from "lit-html";
import { LazyPanels } from "./lazy-panels.js";

export class FeaturePanels extends LazyPanels {
  /** @type {LazyPanels["render"]} */
  render(listing, payload) {
    const body = super.render(listing, payload);
    return this.shown && listing?.feature ? html`<div data-feature=${listing.feature}>${body}</div>` : body;
  }
}
