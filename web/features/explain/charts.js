/** The objective above each component's width, so that the two are seen to run away together; or else its weight. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Entry, Snapshot} from "../../state/types.js" */
/** @import {Lines} from "../../kit/charts/layout.js" */
import { html } from "lit-html";
import { chart } from "../../kit/charts/chart.js";
import { iterationRange, objectiveChart } from "../../kit/charts/history.js";
import { isCollapsible } from "../../kit/studies/inputs.js";
import { Task } from "../../kit/task.js";
import { badge } from "../../kit/widgets.js";
import { css } from "../../plot/theme.js";
import { columnFamilies, isByColumn } from "../../state/by-column.js";
import { familyOf } from "../../state/families.js";
import { objectiveWords, percent, significant } from "../../state/format.js";
import { vanished } from "../../state/result.js";
import { isChain, isMixture, objectiveName, traitsOf } from "../../state/settings.js";

/** About so many parameters go in one request. */
const BATCH = 20_000;
/** Both charts leave room for labels this long, so that their iterations line up. */
const GUTTER = 6;
/** With more components, only the reading of the thinnest is given. */
const MOST_READINGS = 3;

/** @type {WeakMap<Snapshot, Float64Array>} Each iteration is measured once. */
const widths = new WeakMap();

/** @param {Lab} lab @param {Snapshot[]} states */
async function measure({ transport, doc: { settings, data } }, states) {
  const { k } = settings;
  const table = isByColumn(settings.family) && {
    families: columnFamilies(settings, data),
    levels: data.levels ?? undefined,
  };
  const { buffers } = await transport.call("explain.widths", { settings, d: data.d, states, ...table });
  for (const [i, state] of states.entries()) widths.set(state, buffers.widths.subarray(i * k, (i + 1) * k));
}

export class Charts {
  /** @type {{history: Entry[], count: number}} So many of this history's first entries have been measured. */
  #measured = { history: [], count: 0 };

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<void>} */
    this.task = new Task(lab);
  }

  render() {
    const { doc, run, player, theme } = this.lab;
    const { history, iteration } = run;
    const state = run.problem ? undefined : run.entry?.state;
    const width = isCollapsible(doc.settings) && familyOf(doc.settings).width;
    const name = objectiveName(doc.settings);
    const all = [...((state && (width ? widths.get(state) : state.weights)) ?? [])];
    const readings = all.map(
      (value, j) => html`<span>${badge(j, theme)} ${width ? significant(value, 2) : percent(value)}</span>`,
    );
    const least = readings[all.indexOf(Math.min(...all))];
    const lower = width
      ? width[0].toUpperCase() + width.slice(1)
      : isMixture(doc.settings) && !isChain(doc.settings)
        ? "Weight"
        : "Share of the points";
    const seek = (/** @type {number} */ to) => player.seek(to);
    const key = [history, history.length, width && this.#measure()];
    const components = chart({ theme, key, lines: () => this.#lines(), marked: iteration, click: ({ x }) => seek(x) });
    return html`
      <div class="curves">
        <h3><span>${name}</span><b>${state ? objectiveWords(state) : ""}</b></h3>
        <div class="curve" role="img" aria-label="${name} by iteration">${objectiveChart(history, theme, iteration, seek, GUTTER)}</div>
        <h3 title=${width ? "Each component's width where it is thinnest" : `Of each ${traitsOf(doc.settings).group}`}>
          ${lower} <span class="muted">${width ? "log scale" : ""}</span>
        </h3>
        <p class="readings">${all.length > MOST_READINGS ? html`<span class="muted">least</span> ${least}` : readings}</p>
        <div class="curve" role="img" aria-label="${lower} of each component by iteration">${components}</div>
      </div>
    `;
  }

  /** Asks for the next widths that are missing. Returns how many iterations have theirs. */
  #measure() {
    const { history } = this.lab.run;
    const { settings, data } = this.lab.doc;
    let count = this.#measured.history === history ? this.#measured.count : 0;
    while (count < history.length && widths.has(history[count].state)) count++;
    this.#measured = { history, count };
    // An outdated history may have the parameters of another model.
    if (count < history.length && this.lab.runner.awake && !this.lab.run.outdated) {
      const end = count + Math.ceil(BATCH / settings.k / data.d ** 2);
      this.task.follow([history[count]], () =>
        measure(
          this.lab,
          history.slice(count, end).map(({ state }) => state),
        ),
      );
    }
    return count;
  }

  /** @returns {Lines} */
  #lines() {
    const { doc, run, theme } = this.lab;
    const log = isCollapsible(doc.settings);
    const rows = run.history.map(({ state }) => (log ? widths.get(state) : state.weights));
    const gone = log ? vanished(run.history.at(-1), run.history.at(-2)) : [];
    const series = theme.colors.slice(0, doc.settings.k).map((color, j) => ({
      color: css(color),
      values: rows.map((row) => (log ? row?.[j] || null : (row?.[j] ?? null))),
      leaves: gone.includes(j),
    }));
    const x = run.history.map((entry) => entry.iteration);
    return { x, series, log, xRange: iterationRange(run.history), yRange: log ? undefined : [0, 1], gutter: GUTTER };
  }
}
