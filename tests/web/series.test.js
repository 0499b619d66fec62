import assert from "node:assert/strict";
import test from "node:test";
import { readSymbols, seriesOf } from "../../web/features/open/symbols.js";
import { bandOf } from "../../web/plot/series/emissions.js";
import { switchesOf } from "../../web/plot/series/ribbon.js";
import { withChance } from "../../web/state/chances.js";
import { FigureState } from "../../web/state/figure.js";
import { keyOf } from "../../web/state/recording.js";
import { readScene, sceneOf } from "../../web/state/scene.js";
import { withoutSteps, withSteps } from "../../web/state/series-edits.js";

const START = {
  means: [[0], [5]],
  initial: [1, 0],
  transitions: [
    [0.9, 0.1],
    [0, 1],
  ],
};
const SCENE = {
  version: 3,
  points: [[1], [null], [5], [2], [6]],
  order: { time: "year", times: [2001, 2002, 2003, 2001, 2002] },
  settings: { model: "hmm", sequences: ["a", "a", "a", "b", "b"], start: START },
};

test("a scene keeps its order, its empty steps and its transitions, and the order outlasts the chain", () => {
  const figure = new FigureState();
  figure.doc.open(readScene(SCENE));
  const saved = JSON.parse(JSON.stringify(sceneOf(figure)));
  assert.deepEqual([saved.points, saved.order, saved.settings.start], [SCENE.points, SCENE.order, START]);
  assert.deepEqual(saved.settings.sequences, SCENE.settings.sequences);
  figure.doc.configure({ model: "mixture" });
  const asMixture = sceneOf(figure);
  assert.deepEqual([asMixture.settings.sequences, asMixture.settings.start], [undefined, { means: START.means }]);
  assert.deepEqual(readScene(asMixture).data.order.starts, [0, 3]);
});

test("other sequences of the same rows are another recording", () => {
  const joined = { ...SCENE, settings: { ...SCENE.settings, sequences: null } };
  assert.notEqual(keyOf(readScene(SCENE), "core"), keyOf(readScene(joined), "core"));
});

test("erasing never joins two neighbours, and shortens a series only at its end", () => {
  const { data } = readScene(SCENE);
  assert.deepEqual([...withoutSteps(data, 2, 2).values], [1, NaN, NaN, 2, 6]);
  const short = withoutSteps(data, 2, 9);
  assert.deepEqual([[...short.values], short.order.starts, short.order.times], [[1], [0], [2001]]);
  assert.deepEqual([...withSteps(short, new Map([[2, 7]])).values], [1, NaN, 7]);
});

test("a switch is not counted across two sequences", () => {
  assert.equal(switchesOf({ data: readScene(SCENE).data, k: 2, path: Uint8Array.of(0, 0, 1, 0, 1) }), 2);
});

test("the band of an exponential ends at its quantiles", () => {
  const knots = Array.from({ length: 400 }, (_, i) => i / 25);
  const [low, high] = bandOf([knots, knots.map((x) => -x)], false);
  assert.ok(Math.abs(low + Math.log(0.97725)) < 0.01 && Math.abs(high + Math.log(0.02275)) < 0.01);
});

test("a zero stays zero when another chance of its row is edited", () => {
  assert.deepEqual(withChance([0.5, 0, 0.5], 0, 0.75), [0.75, 0, 0.25]);
  assert.equal(withChance([1, 0], 0, 0.5), null);
});

test("symbols are letters or words, an empty line parts sequences, and measurements are none", () => {
  const { data } = seriesOf(readSymbols("HHT\nTH\n\nT?H\n"));
  assert.deepEqual(
    [[...data.values], data.order.starts],
    [
      [0, 0, 1, 1, 0, 1, NaN, 0],
      [0, 5],
    ],
  );
  for (const text of ["sun, rain, rain sun", "sun\nrain\nrain\nsun"])
    assert.deepEqual(readSymbols(text).levels, ["rain", "sun"]);
  assert.equal(readSymbols("1.5 1.5 2.5 2.5"), null);
});
