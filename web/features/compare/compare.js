/** Two to four runs on the figure's points, from its start, side by side and stepped together. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Settings} from "../../state/types.js" */
/** @import {Changes} from "./presets.js" */
/** @import {Lane} from "./comparison.js" */

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { libraryNote } from "../../kit/library-note.js";
import { tabPlayers } from "../../kit/tab-players.js";
import { Task } from "../../kit/task.js";
import { failureOf } from "../../kit/task-view.js";
import { button, inputOf, select } from "../../kit/widgets.js";
import { sameItems } from "../../plot/painter.js";
import { UNIT_SQUARE } from "../../state/box.js";
import { FigureState } from "../../state/figure.js";
import { counted } from "../../state/numerals.js";
import { applies, changed } from "../../state/settings.js";
import { sharedView } from "./axes.js";
import { Card } from "./card.js";
import styles from "./compare.css";
import { Comparison } from "./comparison.js";
import { editor } from "./editor.js";
import {
  anotherLane,
  CHOICES,
  FEWEST_LANES,
  firstLineup,
  lineupsFor,
  MOST_LANES,
  settingsOf,
  sharesStart,
  titleOf,
} from "./presets.js";

/** Every lane holds the points again. */
const MOST_NUMBERS = 500_000;
const OWN = { value: "own", label: "Your own", help: "Runs of your own choosing." };

