import assert from "node:assert/strict";
import { test } from "node:test";
import { parameterTexts } from "../../web/kit/parameter-text.js";
import { heightAt } from "../../web/plot/families/networks.js";
import { FigureState } from "../../web/state/figure.js";
import { readScene, sceneOf } from "../../web/state/scene.js";

const START = {
  weights: [1],
  offsets: [1],
  output_weights: [[2, -1]],
  input_weights: [[[1, 2]]],
  biases: [[0, 1]],
  sigmas: [0.5],
};
const POINTS = [0, 1, 2, 3].map((x) => [x, x * x]);

const scene = (hidden_units) =>
  readScene({ version: 3, points: POINTS, settings: { k: 1, family: "networks", hidden_units, start: START } });

test("a traced curve is straight between its knots, and level beyond them", () => {
  const heights = [-5, 0, 0.5, 2, 3, 9].map((x) => heightAt([0, 1, 3], [10, 20, 0], x));
  assert.deepEqual(heights, [10, 10, 15, 10, 0, 0]);
});

test("a start holds for one size of network, and tables list none of its weights", () => {
  assert.throws(() => scene(3), /"output_weights".*1 × 3/);
  const figure = new FigureState();
  const { doc } = figure;
  doc.open(scene(2));
  assert.deepEqual(sceneOf(figure).settings.start, START);
  const names = parameterTexts(doc.settings, [0, 1], doc.data).map(({ name }) => name);
  assert.deepEqual(names, ["residual sd"]);
  doc.configure({ hidden_units: 3 });
  assert.equal(typeof sceneOf(figure).settings.start, "string");
});
