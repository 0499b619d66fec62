/** Opens what the attributes `preset` and `src` name, and plays it if `autoplay` asks. */
/** @import {Lab} from "./lab.js" */
import { Refusal } from "../state/limits.js";
import { presetContents } from "../state/presets.js";
import { readSceneStream } from "../state/scene-stream.js";

const PATIENCE_MS = 30_000;

/** @param {string} src */
async function fetchScene(src) {
  const response = await fetch(src, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Refusal(
      `The scene ${src} could not be fetched. Check its address, that the page's Content-Security-Policy allows it in connect-src and, if it is on another origin, that its server sends Access-Control-Allow-Origin.`,
    );
  });
  if (!response.ok || !response.body) {
    throw new Refusal(
      `The scene ${src} could not be fetched: its server answered ${response.status}. Check the address.`,
    );
  }
  return readSceneStream(response.body);
}

export class Source {
  /** @type {string | null} The attributes last acted on. */
  #followed = null;
  #autoplay = false;
  /** Whether to play once the scene has come. */
  #wanted = false;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /** Acts on whatever has changed among the attributes. */
  follow() {
    const { lab } = this;
    const [src, preset, autoplay] = ["src", "preset", "autoplay"].map((name) => lab.host.getAttribute(name));
    const key = JSON.stringify([src, preset]);
    const fresh = key !== this.#followed;
    if (fresh) this.#open(key, src, preset);
    const asked = autoplay !== null && (fresh || !this.#autoplay);
    this.#autoplay = autoplay !== null;
    if (asked && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  play() {
    this.#wanted = this.lab.fetching;
    if (!this.lab.fetching) this.lab.player.play();
  }

  pause() {
    this.#wanted = false;
    this.lab.player.pause();
  }

  /**
   * @param {string} key
   * @param {string | null} src
   * @param {string | null} preset
   */
  #open(key, src, preset) {
    const { lab } = this;
    const undoable = this.#followed !== null;
    this.#followed = key;
    lab.fetching = !!src;
    if (src) {
      lab.opening = this.#fetch(key, src, undoable);
      return;
    }
    try {
      const title = !preset && lab.host.hasAttribute("loop");
      lab.open(presetContents(preset?.trim().toLowerCase() || (title ? "narrow-starts" : "three-clusters")), {
        undoable,
      });
      if (title) lab.player.drawForTally();
    } catch (error) {
      // Whoever has just made the element has yet to add a listener.
      queueMicrotask(() => lab.complain(error));
    }
  }

  /**
   * @param {string} key
   * @param {string} src
   * @param {boolean} undoable
   */
  async #fetch(key, src, undoable) {
    const { lab } = this;
    const outcome = await fetchScene(src).catch((/** @type {Error} */ error) => error);
    if (key !== this.#followed) return lab.opening;
    lab.fetching = false;
    if (outcome instanceof Error) return lab.complain(outcome);
    lab.open(outcome, { undoable: undoable || lab.doc.data.n > 0 });
    if (this.#wanted) this.play();
  }
}
