/** A dialog's long work: one piece at a time, with progress, an error that stays on show, and a way to cancel. */
/** @import {Lab} from "../shell/lab.js" */
import { html } from "lit-html";
import { progress } from "./widgets.js";

/**
 * @typedef {object} Watch
 * @property {<T>(promise: Promise<T>) => Promise<T>} wait As `await`, but it throws if the work has been cancelled.
 * @property {(label: string, share: number) => void} report
 */

export class Task {
  /** What is under way, or "". */
  name = "";
  /** Why the latest work failed, or "". */
  error = "";
  /** @type {string[]} The parser's options that the error asks the user to set. */
  fileOptions = [];
  #label = "";
  #share = 0;
  #life = new AbortController();

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /**
   * Cancels what is under way and does `work`. If Python dies meanwhile, the work is begun once more.
   * @param {string} name
   * @param {(watch: Watch) => Promise<unknown>} work
   */
  async run(name, work) {
    this.cancel();
    const { signal } = this.#life;
    this.name = name;
    /** @type {Watch} */
    const watch = {
      wait: (promise) => promise.finally(() => signal.throwIfAborted()),
      report: (label, share) => {
        [this.#label, this.#share] = [label, share];
        this.lab.refresh();
      },
    };
    watch.report("", 0);
    if (this.lab.transport.state.stage === "failed") this.lab.transport.retry();
    let [message, fileOptions] = ["", []];
    try {
      await work(watch).catch((error) => (error?.code === "restarted" ? work(watch) : Promise.reject(error)));
    } catch (error) {
      message = error instanceof Error ? error.message : String(error);
      fileOptions = /** @type {any} */ (error)?.cause?.file_options ?? [];
    }
    if (signal.aborted) return;
    Object.assign(this, { name: "", error: message, fileOptions });
    this.lab.refresh();
  }

  cancel() {
    this.#life.abort();
    this.#life = new AbortController();
    Object.assign(this, { name: "", error: "", fileOptions: [] });
    this.lab.refresh();
  }

  /** @param {string} otherwise The words for work that has reported nothing yet. */
  progress(otherwise) {
    const python = this.lab.transport.state;
    const [label, share] =
      python.stage === "loading" ? [python.label, python.progress] : [this.#label || otherwise, this.#share];
    return html`<span class="working"><span class="muted">${label}…</span>${progress(label, share)}</span>`;
  }
}
