/** For more than two columns: principal and discriminant axes, and the columns ranked by how well they separate. */
/** @import {PlaneReport, SeparationReport} from "../../generated/protocol.js" */
/** @import {Axes as Kind, Data, Entry} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */

import { html, nothing } from "lit-html";
import { libraryNote } from "../../kit/library-note.js";
import { Task } from "../../kit/task.js";
import { button, select } from "../../kit/widgets.js";
import { Plane } from "../../plot/plane.js";
import { familyOf } from "../../state/families.js";
import { beside, percent } from "../../state/format.js";
import styles from "./axes.css";

const KINDS = [
  { value: "columns", label: "two columns" },
  { value: "principal", label: "principal axes" },
  { value: "discriminant", label: "discriminant axes" },
];
const HELP = {
  columns: "The two columns that are chosen below.",
  principal: "The directions in which the standardised columns vary most. They do not depend on the fit.",
  discriminant: "The directions that separate this fit's clusters best. They flatter any fit.",
};

export default class Axes {
  /** Whether the ranking is unfolded. */
  #ranked = false;
  /** @type {Entry | undefined} The last iteration at which the run stood still. */
  #entry;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<{data: Data, plane: PlaneReport}>} */
    this.principal = new Task(lab);
    /** @type {Task<SeparationReport & {data: Data}>} */
    this.separation = new Task(lab);
    lab.adopt(styles);
  }

  /** Lets go of the points. */
  hide() {
    this.principal.clear();
    this.separation.clear();
    [this.#entry, this.#ranked] = [undefined, false];
    this.lab.view.showPlane(null);
  }

  render() {
    const { lab } = this;
    const { doc, view } = lab;
    this.#follow();
    const choose = (/** @type {string} */ value) => {
      view.set({ axes: /** @type {Kind} */ (value) });
      lab.announce(HELP[view.axes]);
    };
    const toggled = (/** @type {Event} */ event) => {
      this.#ranked = /** @type {HTMLDetailsElement} */ (event.target).open;
      lab.refresh();
    };
    return html`
      <div class="many-columns">
        ${familyOf(doc.settings).elliptical ? select("Axes", KINDS, view.axes, choose, HELP[view.axes]) : nothing}
        ${view.axes === "discriminant" || this.#ranked ? libraryNote(lab, "The clusters that are separated here come from") : nothing}
        <details @toggle=${toggled}>
          <summary>Which columns separate the clusters?</summary>
          ${this.#ranked ? this.#ranking() : nothing}
        </details>
      </div>
    `;
  }

  /** Asks for what is wanted, and puts the axes on the plot. While a run plays they hold still. */
  #follow() {
    const { doc, run, view, player, runner, plot } = this.lab;
    const { data, settings } = doc;
    const { entry } = run;
    const isLive = entry?.segment.data === data && !run.problem && !run.recording && runner.awake;
    const atRest = !player.playing && view.goal <= run.iteration && plot.gestures.mean === null;
    if (!isLive || atRest || !this.#entry) this.#entry = isLive ? entry : undefined;
    const state = this.#entry?.state;
    const axes = familyOf(settings).elliptical ? view.axes : "columns";
    if (state && axes === "principal") {
      this.principal.follow([data, settings.missing], async () => {
        return { data, plane: (await runner.library.call("axes.principal", data, settings, {})).reply };
      });
    }
    if (state && (axes === "discriminant" || this.#ranked) && (atRest || this.separation.value?.data !== data)) {
      this.separation.follow([state], async () => {
        return { data, ...(await runner.library.call("axes.separation", data, settings, { state })).reply };
      });
    }
    const found = { columns: null, principal: this.principal.value, discriminant: this.separation.value }[axes];
    if (axes === "columns") view.showPlane(null);
    else if (found?.data === data && found.plane !== view.plane?.report) view.showPlane(new Plane(data, found.plane));
  }

  #ranking() {
    const { doc, run, view } = this.lab;
    const { value: found, error } = this.separation;
    if (run.problem) return html`<p class="muted">There is no fit yet.</p>`;
    if (found?.data !== doc.data) return html`<p class="muted">${error || "Working…"}</p>`;
    if (doc.settings.k < 2) return html`<p class="muted">With k = 1 there is nothing to separate.</p>`;
    const { columns } = doc.data;
    const correlations = view.plane?.report.correlations ?? [];
    const showBest = () => {
      view.set({ axes: "columns" });
      view.showPair(found.best_pair);
      this.lab.announce(`The plot shows ${found.best_pair.map((column) => columns[column]).join(" and ")}.`);
    };
    const row = (/** @type {number} */ column) => html`
      <tr .style=${`--share: ${100 * found.shares[column]}%`}>
        <th scope="row" title=${columns[column]}>${columns[column]}</th>
        <td>${percent(found.shares[column])}</td>
        ${correlations.map((axis) => html`<td class="muted">${beside(axis[column], 1)}</td>`)}
      </tr>
    `;
    return html`
      <table class="numbers" aria-label="Columns by separation">
        <thead><tr>${["column", "between", ...correlations.map((_, axis) => ["across", "up"][axis])].map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
        <tbody>${found.ranking.map(row)}</tbody>
      </table>
      <p class="muted">
        The share of each column's variance that lies between the clusters${correlations.length ? ", and its correlation with each axis" : ""}.
      </p>
      ${familyOf(doc.settings).elliptical ? button("Plot the best pair", showBest, { help: "The two columns that separate best together" }) : nothing}
    `;
  }
}
