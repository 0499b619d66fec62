/** The page's side of the worker for the user's code. It starts at the first call, and can be ended at any time. */
/** @import {CodeOps, SessionRequest} from "../generated/protocol.js" */
/** @import {Buffers, Data, Settings} from "../state/types.js" */
/** @import {Answer, ArgsOf, Exact} from "./ops.js" */
import { siteAssets, siteUrl } from "./assets.js";
import { readReply } from "./code-replies.js";
import { Connection } from "./connection.js";
import { EngineError, failures } from "./errors.js";
import { buffersOf } from "./session.js";

/** @typedef {{data: Data, settings: Settings}} Figure */

/** How long work that is no longer wanted may go on before its worker is ended. A new one takes seconds to start. */
const GRACE_MS = 300;
const SLOW_MS = 2500;

/** The runner takes this code to mean "ask again", which it then does of whoever drives the figure by now. */
export const stopped = () => new EngineError("restarted", "The code was stopped.");

/** Rejects unless this page can start a worker of opaque origin. It is asked before anything is downloaded. */
async function requireIsolation() {
  if (siteUrl.startsWith("file:")) throw failures.file();
  const origin = await new Promise((resolve) => {
    const probe = new Worker("data:text/javascript,postMessage(self.origin);close()", { type: "module" });
    probe.onmessage = ({ data }) => resolve(data);
    probe.onerror = () => resolve(null);
  }).catch(() => null);
  if (origin === "null") return;
  throw new EngineError(
    "csp",
    "The code was not run. It needs a worker that is cut off from this page, which the page's " +
      "Content-Security-Policy or this browser does not allow. The page's owner can add data: to worker-src.",
  );
}

export class CodePython {
  /** @type {{progress: number, label: string} | null} */
  loading = null;
  /** Whether an answer is long overdue. */
  slow = false;
  #listener;
  /** @type {{ready: Promise<Connection>, end: () => void} | null} */
  #worker = null;
  /** The table that the worker holds. */
  #sent = 0;
  /** @type {Set<(error: Error) => void>} Whoever still wants an answer. */
  #waiting = new Set();
  /** How many requests the worker has yet to answer, wanted or not. */
  #unanswered = 0;
  /** @type {Promise<unknown>} Settles when unwanted work has ended, one way or the other. */
  #idle = Promise.resolve();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #slowTimer;

  /** @param {{onChange: () => void, onOutput: (text: string) => void, onDeath: (error: Error) => void}} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /**
   * Rejects with a CodeFault if the user's code failed, and with the code "restarted" if it was stopped.
   * @template {keyof CodeOps} Op
   * @template {ArgsOf<CodeOps[Op][0]>} Args
   * @param {Op} op
   * @param {Exact<Args, CodeOps[Op][0]>} args
   * @param {Figure} [figure]
   * @returns {Promise<Answer<CodeOps[Op][1]>>} Not to be trusted: the user's code can forge it.
   */
  call(op, args, figure) {
    return this.#whenReady((connection) => this.#ask(connection, op, args, figure));
  }

  /**
   * Passes on a request for the bridge, which names its own table. It rejects as `call` does.
   * @param {string} op
   * @param {object} args
   * @param {Buffers} [buffers]
   */
  relay(op, args, buffers = {}) {
    return this.#whenReady((connection) => this.#send(connection, { ...args, op }, buffers));
  }

  /**
   * @param {(connection: Connection) => Promise<any>} ask
   * @returns {Promise<any>}
   */
  #whenReady(ask) {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.#idle
        .then(() => (this.#waiting.has(reject) ? this.#start() : Promise.reject(stopped())))
        .then((connection) => (this.#waiting.has(reject) ? ask(connection) : Promise.reject(stopped())))
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  get alive() {
    return this.#worker !== null;
  }

  /** Gives up all calls at once. A worker that does not then fall idle is ended. */
  halt() {
    for (const reject of this.#waiting) reject(stopped());
    this.#waiting.clear();
    const worker = this.#worker;
    if (!this.#unanswered) return;
    this.#idle = new Promise((resolve) => setTimeout(resolve, GRACE_MS)).then(() => {
      if (this.#unanswered && worker === this.#worker) this.#end();
    });
  }

  /** Ends the worker now, and with it all that the code has left behind. */
  close() {
    this.#end();
    this.halt();
  }

  #end() {
    this.#worker?.end();
    this.#worker = null;
    this.#sent = 0;
    this.loading = null;
    this.#count(-this.#unanswered);
  }

  /** @param {number} change */
  #count(change) {
    this.#unanswered += change;
    if (change > 0 && this.#unanswered > 1) return;
    clearTimeout(this.#slowTimer);
    const tell = (/** @type {boolean} */ slow) => {
      this.slow = slow;
      this.#listener.onChange();
    };
    if (this.#unanswered) this.#slowTimer = setTimeout(() => tell(true), SLOW_MS);
    tell(false);
  }

  /**
   * @param {Connection} connection
   * @param {string} op
   * @param {object} args
   * @param {Figure} [figure]
   */
  #ask(connection, op, args, figure) {
    const data = figure?.data;
    /** @type {SessionRequest | undefined} */
    const session = data && {
      slot: 0,
      table: {
        id: data.id,
        columns: data.columns,
        label_names: data.knownNames,
        ...(data.levels && { levels: data.levels }),
      },
      settings: figure.settings,
    };
    const rows = Object.entries(data && data.id !== this.#sent ? buffersOf(data) : {});
    /** @type {Buffers} */
    const buffers = Object.fromEntries(rows.map(([name, it]) => [name, it.slice()]));
    this.#sent = data?.id ?? this.#sent;
    return this.#send(connection, { ...args, ...session, op }, buffers);
  }

  /**
   * @param {Connection} connection
   * @param {object} request
   * @param {Buffers} buffers
   */
  async #send(connection, request, buffers) {
    const worker = this.#worker;
    this.#count(1);
    try {
      return readReply(await connection.call(JSON.stringify(request), buffers));
    } finally {
      if (worker === this.#worker) this.#count(-1);
    }
  }

  #start() {
    if (this.#worker) return this.#worker.ready;
    const life = new AbortController();
    const report = (/** @type {CodePython["loading"]} */ loading) => {
      this.loading = loading;
      this.#listener.onChange();
    };
    /** @type {Promise<Connection>} */
    const ready = requireIsolation().then(
      () =>
        new Promise((resolve, reject) => {
          life.signal.throwIfAborted();
          const assets = siteAssets();
          let up = false;
          const listener = {
            // Once it is up, the user's code could be the one that speaks.
            onProgress: (/** @type {number} */ progress, /** @type {string} */ label) =>
              up || report({ progress, label }),
            onReady: () => {
              up = true;
              report(null);
              resolve(connection);
            },
            onOutput: this.#listener.onOutput,
            onEnd: (/** @type {Error} */ error) => (up ? this.#died() : reject(error)),
          };
          const connection = new Connection(assets.scripts.code.url, assets, listener, "data:");
          life.signal.addEventListener("abort", () => connection.close(stopped()));
        }),
    );
    this.#worker = { ready, end: () => life.abort(stopped()) };
    ready.catch(() => life.signal.aborted || this.#end());
    report({ progress: 0, label: "Downloading Python" });
    return ready;
  }

  #died() {
    this.close();
    this.#listener.onDeath(
      new Error("Python ended in the middle of the code. It may have run out of memory or stack."),
    );
  }
}
