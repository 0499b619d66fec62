/** @type {WeakMap<Element, import("../shell/lab.js").Lab>} Each element's figure, for the site's own pages. Not public. */
export const labs = new WeakMap();
