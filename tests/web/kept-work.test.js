import assert from "node:assert/strict";
import { test } from "node:test";
import { Drafts } from "../../web/features/code/drafts.js";
import { seal, unseal } from "../../web/kit/sealing.js";
import { TestFigure } from "./support/figure.js";

const iterations = ({ run }) => run.log.map(({ iteration }) => iteration);

async function rewound() {
  const figure = await new TestFigure().step(5);
  figure.player.goTo(2);
  return figure.settled();
}

function newTab() {
  const items = new Map();
  const value = { getItem: (key) => items.get(key) ?? null, setItem: (key, text) => items.set(key, text) };
  Object.defineProperty(globalThis, "sessionStorage", { value, configurable: true });
}

test("the log's later rows survive a reload, and a second one before Python is up", async () => {
  const figure = await (await rewound()).reloaded().reloaded().settled();
  assert.deepEqual([figure.run.iteration, iterations(figure)], [2, [0, 1, 2, 3, 4, 5]]);
});

test("an edit after a reload discards the later rows, as it does without one", async () => {
  const figure = await (await rewound()).reloaded().settled();
  figure.paint(9, 9);
  assert.deepEqual(iterations(await figure.settled()), [0, 1, 2, 2]);
});

test("what is sealed comes back exactly in its own tab, and not at all in another", () => {
  const points = Float64Array.of(9, 0.1, Number.NaN, -1e100).subarray(1);
  const work = { name: "größe.csv", points, truth: { labels: Int32Array.of(0, -1, 2) }, objective: -Infinity };
  newTab();
  const sealed = structuredClone(seal(work));
  assert.deepEqual(unseal(sealed), work);
  newTab();
  assert.equal(unseal(sealed), undefined);
  seal("something of its own");
  assert.equal(unseal(sealed), undefined);
});

test("no earlier version of the user's code is pushed out by later ones", () => {
  const drafts = new Drafts("key");
  for (let time = 0; time < 100; time++) {
    drafts.put({ exercise: "", source: `# ${time}`, original: "", time }, () => true);
  }
  assert.equal(drafts.versions("").length, 100);
});
