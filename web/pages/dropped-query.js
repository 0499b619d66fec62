/** For embed.html on a host that redirects it to `embed` and drops the query, as npm's `serve` does. */

export const QUERY_DROPPED =
  'This server drops what follows "?" in an address, so the figure was not told what to show. ' +
  'In the address of the iframe, change "embed.html?" to "embed.html#".';

/** Whether the page is at the address that such a host leaves. */
export const mayHaveLostQuery = () => !location.search && location.pathname.endsWith("/embed");

/** The query that the iframe asked for. Only a page of the same origin lets its frames read that. */
export function queryOfFrame() {
  // A link can send a frame that has a name to another figure, and leave its `src` as it was.
  if (!frameElement || frameElement.hasAttribute("name")) return "";
  const asked = new URL(frameElement.getAttribute("src") ?? "", frameElement.baseURI);
  return /\/embed(\.html)?\/?$/.test(asked.pathname) ? asked.search : "";
}

/** Ask the host. If it cannot be asked, take it that it does: a message is better than the wrong example. */
export async function hostDropsQueries() {
  const response = await fetch("embed.html?kept", { method: "HEAD", mode: "same-origin" }).catch(() => null);
  return !response?.url.endsWith("?kept");
}
