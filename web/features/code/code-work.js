/** What Run and Check have in common, whatever the code is for: its worker, its output, and what came of it. */
/** @import {Finding} from "../../transport/code-replies.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {CodeStore} from "./code-store.js" */
import { CodePython } from "../../transport/code-python.js";
import { readCheckReport } from "../../transport/code-replies.js";

/** Characters of output that are kept: the latest. */
const MOST_OUTPUT = 20_000;

/**
 * @typedef {object} Outcome
 * @property {"run" | "check"} kind
 * @property {string} source
 * @property {boolean} pending
 * @property {Error & {line?: number | null}} [fault]
 * @property {Finding[]} [findings]
 * @property {string[]} [remarks]
 * @property {boolean} [stopped]
 * @property {"restored" | "restarted"} [figure] What Stop did to the figure, if the code was driving it.
 */

export class CodeWork {
  /** @type {Outcome | null} Of the latest Run or Check. */
  outcome = null;
  output = "";
  python = new CodePython({
    onChange: () => this.lab.refresh(),
    onOutput: (text) => this.#print(text),
    onDeath: (error) => this.#abandon(error),
  });
  /** @type {AbortSignal | undefined} */
  #watched;

  /**
   * @param {Lab} lab
   * @param {CodeStore} store
   */
  constructor(lab, store) {
    this.lab = lab;
    this.store = store;
  }

  /** Has the figure put no more requests to the code. Each kind of work has its own way. */
  letGo() {}

  /**
   * @param {Outcome["kind"]} kind
   * @param {string} source
   */
  begin(kind, source) {
    const { lab } = this;
    if (this.#watched !== lab.signal) lab.signal.addEventListener("abort", () => this.#abandon());
    this.#watched = lab.signal;
    // Whatever is still running may be an endless loop, behind which this would wait for ever.
    if (this.outcome?.pending || this.python.slow) {
      this.letGo();
      this.python.halt();
    }
    this.output = "";
    /** @type {Outcome} */
    const outcome = { kind, source, pending: true };
    this.outcome = outcome;
    lab.refresh();
    return outcome;
  }

  /**
   * @template T
   * @param {Outcome} outcome
   * @param {() => Promise<T>} work
   */
  async attempt(outcome, work) {
    try {
      return await work();
    } catch (error) {
      const failure = /** @type {Error & {code?: string}} */ (error);
      if (failure.code === "restarted") outcome.stopped = true;
      else this.blame(outcome, failure);
      return undefined;
    } finally {
      outcome.pending = false;
      this.lab.refresh();
    }
  }

  /**
   * @param {Outcome} outcome
   * @param {() => Promise<{reply: Parameters<typeof readCheckReport>[0]}>} ask
   */
  async judge(outcome, ask) {
    outcome.findings = await this.attempt(outcome, async () => readCheckReport((await ask()).reply));
    if (!outcome.findings) return;
    const failed = outcome.findings.find(({ verdict }) => verdict === "fail");
    this.lab.announce(failed ? `The check failed. ${failed.detail}` : "The check passed.");
  }

  /**
   * @param {Outcome} outcome
   * @param {NonNullable<Outcome["fault"]>} fault
   */
  blame(outcome, fault) {
    outcome.fault = fault;
    if (!this.outcome?.pending) this.outcome = outcome;
    this.lab.refresh();
  }

  /** @param {string} text */
  #print(text) {
    const all = this.output + text;
    this.output = all.length > MOST_OUTPUT ? `… ${all.slice(-MOST_OUTPUT)}` : all;
    this.lab.refresh();
  }

  /** @param {Error} [fault] Why Python is gone, unless it is that the figure has left the page. */
  #abandon(fault) {
    this.python.close();
    this.letGo();
    if (fault && this.outcome) this.blame(this.outcome, fault);
  }
}
