/** The lab's worker: Pyodide, NumPy and em_core's bridge. */

import { siteAssets } from "./assets.js";
import { bootPython } from "./boot.js";
import { downloadPython } from "./download.js";
import { EngineError, lastLine } from "./errors.js";
import { Packages } from "./packages.js";
import { serve } from "./serve.js";

/** The share of the progress bar that the download takes. */
const DOWNLOAD = 0.8;

/** The later packages are fetched ahead once the first step has had time to be taken and drawn. */
const HEAD_START_MS = 1000;

/** @type {import("./serve.js").Report | undefined} */
let tell;
/** @type {Parameters<import("./serve.js").Report>} The latest news, for a page that begins to listen late. */
let news = [0, "Downloading Python", true];

/** @type {import("./serve.js").Report} */
function report(...latest) {
  news = latest;
  tell?.(...news);
}

/** @param {import("./assets.js").Assets} assets */
async function startPython(assets) {
  const parts = await downloadPython(assets, (fraction) => report(DOWNLOAD * fraction, "Downloading Python", true));
  report(DOWNLOAD, "Starting Python");
  return bootPython(parts);
}

// A worker that the page made ahead has its downloads in its name, and need not wait for a message to begin.
const begun = self.name && startPython(siteAssets(self.name));
// A failure is reported below, once the page listens.
if (begun) begun.catch(() => {});

serve(async (assets, toPage) => {
  tell = toPage;
  tell(...news);
  const pyodide = await (begun || startPython(assets));

  report(0.9, "Loading NumPy");
  const packages = new Packages(assets.packages);
  /** @type {string[]} The packages that Python asked for, and that have not arrived. */
  const lacking = [];
  pyodide.pyimport("deferred_imports").install((/** @type {string} */ name) => {
    if (!packages.arrived.has(name)) lacking.push(name);
    return packages.arrived.get(name);
  });
  const { call } = pyodide.pyimport("bridge_adapter");
  setTimeout(() => packages.fetchAhead(), HEAD_START_MS);

  return {
    async call(request, buffers) {
      let answer = call(request, Object.entries(buffers));
      // An import cannot wait without holding up every figure. So the call gives up, and is made again from its start.
      while (lacking.length) {
        await Promise.all(lacking.splice(0).map((name) => packages.fetch(name)));
        answer = call(request, Object.entries(buffers));
      }
      const [reply, arrays, traceback] = answer;
      if (traceback) throw new EngineError("internal", `Python failed: ${lastLine(traceback)}`, traceback);
      return { reply, buffers: Object.fromEntries(arrays) };
    },
    // Pyodide has no public way to ask for the size of its memory.
    heapBytes: () => Reflect.get(pyodide, "_module").HEAP8.length,
  };
});
