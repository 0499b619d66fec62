import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutPoints, withPoints } from "../../web/state/data.js";
import { writeKnown } from "../../web/state/known.js";
import { readScene } from "../../web/state/scene.js";

const points = [0.1, 0.2, 0.3, 0.4].map((x) => [x, x * x]);
const opened = (settings) => readScene({ version: 3, points, settings });

test("labels stay with their rows through erasing and painting", () => {
  const { data } = opened({ known: { rows: [[], [3], [0]] } });
  const erased = withoutPoints(data, (x) => x === 0.2);
  const painted = withPoints(erased, [0.9, 0.9], -1, []);
  assert.deepEqual([...painted.known], [2, -1, 1, -1]);
  assert.deepEqual(writeKnown(painted), { rows: [[], [2], [0]] });
  assert.equal(withoutPoints(painted, (x) => x < 0.5).known, null);
});

test("a scene's list of labels takes their sorted order", () => {
  assert.deepEqual(writeKnown(opened({ known: ["b", null, "A", "a "] }).data), {
    rows: [[2, 3], [0]],
    names: ["A", "b"],
  });
  assert.deepEqual(opened({ known: [10, null, 2, null] }).data.knownNames, ["2", "10"]);
});

test("a scene with unsound labels or pins is refused", () => {
  for (const known of [{ rows: [[4]] }, { rows: [[1], [1]] }, ["a"], "kind"])
    assert.throws(() => opened({ known }), /"known"/);
  assert.throws(() => opened({ pins: { means: [["a"]] } }), /"pins"/);
});
