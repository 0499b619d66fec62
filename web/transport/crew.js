/** The extra workers that a page starts for long studies: how many the device allows, and when they end. */
/** @import {Listener} from "./connection.js" */
/** @import {Caller} from "./transport.js" */

import { siteAssets } from "./assets.js";
import { Connection } from "./connection.js";
import { EngineError } from "./errors.js";
import { callBridge } from "./worker-engine.js";

/**
 * @typedef {{hardwareConcurrency?: number, deviceMemory?: number}} Device As `navigator` has it: memory is in GB.
 * @typedef {(listener: Listener) => Pick<Connection, "call" | "close">} Connect
 */

const IDLE_MS = 10_000;
/** Only Chromium tells of the device's memory, and it reports no more than about 8 GB. */
const ASSUMED_GB = 4;
const LOW_GB = 2;
/** The share of the device's memory that the extra workers may take together. */
const MEMORY_SHARE = 0.1;
/** A guess at one worker: Python with NumPy, and the copies that a study makes of the rows and responsibilities. */
const WORKER_BYTES = 120e6;
const BYTES_PER_CELL = 64;

/** @type {Connect} */
function connectWorker(listener) {
  const assets = siteAssets();
  return new Connection(assets.scripts.worker.url, assets, listener);
}

/** A Python like the main worker's, which is never replaced. It ends when it has had no request for a while. */
export class ExtraWorker {
  /** @type {{stage: "loading" | "ready" | "idle"}} */
  state = { stage: "loading" };
  #connection;
  #onEnd;
  #pendingCalls = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #idleTimer;

  /**
   * @param {Connect} connect
   * @param {(failed: boolean) => void} onEnd
   */
  constructor(connect, onEnd) {
    this.#onEnd = onEnd;
    this.#connection = connect({
      onProgress: () => {},
      onReady: () => {
        this.state = { stage: "ready" };
        this.#resetIdleTimer();
      },
      onEnd: () => this.end(true),
    });
  }

  get isUp() {
    return this.state.stage === "ready";
  }

  /** There is nothing to wait for: a worker is given work only once it is up. */
  async start() {}

  /** @type {Caller["call"]} */
  call = async (op, args, buffers) => {
    this.#pendingCalls++;
    this.#resetIdleTimer();
    try {
      return await callBridge(() => this.#connection, op, args, buffers);
    } finally {
      this.#pendingCalls--;
      this.#resetIdleTimer();
    }
  };

  /** @param {boolean} failed */
  end(failed) {
    this.state = { stage: "idle" };
    this.#resetIdleTimer();
    this.#connection.close(new EngineError("restarted", "This worker has ended."));
    this.#onEnd(failed);
  }

  #resetIdleTimer() {
    clearTimeout(this.#idleTimer);
    if (this.isUp && !this.#pendingCalls) this.#idleTimer = setTimeout(() => this.end(false), IDLE_MS);
  }
}

export class Crew {
  /** @type {Set<ExtraWorker>} Those that are up, and those that are starting. */
  #workers = new Set();
  /** A worker that fails most likely lacked memory, so its place is not filled again. */
  #failures = 0;
  #jobs = 0;
  #device;
  #connect;

  /**
   * @param {Device} device
   * @param {Connect} [connect]
   */
  constructor(device, connect = connectWorker) {
    this.#device = device;
    this.#connect = connect;
  }

  /** @param {number} cells The size of the work: rows times the sum of columns and components. */
  capacity(cells) {
    const { hardwareConcurrency = 1, deviceMemory = ASSUMED_GB } = this.#device;
    if (deviceMemory <= LOW_GB) return 0;
    const fitting = Math.floor((MEMORY_SHARE * deviceMemory * 1e9) / (WORKER_BYTES + BYTES_PER_CELL * cells));
    return Math.max(0, Math.min(hardwareConcurrency - 1, fitting) - this.#failures);
  }

  /** @param {number} cells Returns the workers that are up, as many as may hold work of this size. */
  available(cells) {
    return [...this.#workers].filter(({ isUp }) => isUp).slice(0, this.capacity(cells));
  }

  /** Starts workers until there are `count`, or as many as may hold work of this size. */
  grow(/** @type {number} */ count, /** @type {number} */ cells) {
    while (this.#workers.size < Math.min(count, this.capacity(cells))) {
      const worker = new ExtraWorker(this.#connect, (failed) => {
        if (this.#workers.delete(worker) && failed) this.#failures++;
      });
      this.#workers.add(worker);
    }
  }

  beginJob() {
    this.#jobs++;
  }

  /** With the last job, the workers that are still starting end too. */
  endJob() {
    this.#jobs--;
    if (this.#jobs) return;
    for (const worker of this.#workers) if (!worker.isUp) worker.end(false);
  }
}

/** The one crew that all figures on a page share. */
export const crew = new Crew(globalThis.navigator ?? {});
