/** Why EM works: the bound and its gap, the landscape, and the speed. `controls` can ask for some of them alone. */
/** @import {Lab} from "../../shell/lab.js" */

import { html, nothing } from "lit-html";
import { explainableEntry } from "../../kit/narrating.js";
import { Landscape } from "./landscape.js";
import { Speed } from "./speed.js";
import { Step } from "./step.js";
import styles from "./why.css";

const PAGES = [
  { id: "", label: "Bound", figures: ["bound", "gap"] },
  { id: "landscape", label: "Landscape", figures: ["landscape"] },
  { id: "speed", label: "Speed", figures: ["speed"] },
];

export default class Why {
  /** @param {Lab} lab */
  constructor(lab) {
    lab.adopt(styles);
    this.lab = lab;
    this.step = new Step(lab);
    this.landscape = new Landscape(lab);
    this.speed = new Speed(lab);
  }

  hide() {
    for (const part of [this.step, this.landscape, this.speed]) part.pause();
  }

  render() {
    const { lab } = this;
    const alone = PAGES.flatMap(({ figures }) => figures).filter((name) => lab.shows(`why-${name}`));
    const open = PAGES.find(({ id }) => id === lab.view.page) ?? PAGES[0];
    const shown = alone.length ? alone : open.figures;
    const choice = (/** @type {(typeof PAGES)[number]} */ page) => {
      const choose = () => lab.view.set({ page: page.id });
      return html`<button type="button" class="button" aria-pressed=${page === open} @click=${choose}>${page.label}</button>`;
    };
    const partOf = (/** @type {string} */ name) =>
      name === "speed" ? this.speed : name === "landscape" ? this.landscape : this.step;
    const working = explainableEntry(lab) ? shown.map(partOf) : [];
    for (const part of [this.step, this.landscape, this.speed]) if (!working.includes(part)) part.pause();
    const cards = shown.map((name) => partOf(name).render(/** @type {"bound" | "gap"} */ (name)));
    return html`
      <div class="why" ?data-alone=${alone.length}>
        ${alone.length ? nothing : html`<div class="segmented" role="group" aria-label="Figure">${PAGES.map(choice)}</div>`}
        <div class="why-cards">${cards}</div>
      </div>
    `;
  }
}
