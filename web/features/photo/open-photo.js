/** The dialog that takes a picture. Nothing touches the document until the picture is known to be sound. */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { button, inputOf } from "../../kit/widgets.js";
import { counted } from "../../state/numerals.js";
import { siteUrl } from "../../transport/assets.js";
import { MOST_MEGABYTES, MOST_MEGAPIXELS } from "./decode.js";
import styles from "./open-photo.css";
import { openPicture, readPicture } from "./pictures.js";
import { SAMPLE_SIZE } from "./sample.js";

/** A lab with no site is in a notebook, whose Python may run on another computer. */
const DESTINATION = siteUrl ? "It never leaves this browser." : "It goes only to this notebook's kernel.";

export default class OpenPhoto {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.task = new Task(lab);
    lab.adopt(styles);
  }

  /** @param {File} [file] */
  show(file) {
    const { lab } = this;
    lab.player.pause();
    if (!file) return;
    this.task.run("read", async (watch) => {
      openPicture(lab, await watch.wait(readPicture(file)), file.name);
      lab.showDialog(null);
    });
  }

  hide() {
    this.task.stop();
  }

  render() {
    const { lab, task } = this;
    const input = () => /** @type {HTMLInputElement} */ (lab.shadow.querySelector(".open-photo [type=file]"));
    const chosen = (/** @type {Event} */ event) => {
      const file = inputOf(event).files?.[0];
      if (file) lab.showDialog("photo", file);
      // Otherwise the same file, once mended, could not be chosen again.
      inputOf(event).value = "";
    };
    const openExample = () => {
      lab.showDialog(null);
      lab.openPreset("photo");
    };
    return html`
      <div class="open-photo">
        ${failureOf(task)}
        <p>
          The colours of ${counted(SAMPLE_SIZE)} of its pixels become the points. At every step the picture is redrawn
          from the k colours of the fit.
        </p>
        <div class="target">
          <p class="lead" role="status">${task.working ? "Opening…" : lab.shows("open") ? "Drop or paste a picture here" : nothing}</p>
          <div class="choices">
            ${button("Choose a picture", () => input().click(), { kind: "primary" })} ${button("Use the example", openExample)}
          </div>
          <p class="muted small">
            JPEG, PNG, WebP or GIF, up to ${MOST_MEGAPIXELS} megapixels and ${MOST_MEGABYTES} MB. ${DESTINATION}
          </p>
          <input type="file" accept="image/*" hidden @change=${chosen} />
        </div>
      </div>
    `;
  }
}
