/** The trials as small multiples, grouped by outcome: one list, with one tab stop and the arrows within. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Census, Group, RestartStudy, Trial} from "./census.js" */
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { repeat } from "lit-html/directives/repeat.js";
import { plural, score } from "../../state/format.js";
import { groupWords, outcomeName, switchingWords, trialWords } from "./text.js";
import { Thumbnails } from "./thumbnails.js";

/** Hundreds of thumbnails that enter the page at once would hold up a frame. */
const ADDED_A_FRAME = 60;

/**
 * The option that an arrow up or down leads to: of the nearest row, the one most nearly in line.
 * @param {HTMLElement[]} options
 * @param {HTMLElement} from
 * @param {number} direction 1 is down.
 */
function neighbour(options, from, direction) {
  const here = from.getBoundingClientRect();
  const distances = options.map((option) => {
    const { top, left } = option.getBoundingClientRect();
    const ahead = (top - here.top) * direction;
    return ahead > 1 ? 1e4 * Math.round(ahead) + Math.abs(left - here.left) : Infinity;
  });
  const least = Math.min(...distances);
  return least < Infinity ? options[distances.indexOf(least)] : from;
}

/** @param {Group} group */
const isLesser = ({ outcome }) => outcome === "optimum" || outcome === "doubtful";

/** @param {Event} event */
const seedAt = ({ target }) => {
  const option = /** @type {Element} */ (target).closest("[role=option]");
  return option instanceof HTMLElement ? Number(option.dataset.seed) : null;
};

export class Gallery {
  /** @type {number | null} The seed that the keyboard is on. */
  #active = null;
  /** @type {number | null} The seed that the pointer or the keyboard last came to. */
  pointed = null;
  /** How many thumbnails may be in the page. */
  #admitted = 0;
  /** @type {Census | null} */
  #census = null;

  /**
   * @param {Lab} lab
   * @param {(seed: number) => void} pick
   */
  constructor(lab, pick) {
    this.lab = lab;
    this.pick = pick;
    this.thumbnails = new Thumbnails(lab);
  }

  hide() {
    this.thumbnails.release();
    this.#admitted = 0;
    this.pointed = null;
  }

