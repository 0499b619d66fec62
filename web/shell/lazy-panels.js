/** Shows one of several panels that are fetched on demand. The tabs use one of these, and the dialogs another. */
/** @import {Lab} from "./lab.js" */
/** @import {Listing, Panel} from "./catalogue.js" */

import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { Task } from "../kit/task.js";
import { failureOf } from "../kit/task-view.js";
import { fetchScript } from "../state/fetch-script.js";

export class LazyPanels {
  /** @type {Map<Listing, Task<Panel>>} */
  #tasks = new Map();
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
    const task = listing && this.#fetch(listing);
    const panel = task?.value ?? undefined;
    if (panel !== this.#shown?.panel || payload !== this.#shown?.payload) this.hide();
    if (!task) return nothing;
    if (!panel) return task.error ? failureOf(task) : html`<p class="muted">Loading…</p>`;
    if (!this.#shown) {
      this.#shown = { panel, payload };
      panel.show?.(payload);
    }
    const body = keyed(panel, panel.render());
    // The build confines a feature's styles to this wrapper, and keeps the shell's out of it.
    return listing.feature ? html`<div data-feature=${listing.feature}>${body}</div>` : body;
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
  #fetch(listing) {
    const task = this.#tasks.get(listing) ?? new Task(this.lab);
    this.#tasks.set(listing, task);
    if (!task.value && listing.canWait?.(this.lab)) return task;
    task.follow([], async () => new (await fetchScript(listing.load)).default(this.lab));
    return task;
  }
}