export default class Compare {
  /** The line-up that the user chose, or "" to go by the figure's settings. */
  #lineup = "";
  /** @type {Changes[] | null} The lanes, once they no longer follow from a line-up. */
  #changes = null;
  /** @type {{from: Settings, to: Settings} | null} How opening a lane changed the figure's settings. */
  #opened = null;
  /** The place of the lane whose settings are open. */
  #editing = -1;
  /** @type {unknown[]} What the lanes were last entered for. */
  #entered = [];
  #view = UNIT_SQUARE;
  /** What every lane shows until Python has begun their runs. */
  #preview = new FigureState();
  /** A selector for what takes the focus from a control that has gone. */
  #focus = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
    this.comparison = new Comparison(lab);
    this.cards = Array.from(
      { length: MOST_LANES },
      () => new Card(lab, (iteration) => this.comparison.seek(iteration)),
    );
    /** @type {Task<Record<string, number>>} */
    this.strengths = new Task(lab);
  }

  hide() {
    tabPlayers.delete(this.lab);
    this.comparison.leave();
    this.#entered = [];
    this.#preview = new FigureState();
    for (const card of this.cards) card.release();
  }

  /** The settings that the lanes are changes to. They follow the figure's, but opening a lane does not move the others. */
  get #base() {
    const { settings } = this.lab.doc;
    const base = settings === this.#opened?.to ? this.#opened.from : settings;
    // A family that k-means leaves unused is not the model on show.
    return applies("family", base) ? base : changed(base, { family: undefined });
  }

  get #figure() {
    return { data: this.lab.doc.data, settings: this.#base };
  }

  get #chosen() {
    const figure = this.#figure;
    // Lanes of the user's own are put aside while the figure has a model that they do not suit.
    if (this.#changes?.every((changes) => sharesStart(figure, changed(figure.settings, changes)))) return undefined;
    return lineupsFor(figure).find(({ value }) => value === this.#lineup) ?? firstLineup(figure);
  }

  /** @returns {Changes[]} */
  get #lanes() {
    return this.#chosen?.lanes ?? this.#changes ?? [];
  }

  get #settings() {
    return this.#lanes.map((changes) => settingsOf(this.#base, changes, this.strengths.value ?? {}));
  }

  render() {
    const { data } = this.lab.doc;
    const { problem } = this.lab.run;
    const limit = `Comparing takes at most ${counted(MOST_NUMBERS)} numbers (rows × columns), since each run holds them all.`;
    const none = problem && "There is no run to compare yet. The plot says what is missing.";
    const obstacle = none || (data.n * data.d > MOST_NUMBERS ? limit : "");
    if (!obstacle) this.#follow();
    else if (this.#preview.doc.data.n) this.hide();
    const all = this.#settings;
    const notice = obstacle || (this.strengths.error && failureOf(this.strengths));
    return html`
      <div class="compare">
        ${libraryNote(this.lab, "These runs use")} ${this.#controls(all)}
        <div class="lanes">
          ${all.map((_, i) => this.#card(all, i))} ${notice ? html`<p class="obstacle">${notice}</p>` : nothing}
        </div>
        <p class="muted about">Same points, same start. ${(this.#chosen ?? OWN).help}</p>
      </div>
    `;
  }

  drawn() {
    const { comparison, lab } = this;
    for (const [i, lane] of comparison.lanes.entries()) this.cards[i].draw(lane, this.#view);
    if (!comparison.lanes.length) for (const card of this.cards) card.draw(this.#preview, this.#preview.view.box);
    if (this.#focus) /** @type {HTMLElement | null} */ (lab.root.querySelector(this.#focus))?.focus();
    this.#focus = "";
  }

  /** Keeps the lanes on the figure's points and start, but not while the user is still changing them. */
  #follow() {
    const { doc, run, view, runner, player, plot } = this.lab;
    const { data, settings } = doc;
    const { start } = run;
    const { pair } = view;
    if (!this.comparison.lanes.length && (this.#preview.doc.data !== data || this.#preview.run.start !== start)) {
      this.#preview.doc.open({ data, start, settings, view: sharedView(data, start, pair) }, { undoable: false });
    }
    if (!runner.awake || !start || player.painting || plot.gestures.mean !== null) return;
    const ask = async () => (await runner.library.call("compare.strengths", data, settings, {})).reply.strengths;
    const strengths = this.strengths.follow([data, settings], ask);
    const key = [data, start, settings, pair, strengths, this.#lineup, this.#changes];
    if (!strengths || !this.strengths.done || sameItems(key, this.#entered)) return;
    this.#entered = key;
    this.#view = sharedView(data, start, pair);
    this.comparison.enter(data, start, run.first, this.#settings);
    tabPlayers.set(this.lab, this.comparison);
  }

  /** @param {Settings[]} all */
  #controls(all) {
    const { comparison } = this;
    const off = !comparison.lanes.length;
    const choose = (/** @type {string} */ id) => {
      [this.#lineup, this.#changes, this.#opened, this.#editing] = [id, null, null, -1];
      this.lab.refresh();
    };
    const [lineups, another] = [lineupsFor(this.#figure), all.length < MOST_LANES && anotherLane(this.#figure, all)];
    const add = () => another && this.#rearrange([...this.#lanes, another], all.length);
    const run = comparison.moving
      ? button("Stop all", () => comparison.stop(), { icon: "pause", kind: "primary" })
      : button("Run all", () => comparison.play(), { icon: "play", kind: "primary", off });
    return html`
      <div class="controls" role="group" aria-label="All the runs">
        <div class="buttons lineup">
          ${select("Line-up", this.#chosen ? lineups : [...lineups, OWN], (this.#chosen ?? OWN).value, choose)}
          ${button("Add a run", add, { icon: "plus", off: !another, help: `Up to ${MOST_LANES} runs` })}
        </div>
        <div class="buttons together">
          ${button("Rewind", () => comparison.seek(0), { icon: "restart", off: comparison.iteration <= comparison.first, help: "All to the start" })} ${run}
          ${button("Advance all", () => comparison.step(), { off: comparison.ended, help: "One iteration on" })}
          ${button("Finish all", () => comparison.finish(), { off: comparison.ended, help: "Straight to the end" })}
        </div>
        <div class="buttons scrubber">
          <input type="range" aria-label="Position of all runs" min=${comparison.first} max=${comparison.reach}
            .value=${live(String(Math.min(comparison.goal, comparison.reach)))}
            @input=${(/** @type {Event} */ event) => comparison.seek(inputOf(event).valueAsNumber)} />
          <b>${String(comparison.iteration).padStart(3, "0")}</b>
        </div>
      </div>
    `;
  }

  /**
   * @param {Settings[]} all
   * @param {number} i
   */
  #card(all, i) {
    const { lab } = this;
    const [card, title] = [this.cards[i], titleOf(all[i], all)];
    const lane = this.comparison.lanes.length === all.length ? this.comparison.lanes[i] : undefined;
    const editing = this.#editing === i;
    const toggle = () => {
      this.#editing = editing ? -1 : i;
      this.#focus = ".compare .editor select";
      lab.refresh();
    };
    const change = (/** @type {Changes} */ changes) => {
      const { strength, ...rest } = this.#lanes[i];
      const edited = {
        ...(changes.remedy ? rest : this.#lanes[i]),
        ...(changes.strength && { remedy: all[i].remedy }),
      };
      this.#rearrange(
        this.#lanes.map((other, j) => (j === i ? { ...edited, ...changes } : other)),
        i,
      );
    };
    const remove = () => {
      this.#rearrange(
        this.#lanes.filter((_, j) => j !== i),
        -1,
      );
      this.#focus = ".compare .lineup button";
    };
    card.canvas.setAttribute("aria-label", `Plot of the run: ${title}`);
    return html`
      <div class="lane" role="group" aria-label=${title}>
        <div class="lane-head"><h3 title=${title}>${title}</h3>${lane && card.status(lane)}</div>
        <div class="picture">
          ${card.canvas} ${lane?.trouble ? html`<p class="cover" tabindex="0">${lane.run.problem || failureOf({ lab, error: lane.run.error, retry: () => lab.retry() })}</p>` : nothing}
        </div>
        <div class="facts" ?data-truth=${!!lab.doc.data.origins}>${lane && card.facts(lane, this.comparison.lanes)}</div>
        ${editing ? html`<div class="cover editor">${editor(this.#figure, all[i], this.strengths.value ?? {}, change)}</div>` : nothing}
        <div class="buttons actions">
          <button type="button" class="button quiet" aria-expanded=${editing} @click=${toggle}>${editing ? "Done" : "Edit"}</button>
          ${button(lab.standalone ? "Open in the lab" : "Enlarge", () => lane && this.#open(lane), { kind: "quiet", off: !lane || !!lane.trouble, help: "Puts this run on the large plot" })}
          ${button("Remove this run", remove, { icon: "close", bare: true, kind: "quiet", off: all.length <= FEWEST_LANES })}
        </div>
      </div>
    `;
  }

  /**
   * @param {Changes[]} changes
   * @param {number} editing
   */
  #rearrange(changes, editing) {
    [this.#lineup, this.#changes, this.#editing] = [OWN.value, changes, editing];
    this.lab.refresh();
  }

  /** @param {Lane} lane */
  #open({ doc: { settings }, run: { iteration } }) {
    const { doc, player, plot } = this.lab;
    const from = this.#base;
    const own = Object.fromEntries(CHOICES.map((name) => [name, settings[name]]));
    this.#lineup = (this.#chosen ?? OWN).value;
    player.pause();
    // The lanes are the library's runs, whatever drives the figure.
    doc.driver?.stop();
    doc.startFrom(null, {
      settings: { ...own, strength: settings.strength, missing: settings.missing },
      goal: iteration,
    });
    this.#opened = { from, to: doc.settings };
    this.lab.scrollTo(plot.element);
  }
}
