/** The best fit for each k and model, and each criterion's winner among them. */
/** @import {Data, Session, Settings} from "../../state/types.js" */
/** @import {Model} from "./models.js" */

import { runSeconds, settingsKey } from "../../kit/studies/inputs.js";
import { changed, isMixture } from "../../state/settings.js";
import { shortage } from "../../state/shortage.js";
import { comparableFamilies, sameModel, withFamily } from "./models.js";

/**
 * @typedef {"variance_explained" | "bic" | "aic" | "icl" | "sabic" | "entropy" | "evidence" | "used" | "silhouette" | "ari"} Measure
 * @typedef {import("../../generated/protocol.js").CandidateRow & Model} Row
 *
 * @typedef {Model & {k: number, row?: Row, refusal?: string}} Candidate
 */

export const SEED = 0;
/** The search's own effort is bounded; beyond it, large data cost about this many whole runs. */
const [SEARCH_SECONDS, RUNS] = [0.4, 2];

/**
 * All that the fits of these models depend on, apart from k and the structure.
 * @param {Settings} settings
 * @param {Model[]} models
 */
export function modelKey(settings, models) {
  const families = [...new Set(models.map(({ family }) => family))];
  const ignored = [
    "k",
    "covariance",
    "seed",
    "start",
    "restarts",
    ...(models.some(({ model }) => model) ? ["model"] : []),
  ];
  return String(families.map((family) => settingsKey({ ...withFamily(settings, family), start: "auto" }, ignored)));
}

export class KSearch {
  /** @type {Data} */
  data;
  /** @type {Settings} */
  settings;
  /** @type {Record<string, Row>} The winner by each criterion. */
  best = {};
  /** Python's note, if the winner had no sound rival. */
  byDefault = "";
  /** How many rows the winners were found among. */
  #ranked = Number.NaN;
  /** @type {Map<Candidate, number>} How far each fit has got. */
  #progress = new Map();
  /** @type {Map<string, Candidate>} Those of earlier sweeps of the same model too. */
  #known;

  /**
   * @param {Data} data
   * @param {Settings} settings
   * @param {number[]} ks
   * @param {Model[]} models
   * @param {KSearch | null} previous
   */
  constructor(data, settings, ks, models, previous) {
    this.data = data;
    this.settings = settings;
    this.ks = ks;
    this.models = models;
    this.offeredFamilies = comparableFamilies(settings);
    this.possible = !shortage(data, { ...settings, k: 1 });
    const shared = models.filter(({ family }) => previous?.models.some((other) => other.family === family));
    const same =
      previous?.data === data &&
      shared.length > 0 &&
      modelKey(previous.settings, shared) === modelKey(settings, shared);
    this.related = same;
    this.#known = same ? previous.#known : new Map();
    this.candidates = ks.flatMap((k) =>
      models.map((model) => {
        const name = `${k} ${model.covariance} ${model.model} ${modelKey(settings, [model])}`;
        const candidate = this.#known.get(name) ?? { ...model, k };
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
    return this.needsSummary || this.#left.length > 0;
  }

  get complete() {
    return !this.#left.length;
  }

  get share() {
    const left = this.#left.reduce((sum, candidate) => sum + 1 - (this.#progress.get(candidate) ?? 0), 0);
    return 1 - left / this.candidates.length;
  }

  get seconds() {
    const searching = isMixture(this.settings) ? SEARCH_SECONDS : 0;
    const cost = (/** @type {Candidate} */ candidate) =>
      searching * candidate.k + RUNS * runSeconds(this.data, this.#settingsOf(candidate));
    return this.#left.reduce((sum, candidate) => sum + cost(candidate), 0);
  }

  get #left() {
    return this.candidates.filter(({ row, refusal }) => !row && !refusal);
  }

  /** @param {Candidate} candidate */
  #settingsOf({ k, family, covariance, model }) {
    const searched = { k, covariance: covariance ?? "full", start: "auto", seed: SEED, restarts: undefined };
    return changed(withFamily(this.settings, family), { ...searched, ...(model && { model }) });
  }

  /** Each k begins from the fit with the k before it, so a model has one fit under way at a time. */
  get pieces() {
    return this.#left.filter((candidate, i, left) => left.findIndex((it) => sameModel(it, candidate)) === i);
  }

  get needsSummary() {
    return this.#ranked !== this.rows.length;
  }

  /** @param {Session} session */
  async summarize(session) {
    const { rows } = this;
    const { reply } = await session.call("selection.winners", this.data, this.settings, { rows: rows.map(scoresOf) });
    this.best = Object.fromEntries(Object.entries(reply.best).map(([name, index]) => [name, rows[index]]));
    this.byDefault = reply.by_default;
    this.#ranked = rows.length;
  }

  /**
   * @param {Session} session
   * @param {Candidate} candidate
   */
  async advance(session, candidate) {
    const { data } = this;
    const settings = this.#settingsOf(candidate);
    const rows = this.candidates.flatMap((it) => (it.k < candidate.k && sameModel(it, candidate) && it.row) || []);
    const fit = rows.at(-1)?.fit;
    try {
      const { reply } = await session.call(
        "selection.fit",
        data,
        settings,
        fit ? { earlier: { rows: rows.map(scoresOf), fit } } : {},
        data.origins ? { origins: data.origins } : {},
      );
      this.#progress.set(candidate, Math.max(this.#progress.get(candidate) ?? 0, reply.progress));
      // Python spells out a family for each column, and the page has one name for all such.
      candidate.row = reply.row && {
        ...reply.row,
        family: reply.row.family && candidate.family,
        model: candidate.model,
      };
    } catch (error) {
      // The data may rule out one model, or the larger k, and still allow the rest.
      const { code, message } = /** @type {Error & {code?: string}} */ (error);
      if (code !== "input") throw error;
      candidate.refusal = message;
    }
  }
}

/** @param {Row} row */
const scoresOf = ({ start, fit, model, ...scores }) => scores;

/** @param {Row} row */
const nameOf = ({ k, family, covariance, model }) => `${k} ${family} ${covariance} ${model}`;
