/** The run's start, to be typed over. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Snapshot} from "../../state/types.js" */

import { html } from "lit-html";
import { bringToRest } from "../../kit/fit-on-show.js";
import { plotted, spansOf } from "../../kit/parameter-text.js";
import { Task } from "../../kit/task.js";
import { columnsOf, isByColumn } from "../../state/by-column.js";
import { familyOf, heldBy, isPlace, ownOptions, startOf } from "../../state/families.js";
import { inEffect, isChain, traitsOf } from "../../state/settings.js";
import { typedForm } from "./form.js";
import { mapCells, TypedTable, typable } from "./table.js";
import styles from "./typed.css";

/** With more columns than this, only the plotted pair has fields. */
const MOST_COLUMNS = 4;
/** The same where each column has a family. Categories always have fields. */
const MOST_MIXED_COLUMNS = 8;

export default class TypeStart {
  /** @type {TypedTable | null} */
  #table = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    lab.adopt(styles);
  }

  show() {
    bringToRest(this.lab);
  }

  hide() {
    this.task.stop();
    this.#table = null;
  }

  render() {
    const { run } = this.lab;
    const first = run.problem || run.outdated ? undefined : run.history[0];
    if (!this.#table && !first) return html`<p>${run.problem || "Waiting for Python…"}</p>`;
    const table = this.#table ?? this.#tableOf(/** @type {Snapshot} */ (first?.state));
    this.#table = table;
    const about = html`<p>The run begins again from exactly these numbers. Undo brings the old one back.</p>`;
    return typedForm(about, table, this.task, "Start here", () => this.#submit(table));
  }

  /** @param {Snapshot} state */
  #tableOf(state) {
    const { lab } = this;
    const { data, settings } = lab.doc;
    const isWide = data.d > (isByColumn(settings.family) ? MOST_MIXED_COLUMNS : MOST_COLUMNS);
    const listed = isWide ? [...plotted(lab)].sort((a, b) => a - b) : undefined;
    /** @type {Record<string, any>} */
    const start = traitsOf(settings).medoids ? { medoids: state.medoids?.map((row) => row + 1) } : startOf(state);
    const given = ownOptions(settings).filter((option) => inEffect(option, settings) !== null);
    for (const name of given.flatMap((option) => heldBy(option, settings))) delete start[name];
    if (isChain(settings)) delete start.weights;
    const { parameters } = familyOf(settings);
    /** @type {(name: string, value: number, index: number[]) => string} */
    const text = (name, value, [j, a, b]) => {
      if (parameters[name]?.axes === "l") return typable(value, 1);
      const own = columnsOf(parameters[name] ?? {}, data);
      // What has no field is not rounded.
      if (listed && [a, b].some((axis) => axis !== undefined && !listed.includes(own[axis]))) return String(value);
      if (name in parameters && isPlace(parameters[name])) return typable(value, spansOf(data)[own[a]]);
      if (parameters[name]?.role !== "covariance") return typable(value);
      const matrix = start[name][j];
      return typable(matrix[Math.min(a, b)][Math.max(a, b)], Math.sqrt(matrix[a][a] * matrix[b][b]));
    };
    const texts = Object.entries(start).map(([name, values]) => [
      name,
      mapCells(values, (it, at) => text(name, it, at)),
    ]);
    return new TypedTable(lab, Object.fromEntries(texts), settings, data.columns, listed);
  }

  /** @param {TypedTable} table */
  #submit(table) {
    const { lab } = this;
    const { data, settings } = lab.doc;
    this.task.run("read", async (watch) => {
      const { reply } = await watch.wait(
        lab.runner.library.call("typed.start", data, settings, { typed: table.texts }),
      );
      if (reply.fault) return table.refuse(reply.fault);
      lab.doc.startFrom(reply.parameters ?? null, { numbered: true });
      lab.showDialog(null);
      if (reply.notes?.length) lab.showNotice({ message: reply.notes.join(" ") });
    });
  }
}
