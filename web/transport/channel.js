/** The transport to a notebook's own Python, over a widget's messages. em_core/widget/channel.py is the other end. */
/** @import {TransportState} from "./transport.js" */

import { EngineError, lastLine } from "./errors.js";
import { partsOf } from "./parts.js";

/**
 * The part of anywidget's model that every host has.
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(event: string, listener: (...args: any[]) => void) => void} on
 * @property {(event: string, listener: (...args: any[]) => void) => void} off
 * @property {(content: object, callbacks?: undefined, buffers?: ArrayBuffer[]) => void} send
 *
 * @typedef {{id: number, reply?: string, buffers?: [string, keyof typeof ARRAYS][], traceback?: string}} Message
 */

const ARRAYS = { Uint8Array, Int32Array, Float32Array, Float64Array };

/** Requests are short, so a kernel that is silent for this long is doing something else. */
const PATIENCE_MS = 2000;
const LONGEST_WAIT_MS = 30_000;
/** Only Jupyter tells a widget of a restart. Elsewhere it cannot be told from a long cell. */
const WAITING = "Waiting for the kernel. It is busy, or it was restarted.";
const GONE =
  "The kernel was restarted or disconnected, so this lab has lost its Python. Run the cell that made it again.";

/** @type {(view: ArrayBufferView) => ArrayBuffer} A copy, since a part of a message may not be aligned. */
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice().buffer;

/** @type {(model: Model, event: string, listener: (...args: any[]) => void, signal: AbortSignal) => void} */
export function listen(model, event, listener, signal) {
  model.on(event, listener);
  signal.addEventListener("abort", () => model.off(event, listener));
}

export class Channel {
  hasOwnFamilies = true;
  /** @type {TransportState} */
  state = { stage: "idle", progress: 0, label: "", error: null };

  /** Several pages may talk to one kernel. Each adds a number of its own to those of its messages, slots and files. */
  #offset = crypto.getRandomValues(new Uint32Array(1))[0] * 2 ** 20;
  #lastId = this.#offset;
  /** @type {Map<number, {resolve: (answer: [Message, DataView[]]) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #changes = new EventTarget();
  #model;
  #signal;

  /**
   * @param {Model} model
   * @param {AbortSignal} signal Ends the listening.
   */
  constructor(model, signal) {
    this.#model = model;
    this.#signal = signal;
    listen(model, "msg:custom", (message, buffers) => this.#receive(message, buffers ?? []), signal);
    // Jupyter's event for a connection that was lost or is back. It does not say which, so Python is asked.
    const recheck = () => {
      this.#fail();
      this.#greet();
    };
    listen(model, "comm_live_update", recheck, signal);
  }

  /** @type {(listener: (state: TransportState) => void, signal?: AbortSignal) => void} */
  subscribe(listener, signal) {
    this.#changes.addEventListener("change", () => listener(this.state), { signal });
  }

  async start() {
    if (this.state.stage === "idle") {
      this.#set("loading", "Connecting to the kernel");
      this.#greet(true);
    }
    while (this.state.stage === "loading") await this.#nextChange();
    if (this.state.error) throw this.state.error;
  }

  retry() {
    if (this.state.stage === "failed") this.#greet();
  }

  /**
   * @param {string} op
   * @param {any} [args]
   * @param {any} [buffers]
   * @returns {Promise<{reply: any, buffers: any}>}
   */
  async call(op, args = {}, buffers = {}) {
    const own = ["slot", "file"].filter((name) => typeof args[name] === "number");
    const numbers = Object.fromEntries(own.map((name) => [name, args[name] + this.#offset]));
    const content = { request: JSON.stringify({ ...args, ...numbers, op }), buffers: Object.keys(buffers) };
    if (this.state.error) throw this.state.error;
    const [message, views] = await this.#ask(content, Object.values(buffers).map(bytesOf));
    const { traceback, buffers: kinds = [] } = message;
    if (traceback) throw new EngineError("internal", `Python failed: ${lastLine(traceback)}`, traceback);
    const reply = JSON.parse(message.reply ?? "");
    if (reply.error) throw new EngineError("input", reply.error.message, reply.error);
    const arrays = kinds.map(([name, kind], i) => [name, new ARRAYS[kind](bytesOf(views[i]))]);
    return { reply, buffers: Object.fromEntries(arrays) };
  }

  /**
   * Makes a call, and makes it again whenever it was lost on the way.
   * @type {Channel["call"]}
   */
  async callUntilAnswered(op, args, buffers) {
    while (true) {
      try {
        return await this.call(op, args, buffers);
      } catch (error) {
        const lost = error instanceof EngineError && ["restarted", "kernel"].includes(error.code);
        if (!lost) throw error;
      }
      while (this.state.stage !== "ready") await this.#nextChange();
    }
  }

  #nextChange() {
    return new Promise((resolve) => this.#changes.addEventListener("change", resolve, { once: true }));
  }

  /** Any answer makes the stage "ready". */
  #greet(first = false) {
    this.#ask({ first }, []).catch(() => {});
  }

  /**
   * @param {object} content
   * @param {ArrayBuffer[]} buffers
   * @returns {Promise<[Message, DataView[]]>}
   */
  #ask(content, buffers) {
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#lastId, { resolve, reject });
      if (this.#pending.size === 1) this.#watch();
      try {
        for (const [part, bytes] of partsOf({ ...content, id: this.#lastId }, buffers)) {
          this.#model.send(part, undefined, bytes);
        }
      } catch {
        this.#fail();
      }
    });
  }

  /**
   * @param {Message} message
   * @param {DataView[]} buffers
   */
  #receive(message, buffers) {
    // Every view of the widget hears every reply.
    if (!this.#pending.has(message.id)) return;
    for (const [id, { resolve, reject }] of this.#pending) {
      if (id > message.id) break;
      this.#pending.delete(id);
      // Replies come in order, so an earlier request was lost on the way.
      if (id < message.id) reject(new EngineError("restarted", "The request did not reach the kernel."));
      else resolve([message, buffers]);
    }
    if (this.state.stage !== "ready") this.#set("ready", "Ready");
    this.#watch();
  }

  /** A request is lost if the connection drops. So a silent kernel is asked, ever more rarely, whether it is there. */
  #watch(delay = PATIENCE_MS) {
    clearTimeout(this.#timer);
    if (!this.#pending.size || this.state.error) return;
    this.#timer = setTimeout(() => {
      if (this.#signal.aborted) return;
      this.#set("loading", WAITING);
      this.#greet();
      this.#watch(Math.min(2 * delay, LONGEST_WAIT_MS));
    }, delay);
  }

  #fail() {
    const error = new EngineError("kernel", GONE);
    this.#set("failed", "Python is not running", error);
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
    this.#watch();
  }

  /** @type {(stage: TransportState["stage"], label: string, error?: Error | null) => void} */
  #set(stage, label, error = null) {
    this.state = { stage, label, error, progress: Number(stage === "ready") };
    this.#changes.dispatchEvent(new Event("change"));
  }
}
