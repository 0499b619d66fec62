/** Whether a figure is light or dark, whether it may move, and the language around it. */
/** @import {Lab} from "../shell/lab.js" */

/** @type {CanvasRenderingContext2D | undefined} */
let probe;

/**
 * An element and all those around it, nearest first, even from inside a shadow root.
 * @param {Element} element
 */
function* outwardFrom(element) {
  /** @type {Node | null} */
  let node = element;
  for (; node; node = node instanceof ShadowRoot ? node.host : node.parentNode) {
    if (node instanceof Element) yield node;
  }
}

/**
 * The scheme of the nearest background that the page has painted behind an element, if it has painted one.
 * @param {Element} element
 */
function schemeBehind(element) {
  probe ??= /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d", { willReadFrequently: true })
  );
  for (const node of outwardFrom(element)) {
    // A canvas turns any notation of a colour into numbers.
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = getComputedStyle(node).backgroundColor;
    probe.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = probe.getImageData(0, 0, 1, 1).data;
    if (alpha > 127) return 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? "dark" : "light";
  }
  return null;
}

/**
 * The attribute decides; then the page, by its background or its `color-scheme`; then the user's system.
 * @param {Element} host
 */
function schemeOf(host) {
  const asked = host.getAttribute("theme")?.trim().toLowerCase();
  if (asked === "light" || asked === "dark") return asked;
  const offered = getComputedStyle(host).colorScheme.match(/\b(light|dark)\b/g) ?? [];
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return schemeBehind(host) ?? (offered.length === 1 ? offered[0] : system);
}

/** @param {Lab} lab */
export function followTheme(lab) {
  lab.root.dataset.theme = schemeOf(lab.host);
  lab.root.dataset.lang = [...outwardFrom(lab.host)].find((it) => it.hasAttribute("lang"))?.getAttribute("lang") ?? "";
  lab.setContext({ reducedMotion: matchMedia("(prefers-reduced-motion: reduce)").matches });
  lab.restyle();
}

/** @param {Lab} lab */
export function watchTheme(lab) {
  const { signal } = lab;
  const follow = () => followTheme(lab);
  for (const query of ["(prefers-color-scheme: dark)", "(prefers-reduced-motion: reduce)"]) {
    matchMedia(query).addEventListener("change", follow, { signal });
  }
  // A site's own light switch sets a class or an attribute somewhere above the figure, and may fade.
  const observer = new MutationObserver(follow);
  for (const above of outwardFrom(lab.host)) observer.observe(above, { attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  const faded = (/** @type {TransitionEvent} */ { target, propertyName }) =>
    propertyName === "background-color" && target instanceof Node && target.contains(lab.host) && follow();
  document.addEventListener("transitionend", faded, { signal });
  // A stylesheet may arrive after the script.
  addEventListener("load", follow, { signal });
}
