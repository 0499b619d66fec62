/** Every way in which Python can fail to start, each told as a cause and a cure. */

/** How long a load may go without news. Starting reports only between stages, and a phone may be slow. */
export const STALL_SECONDS = { downloading: 20, starting: 60 };

/** An error with a `code` for programs and a message for people. */
export class EngineError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {unknown} [cause] A Python traceback, the whole of a reply's error, or an underlying exception.
   */
  constructor(code, message, cause) {
    super(message, { cause });
    this.name = "EngineError";
    this.code = code;
  }
}

/** @param {string} url */
const fileName = (url) => url.slice(url.lastIndexOf("/") + 1);

/** @param {string} url */
const originOf = (url) => (url.startsWith("data:") ? "data:" : new URL(url).origin);

/** @param {string} blocked @param {string} cure */
const policy = (blocked, cure) =>
  new EngineError("csp", `This page's Content-Security-Policy blocks ${blocked}. The page's owner can add ${cure}.`);

export const failures = {
  file: () =>
    new EngineError(
      "file",
      "Browsers do not let Python load from a file:// address. Put this folder on a web server, " +
        "or run “python -m http.server” in it and open the address that it prints.",
    ),

  /** @param {string} feature */
  unsupported: (feature) =>
    new EngineError(
      "unsupported",
      `Python needs ${feature}, which this browser lacks or has switched off. ` +
        "Use a current Chrome, Firefox or Safari, and allow this site in any lockdown or security mode.",
    ),

  wasmPolicy: () => policy("WebAssembly, which Python runs on", "'wasm-unsafe-eval' to script-src"),

  /** @param {string} scheme "blob:" or "data:" @param {string} url */
  workerPolicy: (scheme, url) => policy("the worker that Python runs in", `${scheme} ${originOf(url)} to worker-src`),

  /** @param {string} directive @param {string} url */
  requestPolicy: (directive, url) => policy("the download of Python", `${originOf(url)} to ${directive}`),

  /** @param {string} url */
  cors: (url) =>
    new EngineError(
      "cors",
      `${originOf(url)} does not let this page read ${fileName(url)} (CORS). Have it send the header ` +
        "“Access-Control-Allow-Origin: *” with all of EM Lab's files, or embed the figure as a plain iframe.",
    ),

  /** @param {string} url @param {string} type */
  mime: (url, type) =>
    new EngineError(
      "mime",
      `The server sends ${fileName(url)} with the MIME type “${type || "none"}”, so the browser will not run it. ` +
        "Have it send .js files as text/javascript.",
    ),

  /** @param {string} url @param {number} status */
  http: (url, status) =>
    new EngineError(
      "http",
      `The server answered ${status} for ${fileName(url)}, a part of Python. Retry, or reload the page in case the ` +
        "site has been updated. If it goes on, the site's owner should upload the whole assets folder again.",
    ),

  /** @param {string} url */
  network: (url) =>
    new EngineError(
      "network",
      `Could not download ${fileName(url)}, a part of Python, from ${originOf(url)}. ` +
        "Check your connection and any content blocker, then retry.",
    ),

  /** @param {string} url @param {unknown} [cause] */
  damaged: (url, cause) =>
    new EngineError(
      "damaged",
      `${fileName(url)}, a part of Python, arrived damaged. Retry. ` +
        "If it goes on, the site's owner should upload the assets folder again, unaltered.",
      cause,
    ),

  /** @param {number} seconds @param {boolean} downloading */
  stalled: (seconds, downloading) =>
    new EngineError(
      "stalled",
      downloading
        ? `The download of Python stalled: nothing arrived for ${seconds} seconds. Check your connection, then retry.`
        : `Python made no progress in starting for ${seconds} seconds. Close other tabs to free memory, then retry.`,
    ),

  /** @param {unknown} cause */
  boot: (cause) =>
    new EngineError(
      "boot",
      `Python could not start (${lastLine(cause)}). Close other tabs to free memory and retry, or update the browser.`,
      cause,
    ),

  crashed: () =>
    new EngineError(
      "crashed",
      "Python keeps stopping, most likely for lack of memory. Close other tabs or use fewer rows, then retry.",
    ),
};

/** The line of an error or a Python traceback that says what went wrong. @param {unknown} error */
export function lastLine(error) {
  return String(error).trim().split("\n").at(-1);
}
