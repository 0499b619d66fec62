/** One lane as it is shown: its plot, how it stands, and its objective on an axis of its own. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Picture} from "../../plot/picture.js" */
/** @import {FigureState} from "../../state/figure.js" */
/** @import {Box, Data, Entry, Start} from "../../state/types.js" */
/** @import {Lane} from "./comparison.js" */
import { html, nothing } from "lit-html";
import { chart } from "../../kit/charts/chart.js";
import { sentence, verdictOn } from "../../kit/narrating.js";
import { spansOf } from "../../kit/parameter-text.js";
import { Task } from "../../kit/task.js";
import { drawComponents } from "../../plot/components.js";
import { drawingOf, loadDrawing } from "../../plot/families/index.js";
import { Painter, sameItems } from "../../plot/painter.js";
import { pictureOf } from "../../plot/picture.js";
import { css } from "../../plot/theme.js";
import { densityTween, Tween } from "../../plot/tween.js";
import { sourcesWithPoints } from "../../state/data.js";
import { beside, plural, STATUS_WORDS, score } from "../../state/format.js";
import { inEffect, isPenalised, objectiveName, traitsOf } from "../../state/settings.js";
import { sharedLines } from "./axes.js";

const TWEEN_MS = 240;

/**
 * The whole mixture's mean in the column that lacks the most values, which is where dropping rows shows.
 * @param {Data} data
 * @param {Start} [state]
 */
function gapMean(data, state) {
  if (!data.gaps.length) return nothing;
  const counts = data.columns.map(
    (_, j) => data.gaps.filter((row) => Number.isNaN(data.values[row * data.d + j])).length,
  );
  const j = counts.indexOf(Math.max(...counts));
  /** @type {(means: number[][], weights: number[]) => string} */
  const average = (means, weights) => {
    const total = weights.reduce((sum, weight) => sum + weight);
    return beside(means.reduce((sum, mean, i) => sum + weights[i] * mean[j], 0) / total, spansOf(data)[j] / 2);
  };
  const sources = sourcesWithPoints(data);
  const isKnown = sources.reduce((sum, { count }) => sum + count, 0) === data.n && !data.weights;
  const truth = isKnown
    ? ` (truly ${average(
        sources.map(({ mean }) => mean),
        sources.map(({ count }) => count),
      )})`
    : "";
  const found = state?.means && state.weights ? average(state.means, state.weights) : "–";
  return html`<div><dt title=${data.columns[j]}>Mean of ${data.columns[j]}${truth}</dt><dd>${found}</dd></div>`;
}

export class Card {
  canvas = Object.assign(document.createElement("canvas"), { role: "img" });
  #painter = new Painter(this.canvas);
  /** @type {Tween<NonNullable<Picture["parameters"]>>} */
  #tween = new Tween();
  #densityTween = densityTween();
  #size = { width: 0, height: 0 };
  /** @type {unknown[]} What the canvas shows now. */
  #drawn = [];

