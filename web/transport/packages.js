/** The parts of Python that the lab's worker fetches after it has started. */
import { downloadPackage } from "./download.js";

/** All but a first step needs these. They come together, so that no import stops half way between them. */
const NEEDED_SOON = ["more_core", "more_libraries"];

export class Packages {
  /** @type {Map<string, Uint8Array>} */
  arrived = new Map();
  /** @type {Map<string, Promise<unknown>>} A download that fails is forgotten, so the next call asks again. */
  #downloads = new Map();
  #assets;

  /** @param {import("./assets.js").Assets["packages"]} assets */
  constructor(assets) {
    this.#assets = assets;
  }

  /** @param {string} name */
  fetch(name) {
    return Promise.all((NEEDED_SOON.includes(name) ? NEEDED_SOON : [name]).map((it) => this.#download(it)));
  }

  /** If this fails, the call that needs the package asks again, and reports why. */
  fetchAhead() {
    this.fetch(NEEDED_SOON[0]).catch(() => {});
  }

  /** @param {string} name */
  #download(name) {
    const download =
      this.#downloads.get(name) ??
      downloadPackage(this.#assets[name]).then(
        (bytes) => this.arrived.set(name, bytes),
        (error) => {
          this.#downloads.delete(name);
          throw error;
        },
      );
    this.#downloads.set(name, download);
    return download;
  }
}
