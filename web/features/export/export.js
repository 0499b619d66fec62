/** The Export dialog: pictures and numbers of the iteration on show. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Saver} from "./files.js" */
/** @import {SlideContent} from "../../kit/capture/slide.js" */

import { html, nothing } from "lit-html";
import { Capture } from "../../kit/capture/capture.js";
import { saveLabelledRows } from "../../kit/capture/saving.js";
import { PLOT, Slide, slideSize } from "../../kit/capture/slide.js";
import { bringToRest } from "../../kit/fit-on-show.js";
import { icon } from "../../kit/icons.js";
import { PixelSheet } from "../../kit/sheets.js";
import { picksOf } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { button } from "../../kit/widgets.js";
import { dotsAreAnImage } from "../../plot/vector/plot.js";
import { hasNoise, isGaussian } from "../../state/families.js";
import { STATUS_WORDS } from "../../state/format.js";
import { MOST_PICTURES } from "../../state/iterations.js";
import { inEffect, isChain, isMixture, traitsOf } from "../../state/settings.js";
import styles from "./export.css";
import * as files from "./files.js";
import { plotSaver, SLIDE_WIDTH, slideSaver, stripSaver } from "./pictures.js";
import { StripChooser } from "./strip-chooser.js";

const PREVIEW_WIDTH = 768;

/** @param {(format: "PNG" | "SVG") => Saver} saverOf */
const pictureFormats = (saverOf) => ({ PNG: saverOf("PNG"), SVG: saverOf("SVG") });

/** @param {Lab["doc"]} doc Says what scikit-learn has in place of this model, or "" if it has the model. */
function lackingInScikit({ data, settings }) {
  if (isChain(settings)) return "no hidden Markov model";
  if (!isGaussian(settings)) return "only Gaussian components";
  if (hasNoise(settings)) return "no noise component";
  return data.gaps.length ? "no mixture for rows with gaps" : "";
}

