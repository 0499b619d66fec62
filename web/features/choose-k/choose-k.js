/** How many clusters: the elbow, information criteria and the silhouette against k, or a test. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Settings} from "../../state/types.js" */
/** @import {Row} from "./k-search.js" */

import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { bestFit } from "../../kit/best-fit.js";
import { libraryNote } from "../../kit/library-note.js";
import { numberInput } from "../../kit/number-input.js";
import { jobControls, overlay, revealPlot, segments, statusText } from "../../kit/studies/controls.js";
import { sameStart } from "../../kit/studies/inputs.js";
import { Schedule } from "../../kit/studies/schedule.js";
import common from "../../kit/studies/studies.css";
import { button } from "../../kit/widgets.js";
import { familyName } from "../../state/families.js";
import { helpOf } from "../../state/help.js";
import { LIMITS } from "../../state/limits.js";
import { changed, inEffect, isMixture, traitsOf } from "../../state/settings.js";
import { criterionCard } from "./chart.js";
import styles from "./choose-k.css";
import { absences, bestModel, caveats, criteriaOf, doubts, finding, unitsWarning } from "./criteria.js";
import { KSearch, modelKey, SEED } from "./k-search.js";
import { ModelPicker } from "./model-picker.js";
import { RatioTest } from "./ratio-test.js";
import { table } from "./table.js";

/** @type {[string, string][]} */
const VIEWS = [
  ["charts", "Charts"],
  ["table", "Table"],
  ["test", "Test"],
];

const VARIATIONAL = { algorithm: "variational", covariance: "full" };

/** @param {Settings} settings Whether variational Bayes could take over from its algorithm, and fit the same model. */
const suitsVariational = (settings) =>
  isMixture(settings) &&
  !traitsOf(settings).variational &&
  ["family", "noise", "missing", "model"].every(
    (name) => inEffect(name, settings) === inEffect(name, { ...settings, ...VARIATIONAL }),
  );

