/** <em-lab>: the public face of a figure. docs/reference/embedding.md is its manual. */
/** @import {Contents} from "../state/types.js" */
/** @import {Transport} from "../transport/transport.js" */

import { listenToShortcuts } from "../kit/shortcuts.js";
import kit from "../kit/styles/index.css";
import { listenToKeys } from "../plot/keyboard.js";
import { listenToPointers } from "../plot/pointer.js";
import { Lab } from "../shell/lab.js";
import { Layout } from "../shell/layout.js";
import dialog from "../shell/styles/dialog.css";
import layoutStyles from "../shell/styles/layout.css";
import panels from "../shell/styles/panels.css";
import phone from "../shell/styles/phone.css";
import stage from "../shell/styles/stage.css";
import whole from "../shell/styles/whole.css";
import { Words } from "../shell/words.js";
import { LIMITS } from "../state/limits.js";
import { resultOf } from "../state/result.js";
import { readScene, sceneOf } from "../state/scene.js";
import { Recordings } from "../transport/recordings.js";
import { engine } from "../transport/worker-engine.js";
import { Announcer } from "./announcer.js";
import { followTheme } from "./color-scheme.js";
import { readControls } from "./controls.js";
import { watchSurroundings } from "./host-page.js";
import { labs } from "./labs.js";
import { SceneLoader } from "./scene-loader.js";
import { Turns } from "./turns.js";

/**
 * @param {unknown} value
 * @param {string} method
 */
function checkCount(value, method) {
  if (!Number.isInteger(value) || Number(value) < 0) throw new RangeError(`${method} takes a whole number from 0 up.`);
}

class EmLab extends HTMLElement {
  static observedAttributes = ["preset", "src", "controls", "data-controls", "loop", "autoplay", "words"];

  #lab;
  #layout;
  #loader;
  #turns;
  #connection = new AbortController();
  /** How many callers are waiting for Python. */
  #waiting = 0;
  #words = "";

