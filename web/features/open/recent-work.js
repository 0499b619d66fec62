/** The user's other work, which the lab page keeps in the browser, and the choice to keep a table there too. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {KeptWork, KeptWorks} from "../../state/work.js" */
import { html, nothing } from "lit-html";
import { Task } from "../../kit/task.js";
import { button, toggle } from "../../kit/widgets.js";
import { plural } from "../../state/format.js";
import styles from "./recent-work.css";

/**
 * @param {Lab} lab
 * @param {boolean} kept Whether the table on the plot is to outlast the tab.
 */
export const keepTable = (lab, kept) => lab.autosave?.keepTable(kept).catch((error) => lab.complain(error));

/**
 * @param {boolean} kept
 * @param {(kept: boolean) => void} change
 */
export const keepSwitch = (kept, change) => html`
  <div class="keep-switch">
    ${toggle("Keep in this browser", kept, change)}
    <span class="muted small">${kept ? "Anyone who uses this browser can open it." : "The table goes when you close this tab."}</span>
  </div>
`;

export class RecentWork {
  #removals = 0;
  /** @type {KeptWork | null} The one whose removal waits for a second press. */
  #confirming = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<KeptWork[]>} */
    this.task = new Task(lab);
    lab.adopt(styles);
  }

  render() {
    const { dialog, autosave } = this.lab;
    const works = autosave && this.task.follow([dialog, this.#removals], () => autosave.others());
    if (!works?.length) return nothing;
    return html`
      <section class="recent-work" aria-labelledby="recent-work">
        <h3 id="recent-work">Your other work in this browser</h3>
        <ul>${works.map((work) => this.#item(work))}</ul>
      </section>
    `;
  }

  /** @param {KeptWork} work */
  #item(work) {
    const { lab } = this;
    const when = new Date(work.editedAt).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    const open = () => {
      lab.showDialog(null);
      work.open().catch((error) => lab.complain(error));
    };
    const remove = async () => {
      if (this.#confirming === work) {
        await work.remove().catch((error) => lab.complain(error));
        this.#removals++;
      }
      this.#confirming = work;
      lab.refresh();
    };
    return html`
      <li>
        <button type="button" class="button quiet work" @click=${open}>
          <b>${work.name || "Painted points"}</b>
          <span class="muted">${plural(work.n, "point")}, ${when}${work.tabOnly ? ", in this tab only" : ""}</span>
        </button>
        ${button(this.#confirming === work ? "Delete for good" : "Delete", remove, { kind: "quiet" })}
      </li>
    `;
  }
}
