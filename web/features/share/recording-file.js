/** The embed builder's offer of a recording: a file beside the scene, with which the figure plays before Python is up. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {SharedScene} from "./shared-scene.js" */
import { html, nothing } from "lit-html";
import { download } from "../../kit/download.js";
import { inputOf, toggle } from "../../kit/widgets.js";
import { isOwn } from "../../state/own-family.js";
import { record } from "../../state/recorder.js";
import { isRecordable } from "../../state/recording.js";
import { parseScene } from "../../state/scene.js";
import { Session } from "../../transport/session.js";

const FILE = "em-lab-recording.bin";

export class RecordingFile {
  #wanted = false;
  #typed = FILE;
  #status = "";
  #work = new AbortController();

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /** @param {SharedScene} sharedScene The site has its own recording of an example. */
  #possible({ preset }) {
    const { doc, run, runner } = this.lab;
    if (isOwn(doc.settings.family)) return false;
    return !preset && !!runner.recordings && !!run.start && !run.problem && isRecordable(doc.data);
  }

  /** @param {SharedScene} sharedScene Returns "" if the embed is to have no recording. */
  address(sharedScene) {
    return this.#wanted && this.#possible(sharedScene) ? this.#typed.trim() : "";
  }

  /** @param {SharedScene} sharedScene */
  render(sharedScene) {
    if (!this.#possible(sharedScene)) return nothing;
    const want = (/** @type {boolean} */ on) => {
      this.#wanted = on;
      this.lab.refresh();
    };
    const type = (/** @type {Event} */ event) => {
      this.#typed = inputOf(event).value;
      this.lab.refresh();
    };
    const file = html`
      <label class="field">
        <span>Address</span>
        <input type="text" aria-label="Address of the recording" spellcheck="false" autocapitalize="off"
          .value=${this.#typed} @input=${type} />
      </label>
      <p class="muted">
        <button type="button" class="link" @click=${() => this.#save(sharedScene)}>Save the recording</button>
        and upload it beside your page or, for the iframe, beside embed.html. <span role="status">${this.#status}</span>
      </p>
    `;
    return html`
      ${toggle("Play at once, from a recording", this.#wanted, want, "The figure plays a recording of this run while Python loads.")}
      ${this.#wanted ? file : nothing}
    `;
  }

  hide() {
    this.#work.abort();
    this.#status = "";
  }

  /** @param {SharedScene} sharedScene */
  async #save(sharedScene) {
    const { transport, runner } = this.lab;
    this.#work.abort();
    this.#work = new AbortController();
    const { signal } = this.#work;
    const tell = (/** @type {string} */ words) => {
      if (!signal.aborted) this.#status = words;
      this.lab.refresh();
    };
    const session = new Session(transport);
    tell(transport.state.stage === "ready" ? "Recording…" : "Waiting for Python…");
    try {
      // The run is named by its exact numbers, so the scene is read just as the embed will read it.
      const contents = parseScene(JSON.stringify(sharedScene.scene()));
      const file = await record(session, contents, runner.recordings?.core ?? "", signal);
      download(this.#typed.trim().match(/[^/?#]+(?=[?#]|$)/)?.[0] ?? FILE, file, "application/octet-stream");
      tell(`Saved, ${Math.ceil(file.size / 1000)} KB.`);
    } catch (error) {
      tell(`It was not recorded. ${/** @type {Error} */ (error).message}`);
    } finally {
      session.release();
    }
  }
}
