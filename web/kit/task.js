/** Work that a panel waits for. task-view.js shows its progress and its failure. */
/** @import {Sliced} from "../generated/protocol.js" */
/** @import {Lab} from "../shell/lab.js" */
import { sameItems } from "../plot/painter.js";

/**
 * @typedef {object} Watch What the work is handed.
 * @property {AbortSignal} signal Aborted when the work is stopped, or its arguments change.
 * @property {<V>(promise: Promise<V>) => Promise<V>} wait As `await`, but it throws if the work has been stopped.
 * @property {(label: string, share: number) => void} report
 * @property {<A extends {reply: Sliced}>(ask: () => Promise<A>, each?: (answer: A) => unknown) => Promise<A>} untilDone
 *   Asks for one slice after another, and returns the last answer. `each` is given every answer.
 */
/**
 * @template T
 * @typedef {(watch: Watch) => Promise<T | void>} Work It may also set the task's `value` on the way.
 */

/** Work that keeps killing the worker must not use up the restarts that every figure shares. */
const MOST_DEATHS = 3;

/** @template [T=unknown] */
export class Task {
  /** @type {"idle" | "working" | "done" | "failed"} */
  status = "idle";
  /** @type {T | null} The latest result. Unless the task is `done`, it may be for earlier arguments. */
  value = null;
  /** @type {(Error & {code?: string, cause?: any}) | null} Why the latest work failed. */
  error = null;
  /** What `run` has under way, or "". */
  name = "";
  label = "";
  share = 0;
  /** @type {unknown[] | null} */
  #args = null;
  /** @type {AbortController | null} Of the work whose outcome is still wanted. */
  #life = null;
  #inFlight = 0;
  #runAgain = () => {};

  /** @param {Pick<Lab, "refresh" | "adopt" | "transport" | "retry" | "onRetry">} lab */
  constructor(lab) {
    this.lab = lab;
  }

  get working() {
    return this.status === "working";
  }

  get done() {
    return this.status === "done";
  }

  /**
   * Keeps `value` up to date. Call it for every frame. Work for earlier arguments ends first, and its result is kept:
   * during Play every answer is late, and a late one is better than none.
   * @param {unknown[]} args All that the result depends on, compared by identity.
   * @param {Work<T>} work
   */
  follow(args, work) {
    if (this.#args && sameItems(args, this.#args)) return this.value;
    this.#life?.abort();
    this.#args = this.#inFlight ? null : args;
    if (this.#args) this.#perform(work);
    return this.value;
  }

  /**
   * Does what a button asked for, in place of any work under way.
   * @param {string} name
   * @param {Work<T>} work
   */
  run(name, work) {
    this.stop();
    this.name = name;
    this.#runAgain = () => this.run(name, work);
    if (this.lab.transport.state.stage === "failed") this.lab.retry();
    this.lab.refresh();
    return this.#perform(work);
  }

  /** Drops the work under way, or forgets a failure. The next `follow` begins again, unless the task was done. */
  stop() {
    if (this.working || this.error) this.lab.refresh();
    this.#life?.abort();
    this.#life = this.error = null;
    this.name = "";
    this.#runAgain = () => {};
    if (this.done) return;
    this.status = "idle";
    this.#args = null;
  }

  /** Stops, and lets go of the result and the arguments, which may hold a large table. */
  clear() {
    this.stop();
    this.status = "idle";
    this.value = this.#args = null;
  }

  retry() {
    this.lab.retry();
    this.#runAgain();
  }

  /** @param {Work<T>} work */
  async #perform(work) {
    const life = new AbortController();
    this.#life = life;
    this.#inFlight++;
    Object.assign(this, { status: "working", label: "", share: 0 });
    try {
      const value = await outliveDeaths(work, this.#watch(life));
      if (life === this.#life) this.#end("done", value === undefined ? this.value : value, null);
    } catch (thrown) {
      if (life === this.#life && thrown === life.signal.reason) this.#end("idle", this.value, this.error);
      else if (life === this.#life) this.#fail(thrown instanceof Error ? thrown : new Error(String(thrown)));
    }
    this.#inFlight--;
    this.lab.refresh();
  }

  /** @param {Error} error A Retry anywhere in the figure serves all the tasks that it follows. */
  #fail(error) {
    if (!this.name) this.lab.onRetry(() => this.error === error && this.stop());
    this.#end("failed", null, error);
  }

  /** @type {(status: Task["status"], value: T | null, error: Error | null) => void} */
  #end(status, value, error) {
    Object.assign(this, { status: this.#life?.signal.aborted ? "idle" : status, value, error, name: "" });
    this.#life = null;
  }

  /** @type {(life: AbortController) => Watch} */
  #watch(life) {
    const { signal } = life;
    /** @type {Watch} */
    const watch = {
      signal,
      wait: (promise) => promise.finally(() => life === this.#life || signal.throwIfAborted()),
      report: (label, share) => {
        if (!signal.aborted) Object.assign(this, { label, share });
        this.lab.refresh();
      },
      untilDone: async (ask, each) => {
        for (;;) {
          signal.throwIfAborted();
          const answer = await watch.wait(ask());
          await each?.(answer);
          if (answer.reply.done) return answer;
          watch.report(this.label, Math.max(this.share, answer.reply.progress ?? 0));
        }
      },
    };
    return watch;
  }
}

/**
 * Does the work, and begins it again if Python dies meanwhile.
 * @type {<T>(work: Work<T>, watch: Watch) => Promise<T | void>}
 */
async function outliveDeaths(work, watch) {
  for (let deaths = 0; deaths < MOST_DEATHS; deaths++) {
    try {
      return await work(watch);
    } catch (error) {
      if (Object(error).code !== "restarted") throw error;
      watch.signal.throwIfAborted();
    }
  }
  throw new Error("Python keeps stopping on this work. Try fewer rows.");
}
