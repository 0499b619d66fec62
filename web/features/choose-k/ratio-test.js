/** The bootstrap likelihood-ratio test of k against k + 1, for the model's own settings. */
/** @import {Lab} from "../../shell/lab.js" */

import { html, nothing } from "lit-html";
import { numberInput } from "../../kit/number-input.js";
import { jobControls, overlay, statusText } from "../../kit/studies/controls.js";
import { Schedule } from "../../kit/studies/schedule.js";
import { select } from "../../kit/widgets.js";
import { LIMITS } from "../../state/limits.js";
import { ratioHistogram } from "./ratio-histogram.js";
import { RatioStudy, testKey } from "./ratio-study.js";

const REPLICATES = [19, 99, 199, 999].map((count) => ({ value: `${count}`, label: `${count}` }));

/** @param {number | null} p */
const pWords = (p) => (p === null ? "" : `p = ${Number(p.toPrecision(3))}`);

export class RatioTest {
  /** @type {number | null} Until the user picks one, it is the model's. */
  #k = null;
  #replicates = 99;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Schedule<RatioStudy>} */
    this.job = new Schedule(lab, ({ answer }) => `${answer?.count} ${answer?.verdict}`);
  }

  /** @param {unknown} views The control that leads back to the criteria. */
  render(views) {
    const { lab, job } = this;
    const { data, settings } = lab.doc;
    const k = this.#k ?? Math.min(settings.k, LIMITS.k - 1);
    const study = job.follow(
      [data, testKey(settings), k, this.#replicates],
      (previous) => new RatioStudy(data, settings, k, this.#replicates, previous),
    );
    const { answer } = study;
    const pick = (/** @type {number} */ to) => {
      this.#k = to;
      lab.refresh();
    };
    const count = (/** @type {string} */ to) => {
      this.#replicates = Number(to);
      lab.refresh();
    };
    const finding =
      answer && answer.p_value !== null && !job.stale
        ? html`<b>${pWords(answer.p_value)}</b>${study.unfinished ? ", so far." : "."} ${job.going ? nothing : answer.verdict}`
        : "Does one more component gain more than chance would?";
    return html`
      <div class="top">
        <p class="finding">${finding}</p>
        <div class="range">
          <span class="muted">k</span> ${numberInput(lab, "k to test", k, pick, { low: 1, high: LIMITS.k - 1 })}
          <span class="muted">against ${k + 1}</span>
        </div>
        ${select("Replicates", REPLICATES, `${this.#replicates}`, count, "How many tables are drawn. More give a steadier p-value.")}
        ${jobControls(job, "Tables fitted")}
      </div>
      <div class="results">
        <div class="ratio" ?inert=${job.stale}>
          <div class="card histogram">
            <h3>Tables drawn from the fit with k = ${study.k}</h3>
            <div role="img" aria-label="Histogram of the simulated statistics. ${answer?.count ?? ""}">
              ${answer ? ratioHistogram(answer, lab.theme) : nothing}
            </div>
            <p class="muted">Twice the gain in log-likelihood from one more component</p>
          </div>
          <div class="account">${this.#account(study)}</div>
        </div>
        ${overlay(job)}
      </div>
      <div class="bottom">
        <p class="foot">${this.#foot(study)}</p>
        ${views}
      </div>
    `;
  }

  /** @param {RatioStudy} study */
  #account({ answer, known, k }) {
    const others = [...known].filter(([at, it]) => at !== k && it.p_value !== null).sort(([a], [b]) => a - b);
    const earlier = others.map(([at, it]) => `${at} against ${at + 1}: ${pWords(it.p_value)}`).join("; ");
    return html`
      ${answer?.simulated.length ? html`<p>${answer.count}</p>` : nothing}
      ${this.job.going ? nothing : answer?.notes.map((note) => html`<p class="note">${note}</p>`)}
      ${earlier ? html`<p class="muted">Also tested: ${earlier}.</p>` : nothing}
    `;
  }

  /** @param {RatioStudy} study */
  #foot(study) {
    const why = study.begun && !this.job.stale ? statusText(this.job) : "";
    if (why && this.job.task.error) return html`<span class="danger" role="alert">${why}</span>`;
    return `${why} Each table is fitted with k and with k + 1 components, by the same search as the data. Begin at k = 1, and go up until a test finds no evidence for more.`;
  }
}
