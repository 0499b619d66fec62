/** A covariance structure as three choices, each with a small picture. It is fetched when it first comes into sight. */
/** @import {Lab} from "./lab.js" */
/** @import {Structure} from "../state/structures.js" */
import { html, svg } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { structureName, structureOf } from "../state/structures.js";
import styles from "./structure-choices.css";

/**
 * @typedef {[width: number, height: number, degrees: number]} Ellipse Its two radii, and how far it is turned.
 * @typedef {{letter: string, label: string, help: string, picture: [Ellipse, Ellipse]}} Answer
 */

/** @type {(letter: string, label: string, help: string, ...picture: [Ellipse, Ellipse]) => Answer} */
const answer = (letter, label, help, ...picture) => ({ letter, label, help, picture });

/** @type {{part: keyof Structure, label: string, answers: Answer[]}[]} Two ellipses differ only in the part at hand. */
const QUESTIONS = [
  {
    part: "volume",
    label: "Volume",
    answers: [
      answer("E", "Equal", "All components are the same size.", [6, 6, 0], [6, 6, 0]),
      answer("V", "Varying", "Each component has its own size.", [3.5, 3.5, 0], [8, 8, 0]),
    ],
  },
  {
    part: "shape",
    label: "Shape",
    answers: [
      answer("I", "Round", "Every component is round.", [6, 6, 0], [6, 6, 0]),
      answer("E", "Equal", "All components are stretched alike.", [8, 4.5, 0], [8, 4.5, 0]),
      answer("V", "Varying", "Each component is stretched in its own way.", [6.5, 5, 0], [9.5, 3, 0]),
    ],
  },
  {
    part: "orientation",
    label: "Orientation",
    answers: [
      answer("I", "Axes", "Every component lies along the axes.", [8.5, 3.5, 0], [8.5, 3.5, 0]),
      answer("E", "Equal", "All components share one tilt.", [8.5, 3.5, -40], [8.5, 3.5, -40]),
      answer("V", "Varying", "Each component has its own tilt.", [8.5, 3.5, -40], [8.5, 3.5, 55]),
    ],
  },
];

/** @type {(ellipse: Ellipse, index: number) => unknown} */
const drawEllipse = ([width, height, degrees], index) =>
  svg`<ellipse rx=${width} ry=${height} transform="translate(${10 + 20 * index} 9) rotate(${degrees})" />`;

export default class StructureChoices {
  /** @type {(name: string) => void} */
  #change = () => {};

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  /** @param {(name: string) => void} change Takes the new value of the setting `covariance`. */
  show(change) {
    this.#change = change;
  }

  render() {
    const structure = structureOf(this.lab.doc.settings);
    return html`<div class="structure-choices">${QUESTIONS.map((question) => this.#question(question, structure))}</div>`;
  }

  /**
   * @param {(typeof QUESTIONS)[number]} question
   * @param {Structure} structure
   */
  #question({ part, label, answers }, structure) {
    const moot = part === "orientation" && structure.shape === "I";
    const choice = (/** @type {Answer} */ { letter, label, help, picture }) => html`
      <label data-letter=${letter} title=${moot ? "Round components have no orientation." : help}>
        <input type="radio" name=${part} ?disabled=${moot} .checked=${live(structure[part] === letter)}
          @change=${() => this.#change(structureName({ ...structure, [part]: letter }))} />
        <svg width="40" height="18" aria-hidden="true">${picture.map(drawEllipse)}</svg>${label}
      </label>`;
    return html`
      <div role="radiogroup" aria-label=${label}>
        <span>${label} <b title="Its letter in mclust's code">${structure[part]}</b></span>${answers.map(choice)}
      </div>`;
  }
}