export default class ChooseK {
  /** The charts and the table are shown together where both fit. */
  #choices = { low: 1, high: 8, view: "charts" };
  /** @type {Row | null} */
  #pointed = null;
  /** @type {{from?: number, to?: number}} What loading a fit did to the floor. That is no change of the model. */
  #floor = {};

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.picker = new ModelPicker(lab);
    /** @type {Schedule<KSearch>} */
    this.job = new Schedule(lab, (search) => finding(search).join(" "));
    this.test = new RatioTest(lab);
    this.#choices.high = Math.min(LIMITS.k, Math.max(this.#choices.high, lab.doc.settings.k + 2));
    lab.adopt(common);
    lab.adopt(styles);
  }

  hide() {
    this.job.hide();
    this.test.job.hide();
    this.#pointed = null;
  }

  render() {
    const { lab } = this;
    const body = this.#testing ? this.test.render(this.#onlyTest ? nothing : this.#views()) : this.#criteria();
    return html`
      <div class="study choose-k" data-view=${this.#choices.view}>${libraryNote(lab, "These runs use")} ${body}</div>
    `;
  }

  get #onlyTest() {
    return this.lab.shows("ratio-test");
  }

  get #testing() {
    return this.#onlyTest || this.#choices.view === "test";
  }

  #views() {
    const show = (/** @type {string} */ view) => {
      (view === "test" ? this.job : this.test.job).hide();
      this.#choose({ view });
    };
    return html`<div class="views">${segments("Show as", VIEWS, this.#choices.view, show)}</div>`;
  }

  #criteria() {
    const { lab, job } = this;
    const { data, settings: present } = lab.doc;
    const lowered = present.remedy === "floor" && this.#floor.to && present.strength === this.#floor.to;
    const settings = lowered ? changed(present, { strength: this.#floor.from }) : present;
    const { low, high } = this.#choices;
    const { models } = this.picker.ticked;
    const search = job.follow([data, modelKey(settings, models), low, high, JSON.stringify(models)], (previous) => {
      const ks = Array.from({ length: high - low + 1 }, (_, i) => low + i);
      return new KSearch(data, settings, ks, models, previous);
    });
    const [k, by, others] = job.stale ? [] : finding(search);
    const bestWords = !job.stale && bestModel(search);
    const best = () => {
      bestFit(lab);
      revealPlot(lab);
    };
    const fade = () => {
      lab.doc.configure({ ...VARIATIONAL, k: high });
      lab.player.play();
      revealPlot(lab);
    };
    const warning = !job.stale && unitsWarning(search);
    const doubt = !job.stale && doubts(search);
    const cures = search.rows
      .find((row) => row.doubt)
      ?.cures.map((cure) => button(cure.label, () => lab.doc.configure(cure.settings), { help: cure.help }));
    const standardise = () => lab.doc.configure({ standardize: true });
    const fading = `Variational Bayes begins with ${high} components, and lets the spare ones fade.`;
    return html`
      <div class="top">
        <p class="finding">
          ${k ? html`<b>${k}</b> ${by} <span class="muted">${others}</span>` : "How many clusters do these points hold?"}
        </p>
        <div class="range" role="group" aria-label="Range of k">
          <span class="muted">k</span>
          ${numberInput(lab, "Lowest k", low, (to) => this.#choose({ low: to, high: Math.max(to, high) }), { low: 1, high: LIMITS.k })}
          <span class="muted">to</span>
          ${numberInput(lab, "Highest k", high, (to) => this.#choose({ low: Math.min(to, low), high: to }), { low: 1, high: LIMITS.k })}
        </div>
        ${this.picker.renderUsual()} ${jobControls(job, "Fits made")}
      </div>
      ${this.picker.renderMore()}
      ${bestWords ? html`<p class="best-model">${bestWords}</p>` : nothing}
      ${doubt ? html`<div class="note"><p>${doubt}</p>${cures}</div>` : nothing}
      ${warning ? html`<div class="note"><p>${warning}</p>${button("Standardise", standardise, { help: helpOf("standardize") })}</div>` : nothing}
      <div class="results">
        <div class="panes" ?inert=${job.stale}>${this.#panes(search)}</div>
        ${overlay(job)}
      </div>
      <div class="bottom">
        <p class="foot">${job.stale || !search.begun ? nothing : this.#foot(search)}</p>
        ${this.#views()}
        ${suitsVariational(settings) ? button("Let spares fade", fade, { off: !!lab.run.problem, help: fading }) : nothing}
        ${button(`Best fit for k = ${settings.k}`, best, { off: !!lab.run.problem, help: "Searches many starts with the model's present settings." })}
      </div>
    `;
  }

  drawn() {
    (this.#testing ? this.test.job : this.job).drawn(/** @type {Element} */ (this.lab.root.querySelector(".choose-k")));
  }

  /** @param {object} changes */
  #choose(changes) {
    Object.assign(this.#choices, changes);
    this.lab.refresh();
  }

  /** @param {KSearch} search */
  #panes(search) {
    const { start } = this.lab.run;
    const { settings } = this.lab.doc;
    const { rows, best, candidates } = search;
    const loaded = rows.find(
      (row) =>
        (!row.family || row.family === familyName(settings)) &&
        (!row.covariance || row.covariance === inEffect("covariance", settings)) &&
        (!row.model || row.model === inEffect("model", settings)) &&
        sameStart(settings, row.start, start),
    );
    const pointed = rows.find((row) => row === this.#pointed) ?? null;
    const point = (/** @type {Row | null} */ row) => {
      this.#pointed = row;
      this.lab.refresh();
    };
    const marks = { loaded, pointed, point, load: (/** @type {Row} */ row) => this.#load(row) };
    const refused = candidates.filter(({ refusal }) => refusal).length;
    return guard([search, rows.length, refused, best, loaded, pointed, this.lab.theme], () => {
      const criteria = criteriaOf(search);
      return html`
        <div class="charts" data-count=${criteria.length}>${criteria.map((it) => criterionCard(search, it, marks, this.lab.theme))}</div>
        ${table(search, criteria, marks)}
      `;
    });
  }

  /** @param {KSearch} search */
  #foot(search) {
    const why = statusText(this.job);
    if (this.job.task.error) return html`<span class="danger" role="alert">${why}</span>`;
    const hint = search.rows.length ? "Each fit is the best of many starts; click one to load it." : "";
    return [why, hint, ...caveats(search), ...absences(search)].join(" ");
  }

  /** @param {Row} row */
  #load({ k, family, covariance, model: kind, start, fit, status, iterations, strength }) {
    const { doc, player } = this.lab;
    // On large data the search stops short of the model's own limit, and the numbers on show are of where it stopped.
    const goal = status === "max_iter" ? iterations : LIMITS.iterations;
    this.#floor = { from: this.job.shown?.settings.strength, to: strength };
    const model = {
      ...(family && family !== familyName(doc.settings) && { family }),
      ...(covariance && { covariance }),
      ...(kind && { model: kind }),
    };
    const settings = { k, seed: SEED, strength: strength ?? this.#floor.from, ...model };
    player.pause();
    doc.startFrom(start, { settings, goal, poster: fit });
    doc.dropDriver();
    revealPlot(this.lab);
  }
}
