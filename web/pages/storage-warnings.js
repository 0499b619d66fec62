/** Tells the user when the browser will not keep their work, and offers it as a file. */
/** @import {Lab} from "../shell/lab.js" */

import { saveScene } from "../kit/scene-file.js";
import { sceneOf } from "../state/scene.js";
import { recall, remember } from "./tab-memory.js";

const BLOCKED = "This browser is not storing your work, so a reload or closing the tab will lose it.";
const ERASED = "This browser erases your work after seven days without a visit.";

/** Safari does, and so does every browser on an iPhone or iPad. Chromium's user agent names WebKit too. */
const erasesOldWork = /AppleWebKit/.test(navigator.userAgent) && !/Chrom(e|ium)\//.test(navigator.userAgent);

export class StorageWarnings {
  /** @type {Set<boolean>} A failure is told on arrival, and once more when there is something to lose. */
  #told = new Set();

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /** @param {boolean} own Whether the user made what could not be saved. */
  failed(own) {
    if (!this.#told.has(own) && this.#show(BLOCKED)) this.#told.add(own);
  }

  /** @param {boolean} own Whether the user made what was saved. */
  saved(own) {
    this.#told.clear();
    if (own && erasesOldWork && !recall().warned && this.#show(ERASED)) remember({ warned: true });
  }

  /** @param {string} message It waits for a later save if another notice is in its place. */
  #show(message) {
    const { lab } = this;
    if (lab.notice && ![BLOCKED, ERASED].includes(lab.notice.message)) return false;
    lab.showNotice({ message, action: { label: "Save as a file", run: () => saveScene(sceneOf(lab)) } });
    return true;
  }
}
