import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { withoutPoints, withPoints } from "../../web/state/data.js";
import { FigureState } from "../../web/state/figure.js";
import { Refusal } from "../../web/state/limits.js";
import { fetchPreset, PRESETS, presetContents } from "../../web/state/presets.js";
import { parseScene, readScene, sceneOf } from "../../web/state/scene.js";
import { TestFigure } from "./support/figure.js";

const POINTS = [
  [0.1, 0.2],
  [0.5, 0.9],
  [0.8, 0.3],
];
const scene = (more = {}) => ({ version: 1, points: POINTS, settings: { k: 2 }, ...more });

function saved(contents, options) {
  const figure = new FigureState();
  figure.doc.open(contents);
  return sceneOf(figure, options);
}

test("every example is saved, opened and saved again unchanged, as JSON and packed", async () => {
  for (const preset of PRESETS) {
    const first = saved(await fetchPreset(preset.id));
    const { id, scene: built } = preset;
    assert.deepEqual(first.points, built.points);
    assert.deepEqual(first.settings.start, built.settings.start);
    assert.deepEqual(saved(parseScene(JSON.stringify(first))), first);
    assert.deepEqual(saved(readScene(saved(presetContents(id), { packed: true }))), first);
  }
});

test("a saved scene keeps the settings that have no effect apart from those that em_core.fit takes", () => {
  const { settings, unused } = saved(readScene(scene({ settings: { k: 2, metric: "cosine" } })));
  assert.equal(settings.metric, undefined);
  assert.equal(unused.metric, "cosine");
});

test("points far from the canvas do not get the canvas's starts", () => {
  assert.equal(readScene(scene()).settings.start_spread, 0.25);
  const far = readScene(scene({ points: POINTS.map(([x, y]) => [x * 5, y * 900]) }));
  assert.deepEqual([far.settings.start_spread, far.settings.bounds, far.data.drawn], [undefined, undefined, false]);
});

test("a scene shares nothing with the document", () => {
  const given = scene({ settings: { k: 1, start: { means: [[0.5, 0.5]] } } });
  const figure = new FigureState();
  figure.doc.open(readScene(given));
  given.settings.start.means[0][0] = 7;
  sceneOf(figure).settings.start.means[0][1] = 7;
  assert.deepEqual(figure.doc.origin.start.means, [[0.5, 0.5]]);
});

test("a scene that the first release saved is written back in the newest version, with nothing lost", () => {
  const frozen = readFileSync(new URL("../frozen/v1-saved.json", import.meta.url), "utf8");
  assert.deepEqual(saved(parseScene(frozen)), { ...JSON.parse(frozen), version: 3, staging: { tab: "code" } });
});

test("weights are saved among the settings, and stay with their rows through edits", () => {
  const frozen = parseScene(readFileSync(new URL("../frozen/v2-weighted.json", import.meta.url), "utf8"));
  assert.deepEqual(saved(frozen).settings.sample_weight, [3, 1, 1, 4]);
  assert.equal(frozen.settings.sample_weight, undefined);

  const contents = readScene(scene({ settings: { k: 2, sample_weight: [5, 0.5, 7], relative_weights: true } }));
  const data = withoutPoints(withPoints(contents.data, [0.9, 0.9], -1, []), (x) => x === 0.5);
  const { settings } = saved(readScene(saved({ ...contents, data }, { packed: true })));
  assert.deepEqual([settings.sample_weight, settings.relative_weights], [[5, 7, 1], true]);
  for (const sample_weight of [[1, 2], [1, 0, 2], [1, "2", 3], [1, null, 3], 4]) {
    assert.throws(() => readScene(scene({ settings: { sample_weight } })), /"sample_weight" must be/);
  }
});

test("a script may give a saved scene another algorithm, though the scene spells out the family", () => {
  const written = saved(readScene(scene({ settings: { k: 2, family: "gaussian" } })));
  assert.equal(written.settings.family, "gaussian");
  written.settings.algorithm = "kmeans";
  assert.equal(readScene(written).settings.algorithm, "kmeans");
});

test("a scene of an edited run holds the run since the edit, whether or not Python has seen the edit", async () => {
  const figure = await new TestFigure().step(3);
  const { means } = figure.run.entry.state;
  figure.paint(9, 9);
  const early = sceneOf(figure);
  assert.deepEqual([early.position, early.settings.start], [{ first: 3, iteration: 3 }, { means }]);
  assert.deepEqual(sceneOf(await figure.settled()), early);
});

test("a fault in a scene is refused by name", () => {
  const faults = [
    [null, /must be an object/],
    [scene({ version: 99 }), /version 99, newer/],
    [scene({ version: undefined }), /"version"/],
    [scene({ points: "1,2" }), /"points" must be a list/],
    [scene({ points: [[1, 2], [3]] }), /row 2 /],
    [scene({ points: [[1, "2"]] }), /row 1 /],
    [scene({ points: [[1, Number.NaN]] }), /row 1 /],
    [scene({ points: new Array(1_000_001).fill([1]) }), /at most 1,000,000/],
    [scene({ points: [new Array(65).fill(1)] }), /at most 64/],
    [scene({ settings: { k: 21 } }), /"k" must be a whole number from 1 to 20/],
    [scene({ settings: { remedy: "pray" } }), /one of floor, none/],
    [scene({ settings: { weights: [1, 1, 1] } }), /does not take the setting "weights"/],
    [scene({ settings: { k: 2, start: { means: [[0, 0]] } } }), /2 × 2 finite numbers/],
    [scene({ settings: { k: 1, start: { medoids: [3] } } }), /medoid/],
    [scene({ columns: ["one"] }), /2 names/],
    [scene({ view: [1, 0, 0, 1] }), /"view"/],
    [scene({ pair: [0, 2] }), /"pair"/],
    [scene({ position: { iteration: -1 } }), /"iteration"/],
    [scene({ truth: { labels: [0] } }), /"labels"/],
    [scene({ code: { source: 5 } }), /"source"/],
  ];
  for (const [given, message] of faults) {
    assert.throws(
      () => readScene(given),
      (error) => error instanceof Refusal && message.test(error.message),
      String(message),
    );
  }
  assert.throws(() => parseScene('{"version": 1, "poi'), /not valid JSON/);
});
