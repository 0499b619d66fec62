/** The grip between the plot and the tabs of the lab's page. It is dragged, or moved with the arrow keys. */
/** @import {Lab} from "./lab.js" */
import { html } from "lit-html";
import styles from "./divider.css";

/** The tools beside the plot need this height. */
const LEAST_PLOT = 260;
/** What the header, the transport and the row of tabs take, so that the grip stays within the window. */
const AROUND_PLOT = 190;
const KEY_STEP = 20;

export default class Divider {
  /** @type {number | null} The plot's height as the user chose it. With none, it depends on the tab. */
  #chosen = null;
  /** @type {{y: number, height: number} | null} Where the drag began. */
  #grabbed = null;
  #resizing = new ResizeObserver(() => this.#tellHeight());

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  show() {
    this.#resizing.observe(this.lab.plot.element);
  }

  hide() {
    this.#resizing.disconnect();
    this.#grabbed = null;
    this.#setPlot(null);
  }

  render() {
    return html`
      <div class="divider" role="separator" tabindex="0" aria-label="Height of the plot" aria-valuemin=${LEAST_PLOT}
        title="Drag to share the room between the plot and the tab. Double-click to reset"
        @pointerdown=${(/** @type {PointerEvent} */ event) => this.#grab(event)}
        @pointermove=${(/** @type {PointerEvent} */ event) => this.#drag(event)}
        @lostpointercapture=${() => (this.#grabbed = null)}
        @dblclick=${() => this.#choose(null)}
        @keydown=${(/** @type {KeyboardEvent} */ event) => this.#keydown(event)}></div>
    `;
  }

  drawn() {
    this.#setPlot(this.#chosen);
    if (!this.#grip?.hasAttribute("aria-valuenow")) this.#tellHeight();
  }

  get #grip() {
    return this.lab.root.querySelector(".divider");
  }

  get #height() {
    return Math.round(this.lab.root.querySelector(".centre")?.getBoundingClientRect().height ?? LEAST_PLOT);
  }

  get #most() {
    return Math.max(LEAST_PLOT, innerHeight - AROUND_PLOT);
  }

  /** @param {PointerEvent} event */
  #grab(event) {
    if (event.button !== 0) return;
    this.#grip?.setPointerCapture(event.pointerId);
    this.#grabbed = { y: event.clientY, height: this.#height };
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (this.#grabbed) this.#choose(this.#grabbed.height + event.clientY - this.#grabbed.y);
  }

  /** @param {KeyboardEvent} event */
  #keydown(event) {
    const wanted = {
      ArrowUp: this.#height - KEY_STEP,
      ArrowDown: this.#height + KEY_STEP,
      Home: LEAST_PLOT,
      End: this.#most,
      Enter: null,
    }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    this.#choose(wanted);
  }

  /** @param {number | null} height */
  #choose(height) {
    this.#chosen = height === null ? null : Math.max(LEAST_PLOT, Math.min(this.#most, Math.round(height)));
    this.#setPlot(this.#chosen);
  }

  /** @param {number | null} height */
  #setPlot(height) {
    const frame = /** @type {HTMLElement | null} */ (this.lab.root.querySelector(".frame"));
    frame?.toggleAttribute("data-divided", height !== null);
    frame?.style.setProperty("--chosen-plot", height === null ? null : `${height}px`);
  }

  #tellHeight() {
    this.#grip?.setAttribute("aria-valuenow", String(this.#height));
    this.#grip?.setAttribute("aria-valuemax", String(Math.max(this.#most, this.#height)));
  }
}
