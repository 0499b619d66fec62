/** A session whose steps and responsibilities are those of the user's code. The library works out all else from them. */
/** @import {Advance, AdvanceRequest, Frame, FrameRequest, Ops, SessionRequest} from "../generated/protocol.js" */
/** @import {Driver, Session, Snapshot} from "../state/types.js" */
/** @import {Answer, ArgsOf, Binary, Json, SessionOp} from "./ops.js" */
/** @import {CodePython, Figure} from "./code-python.js" */

import { familyOf, startOf } from "../state/families.js";
import { Refusal } from "../state/limits.js";
import { isChain } from "../state/settings.js";
import { stopped } from "./code-python.js";
import { CodeFault, readAdvance, readColours, readReported } from "./code-replies.js";

/**
 * @typedef {object} Listener
 * @property {(remarks: string[]) => void} onSteps
 * @property {(fault: CodeFault) => void} onFault
 * @property {() => void} onStop
 */

export class CodeDriver {
  #python;
  #library;
  #listener;
  #released = false;
  /** @type {Promise<void> | null} While the code is still being loaded, the end of that. */
  starting = null;

  /**
   * @param {CodePython} python
   * @param {Session} library
   * @param {Pick<Driver, "drawsStarts" | "saved">} code `drawsStarts` says whether it has an `initialize`.
   * @param {Listener} listener
   */
  constructor(python, library, { drawsStarts, saved }, listener) {
    this.#python = python;
    this.#library = library;
    this.#listener = listener;
    this.drawsStarts = drawsStarts;
    this.saved = saved;
  }

  get slow() {
    return this.#python.slow;
  }

  stop() {
    this.#listener.onStop();
  }

  /** After this it runs nothing. */
  release() {
    this.#released = true;
  }

  /** @type {Session["call"]} */
  async call(op, data, settings, args, buffers) {
    /** @type {[Figure, any]} */
    const [figure, request] = [{ data, settings }, args];
    try {
      /** @type {Promise<any>} */
      let answer;
      if (op === "run.advance") answer = this.#advance(figure, request);
      else if (op === "run.frame") answer = this.#frame(figure, request);
      else answer = this.#askLibrary(op, figure, request, [request.state, request.previous], buffers);
      return await answer;
    } catch (error) {
      if (!(error instanceof CodeFault)) throw error;
      this.#listener.onFault(error);
      throw new Refusal(error.line ? `Your code failed at line ${error.line}.` : error.message);
    }
  }

  get #running() {
    if (this.#released) throw stopped();
    return this.#python;
  }

  /**
   * The library answers, but with the responsibilities that the user's E-step gives to these iterations.
   * @template {SessionOp} Op
   * @param {Op} op
   * @param {Figure} figure
   * @param {ArgsOf<Ops[Op][0]>} args
   * @param {(Snapshot | null | undefined)[]} iterations
   * @param {object} [buffers]
   * @returns {Promise<Answer<Ops[Op][1]>>}
   */
  async #askLibrary(op, figure, args, iterations, buffers) {
    const { data, settings } = figure;
    const [states, size] = [iterations.filter((state) => !!state), settings.k * data.n];
    const reported = new Float64Array(states.length * size);
    for (const [i, state] of states.entries()) {
      reported.set(readReported(await this.#running.call("responsibilities", { state }, figure), size), i * size);
    }
    /** @type {[Partial<Json<SessionRequest>>, Binary<SessionRequest>]} */
    const [json, binary] = [{ reported_iterations: states.map(({ iteration }) => iteration) }, { reported }];
    /** @type {[any, any]} */
    const request = [
      { ...args, ...json },
      { ...buffers, ...binary },
    ];
    return this.#library.call(op, data, settings, ...request);
  }

  /**
   * @param {Figure} figure
   * @param {ArgsOf<AdvanceRequest>} args
   * @returns {Promise<Answer<Advance>>}
   */
  async #advance(figure, { start, resume, steps, ms, frame }) {
    const { data, settings } = figure;
    const links = isChain(settings) ? ["initial", "transitions"] : [];
    const whole = ["weights", ...links, ...Object.keys(familyOf(settings).parameters)].every(
      (name) => name in (start ?? {}),
    );
    if (!resume && (start ? !whole : !this.drawsStarts)) {
      ({ start } = (await this.#library.call("run.advance", data, settings, { start, steps: 0 })).reply);
    }
    const answer = await this.#running.call("advance", { start, resume, steps, ms }, figure);
    const { begun, states, remarks } = readAdvance(answer.reply, figure, { resume, steps });
    this.#listener.onSteps(remarks);
    const reply = { begun, states, start: begun && startOf(begun) };
    const last = states.at(-1) ?? begun;
    if (!frame || !(frame.always || states.length === steps || last?.status !== "running")) {
      return { reply, buffers: {} };
    }
    const drawn = await this.#frame(figure, { summarize: last, colour: last, of_points: true, ...frame });
    return { reply: { ...reply, ...drawn.reply }, buffers: drawn.buffers };
  }

  /**
   * @param {Figure} figure
   * @param {ArgsOf<FrameRequest>} args
   * @returns {Promise<Answer<Frame>>}
   */
  async #frame(figure, { summarize, colour, of_points = false, viewport = null }) {
    const { data, settings } = figure;
    // In a chain a place has no posterior of its own, so there is no field.
    const field = isChain(settings) ? null : viewport;
    const wanted = colour && (of_points || field) && { state: colour, of_points, viewport: field };
    const [summarized, answer] = await Promise.all([
      summarize && this.#askLibrary("run.frame", figure, { summarize }, [summarize]),
      wanted && this.#running.call("colour", wanted, figure),
    ]);
    const summary = summarized?.reply.summary;
    const colours = wanted && answer ? readColours(answer, data, settings.k, wanted) : { reply: {}, buffers: {} };
    return { reply: { ...colours.reply, summary }, buffers: colours.buffers };
  }
}
