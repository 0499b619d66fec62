/** One likelihood-ratio test of k against k + 1, with its answer so far. */
/** @import {RatioAnswer} from "../../generated/protocol.js" */
/** @import {Session} from "../../transport/session.js" */
/** @import {Data, Settings} from "../../state/types.js" */

import { runSeconds, settingsKey } from "../../kit/studies/inputs.js";
import { changed } from "../../state/settings.js";
import { shortage } from "../../state/shortage.js";
import { SEED } from "./k-search.js";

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
  #progress = 0;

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
    if (this.#done > replicates) this.known.delete(k);
  }

  get answer() {
    return this.known.get(this.k);
  }

  get begun() {
    return !!this.answer;
  }

  get unfinished() {
    return this.#done < this.replicates;
  }

  get share() {
    return Math.max(this.#progress, this.#done / this.replicates);
  }

  get seconds() {
    const each = SEARCH_SECONDS * (2 * this.k + 1) + 4 * runSeconds(this.data, this.settings);
    return (this.replicates - this.#done) * each;
  }

  get #done() {
    return this.answer ? this.answer.gains.length + this.answer.failed : 0;
  }

  /** @param {Session} session */
  async advance(session) {
    const { replicates } = this;
    const { gains = [], failed = 0 } = this.answer ?? {};
    const { reply } = await session.call("ratio.run", this.data, this.settings, { replicates, gains, failed });
    this.#progress = Math.max(this.#progress, reply.progress);
    if (reply.answer) this.known.set(this.k, reply.answer);
  }
}
