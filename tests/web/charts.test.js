import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedLines } from "../../web/features/compare/axes.js";
import { objectiveLines } from "../../web/kit/charts/history.js";
import { layOut } from "../../web/kit/charts/layout.js";
import { significant } from "../../web/state/format.js";
import { CANVAS_SETTINGS } from "../../web/state/settings.js";

const THEME = { ink: [0, 0, 0], muted: [99, 99, 99] };
const SIZE = { width: 300, height: 140 };

/** A step in which a width reaches zero repeats the objective of the step before. */
function historyOf(objectives, { collapses = false } = {}) {
  const states = objectives.map((objective) => ({ objective, status: "running", degenerate: [] }));
  if (collapses) states.push({ ...states.at(-1), status: "collapsed", degenerate: [{ kind: "point", component: 0 }] });
  return states.map((state, iteration) => ({ state, iteration }));
}

const lastStep = ({ marks }) =>
  marks
    .find(({ name }) => name === "leaving")
    ?.path.match(/[\d.]+/g)
    .map(Number);
const labels = ({ marks }, align) => marks.filter((mark) => mark.align === align).map(({ text }) => text);

test("the last step of a collapse rises to the top, alone and on axes shared with a sound run", () => {
  const runs = [historyOf([-90, -50, -40, -20], { collapses: true }), historyOf([-90, -50, -45, -44, -44])];
  const lanes = runs.map((history) => ({ run: { history }, doc: { settings: CANVAS_SETTINGS } }));
  for (const lines of [objectiveLines(runs[0], "red"), sharedLines(lanes[0], lanes, "red")]) {
    const layout = layOut(lines, SIZE, THEME);
    const [, from, , to] = lastStep(layout);
    assert.ok(to === layout.top && from > to + 20);
  }
  const [collapsed, sound] = lanes.map((lane) => layOut(sharedLines(lane, lanes, "red"), SIZE, THEME));
  assert.equal(lastStep(sound), undefined);
  assert.equal(sound.toY(-44), collapsed.toY(-44));
});

test("no two ticks have the same label, however close or large the values", () => {
  for (const objectives of [[-5], [0, 0], [-1e6, -1e6 + 0.01], [-1.2e9, -1.1e9], [1e-9, 3e-9], [-3e12, -3e12 + 9e4]]) {
    const layout = layOut(objectiveLines(historyOf(objectives), "red"), SIZE, THEME);
    for (const texts of [labels(layout, "end"), labels(layout, "middle")])
      assert.ok(texts.length && new Set(texts).size === texts.length, `${objectives}: ${texts}`);
  }
});

test("a long run's path keeps a dip that is narrower than a pixel", () => {
  const history = historyOf(Array.from({ length: 50_000 }, (_, i) => (i === 30_001 ? -1 : 0)));
  const layout = layOut(objectiveLines(history, "red"), SIZE, THEME);
  const { path } = layout.marks.find(({ stroke }) => stroke === "red");
  assert.ok(path.includes(`V${layout.toY(-1).toFixed(1)}`) && path.length < 20_000);
});

test("a number that rounds up to a power of ten has no extra digit", () => {
  assert.deepEqual(
    [0.99999, -9.996, 0.0999, 12345].map((value) => significant(value)),
    ["1.00", "−10.0", "0.0999", "12345"],
  );
});

test("a chart with no value yet invents no scale", () => {
  const [start] = historyOf([-90]);
  const unscored = objectiveLines([{ ...start, state: { ...start.state, unscored: true } }], "red");
  assert.deepEqual(labels(layOut(unscored, SIZE, THEME), "end"), []);
});

test("a chart that is squeezed does not turn inside out", () => {
  const { left, right, top, bottom } = layOut(
    objectiveLines(historyOf([-9, -5]), "red"),
    { width: 12, height: 9 },
    THEME,
  );
  assert.ok(left <= right && top <= bottom);
});
