/** All that one plot shows, apart from its size and colours. */
/** @import {Doc} from "../state/document.js" */
/** @import {Box, Data, Degeneracy, Field, Shades, Start} from "../state/types.js" */
import { isMixture } from "../state/settings.js";

/**
 * @typedef {object} Picture
 * @property {Data} data
 * @property {Box} view
 * @property {[number, number]} pair
 * @property {(Start & {swap?: number[], degenerate?: Degeneracy[]}) | null} parameters
 * @property {boolean} ellipses False for k-means and k-medoids, which have centres only.
 * @property {Shades | null} [shades]
 * @property {Field | null} [field]
 * @property {number[][][]} [trail] The means of the iterations leading up to this one.
 * @property {boolean} [truth] Whether to overlay the generating distributions.
 * @property {number[]} [lit]
 * @property {number | null} [picked]
 */

const TRAIL = 80;

/**
 * @param {Doc} doc
 * @returns {Picture}
 */
export function pictureOf(doc) {
  const { view, pair, shades, lit, picked, history } = doc;
  const index = doc.iteration - doc.first;
  return {
    data: doc.shownData,
    view,
    pair,
    parameters: doc.problem ? null : doc.parameters,
    ellipses: isMixture(doc.settings),
    shades,
    field: doc.showField ? doc.field : null,
    trail: history.slice(Math.max(0, index - TRAIL), index).map(({ state }) => state.means),
    truth: doc.showTruth,
    lit,
    picked,
  };
}
