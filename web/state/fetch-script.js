/** Fetching the page's own scripts on demand, in a way that a Retry can mend. */

const FOLDER = import.meta.url.replace(/[^/]*$/, "");
/** Some browsers remember a script's failure until the page is reloaded. */
const UNFETCHED =
  "A part of EM Lab could not be fetched. Check your connection, then retry. If it goes on, reload the page.";
/** The browser reports a request in a task of its own, which may come after the failure that it caused. */
const REPORT_DELAY_MS = 100;
const REFETCH_MS = 20_000;

/** @param {string[]} urls Replaces what the browser's cache holds for these. A failure shows when they are used. */
export function refetch(urls) {
  const options = /** @type {const} */ ({ cache: "reload", signal: AbortSignal.timeout(REFETCH_MS) });
  return Promise.allSettled(urls.map(async (url) => (await fetch(url, options)).blob()));
}

/**
 * Returns what `load` does. If that fails, the bad answer may have come from the browser's cache, which `import()`
 * cannot be told to pass by. So the files that it asked for are fetched afresh, and it is tried again.
 * @template T
 * @param {() => Promise<T>} load Calls `import()`.
 */
export async function fetchScript(load) {
  /** @type {Set<string>} */
  const asked = new Set();
  const observer = new PerformanceObserver((list) => {
    for (const { name } of list.getEntries()) if (name.startsWith(FOLDER) && name.endsWith(".js")) asked.add(name);
  });
  observer.observe({ type: "resource" });
  try {
    for (let refetched = 0; ; ) {
      try {
        return await load();
      } catch (error) {
        await new Promise((resolve) => setTimeout(resolve, REPORT_DELAY_MS));
        const suspects = [...asked].slice(refetched);
        if (!suspects.length) throw new Error(UNFETCHED, { cause: error });
        refetched = asked.size;
        await refetch(suspects);
      }
    }
  } finally {
    observer.disconnect();
  }
}
