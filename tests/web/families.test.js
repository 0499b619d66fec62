import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import lines from "../../web/plot/families/lines.js";
import { density } from "../../web/plot/families/student-t.js";
import { Projection } from "../../web/plot/projection.js";
import { brushCovariance, Stroke } from "../../web/state/brush.js";
import { expand } from "../../web/state/compact-history.js";
import { makeData } from "../../web/state/data.js";
import { FigureState } from "../../web/state/figure.js";
import { logCsv } from "../../web/state/log-csv.js";
import { parseScene, readScene, sceneOf } from "../../web/state/scene.js";

const FROZEN = readFileSync(new URL("../frozen/v2-lines.json", import.meta.url), "utf8");
const { start: LINES } = JSON.parse(FROZEN).settings;

function opened(contents = parseScene(FROZEN)) {
  const figure = new FigureState();
  figure.doc.open(contents);
  return figure;
}

test("a scene of version 2 keeps its family's start", () => {
  const scene = sceneOf(opened());
  assert.deepEqual([scene.version, scene.settings.family, scene.settings.start], [3, "lines", LINES]);
  assert.deepEqual(sceneOf(opened(readScene(scene))), scene);
});

test("a scene keeps the family and its settings while k-means leaves them unused", () => {
  const figure = opened();
  figure.doc.configure({ algorithm: "kmeans", dof: 3 });
  const { version, unused } = sceneOf(figure);
  assert.deepEqual([version, unused.family, unused.dof], [3, "lines", 3]);
});

test("lines put their response upright, until the user picks other columns", () => {
  const table = (more) => opened(readScene({ version: 2, points: [[1, 2, 3, 400]], ...more }));
  assert.deepEqual(table({ settings: { family: "lines" } }).view.pair, [0, 3]);
  assert.deepEqual(table({ settings: { family: "lines" }, pair: [1, 2] }).view.pair, [1, 2]);
  const { doc, view } = table({ pair: [3, 1] });
  doc.configure({ family: "lines" });
  assert.deepEqual(view.pair, [1, 3]);
  assert.ok(view.box[2] < 400 && view.box[3] > 400);
  view.showPair([0, 1]);
  doc.configure({ k: 2 });
  assert.deepEqual(view.pair, [0, 1]);
});

test("a start keeps what the new family can use, and Undo brings back the rest", () => {
  const { doc, run } = opened();
  doc.configure({ noise: false });
  assert.deepEqual(
    [run.start.weights, run.start.slopes, "noise_weight" in run.start],
    [[0.5, 0.5], LINES.slopes, false],
  );
  doc.configure({ family: "student-t" });
  assert.deepEqual([run.start, doc.pinned], [null, false]);
  doc.undo();
  doc.undo();
  assert.deepEqual(run.start, LINES);
});

test("a start with another family's parameters, or of the wrong shape, is refused", () => {
  const scene = JSON.parse(FROZEN);
  const withStart = (more) => ({ ...scene, settings: { ...scene.settings, start: { ...LINES, ...more } } });
  assert.throws(() => readScene(withStart({ dof: [1, 1] })), /each key of the start/);
  assert.throws(() => readScene(withStart({ slopes: [1, 2] })), /"slopes" of the start.*2 × 1/);
});

test("a scene that asks an algorithm for a model it lacks is refused, with the way out", () => {
  const scene = (settings) => ({ ...JSON.parse(FROZEN), settings });
  assert.throws(() => readScene(scene({ algorithm: "kmeans", family: "lines" })), /Use the algorithm "em"/);
  assert.throws(() => readScene(scene({ algorithm: "variational", noise: true })), /leave "noise" out/);
  assert.throws(() => readScene(scene({ algorithm: "variational", covariance: "tied" })), /leave "covariance" out/);
});

test("a line's handles shift it and turn it, whichever columns are on the plot", () => {
  const data = makeData(Float64Array.of(0, 0, 0, 10, 4, 10), 3);
  const parameters = { intercepts: [1], slopes: [[0.5, 1]] };
  for (const pair of [
    [0, 2],
    [2, 0],
  ]) {
    const picture = { data, pair, parameters, view: [0, 10, 0, 10] };
    const at = new Projection(picture, 500, 400);
    const [number, end] = lines().handles(at, picture);
    const axes = (both) => (pair[0] ? both.reverse() : both);
    const rounded = (numbers) => numbers.flat(2).map((it) => +it.toFixed(9));
    // The second column is held at its mean, 2.
    assert.deepEqual(rounded(axes(at.invert(...number.centre))), [2, 4]);
    assert.deepEqual(rounded(Object.values(number.moved(axes([2, 7])))), [4, 0.5, 1]);
    assert.deepEqual(rounded(Object.values(end.moved(axes([4, 0])))), [6, -2, 1]);
    assert.ok(rounded(Object.values(end.moved(axes([2, 9])))).every(Number.isFinite));
  }
});

test("the curve of a Student-t is its density", () => {
  // From scipy.stats.t.pdf(2, dof, 1, 2).
  for (const [dof, expected] of [
    [1, 0.127324],
    [2.5, 0.153113],
    [100, 0.175401],
  ])
    assert.ok(Math.abs(density(1, 4, dof)(2) - expected) < 1e-5, String(dof));
});

test("a brush with heavy tails throws far points, and a scene remembers it", () => {
  const figure = new FigureState();
  const brush = { size: 1e-2, elongation: 1, angle: 0, dof: 2 };
  const stroke = new Stroke(figure.doc.data, [0, 0], brushCovariance(brush, [1, 1]), brush.dof);
  figure.doc.edit(stroke.spray(figure.doc.data, new Array(20_000).fill([0, 0]), brush, [1, 1]));
  figure.view.set({ brush });
  const scene = sceneOf(figure);
  // One in nine lies beyond four deviations, against one in 3,000 for a Gaussian.
  const far = scene.points.filter((point) => Math.hypot(...point) > 0.04).length;
  assert.ok(Math.abs(far / 20_000 - 1 / 9) < 0.02);
  const again = readScene(scene);
  assert.deepEqual([again.brush, again.data.sources[0].dof], [brush, 2]);
});

test("any family's iterations are unpacked, and written as CSV", () => {
  const first = { iteration: 0, status: "running", objective: 0, log_likelihood: 0, ...LINES };
  const [, state] = expand([first, null], [1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  const [head, row] = logCsv([{ iteration: 1, n: 9, state }]).split("\r\n");
  assert.match(head, /,weight_1,intercept_1,slope_1_1,variance_1,weight_2,.*,noise_weight$/);
  assert.equal(row, "1,0,9,running,1,1,3,5,7,9,4,6,8,10,11");
});

test("a scene keeps a column of trials, which must be the last and has no probability", () => {
  const settings = { k: 1, family: "binomial", trials: "tries", start: { probabilities: [[0.3]] } };
  const points = [3, 4, 5].map((hits) => [hits, 10]);
  const scene = { ...JSON.parse(FROZEN), points, columns: ["hits", "tries"], truth: undefined, settings };
  const kept = sceneOf(opened(readScene(scene))).settings;
  assert.deepEqual([kept.trials, kept.start], ["tries", settings.start]);
  assert.throws(() => readScene({ ...scene, columns: ["tries", "hits"] }), /the name of the last/);
});
