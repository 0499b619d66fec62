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
 * @typedef {object} Listing
 * @property {string} label
 * @property {() => Promise<{default: new (lab: Lab) => Panel}>} load
 * @property {string} [feature] Its folder in web/features, whose styles then apply. The shell's own panels have none.
 * @property {(lab: Lab) => boolean} [canWait] Whether it has nothing to show as yet, and so need not be fetched.
 * @property {number} [width] Of a dialog, in pixels.
 * @property {boolean} [grows] Whether a dialog gets taller as it is filled in.
 * @property {"parameters" | "judging"} [task] Also offers a dialog under the parameters, or once a run has ended.
 */

/** @type {(lab: Lab) => boolean} The whole lab opens on the log, which is empty until a recording or Python is there. */
const logCanWait = (lab) =>
  lab.shows("full") && !lab.tab && !lab.run.log.length && ["idle", "loading"].includes(lab.transport.state.stage);

/** @type {(Listing & {id: string})[]} */
export const TABS = [
  { id: "log", label: "Log", feature: "log", canWait: logCanWait, load: () => import("../features/log/log.js") },
  { id: "explain", label: "Explain", feature: "explain", load: () => import("../features/explain/explain.js") },
  { id: "why", label: "Why it works", feature: "why", load: () => import("../features/why/why.js") },
  { id: "restarts", label: "Restarts", feature: "restarts", load: () => import("../features/restarts/restarts.js") },
  { id: "compare", label: "Compare", feature: "compare", load: () => import("../features/compare/compare.js") },
  { id: "choose-k", label: "Choose k", feature: "choose-k", load: () => import("../features/choose-k/choose-k.js") },
  { id: "code", label: "Code", feature: "code", load: () => import("../features/code/code.js") },
];

/** @type {Record<string, Listing>} */
export const DIALOGS = {
  examples: {
    label: "Examples",
    width: 940,
    grows: true,
    feature: "examples",
    load: () => import("../features/examples/examples.js"),
  },
  open: { label: "Open", width: 720, grows: true, feature: "open", load: () => import("../features/open/open.js") },
  share: { label: "Share", width: 1090, feature: "share", load: () => import("../features/share/share.js") },
  export: { label: "Export", width: 840, feature: "export", load: () => import("../features/export/export.js") },
  photo: { label: "Fit a photograph", feature: "photo", load: () => import("../features/photo/open-photo.js") },
  "type-start": {
    label: "Type a start",
    task: "parameters",
    feature: "homework",
    load: () => import("../features/homework/type-start.js"),
  },
  generate: { label: "Generate points", feature: "homework", load: () => import("../features/homework/generate.js") },
  "by-hand": {
    label: "Work it by hand",
    task: "parameters",
    width: 900,
    feature: "homework",
    load: () => import("../features/homework/by-hand.js"),
  },
  profiles: {
    label: "Cluster profiles",
    task: "judging",
    width: 980,
    grows: true,
    feature: "profiles",
    load: () => import("../features/profiles/profiles.js"),
  },
  sure: {
    label: "How sure is the fit?",
    task: "judging",
    width: 880,
    feature: "bootstrap",
    load: () => import("../features/bootstrap/bootstrap.js"),
  },
  unlikely: {
    label: "Least likely rows",
    task: "judging",
    width: 540,
    feature: "label",
    load: () => import("../features/label/unlikely.js"),
  },
  label: {
    label: "Label a file",
    task: "judging",
    width: 660,
    grows: true,
    feature: "label",
    load: () => import("../features/label/label.js"),
  },
  help: { label: "Keys and gestures", feature: "help", load: () => import("../features/help/help.js") },
};

/** @type {Listing} */
export const GUIDE = { label: "Guide", feature: "guide", load: () => import("../features/guide/guide.js") };
/** @type {Listing} */
export const PRESENTING = { label: "Present", load: () => import("./presenting.js") };

/** @type {Listing} */
export const DIVIDER = { label: "Divider", load: () => import("./divider.js") };

/** @type {Listing} */
export const AXES = { label: "Axes", feature: "axes", load: () => import("../features/axes/axes.js") };

/** @type {Listing} */
export const TRUE_PARAMETERS = {
  label: "True parameters",
  feature: "homework",
  load: () => import("../features/homework/true-parameters.js"),
};

/** @type {Listing} */
export const KNOWN = { label: "Label", feature: "known", load: () => import("../features/known/known.js") };

/** @type {Listing} */
export const PINS = { label: "Pins", feature: "known", load: () => import("../features/known/pin-table.js") };

/** @type {Listing} */
export const ORDER = { label: "Order", feature: "states", load: () => import("../features/states/order.js") };

/** @type {Listing} */
export const COLUMN_FAMILIES = {
  label: "Each column's family",
  feature: "columns",
  load: () => import("../features/columns/families.js"),
};

/** @type {Listing} */
export const COLUMN_PARAMETERS = {
  label: "Parameters",
  feature: "columns",
  load: () => import("../features/columns/parameter-table.js"),
};

/** @type {Listing} */
export const PASSES = { label: "Passes", feature: "passes", load: () => import("../features/passes/passes.js") };

/** @type {Listing} */
export const PICTURE = { label: "Picture", feature: "photo", load: () => import("../features/photo/photo.js") };

/** @type {Listing} */
export const OWN_FAMILY = {
  label: "Your own family",
  feature: "code",
  load: () => import("../features/code/family-status.js"),
};

const EXPECTED = {
  label: "Expected counts",
  feature: "expected-counts",
  load: () => import("../features/expected-counts/expected-counts.js"),
};

/** @type {(lab: Lab) => Listing | undefined} */
export const panelUnderPlot = ({ doc: { data, settings }, run }) =>
  !run.problem && fitsByHand(data, settings) ? EXPECTED : undefined;
