/** Long work in Python that a figure follows. It is asked for a slice at a time, and each slice may bring a better value. */
/** @import {Lab} from "../../shell/lab.js" */
import { sameItems } from "../../plot/painter.js";

/**
 * @template T
 * @typedef {() => Promise<{done: boolean, value?: T | null}>} Slice
 */

/** @template T */
export class Feed {
  /** @type {T | null} The latest value, which may be for an earlier key. */
  value = null;
  error = "";
  /** @type {{key: unknown[], slice: Slice<T>, done: boolean} | null} */
  #wanted = null;
  #paused = false;
  #busy = false;

  /** @param {Pick<Lab, "refresh">} lab */
  constructor(lab) {
    this.lab = lab;
  }

  get working() {
    return !this.#paused && this.#wanted?.done === false;
  }

  /**
   * Called for every frame.
   * @param {unknown[]} key All that the work depends on, compared by identity.
   * @param {Slice<T>} slice
   */
  follow(key, slice) {
    if (!this.#wanted || !sameItems(key, this.#wanted.key)) this.#wanted = { key, slice, done: false };
    this.#paused = false;
    if (!this.#busy) this.#run();
  }

  /** Stops asking until the next `follow`. */
  pause() {
    this.#paused = true;
  }

  async #run() {
    this.#busy = true;
    while (this.#wanted && this.working) {
      const wanted = this.#wanted;
      try {
        const { done, value } = await wanted.slice();
        wanted.done = done;
        if (value) Object.assign(this, { value, error: "" });
        if (value || done) this.lab.refresh();
      } catch (error) {
        const { code, message } = /** @type {Error & {code?: string}} */ (error);
        if (code === "restarted") continue;
        wanted.done = true;
        Object.assign(this, { value: null, error: message });
        this.lab.refresh();
      }
    }
    this.#busy = false;
  }
}
