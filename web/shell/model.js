/** The settings. Their names, choices and explanations are the library's own. */
/** @import {Lab} from "./lab.js" */
/** @import {Choice} from "../state/settings.js" */
/** @import {Settings} from "../state/types.js" */

import { html, nothing } from "lit-html";
import { bestFit } from "../kit/best-fit.js";
import { numberInput } from "../kit/number-input.js";
import { spansOf } from "../kit/parameter-text.js";
import { Task } from "../kit/task.js";
import { failureOf } from "../kit/task-view.js";
import { button, select, slider, toggle } from "../kit/widgets.js";
import { familyOf, hasColumnFamilies, hasRowTrials, heldBy, isGaussian, OWN_OPTIONS } from "../state/families.js";
import { fetchScript } from "../state/fetch-script.js";
import { plural, significant } from "../state/format.js";
import { LIMITS } from "../state/limits.js";
import { isOwn, OWN } from "../state/own-family.js";
import {
  applies,
  choiceOf,
  inEffect,
  isMixture,
  OPTIONS,
  PLAIN_SETTINGS,
  remedyOf,
  TABLE_CHOICES,
  traitsOf,
} from "../state/settings.js";
import { COLUMN_FAMILIES } from "./catalogue.js";
import { LazyPanels } from "./lazy-panels.js";

/** The settings that `controls` can name one by one. */
export const SETTINGS = ["k", "algorithm", "family", ...OWN_OPTIONS].concat(
  "noise missing concentration covariance metric start spread remedy standardize".split(" "),
);

/** @type {Record<string, string>} The word that shows a setting, where that is not its name. */
const WORDS = { start_spread: "spread", strength: "remedy" };
const FAMILY = ["family", "noise", ...OWN_OPTIONS];
const ORDER = ["k", "algorithm", ...FAMILY].concat(
  "missing concentration covariance metric start start_spread remedy strength standardize".split(" "),
);

/** @type {Record<string, [number, number]>} What their sliders span. A scene may go further. */
const SLIDERS = { dof: [0.5, 100], concentration: [1e-3, 1e3] };
/** Where a parameter is held at first, when the user stops estimating it. */
const FIRST_HELD = 4;
const STRUCTURE_CHOICES = { label: "Covariance", load: () => import("./structure-choices.js") };

/** @type {(lab: Lab, name: string) => boolean} Whether the figure's `controls` name this setting. */
export const offers = (lab, name) => lab.shows(WORDS[name] ?? name);

/** @type {(name: string, settings: Settings) => Choice[]} Those that go with the other settings. */
const choicesFor = (name, settings) =>
  OPTIONS[name].choices.filter(({ value }) => value !== "refuse" && applies(name, { ...settings, [name]: value }));

