/** All the style sheets of a figure share one namespace, so a rule for one part can reach another by accident. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const UI = new URL("../../web/ui/", import.meta.url);
const FILES = readdirSync(UI, { recursive: true }).map((path) => path.replaceAll("\\", "/"));
/** The sheets whose classes are meant for every panel. */
const SHARED = ["styles/base.css", "styles/widgets.css"];

const isPanel = (path) => /^(tabs|dialogs)\//.test(path);
const matches = (path, pattern) => [...readFileSync(new URL(path, UI), "utf8").matchAll(pattern)].map((it) => it[1]);
/** The classes that a sheet styles wherever they stand. */
const unscopedIn = (path) => matches(path, /^\.([\w-]+)(?: \{|,)/gm);
const classesIn = (path) => matches(path, /class="([^"]*)"/g).flatMap((names) => names.split(" "));

/** @returns {string[]} Each use, in one of the scripts, of a class that one of the sheets styles everywhere. */
function clashes(sheets, scripts) {
  const unscoped = new Set(sheets.filter((path) => path.endsWith(".css")).flatMap(unscopedIn));
  assert.ok(unscoped.size > 10);
  return scripts
    .filter((path) => path.endsWith(".js"))
    .flatMap((path) => classesIn(path).flatMap((name) => (unscoped.has(name) ? [`${path}: .${name}`] : [])));
}

const panels = FILES.filter(isPanel);
const frame = FILES.filter((path) => !isPanel(path) && !SHARED.includes(path));

test("no tab or dialog uses a class that the frame's sheets style everywhere", () => {
  assert.deepEqual(clashes(frame, panels), []);
});

test("the frame uses no class that the sheet of a tab or dialog styles everywhere", () => {
  assert.deepEqual(clashes(panels, frame), []);
});
