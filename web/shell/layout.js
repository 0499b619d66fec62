/** Puts together the panels that a figure's `controls` ask for. */
/** @import {Lab} from "./lab.js" */

import { html, nothing, render } from "lit-html";
import { parameters } from "../kit/parameters.js";
import { Task } from "../kit/task.js";
import { failureOf } from "../kit/task-view.js";
import { button } from "../kit/widgets.js";
import { familyName, hasColumnFamilies } from "../state/families.js";
import { fetchScript } from "../state/fetch-script.js";
import { plural, pointCount } from "../state/format.js";
import { namesOf } from "../state/names.js";
import { isOwn } from "../state/own-family.js";
import { isChain, traitsOf } from "../state/settings.js";
import { brush } from "./brush.js";
import { caption } from "./caption.js";
import {
  AXES,
  COLUMN_PARAMETERS,
  DIALOGS,
  DIVIDER,
  GUIDE,
  KNOWN,
  ORDER,
  OWN_FAMILY,
  PASSES,
  PICTURE,
  PINS,
  PRESENTING,
  panelUnderPlot,
  TABS,
  TRUE_PARAMETERS,
} from "./catalogue.js";
import { Chart } from "./chart.js";
import { axisPickers, Display } from "./display.js";
import { dismissFolds } from "./fold.js";
import { header } from "./header.js";
import { LazyPanels } from "./lazy-panels.js";
import { manualLink } from "./manual.js";
import { Model, SETTINGS } from "./model.js";
import { playback } from "./playback.js";
import { stage } from "./stage.js";
import { parameterTools } from "./task-tools.js";
import { tools } from "./tools.js";

const DIALOG_WIDTH = 620;

