import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { FigureState } from "../../web/state/figure.js";
import { readScene, sceneOf } from "../../web/state/scene.js";

const frozen = (name) => JSON.parse(readFileSync(new URL(`../frozen/${name}.json`, import.meta.url), "utf8"));
const VARIATIONAL = frozen("v2-variational");
const chosen = ({ settings }) => [settings.mean_precision_prior, settings.covariance_prior, settings.noise_box];
const withSettings = (more) => ({ ...VARIATIONAL, version: 3, settings: { ...VARIATIONAL.settings, ...more } });

function savedAgain(scene) {
  const figure = new FigureState();
  figure.doc.open(readScene(scene));
  return readScene(JSON.parse(JSON.stringify(sceneOf(figure))));
}

test("a scene of version 2 keeps its priors and its noise's box, also when it is saved again", () => {
  for (const open of [readScene, savedAgain]) {
    assert.deepEqual(chosen(open(VARIATIONAL)), [1, "data", undefined]);
    assert.deepEqual(chosen(open(frozen("v2-far-noise"))), [undefined, undefined, "all"]);
    assert.deepEqual(chosen(open(frozen("v2-weighted"))), [undefined, undefined, undefined]);
  }
});

test("a scene of version 3 has the library's defaults, or its own priors", () => {
  assert.deepEqual(chosen(savedAgain(withSettings({}))), [undefined, undefined, undefined]);
  for (const prior of [[[2]], 2, "data"]) {
    const scene = withSettings({ mean_precision_prior: 0.5, covariance_prior: prior });
    assert.deepEqual(chosen(savedAgain(scene)), [0.5, prior, undefined]);
  }
});

test("a prior that is no covariance is refused by name", () => {
  for (const prior of [[[1, 0]], -1, "wide", {}])
    assert.throws(() => readScene(withSettings({ covariance_prior: prior })), /"covariance_prior" must be/);
});
