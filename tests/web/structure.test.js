/** What keeps features apart. tests/browser/test_layout.py tries a class of the shell inside a feature. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { scopeStyles } from "../../bundling/scope_styles.mjs";
import * as catalogue from "../../web/shell/catalogue.js";

const WEB = new URL("../../web/", import.meta.url);
const RELATIVE_PATH = /(import\(|from |import )"(\.\.?\/[^"]+)"/;

/** The feature that a file is in, as "features/log", or else its layer. */
const partOf = (file) => file.match(/^features\/[^/]+|^[^/]+/)[0];

function* imports() {
  for (const name of readdirSync(WEB, { recursive: true }).filter((it) => /\.(js|css)$/.test(it))) {
    const file = name.replaceAll(path.sep, "/");
    for (const line of readFileSync(new URL(file, WEB), "utf8").split("\n")) {
      const [, form, target] = line.match(RELATIVE_PATH) ?? [];
      if (!target) continue;
      const to = partOf(path.posix.join(path.posix.dirname(file), target));
      yield { file, from: partOf(file), to, lazy: form === "import(", typeOnly: /^\s*\/?\*/.test(line) };
    }
  }
}

test("a feature is imported only lazily, by the catalogue or a page", () => {
  const inward = [...imports()].filter(({ from, to }) => to.startsWith("features/") && from !== to);
  const allowed = ({ file, from, lazy }) => lazy && (file === "shell/catalogue.js" || from === "pages");
  assert.ok(inward.some(allowed));
  assert.deepEqual(
    inward.filter((it) => !allowed(it)),
    [],
  );
});

test("features and the kit take only types from the shell", () => {
  const upward = [...imports()].filter(({ from, to }) => to === "shell" && /^(features|kit)/.test(from));
  assert.ok(upward.length);
  assert.deepEqual(
    upward.filter(({ typeOnly }) => !typeOnly),
    [],
  );
});

test("each listing names the folder that it loads from, or its styles would match nothing", () => {
  const listings = [...Object.values(catalogue), ...catalogue.TABS, ...Object.values(catalogue.DIALOGS)];
  for (const { label, feature, load } of listings.filter((it) => it.load))
    assert.equal(feature, String(load).match(/features\/([^/]+)/)?.[1], label);
});

test("every selector of a feature's sheet is confined, wherever it stands", () => {
  const css = 'a,.b>:is(c,d):before{top:0}@container tab (width<9px){[e=","]::marker{top:0}}@keyframes f{to{top:0}}';
  const confined =
    'a$,.b>:is(c,d)$:before{top:0}@container tab (width<9px){[e=","]$::marker{top:0}}@keyframes f{to{top:0}}';
  assert.equal(
    scopeStyles(css, "web/features/log/log.css"),
    confined.replaceAll("$", ':where([data-feature="log"] *)'),
  );
});

test("the shell's rules stop at a feature, the kit's do not, and a sheet elsewhere is refused", () => {
  assert.equal(scopeStyles(".sheet{top:0}", "web/shell/a.css"), ".sheet:where(:not([data-feature] *)){top:0}");
  assert.equal(scopeStyles(".note{top:0}", "web/kit/a.css"), ".note{top:0}");
  assert.throws(() => scopeStyles("a{top:0}", "web/plot/a.css"), /belongs in web\/kit/);
});
