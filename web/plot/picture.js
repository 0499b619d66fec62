/** All that one plot shows, apart from its size and colours. */
/** @import {FigureState} from "../state/figure.js" */
/** @import {Box, Colouring, Data, Degeneracy, Densities, Entry, Expected, Field, Responsibilities, Settings, Start} from "../state/types.js" */
import { namesOf } from "../state/names.js";
import { PAGE_SETTINGS } from "../state/settings.js";

/**
 * @typedef {object} Picture
 * @property {Data} data
 * @property {Box} view
 * @property {[number, number]} pair
 * @property {(Start & {swap?: number[] | null, degenerate?: Degeneracy[], noise_bounds?: number[][]}) | null} parameters
 * @property {Densities | null} [densities] The components' shapes, for a family without a drawing of its own.
 * @property {Settings} settings They say how the parameters are drawn.
 * @property {Responsibilities | null} [responsibilities]
 * @property {Colouring} [colouring] By default, the fit.
 * @property {Expected | null} [expected]
 * @property {Field | null} [field]
 * @property {Start[]} [trail] The iterations leading up to this one.
 * @property {boolean} [truth] Whether to overlay the generating distributions.
 * @property {string[]} [names] The author's, for each component.
 * @property {number[]} [highlighted]
 * @property {number | null} [picked]
 * @property {import("../state/types.js").Sweep | null} [sweep]
 * @property {import("./plane.js").Plane} [plane] If there is one, the data and the parameters are on its axes.
 */

const TRAIL = 80;

/** @type {(history: Entry[], iteration: number) => Start[]} */
export function trailTo(history, iteration) {
  const { first = iteration, earlier = [] } = history[0]?.segment ?? {};
  const index = iteration - first;
  const rows = [...earlier.slice(-TRAIL), ...history.slice(Math.max(0, index - TRAIL), index)];
  return rows.slice(-TRAIL).map(({ state }) => state);
}

/** @param {FigureState} figure */
export function pictureOf(figure) {
  const [picture, { plane, planeBox }] = [pictureOfColumns(figure), figure.view];
  return plane?.turn(picture, planeBox) ?? picture;
}

/**
 * @param {FigureState} figure
 * @returns {Picture}
 */
export function pictureOfColumns({ doc, run, view }) {
  return {
    data: doc.data,
    view: view.box,
    pair: view.pair,
    parameters: run.problem ? null : run.parameters,
    densities: run.densities?.weights.length === doc.settings.k ? run.densities : null,
    // Points that a family refuses are shown as plain points.
    settings: run.problem ? PAGE_SETTINGS : doc.settings,
    responsibilities: run.responsibilities,
    colouring: view.colouring,
    expected: run.responsibilities?.expected,
    field: view.showsField ? run.field : null,
    trail: trailTo(run.history, run.iteration),
    truth: view.showTruth,
    names: namesOf({ doc, run }),
    highlighted: view.highlighted,
    picked: view.picked,
    sweep: view.sweep,
  };
}
