/** The bridge in the worker for the user's code. It answers for the families that the user has run there. */
/** @import {CodePython} from "./code-python.js" */
/** @import {Settings} from "../state/types.js" */
/** @import {Ask} from "./router.js" */
import { declareOwn } from "../state/declaration.js";
import { familyName } from "../state/families.js";
import { isOwn, OWN } from "../state/own-family.js";
import { CodeFault } from "./code-replies.js";
import { EngineError } from "./errors.js";
import { readBridgeReply } from "./family-replies.js";
import { notRunning } from "./router.js";

/** These are about the points alone, so they are served even while the code is not running. */
const WITHOUT_FAMILY = ["exports.points", "exports.cancel"];

/** @type {(op: string, args: any) => string} Why the code may not answer. It writes no file that could itself run. */
function refusalOf(op, { form }) {
  if (op.startsWith("exports.script"))
    return "A family of your own has no script. Copy its class from the Code tab, and give it to em_core.fit as family.";
  return form === "html" ? "With a family of your own, the profiles can be saved only as CSV." : "";
}

export class FamilyServer {
  /** @type {Set<string>} The names of the families that it serves. */
  #names = new Set();
  /** @type {Map<number, number>} The rows of the table that the worker has in each slot. */
  #rows = new Map();
  /** @type {Map<string, CodeFault>} By family, until it next begins a run. */
  faults = new Map();
  #python;
  #shared;
  #onFault;

  /**
   * @param {CodePython} python
   * @param {{call: Ask}} shared
   * @param {(fault: CodeFault, family: string) => void} onFault
   */
  constructor(python, shared, onFault) {
    this.#python = python;
    this.#shared = shared;
    this.#onFault = onFault;
  }

  /** @param {unknown} name */
  serves(name) {
    return this.#names.has(String(name));
  }

  /** @param {Settings} settings Whether their family is waiting or has failed, which the Code tab's scripts then say. */
  explains(settings) {
    const name = familyName(settings);
    return isOwn(name) && (!this.serves(name) || this.faults.has(name));
  }

  get serving() {
    return this.#names.size > 0;
  }

  /** After this it runs nothing, until the next `load`. */
  forget() {
    this.#names.clear();
  }

  /** @param {string} source Runs it, and returns the name of its family. */
  async load(source) {
    const { name, declaration } = (await this.#python.call("load_family", { source })).reply;
    try {
      if (!isOwn(name) || name === OWN) throw new RangeError();
      declareOwn(name, declaration);
    } catch {
      throw new CodeFault("The page cannot show this family. Give it and its parameters short, plain names.");
    }
    this.#names.add(name);
    this.faults.delete(name);
    return name;
  }

  /** @type {Ask} */
  async call(op, args, buffers = {}) {
    const { settings, slot, table } = args;
    if (WITHOUT_FAMILY.includes(op))
      return this.#shared.call(op, { ...args, settings: { ...settings, family: undefined } }, buffers);
    if (refusalOf(op, args)) throw new EngineError("input", refusalOf(op, args));
    if (!this.serves(settings.family)) throw notRunning();
    if (buffers.points) this.#rows.set(slot, buffers.points.length / table.columns.length);
    try {
      // Each iteration comes whole, so that each can be checked.
      const answer = await this.#python.relay(op, { ...args, compact: undefined }, buffers);
      if (op === "run.advance" && answer.reply.begun) this.faults.delete(settings.family);
      return readBridgeReply(answer, op, args, this.#rows.get(slot) ?? 0);
    } catch (error) {
      if (!(error instanceof CodeFault)) throw error;
      this.faults.set(settings.family, error);
      this.#onFault(error, settings.family);
      throw new EngineError("input", error.line ? `Your code failed at line ${error.line}.` : error.message);
    }
  }

  /** @param {number} slot */
  release(slot) {
    if (this.#rows.delete(slot) && this.#python.alive) this.#python.relay("session.release", { slot }).catch(() => {});
  }
}
