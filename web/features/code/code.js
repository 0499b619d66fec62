/** The Code tab: EM as plain NumPy, to change, run and check. docs/reference/code.md is its manual. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {CodeFile} from "./code-store.js" */
import { html, nothing } from "lit-html";
import { button, select } from "../../kit/widgets.js";
import { LIMITS } from "../../state/limits.js";
import { counted } from "../../state/numerals.js";
import { OWN } from "../../state/own-family.js";
import { choiceOf, OPTIONS, PAGE_SETTINGS } from "../../state/settings.js";
import styles from "./code.css";
import { codeRunnerOf } from "./code-runner.js";
import { codeStoreOf } from "./code-store.js";
import { Editor } from "./editor.js";
import { CHAIN, EXERCISES, exerciseContents, exerciseOf, hasPlainSteps, hasStandardPoints } from "./exercises.js";
import { choose, chosenIn, FAMILY_CHOICES, FAMILY_INVITATION, FAMILY_WORDS } from "./family-choices.js";
import { familyRunnerOf } from "./family-runner.js";
import { obstacleTo } from "./obstacles.js";
import { blamedLine, prose, report } from "./report.js";

const CHOICES = [
  { value: "", label: "None: all of EM" },
  ...EXERCISES.map(({ id, title }, i) => ({ value: id, label: `${i + 1}. ${title}` })),
  ...FAMILY_CHOICES,
];
const labelOf = (/** @type {string} */ family) => choiceOf("family", { ...PAGE_SETTINGS, family }).label;
const CHAIN_INVITATION =
  "These few lines are all that Baum-Welch adds to EM. Change them and press Run: your code then drives the figure, " +
  "and the library refits each state to your posteriors. Check compares them with the library's.";
/** @type {Record<string, string>} */
const INVITATIONS = { [CHAIN]: CHAIN_INVITATION, [OWN]: FAMILY_INVITATION };
const invitation = (/** @type {string} */ family) =>
  INVITATIONS[family] ??
  `These few lines are all of EM for the family “${labelOf(family)}”. ` +
    "Change anything and press Run, and the figure follows your code. " +
    "Check compares each function with `em_core`, and says where it differs and why.";
const STEPS_WORDS = {
  run: "Let this code drive the figure",
  check: "Compare each function with em_core",
  stop: "End the code, and give the figure back to the library",
  idle: "Nothing runs until you press Run or Check. Until then the figure shows the library's run, not this code's.",
};
const RUN_KEY = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ Enter" : "Ctrl+Enter";

