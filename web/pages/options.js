/**
 * The options in a page's address, such as `preset`. They may follow "?" or "#". The lab writes "#", because some hosts
 * drop the query when they redirect, and a fragment never reaches the host.
 */
import { packedScene } from "../state/link.js";

const OPTION = /([#&])[a-z][a-z-]+=[^&#]*/g;

/**
 * The options of an address. Where both parts name one, the fragment's comes first.
 * @param {{search: string, hash: string}} address
 */
export function optionsIn({ search, hash }) {
  const inFragment = (hash.match(OPTION) ?? []).map((option) => option.slice(1));
  return new URLSearchParams([...inFragment, search.slice(1)].join("&"));
}

/**
 * The packed scene beside the options, or null. The address of a file among them may hold an "s=" of its own.
 * @param {{hash: string}} address
 */
export const sceneBesideOptions = ({ hash }) => packedScene(hash.replace(OPTION, "$1"));

/** On the lab's page, move `#preset=ID` or `#exercise=ID` into the query, where the rest of the page looks for it. */
export function followOptionsInFragment() {
  const named = () => /^#((?:preset|exercise)=[^&#]*)/.exec(location.hash)?.[1];
  if (named()) history.replaceState(null, "", `?${named()}`);
  // A link to the page that is already open changes only its fragment.
  addEventListener("hashchange", () => {
    if (named()) location.reload();
  });
}
