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
  { id: "log", label: "Log", load: () => import("../features/log/log.js") },
  { id: "explain", label: "Explain", load: () => import("../features/explain/explain.js") },
  { id: "why", label: "Why it works", load: () => import("../features/why/why.js") },
  { id: "restarts", label: "Restarts", load: () => import("../features/restarts/restarts.js") },
  { id: "compare", label: "Compare", load: () => import("../features/compare/compare.js") },
  { id: "choose-k", label: "Choose k", load: () => import("../features/choose-k/choose-k.js") },
  { id: "code", label: "Code", load: () => import("../features/code/code.js") },
];

/** @type {Record<string, Listing>} */
export const DIALOGS = {
  examples: { label: "Examples", load: () => import("../features/examples/examples.js") },
  open: { label: "Open", load: () => import("../features/open/open.js") },
  share: { label: "Share", load: () => import("../features/share/share.js") },
  export: { label: "Export", load: () => import("../features/export/export.js") },
  "type-start": { label: "Type a start", load: () => import("../features/homework/type-start.js") },
  generate: { label: "Generate points", load: () => import("../features/homework/generate.js") },
  "by-hand": { label: "Work it by hand", load: () => import("../features/homework/by-hand.js") },
  sure: { label: "How sure is the fit?", load: () => import("../features/bootstrap/bootstrap.js") },
  unlikely: { label: "Least likely rows", load: () => import("../features/label/unlikely.js") },
  label: { label: "Label a file", load: () => import("../features/label/label.js") },
  help: { label: "Keys and gestures", load: () => import("../features/help/help.js") },
};

/** @type {Listing} */
export const GUIDE = { label: "Guide", load: () => import("../features/guide/guide.js") };
/** @type {Listing} */
export const PRESENTING = { label: "Present", load: () => import("../features/presenting/presenting.js") };

/** @type {Listing} */
export const DIVIDER = { label: "Divider", load: () => import("./divider.js") };

/** @type {Listing} */
export const AXES = { label: "Axes", load: () => import("../features/axes/axes.js") };

/** @type {Listing} */
export const TRUE_PARAMETERS = {
  label: "True parameters",
  load: () => import("../features/homework/true-parameters.js"),
};

const EXPECTED = { label: "Expected counts", load: () => import("../features/expected-counts/expected-counts.js") };

/** @type {(lab: Lab) => Listing | undefined} */
export const panelUnderPlot = ({ doc: { data, settings }, run }) =>
  !run.problem && fitsByHand(data, settings) ? EXPECTED : undefined;
