/** One figure's way to Python. Requests about a family of the user's own go to the Python that holds its code. */
/** @import {Settings} from "../state/types.js" */
/** @import {Transport} from "./transport.js" */
import { isOwn } from "../state/own-family.js";
import { inEffect } from "../state/settings.js";
import { EngineError } from "./errors.js";

/** @typedef {(op: string, args: any, buffers?: any) => Promise<any>} Ask */

/** The runner takes this code for no error, and a task offers Retry for it. */
export const notRunning = () =>
  new EngineError("waiting", "The family's code is not running. Press Run in the Code tab.");

export class Router {
  /**
   * @type {{call: Ask, release: (slot: number) => void, explains: (settings: Settings) => boolean} | null}
   * The worker for the user's code, once the Code tab's scripts are here.
   */
  own = null;

  /** @param {Transport} shared */
  constructor(shared) {
    this.shared = shared;
  }

  get state() {
    return this.shared.state;
  }

  /** @type {Transport["subscribe"]} */
  subscribe(listener, signal) {
    this.shared.subscribe(listener, signal);
  }

  start() {
    return this.shared.start();
  }

  retry() {
    return this.shared.retry();
  }

  /** @type {Transport["call"]} */
  call = /** @type {Ask} */ (op, args, buffers) => {
    const [{ settings }, shared] = [args ?? {}, /** @type {Transport & {call: Ask}} */ (this.shared)];
    if (op === "session.release") this.own?.release(args.slot);
    if (!isOwn(settings?.family) || shared.hasOwnFamilies) return shared.call(op, args, buffers);
    if (isOwn(inEffect("family", settings))) return this.own?.call(op, args, buffers) ?? Promise.reject(notRunning());
    return shared.call(op, { ...args, settings: { ...settings, family: undefined } }, buffers);
  };
}
