/** Two axes through many columns, which Python has found. It turns a picture of the columns into one of the axes. */
/** @import {PlaneReport} from "../generated/protocol.js" */
/** @import {Data, Expected, Responsibilities, Start} from "../state/types.js" */
/** @import {Picture} from "./picture.js" */
import { boxAround } from "../state/box.js";
import { makeData } from "../state/data.js";
import { familyOf } from "../state/families.js";

/** @type {[number, number]} */
const PAIR = [0, 1];

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/**
 * The plot tells what has changed by identity, so the same thing must always turn into the same thing.
 * @template {object} T
 * @param {(given: T) => T} turn
 * @returns {(given: T) => T}
 */
function remembered(turn) {
  /** @type {WeakMap<T, T>} */
  const known = new WeakMap();
  return (given) => known.get(given) ?? /** @type {T} */ (known.set(given, turn(given)).get(given));
}

export class Plane {
  /**
   * @param {Data} data
   * @param {PlaneReport} report
   */
  constructor(data, report) {
    this.data = data;
    this.report = report;
    // A row with gaps has no place, but the view must have room for the ring where it is expected.
    const filled = (/** @type {number} */ value, /** @type {number} */ i) =>
      Number.isNaN(value) ? report.centre[i % data.d] : value;
    this.home = boxAround(this.#data(data.gaps.length ? { ...data, values: data.values.map(filled) } : data), PAIR);
  }

  /**
   * @param {Picture} picture Of these columns.
   * @returns {Picture}
   */
  turn(picture, view = this.home) {
    // Just after a change of family the plane is still there, and lines and counts are not drawn on one.
    if (!familyOf(picture.settings).elliptical) return picture;
    const { data, parameters, responsibilities, expected, trail } = picture;
    return {
      ...picture,
      view,
      pair: PAIR,
      plane: this,
      data: this.#data(data),
      parameters: parameters && this.#parameters(parameters),
      responsibilities: responsibilities && this.#responsibilities(responsibilities),
      expected: expected && this.#expected(expected),
      trail: trail?.map(this.#parameters),
    };
  }

  /**
   * Means that were moved on the plane, in the columns again. Each column changes as it does along the axes.
   * @param {Start} moved
   * @param {Start | null} before In the columns.
   * @returns {Start}
   */
  lift({ means = [] }, before) {
    const [across, up] = this.report.steps;
    return {
      means: before?.means?.map((mean, j) => {
        const [dx, dy] = this.place(mean).map((value, axis) => means[j][axis] - value);
        return mean.map((value, column) => value + dx * across[column] + dy * up[column]);
      }),
    };
  }

  /** @param {number[]} point */
  place = (point) => {
    const offsets = point.map((value, column) => value - this.report.centre[column]);
    return this.report.directions.map((direction) => dot(direction, offsets));
  };

  /** @param {number[][]} covariance */
  #shape = (covariance) => {
    const { directions } = this.report;
    const halves = directions.map((direction) => covariance.map((row) => dot(row, direction)));
    return halves.map((half) => directions.map((direction) => dot(half, direction)));
  };

  #data = remembered((/** @type {Data} */ { values, n, d, sources, origins, weights, known, name, credit }) => {
    const { centre, directions, names } = this.report;
    const [across, up] = directions;
    const places = new Float64Array(2 * n);
    for (let row = 0, cell = 0; row < n; row++) {
      for (let column = 0; column < d; column++, cell++) {
        const offset = values[cell] - centre[column];
        places[2 * row] += across[column] * offset;
        places[2 * row + 1] += up[column] * offset;
      }
    }
    const shapes = sources.map((it) => ({ ...it, mean: this.place(it.mean), covariance: this.#shape(it.covariance) }));
    // The true groups are remembered by their buffer, for one table at a time.
    const truth = { sources: shapes, origins: origins?.slice() ?? null };
    return makeData(places, 2, { columns: names, drawn: false, weights, known, name, credit, ...truth });
  });

  #parameters = remembered((/** @type {Start} */ parameters) => ({
    ...parameters,
    ...(parameters.means && { means: parameters.means.map(this.place) }),
    ...(parameters.covariances && { covariances: parameters.covariances.map(this.#shape) }),
  }));

  #expected = remembered((/** @type {Expected} */ { rows, means }) => ({ rows, means: means.map(this.place) }));

  #responsibilities = remembered(
    /** @type {(shares: Responsibilities) => Responsibilities} */ (shares) => ({
      ...shares,
      data: this.#data(shares.data),
      expected: shares.expected && this.#expected(shares.expected),
    }),
  );
}
