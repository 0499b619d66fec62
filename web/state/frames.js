/** Keeps the colours and the summary of the iteration on show, for the runner. */
/** @import {Colours} from "../generated/protocol.js" */
/** @import {Answer} from "../transport/ops.js" */
/** @import {FigureState} from "./figure.js" */
/** @import {Recording} from "./recording.js" */
/** @import {Run} from "./run.js" */
/** @import {Data, Entry, Session, Viewport} from "./types.js" */
import { responsibilitiesOf } from "./data.js";
import { hasColumnFamilies } from "./families.js";

export class Frames {
  /** @type {{responsibilities?: Entry, field?: Entry, viewport?: Viewport}} What the run's colours were made for. */
  #drawn = {};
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

  /** Has the next `fetch` ask for all the colours again. */
  forget() {
    this.#drawn = {};
  }

  /** @param {Recording | null} [recording] */
  viewport(recording) {
    const { doc, view } = this.#figure;
    return view.showsField && doc.data.d === 2 && !doc.data.order && !hasColumnFamilies(doc.settings)
      ? (recording ?? view).viewport
      : null;
  }

  /**
   * Fetches the colours and the summary that the iteration shown still lacks. Returns false if it lacks nothing.
   * @param {Session} session
   * @param {Recording | null} [recording]
   */
  async fetch(session, recording) {
    const { doc, run } = this.#figure;
    const { revision, settings } = doc;
    const { colouredBy, history } = run;
    const entry = /** @type {Entry} */ (run.entry);
    const viewport = this.viewport(recording);
    if (!colouredBy && (run.responsibilities || run.field)) this.#run.publish({ responsibilities: null, field: null });
    const drawn = this.#drawn;
    const points = !!colouredBy && (drawn.responsibilities !== colouredBy || !run.responsibilities);
    const field = colouredBy && viewport && (drawn.field !== colouredBy || drawn.viewport !== viewport || !run.field);
    const summary = run.report?.entry !== entry;
    if (!points && !field && !summary) return false;
    const { data } = entry.segment;
    const { reply, buffers } = await (recording ?? session).call("run.frame", data, settings, {
      summarize: summary ? entry.state : undefined,
      colour: colouredBy?.state,
      of_points: points,
      viewport: field ? viewport : null,
    });
    if (revision !== doc.revision) return true;
    if (reply.summary) this.#run.report = { entry, history, summary: reply.summary };
    this.colour(data, settings.k, { reply, buffers }, viewport, colouredBy);
    return true;
  }

  /**
   * @param {Data} data
   * @param {number} k
   * @param {Answer<Colours>} answer
   * @param {Viewport | null} viewport
   * @param {Entry} [entry]
   */
  colour(data, k, { reply: { grid }, buffers }, viewport, entry) {
    if (buffers.responsibilities) {
      this.#run.responsibilities = responsibilitiesOf(data, k, buffers);
      this.#drawn.responsibilities = entry;
    }
    const { field: values, edges = new Float64Array() } = buffers;
    if (grid && values && viewport) {
      this.#run.field = { box: viewport.box, width: grid[0], height: grid[1], k, values, edges };
      Object.assign(this.#drawn, { field: entry, viewport });
    }
    this.#run.publish();
  }
}
