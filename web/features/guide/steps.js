/** The steps of the guided path. Each reads the real lab to tell how far the user has come. */
/** @import {Lab} from "../../shell/lab.js" */

import { verdictOn } from "../../kit/narrating.js";
import { Task } from "../../kit/task.js";

/**
 * @typedef {object} Advice
 * @property {string} says
 * @property {string} [keys] The same by keyboard.
 * @property {string} [target] A selector for the control to use.
 * @property {{label: string, run: () => void}} [offer] Sets the lab up for the step. Nothing is replaced unasked.
 * @property {boolean} [done]
 *
 * @typedef {{title: string, begin: (lab: Lab) => () => Advice}} Step
 */

const CLUSTER_POINTS = 15;
const ELONGATED = 1.5;
const STEPS_TO_TAKE = 3;
const COLLAPSING = "collapse-point";

/** @param {string} icon */
const buttonWith = (icon) => `.pinned .button:has(.icon-${icon})`;

/**
 * Counts by how much a number has risen, leaving out its falls and the opening of other points.
 * @param {Lab} lab
 * @param {() => number} read
 */
function rises({ doc }, read) {
  let [last, lineage, total] = [read(), doc.data.lineage, 0];
  return (counts = true) => {
    if (counts && lineage === doc.data.lineage) total += Math.max(0, read() - last);
    [last, lineage] = [read(), doc.data.lineage];
    return total;
  };
}

/** @type {(lab: Lab) => Advice | undefined} What must happen before the user can paint. */
function beforePainting(lab) {
  const { paintable, tool } = lab.plot.gestures;
  if (!paintable) {
    const offer = { label: "Open Three clusters", run: () => lab.openPreset("three-clusters") };
    return { says: "These data cannot be painted on.", offer };
  }
  return tool === "brush" ? undefined : { says: "Take the brush.", keys: "Or press B.", target: buttonWith("brush") };
}

/** @type {(lab: Lab) => boolean} */
const collapsed = ({ run }) => run.entry?.state.status === "collapsed";

/** @type {Step[]} */
export const STEPS = [
  {
    title: "Paint",
    begin(lab) {
      const painted = rises(lab, () => lab.doc.data.n);
      return () => {
        if (painted() >= CLUSTER_POINTS)
          return {
            done: true,
            says: "Those points came from a Gaussian. EM is told nothing of it, and has to find it.",
          };
        const keys = "Or Tab to the plot, aim with the arrows and hold Enter.";
        return (
          beforePainting(lab) ?? { says: "Press and hold on the plot to spray a cluster.", keys, target: ".stage" }
        );
      };
    },
  },
  {
    title: "Shape the brush",
    begin(lab) {
      const painted = rises(lab, () => lab.doc.data.n);
      return () => {
        const long = lab.view.brush.elongation >= ELONGATED;
        if (painted(long) >= CLUSTER_POINTS)
          return {
            done: true,
            says: "The brush's shape is a covariance. Each component learns one, drawn as an ellipse.",
          };
        const stretch = {
          says: "Open Tools, and raise Elongation.",
          keys: "Or press } a few times.",
          target: ".more-tools:not([open]) summary, .more-tools[open] .slider:nth-child(2)",
        };
        return beforePainting(lab) ?? (long ? { says: "Now paint a long cluster.", target: ".stage" } : stretch);
      };
    },
  },
  {
    title: "Step",
    begin(lab) {
      const { run } = lab;
      const taken = rises(lab, () => run.iteration);
      return () => {
        const left = STEPS_TO_TAKE - taken();
        if (left <= 0 || (run.ended && left < STEPS_TO_TAKE))
          return {
            done: true,
            says: "Each step shares out the points (E), then refits each component to its share (M).",
          };
        if (run.ended) return { says: "This run has ended. Press Restart.", target: buttonWith("restart") };
        const times = ["once more", "twice more", "three times"][left - 1];
        return {
          says: `Press Step ${times}, and watch the ellipses.`,
          keys: "The full stop steps too.",
          target: buttonWith("step"),
        };
      };
    },
  },
  {
    title: "Make it collapse",
    begin: (lab) => () => {
      if (collapsed(lab))
        return {
          done: true,
          says: "A component shrank to nothing, and the likelihood ran off to infinity. That is no fit.",
        };
      if (lab.doc.intactPreset === COLLAPSING && lab.doc.pinned && lab.doc.settings.remedy === "none")
        return { says: "Press Play, and watch component 3 beside the stray point.", target: ".transport .primary" };
      const offer = { label: "Open an example", run: () => lab.openPreset(COLLAPSING) };
      return { says: "One stray point can ruin a fit. Undo will bring your own points back.", offer };
    },
  },
  {
    title: "Cure it",
    begin(lab) {
      /** @type {unknown} The points on which a run has collapsed. */
      let troubled;
      /** @type {Task<import("../../generated/protocol.js").Verdict>} */
      const task = new Task(lab);
      return () => {
        const { doc, run } = lab;
        if (collapsed(lab)) troubled = doc.data;
        if (troubled !== doc.data) {
          const collapse = () => lab.openPreset(COLLAPSING, () => lab.player.finish());
          return { says: "Nothing has collapsed yet.", offer: { label: "Run an example that does", run: collapse } };
        }
        // Python judges, as it does for Explain: a run can converge and still not be sound.
        const verdict = run.entry?.state.status === "converged" ? verdictOn(task, lab, run.entry) : null;
        if (verdict?.tone === "good")
          return {
            done: true,
            says: "Cured: it converged, and nothing collapsed. Examples has more ways for a fit to fail.",
          };
        if (lab.tab !== "explain")
          return { says: "Press Why? on the plot, or open Explain.", target: ".callout .link, #tab-explain" };
        const says = verdict
          ? "It converged, but is not sound yet. Try another cure, such as Lower k."
          : "Try a cure below. Each one runs the fit again.";
        return { says, target: ".cures" };
      };
    },
  },
];
