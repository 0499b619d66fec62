/** A question to Python that a panel asks on every frame, and that is put only when its subject has changed. */
/** @import {Lab} from "../shell/lab.js" */
import { sameItems } from "../plot/painter.js";

/** @template T */
export class Query {
  /** @type {T | null} The latest answer, which may be to an earlier question: see `current`. */
  value = null;
  /** Why the latest question has no answer. */
  error = "";
  /** Whether `value` answers the question last asked. */
  current = false;
  /** @type {unknown[] | null} */
  #answered = null;
  #busy = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /**
   * @param {unknown[]} key All that the answer depends on, compared by identity.
   * @param {() => Promise<T>} put
   */
  ask(key, put) {
    this.current = !!this.#answered && sameItems(key, this.#answered);
    if (!this.current && !this.#busy) this.#put(key, put);
    return this.value;
  }

  /**
   * @param {unknown[]} key
   * @param {() => Promise<T>} put
   */
  async #put(key, put) {
    this.#busy = true;
    try {
      Object.assign(this, { value: await put(), error: "" });
      this.#answered = key;
    } catch (error) {
      const { code, message } = /** @type {Error & {code?: string}} */ (error);
      Object.assign(this, code === "restarted" ? {} : { value: null, error: message });
      this.#answered = code === "restarted" ? null : key;
    }
    this.#busy = false;
    this.lab.refresh();
  }
}
