/** Over the plot: the Label tool's choice of component, and a tag that counts the known labels. */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { icon } from "../../kit/icons.js";
import room from "../../kit/plot-foot.css";
import { badge, button } from "../../kit/widgets.js";
import { labelledRows } from "../../plot/known-marks.js";
import { plural } from "../../state/format.js";
import { namesOf } from "../../state/names.js";
import { applies, traitsOf } from "../../state/settings.js";
import styles from "./known.css";
import { LabelBrush } from "./label-brush.js";
import { labelled, NONE } from "./labels.js";
import { canPin, isPinned, ownParameters, pin, pinIcon } from "./pins.js";

export default class Known {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.brush = new LabelBrush(lab);
    lab.plot.gestures.labeller = this.brush;
    lab.adopt(styles);
    lab.adopt(room);
  }

  show() {
    this.listening = new AbortController();
    const keydown = (/** @type {KeyboardEvent} */ event) => this.#keydown(event);
    this.lab.plot.canvas.addEventListener("keydown", keydown, { signal: this.listening.signal });
  }

  hide() {
    this.listening?.abort();
  }

  render() {
    const { lab } = this;
    const mayLift = lab.shows("model", "known");
    const labelling = lab.plot.gestures.tool === "label";
    const { drawn, d, order } = lab.doc.data;
    // Only the painted plane has a foot with nothing on it that must be read.
    const hasAxis = !drawn || d === 1 || !!order;
    return html`
      <div class="known" lang="en" ?data-under-axis=${labelling && hasAxis}>
        ${labelling ? this.#bar() : nothing} ${mayLift ? this.#tag() : nothing}
      </div>`;
  }

  /** @param {KeyboardEvent} event On the plot, a digit chooses a component, and 0 takes labels away. */
  #keydown({ key, ctrlKey, metaKey, altKey }) {
    const { lab } = this;
    const isDigit = /^\d$/.test(key) && !(ctrlKey || metaKey || altKey);
    if (!isDigit || lab.plot.gestures.tool !== "label" || Number(key) > lab.doc.settings.k) return;
    this.brush.choose(Number(key) - 1);
    lab.announce(key === "0" ? "Taking labels away." : `Labelling as ${key}.`);
  }

  #bar() {
    const { lab, brush } = this;
    const { doc, view, theme } = lab;
    const done = () => {
      view.set({ tool: doc.data.drawn && lab.shows("brush") ? "brush" : "move" });
      lab.plot.canvas.focus({ preventScroll: true });
    };
    const close = lab.shows("brush")
      ? button("Stop labelling", done, { icon: "close", bare: true, kind: "quiet" })
      : nothing;
    if (!applies("known", doc.settings)) {
      return html`<div class="chip label-bar">${traitsOf(doc.settings).label} takes no labels.
        ${button("Use EM", () => doc.configure({ algorithm: "em" }), { kind: "quiet" })} ${close}</div>`;
    }
    const names = namesOf(lab);
    /** @type {(label: number, words: string, face: unknown) => unknown} */
    const choice = (label, words, face) => html`
      <button type="button" class="choice" aria-label=${words} title=${words} aria-pressed=${brush.label === label}
        @click=${() => brush.choose(label)}>${face}</button>`;
    const component = (/** @type {unknown} */ _, /** @type {number} */ j) =>
      choice(j, `Label as ${j + 1}${names[j] ? `, ${names[j]}` : ""}`, badge(j, theme));
    return html`
      <div class="chip label-bar" role="group" aria-label="Label points">
        <span class="lead">Label as</span>
        ${Array.from({ length: doc.settings.k }, component)} ${choice(NONE, "Take labels away", icon("erase"))}
        ${lab.shows("model", "parameters") ? this.#pinButton() : nothing} ${close}
      </div>
    `;
  }

  #pinButton() {
    const { lab } = this;
    const { settings } = lab.doc;
    const j = this.brush.label;
    const names = ownParameters(settings);
    const on = j !== NONE && names.every((name) => isPinned(settings, name, j));
    const off = j === NONE || !canPin(lab);
    const label = j === NONE ? "Pin a component" : `Pin component ${j + 1}`;
    return html`
      <button type="button" class="choice pin-whole" aria-label=${label} aria-pressed=${on} aria-disabled=${off ? "true" : nothing}
        title="Holds this component as it is now, and fits the rest. Its weight stays free."
        @click=${() => off || pin(lab, names, j, !on)}>${pinIcon}<span>Pin</span></button>`;
  }

  #tag() {
    const { lab } = this;
    const { doc, run } = lab;
    const rows = labelledRows(doc.data);
    if (!rows.length) return nothing;
    const count = plural(rows.length, "known label");
    const lift = () => {
      const resumes = run.ended;
      doc.edit(labelled(doc.data, rows, NONE));
      if (resumes) lab.showRun();
      lab.announce(`Lifted ${count}. Undo brings them back.`);
      lab.plot.canvas.focus({ preventScroll: true });
    };
    const unused = applies("known", doc.settings) ? "" : `, not used by ${traitsOf(doc.settings).label}`;
    const look = { bare: true, kind: "quiet", help: "Take all the labels away" };
    return html`<span class="in-force-tag">${count}${unused}${button(`Lift ${count}`, lift, { icon: "close", ...look })}</span>`;
  }
}
