/** A family for each column. */
/** @import {Chooser, Drawing} from "./index.js" */

/** @type {Drawing} */
const POINTS = { marks() {}, handles: () => [] };

/** @type {Chooser} */
export default () => POINTS;
