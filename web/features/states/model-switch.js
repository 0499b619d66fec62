/** The switch between the mixture and the chain, on the same rows in order. */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { applies, isChain, OPTIONS } from "../../state/settings.js";

/** @type {Record<string, string>} */
const HELP = {
  mixture: "Each row draws its component by itself, so the order counts for nothing.",
  hmm: "Each row's state depends on the state before it.",
};

/** @param {Lab} lab */
export function modelSwitch(lab) {
  const { doc, run, player } = lab;
  const current = isChain(doc.settings) ? "hmm" : "mixture";
  /** @param {string} model */
  const choose = (model) => {
    if (model === current) return;
    const goesOn = run.ended || player.playing || lab.shows("replay");
    // Only EM fits a chain.
    const algorithm = applies("model", { ...doc.settings, model }) ? doc.settings.algorithm : "em";
    doc.configure({ model, algorithm });
    lab.announce(HELP[model]);
    if (goesOn) lab.showRun();
  };
  return html`
    <div class="segmented model-switch" role="group" aria-label="Model">
      ${OPTIONS.model.choices.map(
        ({ value, label }) => html`
          <button type="button" class="button" title=${HELP[value]} aria-pressed=${value === current} @click=${() => choose(value)}>${label}</button>`,
      )}
    </div>
  `;
}