  /**
   * @param {RestartStudy} study
   * @param {number | null} selected The seed of the start that is in the plot.
   */
  render(study, selected) {
    const { groups = [], rates } = study.main;
    if (study.main !== this.#census) this.#admitted = 0;
    this.#census = study.main;
    this.#admitted = Math.min(rates?.n ?? 0, this.#admitted + ADDED_A_FRAME);
    if (this.#admitted < (rates?.n ?? 0)) this.lab.refresh();
    if (!groups.length) return html`<div class="gallery card"></div>`;
    const seeds = groups.flatMap((group) => group.seeds).slice(0, this.#admitted);
    const active = [this.#active, selected, seeds[0]].find((seed) => seed !== null && seeds.includes(seed));
    const point = (/** @type {number | null} */ seed) => {
      this.pointed = seed;
      this.lab.refresh();
    };
    const click = (/** @type {Event} */ event) => {
      const seed = seedAt(event);
      if (seed === null) return;
      this.#active = seed;
      this.pick(seed);
    };
    return html`
      <div class="gallery card" role="listbox" tabindex="0" aria-label="Starts by outcome" aria-activedescendant="start-${active}"
        @click=${click} @keydown=${(/** @type {KeyboardEvent} */ event) => this.#keydown(event, Number(active))}
        @pointerover=${(/** @type {Event} */ event) => point(seedAt(event) ?? this.pointed)}
        @pointerleave=${() => point(null)} @blur=${() => point(null)} @scroll=${() => this.lab.refresh()}>
        ${this.thumbnails.canvas}
        ${guard([groups, selected, active, this.#admitted], () => {
          const present = new Set(seeds);
          return repeat(
            groups.filter((group) => present.has(group.seeds[0])),
            (group) => (isLesser(group) ? group.seeds[0] : group.outcome),
            (group) => this.#group(study, group, present, selected, active),
          );
        })}
      </div>
    `;
  }

  /** @param {string} outcome Scrolls the list, and not the page, to its first group. */
  reveal(outcome) {
    const list = this.lab.root.querySelector(".restarts .gallery");
    const top = list?.querySelector(`[data-outcome="${outcome}"]`);
    const first = list?.querySelector(`[data-outcome="${outcome}"] [role=option]`);
    if (!(top instanceof HTMLElement && first instanceof HTMLElement)) return;
    this.#active = Number(first.dataset.seed);
    list?.scrollTo({ top: top.offsetTop, behavior: this.lab.reducedMotion ? "auto" : "smooth" });
    this.lab.refresh();
  }

  /**
   * @param {RestartStudy} study
   * @param {Group} group
   * @param {Set<number>} present
   * @param {number | null} selected
   * @param {number | null | undefined} active
   */
  #group(study, group, present, selected, active) {
    const { outcome, objective, seeds } = group;
    const option = (/** @type {number} */ seed) => {
      const trial = /** @type {Trial} */ (study.main.trials.get(seed));
      return guard(
        [trial, seed === selected, seed === active],
        () => html`
          <div role="option" id="start-${seed}" data-seed=${seed} ?data-active=${seed === active}
            aria-selected=${seed === selected} aria-label="Seed ${seed}. ${trialWords(study, trial)}"></div>`,
      );
    };
    // There can be a hundred lesser optima, so they share a title and each keeps only its numbers.
    const peers = isLesser(group) ? (study.main.groups ?? []).filter((it) => it.outcome === outcome) : [];
    const brief = peers.length > 1;
    const switching = outcome === "best" ? switchingWords(study, group) : "";
    const title = html`
      <p class="title across" data-outcome=${outcome} aria-hidden="true">
        <b>${peers.length} ${outcome === "optimum" ? "local" : outcome} optima</b>
        <span class="muted">${outcome === "doubtful" ? "probably accidents of a few points" : "the best first"}</span>
      </p>`;
    return html`
      ${brief && peers[0] === group ? title : nothing}
      <div role="group" data-outcome=${outcome} aria-label=${groupWords(study, group)} aria-description=${switching || nothing}>
        <p class=${brief ? "" : "title"} aria-hidden="true">
          ${brief ? nothing : html`<b>${outcomeName(study, outcome)}</b>`}
          ${objective === undefined ? nothing : html`<span>${score(objective)}</span>`}
          <span class="muted">${brief ? `×${seeds.length}` : plural(seeds.length, "start")}</span>
        </p>
        ${switching ? html`<p class="switching muted" aria-hidden="true">${switching}</p>` : nothing}
        <div class="tiles">${repeat(
          seeds.filter((seed) => present.has(seed)),
          (seed) => seed,
          option,
        )}</div>
      </div>
    `;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} active
   */
  #keydown(event, active) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      return this.pick(active);
    }
    const list = /** @type {Element} */ (event.currentTarget);
    const options = /** @type {HTMLElement[]} */ ([...list.querySelectorAll("[role=option]")]);
    const at = options.findIndex(({ dataset }) => Number(dataset.seed) === active);
    const groups = [...list.querySelectorAll("[role=group]")];
    const group = groups.findIndex((it) => it.contains(options[at]));
    /** @type {Record<string, () => Element | null | undefined>} */
    const moves = {
      ArrowLeft: () => options[at - 1],
      ArrowRight: () => options[at + 1],
      ArrowUp: () => neighbour(options, options[at], -1),
      ArrowDown: () => neighbour(options, options[at], 1),
      PageUp: () => groups[group - 1]?.querySelector("[role=option]"),
      PageDown: () => groups[group + 1]?.querySelector("[role=option]"),
      Home: () => options[0],
      End: () => options.at(-1),
    };
    if (!moves[event.key]) return;
    event.preventDefault();
    const next = /** @type {HTMLElement} */ (moves[event.key]() ?? options[at]);
    this.#active = this.pointed = Number(next.dataset.seed);
    next.scrollIntoView({ block: "nearest" });
    this.lab.flush();
  }
}
