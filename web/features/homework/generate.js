/** Points from a typed mixture, which is then kept with them as their truth. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Parameter} from "../../state/families.js" */
/** @import {Settings, Start} from "../../state/types.js" */
import { html, nothing } from "lit-html";
import suggestions from "../../generated/suggestions.json" with { type: "json" };
import { formNumber } from "../../kit/number-input.js";
import { Task } from "../../kit/task.js";
import { select, toggle } from "../../kit/widgets.js";
import { isByColumn } from "../../state/by-column.js";
import { columnNames, hasLikeRanges, makeData } from "../../state/data.js";
import {
  familyOf,
  haveAlikeParameters,
  heldBy,
  isPlace,
  OWN_OPTIONS,
  ownOptions,
  shapeOf,
} from "../../state/families.js";
import { plural } from "../../state/format.js";
import { LIMITS } from "../../state/limits.js";
import { inEffect, isChain, OPTIONS, PAGE_SETTINGS } from "../../state/settings.js";
import { MOST_DECIMALS } from "../../state/truth.js";
import { typedForm } from "./form.js";
import { mapCells, TypedTable, typable } from "./table.js";
import styles from "./typed.css";

const MOST_COLUMNS = 4;
const REMEMBERED = 8;
const USUAL_STAY = 0.9;
const ROUNDINGS = ["all", ...Array(MOST_DECIMALS + 1).keys()].map(String).map((value) => ({ value, label: value }));

/** @type {Record<string, Record<string, any[]>>} By family and parameter, an entry for each component. */
const SUGGESTIONS = suggestions;

/** @type {(values: any, index: number[]) => number | undefined} A list that is too short begins again. */
const suggestionAt = (values, index) =>
  index.reduce((part, i) => (Array.isArray(part) ? part[i % part.length] : part), values);

/**
 * A number for a cell that has none yet, such that the components are easy to tell apart.
 * @param {Parameter} parameter
 * @param {number[]} index
 * @param {number} k
 */
function suggestedByRole(parameter, [j, a, b], k) {
  const { role, held_by } = parameter;
  if (isPlace(parameter)) return a ? 3 * (j % 2) : 4 * j;
  if (role === "location") return 5 * j;
  if (role === "covariance") return Number(a === b);
  if (role === "probability") return (2 * j + 1) / (2 * k);
  if (role === "real") return j % 2 ? -0.5 : 1;
  return held_by === "fix_covariances" ? 0.25 : 4;
}

/** @type {(settings: Settings) => string[]} Its family's options, but for those that only hold a typed parameter. */
const optionsOf = (settings) => ownOptions(settings).filter((name) => !heldBy(name, settings).length);

/** @type {(shape: number[]) => any} */
const zeros = ([length, ...rest]) => (length === undefined ? 0 : Array.from({ length }, () => zeros(rest)));

/**
 * A chain's own cells: those last typed for as many states, or else ones that make long visits.
 * @param {number} k
 * @param {Pick<TypedTable, "texts">[]} typed
 */
function linksFor(k, typed) {
  const stay = k > 1 ? USUAL_STAY : 1;
  const { initial, transitions } = typed.find(({ texts }) => texts.initial?.length === k)?.texts ?? {
    initial: Array(k).fill(typable(1 / k)),
    transitions: mapCells(zeros([k, k]), (_, [from, to]) => typable(from === to ? stay : (1 - stay) / (k - 1))),
  };
  return { initial, transitions };
}

