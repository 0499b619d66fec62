/** Cures to try one after another on the same troubled run, and how each came out. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Attempts} from "../../state/cures.js" */
import { html, nothing } from "lit-html";
import { sentence, verdictOn } from "../../kit/narrating.js";
import { isCollapsible } from "../../kit/studies/inputs.js";
import { Task } from "../../kit/task.js";

/** @typedef {import("../../generated/protocol.js").Cure} Cure */

/** @type {Record<string, string>} */
const MARKS = { good: "✓", partial: "~", bad: "✕" };

/** @type {Cure} */
const UNCURED = { label: "No cure", help: "Each cure runs again to the end, and is tried alone.", settings: {} };

/** Stands in the room that an embedded figure keeps for the cures. */
const PLACEHOLDER = html`<p class="awaited muted">If a component collapses, cures appear here.</p>`;

export class Cures {
  /** The line of help for the cure that is pointed at. */
  #help = "";

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<import("../../generated/protocol.js").Verdict>} */
    this.verdict = new Task(lab);
  }

  /** @param {Cure[]} offered For the iteration on show. */
  render(offered) {
    const { doc, run, theme, attempts: last } = this.lab;
    const { settings, data } = doc;
    const { start, first, latest } = run;
    const known = last?.data === data && last.first === first && !doc.driver ? last : null;
    const tried = known?.runs.get(settings);
    const attempts = known?.runs.has(settings) || (offered.length && known?.settings === settings) ? known : null;
    const cures = attempts?.cures ?? offered;
    if (!cures.length) return isCollapsible(settings) && !doc.driver ? PLACEHOLDER : nothing;
    const ended = latest && latest.state.status !== "running";
    const outcome = tried && ended ? verdictOn(this.verdict, this.lab, latest) : null;
    const help = tried?.help || this.#help || UNCURED.help;
    if (tried && outcome) attempts?.tones.set(tried, outcome.tone);

    const press = (/** @type {Cure} */ cure) =>
      this.#apply(attempts ?? { data, settings, start, first, cures, runs: new Map(), tones: new Map() }, cure);
    const explain = (/** @type {string} */ help) => () => {
      this.#help = help;
      this.lab.refresh();
    };
    const choice = (/** @type {Cure} */ cure) => {
      const tone = attempts?.tones.get(cure);
      return html`
        <button type="button" class="button" aria-pressed=${cure === tried} title=${cure.help} @click=${() => press(cure)}
          @pointerenter=${explain(cure.help)} @focus=${explain(cure.help)} @pointerleave=${explain("")} @blur=${explain("")}
        >${cure.label}${tone ? html`<b aria-hidden="true" data-tone=${tone}>${MARKS[tone]}</b>` : nothing}</button>`;
    };
    return html`
      <div class="cures" role="group" aria-label="Cures">
        <div class="cures-head">
          <h3>Try a cure <span class="muted">from the same start</span></h3>
          ${attempts ? html`<button type="button" class="link" @click=${() => press(UNCURED)}>${UNCURED.label}</button>` : nothing}
        </div>
        <div class="choices">${cures.map(choice)}</div>
        <div class="result">
          <p aria-live="polite">
            ${outcome ? html`<b data-tone=${outcome.tone}>${outcome.lead}</b> ${sentence(outcome.rest, theme)}` : nothing}
          </p>
          <p class="muted">${outcome ? "" : help}</p>
        </div>
      </div>
    `;
  }

  /**
   * @param {Attempts} attempts
   * @param {Cure} cure
   */
  #apply(attempts, cure) {
    const { doc, run, player } = this.lab;
    // An earlier cure is taken back first, so that each is tried alone.
    const earlier = Object.fromEntries(Object.keys(doc.settings).map((name) => [name, undefined]));
    const strength = cure.settings.remedy ? undefined : attempts.settings.strength;
    const start = cure.start ?? attempts.start;
    player.pause();
    // Another family has other parameters, so the document draws a start for it.
    const isChosen = !cure.settings.family && JSON.stringify(start) !== JSON.stringify(run.start);
    doc.startFrom(isChosen ? start : null, {
      settings: { ...earlier, ...attempts.settings, strength, ...cure.settings },
      first: attempts.first,
    });
    player.finish();
    attempts.runs.set(doc.settings, cure === UNCURED ? null : cure);
    this.lab.attempts = attempts;
  }
}
