/** embed.html: one figure that fills an iframe, as its address describes it. */
/** @import {Lab} from "../shell/lab.js" */
import "../element/em-lab.js";
import { labs } from "../element/labs.js";
import { naturalHeight, watchHeight } from "../kit/natural-height.js";
import { hostDropsQueries, mayHaveLostQuery, QUERY_DROPPED, queryOfFrame } from "./dropped-query.js";
import { optionsIn, sceneBesideOptions } from "./options.js";

const search = mayHaveLostQuery() ? queryOfFrame() : location.search;
const readOptions = () => optionsIn({ search, hash: location.hash });
const query = readOptions();
const placeholder = document.querySelector("em-lab");
const figure = document.createElement("em-lab");
const lab = /** @type {Lab} */ (labs.get(figure));

/**
 * Anyone can write this page's address, so it must not be able to send users' requests elsewhere.
 * @param {string} src
 */
function onThisOrigin(src) {
  try {
    const { protocol, host } = new URL(src, location.href);
    return protocol === location.protocol && host === location.host;
  } catch {
    return false;
  }
}

function followFragment() {
  const packed = sceneBesideOptions(location);
  if (String(readOptions()) !== String(query)) location.reload();
  else if (packed !== null) figure.setAttribute("src", `#s=${packed}`);
}

/** Show no example until it is clear that the address named none. */
async function checkForLostQuery() {
  const hasScene = figure.hasAttribute("src");
  if (!hasScene) figure.setAttribute("preset", "blank");
  if (!(await hostDropsQueries())) figure.removeAttribute("preset");
  else if (hasScene) console.warn(`EM Lab: this figure may have lost its options. ${QUERY_DROPPED}`);
  else lab.complain(QUERY_DROPPED);
}

let reported = 0;

function reportHeight() {
  const height = naturalHeight(lab);
  if (height && height !== reported) parent.postMessage({ type: "em-lab:height", height }, "*");
  reported = height;
}

for (const name of ["preset", "controls", "theme", "lang", "words"]) {
  const value = query.get(name) || placeholder?.getAttribute(name);
  if (value) figure.setAttribute(name, value);
}
for (const name of ["autoplay", "loop"]) {
  figure.toggleAttribute(name, !/^(0|false|no|off)$/i.test(query.get(name) ?? "no"));
}
const src = query.get("src")?.trim();
const refused = !!src && !onThisOrigin(src);
if (src && !refused) figure.setAttribute("src", src);
const recording = query.get("recording")?.trim();
if (recording && onThisOrigin(recording)) figure.setAttribute("recording", recording);
if (refused && !query.get("preset")) figure.setAttribute("preset", "blank");
lab.setContext({ redirect: "error" });
followFragment();
addEventListener("hashchange", followFragment);
if (mayHaveLostQuery() && !String(query)) checkForLostQuery();

// A frame whose scheme differs from its page's gets an opaque backdrop, which shows at the figure's corners.
document.documentElement.style.colorScheme = query.get("theme")?.match(/^(light|dark)$/i)?.[0] ?? "";
placeholder?.replaceWith(figure);
if (refused) {
  lab.complain(
    `embed.html opens scene files from ${location.origin} only. Put the file there, put the scene after #s=, or use the script tag.`,
  );
}

watchHeight(lab, reportHeight);
// A page whose listener came too late for the first report can ask for another.
addEventListener("message", ({ data, source }) => {
  if (source !== parent || source === window || data?.type !== "em-lab:measure") return;
  reported = 0;
  reportHeight();
});
