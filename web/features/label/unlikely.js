/** The fitted rows with the lowest density, which responsibilities alone do not give away. */
/** @import {Densities} from "../../generated/protocol.js" */
/** @import {Lab} from "../../shell/lab.js" */

import { html, nothing } from "lit-html";
import { bringToRest, fitAtRest, unfinishedRun } from "../../kit/fit-on-show.js";
import { picksOf } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { button } from "../../kit/widgets.js";
import { hasNoise } from "../../state/families.js";
import { plural } from "../../state/format.js";
import { isChain, isMixture, traitsOf } from "../../state/settings.js";
import styles from "./label.css";
import { densityWords, unlikelyTable } from "./unlikely-table.js";

export default class Unlikely {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Densities>} */
    this.task = new Task(lab);
    lab.adopt(styles);
  }

  show() {
    bringToRest(this.lab);
  }

  hide() {
    this.task.clear();
  }

  render() {
    return html`<div class="labelling">${this.#contents()}</div>`;
  }

  #contents() {
    const { lab, task } = this;
    const { data, settings } = lab.doc;
    if (!isMixture(settings))
      return html`<p>${traitsOf(settings).label} has no density, so no row is less likely than another. Choose EM.</p>`;
    if (lab.run.problem) return html`<p>There is no fit yet. ${lab.run.problem}</p>`;
    const entry = fitAtRest(lab);
    const found =
      entry &&
      task.follow(
        [entry],
        async () => (await lab.runner.session.call("models.unlikely", data, settings, { state: entry.state })).reply,
      );
    const waiting = task.error
      ? failureOf(task)
      : html`<p class="muted">${lab.transport.state.error?.message ?? "Working…"}</p>`;
    return html`${unfinishedRun(lab)} ${found && task.done ? this.#list(found) : waiting}`;
  }

  /** @param {Densities} densities */
  #list({ median, rows }) {
    const { lab } = this;
    const { doc, view, plot, theme } = lab;
    const lines = picksOf.get(doc.data)?.lines;
    const numbered = rows.map((it) => ({ ...it, line: lines?.[it.row] ?? null }));
    const ring = (/** @type {number | null} */ picked) => {
      view.set({ highlighted: rows.map(({ row }) => row), picked });
      lab.showDialog(null);
      lab.showNotice({
        message: `Rings mark the ${plural(rows.length, "least likely row")}.`,
        action: { label: "Remove", run: () => view.set({ highlighted: [], picked: null }) },
      });
    };
    const { showsPoints } = plot.gestures;
    const caveat = hasNoise(doc.settings)
      ? "With noise, no row is less likely than the noise makes it. Look at the rows that are labelled as noise."
      : "A fitted outlier can widen a component, or take one for itself, and then looks likely.";
    return html`
      <p>
        Even a row that is far from every component belongs to one. Its log-density shows that it is far.
        ${isChain(doc.settings) ? "In a chain it is the density given the earlier rows, so a sudden change of state is unlikely too." : nothing}
        The median of all the rows is <b>${densityWords(median)}</b>.
      </p>
      ${unlikelyTable(numbered, theme, showsPoints ? ring : undefined)}
      <p class="muted small">
        ${caveat} ${doc.data.gaps.length && doc.settings.missing === "keep" ? "A row with gaps has the density of fewer cells." : nothing}
        ${doc.driver ? "The clusters are your E-step's. The library works out the densities from your parameters." : nothing}
        Export has the log-density of every row, under Labelled rows.
      </p>
      ${showsPoints ? html`<div class="end">${button("Ring them on the plot", () => ring(null), { kind: "primary" })}</div>` : nothing}
    `;
  }
}
