/** The embed builder: its choices, its preview and its two snippets. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Embed} from "./snippets.js" */

import { html, nothing } from "lit-html";
import { libraryNote } from "../../kit/library-note.js";
import { SCENE_FILE, saveScene } from "../../kit/scene-file.js";
import { inputOf, select, toggle } from "../../kit/widgets.js";
import { sameItems } from "../../plot/painter.js";
import { isOwn } from "../../state/own-family.js";
import { Copier } from "./copying.js";
import { Preview } from "./preview.js";
import { RecordingFile } from "./recording-file.js";
import { SharedScene } from "./shared-scene.js";
import { iframeSnippet, scriptSnippet } from "./snippets.js";

/** @param {Record<string, string>} labels */
const choices = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }));

const BASES = choices({
  none: "The plot alone",
  transport: "Run controls",
  compact: "Run controls and brush",
  full: "The whole lab",
});
const EXTRAS = choices({
  chart: "Chart",
  parameters: "Parameters",
  k: "k",
  remedy: "Remedy",
  halves: "E and M",
  log: "Log",
  explain: "Explain",
  why: "Why it works",
  code: "Code",
});
const FOR_SERIES = choices({ order: "Mixture or chain", states: "States" });
const THEMES = choices({ "": "As the page", light: "Light", dark: "Dark" });
const PLACES = choices({ snippet: "In the snippet", file: "In a file" });

/**
 * Whether a file is on this site's origin, where embed.html may read it.
 * @param {string} address
 * @param {string} site
 */
function beside(address, site) {
  try {
    return new URL(address.trim(), site).origin === new URL(site).origin;
  } catch {
    return false;
  }
}

