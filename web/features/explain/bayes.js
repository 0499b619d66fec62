/** Bayes' rule, or the distances, for the row that the user picked. */
/** @import {Lab} from "../../shell/lab.js" */

import { html, noChange, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { explainableEntry, sentence } from "../../kit/narrating.js";
import { acceptNumber, numberField } from "../../kit/number-input.js";
import { meanWords, plotted } from "../../kit/parameter-text.js";
import { picksOf } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { badge, button, scrolling } from "../../kit/widgets.js";
import { drawingOf } from "../../plot/families/index.js";
import { timeWords } from "../../plot/series/axes.js";
import { colorsWithNoise, css } from "../../plot/theme.js";
import { rowOf } from "../../state/data.js";
import { familyOf, hasNoise } from "../../state/families.js";
import { beside, significant } from "../../state/format.js";
import { listed } from "../../state/numerals.js";
import { isChain, isMixture, traitsOf } from "../../state/settings.js";

/** @typedef {import("../../generated/protocol.js").Working} Working */

/**
 * The number that has this natural logarithm, even where no float could hold it.
 * @param {number | null} logarithm
 */
function power(logarithm) {
  if (logarithm === null) return "0";
  if (Math.abs(logarithm) < 700) return significant(Math.exp(logarithm));
  const decades = logarithm / Math.LN10;
  if (Math.abs(decades) >= 1e7) return html`10<span class="unseen">^</span><sup>${significant(decades, 2)}</sup>`;
  // The leading digits may round up to 10.
  const exponent = Math.floor(decades + Math.log10(10 / 9.995));
  return `${beside(10 ** (decades - exponent), 1)}e${beside(exponent, 100)}`;
}

/** @param {unknown} content */
const cell = (content) => html`<td>${content}</td>`;

/** @param {Lab} lab Whether the plot has single rows that can be picked. */
const hasPoints = ({ doc }) => !drawingOf(doc).backdrop || !!drawingOf(doc).steering;

export class Bayes {
  /** Whether the user has asked to pick on the plot, and has yet to. */
  #awaiting = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Working>} */
    this.task = new Task(lab);
  }

  /** @param {number | null} contested The row nearest to a tie. */
  render(contested) {
    const { doc, run, view, theme } = this.lab;
    const { settings } = doc;
    const { data } = doc;
    const row = view.picked !== null && view.picked < data.n ? view.picked : null;
    const mixture = isMixture(settings);
    const { soft, variational } = traitsOf(settings);
    const factors = [
      familyOf(settings).discrete ? "× probability" : "× density",
      ...(variational ? ["× discount"] : []),
    ];
    const chain = isChain(settings);
    const ofChain = ["past", "× present", "× future", "= product", soft ? "posterior" : "on path"];
    const heads = chain
      ? ofChain
      : [
          ...(mixture ? ["prior", ...factors, "= product"] : ["distance"]),
          variational ? "share" : soft ? "responsibility" : "assigned",
        ];
    const groups = settings.k + Number(hasNoise(settings));
    const answer = row === null || run.problem ? null : this.#ask(row);
    const working = answer?.cells.length === groups && answer.cells[0].length + 1 === heads.length ? answer : null;
    if (row !== null) this.#awaiting = false;

    const colors = colorsWithNoise(theme, settings.k);
    const line = (/** @type {number} */ j) => {
      const share = working?.shares[j] ?? null;
      const bar = `--share: ${share === null ? 0 : Math.min(100, 100 * Math.exp(share))}%; --color: ${css(colors[j])}`;
      const result = soft ? power(share) : Number(share !== null);
      const cells = working ? [...working.cells[j].map(power), result] : heads.map(() => "–");
      return html`<tr .style=${bar}><th scope="row">${j < settings.k ? badge(j, theme) : "noise"}</th>${cells.map(cell)}</tr>`;
    };
    const leftOut = answer?.cells.length === 0 ? sentence(answer.remark, theme) : null;
    const sum = working ? [power(working.total), doc.driver ? "" : "1"] : ["–", "–"];
    const title = chain
      ? "Past × present × future"
      : mixture
        ? "Bayes' rule for one point"
        : "Distances from one point";
    return html`
      <div class="bayes" role="group" aria-label=${title}>
        <div class="bayes-head">
          <h3>${title} <span class="muted">${row === null ? "" : this.#where(row)}</span></h3>
          ${this.#pickers(row, contested)}
        </div>
        <div class="working" role="group" aria-label="The working" tabindex="0">
          <table class="numbers">
            <thead>
              <tr><th scope="col"><span class="unseen">component</span></th>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr>
            </thead>
            <tbody>${Array.from({ length: groups }, (_, j) => line(j))}</tbody>
            ${mixture ? html`<tfoot><tr><th scope="row" colspan=${heads.length - 1}>sum</th>${sum.map(cell)}</tr></tfoot>` : nothing}
          </table>
        </div>
        ${working?.factors ? this.#factors(working.factors, working.cells) : nothing}
        <p class="muted remark">${working ? sentence([...working.remark, this.#caveat()], theme) : (leftOut ?? this.#prompt(row))}</p>
      </div>
    `;
  }

  /**
   * Each component's density as a product, to read down.
   * @param {NonNullable<Working["factors"]>} factors
   * @param {Working["cells"]} cells
   */
  #factors(factors, cells) {
    const { doc, theme } = this.lab;
    const own = cells.slice(0, doc.settings.k);
    const line = (/** @type {typeof factors[0]} */ { title, logs }, /** @type {number} */ at) =>
      html`<tr><th scope="row">${at ? "× " : ""}${title}</th>${logs.map(power).map(cell)}</tr>`;
    return scrolling(
      "The factors",
      html`<table class="numbers factors">
        <thead><tr><th scope="col">factor</th>${own.map((_, j) => html`<th scope="col">${badge(j, theme)}</th>`)}</tr></thead>
        <tbody>${factors.map(line)}</tbody>
        <tfoot>
          <tr><th scope="row">= ${familyOf(doc.settings).discrete ? "probability" : "density"}</th>${own.map(([, density]) => cell(power(density)))}</tr>
        </tfoot>
      </table>`,
    );
  }

  /** @param {number} row */
  #where(row) {
    const { data } = this.lab.doc;
    const values = `${this.#place(rowOf(data, row))}${data.d > 2 ? ", …" : ""}`;
    const line = picksOf.get(data)?.lines?.[row];
    return `at ${data.order ? `${timeWords(data, row)} ` : ""}(${values})${line ? `, line ${line} of the file` : ""}`;
  }

  /** @param {number[]} point */
  #place(point) {
    const { data, settings } = this.lab.doc;
    const word = (/** @type {number} */ j) =>
      Number.isNaN(point[j])
        ? "missing"
        : familyOf(settings).discrete && !data.levels?.[j]
          ? point[j]
          : meanWords(point, [j], data);
    return listed(plotted(this.lab).map(word));
  }

  /** @param {number} row */
  #ask(row) {
    const { doc, run, runner } = this.lab;
    const entry = explainableEntry(this.lab);
    if (!entry || row >= entry.segment.data.n) return run.entry ? null : this.task.value;
    const { state, segment } = entry;
    return this.task.follow(
      [entry, row],
      async () => (await runner.session.call("explain.point", segment.data, doc.settings, { state, row })).reply,
    );
  }

  #caveat() {
    const { halves, next } = this.lab.view;
    const { ended } = this.lab.run;
    return halves && next === "E" && !ended ? " The plot takes these colours at the next E-step." : "";
  }

  /** @param {number | null} row */
  #prompt(row) {
    if (row !== null) return failureOf(this.task);
    if (isChain(this.lab.doc.settings) && !this.#awaiting)
      return "Pick a time to see how the earlier steps, its own value and the later steps decide its state.";
    if (this.#awaiting) return "Click or tap a point on the plot, or move there with the arrow keys and press Enter.";
    if (!hasPoints(this.lab))
      return "This plot has no single points to pick. Give a row's number to see how the E-step assigns it.";
    return isMixture(this.lab.doc.settings)
      ? "Pick a point to see how the E-step assigns it. A component's prior is its weight."
      : "Pick a point to see which cluster takes it.";
  }

  /**
   * @param {number | null} row
   * @param {number | null} contested
   */
  #pickers(row, contested) {
    const { doc, view, plot } = this.lab;
    const shown = row === null ? "" : String(row + 1);
    const typed = (/** @type {HTMLInputElement} */ input) => {
      if (acceptNumber(this.lab, input, shown)) view.set({ picked: input.value ? input.valueAsNumber - 1 : null });
    };
    const onPlot = () => {
      this.#awaiting = true;
      view.set({ tool: "move", picked: null });
      plot.canvas.focus({ preventScroll: true });
      this.lab.scrollTo(plot.element);
    };
    // What is being typed is left alone while the run redraws the tab.
    const typing = this.lab.shadow.activeElement?.matches(".bayes input");
    return html`
      <div class="pickers">
        <label class="field" title="Counted among the fitted rows: those of a file that were dropped do not count"
          @focusout=${() => this.lab.refresh()}>
          <span>Row</span>
          ${numberField("Row number", typing ? noChange : live(shown), { low: 1, high: doc.data.n, blank: "" }, typed)}
        </label>
        ${button("Most contested", () => view.set({ picked: contested }), { off: contested === null, help: "The point whose two best components are nearest to a tie" })}
        ${hasPoints(this.lab) ? button("Pick on plot", onPlot, { help: "Switches to the Move tool, whose click picks a point" }) : nothing}
      </div>
    `;
  }
}
