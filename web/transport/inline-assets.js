/**
 * To a worker of opaque origin even the page's own server is another origin, and most file servers send no CORS
 * header. Nor can that worker reach the offline copy. In both cases the page fetches the full Python itself, and
 * passes it on as data: URLs.
 */

import { Diagnoser } from "./diagnose.js";
import { download, tally } from "./download.js";

/**
 * @param {string} url The worker's module, one of `assets.scripts`.
 * @param {import("./assets.js").Assets} assets On the page's own origin.
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<{url: string, assets: import("./assets.js").Assets}>} The same, as that worker can reach them.
 */
export async function inlineAssets(url, assets, onProgress, signal) {
  if (!navigator.serviceWorker?.controller) {
    const probe = await fetch(url, { method: "HEAD", signal }).catch(() => null);
    if (probe?.headers.get("Access-Control-Allow-Origin") === "*") return { url, assets };
  }

  const inlined = structuredClone(assets);
  const { stdlib, em_lab, numpy, micropip } = inlined.packages;
  const { pyodide, heartbeat } = inlined.scripts;
  const worker = Object.values(inlined.scripts).filter((script) => script.url === url);
  const scripts = [...worker, pyodide, heartbeat];
  const wanted = [...scripts, inlined.wasm, stdlib, em_lab, numpy, micropip];
  const onBytes = tally(wanted, onProgress);
  const diagnoser = new Diagnoser(signal);
  await Promise.all(
    wanted.map(async (asset) => {
      const contents = await download(asset, asDataUrl, onBytes, diagnoser, { isScript: scripts.includes(asset) });
      // The fragment keeps the file's name, which a wheel needs.
      asset.url = `${contents}#${new URL(asset.url).pathname}`;
    }),
  );
  return { url: worker[0].url, assets: inlined };
}

/** @param {Response} response @returns {Promise<string>} */
async function asDataUrl(response) {
  const reader = new FileReader();
  const blob = await response.blob();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
