/** The studies on several workers. A stand-in for Python takes three slices for each piece. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Resampling } from "../../web/features/bootstrap/resampling.js";
import { KSearch } from "../../web/features/choose-k/k-search.js";
import { RatioStudy } from "../../web/features/choose-k/ratio-study.js";
import { RestartStudy } from "../../web/features/restarts/census.js";
import { BasinStudy } from "../../web/features/why/basin-study.js";
import { spread } from "../../web/kit/studies/spread.js";
import { presetContents } from "../../web/state/presets.js";
import { Crew } from "../../web/transport/crew.js";
import { EngineError } from "../../web/transport/errors.js";
import { Session } from "../../web/transport/session.js";

const { data, settings } = presetContents("narrow-starts");
const MODELS = ["full", "tied", "diag"].map((covariance) => ({ family: "gaussian", covariance }));
const numbered = (first, count) => Array.from({ length: count }, (_, i) => first + i);

/** The last reply to each kind of piece. It shows what was asked, so that a mix-up changes the result. */
const PIECES = {
  "restarts.census": ({ settings: { seed, start }, count }) => ({
    trials: numbered(seed, count).map((it) => ({ seed: it, outcome: start, objective: it + seed / 1000 })),
  }),
  "selection.fit": ({ settings: { k, covariance }, earlier }) => ({
    row: { k, covariance, family: "gaussian", fit: `${earlier?.fit ?? covariance} ${k}` },
  }),
  "ratio.observe": () => ({ observed: { log_likelihoods: [0, 1] } }),
  "ratio.replicate": ({ replicate }) => ({ gain: replicate % 5 ? replicate : null }),
  "basins.sort": ({ grid, piece }) => ({ sorted: { labels: [`${grid.runs}.${piece}`] } }),
  "bootstrap.refit": ({ first, count }) => ({
    unfinished: 1,
    buffers: { numbers: Float64Array.from(numbered(first, count)), stayed: Float64Array.of(count, 1) },
  }),
};
const SUMMARIES = {
  "restarts.tally": ({ censuses }) => ({ rates: censuses, groups: censuses[0] }),
  "selection.winners": ({ rows }) => ({ best: rows.length ? { bic: rows.length - 1 } : {} }),
  "ratio.answer": ({ gains }) => ({ gains }),
  "basins.plan": ({ grid = { runs: -1, labels: [] }, pieces }) => {
    const basins = { runs: grid.runs + 1, labels: [...grid.labels, ...pieces.flatMap(({ labels }) => labels)] };
    const next = basins.runs < 3 ? { grid: basins, pieces: 1 + 5 * basins.runs, share: basins.runs / 4 } : null;
    return { basins, next };
  },
  "bootstrap.summarize": ({ unfinished }, { numbers, stayed }) => ({
    found: [unfinished, ...numbers],
    buffers: { stability: stayed },
  }),
};

class Python {
  slots = new Set();
  slices = 0;
  closed = false;
  #work = { key: "", slices: 0 };

  /** `turns` is how slow it is. `onSlice` may throw. */
  constructor(turns, onSlice) {
    this.turns = turns;
    this.onSlice = onSlice;
  }

  async answer({ op, ...request }, buffers) {
    if (op === "session.release") return { reply: { released: this.slots.delete(request.slot) } };
    this.slots.add(request.slot);
    for (let turn = 0; turn < this.turns; turn++) await nextTurn();
    const { buffers: arrays = {}, ...reply } = SUMMARIES[op]?.(request, buffers) ?? this.#slice(op, request);
    return { reply, buffers: arrays };
  }

  #slice(op, request) {
    this.slices++;
    this.onSlice(this);
    const key = JSON.stringify([op, request]);
    this.#work = { key, slices: key === this.#work.key ? this.#work.slices + 1 : 1 };
    if (this.#work.slices < 3) return { done: false, progress: this.#work.slices / 3, trials: [] };
    return { done: true, progress: 1, ...PIECES[op](request) };
  }
}

/** A page on a device with so many cores, whose clock advances by `sliceMs` with each slice. */
function pageWith(t, cores, { sliceMs = 2000, playing = false, onSlice = () => {}, starts = "well" } = {}) {
  let now = 0;
  t.mock.method(performance, "now", () => now);
  const tick = (python) => {
    now += sliceMs;
    onSlice(python, page);
  };
  const connect = (listener) => {
    const python = new Python(1 + 3 * page.extras.length, tick);
    page.extras.push(python);
    if (starts !== "never") setImmediate(starts === "well" ? listener.onReady : listener.onEnd);
    return {
      async call(request, buffers) {
        if (python.closed) throw new EngineError("restarted", "Closed.");
        const answer = await python.answer(JSON.parse(request), buffers);
        return { ...answer, reply: JSON.stringify(answer.reply) };
      },
      close: () => Object.assign(python, { closed: true }),
    };
  };
  const crew = new Crew({ hardwareConcurrency: cores, deviceMemory: 8 }, connect);
  const page = {
    main: new Python(2, tick),
    extras: [],
    stopped: false,
    async run(job, mayRun = () => !page.stopped) {
      const session = new Session({ call: (op, args, buffers) => page.main.answer({ op, ...args }, buffers) });
      const watch = { signal: new AbortController().signal, wait: (it) => it, report() {} };
      await spread(job, session, { player: { playing } }, watch, { mayRun, crew });
      await nextTurn();
      return job;
    },
  };
  t.mock.timers.reset();
  t.mock.timers.enable({ apis: ["setTimeout"] });
  return page;
}

const ratioTest = () => new RatioStudy(data, settings, 2, 19, null);
const GAINS = numbered(0, 19).map((it) => (it % 5 ? it : null));

