/** Binomial counts against each row's trials. A component is a ray from the origin, with a band at two deviations. */
/** @import {Picture} from "../picture.js" */
/** @import {Projection} from "../projection.js" */
/** @import {Drawing, Handle, Layer} from "./index.js" */
import { edgeOf, stroke } from "../pen.js";
import { css } from "../theme.js";
import { MARGIN } from "./counts.js";

const STEPS = 48;

/**
 * Each component's probability in the column of counts on the plot. Null unless the trials are on the plot too.
 * @param {Projection} at
 * @param {Picture} picture
 */
function raysOf(at, { data, pair, parameters }) {
  const up = pair.indexOf(data.d - 1);
  const column = pair[1 - up];
  if (up < 0 || at.histogram || column === data.d - 1) return null;
  /** @type {<T>(both: T[]) => [T, T]} From counts and trials to across and up, or back. */
  const turned = ([a, b]) => (up ? [a, b] : [b, a]);
  /** @type {(count: number, trials: number) => [number, number]} */
  const place = (count, trials) => (up ? [at.x(count), at.y(trials)] : [at.x(trials), at.y(count)]);
  const [[, mostCounts], [, mostTrials]] = turned([at.box.slice(0, 2), at.box.slice(2)]);
  const probabilities = (parameters?.probabilities ?? []).map((row) => row[column]);
  return { probabilities, column, turned, place, mostCounts, mostTrials };
}

/**
 * @param {Projection} at
 * @param {Picture} picture
 * @returns {Handle[]}
 */
function handles(at, picture) {
  const rays = raysOf(at, picture);
  if (!rays) return [];
  const all = picture.parameters?.probabilities ?? [];
  return rays.probabilities.map((p, j) => {
    // Near the end of the part that is in view, where the rays are farthest apart.
    const trials = 0.88 * Math.min(rays.mostTrials, rays.mostCounts / Math.max(p, MARGIN));
    const centre = rays.place(p * trials, trials);
    /** @type {Handle["moved"]} */
    const moved = (to) => {
      const [count, outOf] = rays.turned(to);
      const share = Math.min(Math.max(count / Math.max(outOf, MARGIN), MARGIN), 1 - MARGIN);
      return { probabilities: all.map((row, i) => (i === j ? row.with(rays.column, share) : row)) };
    };
    return { component: j, name: `probability ${j + 1}`, centre, badge: centre, moved };
  });
}

/** @type {Layer} */
function marks(context, at, picture, theme, small) {
  const rays = raysOf(at, picture);
  rays?.probabilities.forEach((p, j) => {
    // The band bends most near the origin, so the steps are shortest there.
    const steps = Array.from({ length: STEPS + 1 }, (_, step) => Math.max(rays.mostTrials, 0) * (step / STEPS) ** 2);
    const edge = (/** @type {number} */ deviations) =>
      steps.map((n) => rays.place(Math.min(Math.max(n * p + deviations * Math.sqrt(n * p * (1 - p)), 0), n), n));
    const trace = (/** @type {[number, number][]} */ corners) => {
      context.beginPath();
      for (const corner of corners) context.lineTo(...corner);
    };
    trace([...edge(2), ...edge(-2).reverse()]);
    context.fillStyle = css(theme.colors[j], small ? 0.2 : 0.11);
    context.fill();
    trace(edge(0));
    stroke(context, css(edgeOf(theme, j)), small ? 1.25 : 2);
  });
}

/** @type {Drawing} */
const RAYS = { handles, marks };

export default () => RAYS;
