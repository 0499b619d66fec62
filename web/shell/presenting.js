/** Presenting: the lab fills the screen, everything is drawn larger, and a clicker steps the run. */
/** @import {Lab} from "./lab.js" */
import { html } from "lit-html";
import { tabPlayers } from "../kit/tab-players.js";
import { button, select } from "../kit/widgets.js";
import { TABS } from "./catalogue.js";
import styles from "./presenting.css";

/** The lab is laid out on a screen of about this size, and then enlarged to fill the real one. */
const SLIDE = { width: 880, height: 550 };
const BESIDE = [{ value: "", label: "Model" }, ...TABS.map(({ id, label }) => ({ value: id, label }))];

export default class Presenting {
  #listening = new AbortController();
  #takeFocus = false;
  /** Whether the focus was moved with Tab. Only then is Space meant for the control that has it. */
  #tabbed = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  show() {
    const { lab } = this;
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    addEventListener("resize", () => this.#enlarge(), { signal });
    addEventListener("keydown", (event) => this.#keydown(event), { signal, capture: true });
    // Firefox presses a control when Space is let go, even if the key's going down was taken.
    addEventListener("keyup", (event) => this.#playsOn(event) && event.preventDefault(), { signal, capture: true });
    addEventListener("pointerdown", () => (this.#tabbed = false), { signal, capture: true });
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || lab.present(false), { signal });
    lab.root.toggleAttribute("data-presenting", true);
    lab.restyle();
    lab.announce("Presenting. Page Down steps, Page Up goes back, and Escape leaves.");
    this.#takeFocus = true;
    this.#tabbed = false;
  }

  hide() {
    const { lab } = this;
    this.#listening.abort();
    lab.root.removeAttribute("data-presenting");
    lab.plot.magnification = 1;
    lab.restyle();
    lab.plot.canvas.focus({ preventScroll: true });
  }

  render() {
    const { lab } = this;
    return html`
      <div class="header">
        <div class="buttons">
          ${select("Beside the plot", BESIDE, lab.tab, (id) => lab.showTab(id, { scroll: false }))}
          ${button("Examples", () => lab.showDialog("examples"), { kind: "quiet" })}
          ${button("Stop presenting", () => lab.present(false), { icon: "close", bare: true, kind: "quiet" })}
        </div>
      </div>
    `;
  }

  drawn() {
    this.#enlarge();
    if (this.#takeFocus)
      /** @type {HTMLElement | null} */ (this.lab.root.querySelector(".transport .primary"))?.focus();
    this.#takeFocus = false;
  }

  #enlarge() {
    const { plot, root } = this.lab;
    const times = Math.max(1, Math.min(innerWidth / SLIDE.width, innerHeight / SLIDE.height));
    root.style.setProperty("--magnification", String(times));
    if (times !== plot.magnification) this.lab.refresh();
    plot.magnification = times;
  }

  /** @param {KeyboardEvent} event Whether it is a Space that means Play, and not the control that was clicked last. */
  #playsOn(event) {
    const [target] = event.composedPath();
    const typing = target instanceof Element && target.closest("input[type=text], textarea, [contenteditable]");
    return event.key === " " && !this.#tabbed && !typing && !this.lab.dialog;
  }

  /** @param {KeyboardEvent} event A clicker sends its keys to whatever has the focus, so they are taken on the way there. */
  #keydown(event) {
    const { lab } = this;
    const editing = event.composedPath().some((node) => node instanceof HTMLElement && node.isContentEditable);
    const player = tabPlayers.get(lab) ?? lab.player;
    if (event.key === "Tab") this.#tabbed = true;
    if (lab.dialog || editing || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape" && !lab.root.querySelector(".fold[open]") && lab.plot.gestures.mean === null)
      lab.present(false);
    else if (event.key === "PageDown") player.step();
    else if (event.key === "PageUp") player.back();
    else if (!this.#playsOn(event)) return;
    else if (!event.repeat) player.toggle();
    event.preventDefault();
    event.stopPropagation();
  }
}
