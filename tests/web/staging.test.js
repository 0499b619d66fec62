import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Refusal } from "../../web/state/limits.js";
import { namesOf } from "../../web/state/names.js";
import { parseScene, readScene, sceneOf } from "../../web/state/scene.js";
import { contentsOf, workOf } from "../../web/state/work.js";
import { TestFigure } from "./support/figure.js";

const STAGED = {
  halves: true,
  next: "M",
  colouring: "none",
  showField: false,
  showTruth: true,
  axes: "discriminant",
  tool: "move",
  speed: Infinity,
  picked: 2,
  tab: "why",
  page: "landscape",
};
const [LEFT, RIGHT] = [
  [0.2, 0.5],
  [0.8, 0.5],
];
const scene = (staging, more) => ({ version: 1, points: [LEFT, RIGHT], settings: { k: 2 }, staging, ...more });
const shared = (figure) => parseScene(JSON.stringify(sceneOf(figure)));
const frozen = (name) => readFileSync(new URL(`../frozen/${name}.json`, import.meta.url), "utf8");

async function staged() {
  const figure = await new TestFigure().step(2);
  figure.view.set(STAGED);
  figure.doc.setCaption("Two <b>kinds</b>");
  figure.doc.setNames(["", "=1+1"]);
  return figure;
}

test("a link and a reload bring back the switches, the caption and the names", async () => {
  const figure = await staged();
  for (const other of [new TestFigure(shared(figure)), figure.reloaded()]) {
    await other.settled();
    assert.deepEqual(other.view.staging, STAGED);
    assert.deepEqual([other.doc.caption, namesOf(other)], ["Two <b>kinds</b>", ["", "=1+1"]]);
    assert.deepEqual(sceneOf(other), sceneOf(figure));
  }
});

test("the author's plain staging replaces the reader's, and Undo brings the reader's back", async () => {
  const [author, reader] = [new TestFigure(), await staged()];
  reader.doc.open(shared(author));
  assert.deepEqual([reader.view.staging, reader.doc.caption, namesOf(reader)], [author.view.staging, "", []]);
  reader.doc.undo();
  assert.deepEqual({ ...reader.view.staging, tab: "why", page: "landscape" }, STAGED);
  assert.deepEqual([reader.doc.caption, namesOf(reader)], ["Two <b>kinds</b>", ["", "=1+1"]]);
});

test("a scene of the first release leaves the reader's pace, field and tab as they are", async () => {
  const { doc, view } = await staged();
  doc.open(parseScene(frozen("v1-kmeans")));
  assert.deepEqual([view.halves, view.speed, view.showField, view.tab], [true, Infinity, false, "why"]);
  assert.deepEqual([view.next, view.colouring, view.showTruth, doc.caption], ["E", "fit", false, ""]);
});

test("work that was saved with its switches beside the scene keeps them", () => {
  const { staging: _, ...work } = workOf(new TestFigure());
  const switches = { halves: true, next: "M", colouring: "none", showField: false, showTruth: true };
  const { view } = new TestFigure(contentsOf({ ...work, switches, speed: Infinity }));
  assert.deepEqual(view.staging, { ...STAGED, axes: "columns", tool: "brush", picked: null, tab: "", page: "" });
});

test("after a restart a name goes to the component that reaches its cluster, even through a reload", async () => {
  const figure = new TestFigure(readScene(scene({ names: ["left", "right"], places: { means: [LEFT, RIGHT] } })));
  assert.deepEqual(namesOf(figure, { means: [RIGHT, LEFT] }), ["left", "right"]);
  figure.doc.restart();
  for (const it of [await figure.settled(), figure.reloaded()]) {
    assert.deepEqual(namesOf(it, { means: [RIGHT, LEFT] }), ["right", "left"]);
    assert.deepEqual(
      namesOf(it, {
        means: [
          [0.5, 0.5],
          [0.75, 0.5],
          [0.81, 0.5],
        ],
      }),
      ["", "", "right"],
    );
  }
});

test("names stay with their numbers through painting and a dragged mean, and Undo takes neither away", async () => {
  const figure = await new TestFigure().step(2);
  figure.paint(0.5, 0.5);
  figure.doc.setNames(["a", "b"]);
  figure.doc.setCaption("kept");
  (await figure.settled()).doc.moveStart({ means: [RIGHT, LEFT] });
  assert.deepEqual(namesOf(await figure.settled()), ["a", "b"]);
  figure.doc.undo();
  assert.deepEqual(namesOf(await figure.settled()), ["a", "b"]);
  figure.doc.undo();
  assert.deepEqual([namesOf(await figure.settled()), figure.doc.caption], [["a", "b"], "kept"]);
});

test("a fault in a staging is refused by name, and a key of a later release is ignored", () => {
  for (const [staging, message] of [
    [[], /"staging" must be an object/],
    [{ halves: "yes" }, /"halves" of "staging" must be one of false, true/],
    [{ speed: 7 }, /"speed"/],
    [{ picked: -1 }, /"picked"/],
    [{ caption: "x".repeat(501) }, /"caption".*500/],
    [{ names: "a, b" }, /"names"/],
    [{ names: [1] }, /each of "names"/],
    [{ places: { means: [["a"]] } }, /"places"/],
  ]) {
    assert.throws(
      () => readScene(scene(staging)),
      (error) => error instanceof Refusal && message.test(error.message),
    );
  }
  assert.equal(readScene(scene({ halves: true, glow: 3 })).staging.halves, true);
});

test("the frozen sample opens with all its staging and its truth, and saves them again", () => {
  const { staging, truth } = JSON.parse(frozen("v1-staged"));
  const saved = sceneOf(new TestFigure(parseScene(frozen("v1-staged"))));
  assert.deepEqual([saved.staging, saved.truth], [staging, { ...truth, sources: [] }]);
});

test("a true mixture that does not fit its labels or its columns is refused", () => {
  const mixture = { weights: [1], means: [[0, 0]] };
  const opening = (truth) => () => readScene(scene({}, { truth }));
  assert.throws(opening({ labels: [0, 1], mixture }), /a component of the true mixture/);
  assert.throws(opening({ labels: [0, 0], mixture: { ...mixture, means: [[0]] } }), /"means" of the true mixture/);
  assert.doesNotThrow(opening({ labels: [0, 0], mixture }));
});
