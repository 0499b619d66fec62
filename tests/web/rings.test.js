import assert from "node:assert/strict";
import { test } from "node:test";
import { drawRings } from "../../web/plot/rings.js";
import { makeData } from "../../web/state/data.js";

const AT = { width: 500, height: 500, place: ([x, y]) => [x, y] };
const THEME = { danger: [200, 0, 0], ink: [0, 0, 0] };

/** The box of each ring that a collapse on all these points gets, as left, top, right and bottom. */
function ringsOf(points, highlighted = []) {
  const boxes = [];
  let path = [];
  const context = {
    beginPath: () => (path = []),
    lineTo: (x, y) => path.push([x, y]),
    arc: (x, y, radius) => path.push([x - radius, y - radius], [x + radius, y + radius]),
    closePath() {},
    fill() {},
    setLineDash() {},
    stroke() {
      const [xs, ys] = [0, 1].map((axis) => path.map((place) => place[axis]));
      boxes.push([Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)].map(Math.round));
    },
  };
  const parameters = { degenerate: [{ rows: points.map((_, row) => row) }] };
  drawRings(context, AT, { data: makeData(Float64Array.from(points.flat()), 2), parameters, highlighted }, THEME);
  return boxes;
}

const many = (placeOf) => Array.from({ length: 5001 }, (_, i) => placeOf(i / 5000, i));

test("a collapse on a few rows rings each", () => {
  assert.equal(ringsOf(many((t) => [t, t]).slice(0, 3)).length, 3);
});

test("a collapse on thousands of rows gets one ring, 7 pixels outside them all", () => {
  const shapes = [
    [() => [50, 60], [43, 53, 57, 67]],
    [(t) => [100 + 300 * t, 400 - 200 * t], [93, 193, 407, 407]],
    [(t) => [100, 400 * t], [93, -7, 107, 407]],
    [(t, i) => [400 * t, 10 * (i % 11)], [-7, -7, 407, 107]],
    [(t, i) => [400 * t, i === 9 ? Number.NaN : 30], [-7, 23, 407, 37]],
  ];
  for (const [placeOf, box] of shapes) assert.deepEqual(ringsOf(many(placeOf), [0, 1, 2]), [box]);
});
