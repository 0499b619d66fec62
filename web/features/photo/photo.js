/** The picture beside its cloud of colours: redrawn at every step, with its palette and what that would save. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Photo, Preview} from "../../state/types.js" */
/** @import {Answer} from "./redrawing.js" */
import { html, nothing } from "lit-html";
import frameStyles from "../../kit/beside-plot.css";
import { icon } from "../../kit/icons.js";
import { Task } from "../../kit/task.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { badge, button, toggle } from "../../kit/widgets.js";
import { percent, plural, significant } from "../../state/format.js";
import { counted } from "../../state/numerals.js";
import { traitsOf } from "../../state/settings.js";
import { BITS_OF_A_COLOUR, compressionOf, hexOf } from "./compression.js";
import styles from "./photo.css";
import { fetchExample, fileOf, usePosition } from "./pictures.js";
import { Probe } from "./probe.js";
import { questionOf, Redrawing } from "./redrawing.js";
import { hasPosition } from "./sample.js";
import { imageOf, savePalette, savePicture } from "./saving.js";

const MOST_SWATCHES_IN_A_ROW = 10;
const MODES = {
  Original: "The picture as it came.",
  Hard: "Each pixel takes the colour of its likeliest component.",
  Soft: "Each pixel mixes the colours by its responsibilities.",
};
const NEVER_SOFT = "This algorithm gives each pixel wholly to one component.";

