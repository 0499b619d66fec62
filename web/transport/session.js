/** Requests about one table of points at a time. Python keeps the table, so it is sent only once. */
/** @import {SessionRequest} from "../generated/protocol.js" */
/** @import {Binary, SessionCall} from "./ops.js" */
/** @import {Caller} from "./transport.js" */

let lastSlot = 0;

/** @type {(data: import("../state/types.js").Data) => Binary<SessionRequest>} All that Python needs of the rows. */
export const buffersOf = (data) => ({
  points: data.values,
  ...(data.weights && { row_weights: data.weights }),
  ...(data.order && { sequence_starts: Int32Array.from(data.order.starts) }),
  ...(data.known && { row_labels: data.known }),
});

export class Session {
  #slot = ++lastSlot;
  /** The table that the worker was last sent. */
  #sent = 0;
  #transport;

  /** @param {Caller} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /** Null once Python is up; until then, a promise of that. */
  get starting() {
    return this.#transport.state.stage === "ready" ? null : this.#transport.start();
  }

  /**
   * Asks the bridge about some points, and sends them if the worker lacks them. The buffers are copied.
   * @type {SessionCall}
   */
  async call(op, data, settings, args, buffers) {
    /** @type {SessionRequest} */
    const session = {
      slot: this.#slot,
      table: {
        id: data.id,
        columns: data.columns,
        label_names: data.knownNames,
        sequence_column: data.order?.sequence_column,
      },
      settings,
    };
    const request = /** @type {any} */ ({ ...args, ...session });
    const ask = (/** @type {boolean} */ withPoints) => {
      /** @type {Binary<SessionRequest>} */
      const points = withPoints ? buffersOf(data) : {};
      const table = withPoints && data.levels ? { ...session.table, levels: data.levels } : session.table;
      this.#sent = data.id;
      const copies = Object.entries({ ...buffers, ...points }).map(([name, it]) => [name, it.slice()]);
      return this.#transport.call(op, { ...request, table }, Object.fromEntries(copies));
    };
    const answer = await ask(this.#sent !== data.id);
    return answer.reply.missing ? ask(true) : answer;
  }

  /** Frees what the worker holds. The session stays usable. */
  release() {
    // A worker that cannot be reached holds nothing.
    if (this.#sent) this.#transport.call("session.release", { slot: this.#slot }).catch(() => {});
    this.#sent = 0;
  }
}
