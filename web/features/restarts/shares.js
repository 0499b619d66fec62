/** The census at a glance: a bar that fills as the starts end, and its key, which leads to the groups. */
/** @import {RestartStudy} from "./census.js" */
import { html } from "lit-html";
import { groupWords, shareWords } from "./text.js";

/** @type {Record<string, string>} */
const NAMES = {
  best: "best",
  point: "point",
  flat: "line",
  empty: "empty",
  optimum: "local",
  doubtful: "doubtful",
  unfinished: "unfinished",
};

/**
 * @param {RestartStudy} study
 * @param {(outcome: string) => void} reveal
 */
export function shares(study, reveal) {
  const { groups = [], count, rates } = study.main;
  const part = (/** @type {typeof groups[number]} */ group) => html`
    <span data-outcome=${group.outcome} title=${groupWords(study, group)}
      .style=${`width: ${(100 * group.seeds.length) / count}%`}></span>`;
  const entry = (/** @type {string} */ outcome) => {
    const starts = groups.filter((group) => group.outcome === outcome).flatMap(({ seeds }) => seeds).length;
    return html`
      <button type="button" data-outcome=${outcome} title="Go to these starts" @click=${() => reveal(outcome)}>
        ${NAMES[outcome]} <b>${shareWords(starts, rates?.n ?? count)}</b>
      </button>`;
  };
  return html`
    <div class="shares" aria-hidden="true">${groups.map(part)}</div>
    <div class="legend" role="group" aria-label="Shares of the outcomes">
      ${[...new Set(groups.map(({ outcome }) => outcome))].map(entry)}
    </div>
  `;
}
