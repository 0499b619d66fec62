/** A small picture of each trial, on a sample of the points. A few are drawn in each frame. */
/** @import {Theme} from "../../../plot/theme.js" */
/** @import {Lab} from "../../../shell/lab.js" */
/** @import {Box, Data} from "../../../state/types.js" */
/** @import {Census, Survey, Trial} from "./survey.js" */
import { stroke, traceCircle } from "../../../plot/components.js";
import { Painter, sameItems } from "../../../plot/painter.js";
import { css } from "../../../plot/theme.js";
import { makeData, rowOf } from "../../../state/data.js";
import { isMixture } from "../../../state/settings.js";
import { boxAround, zoomed } from "../../../state/view.js";

/** Larger than they are shown, which makes their lines finer. */
const SHEET = { width: 70, height: 60, ratio: 1.5, small: true };
const FRAME_MS = 8;
const RING = 6;

/** @typedef {{survey: Survey, sample: Data, view: Box, pair: [number, number], theme: Theme, starts: boolean}} Look */

export class Thumbnails {
  #painter = new Painter(document.createElement("canvas"));
  /** @type {Map<Trial, {canvas: HTMLCanvasElement, look?: Look}>} Those of one census. */
  #pictures = new Map();
  /** @type {Census | null} */
  #census = null;
  /** @type {unknown[]} */
  #key = [];
  /** @type {Look | null} */
  #look = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /**
   * Lets go of the pictures of any other census, and returns whether there was one.
   * @param {Census | null} census
   */
  keepTo(census) {
    if (census === this.#census) return false;
    this.#pictures.clear();
    this.#census = census;
    return true;
  }

  /** @param {Trial} trial */
  pictureOf(trial) {
    const picture = this.#pictures.get(trial) ?? { canvas: document.createElement("canvas") };
    this.#pictures.set(trial, picture);
    return picture;
  }

  /**
   * Draws what there is time for, and asks for another frame if that was not all.
   * @param {Survey} survey
   * @param {boolean} starts Whether to show where each trial began, and not where it ended.
   */
  draw(survey, starts) {
    const look = this.#lookFor(survey, starts);
    const { groups = [], trials } = survey.main;
    const deadline = performance.now() + FRAME_MS;
    for (const seed of groups.flatMap(({ seeds }) => seeds)) {
      const trial = /** @type {Trial} */ (trials.get(seed));
      const picture = this.pictureOf(trial);
      if (picture.look === look) continue;
      if (performance.now() > deadline) return this.lab.refresh();
      this.#paint(trial, look);
      const { width, height } = this.#painter.canvas;
      const context = Object.assign(picture.canvas, { width, height }).getContext("2d", { willReadFrequently: true });
      context?.drawImage(this.#painter.canvas, 0, 0);
      picture.look = look;
    }
  }

  /**
   * @param {Survey} survey
   * @param {boolean} starts
   */
  #lookFor(survey, starts) {
    const { doc, theme } = this.lab;
    const { data, rows, settings, main } = survey;
    // Results that are out of date may be of a table with fewer columns than the plot's.
    const pair = data.lineage === doc.data.lineage ? doc.pair : (this.#look?.pair ?? [0, 1]);
    const key = [main, theme, starts, ...pair];
    if (this.#look && sameItems(key, this.#key)) return this.#look;
    const sample = makeData(Float64Array.from(rows.flatMap((row) => rowOf(data, row))), data.d, { drawn: data.drawn });
    const bounds = starts && main.draw.start === "random" ? settings.bounds : undefined;
    const box = /** @type {Box} */ (
      boxAround(data, pair).map((edge, i) =>
        (i % 2 ? Math.max : Math.min)(edge, bounds?.[pair[i >> 1]]?.[i % 2] ?? edge),
      )
    );
    const view = zoomed(box, [(box[0] + box[1]) / 2, (box[2] + box[3]) / 2], 0.92);
    this.#key = key;
    this.#look = { survey, sample, view, pair, theme, starts };
    return this.#look;
  }

  /**
   * @param {Trial} trial
   * @param {Look} look
   */
  #paint({ start, end, labels, faulty }, { survey, sample, view, pair, theme, starts }) {
    const { k } = survey.settings;
    const values = new Uint8Array(k * sample.n);
    for (let row = 0; row < sample.n; row++) values[Number.parseInt(labels[row], 36) * sample.n + row] = 255;
    const shades = starts ? null : { data: sample, k, values };
    const parameters = starts ? start : end;
    const picture = { data: sample, view, pair, shades, parameters, ellipses: isMixture(survey.settings) };
    const at = this.#painter.draw(picture, theme, SHEET);
    for (const mean of parameters.means?.filter((_, j) => faulty.includes(j)) ?? []) {
      // An empty component is often far from the points, so its ring is kept at the edge.
      const [x, y] = at.place(mean);
      const within = (/** @type {number} */ value, /** @type {number} */ size) =>
        Math.max(RING + 2, Math.min(size - RING - 2, value));
      traceCircle(this.#painter.context, [within(x, SHEET.width), within(y, SHEET.height)], RING);
      stroke(this.#painter.context, css(theme.danger), 1.75);
    }
  }
}