  /**
   * @param {Lab} lab
   * @param {(iteration: number) => void} seek
   */
  constructor(lab, seek) {
    this.lab = lab;
    this.seek = seek;
    /** @type {Task<{segment: Entry["segment"], agreement: number | null}>} */
    this.query = new Task(lab);
    /** @type {Task<import("../../generated/protocol.js").Verdict>} */
    this.verdict = new Task(lab);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = { width: contentRect.width, height: contentRect.height };
      lab.refresh();
    }).observe(this.canvas);
  }

  /** @param {Lane} lane */
  status({ run, trouble }) {
    const { entry } = run;
    if (trouble || !entry) return nothing;
    const { status, degenerate } = entry.state;
    if (status === "running")
      return html`<span class="status">${entry.iteration ? `iteration ${entry.iteration}` : "start"}</span>`;
    const flawed = status === "converged" && degenerate.length;
    return html`<span class="status" data-status=${flawed ? "collapsed" : status}
      >${flawed ? "degenerate" : STATUS_WORDS[status]} at ${entry.iteration}</span>`;
  }

  /**
   * @param {Lane} lane
   * @param {Lane[]} lanes
   */
  facts(lane, lanes) {
    const { doc, run, trouble } = lane;
    const { settings, data } = doc;
    const entry = trouble ? undefined : run.entry;
    const reseeds = inEffect("remedy", settings) === "reseed" ? (entry?.state.reseeds ?? 0) : 0;
    const flaw = entry ? this.#flaw(lane, entry) : [];
    // A prior's penalty would make its figure look the best by far.
    const penalised = traitsOf(settings).soft && isPenalised(settings);
    const name = objectiveName(penalised ? { ...settings, remedy: "none" } : settings);
    const value = penalised ? entry?.state.log_likelihood : entry?.state.unscored ? undefined : entry?.state.objective;
    const reseeded = reseeds && `reseeded ${reseeds > 1 ? plural(reseeds, "time") : "once"}`;
    const aside = [reseeded, penalised && "curve penalised"].filter(Boolean).join("; ");
    const remark = flaw.length ? [...flaw, aside && `; ${aside}`] : [aside.charAt(0).toUpperCase() + aside.slice(1)];
    const agreement = entry && this.#agreement(lane, entry);
    const { theme } = this.lab;
    const curve = chart({
      theme,
      key: lanes.flatMap(({ run: { history } }) => [history, history.length]),
      lines: () => sharedLines(lane, lanes, css(theme.accent)),
      marked: run.iteration,
      click: ({ x }) => this.seek(x),
    });
    return html`
      <dl>
        <div><dt>${name}</dt><dd>${value === undefined ? "–" : score(value)}</dd></div>
        ${gapMean(data, entry?.state)}
        ${
          data.origins && !data.gaps.length
            ? html`<div title="The adjusted Rand index: 1 is perfect, 0 is chance">
                <dt>Agreement<span class="spare"> with the truth</span></dt><dd>${typeof agreement === "number" ? beside(agreement, 1) : "–"}</dd>
              </div>`
            : nothing
        }
      </dl>
      <div class="curve" role="img" aria-label="${objectiveName(settings)} by iteration">${curve}</div>
      <p class="remark">${sentence(remark, theme)}</p>
    `;
  }

  #drawAgain() {
    this.#drawn = [];
    this.lab.refresh();
  }

  /**
   * @param {FigureState} figure
   * @param {Box} box
   */
  draw(figure, box) {
    const { run, view } = figure;
    const { lab } = this;
    const { width, height } = this.#size;
    if (!width || !height) return;
    const { showField, showTruth } = lab.view;
    // Until the lanes have followed the figure to another table, they may lack the columns that it plots.
    const pair = figure.doc.data.d === lab.doc.data.d ? lab.view.pair : view.pair;
    if (showField !== view.showField) view.set({ showField });
    const plain = { ...pictureOf(figure), view: box, pair, truth: showTruth || figure.doc.data.gaps.length > 0 };
    const picture = (plain.data === lab.doc.data && lab.view.plane?.turn(plain)) || plain;
    const duration = lab.reducedMotion || !run.entry ? 0 : TWEEN_MS;
    picture.parameters = this.#tween.toward(picture.parameters, duration);
    picture.densities = this.#densityTween.toward(picture.densities ?? null, duration);
    if (this.#tween.moving || this.#densityTween.moving) lab.refresh();
    const { trail, ...shown } = picture;
    const surface = { width, height, ratio: Math.min(2, devicePixelRatio), small: true };
    const key = [...Object.values(shown), ...Object.values(surface), lab.theme, drawingOf(picture)];
    if (sameItems(key, this.#drawn)) return;
    this.#drawn = key;
    loadDrawing(picture.settings, [], picture.data)?.then(
      () => lab.refresh(),
      (error) => lab.offerRetry(error, () => this.#drawAgain()),
    );
    // A thumbnail's ground has no axes, which would not fit; the components are drawn in full, with their numbers.
    const at = this.#painter.draw({ ...picture, parameters: null, truth: false }, lab.theme, surface);
    drawComponents(this.#painter.context, at, picture, lab.theme);
    if (String(at.box) !== String(view.viewport?.box)) view.set({ viewport: { box: at.box, width, height } });
  }

  /** Gives back the pixels, and the points that the painter and the last answer hold on to. */
  release() {
    this.query.clear();
    this.verdict.clear();
    Object.assign(this.canvas, { width: 0, height: 0 });
    this.#painter = new Painter(this.canvas);
    this.#drawn = [];
  }

  /**
   * @param {Lane} lane
   * @param {Entry} entry
   */
  #flaw(lane, entry) {
    const { status, degenerate } = entry.state;
    if (status === "running" && !degenerate.length) return [];
    // While a run is under way, the last answer stays until the next comes, so that the line does not flicker.
    const verdict =
      verdictOn(this.verdict, lane, entry) ?? (entry.iteration && degenerate.length ? this.verdict.value : null);
    return verdict?.flaw ?? [];
  }

  /**
   * @param {Lane} lane
   * @param {Entry} entry
   */
  #agreement({ doc, run, runner }, entry) {
    const { state, segment } = entry;
    const { origins } = segment.data;
    if (origins && run.report?.entry === entry) {
      this.query.follow([entry], async () => {
        const { reply } = await runner.session.call("truth.score", segment.data, doc.settings, { state }, { origins });
        return { segment, agreement: reply.agreement };
      });
    }
    return this.query.value?.segment === segment ? this.query.value.agreement : null;
  }
}
