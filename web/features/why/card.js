/** The frame of each figure: its title, picture, controls and words, and the buttons that save it as a slide. */
/** @import {Mark} from "../../kit/charts/marks.js" */
/** @import {Task} from "../../kit/task.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Size} from "../../kit/charts/sketch.js" */

import { html, nothing, render } from "lit-html";
import { Directive, directive } from "lit-html/directive.js";
import { asSvg } from "../../kit/charts/marks.js";
import { download } from "../../kit/download.js";
import { tooLargeToFollow } from "../../kit/narrating.js";
import { failureOf } from "../../kit/task-view.js";
import { button } from "../../kit/widgets.js";
import { fetchScript } from "../../state/fetch-script.js";

/**
 * @typedef {object} Card
 * @property {string} name
 * @property {string} title
 * @property {((size: Size, purpose?: {saving: boolean}) => Mark[]) | null} draw Null while there is nothing to draw.
 * @property {string[]} words What the picture shows now, and then any remarks.
 * @property {Task<any>} task The work for the picture.
 * @property {string | false} [obstacle] Why there is none to do.
 * @property {boolean} [working]
 * @property {unknown} [controls]
 * @property {(picture: unknown) => unknown} [wrap] Makes the picture a control.
 */

const SLIDE = { width: 768, height: 432, zoom: 2.5 };
const MARGIN = 24;

/** Draws at the size that the styles give it. */
class Picture extends Directive {
  #element = Object.assign(document.createElement("div"), { className: "line-chart" });
  #size = { width: 0, height: 0 };
  /** @type {(() => void) | null} */
  #draw = null;

  /**
   * @param {NonNullable<Card["draw"]>} draw
   * @param {number} scale
   */
  render(draw, scale) {
    if (!this.#draw) {
      new ResizeObserver(([{ contentRect }]) => {
        this.#size = contentRect;
        this.#draw?.();
      }).observe(this.#element);
    }
    this.#draw = () => {
      const [width, height] = [this.#size.width / scale, this.#size.height / scale];
      if (width < 100 || height < 80) return;
      const marks = draw({ width, height }).map(asSvg);
      render(html`<svg aria-hidden="true" viewBox="0 0 ${width} ${height}">${marks}</svg>`, this.#element);
    };
    this.#draw();
    return this.#element;
  }
}

const picture = directive(Picture);

/**
 * @param {Lab} lab
 * @param {Card} card
 * @param {"svg" | "png"} format
 */
async function save(lab, { name, title, draw, words }, format) {
  try {
    const { PixelSheet, VectorSheet, write } = await fetchScript(() => import("../../kit/sheets.js"));
    const sheet = new (format === "svg" ? VectorSheet : PixelSheet)(SLIDE, lab.theme);
    const [width, caption] = [SLIDE.width - 2 * MARGIN, words.join(" ")];
    write(sheet, title, MARGIN, 34, { size: 18, weight: 600, width });
    write(sheet, caption, MARGIN, SLIDE.height - 48, { size: 10.5, width, lines: 4, color: lab.theme.muted });
    sheet.context.translate(MARGIN, 48);
    for (const mark of draw?.({ width, height: SLIDE.height - 114 }, { saving: true }) ?? []) sheet.mark(mark);
    const file = await sheet.file(`${title}. ${caption}`);
    download(`em-${name}.${format}`, file, file.type);
  } catch (error) {
    lab.complain(error);
  }
}

/** @param {Lab} lab Why there is no picture yet. */
function absence(lab) {
  if (lab.run.problem) return "There is no run yet. The plot says what is missing.";
  if (tooLargeToFollow(lab)) return "With this many points, the figure waits until the run stands still.";
  return lab.transport.state.stage === "ready" ? "Working it out…" : "The figure appears once Python has started.";
}

/**
 * @param {Lab} lab
 * @param {Card} card
 */
export function renderCard(lab, card) {
  const { name, title, task, obstacle, working = task.working, controls = nothing, wrap } = card;
  const [draw, [lead, ...remarks]] = lab.run.problem ? [null, []] : [card.draw, card.words];
  const saver = (/** @type {"svg" | "png"} */ format) =>
    button(format.toUpperCase(), () => save(lab, card, format), {
      kind: "quiet",
      off: !draw,
      help: `Save this figure as a slide, in ${format.toUpperCase()}`,
    });
  const drawing = draw && picture(draw, lab.theme.scale);
  const plain = () => html`<div class="why-drawing" role="img" aria-label=${title}>${drawing}</div>`;
  return html`
    <div class="why-card" role="group" aria-label=${title} aria-busy=${!!working} data-figure=${name}>
      <div class="why-head"><h3>${title}</h3>${saver("svg")}${saver("png")}</div>
      <div class="why-picture">${drawing ? (wrap ?? plain)(drawing) : html`<p class="muted">${obstacle || (task.error ? failureOf(task) : absence(lab))}</p>`}</div>
      <div class="why-controls">${controls}</div>
      <div class="why-words" tabindex="0">
        ${draw ? html`<p>${lead}</p>${remarks.map((it) => html`<p class="muted">${it}</p>`)}` : nothing}
      </div>
    </div>
  `;
}
