import assert from "node:assert/strict";
import { test } from "node:test";
import { RestartStudy } from "../../web/features/restarts/census.js";
import { presetContents } from "../../web/state/presets.js";

test("every row of rates counts the same starts, whichever is chosen, as the article's table does", () => {
  const { data, settings } = presetContents("narrow-starts");
  for (const start_spread of [0.02, 0.05]) {
    const { byKind, bySpread } = new RestartStudy(data, { ...settings, start_spread }, 200, null);
    assert.deepEqual(
      bySpread.map(({ draw }) => draw.start_spread),
      [0.01, 0.02, 0.05, 0.1, 0.25],
    );
    assert.deepEqual([...new Set([...byKind, ...bySpread].map(({ count }) => count))], [200]);
  }
});
