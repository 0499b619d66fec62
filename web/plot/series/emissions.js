/** What each state gives out along one column: its level, the band that holds most of its rows, and its density. */
/** @import {Picture} from "../picture.js" */
import { familyOf, hasColumnFamilies, isTraced } from "../../state/families.js";
import { isMixture } from "../../state/settings.js";

/**
 * @typedef {object} Emission
 * @property {number} level
 * @property {number[]} [band] Its low and high end.
 * @property {number[][]} [curve] Rising values, and the log density at each, but for a constant.
 */

/** What a Gaussian has beyond two deviations, on each side. */
const TAIL = 0.02275;
/** In scales from the centre. They lie closest together there, and reach far into a heavy tail. */
const KNOTS = Array.from({ length: 161 }, (_, i) => Math.sinh((i - 80) / 13));

/** @type {(curve: number[][], discrete: boolean) => number[]} The mass about each knot. */
export function massesOf([knots, logs], discrete) {
  const peak = Math.max(...logs);
  const masses = knots.map((knot, i) => {
    const [before, after] = [knots[i - 1] ?? knot - +discrete, knots[i + 1] ?? knot + +discrete];
    return Math.exp(logs[i] - peak) * (after - before);
  });
  const total = masses.reduce((sum, mass) => sum + mass);
  return masses.map((mass) => mass / total);
}

/** @type {(curve: number[][], discrete: boolean) => number[]} All but the two tails. A count is a whole step wide. */
export function bandOf(curve, discrete) {
  const [knots] = curve;
  const masses = massesOf(curve, discrete);
  return [TAIL, 1 - TAIL].map((share, side) => {
    let i = 0;
    let below = 0;
    while (i < knots.length - 1 && below + masses[i] < share) below += masses[i++];
    if (discrete) return knots[i] + side - 0.5;
    const [from, to] = [knots[i - 1], knots[i + 1]].map((other) => ((other ?? knots[i]) + knots[i]) / 2);
    return from + ((to - from) * (share - below)) / (masses[i] || 1);
  });
}

/** @type {(picture: Picture) => number[][]} Those of a start that is being dragged are newer than Python's. */
export const meansOf = ({ parameters, densities, settings }) =>
  familyOf(settings).conditional || hasColumnFamilies(settings) ? [] : (parameters?.means ?? densities?.means ?? []);

/**
 * @param {Picture} picture
 * @param {number} column
 * @returns {Emission[]} None for a family that predicts one column from others, since that has no one level.
 */
export function emissionsOf(picture, column) {
  const { parameters, densities, settings, data } = picture;
  return meansOf(picture).map((mean, state) => {
    const level = mean[column];
    if (isTraced(settings, data)) {
      const curve = densities?.curves[state]?.[densities.columns.indexOf(column)];
      return curve ? { level, curve, band: bandOf(curve, familyOf(settings).discrete) } : { level };
    }
    const variance = isMixture(settings) ? parameters?.covariances?.[state][column][column] : undefined;
    if (variance === undefined) return { level };
    const scale = Math.sqrt(variance);
    const dof = parameters?.dof?.[state];
    const logs = KNOTS.map((z) => (dof ? (-(dof + 1) / 2) * Math.log1p((z * z) / dof) : (-z * z) / 2));
    const band = (dof ? bandOf([KNOTS, logs], false) : [-2, 2]).map((z) => level + scale * z);
    return { level, band, curve: [KNOTS.map((z) => level + scale * z), logs] };
  });
}
