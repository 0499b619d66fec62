/** The page's side of one worker, from its start to its end. */
/** @import {Buffers} from "../state/types.js" */

import { refetch } from "../state/fetch-script.js";
import { Diagnoser } from "./diagnose.js";
import { EngineError, failures, STALL_SECONDS } from "./errors.js";
import { watchLiveness } from "./liveness.js";
import { transferList } from "./messages.js";
import { spawnWorker, workerScheme } from "./spawn.js";

/**
 * @typedef {{reply: string, buffers: Buffers}} Answer
 *
 * @typedef {object} Listener
 * @property {(progress: number, label: string) => void} onProgress
 * @property {() => void} onReady
 * @property {(text: string) => void} [onOutput]
 * @property {(error: EngineError) => void} onEnd The worker failed to start, or died. Nothing follows this.
 */

/** Whether the last start failed. The browser's cache may then hold a bad answer for one of the scripts. */
let startFailed = false;

/** @param {import("./messages.js").Failure} failure */
const revive = ({ code, message, cause }) => new EngineError(code, message, cause);

export class Connection {
  /** The size of the worker's WebAssembly memory when it last spoke. */
  heapBytes = 0;

  #life = new AbortController();
  #listener;
  #progress = 0;
  #isUp = false;
  /** @type {Worker | undefined} */
  #worker;
  /** Calls in flight. @type {Map<number, {resolve: (answer: Answer) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #stallTimer;

  /**
   * @param {string} url The worker's module, which calls `serve`.
   * @param {import("./assets.js").Assets} assets
   * @param {Listener} listener Never called before the constructor has returned.
   * @param {ReturnType<typeof workerScheme>} [scheme] "data:" gives the worker an opaque origin.
   */
  constructor(url, assets, listener, scheme = workerScheme(url)) {
    this.#listener = listener;
    this.#resetStallTimer(true);
    this.#start(url, assets, scheme).catch((error) =>
      this.#end(error instanceof EngineError ? error : failures.network(url)),
    );
  }

  /** @param {string} url @param {import("./assets.js").Assets} assets @param {ReturnType<typeof workerScheme>} scheme */
  async #start(url, assets, scheme) {
    const { signal } = this.#life;
    const diagnoser = new Diagnoser(signal);
    const explain = async () => this.#end(await whyNoWorker(url, scheme, diagnoser));
    if (startFailed) {
      await refetch([url, assets.scripts.pyodide.url, assets.scripts.heartbeat.url]);
      signal.throwIfAborted();
    }
    let reachable = { url, assets };
    if (scheme === "data:" && !workerScheme(url)) {
      const { inlineAssets } = await import("./inline-assets.js");
      const onProgress = (/** @type {number} */ fraction) =>
        this.#receive({ type: "progress", progress: fraction / 2, label: "Downloading Python", downloading: true });
      reachable = await inlineAssets(url, assets, onProgress, signal);
      signal.throwIfAborted();
    }
    try {
      this.#worker = spawnWorker(reachable.url, signal, scheme);
    } catch {
      return explain();
    }
    this.#worker.onmessage = ({ data }) => this.#receive(Object(data));
    this.#worker.onerror = (event) => {
      event.preventDefault();
      // A script that threw gives a message; one that never loaded gives none.
      if (event.message) this.#end(failures.boot(event.message));
      else explain();
    };
    this.#worker.postMessage({ type: "start", assets: reachable.assets });
  }

  /**
   * @param {string} request
   * @param {Buffers} buffers Transferred.
   * @returns {Promise<Answer>}
   */
  call(request, buffers) {
    return new Promise((resolve, reject) => {
      this.#life.signal.throwIfAborted();
      const id = ++this.#lastId;
      this.#worker?.postMessage({ type: "call", id, request, buffers }, transferList(buffers));
      this.#pending.set(id, { resolve, reject });
    });
  }

  /** End the worker. Calls in flight, and any made later, reject with `reason`. @param {Error} reason */
  close(reason) {
    this.#life.abort(reason);
    clearTimeout(this.#stallTimer);
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }

  /** @param {import("./messages.js").FromWorker} message */
  #receive(message) {
    if (this.#life.signal.aborted) return;
    if ("heapBytes" in message) this.heapBytes = message.heapBytes;
    switch (message.type) {
      case "reply":
        return this.#take(message.id)?.resolve(message);
      case "error":
        return this.#take(message.id)?.reject(revive(message.failure));
      case "progress":
        this.#resetStallTimer(message.downloading);
        // After the page has downloaded the files for it, the worker counts from nothing again.
        this.#progress = Math.max(this.#progress, message.progress);
        return this.#listener.onProgress(this.#progress, message.label);
      case "output":
        return this.#listener.onOutput?.(String(message.text));
      case "liveness":
        return watchLiveness(message.liveness, () => this.#end(failures.boot("its worker ended")), this.#life.signal);
      case "ready":
        clearTimeout(this.#stallTimer);
        this.#isUp = true;
        startFailed = false;
        return this.#listener.onReady();
      case "fatal":
        return this.#end(revive(message.failure));
    }
  }

  /** @param {number} id */
  #take(id) {
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    return call;
  }

  /** @param {boolean} downloading */
  #resetStallTimer(downloading) {
    const seconds = downloading ? STALL_SECONDS.downloading : STALL_SECONDS.starting;
    clearTimeout(this.#stallTimer);
    this.#stallTimer = setTimeout(() => this.#end(failures.stalled(seconds, downloading)), seconds * 1000);
  }

  /** @param {EngineError} error */
  #end(error) {
    if (this.#life.signal.aborted) return;
    startFailed = !this.#isUp;
    this.close(new EngineError("restarted", "Python stopped in the middle of this work.", error));
    this.#listener.onEnd(error);
  }
}

/** @param {string} url @param {string} scheme @param {Diagnoser} diagnoser */
async function whyNoWorker(url, scheme, diagnoser) {
  const refused = failures.workerPolicy(scheme || "blob:", url);
  if (await diagnoser.blocked(scheme || url, "worker-src")) return refused;
  const failure = await diagnoser.moduleFailure(url);
  // The page is not told when the policy blocks an import inside the worker, but with the file in order that is
  // all that is left. A worker started from the file itself has no such import: its request must have dropped.
  return failure ?? (scheme ? refused : failures.network(url));
}
