/** What each state gives out along one column: its level, the band that holds most of its rows, and its density. */
/** @import {Picture} from "../picture.js" */
import { columnFamilies, columnsOf, readSpelling } from "../../state/by-column.js";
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

/** @type {(picture: Picture, column: number) => boolean} With a family for each column, only some may be counts. */
export function isDiscrete({ settings, data }, column) {
  if (!hasColumnFamilies(settings)) return familyOf(settings).discrete;
  const { name } = readSpelling(columnFamilies(settings, data)[column]);
  return familyOf({ ...settings, family: name }).discrete;
}

/**
 * The means that a drag changes, and a column's place in each. Those of a start that is being dragged are newer than
 * Python's. With a family for each column, only the Gaussian ones can be dragged.
 * @type {(picture: Picture, column: number) => {means: number[][], place: number} | null}
 */
export function movableMeans({ parameters, densities, settings, data }, column) {
  if (!hasColumnFamilies(settings)) return { means: parameters?.means ?? densities?.means ?? [], place: column };
  const block = familyOf(settings).parameters.means;
  const place = block ? columnsOf(block, data).indexOf(column) : -1;
  return place < 0 ? null : { means: parameters?.means ?? [], place };
}

/** @type {(level: number, scale: number, dof?: number) => Emission} A Gaussian or, with `dof`, a Student-t. */
function bell(level, scale, dof) {
  const logs = KNOTS.map((z) => (dof ? (-(dof + 1) / 2) * Math.log1p((z * z) / dof) : (-z * z) / 2));
  const band = (dof ? bandOf([KNOTS, logs], false) : [-2, 2]).map((z) => level + scale * z);
  return { level, band, curve: [KNOTS.map((z) => level + scale * z), logs] };
}

/**
 * @param {Picture} picture
 * @param {number} column
 * @returns {Emission[]} None for symbols, or for a family that predicts one column from others: neither has a level.
 */
export function emissionsOf(picture, column) {
  const { parameters, densities, settings, data } = picture;
  if (familyOf(settings).conditional || data.levels?.[column]) return [];
  const movable = movableMeans(picture, column);
  const { means, place } = movable ?? { means: densities?.means ?? [], place: column };
  const isBell = hasColumnFamilies(settings) ? movable : !isTraced(settings, data);
  return means.map((mean, state) => {
    const level = mean[place];
    if (isBell) {
      const variance = isMixture(settings) ? parameters?.covariances?.[state][place][place] : undefined;
      return variance === undefined ? { level } : bell(level, Math.sqrt(variance), parameters?.dof?.[state]);
    }
    const curve = densities?.curves[state]?.[densities.columns.indexOf(column)];
    return curve ? { level, curve, band: bandOf(curve, isDiscrete(picture, column)) } : { level };
  });
}
