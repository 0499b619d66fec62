/** What the parts of the tab share: which iteration may be asked about, and how a sentence is set. */
/** @import {Verdict} from "../generated/protocol.js" */
/** @import {Entry} from "../state/types.js" */
/** @import {Theme} from "../plot/theme.js" */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Task} from "./task.js" */
import { score, significant } from "../state/format.js";
import { badge } from "./widgets.js";

/** Rows times components above which questions would slow a run that is under way. */
const LIVE_CELLS = 100_000;

/** @param {Lab} lab Whether there are too many points to keep up with while they or the run are moving. */
export const tooLargeToFollow = ({ doc, run, view, player }) =>
  doc.data.n * doc.settings.k > LIVE_CELLS && (player.playing || player.painting || view.goal > run.iteration);

/** @param {Lab} lab The iteration on show, if Python may be asked about it now. */
export function explainableEntry(lab) {
  const { run, view, runner } = lab;
  return runner.awake && !run.problem && !view.poster && !tooLargeToFollow(lab) ? run.entry : undefined;
}

/**
 * Sets a sentence of Python's, with each component as its coloured number.
 * @param {Verdict["rest"]} parts
 * @param {Theme} theme
 */
export const sentence = (parts, theme) =>
  parts.map((part) => {
    if (typeof part === "string") return part;
    if ("component" in part) return badge(part.component, theme);
    return part.digits === null ? score(part.value) : significant(part.value, part.digits);
  });

/**
 * Python's verdict on an iteration, or null until it has come.
 * @param {Task<Verdict>} task
 * @param {Pick<Lab, "doc" | "runner">} figure
 * @param {Entry} entry
 */
export function verdictOn(task, { doc, runner }, entry) {
  const { state, segment, iteration } = entry;
  const put = () => runner.library.call("explain.verdict", segment.data, doc.settings, { state, iteration });
  const verdict = task.follow([entry], async () => (await put()).reply);
  return task.done ? verdict : null;
}
