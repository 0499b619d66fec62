/** A line for each column or level, and a cell with a small bar for each cluster. Python has laid them out. */
/** @import {ProfileBlock, ProfileCell, ProfilesView} from "../../generated/protocol.js" */
/** @import {Theme} from "../../plot/theme.js" */
import { html, nothing, svg } from "lit-html";
import { badge, scrolling } from "../../kit/widgets.js";
import { css } from "../../plot/theme.js";

/** @type {(from: number, to: number, height: number, opacity: number) => unknown} */
const stretch = (from, to, height, opacity) =>
  svg`<rect x="${100 * from}%" width="${100 * (to - from)}%" y=${7 - height / 2} height=${height} rx="1.5" opacity=${opacity} />`;

/** @param {number[]} bar A share, or five quantiles. */
function shapes(bar) {
  if (bar.length === 1) return [stretch(0, 1, 8, 0.1), stretch(0, bar[0], 8, 1)];
  const [least, first, median, third, most] = bar;
  const tick = svg`<rect x="${100 * median}%" width="3" height="14" transform="translate(-1.5)" />`;
  return [stretch(least, most, 1, 1), stretch(first, third, 8, 0.5), tick];
}

/** @type {(cell: ProfileCell, color: string) => unknown} */
function cell({ text, detail, bar, marked }, color) {
  if (!bar.length) return html`<td></td>`;
  return html`
    <td><div class=${detail ? "quartiles" : "share"}>
      <span>${marked ? html`<b>${text}</b>` : text} ${detail ? html`<span class="muted">${detail}</span>` : nothing}</span>
      <svg aria-hidden="true" height="14" fill=${color}>${shapes(bar)}</svg>
    </div></td>
  `;
}

/** @type {(block: ProfileBlock, colors: string[]) => unknown} */
function block({ column, fitted, lines }, colors) {
  const name = html`<b>${column}</b> ${fitted ? nothing : html`<span class="unfitted">not fitted</span>`}`;
  const cells = (/** @type {ProfileCell[]} */ all) => all.map((it, at) => cell(it, colors[at]));
  // A column of numbers has its medians beside its name. Levels and gaps each get a line under it.
  const medians = lines.find((line) => line.cells.at(-1)?.detail);
  return html`
    <tbody>
      <tr><th scope="row">${name}</th>${medians ? cells(medians.cells) : html`<td colspan=${colors.length}></td>`}</tr>
      ${lines
        .filter((line) => line !== medians)
        .map(
          (line) =>
            html`<tr class="part"><th scope="row">${line.is_level ? line.title : html`<i>${line.title}</i>`}</th>${cells(line.cells)}</tr>`,
        )}
    </tbody>
  `;
}

/**
 * @param {ProfilesView} view
 * @param {string[]} names
 * @param {string[]} colors Of the cards, in their order.
 * @param {Theme} theme
 */
export function profileTable({ cards, blocks }, names, colors, theme) {
  const all = [...colors.slice(0, cards.length), css(theme.muted)];
  const titles = cards.map(({ label }) => (label < 0 ? "Noise" : html`${badge(label, theme)} ${names[label]}`));
  return scrolling(
    "Columns by cluster",
    html`
      <table class="numbers">
        <thead><tr><th scope="col">Column</th>${[...titles, "All rows"].map((it) => html`<th scope="col">${it}</th>`)}</tr></thead>
        ${blocks.map((it) => block(it, all))}
      </table>
    `,
  );
}
