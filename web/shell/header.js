/** The page's title, and the buttons that open the dialogs. In the whole lab the rarer ones are in a menu. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { button } from "../kit/widgets.js";
import { DIALOGS, GUIDE, PRESENTING } from "./catalogue.js";
import { closeFold, fold } from "./fold.js";
import { siteLinks } from "./manual.js";

const IN_SIGHT = ["examples", "open", "share"];
/** In the menu, each of these begins a group: for teaching, for judging a fit, and help. */
const GROUP_STARTS = ["type-start", "profiles", "help"];

/** @param {Lab} lab */
export function header(lab) {
  const opener = (/** @type {string} */ id) => button(DIALOGS[id].label, () => lab.showDialog(id), { kind: "quiet" });
  const row = (/** @type {unknown} */ buttons) =>
    html`<div class="header"><slot name="title"></slot><div class="buttons">${buttons}</div></div>`;
  if (!lab.shows("full")) {
    const offered = Object.keys(DIALOGS).filter((id) => lab.shows(id));
    const help = html`<button type="button" class="button quiet bare" aria-label=${DIALOGS.help.label}
      title=${DIALOGS.help.label} @click=${() => lab.showDialog("help")}>?</button>`;
    return offered.length ? row([offered.map(opener), help]) : nothing;
  }
  const chosen = (/** @type {Event} */ event) => closeFold(/** @type {Element} */ (event.target).closest("details"));
  const rare = Object.keys(DIALOGS).filter((id) => !IN_SIGHT.includes(id));
  const present = button(PRESENTING.label, () => lab.present(true), {
    kind: "quiet",
    help: "Full screen and large type. Page Down and Page Up step the run (P)",
  });
  const guide = html`<button type="button" id="guide-button" class="button quiet" aria-expanded=${lab.guided}
    title="Five short steps, on the lab itself" @click=${() => lab.showGuide(!lab.guided)}>${GUIDE.label}</button>`;
  const menu = html`<div class="menu" @click=${chosen}>${present}${rare.map((id) => [GROUP_STARTS.includes(id) ? html`<hr />` : nothing, opener(id)])}${siteLinks(lab)}</div>`;
  return row(html`${guide} ${IN_SIGHT.map(opener)} ${fold("More", "more", "more", menu)}`);
}
