/** Points from a typed mixture, which is then kept with them as their truth. */
/** @import {Lab} from "../lab.js" */
/** @import {Settings, Start} from "../../state/types.js" */
import { html, nothing } from "lit-html";
import { columnNames, hasLikeRanges, makeData } from "../../state/data.js";
import { familyOf } from "../../state/families.js";
import { plural } from "../../state/format.js";
import { LIMITS } from "../../state/limits.js";
import { OPTIONS, PAGE_SETTINGS } from "../../state/settings.js";
import { MOST_DECIMALS } from "../../state/truth.js";
import { formNumber } from "../parts/number-input.js";
import { select } from "../parts/widgets.js";
import { Task } from "./open/task.js";
import { typedForm } from "./typed/form.js";
import { mapCells, TypedTable, typable } from "./typed/table.js";
import styles from "./typed/typed.css";

const MOST_COLUMNS = 4;
const REMEMBERED = 8;
const ROUNDINGS = ["all", ...Array(MOST_DECIMALS + 1).keys()].map(String).map((value) => ({ value, label: value }));

/** @type {Record<string, (index: number[], k: number) => number>} Components that are easy to tell apart. */
const SUGGESTED = {
  weights: (_, k) => 1 / k,
  means: ([j, a]) => (a ? 3 * (j % 2) : 4 * j),
  covariances: ([, a, b]) => Number(a === b),
  dof: () => 4,
  intercepts: ([j]) => 5 * j,
  slopes: ([j]) => (j % 2 ? -0.5 : 1),
  variances: () => 0.25,
  probabilities: ([j], k) => (2 * j + 1) / (2 * k),
  rates: ([j]) => 2 + 8 * j,
};

/** @type {(shape: number[]) => any} */
const zeros = ([length, ...rest]) => (length === undefined ? 0 : Array.from({ length }, () => zeros(rest)));

export default class Generate {
  #chosen = { family: "gaussian", k: 2, d: 2, n: 200, seed: 0, trials: 10, decimals: "all", low: 0, high: 10 };
  /** @type {TypedTable} */
  #table;
  /** @type {Record<string, any>[]} The last tables, since typing 12 for the components passes through 1. */
  #typed = [];

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    lab.adopt(styles);
    const { mixture, generated, n, d } = lab.doc.data;
    const { family, ...known } = mixture && d <= MOST_COLUMNS ? mixture : { family: "" };
    if (family) {
      const { seed = 0, trials = lab.doc.settings.trials ?? this.#chosen.trials, decimals = "all" } = generated ?? {};
      const [low, high] = generated?.range ?? [this.#chosen.low, this.#chosen.high];
      const k = mixture?.weights?.length;
      Object.assign(this.#chosen, { family, k, d, n, seed, trials, decimals: String(decimals), low, high });
    }
    this.#table = this.#tableWith([
      Object.fromEntries(Object.entries(known).map(([name, it]) => [name, mapCells(it, (value) => typable(value))])),
    ]);
  }

  show() {
    this.lab.player.pause();
  }

  hide() {
    this.task.cancel();
  }

