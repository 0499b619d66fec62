/** The order of a script's calls. Each waits for those before it, and for the scene that is being opened. */
/** @import {Lab} from "../shell/lab.js" */

export class Turns {
  /** @type {Promise<unknown>} Resolves when all the calls made so far have ended, well or badly. */
  ended = Promise.resolve();

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /** @param {() => unknown} work */
  take(work) {
    const done = this.ended.then(async () => {
      await this.lab.opening;
      await work();
    });
    this.ended = done.catch(() => {});
    return done;
  }
}
