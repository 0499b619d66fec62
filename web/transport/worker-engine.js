/** The transport to the one worker that all figures on a page share. Importing this fetches nothing. */
/** @import {TransportState} from "./transport.js" */

import { siteAssets, siteUrl } from "./assets.js";
import { Connection } from "./connection.js";
import { EngineError, failures } from "./errors.js";
import { transferList } from "./messages.js";

/** A worker that dies is replaced, unless that has happened this often within this time. */
const MAX_RESTARTS = 5;
const RESTART_WINDOW_MS = 10 * 60_000;

class Engine {
  /** Replaced, never changed. @type {TransportState} */
  state = { stage: "idle", progress: 0, label: "", error: null };

  /** How many workers have come up. When it changes, all that the last one held is gone. */
  generation = 0;

  #changes = new EventTarget();
  /** @type {Promise<Connection> | undefined} */
  #ready;
  /** @type {Connection | undefined} */
  #connection;
  /** When the recent deaths were. @type {number[]} */
  #deaths = [];

  /** Resolves when Python is up. After a failure it keeps rejecting, until `retry`. */
  async start() {
    await this.#connect();
  }

  /** After a failure, try afresh. At any other time, the same as `start`. */
  retry() {
    if (this.state.stage === "failed") {
      this.#ready = undefined;
      this.#deaths = [];
    }
    const started = this.start();
    // A Retry button need not catch: the failure reaches it through `state`.
    started.catch(() => {});
    return started;
  }

  /**
   * Call `listener` after each change of `state`.
   * @param {(state: TransportState) => void} listener
   * @param {AbortSignal} [signal] Unsubscribes.
   */
  subscribe(listener, signal) {
    this.#changes.addEventListener("change", () => listener(this.state), { signal });
  }

  /**
   * Ask the bridge for something, starting Python if need be. Calls are answered in the order they were made, but one
   * that has to wait for a part of Python lets later ones pass.
   *
   * Rejects with an EngineError. Its code is "input" if the bridge refused (`cause` is the reply's whole error),
   * "internal" if Python raised (`cause` is the traceback), "restarted" if the worker died before it answered,
   * or that of a failure to load Python or a part of it.
   *
   * The buffers are transferred at once: the caller's arrays are left empty.
   * @param {string} op
   * @param {object} [args]
   * @param {any} [buffers]
   * @returns {Promise<{reply: any, buffers: any}>}
   */
  call(op, args, buffers) {
    return callBridge(() => this.#connect(), op, args, buffers);
  }

  /** The size of Python's WebAssembly memory after the latest call, or 0 if Python is not up. */
  heapBytes() {
    return this.state.stage === "ready" ? (this.#connection?.heapBytes ?? 0) : 0;
  }

  #connect() {
    return this.#ready ?? this.#launch("Downloading Python", missingRequirement());
  }

  /** @param {string} label @param {EngineError | null} obstacle A reason not even to try. */
  #launch(label, obstacle) {
    /** @type {Promise<Connection>} */
    const ready = obstacle ? Promise.reject(obstacle) : this.#open();
    // Listeners may call back in, so the promise is in place before they hear of anything.
    this.#ready = ready;
    ready.catch((error) => this.#set({ stage: "failed", progress: 0, label: "Python is not running", error }));
    this.#set({ stage: "loading", progress: 0, label, error: null });
    return ready;
  }

  /** @returns {Promise<Connection>} */
  #open() {
    return new Promise((resolve, reject) => {
      const assets = siteAssets();
      const connection = new Connection(assets.scripts.worker.url, assets, {
        onProgress: (progress, label) => {
          // The network delivers hundreds of chunks; a bar needs no more than one change a percent.
          if (label !== this.state.label || progress - this.state.progress >= 0.01) {
            this.#set({ stage: "loading", progress, label, error: null });
          }
        },
        onReady: () => {
          this.#connection = connection;
          this.generation += 1;
          resolve(connection);
          this.#set({ stage: "ready", progress: 1, label: "Ready", error: null });
        },
        onEnd: (error) => (this.#connection === connection ? this.#restart() : reject(error)),
      });
    });
  }

  #restart() {
    const now = performance.now();
    this.#deaths = [...this.#deaths.filter((time) => now - time < RESTART_WINDOW_MS), now];
    this.#launch("Restarting Python", this.#deaths.length > MAX_RESTARTS ? failures.crashed() : null);
  }

  /** @param {TransportState} state */
  #set(state) {
    this.state = state;
    this.#changes.dispatchEvent(new Event("change"));
  }
}

/**
 * `Engine.call`, for any worker.
 * @param {() => Pick<Connection, "call"> | Promise<Connection>} connect
 * @param {string} op
 * @param {object} [args]
 * @param {any} [buffers]
 * @returns {Promise<{reply: any, buffers: any}>}
 */
export async function callBridge(connect, op, args = {}, buffers = {}) {
  const request = JSON.stringify({ ...args, op });
  const taken = structuredClone(buffers, { transfer: transferList(buffers) });
  const answer = await (await connect()).call(request, taken);
  const reply = JSON.parse(answer.reply);
  if (reply?.error) throw new EngineError("input", reply.error.message, reply.error);
  return { reply, buffers: answer.buffers };
}

function missingRequirement() {
  if (siteUrl.startsWith("file:")) return failures.file();
  if (typeof WebAssembly === "undefined") return failures.unsupported("WebAssembly");
  if (typeof Worker === "undefined") return failures.unsupported("Web Workers");
  return null;
}

export const engine = new Engine();
