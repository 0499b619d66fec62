/** Browsers do not say why a request failed. These probes find out; they work in pages and in workers. */

import { failures } from "./errors.js";

/** A violation is reported in a task of its own, which may come after the failure that it caused. */
const VIOLATION_DELAY_MS = 100;

export class Diagnoser {
  /** @type {SecurityPolicyViolationEvent[]} */
  #violations = [];

  /** Start listening: create it before the requests that it may have to explain. @param {AbortSignal} [signal] */
  constructor(signal) {
    addEventListener("securitypolicyviolation", (event) => this.#violations.push(event), { signal });
  }

  /**
   * Whether a directive of the Content-Security-Policy blocked `url`.
   * @param {string} url
   * @param {string} directive Its name, or the start of it.
   */
  async blocked(url, directive) {
    await new Promise((resolve) => setTimeout(resolve, VIOLATION_DELAY_MS));
    // The report may cut the URL down to its origin or its scheme.
    return this.#violations.some(
      (event) =>
        event.disposition === "enforce" &&
        event.effectiveDirective.startsWith(directive) &&
        url.startsWith(event.blockedURI),
    );
  }

  /** Why `fetch(url)` rejected. @param {string} url @param {AbortSignal} [signal] */
  async fetchFailure(url, signal) {
    if (await this.blocked(url, "connect-src")) return failures.requestPolicy("connect-src", url);
    /** @param {RequestMode} mode */
    const answers = (mode) =>
      fetch(url, { mode, method: "HEAD", cache: "no-store", signal }).then(Boolean, () => false);
    // Asking again with CORS tells a missing header from a connection that dropped just once.
    return (await answers("no-cors")) && !(await answers("cors")) ? failures.cors(url) : failures.network(url);
  }

  /** Why the module at `url` did not load, or null if nothing is wrong with the file. @param {string} url */
  async moduleFailure(url) {
    if (await this.blocked(url, "script-src")) return failures.requestPolicy("script-src", url);
    const response = await fetch(url).catch(() => null);
    if (!response) return this.fetchFailure(url);
    if (!response.ok) return failures.http(url, response.status);
    const type = response.headers.get("Content-Type") ?? "";
    return /(java|ecma)script/i.test(type) ? null : failures.mime(url, type);
  }
}
