/** The best fit for each k and covariance structure, and each criterion's winner among them. */
/** @import {Session} from "../../../transport/session.js" */
/** @import {Data, Settings} from "../../../state/types.js" */
import { shortage } from "../../../state/runner.js";
import { changed, isMixture } from "../../../state/settings.js";
import { runSeconds, settingsKey } from "../studies/inputs.js";

/**
 * @typedef {"variance_explained" | "bic" | "aic" | "icl" | "evidence" | "used" | "silhouette" | "ari"} Measure
 * @typedef {import("../../../generated/protocol.js").CandidateRow} Row
 *
 * @typedef {{k: number, covariance: string, row?: Row, refusal?: string}} Candidate
 */

export const SEED = 0;
/** The search's own effort is bounded; beyond it, large data cost about this many whole runs. */
const [SEARCH_SECONDS, RUNS] = [0.4, 2];

/** @param {Settings} settings All that the search's fits depend on, apart from k and the structure. */
export const modelKey = (settings) =>
  settingsKey({ ...settings, start: "auto" }, ["k", "covariance", "seed", "start", "restarts"]);

export class KSearch {
  /** @type {Data} */
  data;
  /** @type {Settings} */
  settings;
  /** @type {Record<string, Row>} The winner by each criterion. */
  best = {};
  /** Python's note, if the winner had no sound rival. */
  byDefault = "";
  #ranked = false;
  /** How far the fit that is under way has got. */
  #progress = 0;
  /** @type {Map<string, Candidate>} Those of earlier sweeps of the same model too. */
  #known;

  /**
   * @param {Data} data
   * @param {Settings} settings
   * @param {number[]} ks
   * @param {string[]} structures
   * @param {KSearch | null} previous
   */
  constructor(data, settings, ks, structures, previous) {
    this.data = data;
    this.settings = settings;
    this.ks = ks;
    this.structures = structures;
    this.possible = !shortage(data, { ...settings, k: 1 });
    const same = previous?.data === data && modelKey(previous.settings) === modelKey(settings);
    this.related = same;
    this.#known = same ? previous.#known : new Map();
    this.candidates = ks.flatMap((k) =>
      structures.map((covariance) => {
        const name = `${k} ${isMixture(settings) ? covariance : ""}`;
        const candidate = this.#known.get(name) ?? { k, covariance };
        this.#known.set(name, candidate);
        return candidate;
      }),
    );
    // Winners among other rows would be wrong, but those among the very same rows hold.
    if (same && String(previous.rows.map(nameOf)) === String(this.rows.map(nameOf))) this.best = previous.best;
  }

  get rows() {
    return this.candidates.flatMap(({ row }) => row ?? []);
  }

  get begun() {
    return this.#left.length < this.candidates.length;
  }

  get unfinished() {
    return !this.#ranked || this.#left.length > 0;
  }

  get complete() {
    return !this.#left.length;
  }

  get share() {
    return 1 - Math.max(0, this.#left.length - this.#progress) / this.candidates.length;
  }

  get seconds() {
    const searching = isMixture(this.settings) ? SEARCH_SECONDS : 0;
    const cost = (/** @type {Candidate} */ { k, covariance }) =>
      searching * k + RUNS * runSeconds(this.data, { ...this.settings, k, covariance });
    return this.#left.reduce((sum, candidate) => sum + cost(candidate), 0);
  }

  get #left() {
    return this.candidates.filter(({ row, refusal }) => !row && !refusal);
  }

  /** @param {Session} session */
  async advance(session) {
    const [candidate] = this.#left;
    if (candidate) await this.#fit(session, candidate);
    if (this.#ranked) return;
    const { rows } = this;
    const scores = rows.map(({ start, fit, ...row }) => row);
    const { reply } = await session.call("selection.winners", this.data, this.settings, { rows: scores });
    this.best = Object.fromEntries(Object.entries(reply.best).map(([name, index]) => [name, rows[index]]));
    this.byDefault = reply.by_default;
    this.#ranked = true;
  }

  /**
   * @param {Session} session
   * @param {Candidate} candidate
   */
  async #fit(session, candidate) {
    const { data } = this;
    const { k, covariance } = candidate;
    const settings = changed(this.settings, { k, covariance, start: "auto", seed: SEED, restarts: undefined });
    try {
      const { reply } = await session.call(
        "selection.fit",
        data,
        settings,
        {},
        data.origins ? { origins: data.origins } : {},
      );
      this.#progress = reply.row ? 0 : Math.max(this.#progress, reply.progress);
      candidate.row = reply.row;
      this.#ranked &&= !reply.row;
    } catch (error) {
      // The data may rule out one structure, or the larger k, and still allow the rest.
      const { code, message } = /** @type {Error & {code?: string}} */ (error);
      if (code !== "input") throw error;
      candidate.refusal = message;
    }
  }
}

/** @param {Pick<Row, "k" | "covariance">} row */
const nameOf = ({ k, covariance }) => `${k} ${covariance}`;
