/** Run, Check and Stop for the user's own steps. Nothing else runs them. */
/** @import {Outcome} from "./code-work.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {SavedCode, Settings} from "../../state/types.js" */
/** @import {Running} from "../../state/work.js" */
/** @import {CodeStore} from "./code-store.js" */

import { familyName, startFor, startOf } from "../../state/families.js";
import { inEffect, isChain, PLAIN_SETTINGS } from "../../state/settings.js";
import { CodeDriver } from "../../transport/code-driver.js";
import { codeStoreOf } from "./code-store.js";
import { CodeWork } from "./code-work.js";
import { obstacleTo } from "./obstacles.js";

/** @type {WeakMap<Lab, CodeRunner>} */
const runners = new WeakMap();

/** @param {Lab} lab */
export function codeRunnerOf(lab) {
  const runner = runners.get(lab) ?? new CodeRunner(lab, codeStoreOf(lab));
  runners.set(lab, runner);
  return runner;
}

export class CodeRunner extends CodeWork {
  /** @type {{driver: CodeDriver, before: Partial<Settings>} | null} */
  driving = null;
  #file;
  #lineage;

  /**
   * @param {Lab} lab
   * @param {CodeStore} store
   */
  constructor(lab, store) {
    super(lab, store);
    this.#file = store.file;
    this.#lineage = lab.doc.data.lineage;
    lab.subscribe(() => this.#follow());
  }

  /** Whether there is anything for Stop to end. */
  get active() {
    return !!(this.driving || this.outcome?.pending || (this.#file.foreign && this.python.alive));
  }

  /**
   * @param {string} source
   * @returns {Promise<boolean>} Whether the code now drives the figure.
   */
  async run(source) {
    const { doc, player, runner, reducedMotion } = this.lab;
    const obstacle = obstacleTo(doc);
    if (obstacle) {
      this.lab.complain(obstacle.why.replaceAll("`", ""));
      return false;
    }
    player.pause();
    const outcome = this.begin("run", source);
    const reply = await this.attempt(outcome, () => this.python.call("load", this.#program(source)));
    if (this.outcome !== outcome) return false;
    if (!reply) {
      this.#returnToLibrary();
      return false;
    }

    // Plain EM would wake a family that k-means has left unused.
    const unused = doc.settings.family && doc.settings.family !== familyName(doc.settings) && { family: undefined };
    const plain = { ...PLAIN_SETTINGS, ...unused, ...(doc.settings.start === "auto" && { start: "random" }) };
    const replaced = [...Object.keys(plain), "strength"].map((name) => [name, Reflect.get(doc.settings, name)]);
    const before = this.driving?.before ?? Object.fromEntries(replaced);
    // A stranger's code, as it came, never runs without a press.
    const resumable = !this.#file.foreign || source !== this.#file.original;
    const driver = this.#newDriver(outcome, { source, before, drawsStarts: !!reply.reply.has_initialize }, resumable);
    player.pause();
    doc.drive(driver, plain);
    this.lab.announce("Your code drives the figure.");
    runner.wake();
    if (reducedMotion) player.finish();
    else player.play();
    return true;
  }

  /** @param {string} source */
  #program(source) {
    const trials = inEffect("trials", this.lab.doc.settings);
    return { source, family: this.#file.family, trials: typeof trials === "number" ? trials : undefined };
  }

  /** @param {Running} running What drove the figure before the page was reloaded. */
  resume({ source, before, drawsStarts, iteration, shown }) {
    const outcome = this.begin("run", source);
    const driver = this.#newDriver(outcome, { source, before, drawsStarts }, true);
    driver.starting = this.attempt(outcome, () => this.python.call("load", this.#program(source))).then((reply) => {
      driver.starting = null;
      if (!reply && this.driving?.driver === driver) this.#returnToLibrary();
    });
    this.lab.doc.resumeDriver(driver, { goal: iteration, poster: shown });
  }

  /**
   * @param {Outcome} outcome
   * @param {SavedCode} code
   * @param {boolean} resumable Whether it may run again by itself after a reload.
   */
  #newDriver(outcome, code, resumable) {
    const about = { drawsStarts: code.drawsStarts, saved: resumable ? code : null };
    const driver = new CodeDriver(this.python, this.lab.runner.library, about, {
      onSteps: (remarks) => Object.assign(outcome, { remarks, fault: undefined }),
      onFault: (fault) => this.blame(outcome, fault),
      onStop: () => this.stop(),
    });
    this.driving?.driver.release();
    this.driving = { driver, before: code.before };
    return driver;
  }

  /** @param {string} source */
  async check(source) {
    const { doc, run } = this.lab;
    const { parameters } = run;
    const { data, settings } = doc;
    const outcome = this.begin("check", source);
    const shown = parameters && startFor(startOf(parameters), { ...settings, noise: false });
    const tooFewPoints = run.problem && !run.error;
    const figure = tooFewPoints || data.gaps.length ? undefined : { data, settings };
    const args = {
      ...this.#program(source),
      exercise: this.#file.exercise,
      k: figure?.settings.k,
      parameters: shown ?? null,
    };
    await this.judge(outcome, () => this.python.call("check", args, figure));
  }

  stop() {
    const { outcome } = this;
    if (this.python.loading) this.python.close();
    this.#halt();
    const figure = this.#returnToLibrary();
    if (outcome && (outcome.pending || outcome.kind === "run" || figure)) {
      this.outcome = { ...outcome, pending: false, stopped: true, figure };
    }
    this.lab.announce("The code was stopped. The library drives the figure.");
    this.lab.refresh();
  }

  letGo() {
    this.#returnToLibrary();
  }

  /** Somebody else's code may have left timers running, or tampered with Python, so it does not outlive its turn. */
  #halt() {
    if (this.#file.foreign) this.python.close();
    else this.python.halt();
  }

  /** @returns {Outcome["figure"]} */
  #returnToLibrary() {
    const { driving, lab } = this;
    if (!driving) return;
    this.driving = null;
    driving.driver.release();
    if (lab.doc.driver !== driving.driver) return;
    lab.player.pause();
    return lab.doc.stopDriver(driving.before) ? "restored" : "restarted";
  }

  /** Other code, other points or an Undo end what is running, and what is waiting to run. */
  #follow() {
    const { doc } = this.lab;
    const { file } = this.store;
    const [otherCode, otherPoints] = [file !== this.#file, doc.data.lineage !== this.#lineage];
    // A mixture's E-step takes no known labels, so the first one gives the run back to the library.
    const isLabelled = !!doc.data.known && !isChain(doc.settings);
    const displaced = this.driving && (doc.driver !== this.driving.driver || isLabelled);
    if (!otherCode && !otherPoints && !displaced) return;
    if (otherCode && file.foreign) this.python.close();
    this.#halt();
    if (otherCode) this.output = "";
    if (otherCode || this.outcome?.kind === "run" || this.outcome?.pending) this.outcome = null;
    [this.#file, this.#lineage] = [file, doc.data.lineage];
    this.#returnToLibrary();
  }
}