/** @param {number} time */
const dated = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export default class Code {
  /** @type {{label: string, source: string} | null} A solution or an earlier version, shown in place of the code. */
  #preview = null;
  #hinting = false;
  /** @type {CodeFile | undefined} The file that those two belong to. */
  #file;
  /** @type {WeakSet<CodeFile>} Those that the user has chosen to run. */
  #accepted = new WeakSet();
  /** What the pane beside the editor last showed, so that it scrolls only to news. @type {unknown[]} */
  #seen = [];

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
    this.store = codeStoreOf(lab);
    this.editor = new Editor(lab.shadow, {
      onEdit: (source) => this.#file === this.store.file && this.store.write(source),
      onRun: () => this.#press("run"),
      onMode: () => lab.refresh(),
      onTooLong: () => lab.complain(`The code can be at most ${counted(LIMITS.codeCharacters)} characters long.`),
    });
  }

  get #isFamily() {
    return this.store.file.family === OWN;
  }

  get codeRunner() {
    return this.#isFamily ? familyRunnerOf(this.lab) : codeRunnerOf(this.lab);
  }

  get #source() {
    return this.#preview?.source ?? this.store.source;
  }

  render() {
    const { store, codeRunner, editor, lab } = this;
    if (this.#file !== store.file) [this.#file, this.#preview, this.#hinting] = [store.file, null, false];
    const { file } = store;
    if (!hasPlainSteps(file.family)) return this.#withoutSteps(file.family);
    const exercise = exerciseOf(file.exercise);
    const obstacle = this.#isFamily ? null : obstacleTo(lab.doc);
    const words = this.#isFamily ? FAMILY_WORDS : STEPS_WORDS;
    const keys = editor.indents ? "Tab indents. To leave, press Esc and then Tab." : `${RUN_KEY} runs the code.`;
    const reset = () => this.#change(null, () => store.replace(file.original));
    return html`
      <div class="code">
        <div class="choice">${select("Exercise", CHOICES, chosenIn(store), (id) => choose(store, id))}</div>
        <div class="actions buttons">
          ${button("Run", () => this.#press("run"), { icon: "play", kind: "primary", off: !!obstacle, help: `${words.run} (${RUN_KEY})` })}
          ${button("Check", () => this.#press("check"), { help: exercise?.hint ? "See whether the exercise is solved" : words.check })}
          ${button("Stop", () => codeRunner.stop(), { off: !codeRunner.active, help: words.stop })}
          <span class="keys-help muted" id="code-keys">${keys}</span>
          ${button("Reset", reset, { kind: "quiet", off: store.source === file.original, help: "Begin afresh. Your text is kept as an earlier version." })}
          ${button("Send", () => lab.showDialog("share"), { kind: "quiet", help: "The points and this code, as a link or a file" })}
        </div>
        <div class="editor-box" ?data-peek=${!!this.#preview}>${this.#banner()} ${editor.element}</div>
        <div class="pane">
          <div class="brief">${this.#brief()}</div>
          <div class="results" role="region" aria-label="Results" tabindex="0">
            ${obstacle ? this.#obstacle(obstacle) : nothing}
            ${report(codeRunner, this.#source, (line) => editor.goTo(line))}
            ${codeRunner.outcome || obstacle ? nothing : html`<p class="muted">${words.idle}</p>`}
          </div>
          ${codeRunner.output ? html`<pre class="output" role="region" aria-label="Output" tabindex="0">${codeRunner.output}</pre>` : nothing}
        </div>
      </div>
    `;
  }

  /** @param {string} family */
  #withoutSteps(family) {
    const others = OPTIONS.family.choices.filter(({ value }) => hasPlainSteps(value)).map(({ label }) => label);
    return html`
      <div class="no-code">
        <p><b>The family “${labelOf(family)}” has no code to change.</b>
          Its steps are not written out in plain NumPy, as they are for these: ${others.join(", ")}.</p>
        ${button("Use Gaussians", () => this.lab.doc.configure({ family: undefined }))}
      </div>
    `;
  }

  drawn() {
    if (!hasPlainSteps(this.store.file.family)) return;
    const { outcome, output } = this.codeRunner;
    this.editor.show(this.#preview ?? this.store.file, this.#source, !!this.#preview);
    this.editor.mark(outcome?.source === this.#source ? blamedLine(outcome) : 0);
    const [results, printed] = [".code .results", ".code .output"].map((name) => this.lab.root.querySelector(name));
    if (outcome !== this.#seen[0]) results?.scrollTo(0, 0);
    if (output !== this.#seen[1]) printed?.scrollTo(0, printed.scrollHeight);
    this.#seen = [outcome, output];
    if (this.store.scrollWhenDrawn) results?.closest(".tabs")?.scrollIntoView({ block: "end" });
    this.store.scrollWhenDrawn = false;
  }

  /** @param {"run" | "check"} action */
  async #press(action) {
    const { lab, codeRunner, store } = this;
    // Code that came since the last drawing has not been seen, so this press was not meant for it.
    if (this.#file !== store.file) return;
    this.#accepted.add(store.file);
    if (action === "check") return codeRunner.check(this.#source);
    if (!(await codeRunner.run(this.#source))) return;
    await Promise.race([lab.runner.settled(), new Promise((resolve) => setTimeout(resolve, 400))]);
    const stage = lab.plot.element;
    const { top, height } = stage.getBoundingClientRect();
    const hidden = top + height / 2 < 0 && lab.host.getBoundingClientRect().bottom > 0;
    if (hidden && !codeRunner.outcome?.fault && !codeRunner.output && lab.run.entry) {
      lab.scrollTo(stage);
    }
  }

  /**
   * @param {{label: string, source: string} | null} preview
   * @param {() => void} [change]
   */
  #change(preview, change) {
    this.#preview = preview;
    change?.();
    this.lab.refresh();
  }

  /** @param {NonNullable<ReturnType<typeof obstacleTo>>} obstacle */
  #obstacle({ why, way }) {
    const go = way && html`<button type="button" class="link" @click=${() => way.take(this.lab)}>${way.label}</button>`;
    return html`<p><b>Code cannot drive this figure.</b> ${prose(why)} Check works all the same. ${go ?? nothing}</p>`;
  }

  #banner() {
    const { store } = this;
    const preview = this.#preview;
    if (preview) {
      const leave = (/** @type {(() => void) | undefined} */ change) => {
        this.#change(null, change);
        this.lab.flush();
        this.editor.focus();
      };
      return html`
        <div class="banner">
          <p><b>${preview.label}.</b> Your own code is kept.</p>
          ${button("Edit a copy", () => leave(() => store.replace(preview.source)), { kind: "quiet" })}
          ${button("Show mine", () => leave(undefined), { kind: "quiet" })}
        </div>
      `;
    }
    if (!store.file.foreign || this.#accepted.has(store.file)) return nothing;
    return html`<div class="banner"><p><b>This code came with the scene.</b> Read it before you run it.</p></div>`;
  }

  #brief() {
    const { store } = this;
    const exercise = exerciseOf(store.file.exercise);
    const { versions } = store;
    /** @type {(label: string, on: boolean, press: () => void) => unknown} */
    const link = (label, on, press) =>
      html`<button type="button" class="link" aria-expanded=${on} @click=${press}>${label}</button>`;
    const hint = () =>
      this.#change(this.#preview, () => {
        this.#hinting = !this.#hinting;
      });
    const solving = !!exercise && this.#preview?.source === exercise.solution;
    const solve = () =>
      this.#change(exercise && !solving ? { label: "One solution", source: exercise.solution } : null);
    const recall = (/** @type {Event} */ event) => {
      const menu = /** @type {HTMLSelectElement} */ (event.currentTarget);
      const version = versions[menu.selectedIndex - 1];
      this.#change(version ? { label: `Your version of ${dated(version.time)}`, source: version.source } : null);
    };
    const standard = html`<button type="button" class="link" title="Open the points that this exercise comes with"
      @click=${() => exercise && this.lab.open(exerciseContents(exercise))}>Standard points</button>`;
    const recalled = versions.findIndex(({ source }) => source === this.#preview?.source);
    return html`
      <p>${prose(exercise?.task ?? invitation(store.file.family))}</p>
      <div class="helps">
        ${exercise?.hint ? link("Hint", this.#hinting, hint) : nothing}
        ${exercise?.hint && store.file.code?.solution !== false ? link("Solution", solving, solve) : nothing}
        ${exercise && !hasStandardPoints(exercise, this.lab.doc.data) ? standard : nothing}
        ${
          versions.length
            ? html`<select aria-label="Earlier versions" @change=${recall}>
                <option .selected=${recalled < 0}>Earlier versions</option>
                ${versions.map(({ time }, i) => html`<option .selected=${i === recalled}>${dated(time)}</option>`)}
              </select>`
            : nothing
        }
      </div>
      ${exercise && this.#hinting ? html`<p class="hint">${prose(exercise.hint)}</p>` : nothing}
      ${store.drafts.lasting ? nothing : html`<p class="muted">This page cannot store your edits. Send makes a link or a file of them.</p>`}
    `;
  }
}
