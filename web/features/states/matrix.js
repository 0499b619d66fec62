/** The transitions as a table. Typing a chance sets a start. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Start} from "../../state/types.js" */
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { badge, inputOf } from "../../kit/widgets.js";
import { css } from "../../plot/theme.js";
import { chanceWords, withChance } from "../../state/chances.js";
import { startOf } from "../../state/families.js";
import { significant } from "../../state/format.js";

/** @typedef {{initial: number[], transitions: number[][]}} Chain */

const ARROW_STEP = 0.05;
/** With more states the table has no room for their stays. */
const MOST_WITH_STAYS = 2;

/**
 * Begins a run from what is on show, with one row changed.
 * @param {Lab} lab
 * @param {Chain} chain
 * @param {number} from A state, or -1 for the first step.
 * @param {number[]} row
 */
function startWith(lab, { transitions }, from, row) {
  const { doc, run, player } = lab;
  // Nothing can begin from a collapse.
  const shown = /** @type {Start} */ (run.entry?.state.degenerate.length ? run.start : run.parameters);
  // A fit of one sequence is sure of its first state, and a start that kept that could never change its mind.
  const initial = from < 0 ? row : (run.start?.initial ?? shown.initial);
  const edited = transitions.map((own, j) => (j === from ? row : own));
  player.pause();
  doc.startFrom({ ...startOf(shown), initial, transitions: edited }, { numbered: true });
  if (lab.shows("replay")) lab.showRun();
}

/** @type {(lab: Lab, chain: Chain, from: number, to: number) => unknown} */
function field(lab, chain, from, to) {
  const row = chain.transitions[from] ?? chain.initial;
  const name =
    from < 0 ? `Chance to begin in state ${to + 1}` : `Chance to go from state ${from + 1} to state ${to + 1}`;
  const words = chanceWords(row[to]);
  /** @type {(input: HTMLInputElement, chance: number) => void} */
  const set = (input, chance) => {
    const edited = chance >= 0 && chance <= 1 ? withChance(row, to, chance) : undefined;
    input.value = edited ? chanceWords(chance) : words;
    if (edited) {
      if (lab.notice?.error) lab.showNotice(null);
      startWith(lab, chain, from, edited);
      lab.announce(`The row is now ${edited.map(chanceWords).join(", ")}.${chance ? "" : " EM keeps a 0 at 0."}`);
      return;
    }
    const cause =
      edited === null
        ? "A row adds up to 1, and its other chances are held at 0. Raise one of those instead."
        : `${name} must be a number from 0 to 1.`;
    lab.showNotice({ message: `${cause} It is still ${words}.`, error: true });
  };
  const typed = (/** @type {Event} */ event) => {
    const input = inputOf(event);
    set(input, input.value.trim() ? Number(input.value.replace(",", ".")) : Number.NaN);
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    // The arrows stop short of 0 and 1, which EM could never leave.
    const steps = Math.round(row[to] / ARROW_STEP) + direction;
    if (steps > 0 && steps < 1 / ARROW_STEP) set(inputOf(event), +(steps * ARROW_STEP).toFixed(2));
  };
  // What is being typed must outlast a frame that is drawn meanwhile.
  const isInUse = lab.shadow.activeElement?.getAttribute("aria-label") === name;
  return html`<input type="text" inputmode="decimal" autocomplete="off" aria-label=${name}
    .value=${isInUse ? words : live(words)} @change=${typed} @keydown=${keydown}
    @focus=${(/** @type {Event} */ event) => {
      lab.player.pause();
      inputOf(event).select();
    }} />`;
}

/** @type {(stay: number | null) => string} */
const stayWords = (stay) => (stay === null ? "∞" : stay < 1e5 ? significant(stay, stay < 10 ? 2 : 3) : "long");

/**
 * @param {Lab} lab
 * @param {Chain} chain
 * @param {boolean} editable
 */
export function matrix(lab, chain, editable) {
  const { run, theme } = lab;
  const k = chain.initial.length;
  /** @type {(number | null)[] | undefined} */
  const stays = run.report?.summary.expected_stays;
  const hasStays = k <= MOST_WITH_STAYS;
  /** @type {(row: number[], from: number) => unknown} */
  const cells = (row, from) =>
    row.map((chance, to) => {
      const tint = css(theme.colors[from] ?? theme.muted, (theme.dark ? 0.5 : 0.36) * chance);
      return html`<td .style=${`background: ${tint}`} ?data-zero=${chance === 0}>${editable ? field(lab, chain, from, to) : chanceWords(chance)}</td>`;
    });
  return html`
    <div class="matrix" role="group" aria-label="Transitions" tabindex=${k > 4 && !editable ? 0 : nothing}>
      <table>
        <thead>
          <tr>
            <td class="corner-word">to</td>
            ${chain.initial.map((_, to) => html`<th scope="col">${badge(to, theme)}</th>`)}
            ${hasStays ? html`<th scope="col" class="stay" title="The mean length of a visit, in steps">stay</th>` : nothing}
          </tr>
        </thead>
        <tbody>
          ${chain.transitions.map(
            (row, from) => html`
              <tr>
                <th scope="row">${badge(from, theme)}</th>${cells(row, from)}
                ${hasStays ? html`<td class="stay">${stays ? stayWords(stays[from]) : ""}</td>` : nothing}
              </tr>`,
          )}
          <tr><th scope="row" title="The state of a sequence's first step">first</th>${cells(chain.initial, -1)}</tr>
        </tbody>
      </table>
    </div>
  `;
}
