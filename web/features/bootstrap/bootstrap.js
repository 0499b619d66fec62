/** How sure the fit is: intervals and each row's stability from a bootstrap, and the clusters against true groups. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Entry} from "../../state/types.js" */
/** @import {Contingency, Sureness} from "../../generated/protocol.js" */

import { html, nothing } from "lit-html";
import { Capture } from "../../kit/capture/capture.js";
import { saveLabelledRows } from "../../kit/capture/saving.js";
import { bringToRest } from "../../kit/fit-on-show.js";
import { libraryNote } from "../../kit/library-note.js";
import { spread } from "../../kit/studies/spread.js";
import { Task } from "../../kit/task.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { button, select } from "../../kit/widgets.js";
import { isChain } from "../../state/settings.js";
import { Session } from "../../transport/session.js";
import styles from "./bootstrap.css";
import { Resampling } from "./resampling.js";
import { contingencyTable, intervalTable, unstableTable } from "./tables.js";

const RESAMPLES = [100, 200, 1000].map((count) => ({ value: `${count}`, label: count.toLocaleString("en") }));
/** Up to so many numbers, the refits begin unasked. */
const SMALL_CELLS = 10_000;
const DRAWS_ROWS = "The rows are drawn again with replacement, and the model is refitted.";
const DRAWS_SEQUENCES = "New sequences are drawn in a way that respects the order, and the chain is refitted.";
const OF_PLAIN_EM =
  "They start from your parameters. The intervals and the rows' clusters and stability hold for your fit only if your code is plain EM.";

export default class Sure {
  #resamples = 200;
  /** @type {{entry: Entry, resamples: number, found: Sureness, stability: Float64Array} | null} */
  #result = null;
  /** @type {Entry | null} The last fit that was resampled, even in part. It is not begun again unasked. */
  #tried = null;
  #saved = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.refits = new Task(lab);
    this.saving = new Task(lab);
    /** @type {Task<Contingency>} */
    this.truth = new Task(lab);
    lab.adopt(styles);
  }

  show() {
    bringToRest(this.lab);
  }

  hide() {
    this.refits.stop();
    this.saving.stop();
    this.#tried = null;
    this.#saved = "";
  }

  render() {
    const { lab } = this;
    const { run, player } = lab;
    const entry = this.#fit;
    if (entry) {
      const note = libraryNote(lab, "The refits use", OF_PLAIN_EM);
      return html`<div class="sure">${note} ${this.#intervals(entry)} ${this.#stability()} ${this.#groups(entry)}</div>`;
    }
    const waiting = run.problem ? `There is no fit yet. ${run.problem}` : !run.entry && "Waiting for Python…";
    const running = lab.view.goal > run.iteration;
    return html`
      <div class="sure">
        <div class="bar note plain">
          <p>${waiting || (running ? `Running: iteration ${run.iteration}` : "This is judged at the run's end.")}</p>
          ${waiting ? nothing : button("Run to the end", () => player.finish(), { kind: "primary", off: running })}
        </div>
      </div>
    `;
  }

  drawn() {
    const entry = this.#fit;
    if (entry && entry !== this.#tried && !this.#found && entry.segment.data.values.length <= SMALL_CELLS)
      this.#resample(entry);
  }

  /** The run's last iteration, if it is on show. */
  get #fit() {
    const { run } = this.lab;
    return run.ended && !run.problem && !run.outdated ? run.entry : undefined;
  }

  get #found() {
    const result = this.#result;
    return result?.entry === this.#fit && result?.resamples === this.#resamples ? result : null;
  }

  /** @param {Entry} entry */
  #resample(entry) {
    const { lab } = this;
    const resamples = this.#resamples;
    const job = new Resampling(entry.segment.data, lab.doc.settings, entry.state, resamples);
    this.#tried = entry;
    this.#saved = "";
    this.refits.run("Refitting", async (watch) => {
      const session = new Session(lab.transport);
      await spread(job, session, lab, watch).finally(() => session.release());
      if (!job.result) return;
      this.#result = { entry, resamples, ...job.result };
      lab.announce(`${job.result.found.refits}. ${job.result.found.unstable}.`);
    });
  }

  /** @param {Entry} entry */
  #intervals(entry) {
    const { refits, lab } = this;
    const found = this.#found?.found;
    const choose = (/** @type {string} */ value) => {
      this.#resamples = Number(value);
      this.#resample(entry);
    };
    const press = () => (refits.working ? refits.stop() : this.#resample(entry));
    const method = isChain(lab.doc.settings) ? DRAWS_SEQUENCES : DRAWS_ROWS;
    const idle = found ? `${found.refits}.` : method;
    return html`
      <section class="wide" aria-label="Intervals">
        <div class="bar note plain">
          <p>${refits.working ? progressOf(refits, "Refitting") : idle}</p>
          ${select("Resamples", RESAMPLES, `${this.#resamples}`, choose, "More give steadier ends to the intervals.")}
          ${button(refits.working ? "Stop" : found ? "Done" : "Run", press, { kind: refits.working ? "" : found ? "quiet" : "primary", off: !!found })}
        </div>
        ${failureOf(refits)}
        ${found?.notes.map((note) => html`<p class="note">${note}</p>`)}
        ${found ? intervalTable(found.lines, lab) : nothing}
        <p class="muted small">
          Each refit starts from this fit. So the intervals say how far this optimum would move with other data, and not
          whether there is a better one: Restarts looks for that.
        </p>
      </section>
    `;
  }

  #stability() {
    const { saving, lab } = this;
    const result = this.#found;
    if (!result) return nothing;
    const save = () =>
      saving.run("Writing", async (watch) => {
        this.#saved = `Saved ${await saveLabelledRows(new Capture(lab), watch, { stability: result.stability })}.`;
      });
    return html`
      <section aria-labelledby="stability-title">
        <h3 id="stability-title">Which rows change cluster</h3>
        <p>${result.found.unstable}. ${result.found.rows.length ? "These are the least stable." : nothing}</p>
        ${unstableTable(result.found.rows, lab)}
        <div class="saving">
          ${button("Rows with stability", save, { icon: "download", off: saving.working, help: "Every row as CSV, with the share of refits that leave it in its cluster." })}
          <p class="small" role="status">${saving.working ? progressOf(saving, "Writing") : this.#saved}</p>
        </div>
        ${failureOf(saving)}
      </section>
    `;
  }

  /** @param {Entry} entry */
  #groups(entry) {
    const { lab, truth } = this;
    const { data } = entry.segment;
    const { origins } = data;
    if (!origins) return nothing;
    const table = truth.follow([entry], async () => {
      const request = { state: entry.state };
      return (await lab.runner.session.call("truth.table", data, lab.doc.settings, request, { origins })).reply;
    });
    return html`
      <section aria-labelledby="groups-title">
        <h3 id="groups-title">Clusters against the true groups</h3>
        ${truth.error ? failureOf(truth) : table && truth.done ? contingencyTable(table, lab) : nothing}
      </section>
    `;
  }
}
