/** Asks Python for the picture in the colours of the iteration on show. */
/** @import {Redrawn} from "../../generated/protocol.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data, Photo, Preview, Settings, Snapshot} from "../../state/types.js" */
import { Task } from "../../kit/task.js";
import { positionsOf } from "./sample.js";

/** A redrawing may take this share of the time between two steps. If it takes more, a moving run gets a coarser one. */
const SHARE_OF_A_STEP = 0.6;
const COARSER = 2;

/**
 * @typedef {{soft: boolean, only: number | null}} Look
 * @typedef {Look & {data: Data, settings: Settings, state: Snapshot, assigning: Snapshot, iteration: number}} Question
 * @typedef {{pixels: Int32Array, across: Float64Array, down: Float64Array}} Patch Some rows of pixels, with their positions.
 * @typedef {Omit<Redrawn, "pixels"> & {image: ImageData, question: Question}} Answer
 */

/**
 * @param {Lab} lab
 * @param {Look} look
 * @returns {Question | null} Null until an E-step has shared the pixels out.
 */
export function questionOf({ doc: { data, settings }, run }, look) {
  const { entry, colouredBy } = run;
  if (!entry || !colouredBy || run.problem || entry.segment.data !== data) return null;
  return { ...look, data, settings, state: entry.state, assigning: colouredBy.state, iteration: entry.iteration };
}

/**
 * @param {Lab} lab
 * @param {Question} question
 * @param {Patch} patch
 * @returns {Promise<Answer>}
 */
export async function redraw({ runner }, question, { pixels, across, down }) {
  const { data, settings, state, assigning, soft, only } = question;
  const patch = { pixels: new Uint8Array(pixels.buffer), across, down };
  const request = { state, assigning, soft, only };
  const { reply, buffers } = await runner.library.call("photo.redraw", data, settings, request, patch);
  return { ...reply, question, image: new ImageData(new Uint8ClampedArray(buffers.pixels), across.length) };
}

/** @type {(photo: Photo, preview: Preview, stride: number) => Patch} */
function patchOf(photo, preview, stride) {
  const { across, down } = positionsOf(photo, preview);
  const isKept = (/** @type {number} */ _, /** @type {number} */ i) => i % stride === 0;
  const inBoth = (/** @type {number} */ _, /** @type {number} */ i) =>
    (i % preview.width) % stride === 0 && Math.floor(i / preview.width) % stride === 0;
  const pixels = stride > 1 ? preview.pixels.filter(inBoth) : preview.pixels;
  return { pixels, across: across.filter(isKept), down: down.filter(isKept) };
}

export class Redrawing {
  /** @type {{preview: Preview, fine: Patch, coarse: Patch} | null} */
  #patches = null;
  /** How long the last fine redrawing took. */
  #fineMs = 0;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Answer>} */
    this.task = new Task(lab);
  }

  /**
   * Call it for every frame. While the next redrawing is on its way, it returns the last one of these points.
   * @param {Preview} preview
   * @param {Look} look
   */
  follow(preview, look) {
    const { lab } = this;
    const { doc, run, view, player } = lab;
    const question = questionOf(lab, look);
    if (question) {
      const isSlow = this.#fineMs > (1000 * SHARE_OF_A_STEP) / view.speed;
      const hurried = run.catchingUp || (player.playing && isSlow);
      const patch = this.#patchesOf(preview)[hurried ? "coarse" : "fine"];
      this.task.follow([patch, ...Object.values(question)], async () => {
        await lab.runner.library.starting;
        const began = performance.now();
        const answer = await redraw(lab, question, patch);
        if (!hurried) this.#fineMs = performance.now() - began;
        return answer;
      });
    }
    const { value, error } = this.task;
    // Between two runs there is no entry for a moment, and the original should not flash up.
    const holds = value?.question.data.lineage === doc.data.lineage && (question || !(run.entry || run.problem));
    return holds && !error ? value : null;
  }

  clear() {
    this.task.clear();
    this.#patches = null;
  }

  /** @param {Preview} preview */
  #patchesOf(preview) {
    const photo = /** @type {Photo} */ (this.lab.doc.data.photo);
    if (this.#patches?.preview !== preview)
      this.#patches = { preview, fine: patchOf(photo, preview, 1), coarse: patchOf(photo, preview, COARSER) };
    return this.#patches;
  }
}
