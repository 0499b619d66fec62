/** Who made the points and the code that the lab holds, and whether they may outlast the tab. */
/** @import {Contents, Data} from "../state/types.js" */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Content} from "./work-store.js" */
import { randomId } from "./work-store.js";

export class Provenance {
  /** @type {WeakMap<Data, {source?: string, content: Content}>} */
  #known = new WeakMap();
  /** @type {Set<number>} The lineages of the imported tables that the user chose to keep. */
  #kept = new Set();

  /** @param {Lab["doc"]} doc */
  constructor(doc) {
    this.doc = doc;
  }

  /** What the lab holds. Unless it is known, the user has just changed the points or the code. */
  get content() {
    return this.#find(this.#hasOwnPoints || !!this.doc.code);
  }

  /** Whether the lab holds a table that only this tab may read. */
  get tabOnly() {
    const { imported, lineage } = this.doc.data;
    return imported && !this.#kept.has(lineage);
  }

  get #hasOwnPoints() {
    return this.doc.data.n > 0 && !this.doc.intactPreset;
  }

  /**
   * Identifies a scene that has just opened. Its code does not make it the user's: that is ours, or is carried over
   * from work that has a record already. Nor do the points that come with an exercise.
   */
  arrive() {
    const { data, code } = this.doc;
    const assigned = !!code?.exercise && !data.imported && !data.mixture;
    return this.#find(this.#hasOwnPoints && !assigned);
  }

  /**
   * @param {Pick<Contents, "data"> & {code?: Contents["code"] | null}} contents
   * @param {Content} content
   */
  identify({ data, code }, content) {
    this.#known.set(data, { source: code?.source, content });
    return content;
  }

  /**
   * @param {Data} data
   * @param {boolean} kept Whether this table and its edits may outlast the tab.
   */
  keep({ lineage }, kept) {
    if (kept) this.#kept.add(lineage);
    else this.#kept.delete(lineage);
  }

  /** @param {boolean} own Whether the user made it, if it is new. */
  #find(own) {
    const known = this.#known.get(this.doc.data);
    if (known && known.source === this.doc.code?.source) return known.content;
    return this.identify(this.doc, { id: randomId(), from: own ? "user" : "example" });
  }
}
