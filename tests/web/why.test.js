import assert from "node:assert/strict";
import { test } from "node:test";
import { gapMarks } from "../../web/features/why/gap-marks.js";
import { groundOf, mapMarks } from "../../web/features/why/map-marks.js";
import { mapWords } from "../../web/features/why/map-words.js";
import { boundWords, gapWords, termsOf } from "../../web/features/why/words.js";
import { widthOf } from "../../web/kit/charts/sketch.js";
import { makeData } from "../../web/state/data.js";
import { PAGE_SETTINGS } from "../../web/state/settings.js";

const THEME = { ink: [0, 0, 0], muted: [99, 99, 99], paper: [255, 255, 255], accent: [0, 0, 255], danger: [255, 0, 0] };
const SIZE = { width: 500, height: 280 };
const SIDE = 65;

const modelOf = (changes) => ({
  data: makeData(Float64Array.of(1, 2, 3, 4), 2),
  settings: { ...PAGE_SETTINGS, remedy: "floor", ...changes },
});

/** `split` has the bound and the objective before the E-step, after it, and after the M-step. */
function stepOf(model, split, outcome = "moves") {
  const [, [touching], [reached, after]] = split;
  const curves = { objective: [touching, after], bounds: [[], [touching, reached], []], old: 0, new: 1 };
  return { ...curves, split, outcome, hidden: [], summit: null, axis: "", first: false, terms: termsOf(model) };
}

// biome-ignore format: a row for each phase
const RISING = [[-12, -10], [-10, -10], [-8, -7]];

function reliefOf(landmarks = []) {
  const axis = { label: "mean", kind: "place" };
  return { x: axis, y: axis, xs: [0, 1], ys: [0, 1], heights: [0, 0, 0, 0], levels: [], rug: [], fixed: [], landmarks };
}

const textsOn = (ground, overlay) =>
  mapMarks(ground, { path: [], shadow: [], cursor: null, ...overlay }).filter(({ text }) => text);

test("the words say so when a step misses the top of its bound, or more than the labels is hidden", () => {
  const model = modelOf({});
  const said = (changes) =>
    boundWords({ ...stepOf(model, RISING), ...changes }, 1, modelOf({ remedy: "none" })).join(" ");
  assert.match(said({}), /will go to the bound's top/);
  assert.match(said({ bounds: [[], [-10, -8, -7.5], []] }), /miss its top.*generalised EM/);
  assert.doesNotMatch(said({}), /hidden too|stopped short/);
  assert.match(said({ hidden: ["cells"] }), /empty cells are hidden too/);
});

test("a basin's name lies wholly on that basin, and one too thin for it is in the key", () => {
  // Bands from the bottom up, as on the example "A local optimum". The last is thinner than a line of text.
  const tops = [36, 44, 53, 62, SIDE];
  const labels = Array.from({ length: SIDE ** 2 }, (_, cell) => tops.findIndex((top) => cell / SIDE < top));
  const ends = [100, 101, 102, 103, 104].map((objective) => ({ status: "converged", objective }));
  const summit = { kind: "summit", x: 0.5, y: 48 / 64, objective: 102 };
  const ground = groundOf(reliefOf([summit]), { ends, labels }, SIZE, THEME);
  const texts = textsOn(ground, { path: [[0.5, 0.9]] });

  const names = texts.filter(({ text, y }) => text.includes("10") && y < ground.area.bottom);
  assert.deepEqual(
    names.map(({ text }) => text).sort(),
    [100, 101, 102, 103].map((it) => `ends at ${it}.0`),
  );
  for (const { text, x, y } of names) {
    // Digits reach about nine pixels above their baseline.
    const bands = [y, y - 9].map((edge) => tops.findIndex((top) => Math.round(64 * ground.toY.invert(edge)) < top));
    assert.deepEqual(
      bands.map((band) => `ends at ${100 + band}.0`),
      [text, text],
    );
    assert.ok(x - widthOf(text, 600) / 2 >= ground.area.left);
  }
  assert.ok(texts.some(({ text, y }) => text === "104.0" && y > ground.area.bottom && y < SIZE.height));
});

test("a gap that reads as zero has no bar, and a real one has", () => {
  const model = modelOf({});
  const width = (split) => {
    const { path } = gapMarks(stepOf(model, split), 0, SIZE, THEME).find(({ name }) => name === "gap");
    const [, from, to] = path.match(/^M([\d.]+) [\d.]+H([\d.]+)/);
    return to - from;
  };
  const resting = (gap) => [300 - gap, 300, 300].map((bound) => [bound, 300]);
  assert.ok(width(resting(1e-13)) < 1 && width(resting(4e-4)) < 1);
  assert.ok(width(RISING) > 100);
  assert.match(gapWords(stepOf(model, resting(1e-13)), 1, model)[0], /leaves no gap/);
});

test("only a model with a floor is said to have one", () => {
  const says = (changes) => {
    const model = modelOf(changes);
    const map = mapWords({ ...reliefOf(), rug: [0.5] }, null, { settings: model.settings, iteration: 0 });
    return [boundWords(stepOf(model, RISING), 1, model), map].map((words) => /floor/.test(words.join(" ")));
  };
  assert.deepEqual(says({}), [true, true]);
  const others = [{ algorithm: "kmeans" }, { algorithm: "kmedoids" }, { algorithm: "variational" }];
  for (const changes of [...others, { family: "poisson" }, { family: "binomial" }, { remedy: "none" }])
    assert.deepEqual(says(changes), [false, false], JSON.stringify(changes));
});

test("a cost has no summit, and a run that is kept from the top of its bound is not said to rest there", () => {
  const ground = groundOf(reliefOf([{ kind: "summit", x: 0.5, y: 0.5, objective: 2 }]), null, SIZE, THEME);
  const { optimum } = termsOf(modelOf({ algorithm: "kmeans" }));
  assert.ok(textsOn(ground, { optimum }).some(({ text }) => text === "minimum 2.00"));

  const atRest = (changes) => boundWords(stepOf(modelOf(changes), RISING, "stays"), 2, modelOf(changes))[0];
  assert.match(atRest({ remedy: "none" }), /at the top/);
  for (const changes of [{ remedy: "ridge" }, { remedy: "none", fix_weights: true }, { algorithm: "kmedoids" }])
    assert.doesNotMatch(atRest(changes), /top|bottom/);
});
