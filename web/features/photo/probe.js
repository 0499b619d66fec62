/** The pixel that the reader points at: its marks in the picture and in the cloud, and its responsibilities. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Photo, Preview} from "../../state/types.js" */
/** @import {Answer} from "./redrawing.js" */
import { html, nothing } from "lit-html";
import { Task } from "../../kit/task.js";
import { badge } from "../../kit/widgets.js";
import { unpack } from "../../plot/row-colors.js";
import { percent } from "../../state/format.js";
import { hexOf } from "./compression.js";
import { questionOf, redraw } from "./redrawing.js";
import { alphaOf, hasPosition, pointsOf, positionsOf, sampleOf } from "./sample.js";

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** An arrow key crosses the picture in so many presses. With Shift it moves by one pixel. */
const PRESSES = 40;
const LEAST_SHARE = 0.005;
const MOST_SHARES = 3;

/** @type {(value: number, length: number) => number} */
const within = (value, length) => Math.max(0, Math.min(length - 1, Math.floor(value)));

export class Probe {
  /** @type {number | null} An index of the preview's pixels. */
  #pointed = null;
  /** Whether screen readers have yet to hear of it. */
  #unsaid = false;
  /** @type {number[] | undefined} */
  #sample;

  /**
   * @param {Lab} lab
   * @param {Preview} preview
   */
  constructor(lab, preview) {
    this.lab = lab;
    this.preview = preview;
    /** @type {Task<Answer & {pixel: number}>} */
    this.task = new Task(lab);
  }

  /** The pixel that is pointed at, or else that of the point which was picked in the cloud. */
  get pixel() {
    const { picked } = this.lab.view;
    if (this.#pointed !== null || picked === null) return this.#pointed;
    this.#sample ??= sampleOf(this.preview);
    return this.#sample[picked] ?? null;
  }

  /** @param {PointerEvent} event */
  point = ({ clientX, clientY, currentTarget }) => {
    const { left, top, width, height } = /** @type {Element} */ (currentTarget).getBoundingClientRect();
    this.#moveTo(((clientX - left) / width) * this.preview.width, ((clientY - top) / height) * this.preview.height);
  };

  /** @param {Event} event A finger that lifts leaves its mark, which it hid until then. */
  leave = (event) => {
    if (event instanceof PointerEvent && event.pointerType === "touch") return;
    this.#pointed = null;
    this.lab.refresh();
  };

  /** @param {KeyboardEvent} event */
  press = (event) => {
    const arrow = ARROWS[event.key];
    if (event.key === "Escape") this.leave(event);
    if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const { width, height } = this.preview;
    const from = this.pixel ?? Math.floor(height / 2) * width + Math.floor(width / 2);
    const stride = event.shiftKey ? 1 : Math.ceil(Math.max(width, height) / PRESSES);
    this.#moveTo((from % width) + arrow[0] * stride, Math.floor(from / width) + arrow[1] * stride);
    this.#unsaid = true;
  };

  /** @type {(x: number, y: number) => void} */
  #moveTo(x, y) {
    const { width, height } = this.preview;
    this.#pointed = within(y, height) * width + within(x, width);
    this.lab.refresh();
  }

  /** Its mark in the picture. */
  mark() {
    const { pixel, preview } = this;
    if (pixel === null) return nothing;
    const left = (100 * ((pixel % preview.width) + 0.5)) / preview.width;
    const top = (100 * (Math.floor(pixel / preview.width) + 0.5)) / preview.height;
    return html`<span class="mark" .style=${`left: ${left}%; top: ${top}%`}></span>`;
  }

  /** Its mark over the plot, at its exact place: most pixels are not in the sample, and so have no dot. */
  markInCloud() {
    const { lab, preview } = this;
    const { plot, view, doc } = lab;
    const pixel = this.#pointed;
    if (pixel === null || !alphaOf(preview.pixels[pixel]) || !plot.gestures.showsPoints) return nothing;
    const [point] = pointsOf(/** @type {Photo} */ (doc.data.photo), preview, [pixel], hasPosition(doc.data));
    const [x, y] = plot.projection.place(view.plane?.place(point) ?? point);
    if (!(x >= 0 && x <= plot.width && y >= 0 && y <= plot.height)) return nothing;
    const stage = /** @type {HTMLElement} */ (plot.element.offsetParent);
    const left = stage.offsetLeft + stage.clientLeft + x * plot.scale;
    const top = stage.offsetTop + stage.clientTop + plot.element.offsetTop + y * plot.scale;
    const style = `left: ${left}px; top: ${top}px; background: ${hexOf(point.slice(0, 3))}`;
    return html`<span class="mark in-cloud" .style=${style}></span>`;
  }

  /** Its colour, and the components that share it. Null if there is no such pixel. */
  words() {
    const { lab, pixel, preview } = this;
    if (pixel === null) return null;
    if (!alphaOf(preview.pixels[pixel])) {
      this.#say("A transparent pixel.");
      return "A transparent pixel. It is not fitted.";
    }
    const colour = unpack(preview.pixels[pixel]);
    const levels = `Red ${colour[0]}, green ${colour[1]}, blue ${colour[2]}`;
    const shares = this.#sharesOf(pixel);
    const { k } = lab.doc.settings;
    const spoken = shares.map(({ j, share }) => `${j < k ? `Component ${j + 1}` : "Noise"}: ${percent(share)}`);
    if (!this.task.working) this.#say([levels, ...spoken].join(". "));
    return html`
      <span class="chip-of-colour" .style=${`background: ${hexOf(colour)}`}></span> ${levels}
      <span class="shares">${shares.map(({ j, share }) => html`<span>${j < k ? badge(j, lab.theme) : "noise"} ${percent(share)}</span>`)}</span>
    `;
  }

  /** @param {number} pixel Returns its largest responsibilities, once Python has given them. */
  #sharesOf(pixel) {
    const { lab, preview } = this;
    const question = questionOf(lab, { soft: true, only: null });
    if (!question) return [];
    const answer = this.task.follow([pixel, ...Object.values(question)], async () => {
      const { across, down } = positionsOf(/** @type {Photo} */ (question.data.photo), preview);
      const [x, y] = [pixel % preview.width, Math.floor(pixel / preview.width)];
      const patch = {
        pixels: preview.pixels.slice(pixel, pixel + 1),
        across: across.slice(x, x + 1),
        down: down.slice(y, y + 1),
      };
      return { ...(await redraw(lab, question, patch)), pixel };
    });
    if (answer?.pixel !== pixel || answer.question.settings !== question.settings) return [];
    const claims = answer.shares.map((share, j) => ({ j, share })).filter(({ share }) => share >= LEAST_SHARE);
    return claims.sort((a, b) => b.share - a.share).slice(0, MOST_SHARES);
  }

  /** @param {string} words */
  #say(words) {
    if (this.#unsaid) this.lab.announce(words, "pixel");
    this.#unsaid = false;
  }
}