  render() {
    const chosen = this.#chosen;
    const { conditional, discrete } = familyOf(this.#settings);
    // If the table changed only when the field was left, the button would move away under that very click.
    const typing = (/** @type {string} */ name) => (/** @type {Event} */ event) => {
      const input = /** @type {HTMLInputElement} */ (event.target);
      if (["k", "d"].includes(name) && input.validity.valid) this.#choose({ [name]: input.valueAsNumber });
    };
    /** @type {(label: string, name: "k" | "d" | "n" | "seed" | "trials" | "low" | "high", low: number, high: number, whole?: boolean) => unknown} */
    const number = (label, name, low, high, whole) =>
      html`<label class="field" @input=${typing(name)}><span>${label}</span>${formNumber(label, chosen[name], (value) => this.#choose({ [name]: value }), { low, high, whole })}</label>`;
    const rangeOf = (/** @type {string} */ name) => /** @type {[number, number]} */ (OPTIONS[name].range);
    const fields = html`
      <div class="fields">
        ${select("Family", OPTIONS.family.choices, chosen.family, (family) => this.#choose({ family }))}
        ${number("Components", "k", 1, LIMITS.k)} ${number("Columns", "d", conditional ? 2 : 1, MOST_COLUMNS)}
        ${number("Points", "n", 1, LIMITS.rows)} ${number("Seed", "seed", ...rangeOf("seed"))}
        ${discrete ? nothing : select("Decimals", ROUNDINGS, chosen.decimals, (decimals) => this.#choose({ decimals }), "Few decimals suit pencil work.")}
        ${chosen.family === "binomial" ? number("Trials", "trials", ...rangeOf("trials")) : nothing}
        ${conditional ? [number("x from", "low", -1e9, 1e9, false), number("x to", "high", -1e9, 1e9, false)] : nothing}
      </div>
    `;
    return typedForm(fields, this.#table, this.task, "Generate", () => this.#submit());
  }

  /** @returns {Settings} */
  get #settings() {
    const { family, k, trials } = this.#chosen;
    return { ...PAGE_SETTINGS, k, ...(family !== "gaussian" && { family }), ...(family === "binomial" && { trials }) };
  }

  /** @param {object} changes */
  #choose(changes) {
    const chosen = Object.assign(this.#chosen, changes);
    if (familyOf(this.#settings).conditional) chosen.d = Math.max(2, chosen.d);
    this.#typed = [this.#table.texts, ...this.#typed].slice(0, REMEMBERED);
    this.#table = this.#tableWith(this.#typed);
    this.lab.refresh();
  }

  /** @param {Record<string, any>[]} typed What has been typed stays, wherever it still has a cell. */
  #tableWith(typed) {
    const { k, d } = this.#chosen;
    const { parameters, conditional } = familyOf(this.#settings);
    const texts = Object.entries({ weights: { axes: "" }, ...parameters }).map(([name, { axes }]) => {
      const shape = [k, ...Array.from(axes, (axis) => (axis === "p" ? d - 1 : d))];
      // Weights hold only for as many components as they were typed for.
      const earlier = typed.map((it) => it[name]).filter((it) => name !== "weights" || it?.length === k);
      const text = (/** @type {number[]} */ index) =>
        earlier.map((it) => index.reduce((part, i) => part?.[i], it)).find((it) => it !== undefined) ??
        typable(SUGGESTED[name](index, k));
      return [name, mapCells(zeros(shape), (_, index) => text(index))];
    });
    const columns = conditional ? columnNames(d).with(-1, "y") : columnNames(d);
    return new TypedTable(this.lab, Object.fromEntries(texts), this.#settings, columns);
  }

  #submit() {
    const { lab } = this;
    const [table, settings, { family, d, n, seed, decimals, low, high }] = [this.#table, this.#settings, this.#chosen];
    const { conditional, discrete, elliptical } = familyOf(settings);
    const { columns } = table;
    const drawing = {
      seed,
      ...(settings.trials && { trials: settings.trials }),
      ...(!discrete && decimals !== "all" && { decimals: Number(decimals) }),
    };
    const bounds = conditional && { bounds: [String(low), String(high)] };
    const request = { typed: table.texts, columns, family, n, ...drawing, ...bounds };
    this.task.run("generate", async (watch) => {
      const { reply, buffers } = await watch.wait(lab.transport.call("typed.generate", request));
      if (reply.fault) return table.refuse(reply.fault);
      const points = /** @type {Float64Array} */ (buffers.points);
      const truth = /** @type {Required<Start> & {dof?: number[]}} */ (reply.parameters);
      const source = (/** @type {number[]} */ mean, /** @type {number} */ j) => ({
        mean,
        covariance: truth.covariances[j],
        ...(truth.dof && { dof: truth.dof[j] }),
      });
      const data = makeData(points, d, {
        columns,
        drawn: d === 2 && elliptical && hasLikeRanges(makeData(points, d)),
        origins: buffers.groups,
        sources: elliptical ? truth.means.map(source) : [],
        mixture: { family, ...truth },
        generated: { ...drawing, ...(conditional && { range: [low, high] }) },
        name: "Generated points",
      });
      lab.open({ data, settings });
      lab.view.set({ showTruth: true });
      lab.showDialog(null);
      if (reply.notes?.length) lab.showNotice({ message: reply.notes.join(" ") });
      lab.announce(`Generated ${plural(n, "point")}. Undo brings back what was here.`);
    });
  }
}