  /** @param {Transport} transport The browser passes none. The argument is not public, and may change. */
  constructor(transport = engine) {
    super();
    const draw = () => {
      this.#layout.draw();
      announcer.tell();
    };
    const lab = new Lab(this, transport, draw, /** @returns {Lab} */ () => new EmLab(transport).#lab);
    const announcer = new Announcer(lab);
    this.#lab = lab;
    // Recordings are of the site's own core, which another transport may not have.
    const named = () => ({ url: this.getAttribute("recording")?.trim(), redirect: lab.redirect });
    if (transport === engine) lab.runner.recordings = new Recordings(named);
    this.#layout = new Layout(lab);
    this.#turns = new Turns(lab);
    this.#loader = new SceneLoader(lab, this.#turns);
    labs.set(this, lab);
    for (const css of [kit, dialog, stage, panels, layoutStyles, whole, phone]) lab.adopt(css);
  }

  connectedCallback() {
    const lab = this.#lab;
    this.#connection = new AbortController();
    lab.setContext({ signal: this.#connection.signal });
    this.#readAttributes();
    followTheme(lab);
    lab.flush();
    watchSurroundings(lab);
    listenToPointers(lab.plot, lab.signal);
    listenToKeys(lab.plot, (words) => lab.announce(words), lab.signal);
    listenToShortcuts(lab, lab.root);
  }

  disconnectedCallback() {
    const { player, runner, plot } = this.#lab;
    this.#connection.abort();
    this.#layout.hide();
    player.suspend(true);
    plot.release();
    // A figure that is only being moved is back by then, and its steps go on.
    queueMicrotask(() => this.isConnected || runner.sleep());
  }

  attributeChangedCallback() {
    if (!this.#lab.signal.aborted) this.#readAttributes();
  }

  #readAttributes() {
    const lab = this.#lab;
    lab.player.loop = this.hasAttribute("loop");
    // HTML minifiers take `controls` for the boolean of <video>, and drop its value.
    lab.setContext({ controls: readControls(this.dataset.controls ?? this.getAttribute("controls"), lab.player.loop) });
    lab.player.oneRun = lab.shows("replay");
    lab.plot.gestures.mayPaint = lab.shows("brush");
    lab.plot.gestures.mayLabel = lab.shows("known");
    this.#loader.follow();
    this.#readWords();
    lab.refresh();
  }

  /** The attribute is JSON, or "#" and the id of an element that holds it, so that several figures can share one. */
  #readWords() {
    const lab = this.#lab;
    const given = this.getAttribute("words")?.trim() ?? "";
    if (given === this.#words) return;
    this.#words = given;
    const holder = given.startsWith("#") && document.getElementById(given.slice(1));
    try {
      if (holder === null) throw new Error(`The attribute "words" names ${given}, but the page has no such element.`);
      lab.setContext({ words: new Words(holder ? holder.textContent?.trim() : given) });
    } catch (error) {
      // A scene that opens clears the notices.
      lab.opening.then(() => lab.complain(error));
    }
  }

  /**
   * A figure outside the page can be asked too, but the worker keeps nothing for it afterwards.
   * @param {{live?: boolean}} [options]
   */
  async #settled(options) {
    this.#waiting++;
    try {
      await this.#lab.settled(options);
    } finally {
      if (!--this.#waiting && !this.isConnected) this.#lab.runner.sleep();
    }
  }

  /**
   * Makes a change, and resolves when its outcome is drawn.
   * @param {() => void} change
   */
  async #perform(change) {
    const lab = this.#lab;
    lab.player.pause();
    change();
    lab.runner.wake();
    await this.#settled({ live: false });
    if (lab.run.error) throw lab.run.error;
  }

  /** @param {Contents} contents If Python refuses them, the figure goes back to what it showed. */
  async #open(contents) {
    const lab = this.#lab;
    const { doc, run, view, player } = lab;
    const { tally, playing } = player;
    const { brush, staging } = view;
    try {
      await this.#perform(() => lab.open(contents));
    } catch (error) {
      // Without a `problem` it is Python that failed. The scene then stays, for the retry.
      if (!run.problem || doc.opened !== contents) throw error;
      lab.showNotice({ message: run.problem, error: true });
      while (doc.opened === contents && doc.canUndo) doc.undo({ redoable: false });
      view.set({ brush, ...staging });
      player.tally = tally;
      await this.#settled({ live: false });
      if (playing) player.play();
      throw error;
    }
  }

  /** Resolves when Python is up, the calls before it have ended and the scene is drawn. Reading it starts the load. */
  get ready() {
    this.#loader.follow();
    return this.#turns.ended.then(() => this.#settled());
  }

  get scene() {
    this.#loader.follow();
    return sceneOf(this.#lab);
  }

  get result() {
    return resultOf(this.#lab.run);
  }

  /** @param {unknown} scene One that is refused leaves the figure as it was. */
  async load(scene) {
    const loader = this.#loader;
    loader.follow();
    let contents;
    try {
      contents = readScene(scene);
    } catch (error) {
      this.#lab.complain(error);
      throw error;
    }
    // If `preset` or `src` changes before this call has its turn, the attribute came later, and wins.
    const { revision } = loader;
    const opened = this.#turns.take(() => revision === loader.revision && this.#open(contents));
    loader.autoplay(contents);
    await opened;
  }

  async step(n = 1) {
    checkCount(n, "step");
    const { view } = this.#lab;
    this.#loader.follow();
    const forward = () => view.seek(view.goal + Math.min(n, LIMITS.iterations));
    await this.#turns.take(() => this.#perform(forward));
  }

  /** @param {number} iteration One that the run has not reached is computed; one past its end shows the end. */
  async seek(iteration) {
    checkCount(iteration, "seek");
    const { run, player } = this.#lab;
    this.#loader.follow();
    const go = () => player.goTo(Math.min(iteration, run.iteration + LIMITS.iterations));
    await this.#turns.take(() => this.#perform(go));
  }

  play() {
    this.#loader.follow();
    this.#loader.play();
  }

  pause() {
    this.#loader.follow();
    this.#loader.pause();
  }
}

// A page may load the script twice, from two posts that each bring their own tag.
if (!customElements.get("em-lab")) customElements.define("em-lab", EmLab);
