import assert from "node:assert/strict";
import { test } from "node:test";
import { absences, criteriaOf, finding } from "../../web/features/choose-k/criteria.js";
import { obstacleTo } from "../../web/features/code/obstacles.js";
import { anotherLane, choicesFor, firstLineup, lineupsFor, titleOf } from "../../web/features/compare/presets.js";
import { makeData } from "../../web/state/data.js";
import { changed, PAGE_SETTINGS } from "../../web/state/settings.js";
import { readAdvance } from "../../web/transport/code-replies.js";

const figure = (settings, values = [1, 2, 3, 4], about = {}) => ({
  data: makeData(Float64Array.from(values), 2, about),
  settings: { ...PAGE_SETTINGS, ...settings },
});
const GAPS = figure({ missing: "keep" }, [1, Number.NaN, 3, 4]);
const names = (items) => items.map((it) => it.value ?? it.id).join(" ");

test("Compare offers the line-ups that the model can run from one start", () => {
  assert.equal(names(lineupsFor(figure({}))), "remedies algorithms covariances distances outliers variational");
  assert.equal(names(lineupsFor(figure({ family: "lines" }))), "remedies algorithms outliers");
  assert.equal(names(lineupsFor(figure({ family: "poisson" }))), "algorithms outliers");
  assert.equal(names(lineupsFor(GAPS)), "remedies algorithms covariances outliers gaps");
  assert.equal(firstLineup(figure({ algorithm: "variational" })).value, "variational");
  assert.equal(firstLineup(GAPS).value, "gaps");
});

test("no lane sets lines or counts beside another family", () => {
  for (const family of ["lines", "binomial", "poisson"]) {
    const shown = figure({ family });
    assert.equal(names(choicesFor(shown, shown.settings, "family")), family);
    assert.equal(names(choicesFor(shown, shown.settings, "algorithm")), "em hard-em");
    const lanes = [shown.settings];
    while (anotherLane(shown, lanes)) lanes.push(changed(shown.settings, anotherLane(shown, lanes)));
    assert.ok(lanes.length >= 4 && lanes.every((lane) => lane.family === family && lane.algorithm.endsWith("em")));
  }
});

test("a lane's title says when variational Bayes has left the figure's family behind", () => {
  const lanes = ["em", "variational"].map((algorithm) => figure({ family: "student-t", algorithm }).settings);
  assert.deepEqual(
    lanes.map((lane) => titleOf(lane, lanes)),
    ["EM · Student-t", "Variational Bayes · Gaussian"],
  );
});

test("Choose k shows the criteria that are true of the model, and the others get a reason and no vote", () => {
  const search = (shown) => ({ ...shown, rows: [], complete: true, best: { bic: { k: 2 }, silhouette: { k: 5 } } });
  assert.equal(names(criteriaOf(search(figure({ algorithm: "variational" })))), "elbow evidence used silhouette");
  for (const shown of [figure({ family: "lines" }), figure({ noise: true }), GAPS]) {
    assert.equal(names(criteriaOf(search(shown))), "bic aic icl sabic entropy");
    assert.match(absences(search(shown)).join(), /silhouette/);
    assert.deepEqual(finding(search(shown)), ["k = 2", "by BIC", ""]);
  }
});

test("where code cannot drive a figure, the way out leads to one that it can", () => {
  assert.equal(obstacleTo(figure({ family: "lines" })), null);
  assert.equal(obstacleTo(figure({ family: "networks" })).way.label, "Use Gaussians");
  const incomplete = { ...GAPS };
  const counted = figure({}, [1, 2, 3, 4], { weights: Float64Array.of(2, 1) });
  for (const doc of [figure({ noise: true }), figure({ algorithm: "variational" }), counted, incomplete]) {
    doc.configure = (changes) => Object.assign(doc, { settings: changed(doc.settings, changes) });
    obstacleTo(doc).way.take({ doc, run: {}, open: (contents) => Object.assign(doc, contents) });
    assert.equal(obstacleTo(doc), null);
  }
  assert.deepEqual([...counted.data.values], [1, 2, 1, 2, 3, 4]);
  assert.deepEqual([...incomplete.data.values], [3, 4]);
});

test("a reply of the user's code is used only with its family's parameters, in range", () => {
  const begun = { iteration: 0, status: "running", objective: -3, gain: null, degenerate: [], weights: [1] };
  const read = (parameters) =>
    readAdvance({ begun: { ...begun, ...parameters }, states: [], remarks: [] }, figure({ family: "binomial", k: 1 }), {
      steps: 0,
    });
  assert.deepEqual(read({ probabilities: [[0, 0.5]] }).begun.probabilities, [[0, 0.5]]);
  assert.throws(() => read({ probabilities: [[2, 0.5]] }), /makes no sense/);
  assert.throws(() => read({ rates: [[1, 1]] }), /makes no sense/);
});

test("beside a chain, a run that ignores the order says so", () => {
  const shown = figure({ model: "hmm" }, [1, 2, 3, 4], { order: { starts: [0], ids: [1], time: "", times: [] } });
  const titles = (id) => {
    const lineup = lineupsFor(shown).find(({ value }) => value === id);
    const lanes = lineup.lanes.map((changes) => changed(shown.settings, changes));
    return lanes.map((lane) => titleOf(lane, lanes));
  };
  assert.equal(firstLineup(shown).value, "order");
  assert.deepEqual(titles("order"), ["Mixture", "Hidden Markov"]);
  assert.deepEqual(titles("variational"), ["EM", "Variational Bayes · ignores the order"]);
});
