/** @import {Lab} from "../shell/lab.js" */

/**
 * The runs of each figure's open tab, if it has some of its own. A presenter's clicker steps those, and not the plot's.
 * @type {WeakMap<Lab, {step: () => void, back: () => void, toggle: () => void}>}
 */
export const tabPlayers = new WeakMap();
