/**
 * Bundle the site's JavaScript and CSS with esbuild. scripts.py calls this with a folder that holds plan.json:
 * {runtime, modules, styles}, the last two being {name: source}. It adds assets/ and result.json to that folder.
 * notebook.py's plan is {notebook}, a hash of the sources, and gets lab.js.
 */

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as esbuild from "esbuild";
import { scopeStyles } from "./scope_styles.mjs";

/** Modules that run in workers. Each is one file, so that a worker needs no further request to start. */
const WORKER_SCRIPTS = {
  worker: "web/transport/worker.js",
  code: "web/transport/code-worker.js",
  heartbeat: "web/transport/heartbeat-worker.js",
  pyodide: "web/transport/pyodide.js",
};

const folder = process.argv[2];
const plan = JSON.parse(readFileSync(path.join(folder, "plan.json"), "utf8"));
const sources = new Set();

const OLDEST = JSON.parse(readFileSync(new URL("oldest_browsers.json", import.meta.url), "utf8"));
const COMMON = {
  bundle: true,
  minify: true,
  metafile: true,
  charset: "utf8",
  logLevel: "warning",
  target: ["es2022", ...Object.entries(OLDEST).map(([browser, version]) => browser + version)],
  // The licences ship in full, in licenses.txt.
  legalComments: "none",
};

/** `import css from "./x.css"` gives the minified text, scoped by its folder, for a shadow root to adopt. */
const cssAsText = {
  name: "css-as-text",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async (file) => {
      const loader = { ".svg": "dataurl", ".woff2": "dataurl" };
      const options = { entryPoints: [file.path], loader, supported: { nesting: false }, write: false };
      const result = await esbuild.build({ ...COMMON, ...options });
      for (const source of Object.keys(result.metafile.inputs)) sources.add(source);
      return { contents: scopeStyles(result.outputFiles[0].text, path.relative(".", file.path)), loader: "text" };
    });
  },
};

/** Lists the scripts that are fetched on demand. The engine's are left out, as it can run without the element. */
async function scriptsOnDemand() {
  const { metafile } = await esbuild.build({
    entryPoints: Object.values(plan.modules),
    outdir: folder,
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    external: ["*.css"],
    logLevel: "error",
  });
  return Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ kind, path: file }) => kind === "dynamic-import" && !file.startsWith("web/transport/"))
    .map(({ path: file }) => path.resolve(file));
}

/**
 * esbuild makes a chunk for each set of entries that share code, which would cut the first load into thirty files.
 * So each script that is fetched on demand is made to depend on the whole element, which is there before it anyway.
 */
const elementInOnePiece = {
  name: "element-in-one-piece",
  async setup(build) {
    const onDemand = new Set(await scriptsOnDemand());
    const element = JSON.stringify(path.resolve(plan.modules.element));
    build.onLoad({ filter: /\.js$/ }, (file) =>
      onDemand.has(file.path) ? { contents: `${readFileSync(file.path, "utf8")}\nimport ${element};` } : undefined,
    );
  },
};

/** The minifier leaves templates alone, but in these files their indentation means nothing. */
const unindented = {
  name: "unindented",
  setup(build) {
    build.onLoad({ filter: /web.(shell|kit).[\w-]+\.js$/ }, (file) => ({
      contents: readFileSync(file.path, "utf8").replace(/^ +/gm, ""),
    }));
  },
};

const sitePath = (output) => path.relative(folder, output).replaceAll(path.sep, "/");

/** @returns {Promise<Record<string, {url: string, bytes: number, imports: string[]}>>} for each entry's name. */
async function bundle(entryPoints, options) {
  const { metafile } = await esbuild.build({
    ...COMMON,
    entryPoints,
    outdir: path.join(folder, "assets"),
    entryNames: "[name]-[hash]",
    chunkNames: "part-[hash]",
    assetNames: "file-[hash]",
    ...options,
  });
  for (const source of Object.keys(metafile.inputs)) sources.add(source);

  const { outputs } = metafile;
  const staticImports = (output) =>
    outputs[output].imports
      .filter(({ kind, external }) => kind === "import-statement" && !external)
      .flatMap((imported) => [imported.path, ...staticImports(imported.path)]);
  return Object.fromEntries(
    Object.entries(entryPoints).map(([name, source]) => {
      const output = Object.keys(outputs).find((candidate) => outputs[candidate].entryPoint === source);
      const imports = [...new Set(staticImports(output))].map(sitePath);
      return [name, { url: sitePath(output), bytes: outputs[output].bytes, imports }];
    }),
  );
}

async function bundleAll() {
  const workers = await bundle(WORKER_SCRIPTS, {
    format: "esm",
    // Pyodide imports these only under Node, and tells some of its own classes apart by name.
    external: ["node:*", "ws"],
    keepNames: true,
    logLevel: "error",
  });
  const scripts = Object.fromEntries(Object.entries(workers).map(([name, { url, bytes }]) => [name, { url, bytes }]));
  const define = { SITE_ASSETS: JSON.stringify({ ...plan.runtime, scripts }) };
  const plugins = [cssAsText];

  const [modules, styles, classic] = await Promise.all([
    bundle(plan.modules, {
      format: "esm",
      splitting: true,
      define,
      plugins: [...plugins, elementInOnePiece, unindented],
    }),
    bundle(plan.styles, { loader: { ".woff2": "file", ".svg": "file", ".png": "file" } }),
    bundle(
      { "element-classic": plan.modules.element, "file-fallback": "web/transport/file-fallback.js" },
      { format: "iife", define: { ...define, "import.meta.url": "document.currentScript.src" }, plugins },
    ),
  ]);
  writeFileSync(path.join(folder, "result.json"), JSON.stringify({ modules, styles, classic, sources: [...sources] }));
}

/** One file with every tab and dialog in it, but for the Code tab, which a notebook does not show. It has no site. */
const bundleNotebook = () =>
  esbuild.build({
    ...COMMON,
    entryPoints: ["web/notebook/widget.js"],
    outfile: path.join(folder, "lab.js"),
    format: "esm",
    external: ["../features/code/code.js"],
    define: { SITE_ASSETS: "{}", "import.meta.url": '""', NOTEBOOK_BUILD: JSON.stringify(plan.notebook) },
    banner: { js: "// EM Lab. Licences: em_core/cli/static/licenses.txt" },
    plugins: [cssAsText],
  });

await (plan.notebook ? bundleNotebook() : bundleAll()).catch((error) => {
  // esbuild has already printed its own errors, with their place in the source.
  if (!error.errors) throw error;
  process.exitCode = 1;
});
