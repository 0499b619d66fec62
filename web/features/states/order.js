/** For rows in order: the choice of model, the states and their transitions. It grows with k, so it stands below k. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Chain} from "./matrix.js" */
import { html, nothing } from "lit-html";
import { asSvg } from "../../kit/charts/marks.js";
import { MOST_DRAWN_STATES, stateDiagram } from "../../kit/state-diagram.js";
import { percent } from "../../state/format.js";
import { isChain, isMixture } from "../../state/settings.js";
import { matrix } from "./matrix.js";
import { modelSwitch } from "./model-switch.js";
import styles from "./states.css";

/** @param {number} k */
const frameFor = (k) => ({ left: 0, top: 0, width: k <= 3 ? 124 : 190, height: k <= 2 ? 88 : k === 3 ? 112 : 160 });

/** @type {(chain: Chain) => string} */
const diagramWords = ({ transitions }) =>
  transitions.map((row, j) => `State ${j + 1} stays ${percent(row[j])} of the time.`).join(" ");

export default class OrderPanel {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  render() {
    const { lab } = this;
    return html`${lab.shows("order") ? modelSwitch(lab) : nothing} ${lab.shows("states") ? this.#states() : nothing}`;
  }

  /** @returns {Chain | null} A mixture is the chain in which every row is the weights. */
  get #chain() {
    const { doc, run } = this.lab;
    const { weights, initial = weights, transitions } = (!run.problem && run.parameters) || {};
    if (!initial || !isMixture(doc.settings) || doc.settings.noise) return null;
    return { initial, transitions: transitions ?? initial.map(() => initial) };
  }

  #states() {
    const { lab } = this;
    const { settings } = lab.doc;
    const chain = this.#chain;
    if (!chain) return nothing;
    const k = chain.initial.length;
    const frame = frameFor(k);
    const diagram = () => html`
      <svg class="diagram" role="img" aria-label="Diagram of the states. ${diagramWords(chain)}"
        viewBox="0 0 ${frame.width} ${frame.height}" .style=${`flex-basis: ${frame.width}px; max-width: ${1.35 * frame.width}px`}>
        ${stateDiagram(chain.transitions, frame, lab.theme).map(asSvg)}
      </svg>`;
    const editable = isChain(settings) && !lab.doc.driver;
    return html`
      <div class="states" ?data-still=${lab.reducedMotion || lab.run.catchingUp}>
        ${k <= MOST_DRAWN_STATES ? diagram() : nothing} ${matrix(lab, chain, editable)}
        ${isChain(settings) ? nothing : html`<p class="muted small">A mixture forgets: its rows are all the same.</p>`}
      </div>
    `;
  }
}
