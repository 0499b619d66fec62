/** What a figure notices of the page around it: its size, whether it is in view, the theme, and who has the focus. */
/** @import {Lab} from "../shell/lab.js" */
import { watchTheme } from "./color-scheme.js";

/** How far from the viewport a figure begins to load Python. */
const NEAR = "400px";

/**
 * @param {Lab} lab
 * @param {{observe(target: Element): void, disconnect(): void}} observer
 * @param {Element} target
 */
function observe(lab, observer, target) {
  observer.observe(target);
  lab.signal.addEventListener("abort", () => observer.disconnect());
}

/**
 * @param {Lab} lab
 * @param {boolean} engaged Whether wheel and touch go to the plot.
 */
function engage(lab, engaged) {
  lab.plot.engaged = engaged || lab.standalone;
  lab.plot.awaitsTap = false;
  lab.refresh();
}

/** @param {Lab} lab */
function watchViewport(lab) {
  const { runner, player, plot, host, signal } = lab;
  let inView = false;
  const suspend = () => player.suspend(!inView || document.hidden);
  const onView = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    inView = !!entries.at(-1)?.isIntersecting;
    suspend();
    // A plot that was scrolled away from must not catch the wheel on the way back.
    if (!inView) engage(lab, false);
  };
  const onNear = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    if (entries.at(-1)?.isIntersecting && !runner.awake) runner.wake();
  };
  const onResize = (/** @type {ResizeObserverEntry[]} */ [{ contentRect }]) => {
    plot.size = contentRect;
    // A slide deck enlarges its pages with a transform.
    const times = plot.element.getBoundingClientRect().width / contentRect.width;
    if (!lab.presenting) plot.magnification = times > 1.02 ? Math.min(4, times) : 1;
    // Drawn before this frame is painted, so that the plot is never seen empty or stretched.
    plot.draw(lab.theme, lab.reducedMotion);
    lab.refresh();
  };
  observe(lab, new IntersectionObserver(onView), host);
  observe(lab, new IntersectionObserver(onNear, { rootMargin: NEAR }), host);
  observe(lab, new ResizeObserver(onResize), plot.element);
  document.addEventListener("visibilitychange", suspend, { signal });
  let interrupted = false;
  lab.transport.subscribe(({ stage }) => {
    if (stage === "failed") interrupted ||= player.playing && !lab.run.recording;
    // One figure's Retry serves them all.
    if (stage === "ready" && runner.awake) runner.wake();
    if (stage === "ready") lab.retry();
    if (stage === "ready" && interrupted) player.play();
    if (stage === "ready") interrupted = false;
    lab.refresh();
  }, signal);
}

/**
 * Wheel and touch scroll the page until the plot is clicked or focused, and again once it is left.
 * @param {Lab} lab
 */
function watchFocus(lab) {
  const { plot, root, host, signal } = lab;
  const within = (/** @type {EventTarget | null} */ target) => target instanceof Node && root.contains(target);
  const elsewhere = (/** @type {Event} */ event) => event.composedPath().includes(host) || engage(lab, false);
  const letGo = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Escape" || lab.dialog) return;
    // The arrows and Space go back to the page too, unless it was only a mean that was to be let go of.
    if (plot.gestures.mean === null && !lab.standalone) plot.canvas.blur();
    plot.gestures.mean = null;
    engage(lab, false);
  };
  const touched = (/** @type {PointerEvent} */ event) => {
    plot.awaitsTap = event.pointerType === "touch" && !plot.engaged;
    lab.refresh();
  };
  // A figure that is moved loses the focus without being told.
  engage(lab, false);
  plot.canvas.addEventListener("pointerdown", touched, { signal });
  plot.canvas.addEventListener("focus", () => engage(lab, true), { signal });
  plot.canvas.addEventListener("click", () => engage(lab, true), { signal });
  root.addEventListener("focusout", (event) => within(event.relatedTarget) || engage(lab, false), { signal });
  // A tap on plain text moves no focus on some phones.
  document.addEventListener("pointerdown", elsewhere, { signal, capture: true });
  root.addEventListener("keydown", letGo, { signal });
}

/**
 * Slide decks and documentation themes turn the page on keys such as Space, the arrows and the full stop. They cannot
 * see into the figure to tell that it is using them.
 * @param {Lab} lab
 */
function keepKeys(lab) {
  /** @type {Set<string>} Some pages act when a key is let go. */
  const down = new Set();
  const keep = (/** @type {Event} */ event) => {
    const { key, code, ctrlKey, metaKey, shiftKey } = /** @type {KeyboardEvent} */ (event);
    const from = /** @type {Element} */ (event.target);
    const entering = from.closest("input, select, textarea, [contenteditable], dialog") && !ctrlKey && !metaKey;
    // A notebook runs its cell on Enter with one of these.
    if (
      key === "Enter" &&
      (shiftKey || ctrlKey || metaKey) &&
      !event.defaultPrevented &&
      !from.closest("dialog, [contenteditable]")
    )
      return;
    const pressing = from.closest("button, summary") && [" ", "Enter"].includes(key);
    const closing = key === "Escape" && from.closest("dialog");
    // A clicker turns the slide even if the scrubber was touched last.
    const passing = ["Tab", "Escape"].includes(key) || (key.startsWith("Page") && from.matches(".transport input"));
    if (lab.standalone || !(event.defaultPrevented || pressing || closing || (entering && !passing))) return;
    down.add(code);
    event.stopPropagation();
  };
  const keepUp = (/** @type {Event} */ event) =>
    down.delete(/** @type {KeyboardEvent} */ (event).code) && event.stopPropagation();
  lab.shadow.addEventListener("keydown", keep, { signal: lab.signal });
  lab.shadow.addEventListener("keyup", keepUp, { signal: lab.signal });
}

/**
 * A dropped or pasted table, or scene, goes to the Open dialog, unless "Label a file" is open.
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
    // A file manager puts a file's name beside the file.
    const file = text.trim() && text !== transfer.files[0]?.name ? new File([text], "pasted text") : transfer.files[0];
    if (!file) return;
    event.preventDefault();
    lab.showDialog(lab.dialog?.id === "label" ? "label" : "open", file);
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
  keepKeys(lab);
  takeFiles(lab, lab.root);
}
