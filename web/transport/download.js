/** Fetching the parts of Python side by side, with progress, and with a named cause for each failure. */

import { readArchive } from "./archive.js";
import { Diagnoser } from "./diagnose.js";
import { failures, STALL_SECONDS } from "./errors.js";

/** @typedef {import("./assets.js").Asset} Asset */

const EMPTY_WASM = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

/**
 * @param {import("./assets.js").Assets} assets
 * @param {(fraction: number) => void} onProgress
 * @param {Asset[]} [whole] Further files, which come back as they are.
 * @returns {Promise<Parameters<typeof import("./boot.js").bootPython>[0] & {whole: Uint8Array<ArrayBuffer>[]}>}
 */
export async function downloadPython({ scripts, wasm, archives }, onProgress, whole = []) {
  if (typeof WebAssembly === "undefined") throw failures.unsupported("WebAssembly");
  if (typeof DecompressionStream === "undefined") throw failures.unsupported("DecompressionStream");
  try {
    // WebKit applies the page's policy to the instance, and the others to the module.
    new WebAssembly.Instance(new WebAssembly.Module(EMPTY_WASM));
  } catch {
    throw failures.wasmPolicy();
  }

  const diagnoser = new Diagnoser();
  const onBytes = tally([wasm, ...archives, ...whole], onProgress);
  const [pyodide, module, files, contents] = await Promise.all([
    importModule(scripts.pyodide.url, diagnoser),
    download(wasm, compile, onBytes, diagnoser),
    Promise.all(archives.map((archive) => download(archive, readArchive, onBytes, diagnoser))),
    Promise.all(whole.map((asset) => download(asset, readBytes, onBytes, diagnoser))),
  ]);
  return { pyodide, wasm: module, archives: files, whole: contents };
}

/**
 * A function that turns counts of bytes, as they arrive, into the fraction of `assets` received.
 * @param {Asset[]} assets
 * @param {(fraction: number) => void} onProgress
 */
export function tally(assets, onProgress) {
  const total = assets.reduce((sum, asset) => sum + asset.bytes, 0);
  let received = 0;
  return (/** @type {number} */ bytes) => {
    received += bytes;
    onProgress(Math.min(1, received / total));
  };
}

/** Fetches a package for a Python that is already up, and gives up if nothing arrives for long. @param {Asset} asset */
export async function downloadPackage(asset) {
  const life = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const resetStallTimer = () => {
    const seconds = STALL_SECONDS.downloading;
    clearTimeout(timer);
    timer = setTimeout(() => life.abort(failures.stalled(seconds, true)), seconds * 1000);
  };
  try {
    resetStallTimer();
    return await download(asset, readBytes, resetStallTimer, new Diagnoser(life.signal), { signal: life.signal });
  } catch (error) {
    throw life.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    life.abort();
  }
}

/** @param {string} url @param {Diagnoser} diagnoser */
async function importModule(url, diagnoser) {
  try {
    return await import(url);
  } catch (error) {
    // A TypeError is how browsers report a failed request; anything else came from the module's own code.
    const fallback = error instanceof TypeError ? failures.network(url) : failures.boot(error);
    throw (await diagnoser.moduleFailure(url)) ?? fallback;
  }
}

/** @param {Response} response */
const readBytes = async (response) => new Uint8Array(await response.arrayBuffer());

/** @param {Response} response */
function compile(response) {
  // Browsers keep compiled code between visits only for the original response, but demand this exact type of it.
  const headers = { "Content-Type": "application/wasm" };
  const typed = response.headers.get("Content-Type") === headers["Content-Type"];
  return WebAssembly.compileStreaming(typed ? response : new Response(response.body, { headers }));
}

/**
 * @template T
 * @param {Asset} asset
 * @param {(response: Response) => Promise<T>} read Works on the bytes as they arrive.
 * @param {(bytes: number) => void} onBytes
 * @param {Diagnoser} diagnoser
 * @param {{isScript?: boolean, signal?: AbortSignal, cache?: RequestCache}} [options] The size of a script is not
 *   checked, since Git or a host may change its line ends.
 * @returns {Promise<T>}
 */
export async function download(asset, read, onBytes, diagnoser, options = {}) {
  const { url, bytes } = asset;
  const { isScript, signal, cache } = options;
  const response = await fetch(url, { signal, cache }).catch(async () => {
    signal?.throwIfAborted();
    throw await diagnoser.fetchFailure(url, signal);
  });
  // A bad answer may have come from the browser's cache, where it would outlast every Retry and reload.
  const fromServer = () => download(asset, read, onBytes, diagnoser, { ...options, cache: "reload" });
  if (!response.ok && !cache) return fromServer();
  if (!response.ok) throw failures.http(url, response.status);

  const [counted, result] = await Promise.allSettled([count(response.clone(), onBytes), read(response)]);
  if (counted.status === "rejected") throw failures.network(url);
  if ((isScript || counted.value === bytes) && result.status === "fulfilled") return result.value;
  if (!cache) return fromServer();
  // A whole interpreter that does not compile uses features that this browser lacks.
  const reason = result.status === "rejected" ? result.reason : undefined;
  throw counted.value === bytes && reason instanceof WebAssembly.CompileError
    ? failures.boot(reason)
    : failures.damaged(url, reason);
}

/** @param {Response} response @param {(bytes: number) => void} onBytes */
async function count(response, onBytes) {
  let total = 0;
  const write = (/** @type {Uint8Array} */ chunk) => {
    total += chunk.length;
    onBytes(chunk.length);
  };
  await response.body?.pipeTo(new WritableStream({ write }));
  return total;
}
