/** The examples by name, each with a thumbnail of how its run ends. */
/** @import {Thumbnail} from "../../state/presets.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { icon } from "../../kit/icons.js";
import { Painter } from "../../plot/painter.js";
import { thumbnailPicture } from "../../plot/thumbnail.js";
import { plural } from "../../state/format.js";
import { PRESETS } from "../../state/presets.js";
import styles from "./examples.css";
import { findExamples, TOPICS } from "./topics.js";

const SURFACE = { width: 104, height: 72, ratio: 2, small: true };
const ABOUT = "Each picture shows how the run ends. Undo brings your own points back.";

export default class Examples {
  #canvases = new Map(PRESETS.map(({ id }) => [id, document.createElement("canvas")]));
  /** @type {unknown} The theme in which the thumbnails were drawn. */
  #drawn;
  /** The caption of the example that is pointed at. */
  #caption = "";
  /** The name of the only topic that is shown, if one was chosen. */
  #topic = "";
  #query = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  hide() {
    this.#topic = "";
    this.#query = "";
    this.#caption = "";
  }

  render() {
    const { lab } = this;
    const groups = findExamples(this.#query, lab.shows("brush")).filter(({ name }) => name === (this.#topic || name));
    const narrowed = !!(this.#topic || this.#query.trim());
    const count = groups.flatMap(({ examples }) => examples).length;
    return html`
      <div class="examples" ?data-narrowed=${narrowed}>
        ${this.#filters()}
        <p class=${count ? "unseen" : "muted"} role="status">
          ${count ? plural(count, "example") : "No example has those words."}
        </p>
        ${groups.map(
          ({ title, examples }) => html`
            <section role="group" aria-label=${title}>
              <h3>${title}</h3>
              <div class="cards">${examples.map((example) => this.#card(example, narrowed))}</div>
            </section>`,
        )}
        ${narrowed ? nothing : html`<p class="about muted" aria-hidden="true">${this.#caption || ABOUT}</p>`}
      </div>
    `;
  }

  /** A search looks in every topic, so each of the two filters clears the other. */
  #filters() {
    const narrow = (/** @type {string} */ topic, /** @type {string} */ query) => {
      this.#topic = topic;
      this.#query = query;
      this.#caption = "";
      this.lab.refresh();
    };
    const typed = (/** @type {Event} */ event) => narrow("", /** @type {HTMLInputElement} */ (event.target).value);
    const choice = (/** @type {string} */ name) => html`
      <button type="button" class="button" aria-pressed=${name === this.#topic} @click=${() => narrow(name, "")}
      >${name || "All"}</button>`;
    return html`
      <div class="filters">
        <div class="topics" role="group" aria-label="Topic">${["", ...TOPICS.map(({ name }) => name)].map(choice)}</div>
        <input type="text" role="searchbox" aria-label="Search the examples" placeholder="Search" autocomplete="off"
          .value=${live(this.#query)} @input=${typed} />
      </div>
    `;
  }

  /**
   * @param {import("./topics.js").Example} example
   * @param {boolean} captioned
   */
  #card({ id, title, caption }, captioned) {
    const { lab } = this;
    const canvas = this.#canvases.get(id);
    const tell = (/** @type {string} */ words) => () => {
      this.#caption = words;
      lab.refresh();
    };
    const press = () => {
      lab.openPreset(id);
      if (id === "blank") lab.view.set({ tool: "brush" });
      lab.showDialog(null);
    };
    return html`
      <button type="button" class="card" aria-description=${caption} aria-pressed=${!!canvas && lab.doc.intactPreset === id}
        @click=${press} @pointerenter=${tell(caption)} @pointerleave=${tell("")} @focus=${tell(caption)} @blur=${tell("")}
      ><span class="picture">${canvas ?? icon("brush")}</span>${title}${captioned ? html`<span class="muted" aria-hidden="true">${caption}</span>` : nothing}</button>`;
  }

  async drawn() {
    const { theme } = this.lab;
    if (theme === this.#drawn) return;
    this.#drawn = theme;
    const file = await import("../../generated/thumbnails.json", { with: { type: "json" } }).catch(() => null);
    // If they cannot be fetched, the examples have only their names. The file's own type changes with every example.
    const thumbnails = /** @type {Record<string, Thumbnail>} */ (/** @type {unknown} */ (file?.default ?? {}));
    PRESETS.forEach(async (preset) => {
      const [thumbnail, canvas] = [thumbnails[preset.id], this.#canvases.get(preset.id)];
      if (!thumbnail || !canvas) return;
      new Painter(canvas).draw(await thumbnailPicture(preset, thumbnail), theme, SURFACE);
    });
  }
}
