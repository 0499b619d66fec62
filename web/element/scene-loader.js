/** Opens what the attributes `preset` and `src` name, and plays it if `autoplay` asks. */
/** @import {Contents} from "../state/types.js" */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Turns} from "./turns.js" */
import { fetchPreset, loadPreset, presetContents, TITLE_PRESET } from "../state/presets.js";
import { fetchScene } from "./fetch-scene.js";

export class SceneLoader {
  /** @type {string | null} The attributes last acted on. */
  #followed = null;
  /** Goes up whenever the attributes name another scene, which replaces any that is on its way. */
  revision = 0;
  #autoplay = false;
  /** Goes up to cancel a `play` that is waiting for its turn. */
  #playRequest = 0;

  /**
   * @param {Lab} lab
   * @param {Turns} turns
   */
  constructor(lab, turns) {
    this.lab = lab;
    this.turns = turns;
  }

  /** Acts on whatever has changed among the attributes. */
  follow() {
    const { lab } = this;
    const [src, preset, autoplay] = ["src", "preset", "autoplay"].map((name) => lab.host.getAttribute(name)?.trim());
    const key = JSON.stringify([src, preset]);
    const fresh = key !== this.#followed;
    const undoable = this.#followed !== null;
    const asked = autoplay !== undefined && (fresh || !this.#autoplay);
    this.#followed = key;
    this.#autoplay = autoplay !== undefined;
    if (fresh) {
      this.revision++;
      this.#playRequest++;
      lab.setContext({ fetching: false });
      const id = preset?.toLowerCase();
      if (src) this.#openLater((cache) => fetchScene(src, lab.redirect, cache), undoable, !src.includes("#"));
      else if (id && loadPreset(id)?.catch(() => {})) this.#openLater(() => fetchPreset(id), undoable, true);
      else this.#openPreset(id, undoable);
    }
    if (asked) this.autoplay();
  }

  /**
   * Plays if the attribute asks for that, and the reader has not asked for reduced motion.
   * @param {Contents} [contents] As for `play`.
   */
  autoplay(contents) {
    if (this.#autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play(contents);
  }

  /** @param {Contents} [contents] With this, it plays only if that scene has opened. */
  play(contents) {
    const { doc, player } = this.lab;
    const request = ++this.#playRequest;
    this.turns.take(() => {
      if (request === this.#playRequest && (!contents || doc.opened === contents)) player.play();
    });
  }

  pause() {
    this.#playRequest++;
    this.lab.player.pause();
  }

  /**
   * @param {string | undefined} preset
   * @param {boolean} undoable
   */
  #openPreset(preset, undoable) {
    const { lab } = this;
    const title = !preset && lab.host.hasAttribute("loop");
    lab.setContext({ opening: Promise.resolve() });
    try {
      lab.open(presetContents(preset || (title ? TITLE_PRESET : "three-clusters")), { undoable });
      if (title && (lab.transport.state.stage === "ready" || !lab.player.drawRecorded())) lab.player.drawForTally();
    } catch (error) {
      // Whoever has just made the element has yet to add a listener.
      queueMicrotask(() => lab.complain(error));
    }
  }

  /**
   * @param {(cache: RequestCache) => Promise<Contents>} fetch
   * @param {boolean} undoable
   * @param {boolean} retry Whether a second try could succeed.
   * @param {RequestCache} [cache]
   */
  #openLater(fetch, undoable, retry, cache = "default") {
    const { lab } = this;
    const { revision } = this;
    /** @type {(outcome: Contents | Error) => unknown} */
    const finish = (outcome) => {
      if (revision !== this.revision) return lab.opening;
      lab.setContext({ fetching: false });
      if (outcome instanceof Error) {
        const run = () => {
          this.#openLater(fetch, undoable, retry, "reload");
          this.autoplay();
        };
        return lab.complain(outcome, retry ? { label: "Retry", run } : undefined);
      }
      lab.open(outcome, { undoable: undoable || lab.doc.data.n > 0 });
    };
    lab.setContext({ fetching: true, opening: fetch(cache).then(finish, finish) });
  }
}
