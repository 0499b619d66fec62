/** A second figure inside the dialog, which shows the embed and is measured for it. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {SharedScene} from "./shared-scene.js" */

import { naturalHeight, watchHeight } from "../../kit/natural-height.js";
import { readScene } from "../../state/scene.js";
import { COLUMNS, reservedHeight } from "./snippets.js";

export class Preview {
  /** @type {number[]} Empty until it has been laid out. */
  heights = [];
  #lab;
  /** @type {ResizeObserver | undefined} */
  #observer;

  /**
   * @param {Lab} lab A new figure, not yet in the page.
   * @param {SharedScene} sharedScene
   * @param {{controls: string, autoplay: boolean, loop: boolean, theme: string}} options
   * @param {() => void} measured
   */
  constructor(lab, sharedScene, { controls, autoplay, loop, theme }, measured) {
    const element = lab.host;
    this.element = element;
    this.#lab = lab;
    for (const [name, value] of Object.entries({ preset: "blank", controls, theme })) element.setAttribute(name, value);
    element.toggleAttribute("loop", loop);
    // The page around the lab is listening for the lab's own run.
    for (const type of ["em-step", "em-error"]) element.addEventListener(type, (event) => event.stopPropagation());
    this.sharedScene = sharedScene;
    this.autoplay = autoplay;
    this.measured = measured;
  }

  /** To be called whenever the dialog has been drawn. */
  drawn() {
    if (this.#observer || !this.element.isConnected) return;
    this.#lab.open(readScene(this.sharedScene.scene(true)), { undoable: false });
    this.element.toggleAttribute("autoplay", this.autoplay);
    this.#lab.flush();
    this.#measure();
    this.#observer = watchHeight(this.#lab, () => requestAnimationFrame(() => this.#measure()));
  }

  close() {
    this.#observer?.disconnect();
  }

  #measure() {
    const heights = COLUMNS.map((column) => naturalHeight(this.#lab, column));
    if (!heights.every(Boolean) || String(heights) === String(this.heights)) return;
    this.heights = heights;
    this.element.style.height = reservedHeight(heights);
    this.measured();
  }
}
