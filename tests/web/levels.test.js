import assert from "node:assert/strict";
import { test } from "node:test";
import { readScene } from "../../web/state/scene.js";
import { applies } from "../../web/state/settings.js";

const points = [
  [0, 1.5, 7],
  [1, 0, 3],
  [null, 2.5, 7],
];
const table = { version: 3, points, columns: ["pet", "debt", "floor"], levels: [["cat", "dog"], null, null] };
const opened = (family, more) => readScene({ ...table, settings: { family }, ...more });

test("every spelling of a family for each column is settled to one that names them all", () => {
  const auto = { pet: "categorical", debt: "gaussian", floor: "gaussian" };
  for (const family of [undefined, "auto", {}]) assert.deepEqual(opened(family).settings.family, auto);
  assert.deepEqual(opened("0 or gamma").settings.family, { ...auto, debt: "0 or gamma", floor: "gamma" });
  assert.equal(opened("auto", { levels: null }).settings.family, "gaussian");
});

test("numbers that are called categorical become levels, in their order", () => {
  const { data } = opened({ floor: "categorical" });
  assert.deepEqual(data.levels, [["cat", "dog"], null, ["3", "7"]]);
  assert.deepEqual([data.values[2], data.values[5], data.values[8]], [1, 0, 1]);
});

test("a setting applies to the table if it does to one of its columns", () => {
  const used = (family) =>
    ["covariance", "trials", "fix_covariances"].filter((it) => applies(it, opened(family).settings));
  assert.deepEqual([used("auto"), used("binomial"), used("categorical")], [["covariance"], ["trials"], []]);
});

test("unsound levels, codes, families and starts are refused", () => {
  const refused = (pattern, ...given) => assert.throws(() => opened(...given), pattern);
  refused(/column 1 of row 2 must be a level's code/, "auto", { levels: [["cat"], null, null] });
  refused(/all differ/, "auto", { levels: [["cat", "cat"], null, null] });
  refused(/one of "columns"/, { age: "gamma" });
  refused(/"family"/, { debt: "0 or lines" });
  refused(/"levels" of column 1/, { pet: "poisson" });
  const start = { means: [[1, 1]], probabilities: [[[0.2, 0.3, 0.5]]] };
  refused(/1 × 2 finite numbers/, "auto", { settings: { start } });
});
