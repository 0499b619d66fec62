import assert from "node:assert/strict";
import { test } from "node:test";
import { comparableFamilies, modelName, tickedModels } from "../../web/features/choose-k/models.js";
import { isUnbounded } from "../../web/features/why/map-words.js";
import { FigureState } from "../../web/state/figure.js";
import { parseScene, readScene, sceneOf } from "../../web/state/scene.js";
import { PAGE_SETTINGS } from "../../web/state/settings.js";
import { STRUCTURES, structureName } from "../../web/state/structures.js";

const sceneWith = (covariance) => ({ version: 3, points: [[0], [1], [5]], settings: { k: 2, covariance } });
const settings = (changes) => ({ ...PAGE_SETTINGS, ...changes });
const TABLE = { drawn: false, d: 3 };
const NO_TICKS = { families: null, structures: null };

test("the three choices reach all 14 structures and nothing else", () => {
  const reached = [..."EV"].flatMap((volume) =>
    [..."IEV"].flatMap((shape) => [..."IEV"].map((orientation) => structureName({ volume, shape, orientation }))),
  );
  assert.deepEqual(new Set(reached), new Set(STRUCTURES));
  assert.equal(STRUCTURES.length, 14);
});

test("a scene keeps any structure, and takes mclust's code for one that has a name", () => {
  for (const covariance of STRUCTURES) {
    const figure = new FigureState();
    figure.doc.open(readScene(sceneWith(covariance)));
    assert.equal(parseScene(JSON.stringify(sceneOf(figure))).settings.covariance, covariance);
  }
  assert.equal(readScene(sceneWith("EEE")).settings.covariance, "tied");
  assert.throws(() => readScene(sceneWith("VIV")), /one of full, diag/);
});

test("only a component with its own volume can shrink onto a point", () => {
  const unbounded = STRUCTURES.filter((covariance) => isUnbounded(settings({ covariance })));
  assert.deepEqual(unbounded, ["full", "diag", "spherical", "VEI", "VEE", "VVE", "VEV"]);
});

test("Choose k begins a table with the usual four structures and the model's own", () => {
  const { structures } = tickedModels(TABLE, settings({ covariance: "VEV" }), NO_TICKS);
  assert.deepEqual(structures, ["full", "diag", "tied", "spherical", "VEV"]);
});

test("Choose k never sets counts or lines beside a density, whatever was ticked before", () => {
  const ticks = { families: ["gaussian", "student-t"], structures: ["tied", "VEV"] };
  for (const family of ["poisson", "lines"]) {
    assert.deepEqual(tickedModels(TABLE, settings({ family }), ticks).models, [{ family, covariance: null }]);
    assert.ok(!comparableFamilies(settings({})).includes(family));
  }
  const { models } = tickedModels(TABLE, settings({}), ticks);
  assert.deepEqual(
    models.map((model) => modelName(models, model)),
    ["Gaussian tied", "Gaussian VEV", "Student-t tied", "Student-t VEV"],
  );
});
