/** How tall a figure would like to be, whatever height it has been given. */
/** @import {Lab} from "../shell/lab.js" */

/**
 * Lays the figure out otherwise and back again, all within one frame, so that nothing is seen to move.
 * @param {Lab} lab
 * @param {{width: number, touch: boolean}} [elsewhere] Another column and device than the present ones.
 */
export function naturalHeight({ root }, elsewhere) {
  root.style.height = "auto";
  if (elsewhere) {
    root.style.width = `${elsewhere.width}px`;
    root.style.setProperty("--target", elsewhere.touch ? "44px" : "30px");
  }
  const height = Math.ceil(Number.parseFloat(getComputedStyle(root).height)) || 0;
  root.removeAttribute("style");
  return height;
}

/**
 * Calls back whenever the natural height may have changed: the plot gives way to all else, so its size tells.
 * @param {Lab} lab
 * @param {() => void} changed
 */
export function watchHeight(lab, changed) {
  const observer = new ResizeObserver(changed);
  // A plot that is as small as it may be gives way no further.
  const parts = [lab.plot.element, ...lab.root.querySelectorAll(".frame > *")];
  for (const part of parts) observer.observe(part);
  return observer;
}