export class Builder {
  #chosen = {
    base: "compact",
    /** @type {string[]} */
    extras: [],
    theme: "",
    autoplay: false,
    loop: false,
    newStarts: false,
    rewound: false,
    place: "snippet",
    file: SCENE_FILE,
  };
  /** @type {{key: unknown[], sharedScene: SharedScene, preview: Preview} | null} */
  #made = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.script = new Copier(lab, "script");
    this.iframe = new Copier(lab, "iframe");
    this.recording = new RecordingFile(lab);
  }

  /**
   * @param {SharedScene} shared The scene as the link has it.
   * @param {string} site
   */
  render(shared, site) {
    const { doc, run } = this.lab;
    const { base, theme, autoplay, loop, place, file } = this.#chosen;
    const extras = new Set([...this.#chosen.extras, ...this.#needed]);
    const controls = base === "full" ? base : [base, ...extras].join(" ").replace(/^none /, "");
    // A run that plays by itself should have something left to play.
    const rewound = this.#chosen.rewound || autoplay;
    const options = { controls, autoplay, loop, theme };
    const mayDrawStarts = loop && !doc.pinned && !doc.caption.trim();
    const newStarts = mayDrawStarts && this.#chosen.newStarts;
    const { sharedScene, preview } = this.#make(shared, { rewound, pinned: loop && !newStarts }, options);
    const { preset, fragment } = sharedScene;
    const filed = !preset && (place === "file" || fragment === null);
    const scene = preset ? { preset } : filed ? file.trim() && { file: file.trim() } : fragment && { fragment };
    const title = `${doc.data.name ? `${doc.data.name}: an` : "An"} interactive figure of clustering`;
    const { heights } = preview;
    const recording = this.recording.address(sharedScene);
    /** @type {Embed | null} */
    const embed = scene && heights.length ? { ...options, site, scene, recording, title, heights } : null;
    const unreadableByIframe = (filed && !beside(file, site)) || !beside(recording, site);
    return html`
      ${libraryNote(this.lab, "The embedded figure plays", "A reader can run your code from its Code tab, if you share both.")}
      <div class="builder">
        <div class="choices">
          ${select("Show", BASES, base, (base) => this.#choose({ base }))} ${base === "full" ? nothing : this.#extras()}
          ${select("Theme", THEMES, theme, (theme) => this.#choose({ theme }))}
          <div class="switches">
            ${toggle("Autoplay", autoplay, (autoplay) => this.#choose({ autoplay }), "Runs from its start once it is in view.")}
            ${toggle("Loop", loop, (loop) => this.#choose({ loop }), "Plays this run again a few seconds after it ends.")}
            ${mayDrawStarts ? toggle("New starts", newStarts, (newStarts) => this.#choose({ newStarts }), "Each later run begins from a new random start, and a tally counts the collapses.") : nothing}
            ${run.iteration > run.first && !autoplay ? toggle("From the start", rewound, (rewound) => this.#choose({ rewound }), "Opens before the first iteration.") : nothing}
          </div>
          ${preset || fragment === null ? nothing : select("Points", PLACES, place, (place) => this.#choose({ place }))}
          ${filed ? this.#file(sharedScene) : nothing} ${this.recording.render(sharedScene)}
        </div>
        <div class="preview" role="group" aria-label="Preview">${preview.element}</div>
        <div class="snippets">
          ${this.#snippet(this.script, "Script", "For a page whose HTML you write.", embed ? scriptSnippet(embed) : "")}
          ${this.#snippet(
            this.iframe,
            "Iframe",
            unreadableByIframe ? "It reads only files on EM Lab's own site." : "For a site that takes no scripts.",
            embed && !unreadableByIframe ? iframeSnippet(embed) : "",
          )}
        </div>
      </div>
    `;
  }

  drawn() {
    this.#made?.preview.drawn();
  }

  hide() {
    this.#made?.preview.close();
    this.#made = null;
    this.script.forget();
    this.iframe.forget();
    this.recording.hide();
  }

  /** @param {object} changes */
  #choose(changes) {
    Object.assign(this.#chosen, changes);
    this.lab.refresh();
  }

  /**
   * Each choice makes a new preview, so that it opens as the user of the embed will find it.
   * @param {SharedScene} shared
   * @param {{rewound: boolean, pinned: boolean}} changes How the embed's scene differs from that.
   * @param {ConstructorParameters<typeof Preview>[2]} options
   */
  #make(shared, changes, options) {
    const key = [shared, ...Object.values(changes), ...Object.values(options)];
    if (this.#made && sameItems(key, this.#made.key)) return this.#made;
    this.#made?.preview.close();
    const refresh = () => this.lab.refresh();
    const differs = changes.rewound || changes.pinned;
    const sharedScene = differs ? new SharedScene(this.lab, { ...shared.options, ...changes }, refresh) : shared;
    this.#made = { key, sharedScene, preview: new Preview(this.lab.createFigure(), sharedScene, options, refresh) };
    return this.#made;
  }

  /** A reader can run a family that is code only where they can read it. */
  get #needed() {
    return isOwn(this.lab.doc.settings.family) ? ["code"] : [];
  }

  #extras() {
    const { extras } = this.#chosen;
    const flip = (/** @type {string} */ word) =>
      this.#choose({ extras: extras.includes(word) ? extras.filter((other) => other !== word) : [...extras, word] });
    const offered = this.lab.doc.data.order ? [...FOR_SERIES, ...EXTRAS] : EXTRAS;
    return html`
      <div class="extras" role="group" aria-label="Also show">
        ${offered.map(
          ({ value, label }) =>
            html`<label><input type="checkbox" .checked=${[...extras, ...this.#needed].includes(value)} ?disabled=${this.#needed.includes(value)} @change=${() => flip(value)} />${label}</label>`,
        )}
      </div>
    `;
  }

  /** @param {SharedScene} sharedScene */
  #file(sharedScene) {
    return html`
      <label class="field">
        <span>Address</span>
        <input type="text" aria-label="Address of the scene file" spellcheck="false" autocapitalize="off"
          .value=${this.#chosen.file} @input=${(/** @type {Event} */ event) => this.#choose({ file: inputOf(event).value })} />
      </label>
      <p class="muted">
        <button type="button" class="link" @click=${() => saveScene(sharedScene.scene())}>Save the file</button>
        and upload it beside your page or, for the iframe, beside embed.html.
      </p>
    `;
  }

  /**
   * @param {Copier} copier
   * @param {string} name
   * @param {string} use
   * @param {string} text
   */
  #snippet(copier, name, use, text) {
    return html`
      <div class="snippet">
        <p><b>${name}.</b> <span class="muted">${use}</span></p>
        ${copier.field(`${name} snippet`, text)}
        <div class="buttons">${copier.button(text)} ${copier.status(text)}</div>
      </div>
    `;
  }
}
