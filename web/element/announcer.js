/** Tells the host page and screen readers what has just been drawn. */
/** @import {Entry} from "../state/types.js" */
/** @import {Lab} from "../shell/lab.js" */

import { faultWords, STATUS_WORDS, score } from "../state/format.js";
import { objectiveName } from "../state/settings.js";

export class Announcer {
  /** @type {Entry | undefined} */
  #told;
  #said = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  tell() {
    const { run, player, plot, shadow } = this.lab;
    const { entry } = run;
    if (entry && entry === run.report?.entry && entry !== this.#told) {
      const moved = entry.iteration !== (this.#told?.iteration ?? run.first);
      this.#told = entry;
      const { status, objective, log_likelihood = null } = entry.state;
      if (moved) this.lab.emit("em-step", { iteration: entry.iteration, status, objective, log_likelihood });
    }
    // While it plays only the end is worth a word, and a figure that runs by itself says nothing to passers-by.
    const busy = (player.playing && !run.ended) || plot.gestures.pressed || plot.gestures.mean !== null;
    const attended = shadow.activeElement || this.lab.standalone || !player.loop;
    const words = this.#words();
    if (busy || !attended || !words || words === this.#said) return;
    // The state that a figure opens in is no news.
    if (this.#said || run.iteration > run.first) this.lab.announce(words, "run");
    this.#said = words;
  }

  #words() {
    const { entry, problem } = this.lab.run;
    const { halves, next } = this.lab.view;
    const { settings } = this.lab.doc;
    if (problem || !entry) return problem;
    const { state } = entry;
    if (halves && next === "M") return "E-step: the points are recoloured. The M-step is next.";
    return [
      `Iteration ${entry.iteration}${state.status === "running" ? "" : `, ${STATUS_WORDS[state.status]}`}.`,
      ...(state.unscored ? [] : [`${objectiveName(settings)} ${score(state.objective)}.`]),
      ...state.degenerate.map((fault) => `Component ${fault.component + 1} ${faultWords(fault, state, settings)}.`),
    ].join(" ");
  }
}
