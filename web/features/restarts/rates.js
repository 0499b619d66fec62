/** How the rate depends on the start: a dot and its interval for each kind, and for each spread. */
/** @import {Census, Draw, RestartStudy} from "./census.js" */
import { html, nothing } from "lit-html";
import { plural, significant } from "../../state/format.js";
import { choiceOf } from "../../state/settings.js";
import { intervalWords, shareWords } from "./text.js";

/**
 * @param {RestartStudy} study
 * @param {"collapsed" | "missed"} measure
 * @param {(draw: Draw) => void} choose
 */
export function rates(study, measure, choose) {
  const kindName = (/** @type {Draw} */ { start }) => choiceOf("start", { ...study.settings, start }).label;
  const spreadName = (/** @type {Draw} */ { start_spread }) =>
    start_spread ? significant(start_spread, 2).replace(/\.0$|(?<=\.\d+)0$/, "") : "wide";

  /** @type {(census: Census, name: string) => unknown} */
  const row = (census, name) => {
    const { n = 0, [measure]: rate } = (census.fair && census.rates) || {};
    const share = n && rate ? shareWords(rate.count, n) : "";
    const words = share && rate ? `${share} of ${plural(n, "start")}, ${intervalWords(rate)}` : "not counted yet";
    const places = share && rate && `--low: ${rate.interval[0]}; --high: ${rate.interval[1]}; --at: ${rate.count / n}`;
    return html`
      <button type="button" class="rate" aria-label="${name}: ${words}" title="${words}. Click to draw such starts."
        aria-pressed=${census === study.main} @click=${() => census === study.main || choose(census.draw)}>
        <span>${name}</span>
        <span class="track">${places ? html`<span class="estimate" .style=${places}></span>` : nothing}</span>
        <span>${share}</span>
      </button>
    `;
  };

  /** @type {(title: string, aside: string, censuses: Census[], name: (draw: Draw) => string) => unknown} */
  const block = (title, aside, censuses, name) => html`
    <div role="group" aria-label=${title}>
      <p><b>${title}</b> <span class="muted">${aside}</span></p>
      ${censuses.map((census) => row(census, name(census.draw)))}
    </div>
  `;
  const { byKind, bySpread } = study;
  return html`
    <div class="blocks" data-measure=${measure}>
      ${block("By kind of start", bySpread.length ? `spread: ${spreadName(byKind[0].draw)}` : "", byKind, kindName)}
      ${bySpread.length ? block("By spread", kindName(bySpread[0].draw).toLowerCase(), bySpread, spreadName) : nothing}
      <div class="scale muted" aria-hidden="true"><span>95% intervals</span><span><span>0</span><span>100%</span></span></div>
    </div>
  `;
}
