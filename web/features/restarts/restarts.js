/** Hundreds of starts, grouped by how they end, and how that depends on the way they are drawn. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Trial} from "./census.js" */

import { html, nothing } from "lit-html";
import { libraryNote } from "../../kit/library-note.js";
import { jobControls, overlay, revealPlot, segments, statusText } from "../../kit/studies/controls.js";
import { isCollapsible, sameStart } from "../../kit/studies/inputs.js";
import { Schedule } from "../../kit/studies/schedule.js";
import common from "../../kit/studies/studies.css";
import { select } from "../../kit/widgets.js";
import { isMixture, objectiveName } from "../../state/settings.js";
import { hasSpread, kindOf, modelKey, RestartStudy } from "./census.js";
import { Gallery } from "./gallery.js";
import { rates } from "./rates.js";
import styles from "./restarts.css";
import { shares } from "./shares.js";
import { canCollapse, finding, trialWords } from "./text.js";

/** @typedef {"collapsed" | "missed"} Measure */

const COUNTS = ["50", "200", "500"].map((value) => ({ value, label: `${value} starts` }));
/** @type {[boolean, string][]} */
const START_OR_END = [
  [true, "Starts"],
  [false, "Ends"],
];
/** @type {[Measure, string][]} */
const MEASURES = [
  ["collapsed", "Collapsed"],
  ["missed", "Missed the best"],
];

export default class Restarts {
  #choices = { count: 200, starts: false, measure: /** @type {Measure | null} */ (null) };
  #picked = -1;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Schedule<RestartStudy>} */
    this.job = new Schedule(lab, (study) => finding(study, this.#measure(study)).join(" "));
    this.gallery = new Gallery(lab, (seed) => this.#replay(seed));
    lab.adopt(common);
    lab.adopt(styles);
  }

  hide() {
    this.job.hide();
    this.gallery.hide();
  }

  render() {
    const { lab, job } = this;
    const { data, settings } = lab.doc;
    const { count, starts } = this.#choices;
    const key = [data, modelKey(settings), kindOf(settings), hasSpread(settings) && settings.start_spread, count];
    const study = job.follow(key, (previous) => new RestartStudy(data, settings, count, previous));
    const measure = this.#measure(study);
    const [rate, what, sure] = job.stale ? [] : finding(study, measure);
    const replayed = this.#replayed(study);
    /** @type {(name: string) => (value: unknown) => void} */
    const choose = (name) => (value) => {
      Object.assign(this.#choices, { [name]: value });
      lab.refresh();
    };
    return html`
      <div class="study restarts">
        ${libraryNote(lab, "These runs use")}
        <div class="top">
          <p class="finding">
            ${rate ? html`<b>${rate}</b> ${what} <span class="muted">${sure}</span>` : "Where do many different starts end?"}
          </p>
          ${segments("Show each run", START_OR_END, starts, choose("starts"))}
          <div class="count">${select("Number of starts", COUNTS, String(count), (to) => choose("count")(Number(to)))}</div>
          ${jobControls(job, "Starts run")}
        </div>
        <div class="results">
          <div class="panes" ?inert=${job.stale}>
            <div class="outcomes">
              ${shares(study, (outcome) => this.gallery.reveal(outcome))}
              ${this.gallery.render(study, replayed?.seed ?? null)}
            </div>
            <div class="rates card">
              ${isCollapsible(study.settings) ? segments("Rate shown", MEASURES, measure, choose("measure")) : html`<h3>Missed the best optimum</h3>`}
              ${rates(study, measure, (draw) => lab.doc.configure(draw))}
            </div>
          </div>
          ${overlay(job)}
        </div>
        <p class="foot">${job.stale || !study.begun ? nothing : this.#foot(study, replayed)}</p>
      </div>
    `;
  }

  drawn() {
    const { job } = this;
    job.drawn(/** @type {Element} */ (this.lab.root.querySelector(".restarts")));
    if (job.shown?.begun) this.gallery.thumbnails.draw(job.shown, this.#choices.starts);
  }

  /**
   * Where nothing can collapse, what matters is how often a start misses the best optimum.
   * @param {RestartStudy} study
   * @returns {Measure}
   */
  #measure(study) {
    return (isCollapsible(study.settings) && this.#choices.measure) || (canCollapse(study) ? "collapsed" : "missed");
  }

  /**
   * @param {RestartStudy} study
   * @param {Trial | undefined} replayed
   */
  #foot(study, replayed) {
    const { doc, run, player } = this.lab;
    const trial = study.main.trials.get(this.gallery.pointed ?? -1) ?? replayed;
    const why = statusText(this.job);
    if (this.job.task.error) return html`<span class="danger" role="alert">${why}</span>`;
    if (trial) {
      const skip = html`<button type="button" class="link" @click=${() => player.finish()}>Skip to its end</button>`;
      return html`<b>Seed ${trial.seed}.</b> ${trialWords(study, trial)} ${trial === replayed && !run.ended ? skip : nothing}`;
    }
    const auto =
      doc.settings.start === "auto" ? "“Best of many” is itself a search, so these are single random starts. " : "";
    const objective = objectiveName(study.settings).toLowerCase();
    const safe =
      isMixture(study.settings) && !isCollapsible(study.settings) ? "Nothing can collapse in this model. " : "";
    return `${why} ${auto}${safe}Click a start to replay it in the plot. The number beside an optimum is its ${objective}.`;
  }

  /** @param {RestartStudy} study The trial that was picked, for as long as the plot's run has its start. */
  #replayed(study) {
    const trial = study.main.trials.get(this.#picked);
    return sameStart(study.settings, this.lab.run.start, trial?.start) ? trial : undefined;
  }

  /** @param {number} seed It decides the start, where a component is reseeded, and k-medoids' sample. */
  #replay(seed) {
    const { doc, player } = this.lab;
    this.#picked = seed;
    player.pause();
    doc.configure({ seed, start: kindOf(doc.settings), restarts: undefined });
    doc.dropDriver();
    player.play();
    revealPlot(this.lab);
  }
}
