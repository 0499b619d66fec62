/** The objective over the iterations. */
/** @import {Lab} from "./lab.js" */

import { html, nothing } from "lit-html";
import { Task } from "../kit/task.js";
import { failureOf } from "../kit/task-view.js";
import { presences } from "../state/families.js";
import { fetchScript } from "../state/fetch-script.js";
import { objectiveWords, score } from "../state/format.js";
import { isPenalised, objectiveName } from "../state/settings.js";

export class Chart {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<typeof import("../kit/charts/history.js")>} */
    this.charts = new Task(lab);
  }

  render() {
    const { doc, run, player, theme } = this.lab;
    const { entry, problem, log, iteration } = run;
    const { settings } = doc;
    const name = objectiveName(settings);
    const about = `${name} by iteration.${run.earlier.length ? " The line breaks where the points changed." : ""}`;
    const chart = this.charts.value?.objectiveChart(log, theme, iteration, (to) => player.seek(to));
    const state = problem ? undefined : entry?.state;
    // The penalty of a prior makes the objective unlike any other run's.
    const penalised = isPenalised(settings) && state?.log_likelihood;
    const inUse = state && presences({ parameters: state, settings, data: doc.data })?.filter(Boolean).length;
    const fading = state?.unscored
      ? html`<span>It begins at iteration 1.</span>`
      : inUse !== undefined && html`<span>Components in use</span> ${inUse} of ${settings.k}`;
    return html`
      <div class="chart">
        <div class="chart-head">
          <h2>${name}</h2>
          <b>${state ? objectiveWords(state) : "–"}</b>
        </div>
        ${penalised ? html`<p class="chart-aside muted"><span>Log-likelihood</span> ${score(penalised)}</p>` : nothing}
        ${fading ? html`<p class="chart-aside muted">${fading}</p>` : nothing}
        ${this.charts.error ? failureOf(this.charts) : html`<div class="chart-body" role="img" aria-label=${about} title=${about}>${chart}</div>`}
      </div>
    `;
  }

  drawn() {
    // Nothing can be charted until Python is up, so the charting code need not hold up the first picture.
    const { run, transport } = this.lab;
    if (run.log.length || transport.state.stage === "ready")
      this.charts.follow([], () => fetchScript(() => import("../kit/charts/history.js")));
  }
}
