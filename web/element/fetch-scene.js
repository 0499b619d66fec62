/** The scene that a `src` names: a file on a server, or the `#s=…` of a link. */
import { Refusal } from "../state/limits.js";
import { packedScene, unpackScene } from "../state/link.js";
import { readSceneStream } from "../state/scene-stream.js";

/** How long a server may stay silent. A large scene may take longer than this in all. */
const STALL_SECONDS = 20;

/** @param {string} src */
function whyUnreachable(src) {
  if (location.protocol === "file:" && !/^https?:/i.test(src)) {
    return "browsers let no page read files from a file:// address. Put the page on a web server.";
  }
  return "check its address, that the page's Content-Security-Policy allows it in connect-src and, if it is on another origin, that its server sends Access-Control-Allow-Origin.";
}

/**
 * @param {string} src
 * @param {RequestRedirect} redirect
 * @param {RequestCache} [cache]
 */
export async function fetchScene(src, redirect, cache) {
  const packed = packedScene(src);
  if (packed !== null) return unpackScene(packed);

  const refusal = (/** @type {string} */ why) =>
    new Refusal(`The scene ${src.slice(0, 200)} could not be fetched: ${why}`);
  const request = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const resetStallTimer = () => {
    clearTimeout(timer);
    timer = setTimeout(() => request.abort(), STALL_SECONDS * 1000);
  };
  try {
    resetStallTimer();
    const response = await fetch(src, { redirect, cache, signal: request.signal });
    if (!response.ok || !response.body) throw refusal(`its server answered ${response.status}. Check the address.`);
    const watched = new TransformStream({
      transform(chunk, controller) {
        resetStallTimer();
        controller.enqueue(chunk);
      },
    });
    return await readSceneStream(response.body.pipeThrough(watched));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const stalled = `nothing arrived for ${STALL_SECONDS} seconds. Check the connection.`;
    throw refusal(request.signal.aborted ? stalled : whyUnreachable(src));
  } finally {
    clearTimeout(timer);
  }
}