export class Layout {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.display = new Display(lab);
    this.model = new Model(lab);
    this.chart = new Chart(lab);
    /** @type {Task<typeof import("./assumptions.js")>} */
    this.assumptions = new Task(lab);
    this.truth = new LazyPanels(lab);
    this.known = new LazyPanels(lab);
    this.order = new LazyPanels(lab);
    this.ownFamily = new LazyPanels(lab);
    this.passes = new LazyPanels(lab);
    this.axes = new LazyPanels(lab);
    this.underPlot = new LazyPanels(lab);
    this.picture = new LazyPanels(lab);
    this.tabs = new LazyPanels(lab);
    this.dialogs = new LazyPanels(lab);
    this.examples = new LazyPanels(lab);
    this.guide = new LazyPanels(lab);
    this.presenting = new LazyPanels(lab);
    this.divider = new LazyPanels(lab);
    dismissFolds(lab.root);
  }

  draw() {
    const { lab } = this;
    const { doc, plot } = lab;
    const about = `${pointCount(doc.data)} and ${plural(doc.settings.k, "component")}`;
    const names = namesOf(lab)
      .slice(0, doc.settings.k)
      .map((name, j) => name && `. ${j + 1} is ${name}`);
    plot.canvas.setAttribute("aria-label", `${doc.data.name || "Plot"}: ${about}${names.join("")}`);
    render(html`${lab.shows("full") ? this.#whole() : this.#parts()} ${this.#dialog()} ${lab.liveRegion}`, lab.root);
    this.examples.drawn();
    if (lab.shows("chart")) this.chart.drawn();
    const dialog = /** @type {HTMLDialogElement} */ (lab.root.querySelector("dialog"));
    if (lab.dialog && !dialog.open) dialog.showModal();
    if (!lab.dialog && dialog.open) dialog.close();
    this.tabs.drawn();
    this.dialogs.drawn();
    this.guide.drawn();
    this.presenting.drawn();
    this.divider.drawn();
  }

  /** The figure has left the page. */
  hide() {
    this.lab.showDialog(null);
    this.tabs.hide();
    this.passes.hide();
    this.dialogs.hide();
    this.picture.hide();
    this.#leaveModes();
  }

  /** Only the whole lab can be presented, or has a guide. */
  #leaveModes() {
    this.lab.present(false);
    this.presenting.hide();
    this.guide.hide();
  }

  /** The whole lab shows few controls at first, and folds the others away. */
  #whole() {
    const { lab } = this;
    const bar = this.presenting.render(lab.presenting ? PRESENTING : undefined);
    const guide = this.guide.render(lab.guided ? GUIDE : undefined);
    // A slide has room for the model or for one tab.
    const { presenting } = this;
    const axes = this.#axes();
    const model = presenting.shown && lab.tab ? nothing : this.#model(axes);
    const tabs = TABS.filter(({ id }) => !presenting.shown || id === lab.tab);
    const page = lab.standalone && !presenting.shown;
    // The first screen has no divider: it comes with the first tab that is chosen.
    const divider = this.divider.render(page && lab.tab ? DIVIDER : undefined);
    return html`
      <div class="frame" data-whole ?data-page=${page}>
        ${presenting.shown ? bar : header(lab)} ${this.guide.shown ? nothing : this.#awaited(lab.presenting ? bar : guide)}
        <div class="pinned">
          ${this.guide.shown ? guide : nothing}
          <div class="centre">${tools(lab, this.display.render())} ${this.#stage()}</div>
          ${playback(lab)}
        </div>
        ${this.#underPlot()} ${model} ${this.divider.shown ? divider : nothing} ${this.#tabs(tabs)}
      </div>
    `;
  }

  /** @param {unknown} mode While the guide or the presenting mode is being fetched, or if it cannot be, that is the caption. */
  #awaited(mode) {
    const waiting = mode !== nothing && !this.presenting.shown;
    return waiting ? html`<div class="caption">${mode}</div>` : caption(this.lab, this.display.verdict());
  }

  /** Any other figure shows just the controls that it names. */
  #parts() {
    const { lab } = this;
    this.#leaveModes();
    const examples = () =>
      html`<div class="presets" role="group" aria-label="Examples">${this.examples.render(DIALOGS.examples)}</div>`;
    const axes = this.#axes();
    const data = () => html`
      <div class="data">
        ${this.#when("presets", examples)} ${this.#when("brush", () => brush(lab))} ${axes}
        ${this.#when("display", () => this.display.render())}
      </div>
    `;
    return html`
      <div class="frame" ?data-side=${lab.shows("states", "chart", "parameters", "model")}>
        ${header(lab)}
        <div class="centre">
          ${this.#stage()} ${this.#underPlot()} ${caption(lab, lab.shows("presets", "display") ? this.display.verdict() : "")}
        </div>
        ${this.#when("transport", () => playback(lab))} ${lab.shows("presets", "brush", "display") ? data() : nothing}
        ${lab.shows(...SETTINGS, "order", "states", "assumptions", "chart", "parameters") ? this.#model() : nothing}
        ${this.#tabs(TABS.filter(({ id }) => lab.shows(id)))}
      </div>
    `;
  }

  /**
   * @param {string} word
   * @param {() => unknown} part
   */
  #when(word, part) {
    return this.lab.shows(word) ? part() : nothing;
  }

  #stage() {
    const { lab } = this;
    const known = this.known.render(lab.plot.gestures.tool === "label" || lab.doc.data.known ? KNOWN : undefined);
    const { settings, driver } = lab.doc;
    const hasPasses = lab.view.halves && isChain(settings) && traitsOf(settings).soft && !driver;
    const passes = this.passes.render(hasPasses ? PASSES : undefined);
    const picture = this.picture.render(lab.doc.data.photo && PICTURE);
    const isCode = isOwn(familyName(settings)) && !lab.transport.shared.hasOwnFamilies;
    const own = this.ownFamily.render(isCode ? OWN_FAMILY : undefined);
    return [
      stage(lab, this.known.shown ? known : nothing, this.ownFamily.shown ? own : nothing),
      this.passes.shown ? passes : nothing,
      picture === nothing ? nothing : html`<div class="beside-plot">${picture}</div>`,
    ];
  }

  #underPlot() {
    const listing = panelUnderPlot(this.lab);
    const panel = this.underPlot.render(listing);
    return listing ? html`<div class="under-plot">${panel}</div>` : nothing;
  }

  /** It finds the axes that the view asks for, so it is rendered even where it is not shown. */
  #axes() {
    const { lab } = this;
    const wanted =
      lab.doc.data.d > 2 &&
      !lab.doc.data.levels &&
      !lab.doc.data.order &&
      (lab.view.axes !== "columns" || lab.shows("presets", "brush", "display"));
    return html`${this.axes.render(wanted ? AXES : undefined)} ${axisPickers(lab)}`;
  }

  /** @param {unknown} [above] */
  #model(above) {
    const { lab } = this;
    return html`
      <div class="model">
        ${above} ${this.model.render()} ${this.order.render(lab.doc.data.order ? ORDER : undefined)} ${this.#when("assumptions", () => this.#assumptions())}
        ${this.#when("chart", () => this.chart.render())} ${this.#when("parameters", () => this.#parameters())}
        ${parameterTools(lab)}
      </div>
    `;
  }

  #assumptions() {
    const file = this.assumptions.follow([], () => fetchScript(() => import("./assumptions.js")));
    return file ? file.assumptions(this.lab) : failureOf(this.assumptions);
  }

  #parameters() {
    const { doc, view, plot } = this.lab;
    const pinning = plot.gestures.tool === "label" || doc.settings.pins;
    const own = hasColumnFamilies(doc.settings) ? COLUMN_PARAMETERS : view.showTruth ? TRUE_PARAMETERS : undefined;
    const table = this.truth.render(pinning ? PINS : own);
    return this.truth.shown ? table : parameters(this.lab);
  }

  /** @param {typeof TABS} offered */
  #tabs(offered) {
    const { lab } = this;
    const open = offered.find(({ id }) => id === lab.tab) ?? offered[0];
    const body = this.tabs.render(open);
    if (!open) return nothing;
    if (offered.length === 1)
      return html`<div class="tabs"><div class="tab-body" data-tab=${open.id}>${body}</div></div>`;
    const choose = (/** @type {string} */ id) => {
      lab.showTab(id, { scroll: false });
      lab.shadow.getElementById(`tab-${id}`)?.focus();
    };
    const keydown = (/** @type {KeyboardEvent} */ event) => {
      const at = offered.indexOf(open);
      const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % offered.length, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      choose(offered.at(to)?.id ?? "");
    };
    return html`
      <div class="tabs">
        <div role="tablist" aria-label="In depth" @keydown=${keydown}>
          ${offered.map(
            ({ id, label }) => html`
              <button type="button" role="tab" id="tab-${id}" aria-controls="tab-body" aria-selected=${id === open.id}
                tabindex=${id === open.id ? 0 : -1} @click=${() => choose(id)}>${label}</button>`,
          )}
        </div>
        <div class="tab-body" id="tab-body" role="tabpanel" data-tab=${open.id} aria-labelledby="tab-${open.id}">${body}</div>
        ${manualLink(lab, lab.tab ? open.id : undefined)}
      </div>
    `;
  }

  #dialog() {
    const { lab } = this;
    const listing = lab.dialog ? DIALOGS[lab.dialog.id] : undefined;
    const close = () => lab.showDialog(null);
    // The event comes late, by which time another dialog may have been asked for.
    const closed = (/** @type {Event} */ event) => /** @type {HTMLDialogElement} */ (event.target).open || close();
    return html`
      <dialog aria-labelledby="dialog-title" data-dialog=${lab.dialog?.id ?? ""} @close=${closed}
        ?data-grows=${listing?.grows} .style=${`--dialog-width: ${listing?.width ?? DIALOG_WIDTH}px`}
        @cancel=${(/** @type {Event} */ event) => event.target === event.currentTarget && close()}>
        <div class="dialog-head">
          <h2 id="dialog-title">${listing?.label}</h2>
          ${button("Close", close, { icon: "close", bare: true, kind: "quiet" })}
        </div>
        <div class="dialog-body">${this.dialogs.render(listing, lab.dialog?.payload)}</div>
        ${manualLink(lab, lab.dialog?.id)}
      </dialog>
    `;
  }
}
