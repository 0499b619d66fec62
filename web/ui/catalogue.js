/** The tabs and dialogs. Each is fetched when it is first opened. */
/** @import {Lab} from "./lab.js" */
import { fitsByHand } from "../state/families.js";

/**
 * @typedef {object} Panel
 * @property {() => unknown} render A template. It is called for every frame in which anything changed.
 * @property {() => void} [drawn] Called once the template is in the page, to draw on canvases.
 * @property {(payload?: any) => void} [show]
 * @property {() => void} [hide] It has been closed, or the figure has left the page: long work must stop.
 *
 * @typedef {{label: string, load: () => Promise<{default: new (lab: Lab) => Panel}>}} Listing
 */

/** @type {(Listing & {id: string})[]} */
export const TABS = [
  { id: "log", label: "Log", load: () => import("./tabs/log.js") },
  { id: "explain", label: "Explain", load: () => import("./tabs/explain.js") },
  { id: "why", label: "Why it works", load: () => import("./tabs/why.js") },
  { id: "restarts", label: "Restarts", load: () => import("./tabs/restarts.js") },
  { id: "compare", label: "Compare", load: () => import("./tabs/compare.js") },
  { id: "choose-k", label: "Choose k", load: () => import("./tabs/choose-k.js") },
  { id: "code", label: "Code", load: () => import("./tabs/code.js") },
];

/** @type {Record<string, Listing>} */
export const DIALOGS = {
  examples: { label: "Examples", load: () => import("./dialogs/examples.js") },
  open: { label: "Open", load: () => import("./dialogs/open.js") },
  share: { label: "Share", load: () => import("./dialogs/share.js") },
  export: { label: "Export", load: () => import("./dialogs/export.js") },
  "type-start": { label: "Type a start", load: () => import("./dialogs/type-start.js") },
  generate: { label: "Generate points", load: () => import("./dialogs/generate.js") },
  "by-hand": { label: "Work it by hand", load: () => import("./dialogs/by-hand.js") },
  sure: { label: "How sure is the fit?", load: () => import("./dialogs/sure.js") },
  unlikely: { label: "Least likely rows", load: () => import("./dialogs/unlikely.js") },
  label: { label: "Label a file", load: () => import("./dialogs/label.js") },
  help: { label: "Keys and gestures", load: () => import("./dialogs/help.js") },
};

/** @type {Listing} */
export const GUIDE = { label: "Guide", load: () => import("./guide/guide.js") };
/** @type {Listing} */
export const PRESENTING = { label: "Present", load: () => import("./presenting.js") };

/** @type {Listing} */
export const DIVIDER = { label: "Divider", load: () => import("./divider.js") };

/** @type {Listing} */
export const AXES = { label: "Axes", load: () => import("./axes.js") };

/** @type {Listing} */
export const TRUE_PARAMETERS = { label: "True parameters", load: () => import("./true-parameters.js") };

const EXPECTED = { label: "Expected counts", load: () => import("./expected-counts.js") };

/** @type {(lab: Lab) => Listing | undefined} */
export const panelUnderPlot = ({ doc: { data, settings }, run }) =>
  !run.problem && fitsByHand(data, settings) ? EXPECTED : undefined;