export default class Generate {
  /** @type {Record<string, any>} It has the options of every family too. */
  #chosen = {
    family: OPTIONS.family.default,
    model: OPTIONS.model.default,
    k: 2,
    d: 2,
    n: 200,
    seed: 0,
    trials: 10,
    decimals: "all",
    low: 0,
    high: 10,
  };
  /** @type {TypedTable} */
  #table;
  /** @type {TypedTable[]} The last tables, since typing 12 for the components passes through 1. */
  #typed = [];

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    lab.adopt(styles);
    const { mixture, generated, n, d } = lab.doc.data;
    const { family, ...known } = mixture && d <= MOST_COLUMNS ? mixture : { family: "" };
    if (isChain(lab.doc.settings)) Object.assign(this.#chosen, { model: "hmm", d: 1 });
    if (family) {
      this.#chosen.model = mixture?.transitions ? "hmm" : OPTIONS.model.default;
      const { seed = 0, decimals = "all" } = generated ?? {};
      const given = Object.entries({ ...lab.doc.settings, ...generated }).filter(
        // A column's name says nothing of rows that are yet to be drawn.
        ([name, value]) => OWN_OPTIONS.includes(name) && typeof value === "number",
      );
      const [low, high] = generated?.range ?? [this.#chosen.low, this.#chosen.high];
      const k = mixture?.weights?.length;
      Object.assign(this.#chosen, Object.fromEntries(given), {
        family,
        k,
        d,
        n,
        seed,
        decimals: String(decimals),
        low,
        high,
      });
    }
    const texts = Object.entries(known).map(([name, it]) => [name, mapCells(it, (value) => typable(value))]);
    this.#table = this.#tableWith([{ texts: Object.fromEntries(texts), settings: this.#settings }]);
  }

  show() {
    this.lab.player.pause();
  }

  hide() {
    this.task.stop();
  }

  render() {
    const chosen = this.#chosen;
    const { conditional, discrete } = familyOf(this.#settings);
    // If the table changed only when the field was left, the button would move away under that very click.
    const typing = (/** @type {string} */ name) => (/** @type {Event} */ event) => {
      const input = /** @type {HTMLInputElement} */ (event.target);
      if (["k", "d"].includes(name) && input.validity.valid) this.#choose({ [name]: input.valueAsNumber });
    };
    /** @type {(label: string, name: string, low: number, high: number, whole?: boolean) => unknown} */
    const number = (label, name, low, high, whole) =>
      html`<label class="field" @input=${typing(name)}><span>${label}</span>${formNumber(label, chosen[name] ?? OPTIONS[name].default, (value) => this.#choose({ [name]: value }), { low, high, whole })}</label>`;
    const rangeOf = (/** @type {string} */ name) => /** @type {[number, number]} */ (OPTIONS[name].range);
    const option = (/** @type {string} */ name) => {
      const { type, label, choices } = OPTIONS[name];
      const [value, change] = [
        inEffect(name, this.#settings),
        (/** @type {unknown} */ to) => this.#choose({ [name]: to }),
      ];
      if (type === "choice") return select(label, choices, value, change);
      if (type === "boolean") return toggle(label, value, change);
      return number(label, name, ...rangeOf(name), type === "integer");
    };
    const fields = html`
      <div class="fields">
        ${select("Model", OPTIONS.model.choices, chosen.model, (model) => this.#choose({ model }))}
        ${select("Family", OPTIONS.family.choices, chosen.family, (family) => this.#choose({ family }))}
        ${number("Components", "k", 1, LIMITS.k)} ${number("Columns", "d", conditional ? 2 : 1, MOST_COLUMNS)}
        ${number("Points", "n", 1, LIMITS.rows)} ${number("Seed", "seed", ...rangeOf("seed"))}
        ${discrete ? nothing : select("Decimals", ROUNDINGS, chosen.decimals, (decimals) => this.#choose({ decimals }), "Few decimals suit pencil work.")}
        ${optionsOf(this.#settings).map(option)}
        ${conditional ? [number("x from", "low", -1e9, 1e9, false), number("x to", "high", -1e9, 1e9, false)] : nothing}
      </div>
      ${isByColumn(this.lab.doc.settings.family) ? html`<p class="muted small">This makes columns of one family of numbers. For categories or mixed columns, use <code>em_core.generate</code> in Python.</p>` : nothing}
    `;
    return typedForm(fields, this.#table, this.task, "Generate", () => this.#submit());
  }

  /** @returns {Settings} */
  get #settings() {
    const { family, k, model } = this.#chosen;
    const settings = {
      ...PAGE_SETTINGS,
      k,
      ...(model !== OPTIONS.model.default && { model }),
      ...(family !== OPTIONS.family.default && { family }),
    };
    return { ...settings, ...this.#optionValues(settings) };
  }

  /** @param {Settings} settings */
  #optionValues(settings) {
    const chosen = optionsOf(settings).filter((name) => name in this.#chosen);
    return Object.fromEntries(chosen.map((name) => [name, this.#chosen[name]]));
  }

  /** @param {object} changes */
  #choose(changes) {
    const chosen = Object.assign(this.#chosen, changes);
    if (familyOf(this.#settings).conditional) chosen.d = Math.max(2, chosen.d);
    this.#typed = [this.#table, ...this.#typed].slice(0, REMEMBERED);
    this.#table = this.#tableWith(this.#typed);
    this.lab.refresh();
  }

  /** @param {Pick<TypedTable, "texts" | "settings">[]} typed What has been typed stays, wherever it still has a cell. */
  #tableWith(typed) {
    const { family, k, d } = this.#chosen;
    const { parameters, conditional } = familyOf(this.#settings);
    const alike = typed.filter(({ settings }) => haveAlikeParameters(settings, this.#settings));
    const chain = isChain(this.#settings);
    const texts = [...(chain ? [] : ["weights"]), ...Object.keys(parameters)].map((name) => {
      const parameter = parameters[name];
      const shape = [k, ...(parameter ? shapeOf(parameter, d) : [])];
      // Weights hold only for as many components as they were typed for.
      const earlier = (parameter ? alike : typed)
        .map((it) => it.texts[name])
        .filter((it) => parameter || it?.length === k);
      const suggested = (/** @type {number[]} */ index) =>
        parameter ? (suggestionAt(SUGGESTIONS[family]?.[name], index) ?? suggestedByRole(parameter, index, k)) : 1 / k;
      const text = (/** @type {number[]} */ index) =>
        earlier.map((it) => index.reduce((part, i) => part?.[i], it)).find((it) => it !== undefined) ??
        typable(suggested(index));
      return [name, mapCells(zeros(shape), (_, index) => text(index))];
    });
    if (chain) texts.push(...Object.entries(linksFor(k, typed)));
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
      ...this.#optionValues(settings),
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
        order: isChain(settings) ? { starts: [0], ids: [1], time: "", times: [] } : null,
        drawn: d === 2 && !isChain(settings) && elliptical && hasLikeRanges(makeData(points, d)),
        origins: buffers.groups,
        sources: elliptical && !isChain(settings) ? truth.means.map(source) : [],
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
