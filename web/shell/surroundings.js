/** What a figure notices of the page around it: its size, whether it is in view, the theme, and who has the focus. */
/** @import {Lab} from "./lab.js" */
import { engine } from "../engine/client.js";

/** How far from the viewport a figure begins to load Python. */
const NEAR = "400px";

/**
 * @param {Lab} lab
 * @param {{observe(target: Element, options?: any): void, disconnect(): void}} observer
 * @param {Element} target
 * @param {MutationObserverInit} [options]
 */
function observe(lab, observer, target, options) {
  observer.observe(target, options);
  lab.signal.addEventListener("abort", () => observer.disconnect());
}

/**
 * The attribute decides; then a page that has settled on one scheme; then the reader's system.
 * @param {Lab} lab
 */
export function followTheme(lab) {
  const asked = lab.host.getAttribute("theme")?.toLowerCase() ?? "";
  const offered = getComputedStyle(lab.host).colorScheme.match(/\b(light|dark)\b/g) ?? [];
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  lab.root.dataset.theme = ["light", "dark"].includes(asked) ? asked : offered.length === 1 ? offered[0] : system;
  lab.calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  lab.restyle();
}

/** @param {Lab} lab */
function watchTheme(lab) {
  const follow = () => followTheme(lab);
  for (const query of ["(prefers-color-scheme: dark)", "(prefers-reduced-motion: reduce)"]) {
    matchMedia(query).addEventListener("change", follow, { signal: lab.signal });
  }
  // A site's own light switch sets a class or an attribute near the top of the page.
  for (const target of [document.documentElement, document.body, lab.host]) {
    if (target) observe(lab, new MutationObserver(follow), target, { attributes: true });
  }
}

/** @param {Lab} lab */
function watchViewport(lab) {
  const { runner, player, plot, host, signal } = lab;
  let inView = false;
  const suspend = () => player.suspend(!inView || document.hidden);
  const onView = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    inView = !!entries.at(-1)?.isIntersecting;
    suspend();
  };
  const onNear = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    if (entries.at(-1)?.isIntersecting && !runner.awake) runner.wake();
  };
  const onResize = (/** @type {ResizeObserverEntry[]} */ [{ contentRect }]) => {
    Object.assign(plot, { width: contentRect.width, height: contentRect.height });
    // Drawn before this frame is painted, so that the plot is never seen empty or stretched.
    plot.draw(lab.theme, lab.calm);
    lab.refresh();
  };
  observe(lab, new IntersectionObserver(onView), host);
  observe(lab, new IntersectionObserver(onNear, { rootMargin: NEAR }), host);
  observe(lab, new ResizeObserver(onResize), plot.element);
  document.addEventListener("visibilitychange", suspend, { signal });
  engine.subscribe(({ stage }) => {
    // One figure's Retry serves them all.
    if (stage === "ready" && runner.awake) runner.wake();
    lab.refresh();
  }, signal);
}

/**
 * Wheel and touch scroll the page until the plot is clicked or focused, and again once it is left.
 * @param {Lab} lab
 */
function watchFocus(lab) {
  const { plot, root, signal } = lab;
  const engage = (/** @type {boolean} */ engaged) => {
    plot.engaged = engaged || lab.standalone;
    lab.refresh();
  };
  const within = (/** @type {EventTarget | null} */ target) => target instanceof Node && root.contains(target);
  plot.canvas.addEventListener("focus", () => engage(true), { signal });
  plot.canvas.addEventListener("click", () => engage(true), { signal });
  root.addEventListener("focusout", (event) => within(event.relatedTarget) || engage(false), { signal });
  // A tap on plain text moves no focus on some phones.
  document.addEventListener("pointerdown", (event) => event.composedPath().includes(lab.host) || engage(false), {
    signal,
  });
  root.addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape" || lab.dialog) return;
      plot.hand.mean = null;
      engage(false);
    },
    { signal },
  );
}

/**
 * A dropped or pasted table, or scene, goes to the Open dialog.
 * @param {Lab} lab
 * @param {EventTarget} target
 */
export function takeFiles(lab, target) {
  const { signal } = lab;
  /**
   * @param {Event} event
   * @param {DataTransfer | null} transfer
   */
  const take = (event, transfer) => {
    const typing = event
      .composedPath()
      .some((node) => node instanceof Element && node.matches("input, textarea, [contenteditable]"));
    if (!lab.shows("open") || !transfer || event.defaultPrevented || (typing && !transfer.files.length)) return;
    // A spreadsheet puts a picture of the cells beside their text.
    const text = event.type === "paste" ? transfer.getData("text/plain") : "";
    const file = text.trim() ? new File([text], "pasted text") : transfer.files[0];
    if (!file) return;
    event.preventDefault();
    lab.showDialog("open", file);
  };
  target.addEventListener("dragover", (event) => lab.shows("open") && event.preventDefault(), { signal });
  target.addEventListener("drop", (event) => take(event, /** @type {DragEvent} */ (event).dataTransfer), { signal });
  target.addEventListener("paste", (event) => take(event, /** @type {ClipboardEvent} */ (event).clipboardData), {
    signal,
  });
}

/** @param {Lab} lab */
export function watchSurroundings(lab) {
  watchTheme(lab);
  watchViewport(lab);
  watchFocus(lab);
  takeFiles(lab, lab.root);
}
