/** The models and data that the user's two functions cannot stand for. */
/** @import {Data, Settings} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { isByColumn } from "../../state/by-column.js";
import { makeData, revised, rowOf, totalWeight } from "../../state/data.js";
import { familyName, hasNoise, hasRowTrials } from "../../state/families.js";
import { isChain, traitsOf } from "../../state/settings.js";
import { hasPlainSteps } from "./exercises.js";

const MOST_COPIES = 20_000;

/**
 * Opens a table that has each row so many times, and no weights. Undo brings the old one back.
 * @param {Lab} lab
 * @param {ArrayLike<number>} copies
 */
function openCopies(lab, copies) {
  const { data, settings, pinned } = lab.doc;
  const { columns, name, credit, drawn, imported } = data;
  const rows = Array.from(copies, (count, row) => Array(count).fill(rowOf(data, row)));
  const repeated = makeData(Float64Array.from(rows.flat(2)), data.d, { columns, name, credit, drawn, imported });
  lab.open({ data: repeated, settings, start: lab.run.start, pinned });
}

/**
 * Why the code cannot drive this figure, and how to go on: by one press, where that will do.
 * @param {{data: Data, settings: Settings}} doc
 * @returns {{why: string, way?: {label: string, take: (lab: Lab) => void}} | null}
 */
export function obstacleTo({ data, settings }) {
  // A chain's functions take only densities, so the library sees to families, gaps, labels and weights.
  if (isChain(settings)) return null;
  if (isByColumn(settings.family)) {
    const why = "These steps are for one family of numbers, and here each column has its own, or is a category.";
    return { why: `${why} Open columns of numbers alone to edit them.` };
  }
  if (!hasPlainSteps(familyName(settings))) {
    return {
      why: "This family has no steps to edit.",
      way: { label: "Use Gaussians", take: ({ doc }) => doc.configure({ family: undefined }) },
    };
  }
  if (hasRowTrials(settings)) return { why: "These steps take one number of `TRIALS`, and here each row has its own." };
  if (data.known) {
    return {
      why: "Some points have known labels, which `e_step` does not take.",
      way: { label: "Take the labels away", take: ({ doc }) => doc.edit(revised(doc.data)) },
    };
  }
  if (data.weights) {
    const why = "These points have weights, which `e_step` and `m_step` do not take.";
    const counts =
      !settings.relative_weights && data.weights.every(Number.isInteger) && totalWeight(data) <= MOST_COPIES;
    if (!counts) return { why: `${why} Use points that have none.` };
    return {
      why,
      way: { label: "Repeat each row as often as it counts", take: (lab) => openCopies(lab, data.weights ?? []) },
    };
  }
  if (data.gaps.length) {
    const whole = () => Array.from({ length: data.n }, (_, row) => Number(!rowOf(data, row).includes(Number.NaN)));
    return {
      why: "These steps need every cell of `x`, and some rows have gaps.",
      way: { label: "Go on without those rows", take: (lab) => openCopies(lab, whole()) },
    };
  }
  if (hasNoise(settings)) {
    return {
      why: "These steps have no noise component: `resp` has a column for each of the K components, and no other.",
      way: { label: "Turn the noise off", take: ({ doc }) => doc.configure({ noise: undefined }) },
    };
  }
  if (!traitsOf(settings).variational) return null;
  return {
    why: "These are the steps of ordinary EM. Variational Bayes fits a distribution over the parameters, which they do not take.",
    way: { label: "Switch to EM", take: ({ doc }) => doc.configure({ algorithm: "em" }) },
  };
}
