/** The examples by name, each with a thumbnail of how its run ends. */
/** @import {Thumbnail} from "../../state/presets.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { icon } from "../../kit/icons.js";
import { loadDrawing } from "../../plot/families/index.js";
import { Painter } from "../../plot/painter.js";
import { homeBox, skewedBox, zoomed } from "../../state/box.js";
import { PRESETS } from "../../state/presets.js";
import { readScene } from "../../state/scene.js";
import styles from "./examples.css";

const SURFACE = { width: 104, height: 72, ratio: 2, small: true };

/** An example that is not listed here comes under the last heading. */
const TOPICS = Object.entries({
  "How EM fits": ["three-clusters", "overlap", "faithful", "faithful-standardised", "one-column", "photo"],
  "How it fails": [
    "collapse-point",
    "collapse-line",
    "narrow-starts",
    "collapse-two-points",
    "overfitting",
    "local-optimum",
    "likelier-but-worse",
  ],
  "Where k-means fails": ["unequal-variances", "unequal-sizes", "stretched", "unscaled", "outlier"],
  "Rows in order: hidden Markov models": ["earthquakes", "casino", "waits", "markets", "chain-collapse"],
  "Other models": [],
});

/** @param {string} id */
const topicOf = (id) => TOPICS.find(([, ids]) => ids.some((other) => other === id)) ?? TOPICS.at(-1);

export default class Examples {
  #canvases = new Map(PRESETS.map(({ id }) => [id, document.createElement("canvas")]));
  /** @type {unknown} The theme in which the thumbnails were drawn. */
  #drawn;
  /** The caption of the example that is pointed at. */
  #caption = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  render() {
    const { lab } = this;
    const beginAfresh = () => {
      lab.openPreset("blank");
      lab.view.set({ tool: "brush" });
    };
    const blank = this.#card("Blank canvas", "Paint your own points.", icon("brush"), false, beginAfresh);
    const drawSeries = () => lab.openPreset("blank-series");
    const series = this.#card(
      "Empty series",
      "Hold and drag to draw your own series.",
      icon("brush"),
      false,
      drawSeries,
    );
    const card = (/** @type {typeof PRESETS[number]} */ { id, title, caption }) =>
      this.#card(title, caption, this.#canvases.get(id), lab.doc.intactPreset === id, () => lab.openPreset(id));
    return html`
      <div class="examples">
        ${TOPICS.map(
          (topic, i) => html`
            <section role="group" aria-label=${topic[0]}>
              <h3>${topic[0]}</h3>
              <div class="cards">
                ${!i && lab.shows("brush") ? blank : nothing} ${topic === topicOf("earthquakes") && lab.shows("brush") ? series : nothing}
                ${PRESETS.filter(({ id }) => topicOf(id) === topic).map(card)}
              </div>
            </section>`,
        )}
        <p class="about muted" aria-hidden="true">${this.#caption || "Each picture shows how the run ends. Undo brings your own points back."}</p>
      </div>
    `;
  }

  /**
   * @param {string} title
   * @param {string} caption
   * @param {unknown} picture
   * @param {boolean} current
   * @param {() => void} open
   */
  #card(title, caption, picture, current, open) {
    const tell = (/** @type {string} */ words) => () => {
      this.#caption = words;
      this.lab.refresh();
    };
    const press = () => {
      open();
      this.lab.showDialog(null);
    };
    return html`
      <button type="button" aria-description=${caption} aria-pressed=${current} @click=${press}
        @pointerenter=${tell(caption)} @pointerleave=${tell("")} @focus=${tell(caption)} @blur=${tell("")}
      ><span class="picture">${picture}</span>${title}</button>`;
  }

  async drawn() {
    const { theme } = this.lab;
    if (theme === this.#drawn) return;
    this.#drawn = theme;
    const file = await import("../../generated/thumbnails.json", { with: { type: "json" } }).catch(() => null);
    /** @type {Record<string, Thumbnail>} If they cannot be fetched, the examples have only their names. */
    const thumbnails = file?.default ?? {};
    PRESETS.forEach(async (preset) => {
      const [thumbnail, canvas] = [thumbnails[preset.id], this.#canvases.get(preset.id)];
      if (!thumbnail || !canvas) return;
      const { end, labels, densities, scene = preset.scene } = thumbnail;
      const { data, settings, pair = [0, 1] } = readScene(scene);
      const values = new Uint8Array((settings.k + 1) * data.n);
      for (let row = 0; row < data.n; row++) values[Number.parseInt(labels[row], 36) * data.n + row] = 255;
      const responsibilities = { data, k: settings.k, values };
      const home = skewedBox(data, settings) ?? homeBox(data, pair);
      const view = data.drawn ? zoomed(home, [0.5, 0.5], 1.2) : home;
      const picture = { data, view, responsibilities, parameters: end, densities, settings };
      // If it cannot be fetched, the thumbnail has only its points.
      await loadDrawing(settings, [], data)?.catch(() => {});
      new Painter(canvas).draw({ ...picture, pair, colouring: data.photo && "own" }, theme, SURFACE);
    });
  }
}
