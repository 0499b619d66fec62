/**
 * A small picture of each trial, on a sample of the points. Those in view share one canvas behind the list, since a
 * canvas each would be a layer each, and hundreds of layers slow every frame.
 */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Box, Data, Densities, Order} from "../../state/types.js" */
/** @import {RestartStudy, Trial} from "./census.js" */

import { Task } from "../../kit/task.js";
import { drawingOf, placeOf } from "../../plot/families/index.js";
import { Painter, sameItems } from "../../plot/painter.js";
import { stroke, traceCircle } from "../../plot/pen.js";
import { css } from "../../plot/theme.js";
import { boxAround, skewedBox, zoomed } from "../../state/box.js";
import { makeData, rowOf } from "../../state/data.js";
import { hasNoise, isTraced, plottedColumns } from "../../state/families.js";
import { Session } from "../../transport/session.js";

/** Larger than they are shown, which makes their lines finer. */
const SURFACE = { width: 70, height: 60, ratio: 1.5, small: true };
const [FRAME_MS, LEAST_A_FRAME] = [8, 8];
const RING = 6;
/** The canvas reaches between one and two of these beyond what is in view, so that scrolling finds it drawn. */
const SPARE_PIXELS = 100;

/** @typedef {{study: RestartStudy, sample: Data, view: Box, pair: [number, number], plane: Lab["view"]["plane"], theme: Theme, starts: boolean, densities: Map<Trial, Densities>}} Look */

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) =>
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));

/**
 * Whether the canvas had another size. Setting the same one again would still take new memory.
 * @param {HTMLCanvasElement} canvas
 * @param {number} across
 * @param {number} down
 */
function resize(canvas, across, down) {
  const [width, height] = [Math.round(across), Math.round(down)];
  if (canvas.width === width && canvas.height === height) return false;
  Object.assign(canvas, { width, height });
  return true;
}

/** @type {(order: Order, rows: number[]) => Order} That of some rows, which keep their order but are drawn as neighbours. */
function sampledOrder({ starts }, rows) {
  const firsts = new Set(starts.map((start) => rows.findIndex((row) => row >= start)).filter((at) => at >= 0));
  return { starts: [...firsts], ids: [...firsts], time: "", times: [] };
}

