/** The worker's side of the conversation: start once, then answer calls. */
/** @import {Buffers} from "../state/types.js" */

import { EngineError, failures } from "./errors.js";
import { signalLiveness } from "./liveness.js";
import { transferList } from "./messages.js";

/**
 * @typedef {import("./connection.js").Answer} Answer
 *
 * @typedef {object} Service
 * @property {(request: string, buffers: Buffers) => Answer | Promise<Answer>} call
 *   An EngineError from it fails that call alone; any other exception is the end of the worker.
 * @property {() => number} heapBytes
 *
 * @typedef {(progress: number, label: string, downloading?: boolean) => void} Report
 */

/** @param {import("./messages.js").FromWorker} message @param {Transferable[]} [transfer] */
const post = (message, transfer) => postMessage(message, { transfer });

/** @param {EngineError} error */
const plain = ({ code, message, cause }) => ({ code, message, cause: cause ? String(cause) : undefined });

/** @param {(assets: import("./assets.js").Assets, report: Report) => Promise<Service>} start */
export function serve(start) {
  /** @type {Service} */
  let service;

  /** @param {MessageEvent<import("./messages.js").ToWorker>} event */
  self.onmessage = async ({ data }) => {
    try {
      if (data.type === "call") return await answer(service, data);
      signalLiveness(data.assets.scripts.heartbeat.url).then(
        (liveness) => post({ type: "liveness", liveness }, liveness.port && [liveness.port]),
        // With neither locks nor nested workers Python still runs; only its silent death would go unnoticed.
        () => {},
      );
      service = await start(data.assets, (progress, label, downloading = false) =>
        post({ type: "progress", progress, label, downloading }),
      );
      post({ type: "ready", heapBytes: service.heapBytes() });
    } catch (error) {
      post({ type: "fatal", failure: plain(error instanceof EngineError ? error : failures.boot(error)) });
    }
  };
}

/** @param {Service} service @param {{id: number, request: string, buffers: Buffers}} call */
async function answer(service, { id, request, buffers }) {
  try {
    const result = await service.call(request, buffers);
    post({ type: "reply", id, ...result, heapBytes: service.heapBytes() }, transferList(result.buffers));
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    post({ type: "error", id, failure: plain(error), heapBytes: service.heapBytes() });
  }
}
