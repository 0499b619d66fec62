import assert from "node:assert/strict";
import { test } from "node:test";
import { blankData, withoutPoints, withPoints } from "../../web/state/data.js";
import { FigureState } from "../../web/state/figure.js";
import { beside, score, significant } from "../../web/state/format.js";
import { fetchPreset, presetContents } from "../../web/state/presets.js";
import { holdsUp, TABLE_SETTINGS } from "../../web/state/settings.js";
import { TestFigure } from "./support/figure.js";

test("tables that grew from the same table do not write over each other", () => {
  const base = withPoints(blankData(), [1, 2], -1, []);
  const [left, right] = [withPoints(base, [3, 4], -1, []), withPoints(base, [5, 6], -1, [])];
  assert.deepEqual([...left.values, ...right.values], [1, 2, 3, 4, 1, 2, 5, 6]);
  assert.deepEqual([...withoutPoints(left, (x) => x === 1).values, ...left.values], [3, 4, 1, 2, 3, 4]);
});

test("the edits of one stroke are undone as one", () => {
  const { doc } = new FigureState();
  for (const stroke of ["first", "first", "second", "second"]) doc.edit(withPoints(doc.data, [0, 0], -1, []), stroke);
  doc.undo();
  assert.equal(doc.data.n, 2);
  doc.redo();
  assert.equal(doc.data.n, 4);
});

test("moves of one slider are undone as one, unless a run lies between them", async () => {
  const figure = new TestFigure();
  const { doc, run } = figure;
  for (const start_spread of [0.1, 0.2]) doc.configure({ start_spread }, "slider");
  await figure.step(3);
  doc.configure({ start_spread: 0.3 }, "slider");
  doc.undo();
  assert.deepEqual([doc.settings.start_spread, run.iteration], [0.2, 3]);
  doc.undo();
  assert.deepEqual([doc.settings.start_spread, doc.canUndo], [0.25, false]);
});

test("a remedy keeps the start, and another k does not", async () => {
  const { doc } = new FigureState();
  doc.open(await fetchPreset("collapse-point"));
  const { start } = doc.origin;
  doc.configure({ remedy: "ridge", strength: 0.5 });
  doc.configure({ remedy: "prior" });
  assert.deepEqual([doc.origin.start, doc.settings.strength], [start, undefined]);
  doc.configure({ k: 4 });
  assert.equal(doc.origin.start, null);
});

test("Clear leaves an example's narrow starts behind", () => {
  const { doc } = new FigureState();
  doc.open(presetContents("narrow-starts"));
  doc.clear();
  assert.deepEqual([doc.data.n, doc.settings.start_spread], [0, 0.25]);
});

test("numbers keep the digits that matter", () => {
  assert.equal(beside(1_700_000_000.123, 5), "1700000000.12");
  assert.equal(beside(-0.00001, 1), "0.00");
  assert.equal(beside(1.2345e-9, 1e-9), "1.23e−9");
  assert.equal(significant(-0.00012345), "−0.000123");
  assert.equal(significant(2.5e12), "2.50e12");
  assert.equal(score(-1130.26396), "−1130.264");
});

test("a floor holds nothing up under an algorithm that has no remedy", () => {
  assert.deepEqual([holdsUp(TABLE_SETTINGS), holdsUp({ ...TABLE_SETTINGS, algorithm: "kmeans" })], [true, false]);
});
