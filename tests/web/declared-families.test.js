import assert from "node:assert/strict";
import { test } from "node:test";
import { parameterTexts } from "../../web/kit/parameter-text.js";
import { densityAt, probabilityOf } from "../../web/plot/families/densities.js";
import { talliesOf } from "../../web/plot/families/tallies.js";
import { boxAround } from "../../web/state/box.js";
import { entries } from "../../web/state/checks.js";
import { makeData } from "../../web/state/data.js";
import { FigureState } from "../../web/state/figure.js";
import { logCsv } from "../../web/state/log-csv.js";
import { readScene } from "../../web/state/scene.js";
import { applies, PAGE_SETTINGS, remedyOf } from "../../web/state/settings.js";

const settingsFor = (family, more) => ({ ...PAGE_SETTINGS, k: 2, family, ...more });
const WAITS = makeData(Float64Array.from([...Array(99).keys(), 5000]), 1);

function opened(family, start) {
  const figure = new FigureState();
  figure.doc.open({ data: WAITS, settings: settingsFor(family), start, pinned: !!start });
  return figure;
}

test("a start keeps its means in another family, and no parameter that only has the same name", () => {
  const scales = [[1], [9]];
  const gamma = opened("gamma", { weights: [0.5, 0.5], shapes: [[20], [30]], scales });
  gamma.doc.configure({ remedy: "floor" });
  assert.deepEqual(gamma.run.start.scales, scales);
  gamma.doc.configure({ family: "exponential" });
  assert.deepEqual([gamma.run.start, gamma.doc.pinned], [null, false]);
  gamma.doc.undo();
  assert.deepEqual(gamma.run.start.scales, scales);

  const placed = opened("gamma", { means: [[2], [8]], scales });
  placed.doc.configure({ family: "exponential" });
  assert.deepEqual(placed.run.start, { means: [[2], [8]] });
});

test("the first view of skewed values leaves out the end of the tail, unless the user has chosen a view", () => {
  const { doc, view } = opened("gaussian");
  doc.configure({ family: "gamma" });
  assert.ok(view.box[0] < 0 && view.box[1] > 98 && view.box[1] < 200);
  doc.configure({ family: undefined });
  assert.deepEqual(view.box, boxAround(WAITS, [0, 1]));
  view.set({ box: [3, 4, 0, 1] });
  doc.configure({ family: "gamma" });
  assert.deepEqual(view.box, [3, 4, 0, 1]);
});

test("a curve is read between its knots by their logarithms, and is 0 beyond them", () => {
  const knots = [0, 1, 4, 30];
  const halving = [knots, knots.map((count) => -(count + 1) * Math.LN2)];
  assert.ok(Math.abs(densityAt(halving, 2) - 1 / 8) < 1e-12);
  assert.deepEqual([densityAt(halving, -1), densityAt(halving, 31)], [0, 0]);
  assert.ok(Math.abs(probabilityOf(halving, -2, 2) - 7 / 8) < 1e-12);
});

test("discs count the rows that have both plotted counts", () => {
  const data = makeData(Float64Array.of(1, NaN, 2, 1, 5, 2, NaN, 5, 2), 3);
  assert.deepEqual(talliesOf(data, [0, 2]), [[1, 2, 2]]);
});

test("tables and files name parameters as their families do", () => {
  const texts = parameterTexts(settingsFor("log-normal"), [0], WAITS);
  assert.deepEqual(
    texts.map(({ title }) => title),
    ["log mean, μ", "log deviation, σ"],
  );
  const state = { iteration: 0, weights: [1], log_means: [[1]], probabilities: [[1]], dof: [4] };
  assert.match(logCsv([{ iteration: 0, n: 1, state }]), /,weight_1,log_mean_1_1,probability_1_1,dof_1\r\n/);
});

test("a parameter may have an axis of its own length", () => {
  const parameter = { role: "real", axes: ["d", 3] };
  assert.deepEqual(entries([[[1, 2, 3]]], parameter, 1, 1, "it"), [[[1, 2, 3]]]);
  assert.throws(() => entries([[[1]]], parameter, 1, 1, "it"), /it must be 1 × 1 × 3 finite numbers/);
});

test("counts take the prior and no other remedy, and only the prior has a strength for them", () => {
  const all = ["floor", "ridge", "reseed", "none", "prior", undefined].map((remedy) =>
    settingsFor("poisson", { remedy }),
  );
  assert.deepEqual(all.map(remedyOf), ["none", "none", "none", "none", "prior", "none"]);
  assert.deepEqual(
    all.map((it) => applies("strength", it)),
    [false, false, false, false, true, false],
  );
});

test("counts in a scene of version 1 or 2 ignore a prior that was left over", () => {
  const remedyIn = (version, family) => {
    const scene = { version, points: [[1], [5]], settings: { k: 2, family }, unused: { remedy: "prior" } };
    return remedyOf(readScene(scene).settings);
  };
  assert.deepEqual(
    [1, 2, 3].map((version) => remedyIn(version, "poisson")),
    ["none", "none", "prior"],
  );
  assert.equal(remedyIn(2, "student-t"), "prior");
});
