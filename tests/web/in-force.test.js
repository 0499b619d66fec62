import assert from "node:assert/strict";
import { test } from "node:test";
import { idleStartSettings, pageDefaults, settingsInForce } from "../../web/state/in-force.js";
import { fetchPreset } from "../../web/state/presets.js";
import { CANVAS_SETTINGS, changed, OPTIONS, TABLE_SETTINGS, withDefaults } from "../../web/state/settings.js";

const onCanvas = (changes) => settingsInForce({ ...CANVAS_SETTINGS, ...changes }, [CANVAS_SETTINGS]);
const wordsOf = (found) => found.map(({ words }) => words);

test("defaults are not named, even where a scene spells them out", async () => {
  for (const id of ["three-clusters", "faithful", "blank"]) {
    const contents = await fetchPreset(id);
    const idle = idleStartSettings({ pinned: contents.pinned, origin: contents });
    const found = settingsInForce(contents.settings, pageDefaults(contents));
    assert.deepEqual(
      found.filter(({ name }) => !idle.includes(name)),
      [],
      id,
    );
  }
  assert.deepEqual(settingsInForce(withDefaults({ ...TABLE_SETTINGS, fix_weights: false }), [TABLE_SETTINGS]), []);
});

test("each setting that is in force is named, and can be lifted alone", () => {
  const changes = { covariance: "tied", remedy: "floor", strength: 0.01, max_iter: 10000, fix_weights: true };
  const settings = { ...CANVAS_SETTINGS, ...changes };
  const words = ["Covariance: Tied", "Remedy: Floor 0.01", "Most iterations: 10,000", "Hold weights"];
  assert.deepEqual(wordsOf(onCanvas(changes)), words);
  for (const { words: lifted, lift } of onCanvas(changes)) {
    const left = settingsInForce(changed(settings, lift), [CANVAS_SETTINGS]);
    assert.deepEqual(
      wordsOf(left),
      words.filter((it) => it !== lifted),
    );
  }
});

test("a setting that has no effect is not named", () => {
  assert.deepEqual(wordsOf(onCanvas({ algorithm: "kmeans", covariance: "tied", dof: 3 })), ["Algorithm: k-means"]);
});

test("a prior is named by its choice or its number, and a matrix by its label alone", () => {
  const wordsFor = (covariance_prior) => wordsOf(onCanvas({ algorithm: "variational", covariance_prior })).slice(1);
  assert.deepEqual(wordsFor("data"), ["Prior on covariances: As wide as the data"]);
  assert.deepEqual(wordsFor(0.5), ["Prior on covariances: 0.5"]);
  assert.deepEqual(wordsFor([[0.5]]), ["Prior on covariances"]);
  assert.deepEqual(wordsFor(undefined), []);
});

test("a setting that is added to the library's table is named by itself", (context) => {
  OPTIONS.damping = { type: "number", default: 1, label: "Damping", choices: [], applies: {} };
  context.after(() => delete OPTIONS.damping);
  assert.deepEqual(onCanvas({ damping: 0.5 }), [
    { name: "damping", words: "Damping: 0.5", lift: { damping: undefined } },
  ]);
});
