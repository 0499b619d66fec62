/** The boxes that tick structures and families. Each is also the key to its lines in the charts. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Choice} from "../../state/settings.js" */
/** @import {Ticks} from "./models.js" */
/** @import {Look} from "./symbols.js" */

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { asSvg } from "../../kit/charts/marks.js";
import { button } from "../../kit/widgets.js";
import { css } from "../../plot/theme.js";
import { helpOf } from "../../state/help.js";
import { choiceOf, PAGE_SETTINGS } from "../../state/settings.js";
import { STRUCTURES, USUAL_STRUCTURES } from "../../state/structures.js";
import { comparableFamilies, tickedModels } from "./models.js";
import { familyLook, structureLook, symbol } from "./symbols.js";

const RARE_STRUCTURES = STRUCTURES.filter((name) => !USUAL_STRUCTURES.includes(name));
const FAMILIES_HELP = "Counts, densities and lines have different kinds of likelihood, so only one kind is offered.";

export class ModelPicker {
  /** @type {Ticks} */
  #ticks = { families: null, structures: null };
  /** @type {boolean | null} Whether the further boxes are in sight. Until the user says, they are if one is ticked. */
  #expanded = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  get ticked() {
    return tickedModels(this.lab.doc.data, this.lab.doc.settings, this.#ticks);
  }

  /** The usual structures, and the button that unfolds the rest. */
  renderUsual() {
    const { structures } = this.ticked;
    if (!structures.length && !this.#hasFamilies) return nothing;
    const toggle = () => {
      this.#expanded = !this.#isExpanded;
      this.lab.refresh();
    };
    return html`
      ${structures.length ? this.#structureBoxes("Covariance structures", USUAL_STRUCTURES) : nothing}
      <button type="button" class="button quiet more-models" aria-expanded=${this.#isExpanded} @click=${toggle}>More models</button>
    `;
  }

  /** The other ten structures, and the families. */
  renderMore() {
    const { families, structures } = this.ticked;
    if (!this.#isExpanded || (!structures.length && !this.#hasFamilies)) return nothing;
    const offered = comparableFamilies(this.lab.doc.settings);
    const all = structures.length === STRUCTURES.length;
    const tickAll = button(all ? "Usual four" : `All ${STRUCTURES.length}`, () =>
      this.#tick({ structures: all ? USUAL_STRUCTURES : STRUCTURES }),
    );
    const familyBoxes = offered.map((family) =>
      this.#box("family", family, familyLook(family, offered, this.lab.theme), families, () =>
        this.#tick({ families: flipped(offered, families, family) }),
      ),
    );
    const structureRow = html`
      <span class="muted">Structures</span>${this.#structureBoxes("More structures", RARE_STRUCTURES, tickAll)}`;
    const familyRow = html`
      <span class="muted" title=${FAMILIES_HELP}>Families</span>
      <div class="boxes" role="group" aria-label="Families">${familyBoxes}</div>`;
    return html`<div class="models">${structures.length ? structureRow : nothing}${this.#hasFamilies ? familyRow : nothing}</div>`;
  }

  get #hasFamilies() {
    return this.ticked.families.length > 0 && comparableFamilies(this.lab.doc.settings).length > 1;
  }

  get #isExpanded() {
    return this.#expanded ?? this.ticked.structures.some((name) => RARE_STRUCTURES.includes(name));
  }

  /** @param {Partial<Ticks>} changes */
  #tick(changes) {
    // A box must not fold away under the pointer that has just cleared it.
    if (this.#isExpanded) this.#expanded = true;
    Object.assign(this.#ticks, changes);
    this.lab.refresh();
  }

  /**
   * @param {string} label
   * @param {string[]} names
   * @param {unknown} [last] What follows the boxes.
   */
  #structureBoxes(label, names, last = nothing) {
    const { families, structures } = this.ticked;
    const { theme } = this.lab;
    const box = (/** @type {string} */ name) => {
      const look = structureLook(name, theme);
      const color = families.length > 1 ? css(theme.ink) : look.color;
      return this.#box("covariance", name, { ...look, color }, structures, () =>
        this.#tick({ structures: flipped(STRUCTURES, structures, name) }),
      );
    };
    return html`<div class="boxes" role="group" aria-label=${label}>${names.map(box)}${last}</div>`;
  }

  /**
   * @param {"family" | "covariance"} setting
   * @param {string} value
   * @param {Look} look
   * @param {string[]} ticked
   * @param {() => void} flip
   */
  #box(setting, value, look, ticked, flip) {
    const { label } = choiceNamed(setting, value);
    return html`
      <label .style=${`--series: ${look.color}`} title=${helpOf(setting, { [setting]: value })}>
        <input type="checkbox" .checked=${live(ticked.includes(value))} @change=${flip} />
        <svg width="10" height="10" aria-hidden="true">${asSvg(symbol(look, this.lab.theme, 5, 5, 2.8))}</svg>${label}
      </label>`;
  }
}

/** @type {(setting: "family" | "covariance", value: string) => Choice} */
const choiceNamed = (setting, value) => choiceOf(setting, { ...PAGE_SETTINGS, [setting]: value });

/**
 * Those of `all` that are ticked once `name` is flipped. The last one stays ticked.
 * @param {string[]} all
 * @param {string[]} ticked
 * @param {string} name
 */
function flipped(all, ticked, name) {
  const after = all.filter((it) => ticked.includes(it) !== (it === name));
  return after.length ? after : ticked;
}
