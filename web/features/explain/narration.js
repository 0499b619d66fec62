/** The sentences, which Python writes, and the rows that they speak of. */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Entry} from "../../state/types.js" */

import { html, nothing } from "lit-html";
import { explainableEntry, sentence, tooLargeToFollow } from "../../kit/narrating.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";

/** @typedef {import("../../generated/protocol.js").Account & {entry: Entry}} Account */

/** While the run races ahead nobody can read along, and Python's time is better spent on the run. */
const CATCH_UP_MS = 500;

export class Narration {
  #shown = false;
  #askedAt = 0;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Account>} */
    this.task = new Task(lab);
  }

  /** The latest account, if it is of the run and the points on show. */
  get #fresh() {
    const { value } = this.task;
    const segment = explainableEntry(this.lab)?.segment;
    return value && value.entry.segment === segment && segment.data === this.lab.doc.data ? value : null;
  }

  ask() {
    const { run, view } = this.lab;
    const entry = explainableEntry(this.lab);
    const half = view.halves ? (view.next === "M" ? "E" : "M") : null;
    this.#shown = true;
    const resting = run.catchingUp && performance.now() < this.#askedAt + CATCH_UP_MS;
    if (entry && !resting) this.task.follow([entry, half], (watch) => this.#fetch(entry, half, watch));
    if (!entry) this.task.stop();
    return this.#fresh;
  }

  light() {
    const { view } = this.lab;
    const lit = (this.#shown && this.#fresh?.highlighted) || [];
    if (lit !== view.highlighted && lit.length + view.highlighted.length) view.set({ highlighted: lit });
  }

  hide() {
    this.#shown = false;
    this.task.stop();
    this.light();
  }

  render() {
    const { run, theme } = this.lab;
    const { value, error } = this.task;
    const busy = tooLargeToFollow(this.lab) && "With this many points, the account waits until the run stands still.";
    const none = run.problem && "There is no run to explain yet. The plot says what is missing.";
    const waiting =
      none ||
      busy ||
      (error && failureOf(this.task)) ||
      (!value && "The account appears once Python has scored the start.");
    const body =
      waiting || !value
        ? html`<h3>What is happening</h3><p class="muted">${waiting}</p>`
        : html`
          <h3>
            <span data-tone=${value.tone}>${value.title}</span>
            <span class="muted">iteration ${value.entry.iteration}</span>
          </h3>
          ${value.lines.map((line) => html`<p>${sentence(line, theme)}</p>`)}
          ${value.notes.length ? html`<ul aria-label="Notes on the fit">${value.notes.map((note) => html`<li>${note}</li>`)}</ul>` : nothing}`;
    return html`<div class="story" role="group" aria-label="What is happening" tabindex="0">${body}</div>`;
  }

  /**
   * @param {Entry} entry
   * @param {"E" | "M" | null} half
   * @param {Watch} watch
   * @returns {Promise<Account | undefined>}
   */
  async #fetch(entry, half, watch) {
    const { doc, run, runner } = this.lab;
    const { settings } = doc;
    const { start } = run;
    this.#askedAt = performance.now();
    const { state, segment, iteration } = entry;
    const before = state.iteration ? undefined : segment.earlier.at(-1)?.state.objective;
    const previous = run.previous(entry)?.state ?? null;
    const question = { half, state, previous, start, iteration, before, rings: this.lab.plot.gestures.showsPoints };
    const { reply } = await watch.untilDone(() =>
      runner.session.call("explain.story", segment.data, settings, { ...question, of_pixels: !!segment.data.photo }),
    );
    return reply.account ? { ...reply.account, entry } : undefined;
  }
}