/** Each study, what it shows at the end, and a part of that as it must be. */
const STUDIES = {
  Restarts: [
    () => new RestartStudy(data, settings, 200, null),
    (study) => [study.main, ...study.byKind, ...study.bySpread].map(({ rates, fair }) => [rates, fair]),
    ([[rates, fair]]) => assert.deepEqual([rates.map(([seed]) => seed), fair], [numbered(0, 200), true]),
  ],
  "Choose k": [
    () => new KSearch(data, settings, [1, 2, 3, 4], MODELS, null),
    ({ rows, best }) => [best, rows],
    ([best]) => assert.equal(best.bic.fit, "diag 1 2 3 4"),
  ],
  "the ratio test": [ratioTest, ({ answer }) => answer.gains, (gains) => assert.deepEqual(gains, GAINS)],
  "the map of basins": [
    () => {
      const study = new BasinStudy(data, settings, {}, false, (basins) => Object.assign(study, { basins }));
      return study;
    },
    ({ basins }) => basins.labels,
    (labels) => assert.deepEqual(labels.slice(0, 8), ["0.0", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "2.0"]),
  ],
  "the bootstrap": [
    () => new Resampling(data, settings, {}, 100),
    ({ result }) => result,
    (result) => assert.deepEqual(result, { found: [10, ...numbered(0, 100)], stability: Float64Array.of(100, 10) }),
  ],
};

for (const [name, [make, shown, check]] of Object.entries(STUDIES)) {
  test(`${name} has the same results on one worker, on three, and when one of the three dies`, async (t) => {
    const one = pageWith(t, 1);
    const expected = shown(await one.run(make()));
    check(expected);
    assert.equal(one.extras.length, 0);

    const three = pageWith(t, 3);
    assert.deepEqual(shown(await three.run(make())), expected);
    assert.deepEqual(
      three.extras.map(({ slices }) => slices > 0),
      [true, true],
    );

    const onSlice = (python, { extras }) => {
      if (python === extras[0] && python.slices === 2) throw new EngineError("restarted", "Died.");
    };
    const dying = pageWith(t, 3, { onSlice });
    assert.deepEqual(shown(await dying.run(make())), expected);
    assert.deepEqual(
      dying.extras.map(({ closed }) => closed),
      [true, false],
    );
  });
}

test("after Stop no worker begins a slice or keeps the points, and the study goes on to the same answer", async (t) => {
  const slices = ({ main, extras }) => [main, ...extras].reduce((sum, python) => sum + python.slices, 0);
  const page = pageWith(t, 3, { onSlice: (_, page) => Object.assign(page, { stopped: slices(page) >= 25 }) });
  const study = await page.run(ratioTest());
  assert.ok(study.unfinished && !study.needsSummary && slices(page) <= 25 + 2);
  assert.deepEqual(study.answer.gains, GAINS.slice(0, study.answer.gains.length));
  assert.deepEqual(
    page.extras.map(({ slots }) => slots.size),
    [0, 0],
  );
  await page.run(study, () => true);
  assert.deepEqual([study.answer.gains, study.unfinished, page.extras.length], [GAINS, false, 2]);
  assert.ok(page.extras.every(({ closed }) => !closed));
  t.mock.timers.tick(10_000);
  assert.ok(page.extras.every(({ closed }) => closed));
});

test("workers that fail to start are not started again, and those still starting end with the work", async (t) => {
  for (const starts of ["badly", "never"]) {
    const page = pageWith(t, 3, { starts });
    assert.deepEqual((await page.run(ratioTest())).answer.gains, GAINS);
    assert.deepEqual(
      page.extras.map(({ closed }) => closed),
      [true, true],
    );
  }
});

test("short work starts no worker", async (t) => {
  const page = pageWith(t, 8, { sliceMs: 40 });
  await page.run(ratioTest());
  assert.deepEqual([page.main.slices, page.extras.length], [60, 0]);
});

test("Restarts starts no worker while its gallery is nearly full, however much is left after that", async (t) => {
  const page = pageWith(t, 8, { sliceMs: 120 });
  const study = new RestartStudy(data, settings, 200, null);
  await page.run(study, () => study.urgent > 0);
  assert.deepEqual([study.main.trials.size, page.extras.length], [200, 0]);
  await page.run(study);
  assert.ok(page.extras.length > 0);
});

test("while the run on show plays, the main worker gets no piece once another is up", async (t) => {
  const page = pageWith(t, 2, { playing: true });
  assert.deepEqual((await page.run(ratioTest())).answer.gains, GAINS);
  assert.ok(page.main.slices <= 3 && page.extras[0].slices >= 57);
});

test("a refusal on any worker, and a fault that the main worker has too, end the work", async (t) => {
  for (const code of ["input", "internal"]) {
    const onSlice = (python, { extras }) => {
      if (extras[0]?.slices && (code === "internal" || python === extras[0])) throw new EngineError(code, "No.");
    };
    await assert.rejects(pageWith(t, 2, { onSlice }).run(ratioTest()), { code });
  }
});

test("cores, memory and the table's size each limit the extra workers", () => {
  const capacity = (hardwareConcurrency, deviceMemory, cells = 1000) =>
    new Crew({ hardwareConcurrency, deviceMemory }).capacity(cells);
  assert.deepEqual([capacity(1, 8), capacity(2, 8), capacity(4, 8), capacity(32, 8)], [0, 1, 3, 6]);
  assert.deepEqual([capacity(8, 2), capacity(8, 4), capacity(8, undefined), capacity(undefined, 8)], [0, 3, 3, 0]);
  assert.deepEqual([capacity(8, 8, 5e6), capacity(8, 4, 5e6)], [1, 0]);
});
