/** What the rows of each cluster are like, in all the columns of the opened file, fitted or not. */
/** @import {ProfileCard, ProfilesView} from "../../generated/protocol.js" */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Entry} from "../../state/types.js" */

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { Capture } from "../../kit/capture/capture.js";
import { save } from "../../kit/capture/saving.js";
import { bringToRest, fitAtRest, unfinishedRun } from "../../kit/fit-on-show.js";
import { picksOf } from "../../kit/table-file.js";
import { Task } from "../../kit/task.js";
import { failureOf, progressOf } from "../../kit/task-view.js";
import { badge, button, inputOf } from "../../kit/widgets.js";
import { colorsWithNoise, css } from "../../plot/theme.js";
import { groupName, groupsOf } from "../../state/groups.js";
import { LIMITS } from "../../state/limits.js";
import { namesOf } from "../../state/names.js";
import styles from "./profiles.css";
import { profileTable } from "./table.js";

const TYPES = { html: "text/html", csv: "text/csv" };

export default class Profiles {
  #saved = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<ProfilesView>} */
    this.describing = new Task(lab);
    this.saving = new Task(lab);
    lab.adopt(styles);
  }

  show() {
    bringToRest(this.lab);
  }

  hide() {
    this.describing.clear();
    this.saving.stop();
    this.#saved = "";
  }

  render() {
    const { lab, describing } = this;
    const entry = fitAtRest(lab);
    const view = entry && describing.follow([entry], async (watch) => (await this.#ask(entry, watch)).view);
    const body = () => {
      if (lab.run.problem) return html`<p class="note plain">There is no fit yet. ${lab.run.problem}</p>`;
      if (entry && describing.error) return failureOf(describing);
      if (entry && view && describing.done) return this.#profiles(entry, view);
      return html`<p aria-busy=${!!entry}>${progressOf(describing, "Describing the clusters")}</p>`;
    };
    return html`<div class="profiles">${unfinishedRun(lab)} ${body()}</div>`;
  }

  /**
   * @param {Entry} entry
   * @param {Watch} watch
   * @param {{form?: keyof typeof TYPES, title?: string, names?: string[], colours?: number[][]}} [file]
   */
  async #ask({ state, segment: { data } }, watch, file = {}) {
    const { runner, doc } = this.lab;
    const picks = picksOf.get(data);
    /** @type {string[]} */
    const groupNames = [];
    const origins = picks ? null : data.origins;
    for (const [rank, label] of (origins ? (groupsOf(data)?.labels ?? []) : []).entries())
      groupNames[label] = groupName(data, label, rank);
    const table = { file: picks?.file.number ?? null, columns: picks?.columns, weights: picks?.weights };
    const request = { state, ...table, group_names: Array.from(groupNames, (name) => name ?? ""), ...file };
    try {
      await picks?.file.read(picks.format, watch);
      const { reply } = await watch.untilDone(
        () => runner.session.call("profiles.describe", data, doc.settings, request, origins ? { origins } : {}),
        ({ reply }) => {
          // The worker was replaced between two slices, and lacks the file.
          if (reply.missing) throw Object.assign(new Error("Python lacks the file."), { code: "restarted" });
        },
      );
      return reply;
    } finally {
      picks?.file.release();
    }
  }

  /**
   * @param {Entry} entry
   * @param {ProfilesView} view
   */
  #profiles(entry, view) {
    const { lab, saving } = this;
    const names = namesOf(lab);
    const colors = colorsWithNoise(lab.theme, lab.doc.settings.k).map((color) => css(color));
    const { data } = entry.segment;
    const onlyPlotted = data.imported && !picksOf.has(data);
    const write = (/** @type {keyof typeof TYPES} */ form) =>
      saving.run("Writing", async (watch) => {
        const capture = new Capture(lab);
        const { text } = await this.#ask(entry, watch, {
          form,
          title: capture.title,
          names,
          colours: lab.theme.colors,
        });
        this.#saved = `Saved ${save(capture.fileName(`-profiles.${form}`), text ?? "", TYPES[form])}.`;
      });
    const off = saving.working;
    return html`
      <div class="summary">
        <p>${view.heading}.</p>
        ${button("Page", () => write("html"), { icon: "download", off, help: "One HTML file, to show or print. It holds no rows." })}
        ${button("CSV", () => write("csv"), { icon: "download", off, help: "Every figure, with all its digits and all the levels." })}
      </div>
      <p class="saved" role="status">${off ? progressOf(saving, "Writing") : this.#saved}</p>
      ${failureOf(saving)}
      <div class="cards">${view.cards.map((card, at) => this.#card(card, names, colors[at]))}</div>
      ${profileTable(view, names, colors, lab.theme)}
      <p class="muted key">
        ${view.key} ${view.notes.join(" ")}
        ${onlyPlotted ? "To describe the file's other columns too, open it again." : nothing}
      </p>
    `;
  }

  /**
   * @param {ProfileCard} card
   * @param {string[]} names
   * @param {string} color
   */
  #card({ label, size, sentence }, names, color) {
    const { doc, theme } = this.lab;
    const rename = (/** @type {Event} */ event) => {
      const texts = Array.from({ length: doc.settings.k }, (_, j) => names[j] ?? "");
      doc.setNames(texts.with(label, inputOf(event).value));
    };
    const name = html`${badge(Math.max(label, 0), theme)}
      <input type="text" aria-label="Name of cluster ${label + 1}" placeholder="Name it" maxlength=${LIMITS.nameCharacters}
        .value=${live(names[label] ?? "")} @input=${rename} />`;
    return html`
      <section class="cluster" aria-label=${label < 0 ? "Noise" : `Cluster ${label + 1}`} .style=${`border-color: ${color}`}>
        <div class="title">${label < 0 ? html`<b>Noise</b>` : name}<span class="muted">${size}</span></div>
        <p>${sentence}</p>
      </section>
    `;
  }
}
