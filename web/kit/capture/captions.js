/** The words that say what an exported picture is of. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Snapshot} from "../../state/types.js" */
/** @import {Capture} from "./capture.js" */
import { hasNoise, isGaussian } from "../../state/families.js";
import { pointCount, STATUS_WORDS } from "../../state/format.js";
import { groupsOf } from "../../state/groups.js";
import { idleStartSettings, pageDefaults, settingsInForce } from "../../state/in-force.js";
import { counted } from "../../state/numerals.js";
import { applies, choiceOf, isChain } from "../../state/settings.js";

const NO_BREAK = "\u00a0";

/** @param {Pick<Capture, "settings" | "ownCode">} capture */
export function methodWords({ settings, ownCode }) {
  const model = [
    isChain(settings) && "Hidden Markov model",
    choiceOf("algorithm", settings).label,
    !isGaussian(settings) && choiceOf("family", settings).label,
    applies("covariance", settings) && `${choiceOf("covariance", settings).label.toLowerCase()} covariance`,
    hasNoise(settings) && "with noise",
  ];
  return ownCode ? "Edited code" : model.filter(Boolean).join(", ");
}

/**
 * The settings in force that `methodWords` leaves out.
 * @param {import("../../shell/lab.js").Lab["doc"]} doc
 */
export function settingWords(doc) {
  const inMethod = doc.driver ? [] : ["algorithm", "family", "covariance", "noise"];
  const unsaid = [...inMethod, ...idleStartSettings(doc)];
  // A table's default remedy is named too, as a picture has no panel that would name it.
  const defaults = pageDefaults(doc).map((usual) => ({ ...usual, remedy: "none", strength: undefined }));
  return settingsInForce(doc.settings, defaults)
    .filter(({ name }) => !unsaid.includes(name))
    .map(({ words }) => words.replaceAll(" ", NO_BREAK))
    .join("; ");
}

/** @param {{picture: Pick<import("../../plot/picture.js").Picture, "data" | "colouring" | "plane">, settings: Capture["settings"]}} capture */
export function dataWords({ picture: { data: shown, colouring, plane }, settings }) {
  const data = plane?.data ?? shown;
  const words = [
    `k = ${settings.k}`,
    pointCount(data),
    data.gaps.length && `${counted(data.gaps.length)} ${settings.missing === "drop" ? "dropped" : "with gaps"}`,
    data.order && data.order.starts.length > 1 && `${counted(data.order.starts.length)} sequences`,
    data.d > 2 && `${data.d} columns`,
    colouring === "truth" && groupsOf(data) && "coloured by true group",
  ];
  return words.filter(Boolean).join(", ");
}

/**
 * How a run ended at this iteration, or "" if it did not.
 * @param {Snapshot} state
 * @param {Theme} theme
 */
export function outcomeOf({ status, degenerate }, { ink, danger }) {
  const flawed = status === "converged" && degenerate.length > 0;
  const words = flawed ? "degenerate" : status === "running" ? "" : STATUS_WORDS[status];
  return { words, color: flawed || status === "collapsed" ? danger : ink };
}
