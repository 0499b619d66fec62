/** What a figure needs of a connection to Python. The shared worker is one; a channel or a recording can be another. */

/**
 * @typedef {object} TransportState
 * @property {"idle" | "loading" | "ready" | "failed"} stage
 * @property {number} progress From 0 to 1.
 * @property {string} label What is going on, in a few words.
 * @property {Error | null} error Why the stage is "failed".
 */

/**
 * @typedef {object} Transport
 * @property {TransportState} state
 * @property {(listener: (state: TransportState) => void, signal?: AbortSignal) => void} subscribe
 * @property {() => Promise<void>} start Resolves when the stage is "ready". After a failure it rejects, until `retry`.
 * @property {() => unknown} retry
 * @property {boolean} [hasOwnFamilies] Whether its Python is the user's, and holds the families that they wrote.
 * @property {import("./ops.js").Call} call
 *   Answers in order, but for a call that has to wait for a part of Python. It may empty the caller's buffers.
 *   It rejects with an error whose `code` is "input" if Python
 *   refused the request, or "restarted" if the request should be sent again.
 */

/** @typedef {Pick<Transport, "call" | "start"> & {state: Pick<TransportState, "stage">}} Caller What a session needs. */

export {};
