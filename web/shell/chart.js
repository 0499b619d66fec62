/** The objective over the iterations. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { presences } from "../state/families.js";
import { objectiveWords, score } from "../state/format.js";
import { isPenalised, objectiveName } from "../state/settings.js";

export class Chart {
  /** @type {typeof import("../kit/charts/history.js") | null | undefined} Null while it is being fetched. */
  #charts;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  render() {
    const { doc, run, player, theme } = this.lab;
    const { entry, problem, log, iteration } = run;
    const { settings } = doc;
    const name = objectiveName(settings);
    const about = `${name} by iteration.${run.earlier.length ? " The line breaks where the points changed." : ""}`;
    const chart = this.#charts?.objectiveChart(log, theme, iteration, (to) => player.seek(to));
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
        <div class="chart-body" role="img" aria-label=${about} title=${about}>${chart}</div>
      </div>
    `;
  }

  drawn() {
    // Nothing can be charted until Python is up, so the charting code need not hold up the first picture.
    const { run, transport } = this.lab;
    if (this.#charts !== undefined || !(run.log.length || transport.state.stage === "ready")) return;
    this.#charts = null;
    import("../kit/charts/history.js").then(
      (charts) => {
        this.#charts = charts;
        this.lab.refresh();
      },
      () => this.lab.complain("The chart could not be fetched. Check the connection, then reload the page."),
    );
  }
}
