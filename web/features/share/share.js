/** Share: the run as a link, as a file, or as a figure in another page. */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import own from "../../generated/own-texts.json" with { type: "json" };
import { saveScene } from "../../kit/scene-file.js";
import { button, inputOf, toggle } from "../../kit/widgets.js";
import { sameItems } from "../../plot/painter.js";
import { pointCount } from "../../state/format.js";
import { counted } from "../../state/numerals.js";
import { isOwn } from "../../state/own-family.js";
import { loadPreset } from "../../state/presets.js";
import { siteUrl } from "../../transport/assets.js";
import { Builder } from "./builder.js";
import { Copier } from "./copying.js";
import styles from "./share.css";
import { SharedScene } from "./shared-scene.js";
import { wording } from "./wording.js";

/** Chat and mail programs begin to cut links at about this length. */
const SAFE_CHARACTERS = 8000;
const LOCAL = /^file:|^https?:\/\/([\w.-]*\.)?(localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])[:/]/;

/**
 * The folder that an address means, whether it is typed with its page, its final slash and its https:// or without.
 * @param {string} typed
 */
function folderOf(typed) {
  try {
    const { origin, pathname } = new URL(typed.includes("://") ? typed : `https://${typed}`);
    return origin.startsWith("http") ? origin + pathname.replace(/\/([^/]*\.(html|js))?$|$/, "/") : null;
  } catch {
    return null;
  }
}

export default class Share {
  #code = true;
  #hideSolution = false;
  /** Whether the user has agreed, since the dialog opened, to share the pixels of their picture. */
  #withPixels = false;
  /** Where the site is to be published, as typed. */
  #published = "";
  /** @type {{key: unknown[], sharedScene: SharedScene} | null} */
  #made = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.link = new Copier(lab, "link");
    this.builder = new Builder(lab);
    lab.adopt(styles);
  }

  show() {
    const { lab } = this;
    lab.player.pause();
    // An embed can name an example only if its scene is here to compare with. After a reload it may not be.
    const compare = () => {
      this.#made = null;
      lab.refresh();
    };
    loadPreset(lab.doc.intactPreset)?.then(compare, () => {});
  }

  hide() {
    this.#made = null;
    this.#withPixels = false;
    this.link.forget();
    this.builder.hide();
  }

  drawn() {
    this.builder.drawn();
  }

  render() {
    const { doc } = this.lab;
    if (doc.data.photo && !doc.data.photo.example && !this.#withPixels) return this.#askAboutPixels();
    const sharedScene = this.#sharedScene();
    const site = folderOf(this.#published.trim()) ?? siteUrl;
    const link = site && sharedScene.fragment ? site + sharedScene.fragment : "";
    const tooLong = sharedScene.fragment === null;
    const fileOnly = tooLong || !site;
    const include = (/** @type {boolean} */ on) => {
      this.#code = on;
      this.lab.refresh();
    };
    const hide = (/** @type {boolean} */ on) => {
      this.#hideSolution = on;
      this.lab.refresh();
    };
    const isTemplate = own.templates.some(({ id }) => id === doc.code?.exercise);
    const hasSolution = this.#withCode && doc.code?.exercise && !isTemplate && doc.code.solution !== false;
    return html`
      <div class="share">
        ${!siteUrl || LOCAL.test(siteUrl) ? this.#warning() : nothing}
        ${wording(this.lab)}
        <div class="address">
          ${fileOnly ? nothing : html`${this.link.field("Link", link)} ${this.link.button(link, "primary")}`}
          ${button("Save scene file", () => saveScene(sharedScene.scene()), { kind: fileOnly ? "primary" : "", help: "Open takes it back in, and an embed can show it." })}
          ${doc.code && !isOwn(doc.settings.family) ? toggle("With my code", this.#code, include, "It is shown to the reader, and runs only if they press Run.") : nothing}
          ${hasSolution ? toggle("Hide the solution", this.#hideSolution, hide, "For an assignment: the Code tab then has no Solution link.") : nothing}
        </div>
        <p>${this.link.status(link)} <span class="muted">${this.#about(link, tooLong)}</span></p>
        ${site ? html`<h3>Embed it in a page</h3>${this.builder.render(sharedScene, site)}` : nothing}
      </div>
    `;
  }

  /** A family of the user's own is nothing without its code. */
  get #withCode() {
    return this.#code || isOwn(this.lab.doc.settings.family);
  }

  #askAboutPixels() {
    const { n, name } = this.lab.doc.data;
    const agree = () => {
      this.#withPixels = true;
      this.lab.refresh();
    };
    return html`
      <div class="share">
        <p class="note">
          These points are ${counted(n)} pixels of ${name || "a picture"}. A link, a scene file or an embed would hold them
          and that name, and a rough likeness can be made from them. It would not hold the picture itself.
        </p>
        <div class="address">${button("Share the sampled pixels", agree)}</div>
      </div>
    `;
  }

  #sharedScene() {
    const { doc, run, view } = this.lab;
    const options = { code: this.#withCode, hideSolution: this.#hideSolution };
    // Python may still be drawing the start, or catching up with a long run.
    const key = [
      doc.data,
      doc.settings,
      run.start,
      view.goal,
      run.iteration === view.goal,
      doc.code,
      doc.caption,
      doc.names,
      ...Object.values(view.staging),
      ...Object.values(options),
    ];
    if (!this.#made || !sameItems(key, this.#made.key)) {
      this.#made = { key, sharedScene: new SharedScene(this.lab, options, () => this.lab.refresh()) };
    }
    return this.#made.sharedScene;
  }

  /**
   * @param {string} link
   * @param {boolean} tooLong
   */
  #about(link, tooLong) {
    const { doc, run } = this.lab;
    const place = doc.driver ? `${run.first}, because only Run repeats your code's steps` : run.iteration;
    const held = `the ${pointCount(doc.data)}, the settings, the start and how it is shown, and opens at iteration ${place}`;
    if (tooLong) return `This is too much for a link. Send the file, which holds ${held}.`;
    if (!link && !siteUrl) return `The file holds ${held}.`;
    const long = ` It is ${counted(link.length)} characters long: if a program cuts it short, send the file.`;
    return `The link itself holds ${held}. Nothing is uploaded.${link.length > SAFE_CHARACTERS ? long : ""}`;
  }

  #warning() {
    const typed = (/** @type {Event} */ event) => {
      this.#published = inputOf(event).value;
      this.lab.refresh();
    };
    return html`
      <div class="local note">
        <p>
          ${siteUrl ? "This lab runs on your own computer, so its links and embeds work only there." : "This lab runs in a notebook, so its links and embeds need a site."}
          To publish them, upload the folder that <code>em-lab site DIR</code> writes, and give its address.
        </p>
        <input type="url" aria-label="Address of the published site" placeholder="https://example.org/em-lab/"
          .value=${this.#published} @input=${typed} />
      </div>
    `;
  }
}