export default class Export {
  /** @type {{name: string, format: string, words: string} | null} The latest export, and what came of it. */
  #latest = null;
  /** @type {Task<SlideContent>} */
  #preview;
  /** @type {SlideContent | null} What the preview's canvas shows. */
  #previewed = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    this.#preview = new Task(lab);
    this.strip = new StripChooser(lab);
    lab.adopt(styles);
  }

  show() {
    bringToRest(this.lab);
  }

  hide() {
    this.task.stop();
    this.strip.hide();
    this.#latest = this.#previewed = null;
    this.#preview.clear();
  }

  render() {
    const { doc, run } = this.lab;
    const data = doc.data;
    const steady = !this.#running;
    const fitted = steady && !run.problem && !!run.entry && !run.outdated;
    const keeps = inEffect("missing", doc.settings) === "keep";
    const moved = fitted && run.history.length > 1;
    const span = moved ? `Iterations ${run.first} to ${run.latest?.iteration}, in a loop.` : "It needs a step or more.";
    const lacking = lackingInScikit(doc);
    const script = lacking
      ? `There is none for this model: scikit-learn has ${lacking}. The result has all the parameters.`
      : "Repeats this fit from the same start, or scores it where scikit-learn has no such method.";
    const aboutModel = doc.driver
      ? "Holds your parameters, but not your code. It labels other tables with the library's E-step, which may give other clusters."
      : "Labels other tables later: open it here, or give it to em-lab predict.";
    const vectors = dotsAreAnImage(doc)
      ? "With so many points, an SVG has them as one image, and all else as shapes and text."
      : "An SVG has shapes and text that you can edit.";
    const strip = (/** @type {number[]} */ iterations) =>
      this.#offer(
        "Strip",
        pictureFormats((format) => stripSaver(format, iterations)),
        `Up to ${MOST_PICTURES} plots in one picture.`,
        iterations.length > 0,
      );
    return html`
      <div class="export">
        ${this.#standing()}
        <section aria-labelledby="pictures-title">
          <h3 id="pictures-title">For slides and posts</h3>
          <canvas role="img" aria-label="Preview of the picture" width="16" height="9"></canvas>
          ${this.#offer("Picture", pictureFormats(slideSaver), `${SLIDE_WIDTH} × 1080, as above.`, steady && data.n > 0)}
          ${this.#offer("Plot alone", pictureFormats(plotSaver), vectors, steady && data.n > 0)}
          ${this.#offer("Animation", { GIF: files.saveAnimation }, span, moved)}
        </section>
        <section aria-labelledby="numbers-title">
          <h3 id="numbers-title">For your own analysis</h3>
          ${doc.driver ? html`<p class="aside muted small">The parameters, labels and responsibilities are your code's. The library works out the log-densities from those parameters, and the script only scores them.</p>` : nothing}
          ${this.#offer("Labelled rows", { CSV: saveLabelledRows }, this.#aboutRows(), fitted)}
          ${data.gaps.length ? this.#offer("Imputed rows", { CSV: files.saveImputedRows }, keeps ? "The same, with each gap's expected value, marked as an estimate." : "Only a fit that keeps the rows with gaps can fill them.", fitted && keeps) : nothing}
          ${this.#offer("Model", { JSON: files.saveModel }, aboutModel, fitted)}
          ${this.#offer("Points", { CSV: files.savePoints }, "The points alone, to full precision.", data.n > 0)}
          ${this.#offer("Result", { JSON: files.saveResult }, "Parameters, labels, criteria and history, as em_core gives them.", fitted)}
          ${this.#offer("scikit-learn script", { Python: files.saveScript }, script, fitted && !lacking)}
        </section>
        ${this.strip.render(fitted, strip)}
      </div>
    `;
  }

  drawn() {
    const { lab } = this;
    const { run } = lab;
    const content = this.#running
      ? null
      : this.#preview.follow([run.entry, run.latest, lab.doc.data, lab.theme], () => {
          const capture = new Capture(lab);
          return capture.content(capture.entry, PLOT);
        });
    if (!content || content === this.#previewed) return;
    this.#previewed = content;
    const canvas = /** @type {HTMLCanvasElement} */ (lab.shadow.querySelector(".export canvas"));
    new Slide(new PixelSheet(slideSize(PREVIEW_WIDTH), lab.theme, canvas)).draw(content);
  }

  /** Whether steps are still to be computed. */
  get #running() {
    const { run, view, runner } = this.lab;
    return runner.busy && !run.problem && (!run.entry || view.goal > run.iteration);
  }

  /** Which iteration the files will be of. Labels from a run that was never played would be a nasty surprise. */
  #standing() {
    const { run, player } = this.lab;
    const { entry, iteration } = run;
    const unfinished = !!entry && !run.problem && !run.ended;
    const where = iteration ? `iteration ${iteration}` : "the start";
    const words = run.problem
      ? `There is no fit to export. ${run.problem}`
      : !entry
        ? (this.lab.transport.state.error?.message ?? "Waiting for Python…")
        : this.#running
          ? html`Running: iteration <b>${iteration}</b>`
          : unfinished
            ? html`You are exporting <b>${where}</b>, which is not the run's end.`
            : html`You are exporting <b>${where}</b>, the run's end (${STATUS_WORDS[entry.state.status]}).`;
    const [label, press] = this.#running
      ? ["Stop here", () => player.seek(run.iteration)]
      : ["Run to the end", () => player.finish()];
    return html`
      <div class="standing note ${unfinished ? "" : "plain"}">
        <p>${words}</p>
        ${unfinished ? button(label, press, { off: this.task.working }) : nothing}
      </div>
    `;
  }

  #aboutRows() {
    const { data } = this.lab.doc;
    const { settings, preset } = this.lab.doc;
    const added = `its cluster${traitsOf(settings).soft ? ", responsibilities" : ""}${isMixture(settings) ? " and log-density" : ""}`;
    if (picksOf.has(data)) return `Every row and column of ${data.name}, each row with ${added}.`;
    const lost =
      data.drawn || preset
        ? ""
        : " Made from the points alone: to keep a file's other columns, open it again and export before any reload or painting.";
    return `Each point with ${added}.${lost}`;
  }

  /**
   * @param {string} name
   * @param {Record<string, Saver>} savers By format.
   * @param {string} about
   * @param {boolean} possible
   */
  #offer(name, savers, about, possible) {
    const { lab, task } = this;
    const latest = this.#latest?.name === name ? this.#latest : null;
    const buttons = Object.entries(savers).map(([format, saver]) => {
      const busy = task.name === name && latest?.format === format;
      const off = !busy && (!possible || task.working);
      const begin = () => {
        const [capture, outcome] = [new Capture(lab), { name, format, words: "" }];
        this.#latest = outcome;
        task.run(name, async (watch) => {
          outcome.words = `Saved ${await saver(capture, watch)}.`;
        });
      };
      return html`
        <button type="button" class="button" aria-label=${busy ? `Cancel ${name}` : `${name} as ${format}`}
          aria-disabled=${off ? "true" : nothing} @click=${() => off || (busy ? task.stop() : begin())}
        >${busy ? "Cancel" : [icon("download"), format]}</button>`;
    });
    return html`
      <div class="offer">
        <b>${name}</b>
        <p class="muted small">${task.name === name ? progressOf(task, "Working") : about}</p>
        <div class="formats">${buttons}</div>
        <p class="saved small" role="status">${latest?.words}</p>
        ${latest ? failureOf(task) : nothing}
      </div>
    `;
  }
}
