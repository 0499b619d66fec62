/** @import {Lab} from "../shell/lab.js" */

/**
 * Runs the library's default search, and goes to the end of the best run.
 * @param {Lab} lab
 */
export function bestFit({ doc, player }) {
  player.pause();
  doc.configure({ start: "auto" });
  player.finish();
}