export class Thumbnails {
  #painter = new Painter(document.createElement("canvas"));
  canvas = Object.assign(document.createElement("canvas"), { ariaHidden: "true" });
  #context = contextOf(this.canvas);
  /** Where a picture is scaled to its tile, once. After that it is only copied. */
  #tile = contextOf(document.createElement("canvas"));
  /** @type {Map<Trial, ImageData>} Those that have been drawn in the present look. */
  #pictures = new Map();
  /** @type {unknown[]} All that the shared canvas was drawn for. */
  #drawn = [];
  /** @type {unknown[]} */
  #key = [];
  /** @type {Look | null} */
  #look = null;
  #session;
  /** @type {Task<void>} */
  #tracing;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.#session = new Session(lab.transport);
    this.#tracing = new Task(lab);
  }

  release() {
    this.#pictures.clear();
    this.#drawn = [];
    this.canvas.height = 0;
    this.#session.release();
  }

  /**
   * Draws what there is time for, and asks for another frame if that was not all.
   * @param {RestartStudy} study
   * @param {boolean} starts Whether to show where each trial began, and not where it ended.
   */
  draw(study, starts) {
    const list = this.canvas.parentElement;
    if (!list) return;
    const look = this.#lookFor(study, starts);
    const tiles = /** @type {HTMLElement[]} */ ([...list.querySelectorAll("[role=option]")]);
    const top = SPARE_PIXELS * Math.max(0, Math.floor(list.scrollTop / SPARE_PIXELS) - 1);
    const [width, ratio, last] = [list.clientWidth, Math.min(2, devicePixelRatio), tiles[tiles.length - 1]];
    const height = Math.max(
      0,
      Math.min(list.clientHeight + 3 * SPARE_PIXELS, last.offsetTop + last.offsetHeight - top),
    );
    const key = [look, study.main.groups, tiles.length, top, width, height, ratio];
    if (sameItems(key, this.#drawn)) return;
    this.#drawn = key;
    const places = tiles.map(({ offsetLeft, offsetTop, dataset }) => [
      offsetLeft,
      offsetTop - top,
      Number(dataset.seed),
    ]);
    const { clientWidth: across, clientHeight: down, clientLeft: border } = last;
    if (resize(this.#tile.canvas, across * ratio, down * ratio)) this.#pictures.clear();
    resize(this.canvas, width * ratio, height * ratio);
    this.canvas.style.cssText = `top: ${top}px; width: ${width}px; height: ${height}px`;
    this.#context.clearRect(0, 0, this.canvas.width, this.canvas.height);

    const deadline = performance.now() + FRAME_MS;
    let painted = 0;
    /** @type {Trial[]} */
    const untraced = [];
    for (const [x, y, seed] of places.filter(([, y]) => y + down > 0 && y < height)) {
      const trial = /** @type {Trial} */ (study.main.trials.get(seed));
      if (isTraced(study.settings, study.data) && !look.densities.has(trial)) {
        untraced.push(trial);
        continue;
      }
      if (!this.#pictures.has(trial) && (painted++ < LEAST_A_FRAME || performance.now() < deadline)) {
        this.#paint(trial, look);
        this.#pictures.set(trial, this.#scaled());
      }
      const picture = this.#pictures.get(trial);
      if (picture) this.#context.putImageData(picture, (x + border) * ratio, (y + border) * ratio);
      else this.#drawn = [];
    }
    if (untraced.length) this.#trace(untraced.slice(0, LEAST_A_FRAME), look);
    if (!this.#drawn.length) this.lab.refresh();
  }

  /**
   * Asks Python for the shapes of some trials' components. When they come, the pictures are drawn again.
   * @param {Trial[]} trials
   * @param {Look} look
   */
  #trace(trials, look) {
    const { data, settings } = look.study;
    const columns = plottedColumns(data, look.pair);
    this.#tracing.follow([look, ...trials], async () => {
      try {
        for (const trial of trials) {
          const state = look.starts ? trial.start : trial.end;
          const { reply } = await this.#session.call("densities.trace", data, settings, { state, columns });
          look.densities.set(trial, reply);
        }
      } finally {
        this.#drawn = [];
      }
    });
  }

  /**
   * @param {RestartStudy} study
   * @param {boolean} starts
   */
  #lookFor(study, starts) {
    const { doc, theme } = this.lab;
    const { data, rows, settings, main } = study;
    // Results that are out of date may be of a table with fewer columns than the plot's.
    const pair = data.lineage === doc.data.lineage ? this.lab.view.pair : (this.#look?.pair ?? [0, 1]);
    const plane = data === doc.data ? this.lab.view.plane : null;
    const key = [main, theme, starts, drawingOf(study), plane, ...pair];
    if (this.#look && sameItems(key, this.#key)) return this.#look;
    const { drawn, columns, weights } = data;
    const about = {
      order: data.order && sampledOrder(data.order, rows),
      drawn,
      columns,
      weights: weights && Float64Array.from(rows, (row) => weights[row]),
    };
    const sample = makeData(Float64Array.from(rows.flatMap((row) => rowOf(data, row))), data.d, about);
    const bounds = starts && !data.order && main.draw.start === "random" ? settings.bounds : undefined;
    const box = /** @type {Box} */ (
      (data.order ? boxAround(sample, pair) : (skewedBox(data, settings) ?? boxAround(data, pair))).map((edge, i) =>
        (i % 2 ? Math.max : Math.min)(edge, bounds?.[pair[i >> 1]]?.[i % 2] ?? edge),
      )
    );
    const view = zoomed(box, [(box[0] + box[1]) / 2, (box[2] + box[3]) / 2], 0.92);
    this.#key = key;
    this.#pictures.clear();
    this.#look = { study, sample, view, pair, plane, theme, starts, densities: new Map() };
    return this.#look;
  }

  /**
   * @param {Trial} trial
   * @param {Look} look
   */
  #paint(trial, { study, sample, view, pair, plane, theme, starts, densities }) {
    const { start, end, labels, faulty } = trial;
    const { k } = study.settings;
    const values = new Uint8Array((k + Number(hasNoise(study.settings))) * sample.n);
    const dropped = study.settings.missing === "drop" ? sample.gaps : [];
    for (const [row, label] of [...labels].entries())
      values[(label === "-" ? k : Number.parseInt(label, 36)) * sample.n + row] = dropped.includes(row) ? 0 : 255;
    const responsibilities = starts ? null : { data: sample, k, values };
    const parameters = starts ? start : end;
    const plain = {
      data: sample,
      view,
      pair,
      responsibilities,
      parameters,
      densities: densities.get(trial),
      settings: study.settings,
    };
    const picture = plane?.turn(plain) ?? plain;
    const at = this.#painter.draw(picture, theme, SURFACE);
    for (const component of faulty) {
      // An empty component is often far from the points, so its ring is kept at the edge.
      const [x, y] = placeOf(at, picture, component);
      const within = (/** @type {number} */ value, /** @type {number} */ size) =>
        Math.max(RING + 2, Math.min(size - RING - 2, value));
      traceCircle(this.#painter.context, [within(x, SURFACE.width), within(y, SURFACE.height)], RING);
      stroke(this.#painter.context, css(theme.danger), 1.75);
    }
  }

  /** What was last painted, at a tile's size. A narrower tile crops its sides. */
  #scaled() {
    const [from, { width, height }] = [this.#painter.canvas, this.#tile.canvas];
    const kept = Math.min(from.width, (from.height * width) / height);
    this.#tile.imageSmoothingQuality = "medium";
    this.#tile.drawImage(from, (from.width - kept) / 2, 0, kept, from.height, 0, 0, width, height);
    return this.#tile.getImageData(0, 0, width, height);
  }
}
