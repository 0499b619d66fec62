/** The user's own texts, in the browser's storage. They are kept out of scenes, so an assignment holds no solution. */

/**
 * @typedef {object} Version
 * @property {string} exercise "" for none.
 * @property {string} source
 * @property {string} original The text that it is an edit of.
 * @property {number} time
 */

export class Drafts {
  #key;
  /** @type {{drafts: Version[], earlier: Version[]}} The latest text for each exercise, and those replaced, newest first. */
  #held = { drafts: [], earlier: [] };
  /** False once the browser has refused to store them. They then last as long as the page. */
  lasting = true;

  /** @param {string} key */
  constructor(key) {
    this.#key = key;
    this.#read();
  }

  /** @param {string} exercise */
  draft(exercise) {
    return this.#held.drafts.find((version) => version.exercise === exercise);
  }

  /** @param {string} exercise */
  versions(exercise) {
    return [...this.#held.drafts, ...this.#held.earlier].filter((version) => version.exercise === exercise);
  }

  /**
   * @param {Version} version The exercise's new draft.
   * @param {(source: string) => boolean} worthKeeping Asked of the draft that it replaces.
   */
  put(version, worthKeeping) {
    // Another window may have written since.
    this.#read();
    const old = this.draft(version.exercise);
    const { drafts, earlier } = this.#held;
    const kept = old && worthKeeping(old.source) && [old, ...earlier.filter(({ source }) => source !== old.source)];
    this.#held = {
      drafts: [version, ...drafts.filter((draft) => draft !== old)],
      earlier: kept || earlier,
    };
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.#held));
    } catch {
      this.lasting = false;
    }
  }

  #read() {
    if (!this.lasting) return;
    const whole = (/** @type {Version} */ it) =>
      [it.exercise, it.source, it.original].every((part) => typeof part === "string");
    try {
      const { drafts, earlier } = JSON.parse(localStorage.getItem(this.#key) ?? "");
      this.#held = { drafts: drafts.filter(whole), earlier: earlier.filter(whole) };
    } catch {
      // Nothing is stored yet, or this frame may store nothing.
    }
  }
}
