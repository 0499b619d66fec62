/** One iteration on a small table with all its working, to check pencil work against. */
/** @import {Worksheet} from "../../generated/protocol.js" */
/** @import {Entry} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */

import { html, nothing } from "lit-html";
import { bringToRest } from "../../kit/fit-on-show.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { button, select } from "../../kit/widgets.js";
import { makeData, orNone } from "../../state/data.js";
import { startOf } from "../../state/families.js";
import styles from "./by-hand.css";
import { worksheet } from "./worksheet.js";

const MOST = { rows: 50, columns: 4, k: 6 };
const FIRST_STEPS = 8;
const DIGITS = ["3", "4", "6", "10"].map((value) => ({ value, label: value }));

/**
 * Opens the beginning of a series alone, with the parameters on show as its start. Undo brings the whole back.
 * @param {Lab} lab
 */
function openFirstSteps(lab) {
  const { data, settings } = lab.doc;
  const { order, columns, levels, name, credit, imported, knownNames } = data;
  if (!order) return;
  const starts = order.starts.filter((start) => start < FIRST_STEPS);
  const beginning = makeData(data.values.slice(0, FIRST_STEPS * data.d), data.d, {
    ...{ columns, levels, name, credit, imported, knownNames },
    order: { ...order, starts, ids: order.ids.slice(0, starts.length), times: order.times.slice(0, FIRST_STEPS) },
    weights: data.weights?.slice(0, FIRST_STEPS),
    known: orNone(data.known?.slice(0, FIRST_STEPS)),
  });
  lab.open({ data: beginning, settings, start: lab.run.entry ? startOf(lab.run.entry.state) : lab.run.start });
  lab.showDialog("by-hand");
}

export default class ByHand {
  #digits = 4;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<{entry: Entry, sheet: Worksheet}>} */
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
    return html`<div class="by-hand">${this.#obstacle() ?? this.#sheet()}</div>`;
  }

  #obstacle() {
    const { lab } = this;
    const { data, settings, driver } = lab.doc;
    if (driver) return html`<p>Your code takes these steps, so their working is not known. Stop it first.</p>`;
    if (data.n <= MOST.rows && data.d <= MOST.columns && settings.k <= MOST.k)
      return lab.run.problem ? html`<p>${lab.run.problem}</p>` : null;
    const isOnlyTooLong = data.order && data.d <= MOST.columns && settings.k <= MOST.k;
    const shorten = button(`Use the first ${FIRST_STEPS} rows`, () => openFirstSteps(lab), {
      kind: "primary",
      help: "They begin from the parameters on show. Undo brings the whole series back.",
    });
    const others = [
      button("Type points", () => lab.showDialog("open")),
      button("Generate points", () => lab.showDialog("generate")),
    ];
    return html`
      <p>
        This shows every number of an iteration, so it takes at most ${MOST.rows} points, ${MOST.columns} columns and
        ${MOST.k} components. Type a few points under Open, or generate some.
      </p>
      ${lab.shows("full") ? html`<div class="buttons">${isOnlyTooLong ? shorten : nothing} ${others}</div>` : nothing}
    `;
  }

  #sheet() {
    const { lab, task } = this;
    const { doc, run, runner, player } = lab;
    const entry = run.outdated ? undefined : run.entry;
    const found =
      entry &&
      task.follow([entry], async () => {
        const { reply } = await runner.library.call("by_hand.sheet", doc.data, doc.settings, { state: entry.state });
        return { entry, sheet: reply };
      });
    if (task.error) return failureOf(task);
    if (!found) return html`<p class="muted">${lab.transport.state.error?.message ?? "Waiting for Python…"}</p>`;
    const { iteration } = found.entry;
    const choose = (/** @type {string} */ digits) => {
      this.#digits = Number(digits);
      lab.refresh();
    };
    return html`
      <div class="toolbar">
        ${button("Back", () => player.seek(run.iteration - 1), { icon: "back", off: run.iteration === run.first })}
        ${button("Step", () => player.seek(run.iteration + 1), { icon: "step", off: run.ended })}
        <p role="status"><b>From iteration ${iteration} to ${iteration + 1}.</b> ${run.ended ? html`<span class="muted">The run ends at ${run.iteration}.</span>` : nothing}</p>
        ${select("Digits", DIGITS, String(this.#digits), choose, "Only what is shown is rounded. The working keeps every digit.")}
      </div>
      ${worksheet(found.sheet, this.#digits, lab)}
    `;
  }
}
