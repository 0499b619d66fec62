import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { blankData } from "../../web/state/data.js";
import { nextTurn, STEPS_TO_END, TestFigure } from "./support/figure.js";

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

/** Lets so many milliseconds pass, with Python answering at once. */
async function wait(ms) {
  for (let passed = 0; passed < ms; passed += 10) {
    mock.timers.tick(10);
    await nextTurn();
  }
}

async function playing(contents, { speed, ...options } = {}) {
  const figure = await new TestFigure(contents).settled();
  if (speed) figure.player.setSpeed(speed);
  Object.assign(figure.player, options).play();
  return figure;
}

test("Play keeps the chosen speed, and Pause holds the iteration on show", async () => {
  const { run, player } = await playing();
  await wait(900);
  assert.equal(run.iteration, 5);
  player.setSpeed(1);
  await wait(1500);
  player.pause();
  await wait(3000);
  assert.equal(run.iteration, 7);
});

test("Play stops at the end, and from there begins again", async () => {
  const { run, player } = await playing({}, { speed: Infinity });
  await wait(50);
  assert.deepEqual([run.iteration, player.playing], [STEPS_TO_END, false]);
  player.play();
  assert.deepEqual([run.iteration, player.playing], [0, true]);
});

test("Play waits for a slow Python, and does not pile up steps", async () => {
  const figure = await playing();
  figure.python.held = [];
  await wait(2000);
  assert.equal((await figure.settled()).run.iteration, 1);
});

test("Play waits while the figure is off screen", async () => {
  const { run, player } = await playing();
  await wait(100);
  player.suspend(true);
  await wait(2000);
  assert.deepEqual([run.iteration, player.playing], [1, true]);
  player.suspend(false);
  await wait(100);
  assert.equal(run.iteration, 2);
});

test("Play gives up when there are no points, but waits at a run's end for a stroke to go on", async () => {
  const [empty, painted] = [await playing({ data: blankData() }), await playing({}, { painting: true, speed: 30 })];
  await wait(1000);
  assert.deepEqual([empty.player.playing, painted.run.ended, painted.player.playing], [false, true, true]);
  painted.paint(9, 9);
  await wait(100);
  assert.ok(painted.run.iteration > STEPS_TO_END);
});

test("with E and M apart, Step and Back take half an iteration each", async () => {
  const figure = await new TestFigure().settled();
  const { run, view, player } = figure;
  view.set({ halves: true });
  const seen = [];
  for (const action of ["step", "step", "step", "back", "back", "back", "back"]) {
    player[action]();
    await figure.settled();
    seen.push(`${run.iteration} coloured by ${run.colouredBy?.iteration ?? "none"}`);
  }
  const halves = ["0 coloured by none", "0 coloured by 0", "1 coloured by 0", "1 coloured by 1"];
  assert.deepEqual(
    seen,
    [1, 2, 3, 2, 1, 0, 0].map((i) => halves[i]),
  );
});

test("the loop tallies each start that it drew once, by how the run ended", async () => {
  const figure = await playing({}, { loop: true, speed: Infinity });
  const { doc, python, player } = figure;
  const seeds = [];
  // The first run, from the figure's own start, collapses too, and must not count.
  python.ending = () => (seeds.push(doc.settings.seed) % 3 === 1 ? "collapsed" : "converged");
  while (seeds.length < 8) await wait(100);
  assert.deepEqual([player.tally, new Set(seeds).size, doc.canUndo], [{ runs: 7, collapsed: 2 }, 8, false]);
});

test("the loop replays a start that was placed, and tallies nothing", async () => {
  const start = { means: [0, 1].map((j) => [j, j]) };
  const { run, player } = await playing({ start, pinned: true }, { loop: true, speed: Infinity });
  await wait(3000);
  assert.equal(run.iteration, 0);
  await wait(1000);
  assert.deepEqual([run.ended, run.start, player.tally.runs], [true, start, 0]);
});

test("the loop replays a drawn start under its author's caption, or in a figure that shows one run", async () => {
  const start = { means: [0, 1].map((j) => [j, j]) };
  const options = { loop: true, speed: Infinity };
  const captioned = await playing({ start, caption: "This run gets stuck." }, options);
  const single = await playing({ start }, { ...options, oneRun: true });
  const [plain, startless] = [await playing({ start }, options), await playing({ caption: "Any start." }, options)];
  await wait(4000);
  const counted = [captioned, single, plain, startless].map(({ player }) => player.tally.runs);
  assert.deepEqual([captioned.run.start, single.run.start, counted], [start, start, [0, 0, 1, 1]]);
});

test("a pause before Python has answered keeps the iteration that the scene asks for", async () => {
  const figure = new TestFigure({ iteration: 4 });
  figure.player.play();
  figure.player.pause();
  assert.equal((await figure.settled()).run.iteration, 4);
});
