/** A chain's E-step as its two passes, which sweep along the ribbon. Python has worked both out. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Entry, Sweep} from "../../state/types.js" */
import { html } from "lit-html";
import { explainableEntry } from "../../kit/narrating.js";
import room from "../../kit/plot-strip.css";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import styles from "./passes.css";

/**
 * @typedef {"forward" | "backward" | "future"} Pass
 * @typedef {{entry: Entry, forward: Uint8Array, backward: Uint8Array, posteriors: Uint8Array}} Found
 */

const SWEEP_MS = 1400;
const REST_MS = 500;

/** @type {Record<Pass, {label: string, words: string}>} */
const PASSES = {
  forward: { label: "Forward", words: "Forward: each state's probability, from the steps so far." },
  backward: { label: "Backward", words: "Backward: the later steps correct that, which gives the posterior." },
  future: { label: "Future alone", words: "The backward pass by itself: what the later steps say of each state." },
};
const NEXT = "Next is the E-step: one pass forward in time, and one backward.";
const ENDED = "The run has ended. Step back to see the two passes of an E-step.";
const TOO_QUICK = "Pause, or press Step, to see the two passes of the E-step.";

export default class Passes {
  /** @type {Found | null} */
  #found = null;
  /** @type {Pass} */
  #pass = "forward";
  #frame = 0;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Found>} */
    this.task = new Task(lab);
    lab.adopt(room);
    lab.adopt(styles);
  }

  hide() {
    this.task.clear();
    this.#begin(null);
  }

  render() {
    const { lab, task } = this;
    const isAfterEStep = lab.view.next === "M";
    const entry = isAfterEStep && !lab.player.playing ? explainableEntry(lab) : undefined;
    const latest = entry?.segment.data === lab.doc.data ? task.follow([entry], () => this.#fetch(entry)) : null;
    const found = latest?.entry === entry ? (latest ?? null) : null;
    if (found !== this.#found) this.#begin(found);
    const choice = (/** @type {Pass} */ pass) => html`
      <button type="button" class="button" ?disabled=${!found} aria-pressed=${!!found && pass === this.#pass}
        @click=${() => this.#play(pass)}>${PASSES[pass].label}</button>`;
    return html`
      <div class="passes plot-strip">
        <div class="segmented" role="group" aria-label="Pass of the E-step">${/** @type {Pass[]} */ (Object.keys(PASSES)).map(choice)}</div>
        <div class="muted" role="status">${entry && task.error ? failureOf(task) : found ? PASSES[this.#pass].words : this.#whyNoPass()}</div>
      </div>
    `;
  }

  #whyNoPass() {
    const { player, run, view } = this.lab;
    if (player.playing) return TOO_QUICK;
    if (run.problem || view.next === "M") return "";
    return run.ended ? ENDED : NEXT;
  }

  /** @param {Entry} entry */
  async #fetch(entry) {
    const { doc, runner } = this.lab;
    const { buffers } = await runner.library.call("passes.both", doc.data, doc.settings, { state: entry.state });
    return { entry, ...buffers };
  }

  /** @param {Found | null} found */
  #begin(found) {
    this.#found = found;
    // The view cannot change while it is being drawn.
    queueMicrotask(() => this.#play("forward", "backward"));
  }

  /**
   * Sweeps one pass, and then any other. With reduced motion the first is only shown, and stays.
   * @param {Pass} pass
   * @param {Pass} [then]
   */
  #play(pass, then) {
    const { lab } = this;
    const found = this.#found;
    cancelAnimationFrame(this.#frame);
    this.#pass = pass;
    if (!found || lab.reducedMotion) return lab.view.set({ sweep: found && sweepOf(found, pass, 1) });
    const began = performance.now();
    const move = () => {
      const time = performance.now() - began;
      lab.view.set({ sweep: sweepOf(found, pass, Math.min(1, time / SWEEP_MS)) });
      if (then && time >= SWEEP_MS + REST_MS) this.#play(then);
      else if (then || time < SWEEP_MS) this.#frame = requestAnimationFrame(move);
    };
    move();
  }
}

/**
 * @param {Found} found
 * @param {Pass} pass
 * @param {number} share How far the pass has come, from 0 to 1.
 * @returns {Sweep | null} Null once the backward pass has left the posterior, which the plot has itself.
 */
function sweepOf({ entry, forward, backward, posteriors }, pass, share) {
  const { n } = entry.segment.data;
  const passed = Math.round(share * n);
  if (pass === "forward") return { label: "forward", values: forward, direction: 1, front: passed };
  if (pass === "future") return { label: "future", values: backward, direction: -1, front: n - passed };
  return share < 1 ? { label: "backward", values: posteriors, ahead: forward, direction: -1, front: n - passed } : null;
}
