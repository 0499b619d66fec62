/** The state of one figure, in three parts. It uses no DOM and computes no fit. */
/** @import {Session} from "./types.js" */
import { Doc } from "./document.js";
import { Run } from "./run.js";
import { Runner } from "./runner.js";
import { View } from "./view.js";

/** The types make all three parts read-only from outside, and hide the methods that only `Doc` may call. */
export class FigureState {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  /** @type {Run} */
  #run = new Run(this);
  /** @type {View} */
  #view = new View(this);
  /** @readonly @type {Readonly<Doc>} What the user made. Its own methods change it. */
  doc = new Doc(this.#run, this.#view, () => this.notify());
  /** @readonly @type {Readonly<Omit<Run, "publish" | `reset${string}`>>} What Python derived. The runner fills it in. */
  run = this.#run;
  /** @readonly @type {Readonly<Omit<View, `reset${string}`>>} How it is shown. Its own methods change it. */
  view = this.#view;
  /** @type {import("./cures.js").Attempts | null} The cures that were tried last. */
  attempts = null;

  /**
   * @param {Session} session
   * @param {(error: Error) => void} onError
   */
  createRunner(session, onError) {
    return new Runner(this, this.#run, session, onError);
  }

  /**
   * @param {() => void} listener Called after each change to any of the parts.
   * @param {AbortSignal} [signal]
   */
  subscribe(listener, signal) {
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  notify() {
    for (const listener of this.#listeners) listener();
  }
}
