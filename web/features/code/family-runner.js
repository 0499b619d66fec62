/** Run, Check and Stop for a family of the user's own. Nothing else loads one. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {CodeFile, CodeStore} from "./code-store.js" */
/** @import {Outcome} from "./code-work.js" */
import { familyName } from "../../state/families.js";
import { isOwn } from "../../state/own-family.js";
import { shortage } from "../../state/shortage.js";
import { FamilyServer } from "../../transport/family-server.js";
import { codeStoreOf } from "./code-store.js";
import { CodeWork } from "./code-work.js";
import { withFamily } from "./family-choices.js";

/** @type {WeakMap<Lab, FamilyRunner>} */
const runners = new WeakMap();

/** @param {Lab} lab */
export function familyRunnerOf(lab) {
  const runner = runners.get(lab) ?? new FamilyRunner(lab, codeStoreOf(lab));
  runners.set(lab, runner);
  return runner;
}

export class FamilyRunner extends CodeWork {
  /** @type {Map<string, Outcome>} The Run that loaded each family. After Undo, a fault is an earlier text's. */
  #runs = new Map();
  /** @type {CodeFile | null} Somebody else's code, if the worker has run it. */
  #foreign = null;
  #seen;
  #server;

  /**
   * @param {Lab} lab
   * @param {CodeStore} store
   */
  constructor(lab, store) {
    super(lab, store);
    this.#server = new FamilyServer(this.python, /** @type {any} */ (lab.transport.shared), (fault, family) => {
      const outcome = this.#runs.get(family);
      if (outcome) this.blame(outcome, fault);
    });
    lab.transport.own = this.#server;
    this.#seen = { file: store.file, lineage: lab.doc.data.lineage, code: lab.doc.opened?.code };
    lab.subscribe(() => this.#follow());
  }

  /** Whether the figure's family is running. */
  get fitting() {
    return this.#server.serves(familyName(this.lab.doc.settings));
  }

  /** What is wrong with that family, if anything is. */
  get fault() {
    return this.fitting ? this.#server.faults.get(familyName(this.lab.doc.settings)) : undefined;
  }

  /** Whether there is anything for Stop to end. */
  get active() {
    return this.#server.serving || !!this.outcome?.pending || !!this.#foreign;
  }

  /**
   * @param {string} source
   * @returns {Promise<boolean>} Whether its family is now the figure's.
   */
  async run(source) {
    const { lab } = this;
    lab.player.pause();
    const outcome = this.#begin("run", source);
    const family = await this.attempt(outcome, () => this.#server.load(source));
    if (this.outcome !== outcome || !family) return false;
    this.#runs.set(family, outcome);
    // The user may have gone on to another family while Python started.
    const { settings } = lab.doc;
    if (!isOwn(settings.family)) return false;
    const replays = family === familyName(settings) && !lab.run.latest && lab.view.goal > lab.run.first;
    if (!replays) lab.doc.configure(withFamily(settings, family));
    lab.announce("Your family is being fitted.");
    lab.retry();
    lab.runner.wake();
    if (!replays) lab.showRun();
    return true;
  }

  /** @param {string} source */
  check(source) {
    const { data, settings } = this.lab.doc;
    const outcome = this.#begin("check", source);
    const figure = shortage(data, settings) || data.gaps.length ? undefined : { data, settings };
    const args = { source, exercise: this.store.file.exercise, k: figure?.settings.k };
    return this.judge(outcome, () => this.python.call("check_family", args, figure));
  }

  stop() {
    this.#end(!!this.python.loading);
    if (this.outcome) this.outcome = { ...this.outcome, pending: false, stopped: true, fault: undefined };
    this.lab.announce("The code was stopped.");
    this.lab.refresh();
  }

  letGo() {
    if (this.fitting) this.lab.player.pause();
    this.#server.forget();
  }

  /**
   * Somebody else's code gets a worker that has seen no other points, and no other code runs after it there.
   * @param {Outcome["kind"]} kind
   * @param {string} source
   */
  #begin(kind, source) {
    const { file } = this.store;
    const foreign = file.foreign ? file : null;
    if (foreign !== this.#foreign) this.#end(true);
    this.#foreign = foreign;
    return this.begin(kind, source);
  }

  /** @param {boolean} closes Whether even a worker that has run only the user's own code is ended. */
  #end(closes) {
    this.letGo();
    if (closes || this.#foreign) this.python.close();
    else this.python.halt();
    this.#foreign = null;
  }

  /** The user's own family goes on to other points. One from a scene does not, and a scene's code always waits for Run. */
  #follow() {
    const { data, opened } = this.lab.doc;
    const [before, { file }] = [this.#seen, this.store];
    const now = { file, lineage: data.lineage, code: opened?.code ?? before.code };
    this.#seen = now;
    const isLeft = this.#foreign && (now.lineage !== before.lineage || file !== before.file);
    const ends = isLeft || now.code !== before.code || (file !== before.file && this.outcome?.pending);
    if (ends || file !== before.file) [this.outcome, this.output] = [null, ""];
    if (ends) this.#end(false);
  }
}
