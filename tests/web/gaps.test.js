import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { boxAround } from "../../web/state/box.js";
import { erased } from "../../web/state/brush.js";
import { responsibilitiesOf, withPoints } from "../../web/state/data.js";
import { FigureState } from "../../web/state/figure.js";
import { readScene, sceneOf } from "../../web/state/scene.js";
import { shortage } from "../../web/state/shortage.js";

const FROZEN = JSON.parse(readFileSync(new URL("../frozen/v2-gaps.json", import.meta.url), "utf8"));

function opened(scene = FROZEN) {
  const figure = new FigureState();
  figure.doc.open(readScene(scene));
  return figure;
}

test("gaps are null in a scene, and come back from the browser's own store", () => {
  const figure = opened();
  assert.deepEqual(figure.doc.data.gaps, [4, 5]);
  assert.deepEqual(sceneOf(opened(sceneOf(figure, { packed: true }))).points, FROZEN.points);
  assert.ok(boxAround(figure.doc.data, [0, 1]).every(Number.isFinite));
  assert.equal(readScene({ version: 2, points: FROZEN.points }).settings.missing, "keep");
});

test("a gap in version 1, or a row of gaps alone, is refused by its number", () => {
  assert.throws(() => readScene({ ...FROZEN, version: 1 }), /row 5 of "points".*version 2/);
  assert.throws(() => readScene({ version: 2, points: [...FROZEN.points, [null, null]] }), /row 7 of "points"/);
});

for (const changes of [{ algorithm: "kmeans" }, { algorithm: "variational" }]) {
  test(`${Object.values(changes)} says that it cannot keep the rows, and loses none`, () => {
    const figure = opened();
    const { doc } = figure;
    doc.configure(changes);
    assert.match(shortage(doc.data, doc.settings), /^2 rows lack a value/);
    const saved = sceneOf(figure);
    assert.deepEqual([saved.points, saved.unused.missing], [FROZEN.points, "keep"]);
    doc.configure({ missing: "drop" });
    assert.equal(shortage(doc.data, doc.settings), "");
    assert.deepEqual(sceneOf(figure).points, FROZEN.points);
  });
}

test("the eraser takes a row with a gap at its expected place, even after other edits", () => {
  const { data } = opened().doc;
  const buffers = { gap_rows: Int32Array.of(4, 5), expected: Float64Array.of(4, 8, 6, 12) };
  const shown = responsibilitiesOf(data, 1, { responsibilities: new Uint8Array(6), ...buffers });
  const small = [
    [0.01, 0],
    [0, 0.01],
  ];
  assert.equal(erased(data, [4, 0], small, shown), data);
  const edited = withPoints(erased(data, [1, 1], small, shown), [9, 9], -1, []);
  assert.deepEqual(edited.gaps, [3, 4]);
  const left = erased(edited, [4, 8], small, shown);
  assert.deepEqual([left.gaps, Array.from(left.values.slice(6))], [[3], [6, NaN, 9, 9]]);
});
