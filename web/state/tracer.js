/** Fetches the components' shapes for the runner, for a family that has no drawing of its own. */
/** @import {FigureState} from "./figure.js" */
/** @import {Run} from "./run.js" */
/** @import {Data, Session, Settings, Snapshot} from "./types.js" */
import { isTraced, plottedColumns } from "./families.js";

export class Tracer {
  /** @type {{state?: Snapshot, pair?: number[]}} What the run's densities were traced for. */
  #traced = {};
  #figure;
  #run;

  /**
   * @param {FigureState} figure
   * @param {Run} run The figure's own, with the right to write to it.
   */
  constructor(figure, run) {
    this.#figure = figure;
    this.#run = run;
  }

  /** Whether the iteration on show lacks its shapes. */
  get isBehind() {
    const { doc, run, view } = this.#figure;
    const { state, pair } = this.#traced;
    return isTraced(doc.settings, doc.data) && (!run.densities || state !== run.entry?.state || pair !== view.pair);
  }

  /**
   * As with colours, shapes that come a little late are better than none.
   * @param {Pick<Session, "call">} session
   * @param {Data} data
   * @param {Settings} settings
   * @param {Snapshot} state
   */
  async trace(session, data, settings, state) {
    const { doc, view } = this.#figure;
    const { pair } = view;
    const isWanted = () => data.lineage === doc.data.lineage && settings.family === doc.settings.family;
    if (!isWanted()) return;
    const { reply } = await session.call("densities.trace", data, settings, {
      state,
      columns: plottedColumns(data, pair),
    });
    if (!isWanted()) return;
    this.#run.densities = reply;
    this.#traced = { state, pair };
  }
}
