/** The small controls that every panel is made of. */
/** @import {Theme} from "../plot/theme.js" */
/** @import {IconName} from "./icons.js" */
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { css, inkOn } from "../plot/theme.js";
import { icon } from "./icons.js";

const SLIDER_STEPS = 100;

/** @param {Event} event */
export const inputOf = (event) => /** @type {HTMLInputElement} */ (event.currentTarget);

/**
 * A button that is off stays focusable, so that the keyboard does not lose its place.
 * @param {string} label
 * @param {() => unknown} press
 * @param {{icon?: IconName, bare?: boolean, kind?: string, off?: boolean, help?: string}} [options]
 *   `bare` shows the icon alone. `kind` is "primary" or "quiet".
 */
export const button = (label, press, { icon: name, bare = false, kind = "", off = false, help } = {}) => html`
  <button
    type="button"
    class="button ${kind} ${bare ? "bare" : ""}"
    aria-label=${bare ? label : nothing}
    aria-disabled=${off ? "true" : nothing}
    title=${help ?? (bare ? label : nothing)}
    @click=${() => off || press()}
  >${name ? icon(name) : nothing}${bare ? nothing : html`<span>${label}</span>`}</button>
`;

/**
 * @param {unknown} label
 * @param {boolean} on
 * @param {(on: boolean) => void} change
 * @param {string} [help]
 */
export const toggle = (label, on, change, help) => html`
  <label class="toggle" title=${help ?? nothing}>
    <input type="checkbox" role="switch" .checked=${live(on)} @change=${(/** @type {Event} */ e) => change(inputOf(e).checked)} />
    <span>${label}</span>
  </label>
`;

/**
 * @param {string} label
 * @param {{value: string, label: string}[]} choices
 * @param {string} value
 * @param {(value: string) => void} change
 * @param {string} [help]
 */
export const select = (label, choices, value, change, help) => html`
  <label class="field" title=${help ?? nothing}>
    <span>${label}</span>
    <select aria-label=${label} @change=${(/** @type {Event} */ e) => change(inputOf(e).value)}>
      ${choices.map((it) => html`<option value=${it.value} .selected=${live(it.value === value)}>${it.label}</option>`)}
    </select>
  </label>
`;

/**
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => void} change
 * @param {{low: number, high: number, shown: string, log?: boolean, help?: string}} options
 */
export function slider(label, value, change, { low, high, shown, log = false, help }) {
  const position = log ? Math.round((SLIDER_STEPS * Math.log(value / low)) / Math.log(high / low)) : Math.round(value);
  const [min, max] = log ? [0, SLIDER_STEPS] : [low, high];
  const moved = (/** @type {Event} */ event) => {
    const at = inputOf(event).valueAsNumber;
    change(log ? +(low * (high / low) ** (at / SLIDER_STEPS)).toPrecision(3) : at);
  };
  return html`
    <label class="field slider" title=${help ?? nothing}>
      <span>${label}</span>
      <input type="range" aria-label=${label} aria-valuetext=${shown} min=${min} max=${max}
        .value=${live(String(Math.max(min, Math.min(max, position))))} @input=${moved} />
      <span class="reading" aria-hidden="true">${shown}</span>
    </label>
  `;
}

/**
 * A component's number on its colour.
 * @param {number} component From 0.
 * @param {Theme} theme
 */
export function badge(component, { colors }) {
  const style = `background: ${css(colors[component])}; color: ${inkOn(colors[component])}`;
  return html`<span class="badge" .style=${style}>${component + 1}</span>`;
}

/**
 * @param {string} label
 * @param {number} share From 0 to 1.
 */
export const progress = (label, share) => html`<progress aria-label=${label} max="1" .value=${share}></progress>`;

/** @type {(name: string, table: unknown) => unknown} A wide table scrolls, so the keyboard must reach it. */
export const scrolling = (name, table) =>
  html`<div class="scrolling" role="group" aria-label=${name} tabindex="0">${table}</div>`;
