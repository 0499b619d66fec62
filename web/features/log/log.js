/** Every parameter at every iteration. Only the rows in view are in the page, so a long history scrolls as fast. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {ParameterText} from "../../kit/parameter-text.js" */
/** @import {Entry, LogRow} from "../../state/types.js" */
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { repeat } from "lit-html/directives/repeat.js";
import { download } from "../../kit/download.js";
import { parameterTexts, plotted } from "../../kit/parameter-text.js";
import { badge, button } from "../../kit/widgets.js";
import { chanceWords } from "../../state/chances.js";
import { hasNoise } from "../../state/families.js";
import { faultWords, fixed, objectiveWords, STATUS_WORDS, significant } from "../../state/format.js";
import { logCsv } from "../../state/log-csv.js";
import { logRecords, vanished } from "../../state/result.js";
import { isChain, isMixture, objectiveName } from "../../state/settings.js";
import styles from "./log.css";

/** These agree with log.css. */
const [ROW, HEAD] = [28, 52];
const SPARE_ROWS = 3;
/** With more columns than this, a row shows the plotted pair; the downloads always have all. */
const MOST_COLUMNS = 4;
/** Rows that rush by cannot be read, and laying them all out would slow the run or the brush. So the log catches up this often. */
const CATCH_UP_MS = 400;

/**
 * A component's numbers side by side as one piece of text, which costs far less to lay out than a box for each.
 * @param {ParameterText} text
 * @param {LogRow["state"]} state
 * @param {number} component
 */
function cell({ rows, matrix, symmetric }, state, component) {
  const width = matrix ? 9 : 6;
  const padded = rows(state, component).flatMap((row, i) => {
    if (!symmetric) return row.map((number) => number.padStart(width));
    // A variance needs no room for a sign.
    return row.slice(i).map((number, place) => number.padStart(place ? width : width - 1));
  });
  return padded.join(" ");
}

/** @type {Record<string, string>} */
const EVENTS = { floor: "floored", ridge: "held by the ridge", reseed: "reseeded", empty: "empty" };

