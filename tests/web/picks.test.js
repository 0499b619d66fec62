import assert from "node:assert/strict";
import { test } from "node:test";
import { carriedOver } from "../../web/kit/table-file.js";

/** Columns from names. One in capitals is suggested. */
const columns = (names) => [...names].map((name) => ({ name: name.toLowerCase(), used: name < "a" }));
const carried = (picks, before, after) => {
  const next = carriedOver({ truth: null, weights: null, ...picks }, columns(before), columns(after));
  return [next.columns, next.truth, next.weights];
};

test("ticks that the user changed survive another reading, by place or else by name", () => {
  assert.deepEqual(carried({ columns: [0, 2], truth: 3, weights: 1 }, "aBCd", "EFGh"), [[0, 2], 3, 1]);
  assert.deepEqual(carried({ columns: [0, 2], truth: 3, weights: 1 }, "aBCd", "Cad"), [[1, 0], 2, null]);
});

test("ticks that were only suggested, or whose columns are gone, follow the new suggestion", () => {
  assert.deepEqual(carried({ columns: [] }, "", "aBC"), [[1, 2], null, null]);
  assert.deepEqual(carried({ columns: [0, 1], weights: 2 }, "ABCd", "aBCD"), [[1, 3], null, 2]);
  assert.deepEqual(carried({ columns: [1] }, "AB", "xYZ"), [[1, 2], null, null]);
});
