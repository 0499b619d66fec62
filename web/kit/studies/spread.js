/** Hands the independent pieces of a job to the main worker and to the page's extra workers, one slice at a time. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Data, Session, Settings} from "../../state/types.js" */
/** @import {ExtraWorker} from "../../transport/crew.js" */
/** @import {Watch} from "../task.js" */

import { isOwn } from "../../state/own-family.js";
import { Crew, crew as pageCrew } from "../../transport/crew.js";
import { Session as WorkerSession } from "../../transport/session.js";
import { engine } from "../../transport/worker-engine.js";

/**
 * Work that keeps its own results. A piece must give the same result on any worker, whatever that did before, since
 * it may be begun on one and done again on another.
 * @template [Piece=any]
 * @typedef {object} Job
 * @property {Data} data
 * @property {Settings} settings
 * @property {Piece[]} pieces Those that are left and could begin now, the most urgent first. Compared by identity.
 * @property {(session: Session, piece: Piece) => Promise<void>} advance Does one slice of a piece.
 * @property {number} [share] How much is done, from 0 to 1. Without it, no worker is started for the job.
 * @property {number} [urgent] The share that is left of what the reader waits for first. To start a worker takes a core
 *   from that, so none is started for the rest until this is 0.
 * @property {boolean} [needsSummary] Whether `summarize` is due.
 * @property {(session: Session) => Promise<void>} [summarize] Sums up the pieces so far. Never runs twice at once.
 */

/**
 * One worker's part in a job.
 * @typedef {object} Lane
 * @property {Session} session
 * @property {ExtraWorker} [worker] None for the main worker.
 * @property {unknown} [piece] The piece that it has begun.
 * @property {Promise<void>} [slice] The request that is under way.
 */

/** A worker takes about 1.5 s of a core to start. One is started for each stretch of this length that is left. */
const MS_FOR_A_WORKER = 3000;
/** The work that is left is judged from the pace so far, once there has been this much of it. */
const LEAST_MEASURED_MS = 300;
/** Each report draws the panel again. After every slice, that would take a core from the workers. */
const BETWEEN_REPORTS_MS = 200;

/**
 * Works until the job is done or no longer wanted, and then waits for the slices that are under way.
 * @param {Job} job
 * @param {Session} session With the main worker.
 * @param {Pick<Lab, "transport" | "player">} lab
 * @param {Omit<Watch, "untilDone">} watch
 * @param {{mayRun?: () => boolean, crew?: Crew}} [options]
 */
export async function spread(job, session, lab, watch, { mayRun = () => true, crew = crewFor(job, lab) } = {}) {
  const dispatcher = new Dispatcher(job, session, lab.player, crew);
  const isWanted = () => !watch.signal.aborted && mayRun();
  let reportedAt = -Infinity;
  const report = () => {
    if (performance.now() - reportedAt < BETWEEN_REPORTS_MS) return;
    reportedAt = performance.now();
    watch.report("", job.share ?? 0);
  };
  await watch.wait(dispatcher.run(isWanted, report));
  // The results of a pause stay on show, so the summary must take in the slices that were under way.
  if (job.summarize && job.needsSummary && !watch.signal.aborted) await watch.wait(job.summarize(session));
}

/**
 * An extra worker has the site's Python, so it cannot stand in for a notebook's, or for one with the reader's code.
 * @type {(job: Job, lab: Pick<Lab, "transport">) => Crew}
 */
const crewFor = (job, lab) =>
  lab.transport.shared === engine && !isOwn(job.settings.family) ? pageCrew : new Crew({ hardwareConcurrency: 1 });

class Dispatcher {
  /** @type {Map<ExtraWorker, Lane>} */
  #extraLanes = new Map();
  #summarizing = false;
  /** @type {unknown[]} */
  #errors = [];
  /** @type {number | undefined} The job's share after its first slice, which may have waited for Python to load. */
  #firstShare;
  /** The time that the later slices took, on all lanes together. */
  #workedMs = 0;

  /**
   * @param {Job} job
   * @param {Session} session
   * @param {{playing: boolean}} player
   * @param {Crew} crew
   */
  constructor(job, session, player, crew) {
    this.job = job;
    this.player = player;
    this.crew = crew;
    /** @type {Lane} */
    this.main = { session };
    this.cells = job.data.n * (job.data.d + job.settings.k);
  }

  /**
   * @param {() => boolean} mayRun
   * @param {() => void} afterSlice
   */
  async run(mayRun, afterSlice) {
    this.crew.beginJob();
    try {
      while (!this.#errors.length && mayRun()) {
        this.#dispatch();
        if (!this.#slices.length) break;
        await Promise.race(this.#slices);
        afterSlice();
      }
    } finally {
      this.crew.endJob();
      await Promise.all(this.#slices);
      for (const { session } of this.#extraLanes.values()) session.release();
    }
    if (this.#errors.length) throw this.#errors[0];
  }

  get #lanes() {
    return [...this.#extraLanes.values(), this.main];
  }

  get #slices() {
    return this.#lanes.flatMap(({ slice }) => slice ?? []);
  }

  #dispatch() {
    const { job } = this;
    const { pieces } = job;
    this.#growCrew(pieces.length);
    const working = this.#workingLanes();
    for (const lane of this.#lanes) {
      if (!lane.slice && !(working.includes(lane) && pieces.includes(lane.piece))) lane.piece = undefined;
    }
    for (const lane of working.filter(({ slice }) => !slice)) {
      if (job.needsSummary && !this.#summarizing) {
        this.#begin(lane, () => this.#summarize(lane));
        continue;
      }
      const taken = this.#lanes.map(({ piece }) => piece);
      lane.piece ??= pieces.find((piece) => !taken.includes(piece));
      if (lane.piece !== undefined) this.#begin(lane, () => job.advance(lane.session, lane.piece));
    }
  }

  /** @returns {Lane[]} The extra workers come first. While the run on show plays, they leave the main worker to it. */
  #workingLanes() {
    const lanes = this.crew.available(this.cells).map((worker) => {
      const lane = this.#extraLanes.get(worker) ?? { worker, session: new WorkerSession(worker) };
      this.#extraLanes.set(worker, lane);
      return lane;
    });
    return lanes.length && this.player.playing ? lanes : [...lanes, this.main];
  }

  /** @param {number} pieceCount */
  #growCrew(pieceCount) {
    const { share, urgent } = this.job;
    if (share === undefined || this.#firstShare === undefined || this.#workedMs < LEAST_MEASURED_MS) return;
    const gained = Math.max(share - this.#firstShare, Number.EPSILON);
    const leftMs = (this.#workedMs * (urgent || 1 - share)) / gained;
    const useful = this.player.playing ? pieceCount : pieceCount - 1;
    this.crew.grow(Math.min(useful, Math.floor(leftMs / MS_FOR_A_WORKER)), this.cells);
  }

  /** @param {Lane} lane */
  async #summarize(lane) {
    this.#summarizing = true;
    try {
      await this.job.summarize?.(lane.session);
    } finally {
      this.#summarizing = false;
    }
  }

  /** @type {(lane: Lane, ask: () => Promise<void>) => void} */
  #begin(lane, ask) {
    const began = performance.now();
    lane.slice = ask()
      .catch((error) => {
        // A fault that is not the extra worker's own comes up again on the main worker, and is reported from there.
        if (lane.worker && error?.code !== "input") lane.worker.end(true);
        else this.#errors.push(error);
      })
      .then(() => {
        lane.slice = undefined;
        if (this.#firstShare === undefined) this.#firstShare = this.job.share;
        else this.#workedMs += performance.now() - began;
      });
  }
}