export default class Log {
  #top = 0;
  /** @type {Entry | undefined} The row last brought into view. */
  #followed;
  #followedAt = 0;
  #moved = false;
  #height = 276;
  /** @type {Element | null} */
  #box = null;
  #resizing = new ResizeObserver(([{ contentRect }]) => {
    this.#height = contentRect.height || this.#height;
    this.#followed = undefined;
    this.lab.refresh();
  });

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  hide() {
    this.#followed = undefined;
    this.#top = 0;
  }

  render() {
    const { doc, run, theme } = this.lab;
    const { log, entry, earlier } = run;
    const { settings, data } = doc;
    this.#follow();
    const columns = data.d <= MOST_COLUMNS ? data.columns.map((_, j) => j) : plotted(this.lab);
    const from = Math.max(0, Math.min(log.length - 1, Math.floor(this.#top / ROW)) - SPARE_ROWS);
    const shown = log.slice(from, from + Math.ceil(this.#height / ROW) + 2 * SPARE_ROWS);
    const texts = parameterTexts(settings, columns, data);
    const titles = texts.map(({ name, symmetric }) => (symmetric && data.d > 1 ? `${name} (upper triangle)` : name));
    const names = [isMixture(settings) ? "weight" : "share", ...titles];
    if (isChain(settings)) names.push(`moves to ${Array.from({ length: settings.k }, (_, j) => j + 1).join(", ")}`);
    const components = Array.from({ length: settings.k }, (_, j) => j);
    const gap = (/** @type {number} */ rows) => html`<tr aria-hidden="true" .style=${`height: ${rows * ROW}px`}></tr>`;
    const scrolled = (/** @type {Event} */ event) => {
      this.#top = /** @type {Element} */ (event.currentTarget).scrollTop;
      this.lab.refresh();
    };
    const off = !log.length;
    return html`
      <div class="log scrolling boxed" role="region" aria-label="Log of the iterations" tabindex="0" @scroll=${scrolled}>
        <table class="numbers" aria-rowcount=${log.length + 2}>
          <thead>
            <tr>
              <th scope="col" rowspan="2">iteration</th>
              <th scope="col" rowspan="2">${objectiveName(settings).toLowerCase()}</th>
              <th scope="col" rowspan="2">change</th>
              <th scope="col" rowspan="2" class="remark">note</th>
              ${hasNoise(settings) ? html`<th scope="col" rowspan="2" class="first">noise</th>` : nothing}
              ${components.map((j) => html`<th scope="colgroup" class="group" colspan=${names.length}>${badge(j, theme)}</th>`)}
            </tr>
            <tr>${components.map(() => names.map((name, i) => html`<th scope="col" class=${i ? "" : "first"}>${name}</th>`))}</tr>
          </thead>
          <tbody>
            ${gap(from)}
            ${repeat(
              shown,
              (_, i) => from + i,
              (row, i) => guard([row, row === entry, String(columns)], () => this.#row(log, from + i, texts)),
            )}
            ${gap(log.length - from - shown.length)}
          </tbody>
        </table>
      </div>
      <div class="toolbar">
        <span class="muted">
          Click a row to go to it.${earlier.length ? " From a grey row, the run continues on the present points." : ""}${columns.length < data.d ? " Only two columns are listed here." : ""}
          The downloads have every digit.
        </span>
        ${button("CSV", () => download("em-lab-log.csv", logCsv(run.log), "text/csv"), { icon: "download", off })}
        ${button("JSON", () => download("em-lab-log.json", JSON.stringify(logRecords(run.log)), "application/json"), { icon: "download", off })}
      </div>
    `;
  }

  drawn() {
    const box = this.lab.root.querySelector(".log");
    if (box && box !== this.#box) {
      this.#resizing.disconnect();
      this.#resizing.observe(box);
    }
    this.#box = box;
    if (this.#moved) box?.scrollTo({ top: this.#top });
    this.#moved = false;
  }

  /** Scrolls no further than it takes to show the present iteration, and only when that has changed. */
  #follow() {
    const { entry, earlier, catchingUp, ended } = this.lab.run;
    const { playing, painting } = this.lab.player;
    if ((catchingUp || (playing && painting)) && !ended && performance.now() - this.#followedAt < CATCH_UP_MS) return;
    this.#followedAt = performance.now();
    if (entry === this.#followed) return;
    this.#followed = entry;
    const at = (earlier.length + (entry?.state.iteration ?? 0)) * ROW;
    const top = Math.min(at, Math.max(this.#top, at + ROW + HEAD + ROW / 4 - this.#height));
    this.#moved ||= top !== this.#top;
    this.#top = top;
  }

  /**
   * @param {LogRow[]} log
   * @param {number} index
   * @param {ParameterText[]} texts
   */
  #row(log, index, texts) {
    const { doc, run, player } = this.lab;
    const entry = log[index];
    const { iteration, n, state } = entry;
    const begins = state.iteration === 0;
    const previous = begins || log[index - 1]?.state.unscored ? undefined : log[index - 1];
    const change = previous && state.objective - previous.state.objective;
    const changeWords = change === undefined ? "" : `${change > 0 ? "+" : ""}${significant(change)}`;
    // Labels and pins change a run too, and leave the points as they are.
    const changed = log[index - 1]?.n === n ? `edited: still ${n} points` : `points changed: now ${n}`;
    const remarks = [
      begins && (iteration ? changed : "start"),
      state.swap && `swap: row ${state.swap[0] + 1} → ${state.swap[1] + 1}`,
      ...(state.status === "collapsed"
        ? state.degenerate.map((fault) => `${fault.component + 1} ${faultWords(fault, state, doc.settings)}`)
        : [
            ...state.events.map(({ kind, component }) => `${component + 1} ${EVENTS[kind] ?? kind}`),
            state.status !== "running" && STATUS_WORDS[state.status],
          ]),
    ];
    const moves = (/** @type {number} */ from) =>
      state.transitions
        ? html`<td>${state.transitions[from].map((it) => chanceWords(it).padStart(6)).join(" ")}</td>`
        : nothing;
    const remark = remarks.filter(Boolean).join("; ");
    return html`
      <tr aria-rowindex=${index + 3} aria-current=${entry === run.entry ? "true" : nothing}
        class=${begins && iteration ? "break" : ""} ?data-earlier=${index < run.earlier.length} @click=${() => player.goTo(iteration)}>
        <th scope="row"><button type="button" aria-label="Go to iteration ${iteration}">${iteration}</button></th>
        <td class="objective">${objectiveWords(state)}</td>
        <td class="change">${vanished(entry, previous).length ? "→ ∞" : changeWords}</td>
        <td class="remark">${remark}</td>
        ${state.noise_weight === undefined ? nothing : html`<td class="first">${fixed(state.noise_weight, 3)}</td>`}
        ${state.weights.map(
          (weight, j) =>
            html`<td class="first">${fixed(weight, 3)}</td>${texts.map((text) => html`<td>${cell(text, state, j)}</td>`)}${moves(j)}`,
        )}
      </tr>
    `;
  }
}
