import assert from "node:assert/strict";
import { test } from "node:test";
import { makeData } from "../../web/state/data.js";
import { resultOf } from "../../web/state/result.js";
import { nextTurn, STEPS_TO_END, TestFigure } from "./support/figure.js";

const failure = (code, message = "No") => Object.assign(new Error(message), { code });

/** A figure at its start, whose Python has not been asked anything since. */
async function begun() {
  const figure = await new TestFigure().settled();
  figure.python.requests = [];
  return figure;
}

test("a sleeping figure asks nothing, and catches up when it wakes", async () => {
  const figure = new TestFigure();
  figure.runner.sleep();
  figure.view.seek(3);
  assert.deepEqual((await figure.settled()).python.requests, []);
  figure.runner.wake();
  assert.equal((await figure.settled()).run.iteration, 3);
});

test("several changes in a row cost one request", async () => {
  const figure = await begun();
  for (const k of [3, 4, 1]) figure.doc.configure({ k });
  figure.view.seek(2);
  await figure.settled();
  assert.deepEqual([figure.python.requests.length, resultOf(figure.run).means.length], [1, 1]);
});

test("a change is not missed, however soon before the runner would rest it comes", async () => {
  for (let microtasks = 0; microtasks < 12; microtasks++) {
    const figure = await begun();
    figure.notify();
    for (let i = 0; i < microtasks; i++) await null;
    figure.view.seek(1);
    assert.equal((await figure.settled()).run.iteration, 1, `after ${microtasks} microtasks`);
  }
});

test("a run taken in slices logs what single steps do, and stops at its end", async () => {
  const [sliced, single] = [await begun(), await begun()];
  sliced.python.slice = 5;
  sliced.view.seek(1000);
  await Promise.all([sliced.settled(), single.step(STEPS_TO_END + 2)]);
  assert.deepEqual(resultOf(sliced.run), resultOf(single.run));
  assert.deepEqual([sliced.python.requests.length, sliced.view.goal, sliced.run.ended], [3, STEPS_TO_END, true]);
});

test("going back takes no step again, and gives the result as it was", async () => {
  const figure = await new TestFigure().step(2);
  const second = resultOf(figure.run);
  await figure.step(3);
  figure.python.requests = [];
  figure.view.seek(2);
  assert.deepEqual(resultOf((await figure.settled()).run), second);
  assert.deepEqual([figure.python.requests.map(({ op }) => op), figure.run.latest.iteration], [["run.frame"], 5]);
});

test("a reply for settings that have since changed is dropped", async () => {
  const figure = await begun();
  figure.python.held = [];
  figure.view.seek(4);
  await nextTurn();
  figure.doc.configure({ k: 3 });
  await figure.settled();
  assert.deepEqual(
    figure.run.history.map(({ state }) => state.means.length),
    [3],
  );
});

test("steps go on while every reply is for points that have since changed", async () => {
  const figure = await new TestFigure().step();
  figure.python.held = [];
  for (let dab = 0; dab < 6; dab++) {
    figure.player.step();
    await nextTurn();
    figure.paint(dab, dab, "one stroke");
    figure.python.held.shift()();
    await nextTurn();
  }
  assert.ok(figure.run.iteration >= 4, `iteration ${figure.run.iteration}`);
});

test("a request that a dying worker lost is sent again", async () => {
  const figure = await begun();
  figure.python.failure = failure("restarted");
  await figure.step();
  assert.deepEqual([figure.run.iteration, figure.errors], [1, []]);
});

test("a failure is reported once, and a retry reaches the iteration that was asked for", async () => {
  const figure = await begun();
  figure.python.failure = failure("crash");
  figure.view.seek(3);
  await figure.settled();
  figure.notify();
  await figure.settled();
  assert.deepEqual([figure.python.requests.length, figure.errors.length, figure.run.problem], [1, 1, ""]);
  figure.runner.wake();
  await figure.settled();
  assert.deepEqual([figure.run.iteration, figure.run.error], [3, null]);
});

test("a refusal stands in place of the result until the document changes", async () => {
  const figure = await begun();
  figure.python.failure = failure("input", "That start is not sound.");
  await figure.step();
  assert.deepEqual([figure.run.problem, resultOf(figure.run)], ["That start is not sound.", null]);
  figure.doc.restart();
  assert.equal(resultOf((await figure.settled()).run).iterations, 0);
});

test("Python's word that the rows are too few is advice, and no error", async () => {
  const figure = new TestFigure({ data: makeData(Float64Array.of(0.1, 0.2, 0.5, 0.4, 0.8, 0.9), 2) });
  figure.python.failure = Object.assign(new Error("Lower k to 3.", { cause: { shortage: true } }), { code: "input" });
  await figure.settled();
  assert.deepEqual([figure.run.problem, figure.run.error, figure.errors], ["Lower k to 3.", null, []]);
});

test("too few points get advice, without a request", async () => {
  for (const [values, advice] of [
    [[], /No points yet/],
    [[0.5, 0.5, 0.5, 0.5], /three distinct points/],
    [[0.5, 0.5, 0.2, 0.2], /three distinct points/],
  ]) {
    const figure = await new TestFigure({ data: makeData(Float64Array.from(values), 2) }).step();
    assert.match(figure.run.problem, advice);
    assert.deepEqual([figure.python.requests, figure.errors, resultOf(figure.run)], [[], [], null]);
  }
});
