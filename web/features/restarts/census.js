/** A census of the present kind of start, and of the other kinds and spreads from the same seeds, to compare it with. */
/** @import {Data, Session, Settings} from "../../state/types.js" */

import { spansOf } from "../../kit/parameter-text.js";
import { runSeconds, settingsKey } from "../../kit/studies/inputs.js";
import { roundStep } from "../../plot/histogram.js";
import { applies, changed, OPTIONS } from "../../state/settings.js";
import { shortage } from "../../state/shortage.js";

/**
 * @typedef {Required<import("../../generated/protocol.js").TrialReport>} Trial Only a `detailed` census has all of it.
 * @typedef {import("../../generated/protocol.js").Group} Group
 * @typedef {import("../../generated/protocol.js").Rate} Rate
 * @typedef {import("../../generated/protocol.js").Rates} Rates
 * @typedef {{start: string, start_spread?: number}} Draw How starts are drawn.
 *
 * @typedef {object} Census
 * @property {Draw} draw
 * @property {number} count
 * @property {boolean} detailed
 * @property {Map<number, Trial>} trials By seed.
 * @property {Rates} [rates]
 * @property {boolean} [fair] Whether the rates are of the first so many seeds, and not of those that ended soonest.
 * @property {Group[]} [groups]
 *
 * @typedef {{census: Census, seeds: number[]}} Piece Consecutive seeds, which one worker runs together.
 */

const THUMBNAIL_ROWS = 300;
/** As shares of the width within which starts fall. */
const SPREADS = [0.01, 0.02, 0.05, 0.1, 0.25];
const REMEMBERED = 40;
/** Each tally lays the gallery out again, so after the first they come this far apart. */
const BETWEEN_TALLIES_MS = 160;
/** A piece has about this much work. It is begun again after a Stop, so it must not be long. */
const PIECE_SECONDS = 1;
const MOST_SEEDS = 50;
const KINDS = OPTIONS.start.choices.map(({ value }) => value).filter((value) => value !== "auto");

/** @param {Settings} settings All that a census depends on, apart from how its starts are drawn. */
export const modelKey = (settings) =>
  settingsKey({ ...settings, start: "random" }, ["seed", "start", "start_spread", "restarts"]);

/** @param {Settings} settings "Best of many" is not one start, so its census is of those that Restart would draw. */
export const kindOf = ({ start }) => (start === "auto" ? "random" : start);

/** @param {Settings} settings Whether its starts can be narrow or wide. */
export const hasSpread = (settings) => applies("start_spread", { ...settings, start: "random" });

/**
 * From narrow to wide, with the present spread in place of the one nearest to it. Undefined is the library's default.
 * @param {Data} data
 * @param {Settings} settings
 */
function spreadsFor(data, { bounds, start_spread: present }) {
  const width = roundStep(Math.max(...(bounds?.map(([low, high]) => high - low || 1) ?? spansOf(data))));
  const rungs = SPREADS.map((share) => +(share * width).toPrecision(3));
  const gaps = rungs.map((rung) => Math.abs(Math.log(rung / (present ?? width))));
  const nearest = gaps.indexOf(Math.min(...gaps));
  return rungs.map((rung, i) => (i === nearest ? present : i === rungs.length - 1 && !bounds ? undefined : rung));
}

/**
 * Rows for the thumbnails: one from each stretch of the table, at a place that follows no period of the rows' own.
 * @param {number} n
 */
function sampledRows(n) {
  const count = Math.min(n, THUMBNAIL_ROWS);
  return Array.from({ length: count }, (_, i) => Math.floor(((i + ((i * 0.618034) % 1)) * n) / count));
}

/** @type {(census: Census, size: number) => Piece[]} */
function piecesOf(census, size) {
  const seeds = Array.from({ length: census.count }, (_, seed) => seed);
  const firsts = seeds.filter((seed) => seed % size === 0);
  return firsts.map((first) => ({ census, seeds: seeds.slice(first, first + size) }));
}

let lastJob = 0;

export class RestartStudy {
  /** @type {Data} */
  data;
  /** @type {Settings} */
  settings;
  #job = ++lastJob;
  /** How much was left at the latest tally, and when that was. */
  #tallied = { left: Number.NaN, at: 0 };
  /** @type {Piece[]} */
  #pieces;
  /** @type {Census[]} Those of earlier studies of the same model, the latest first. */
  #earlier;
  /** @type {Census[]} */
  #censuses = [];

