/** The weight and parameters of each component, for the iteration on show. */
/** @import {Start} from "../state/types.js" */
/** @import {Lab} from "../shell/lab.js" */
import { html, nothing } from "lit-html";
import { colorsWithNoise, css } from "../plot/theme.js";
import { presences } from "../state/families.js";
import { fixed, significant } from "../state/format.js";
import { isMixture, traitsOf } from "../state/settings.js";
import { icon } from "./icons.js";
import { parameterTexts, plotted } from "./parameter-text.js";
import { badge } from "./widgets.js";

/** @typedef {(of: Start, j: number) => unknown} Cells */

/** @param {number | undefined} weight */
const weightWords = (weight) =>
  weight === undefined ? "–" : weight < 5e-4 ? significant(weight, 1) : fixed(weight, 3);

/**
 * @param {Lab} lab
 * @param {(j: number | null, cells: Cells) => unknown} [trueRows] Rows to put under a component, or with null at the end.
 * @param {(name: string, j: number) => unknown} [pin] What to put after each parameter of a component.
 */
export function parameters(lab, trueRows, pin) {
  const { doc, run, view, theme } = lab;
  const { settings, data } = doc;
  const state = run.problem ? null : run.parameters;
  const columns = plotted({ doc, view });
  const all = parameterTexts(settings, columns, data);
  // Beside a matrix there is no room for another column, but there is under the weight.
  const under = all.some(({ matrix }) => matrix) ? all.filter(({ single }) => single) : [];
  const texts = all.filter((text) => !under.includes(text));
  const present = presences({ parameters: state, settings, data });
  const spans = texts.map(({ across }) => across);
  const pam = traitsOf(settings).medoids;
  const stack = (/** @type {string[]} */ lines = ["–"]) =>
    html`<td>${lines.map((line) => html`<div>${line}</div>`)}</td>`;
  /** @type {(j: number, ...names: string[]) => unknown} */
  const pins = (j, ...names) => pin && html`<td class="pin-cell">${names.map((name) => pin(name, j))}</td>`;
  const more = pin ? 1 : 0;
  /** @type {Cells} */
  const cells = (of, j) => html`
    ${stack([weightWords(of.weights?.[j]), ...under.flatMap(({ rows }) => rows(of, j).flat())])}
    ${pins(j, "weights", ...under.map(({ key }) => key))}
    ${texts.map((text, i) => {
      const rows = text.rows(of, j);
      return [Array.from({ length: spans[i] }, (_, a) => stack(rows[a])), pins(j, text.key)];
    })}
    ${pam ? html`<td>${of.medoids ? of.medoids[j] + 1 : "–"}</td>` : nothing}
  `;
  const row = (/** @type {unknown} */ _, /** @type {number} */ j) => html`
    <tr class=${present?.[j] === 0 ? "muted" : ""}><th scope="row">${badge(j, theme)}</th>${cells(state ?? {}, j)}</tr>
    ${trueRows?.(j, cells)}
  `;
  const editable = state && lab.shows("full", "type-start") && run.iteration === run.first;
  // The keyboard has the same dialog in the menu. A drag that selects numbers is no click.
  const edit = () => editable && !String(getSelection()) && lab.showDialog("type-start");
  const noise = html`<tr><th scope="row" aria-label="Noise"><span class="badge" .style=${`background: ${css(colorsWithNoise(theme, 0)[0])}`}>&nbsp;</span></th><td>${weightWords(state?.noise_weight)}</td><td colspan=${spans.reduce((a, b) => a + b)} class="muted">noise</td></tr>`;
  const mayScroll = settings.k > 3 || data.d > 2 || !!settings.noise || !!trueRows;
  return html`
    <div class="parameters" role="region" aria-label="Parameters" tabindex=${mayScroll ? 0 : nothing}>
      <table class="numbers" ?data-editable=${editable} title=${editable ? "Click to type a start" : nothing} @click=${edit}>
        ${data.d > 2 ? html`<caption>For ${data.columns[columns[0]]} and ${data.columns[columns[1]]}. The log's files have all ${data.d} columns.</caption>` : nothing}
        <thead>
          <tr>
            <th scope="col"><span class="unseen">Component</span>${editable ? icon("edit") : nothing}</th>
            <th scope="col" colspan=${1 + more}><span class="wide">${[isMixture(settings) ? "weight" : "share", ...under.map(({ name }) => name)].join(", ")}</span></th>
            ${texts.map(({ name, title }, i) => html`<th scope="col" title=${title} colspan=${spans[i] + more}>${name}</th>`)}
            ${pam ? html`<th scope="col">row</th>` : nothing}
          </tr>
        </thead>
        <tbody>${Array.from({ length: state ? settings.k : 0 }, row)}${trueRows?.(null, cells)}${state?.noise_weight === undefined ? nothing : noise}</tbody>
      </table>
    </div>
  `;
}
