/** What the plot says of a family of the user's own: that its code waits for Run, has failed, or is running. */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { button, progress } from "../../kit/widgets.js";
import { OWN } from "../../state/own-family.js";
import { choiceOf } from "../../state/settings.js";
import { familyRunnerOf } from "./family-runner.js";
import styles from "./family-status.css";

const RUN_FIRST = "Play needs the code to run first.";

export default class FamilyStatus {
  /** Whether Play was pressed while the code waited for Run. */
  #playedEarly = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
    this.runner = familyRunnerOf(lab);
  }

  show() {
    this.listening = new AbortController();
    this.lab.subscribe(() => this.#answerPlay(), this.listening.signal);
  }

  hide() {
    this.listening?.abort();
    this.#playedEarly = false;
  }

  /** Play never runs code, so the card says why nothing moves. */
  #answerPlay() {
    const { lab, runner } = this;
    if (runner.fitting || runner.outcome?.pending) this.#playedEarly = false;
    else if (lab.player.playing && !this.#playedEarly) {
      this.#playedEarly = true;
      lab.announce(RUN_FIRST);
    }
  }

  render() {
    const { lab, runner } = this;
    const { outcome, python, fitting } = runner;
    const stop = button("Stop", () => runner.stop());
    const fault = runner.fault ?? (!fitting && outcome?.kind === "run" ? outcome.fault : undefined);
    if (lab.plot.gestures.pressed) return nothing;
    if (python.loading) {
      const { label, progress: share } = python.loading;
      return this.#card(html`<p>${label} for the code ${progress(label, share)}</p>`, stop);
    }
    if (python.slow)
      return this.#card(html`<p><b>Still waiting for the code.</b> It may be an endless loop.</p>`, stop);
    if (fault && (!fitting || lab.run.problem)) {
      const place = fault.line ? ` at line ${fault.line}` : "";
      const cause = lab.tab === "code" ? nothing : fault.message;
      return this.#card(html`<p><b>The code failed${place}.</b> ${cause}</p>`, this.#toCode("Show the code"));
    }
    return fitting || outcome?.pending ? nothing : this.#waiting();
  }

  /** Only our own text, or the user's, can be run from here, where it cannot be read. */
  #waiting() {
    const { lab, runner } = this;
    const { file, source } = runner.store;
    const { value, label } = choiceOf("family", lab.doc.settings);
    const what = value === OWN ? "This family" : `“${label}”`;
    const reminder = this.#playedEarly ? html`<b class="reminder">${RUN_FIRST}</b>` : nothing;
    if (file.foreign) {
      const way = lab.shows("code")
        ? "Read it before you run it."
        : "This figure has no Code tab to read and run it in.";
      const words = html`<p><b>${what} is code that came with the scene.</b> ${way} ${reminder}</p>`;
      return this.#card(words, this.#toCode("Read the code"));
    }
    const run = button("Run the code", () => runner.run(source), { icon: "play", kind: "primary" });
    return this.#card(html`<p>${what} is Python code. ${reminder}</p>`, [run, this.#toCode("Read it")]);
  }

  /** @param {string} label */
  #toCode(label) {
    const { lab } = this;
    return lab.shows("code") && lab.tab !== "code" ? button(label, () => lab.showTab("code")) : nothing;
  }

  /** @type {(words: unknown, buttons: unknown) => unknown} */
  #card(words, buttons) {
    return html`<div class="family-status" role="group" aria-label="Your own family" lang="en">${words}${buttons}</div>`;
  }
}