  /**
   * @param {Data} data
   * @param {Settings} settings
   * @param {number} count
   * @param {RestartStudy | null} previous
   */
  constructor(data, settings, count, previous) {
    this.data = data;
    this.settings = settings;
    this.possible = !shortage(data, settings);
    this.rows = sampledRows(data.n);
    const same = previous?.data === data && modelKey(previous.settings) === modelKey(settings);
    this.related = same;
    const earlier = same ? [...new Set([...previous.#censuses, ...previous.#earlier])] : [];
    this.#earlier = earlier.filter(({ trials }) => trials.size).slice(0, REMEMBERED);

    const [kind, spread] = [kindOf(settings), settings.start_spread];
    this.main = this.#census(kind, spread, count, true);
    const spreading = applies("start_spread", { ...settings, start: kind }) ? kind : "random";
    const spreads = hasSpread(settings) && this.possible ? spreadsFor(data, settings) : [];
    this.byKind = KINDS.map((start) => this.#census(start, spread, count, false));
    this.bySpread = spreads.map((it) => this.#census(spreading, it, count, false));
    const size = Math.max(1, Math.min(MOST_SEEDS, Math.floor(PIECE_SECONDS / runSeconds(data, settings))));
    this.#pieces = this.#censuses.flatMap((census) => piecesOf(census, size));
  }

  get begun() {
    return !!this.main.groups?.length;
  }

  get unfinished() {
    return this.#tallied.left !== 0;
  }

  get share() {
    return 1 - this.#left / this.#total;
  }

  get urgent() {
    return (this.main.count - this.main.trials.size) / this.#total;
  }

  get #total() {
    return this.#censuses.reduce((sum, { count }) => sum + count, 0);
  }

  get seconds() {
    return this.#left * runSeconds(this.data, this.settings);
  }

  get #left() {
    return this.#censuses.reduce((sum, { count, trials }) => sum + count - trials.size, 0);
  }

  get pieces() {
    return this.#pieces.filter(({ census, seeds }) => seeds.some((seed) => !census.trials.has(seed)));
  }

  /**
   * @param {Session} session
   * @param {Piece} piece
   */
  async advance(session, { census: { draw, detailed, trials }, seeds }) {
    const args = { job: this.#job, count: seeds.length, rows: detailed ? this.rows : undefined };
    const { reply } = await session.call("restarts.census", this.data, this.#settingsFor(draw, seeds[0]), args);
    for (const trial of reply.trials) if (!trials.has(trial.seed)) trials.set(trial.seed, /** @type {Trial} */ (trial));
  }

  get needsSummary() {
    const left = this.#left;
    if (left === this.#tallied.left) return false;
    return !left || !this.begun || performance.now() - this.#tallied.at > BETWEEN_TALLIES_MS;
  }

  /** @param {Session} session */
  async summarize(session) {
    const left = this.#left;
    // In the order of seeds, so that the tally does not depend on which worker was the quicker.
    /** @type {[number, string, number][][]} */
    const censuses = this.#censuses.map(({ trials }) =>
      [...trials.values()]
        .sort((a, b) => a.seed - b.seed)
        .map(({ seed, outcome, objective }) => [seed, outcome, objective]),
    );
    const { reply } = await session.call("restarts.tally", this.data, this.#settingsFor(this.main.draw), { censuses });
    this.#censuses.forEach((census, i) => {
      census.rates = reply.rates[i];
      const { count, fair = true } = census;
      // Once lost it stays so until the end, or the interval would flicker.
      census.fair = censuses[i].length === count || (fair && censuses[i].every(([seed], place) => seed === place));
    });
    // The same array for the same groups spares the page from laying out hundreds of thumbnails again.
    if (JSON.stringify(reply.groups) !== JSON.stringify(this.main.groups)) this.main.groups = reply.groups;
    this.#tallied = { left, at: performance.now() };
  }

  /** @param {Draw} draw */
  #settingsFor(draw, seed = 0) {
    return changed(this.settings, { ...draw, seed, restarts: undefined });
  }

  /**
   * The census of such starts, with all the trials of them that have been run before.
   * @param {string} start
   * @param {number | undefined} spread
   * @param {number} count
   * @param {boolean} detailed
   */
  #census(start, spread, count, detailed) {
    const draw = applies("start_spread", { ...this.settings, start }) ? { start, start_spread: spread } : { start };
    const alike = (/** @type {Census} */ it) => JSON.stringify(it.draw) === JSON.stringify(draw);
    const planned = this.#censuses.find(alike);
    if (planned) return planned;
    const usable = this.#earlier.filter((it) => alike(it) && (it.detailed || !detailed));
    const known = usable.flatMap(({ trials }) => [...trials]).filter(([seed]) => seed < count);
    const census = usable.find((it) => it.count === count) ?? { draw, count, detailed, trials: new Map(known) };
    this.#censuses.push(census);
    return census;
  }
}
