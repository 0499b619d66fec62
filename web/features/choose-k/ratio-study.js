/** One likelihood-ratio test of k against k + 1, with its answer so far. */
/** @import {Observed, RatioAnswer} from "../../generated/protocol.js" */
/** @import {Data, Session, Settings} from "../../state/types.js" */

import { runSeconds, settingsKey } from "../../kit/studies/inputs.js";
import { changed } from "../../state/settings.js";
import { shortage } from "../../state/shortage.js";
import { SEED } from "./k-search.js";

/**
 * @typedef {object} Tables What has been fitted for one k.
 * @property {Observed} [observed]
 * @property {Map<number, number | null>} gains By replicate. Null if it failed.
 * @property {{done: number, replicates: number}} [answered] What the latest answer is of.
 *
 * @typedef {"observed" | number} Piece The data, or a replicate.
 */

/** A guess at what the search takes for each component of a small table. */
const SEARCH_SECONDS = 0.25;

/** @param {Settings} settings Returns all that a test depends on, apart from k. */
export const testKey = (settings) => settingsKey({ ...settings, start: "auto" }, ["k", "seed", "start", "restarts"]);

export class RatioStudy {
  /** @type {Map<number, RatioAnswer>} By k, for the same points and model. */
  known;
  /** @type {Data} */
  data;
  /** @type {Settings} */
  settings;
  /** @type {Map<number, Tables>} By k, for the same points and model. */
  #tablesByK;
  /** @type {Tables} */
  #tables;
  /** @type {Map<Piece, number>} How far each piece has got. */
  #progress = new Map();

  /**
   * @param {Data} data
   * @param {Settings} settings
   * @param {number} k
   * @param {number} replicates
   * @param {RatioStudy | null} previous
   */
  constructor(data, settings, k, replicates, previous) {
    this.data = data;
    this.k = k;
    this.replicates = replicates;
    this.settings = changed(settings, { k, start: "auto", seed: SEED, restarts: undefined });
    this.possible = !shortage(data, { ...settings, k: k + 1 });
    const same = previous?.data === data && testKey(previous.settings) === testKey(settings);
    this.related = same;
    this.known = same ? previous.known : new Map();
    this.#tablesByK = same ? previous.#tablesByK : new Map();
    this.#tables = this.#tablesByK.get(k) ?? { gains: new Map() };
    this.#tablesByK.set(k, this.#tables);
    if ((this.#tables.answered?.done ?? 0) > replicates) this.known.delete(k);
  }

  get answer() {
    return this.known.get(this.k);
  }

  get begun() {
    return !!this.answer;
  }

  get unfinished() {
    return this.pieces.length > 0 || this.needsSummary;
  }

  get share() {
    const left = this.pieces.map((piece) => 1 - (this.#progress.get(piece) ?? 0));
    return 1 - left.reduce((sum, share) => sum + share, 0) / (this.replicates + 1);
  }

  get seconds() {
    const each = SEARCH_SECONDS * (2 * this.k + 1) + 4 * runSeconds(this.data, this.settings);
    return this.pieces.length * each;
  }

  /** @returns {Piece[]} */
  get pieces() {
    const { observed, gains } = this.#tables;
    const left = Array.from({ length: this.replicates }, (_, number) => number).filter((number) => !gains.has(number));
    return observed ? left : ["observed", ...left];
  }

  /**
   * @param {Session} session
   * @param {Piece} piece
   */
  async advance(session, piece) {
    const { data, settings } = this;
    let progress;
    if (piece === "observed") {
      const { reply } = await session.call("ratio.observe", data, settings, {});
      this.#tables.observed ??= reply.observed;
      progress = reply.progress;
    } else {
      const { reply } = await session.call("ratio.replicate", data, settings, { replicate: piece });
      if (reply.done) this.#tables.gains.set(piece, reply.gain);
      progress = reply.progress;
    }
    this.#progress.set(piece, Math.max(this.#progress.get(piece) ?? 0, progress));
  }

  /** An answer is of the first so many replicates. Those that end soonest would be no fair sample. */
  get #leadingGains() {
    const { gains } = this.#tables;
    const leading = [];
    while (leading.length < this.replicates && gains.has(leading.length))
      leading.push(gains.get(leading.length) ?? null);
    return leading;
  }

  get needsSummary() {
    const { observed, answered } = this.#tables;
    if (!observed) return false;
    return !this.answer || answered?.replicates !== this.replicates || answered.done !== this.#leadingGains.length;
  }

  /** @param {Session} session */
  async summarize(session) {
    const { replicates } = this;
    const { observed } = this.#tables;
    if (!observed) return;
    const gains = this.#leadingGains;
    const { reply } = await session.call("ratio.answer", this.data, this.settings, { observed, replicates, gains });
    this.known.set(this.k, reply);
    this.#tables.answered = { done: gains.length, replicates };
  }
}