export default class PhotoPanel {
  /** @type {string} One of MODES. */
  #mode = "Hard";
  /** @type {number | null} The component that is shown alone. */
  #only = null;
  #canvas = document.createElement("canvas");
  /** @type {Preview | Answer | null} What is on the canvas. */
  #painted = null;
  /** @type {Probe | null} */
  #probe = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.redrawing = new Redrawing(lab);
    /** @type {Task<Preview>} */
    this.example = new Task(lab);
    this.saving = new Task(lab);
    lab.adopt(frameStyles);
    lab.adopt(styles);
  }

  /** Lets go of the picture. */
  hide() {
    this.redrawing.clear();
    this.saving.stop();
    this.#probe = this.#painted = this.#only = null;
    this.#canvas.width = 0;
  }

  get #look() {
    return { soft: this.#mode === "Soft", only: this.#only };
  }

  render() {
    const { lab } = this;
    const { data, settings } = lab.doc;
    const photo = /** @type {Photo} */ (data.photo);
    const preview = photo.example ? this.example.follow([], fetchExample) : photo.preview;
    if (!preview) return this.#withoutPicture(photo);
    if (this.#probe?.preview !== preview) {
      this.hide();
      this.#probe = new Probe(lab, preview);
    }
    if (this.#only !== null && this.#only >= settings.k) this.#only = null;
    if (this.#mode === "Soft" && !traitsOf(settings).soft) this.#mode = "Hard";
    const probe = this.#probe;
    const answer = this.redrawing.follow(preview, this.#look);
    const redrawn = this.#mode === "Original" ? null : answer;
    this.#paint(redrawn ?? preview);
    const shown = redrawn ? `redrawn in ${plural(redrawn.palette.length, "colour")}` : "as it came";
    return html`
      ${probe.markInCloud()}
      <div class="photo">
        <div class="easel">
          <div class="picture" role="application" tabindex="0" aria-roledescription="picture"
            aria-label="The picture, ${shown}" aria-description="Arrow keys move to a pixel, and find it among the points."
            data-iteration=${redrawn?.question.iteration ?? nothing} .style=${`--aspect: ${preview.width / preview.height}`}
            @pointerdown=${probe.point} @pointermove=${probe.point} @pointerleave=${probe.leave} @blur=${probe.leave}
            @keydown=${probe.press}
          >${this.#canvas}${probe.mark()}</div>
        </div>
        ${this.#palette(answer)}
        <div class="words">${this.#trouble() ?? probe.words() ?? this.#figures(photo, preview, answer)}</div>
        ${lab.shows("transport", "photo") ? this.#controls(preview, answer) : nothing}
      </div>
    `;
  }

  /** @param {Preview | Answer} source */
  #paint(source) {
    if (source === this.#painted) return;
    this.#painted = source;
    const image = "image" in source ? source.image : imageOf(source);
    Object.assign(this.#canvas, { width: image.width, height: image.height });
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  /** @param {Photo} photo */
  #withoutPicture({ example }) {
    const { lab } = this;
    const waiting = this.example.error ? failureOf(this.example) : html`<p class="muted">Loading the picture…</p>`;
    const missing = html`
      <p><b>The picture is not here.</b></p>
      <p class="muted">A link or a scene holds only a sample of its pixels. With the same file, this run redraws it.</p>
      ${lab.shows("open", "photo") ? button("Open the picture", () => lab.showDialog("photo")) : nothing}
    `;
    return html`<div class="no-picture">${example ? waiting : missing}</div>`;
  }

  /** @param {Answer | null} answer */
  #palette(answer) {
    const { lab } = this;
    const { k } = lab.doc.settings;
    const swatch = (/** @type {number} */ j) => {
      const colour = answer?.palette[j];
      const about = colour ? `: ${hexOf(colour)}, ${percent(answer.shares[j])} of the picture` : "";
      const choose = () => {
        this.#only = this.#only === j ? null : j;
        if (this.#mode === "Original") this.#mode = "Hard";
        lab.refresh();
      };
      return html`
        <button type="button" aria-label="Component ${j + 1} alone" title="Component ${j + 1}${about}. Press to show it alone."
          aria-pressed=${this.#only === j} .style=${colour ? `background: ${hexOf(colour)}` : ""} @click=${choose}
        >${badge(j, lab.theme)}</button>`;
    };
    const columns = Math.ceil(k / Math.ceil(k / MOST_SWATCHES_IN_A_ROW));
    return html`<div class="palette" role="group" aria-label="Palette" .style=${`--columns: ${columns}`}>${Array.from({ length: k }, (_, j) => swatch(j))}</div>`;
  }

  /** What has failed, or the progress of a save. Null if there is neither. */
  #trouble() {
    const { saving, redrawing } = this;
    if (saving.working) return html`${progressOf(saving, "Reading")} ${button("Stop", () => saving.stop())}`;
    const failed = [saving, redrawing.task].find((task) => task.error);
    return failed ? failureOf(failed) : null;
  }

  /**
   * @param {Photo} photo
   * @param {Preview} preview
   * @param {Answer | null} answer
   */
  #figures({ width, height }, preview, answer) {
    const { lab } = this;
    const pixels = width * height;
    if (this.#mode === "Original") {
      const ratio = significant((pixels * BITS_OF_A_COLOUR) / (8 * preview.fileBytes), 2);
      return html`${counted(width)} × ${counted(height)} pixels of ${BITS_OF_A_COLOUR} bits. The file that they came in
        compresses them <b>${ratio} : 1</b>.`;
    }
    if (!answer) {
      if (lab.run.problem) return "There is no run, so this is the picture as it came.";
      return lab.run.entry && !lab.run.colouredBy
        ? "The first E-step will redraw the picture."
        : "Python is on its way to redraw the picture.";
    }
    const { palette, shares, question } = answer;
    if (question.only !== null) {
      return html`${badge(question.only, lab.theme)} alone, in its pixels' own colours:
        <b>${percent(shares[question.only])}</b> of the picture. Press it again to see all.`;
    }
    const error = html`A channel is typically off by <b>${significant(answer.rms_error, 3)}</b>.`;
    if (question.soft) return html`Mixed colours need more than the palette, so this is no compression. ${error}`;
    const { bits, ratio } = compressionOf(pixels, palette.length);
    return html`${plural(palette.length, "colour")}: ${plural(bits, "bit")} a pixel instead of ${BITS_OF_A_COLOUR}, or
      <b>${significant(ratio, 2)} : 1</b> with the palette. ${error}`;
  }

  /**
   * @param {Preview} preview
   * @param {Answer | null} answer
   */
  #controls(preview, answer) {
    const { lab } = this;
    const mode = (/** @type {string[]} */ [name, help]) => {
      const off = name === "Soft" && !traitsOf(lab.doc.settings).soft;
      const choose = () => {
        if (off) return;
        this.#mode = name;
        if (name === "Original") this.#only = null;
        lab.refresh();
      };
      return html`<button type="button" class="button" title=${off ? NEVER_SOFT : help} aria-pressed=${name === this.#mode}
        aria-disabled=${off ? "true" : nothing} @click=${choose}>${name}</button>`;
    };
    const position = toggle(
      "Position",
      hasPosition(lab.doc.data),
      (on) => usePosition(lab, preview, on),
      "Fits where each pixel is, as well as its colour. The components become regions.",
    );
    return html`
      <div class="controls">
        <div class="segmented" role="group" aria-label="Picture">${Object.entries(MODES).map(mode)}</div>
        ${lab.shows("full", "photo") ? position : nothing} ${lab.shows("export") ? this.#saves(preview, answer) : nothing}
      </div>
    `;
  }

  /**
   * @param {Preview} preview
   * @param {Answer | null} answer
   */
  #saves(preview, answer) {
    const { lab } = this;
    const save = () => {
      lab.player.pause();
      const question = questionOf(lab, this.#look);
      if (question) this.saving.run("save", (watch) => savePicture(lab, question, preview, watch));
    };
    const reduced = !fileOf(preview) && preview.width < /** @type {Photo} */ (lab.doc.data.photo).width;
    const offerFullSize = () => {
      const message = "A reload keeps only a small copy. For full size, open the same file again.";
      lab.showNotice({ message, action: { label: "Save small", run: save } });
    };
    const options = { kind: "quiet", off: !answer };
    return html`
      <div class="saves" role="group" aria-label="Save">
        ${icon("download")}
        ${button("Picture", reduced ? offerFullSize : save, { ...options, help: "Saves the redrawn picture at full size, as PNG." })}
        ${button("Palette", () => answer && savePalette(answer), { ...options, help: "Saves the colours and their shares, as CSV." })}
      </div>
    `;
  }
}
