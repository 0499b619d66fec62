/** One bootstrap, as ranges of resamples. Python refits each range, and then sums them all up. */
/** @import {Sureness} from "../../generated/protocol.js" */
/** @import {Data, Session, Settings, Snapshot} from "../../state/types.js" */

/** @typedef {{first: number, count: number, progress: number, numbers?: Float64Array}} Range Done once it has `numbers`. */

const RANGE_SIZE = 10;

export class Resampling {
  /** @type {{found: Sureness, stability: Float64Array} | null} */
  result = null;
  /** @type {Range[]} */
  #ranges = [];
  /** These are counts, so the order in which the ranges add to them does not matter. */
  #stayed = new Float64Array();
  #unfinished = 0;
  #request;

  /**
   * @param {Data} data
   * @param {Settings} settings
   * @param {Snapshot} state
   * @param {number} resamples
   */
  constructor(data, settings, state, resamples) {
    this.data = data;
    this.settings = settings;
    this.#request = { state, resamples };
    for (let first = 0; first < resamples; first += RANGE_SIZE) {
      this.#ranges.push({ first, count: Math.min(RANGE_SIZE, resamples - first), progress: 0 });
    }
  }

  get pieces() {
    return this.#ranges.filter(({ numbers }) => !numbers);
  }

  get share() {
    return this.#ranges.reduce((sum, { progress }) => sum + progress, 0) / this.#ranges.length;
  }

  get needsSummary() {
    return !this.result && !this.pieces.length;
  }

  /**
   * @param {Session} session
   * @param {Range} range
   */
  async advance(session, range) {
    const args = { ...this.#request, first: range.first, count: range.count };
    const { reply, buffers } = await session.call("bootstrap.refit", this.data, this.settings, args);
    range.progress = Math.max(range.progress, reply.progress);
    if (!buffers.numbers || !buffers.stayed) return;
    range.numbers = buffers.numbers;
    this.#stayed = buffers.stayed.map((count, row) => count + (this.#stayed[row] ?? 0));
    this.#unfinished += reply.unfinished ?? 0;
  }

  /** @param {Session} session */
  async summarize(session) {
    const parts = this.#ranges.flatMap(({ numbers }) => (numbers ? [numbers] : []));
    const numbers = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
    let end = 0;
    for (const part of parts) {
      numbers.set(part, end);
      end += part.length;
    }
    const args = { ...this.#request, unfinished: this.#unfinished };
    const refits = { numbers, stayed: this.#stayed };
    const { reply, buffers } = await session.call("bootstrap.summarize", this.data, this.settings, args, refits);
    this.result = { found: reply.found, stability: buffers.stability };
  }
}
