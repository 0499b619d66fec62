/** Links to the manual and the course. Only the lab's own page has them, since an embed's site may lack those pages. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";

/** @type {Record<string, string>} The page and section for each tab and dialog, where that is not its own name. */
const SECTIONS = {
  log: "lab#the-log",
  why: "why-it-works",
  open: "own-data",
  share: "embed#show-your-own-scene",
  "type-start": "homework#type-a-start",
  generate: "homework#generate-points",
  "by-hand": "homework#work-it-by-hand",
  sure: "bootstrap",
  unlikely: "models#anomalies",
  label: "models#in-the-page",
  help: "painting",
};

/** @param {string} id A tab or a dialog of the catalogue. */
export const manualAddress = (id) => `manual-${(SECTIONS[id] ?? id).replace(/#|$/, ".html$&")}`;

/** @type {(lab: Lab, id: string | undefined) => unknown} It opens beside the lab, so that a dialog stays as it is. */
export const manualLink = (lab, id) =>
  lab.standalone && id
    ? html`<a class="button quiet manual" href=${manualAddress(id)} target="_blank">Help</a>`
    : nothing;

const PAGES = { manual: "Manual", course: "The course" };

/** @param {Lab} lab */
export const siteLinks = (lab) =>
  lab.standalone
    ? Object.entries(PAGES).map(([page, label]) => html`<a class="button quiet" href="${page}.html">${label}</a>`)
    : nothing;