export class Model {
  /** The setting whose explanation is shown. */
  #explained = "algorithm";
  /** Each new press of a slider, or focus on it, is undone by itself. */
  #gesture = {};
  #scene = { lineage: -1, otherFamily: false };
  /** Whether the fold that has the covariance has ever been opened. */
  #unfolded = false;
  /** @type {{lineage: number} | null} The points for which the user chose a family for each column. */
  #askedByColumn = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.structureChoices = new LazyPanels(lab);
    this.columnFamilies = new LazyPanels(lab);
    /** @type {Task<typeof import("../state/help.js")>} Fetched when a setting is first pointed at or focused. */
    this.explanations = new Task(lab);
    /** @type {Task<typeof import("./trials-column.js")>} */
    this.trialsColumn = new Task(lab);
  }

  /** The settings as the controls show them. A remedy that the family cannot take is none. */
  get #settings() {
    const { settings } = this.lab.doc;
    return { ...settings, remedy: remedyOf(settings) };
  }

  get #wasAskedByColumn() {
    return this.#askedByColumn?.lineage === this.lab.doc.data.lineage;
  }

  get #isByColumn() {
    return this.#wasAskedByColumn || hasColumnFamilies(this.lab.doc.settings);
  }

  /** @type {(choices: Choice[], change: (to: string) => void, help: string) => unknown} Categories allow no other. */
  #family(choices, change, help) {
    const { data, settings } = this.lab.doc;
    const own = choiceOf("family", settings);
    const byColumn =
      applies("family", { ...settings, family: "auto" }) && !this.lab.doc.driver ? [TABLE_CHOICES[1]] : [];
    const mayWrite = this.lab.shows("code") && !this.lab.transport.shared.hasOwnFamilies;
    const blank = choiceOf("family", { ...settings, family: OWN });
    const written = isOwn(own.value)
      ? [own]
      : mayWrite && applies("family", { ...settings, family: OWN })
        ? [blank]
        : [];
    const choose = (/** @type {string} */ to) => {
      this.#askedByColumn = to === "auto" ? { lineage: data.lineage } : null;
      if (to === "auto") this.lab.refresh();
      else change(to);
      if (to === OWN) this.lab.showTab("code");
    };
    if (data.levels) return select("Family", [own], own.value, choose, help);
    return select("Family", [...choices, ...byColumn, ...written], this.#isByColumn ? "auto" : own.value, choose, help);
  }

  render() {
    const { lab } = this;
    if (lab.shows("model")) return this.#all();
    const offered = ORDER.filter((name) => offers(lab, name));
    return offered.length ? html`<div class="settings">${this.#fields(offered)}</div>` : nothing;
  }

  /** k and the algorithm are in sight, with what the scene is about. The others unfold in two steps. */
  #all() {
    const { lab } = this;
    const [{ data }, settings] = [lab.doc, this.#settings];
    // This is settled when a scene opens, so that no control moves while it is being used.
    if (data.lineage !== this.#scene.lineage)
      this.#scene = { lineage: data.lineage, otherFamily: !isGaussian(settings) || !!settings.noise };
    const [shown, folded] = this.#scene.otherFamily ? [FAMILY, []] : [[], FAMILY];
    // Where distances decide, the columns' units are the first thing to check.
    const [scaling, rareScaling] = isMixture(settings) ? [[], ["standardize"]] : [["standardize"], []];
    const best = button("Best fit", () => bestFit(lab), {
      help: this.explanations.value?.helpOf("start", { start: "auto" }),
    });
    const chosen = ["family", "remedy"]
      .filter((name) => applies(name, settings) && !lab.doc.driver)
      .map((name) => choiceOf(/** @type {"remedy"} */ (name), settings))
      // Counts cannot collapse, so they lack nothing without a remedy.
      .filter(({ value }) => value !== "none" || familyOf(settings).width)
      .map(({ value, label }) => (value === "none" ? "no remedy" : label));
    if (hasRowTrials(settings)) chosen.push("trials by row");
    else if (applies("trials", settings)) chosen.push(plural(inEffect("trials", settings), "trial"));
    const unfold = () => {
      this.#unfolded = true;
      lab.refresh();
    };
    return html`
      <div class="settings">
        <div class="heading"><h2>Model</h2><span class="muted">${chosen.join(" · ")}</span></div>
        ${this.#fields(["k", "algorithm", ...shown, "missing", "concentration", "metric", ...scaling])}
        <details>
          <summary>More settings</summary>
          ${this.#fields([...folded, "start", "start_spread", "remedy", "strength"])}
          <div class="best" @pointerenter=${() => this.#fetchExplanations()}>${best}<span class="muted">Tries many starts</span></div>
          <details class="rare" @toggle=${unfold}>
            <summary>Constraints and stopping</summary>
            ${this.#fields(["covariance", ...rareScaling, "seed", "fix_weights", "fix_covariances", "max_iter", "tol"])}
          </details>
        </details>
        ${data.order ? nothing : html`<p class="explanation">${this.#help(applies(this.#explained, settings) ? this.#explained : "algorithm")}</p>`}
      </div>
    `;
  }

  /** @param {string[]} names Noise shares the family's row. */
  #fields(names) {
    const paired = names.includes("family") && names.includes("noise");
    const field = (/** @type {string} */ name) => {
      if (name !== "family") return paired && name === "noise" ? nothing : this.#control(name);
      const family = paired
        ? html`<div class="paired">${this.#control(name)}${this.#control("noise")}</div>`
        : this.#control(name);
      const columns = this.columnFamilies.render(
        this.#isByColumn ? COLUMN_FAMILIES : undefined,
        this.#wasAskedByColumn,
      );
      return html`${family}${columns}`;
    };
    return html`<div class="fields">${names.map(field)}</div>`;
  }

  /** @param {string} help */
  #trialsColumn(help) {
    const file = this.trialsColumn.follow([], () => fetchScript(() => import("./trials-column.js")));
    return file ? file.trialsColumn(this.lab, help) : failureOf(this.trialsColumn);
  }

  #fetchExplanations() {
    if (this.explanations.error) this.explanations.stop();
    this.explanations.follow([], () => fetchScript(() => import("../state/help.js")));
  }

  /** @param {string} name */
  #help(name) {
    const [{ driver }, settings] = [this.lab.doc, this.#settings];
    if (driver && name in PLAIN_SETTINGS) return "Your code decides the algorithm, the covariances and any remedy.";
    if (name === "start" && this.lab.run.first)
      return "The points changed, and the run continues from there. Restart draws a new start.";
    if (name === "start" && this.lab.doc.pinned) return "This start was chosen, not drawn. Restart draws a new one.";
    if (name === "start_spread" && this.lab.doc.pinned)
      return "This start was chosen. Setting a spread draws a new one.";
    if (name === "start_spread") return "Each component's deviation at the start. Narrow starts often collapse.";
    if (name === "algorithm" && !applies("noise", settings) && (settings.noise || !applies("family", settings)))
      return `${choiceOf(name, settings).label} takes no other family and no noise. Yours come back with EM.`;
    if (name === "algorithm") return traitsOf(settings).help;
    return this.explanations.value?.helpOf(name, settings) ?? "";
  }

  /** @param {string} name */
  #control(name) {
    const [{ driver }, settings] = [this.lab.doc, this.#settings];
    if (driver && name === "algorithm") return html`<p class="field"><span>Algorithm</span><b>Your code</b></p>`;
    if (driver && (name in PLAIN_SETTINGS || (driver.drawsStarts && name.startsWith("start")))) return nothing;
    if (!applies(name, settings)) return nothing;
    // That rows are dropped must stay in sight, even where there is no other choice.
    if (name === "missing" ? !this.lab.doc.data.gaps.length : choicesFor(name, settings).length === 1) return nothing;
    const explain = () => {
      this.#explained = name;
      this.#fetchExplanations();
      this.lab.refresh();
    };
    const take = () => {
      this.#gesture = {};
      explain();
    };
    return html`<div class="setting" @focusin=${take} @pointerdown=${take} @pointerenter=${explain}>${this.#input(name)}</div>`;
  }

  /** @param {string} name */
  #input(name) {
    const { doc, run } = this.lab;
    const { type, label, range, default: fallback } = OPTIONS[name];
    const choices = choicesFor(name, doc.settings);
    const value = this.#settings[/** @type {keyof Settings} */ (name)] ?? fallback;
    const help = this.#help(name);
    const change = (/** @type {unknown} */ to) => {
      doc.configure({ [name]: to });
      if (this.lab.shows("replay")) this.lab.showRun();
    };
    const drag = (/** @type {number} */ to) => doc.configure({ [name]: to }, this.#gesture);
    const given = run.first ? `Iteration ${run.first}` : doc.pinned && "As placed";
    if (name === "start" && given)
      return select(label, [{ value: "", label: given }, ...choices], "", (to) => to && change(to), help);
    if (name === "covariance") {
      const inSight = this.#unfolded || !this.lab.shows("model");
      const parts = this.structureChoices.render(inSight ? STRUCTURE_CHOICES : undefined, change);
      return html`${select(label, choices, value, change, help)}${parts}`;
    }
    if (name === "family") return this.#family(choices, change, help);
    if (name === "algorithm" && doc.data.levels) {
      const takeLevels = choices.filter(
        (it) => it.value === value || applies("family", { ...doc.settings, algorithm: it.value }),
      );
      return select(label, takeLevels, value, change, help);
    }
    if (type === "choice") return select(label, choices, value, change, help);
    if (name === "noise") return toggle(html`Noise<span class="unseen"> component</span>`, value, change, help);
    if (type === "boolean") return toggle(label, value, change, help);
    const [held] = heldBy(name, doc.settings);
    if (held) {
      const words = name === "dof" ? "the tails" : `the ${familyOf(doc.settings).parameters[held].noun}`;
      const [low, high] = range ?? [];
      const first = Math.min(Math.max(FIRST_HELD, low), high);
      const estimate = toggle(`Estimate ${words}`, value === null, (on) => change(on ? undefined : first), help);
      return html`${estimate}${value === null ? nothing : this.#number(name, value, change)}`;
    }
    if (name === "start_spread") {
      const span = doc.settings.bounds
        ? Math.max(...doc.settings.bounds.map(([a, b]) => b - a))
        : Math.max(...spansOf(doc.data));
      const shown = doc.pinned ? "–" : value ? significant(value, 2) : "wide";
      return slider("Spread", value ?? span / 4, drag, { low: span / 200, high: span / 2, log: true, shown, help });
    }
    const strength = name === "strength" && choiceOf("remedy", doc.settings).strength;
    if (strength) {
      // A ridge is in the data's units, so its slider has to reach their variance.
      const high =
        doc.settings.remedy === "ridge" ? Math.max(1e-6, Math.max(...spansOf(doc.data)) ** 2 / 10) : strength.high;
      const now = value ?? strength.default;
      return slider(label, now, drag, { low: strength.low, high, log: true, shown: significant(now, 2), help });
    }
    return this.#number(name, value, change);
  }

  /**
   * @param {string} name
   * @param {number} value
   * @param {(to: number) => void} change
   */
  #number(name, value, change) {
    const { doc } = this.lab;
    const [{ type, label, range }, help] = [OPTIONS[name], this.#help(name)];
    if (name in SLIDERS) {
      const [[low, high], now] = [SLIDERS[name], value ?? 1 / doc.settings.k];
      const drag = (/** @type {number} */ to) => doc.configure({ [name]: to }, this.#gesture);
      return slider(name === "dof" ? "Degrees" : label, now, drag, {
        low,
        high,
        log: true,
        shown: significant(now, 2),
        help,
      });
    }
    const [low, most] = /** @type {number[]} */ (range);
    const high = name === "k" ? LIMITS.k : name === "max_iter" ? LIMITS.iterations : most;
    const limits = { low, high, whole: type === "integer" };
    const column = name === "trials" && doc.data.d > 1 ? this.#trialsColumn(help) : nothing;
    if (name === "trials" && hasRowTrials(doc.settings)) return column;
    const input = numberInput(this.lab, name === "k" ? "k" : label, value, change, limits);
    if (name !== "k") return html`${column}<label class="field" title=${help}><span>${label}</span>${input}</label>`;
    return html`
      <div class="field" title=${help}>
        <span>${doc.data.order ? "States" : "Clusters"}, k</span>
        <div class="stepper">
          ${button("Fewer components", () => change(value - 1), { icon: "minus", bare: true, off: value <= low })} ${input}
          ${button("More components", () => change(value + 1), { icon: "plus", bare: true, off: value >= high })}
        </div>
      </div>
    `;
  }
}
