/** The points, start and code with which each exercise was left, so that an assignment is as it was on return. */
/** @import {Contents} from "../../state/types.js" */
import { createStore, get, set } from "idb-keyval";
import { seal, unseal } from "../../kit/sealing.js";
import { FigureState } from "../../state/figure.js";
import { readScene, sceneOf } from "../../state/scene.js";
import { asImported } from "../../state/work.js";

/** A table of more numbers than this is kept only as long as the page. */
const MOST_STORED = 200_000;

export class LeftScenes {
  /** @type {Map<string, Contents>} By exercise. */
  #scenes = new Map();
  #key;
  #store = createStore("em-lab code", "scenes");

  /**
   * @param {string | null} key Under which the browser stores them. With null it does not.
   * @param {string[]} exercises
   */
  constructor(key, exercises) {
    this.#key = key;
    // Where the browser has no store, or a later release wrote it, the exercise opens with its standard points.
    for (const id of key ? exercises : []) this.#read(id).catch(() => {});
  }

  /** @param {string} id */
  get(id) {
    return this.#scenes.get(id);
  }

  /**
   * @param {string} id
   * @param {Contents} contents
   */
  set(id, contents) {
    this.#scenes.set(id, contents);
    if (this.#key) this.#write(id, contents).catch(() => {});
  }

  /** @param {string} id */
  async #read(id) {
    const stored = await get(`${this.#key} ${id}`, this.#store);
    const scene = stored?.sealed ? unseal(stored.sealed) : stored;
    if (!scene || this.#scenes.has(id)) return;
    this.#scenes.set(id, { ...asImported(readScene(scene), scene.imported), staging: undefined });
  }

  /**
   * @param {string} id
   * @param {Contents} contents
   */
  async #write(id, contents) {
    const figure = new FigureState();
    figure.doc.open(contents);
    const { values, imported } = contents.data;
    const scene = values.length > MOST_STORED ? null : { ...sceneOf(figure, { packed: true }), imported };
    // Even a table that the user keeps is sealed here, so that deleting it under Open leaves no readable copy.
    await set(`${this.#key} ${id}`, imported ? { sealed: seal(scene) } : scene, this.#store);
  }
}
