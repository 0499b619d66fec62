/** The messages between the page and a worker. */
/** @import {Buffers} from "../state/types.js" */

/**
 * @typedef {{code: string, message: string, cause?: string}} Failure
 *
 * @typedef {{type: "start", assets: import("./assets.js").Assets}
 *   | {type: "call", id: number, request: string, buffers: Buffers}} ToWorker
 *
 * @typedef {{type: "progress", progress: number, label: string, downloading: boolean}
 *   | {type: "liveness", liveness: import("./liveness.js").Liveness}
 *   | {type: "output", text: string}
 *   | {type: "ready", heapBytes: number}
 *   | {type: "reply", id: number, reply: string, buffers: Buffers, heapBytes: number}
 *   | {type: "error", id: number, failure: Failure, heapBytes: number}
 *   | {type: "fatal", failure: Failure}} FromWorker
 *   Each call gets one "reply" or "error". After "fatal" the worker is of no further use.
 */

/** The memory behind `buffers`, each block once, as `postMessage` wants it. @param {Buffers} buffers */
export function transferList(buffers) {
  return [...new Set(Object.values(buffers).map((array) => /** @type {ArrayBuffer} */ (array.buffer)))];
}
