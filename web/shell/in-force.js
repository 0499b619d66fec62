/** Tags on the plot for the settings that would otherwise act unseen, each with a button that lifts it. */
/** @import {InForce} from "../state/in-force.js" */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { button } from "../kit/widgets.js";
import { idleStartSettings, pageDefaults, settingsInForce } from "../state/in-force.js";
import { TABS } from "./catalogue.js";
import { offers } from "./model.js";

/** The model's panel always names these. */
const IN_PANEL = ["algorithm", "family"];

/**
 * The settings that are not the defaults, but for those that the figure's own controls show.
 * @param {Lab} lab
 */
function unseenSettings(lab) {
  const { doc } = lab;
  const defaults = pageDefaults(doc);
  if (lab.shows("model")) return settingsInForce(doc.settings, defaults).filter(({ name }) => !IN_PANEL.includes(name));
  // Without the panel the model is the author's, and only a tab can change a setting that has no control.
  if (!doc.opened || !lab.shows(...TABS.map(({ id }) => id))) return [];
  return settingsInForce(doc.settings, [doc.opened.settings, ...defaults]).filter(({ name }) => !offers(lab, name));
}

/** @param {Lab} lab Removes the points, and with them all that would act unseen on the next ones. */
export function clearPlot(lab) {
  lab.clear(Object.assign({}, ...unseenSettings(lab).map(({ lift }) => lift)));
}

/** @param {Lab} lab */
export function tags(lab) {
  const { doc } = lab;
  // On a slide, a tab takes the panel's place.
  const all = lab.presenting && lab.tab ? settingsInForce(doc.settings, pageDefaults(doc)) : unseenSettings(lab);
  const idle = idleStartSettings(doc);
  const shown = all.filter(({ name }) => !idle.includes(name));
  if (!shown.length) return nothing;
  const tag = (/** @type {InForce} */ { words, lift }) => {
    const press = () => {
      doc.configure(lift);
      if (lab.shows("replay")) lab.showRun();
      lab.announce(`Lifted ${words}.`);
      lab.plot.canvas.focus({ preventScroll: true });
    };
    const look = { bare: true, kind: "quiet", help: "Put this setting back to its default" };
    return html`<span class="in-force-tag">${words}${button(`Lift ${words}`, press, { icon: "close", ...look })}</span>`;
  };
  return html`<div class="in-force" role="group" aria-label="Settings in force" lang="en">${shown.map(tag)}</div>`;
}
