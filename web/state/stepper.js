/** Asks for iterations and adds them to the history, for the runner. */
/** @import {Frames} from "./frames.js" */
/** @import {FigureState} from "./figure.js" */
/** @import {Recording} from "./recording.js" */
/** @import {Run} from "./run.js" */
/** @import {Runner} from "./runner.js" */
/** @import {Tracer} from "./tracer.js" */
/** @import {Entry, Snapshot} from "./types.js" */
import { expand } from "./compact-history.js";
import { isTraced } from "./families.js";
import { entryOf } from "./run.js";

const SLICE_MS = 40;
/** On the way to a distant iteration, those in between are drawn this often. */
const PROGRESS_MS = 500;

export class Stepper {
  /** When listeners last heard of the progress. */
  shownAt = 0;
  #figure;
  #run;
  #runner;
  #frames;
  #tracer;

  /**
   * @param {FigureState} figure
   * @param {Run} run The figure's own, with the right to write to it.
   * @param {Runner} runner
   * @param {Frames} frames
   * @param {Tracer} tracer
   */
  constructor(figure, run, runner, frames, tracer) {
    this.#figure = figure;
    this.#run = run;
    this.#runner = runner;
    this.#frames = frames;
    this.#tracer = tracer;
  }

  /**
   * @param {boolean} begins Whether a segment has to begin first.
   * @param {number} steps
   * @param {Recording | null} [recording]
   */
  async advance(begins, steps, recording) {
    const { doc, view } = this.#figure;
    const run = this.#run;
    const { revision, data, settings } = doc;
    const { first, earlier, moved } = run.origin;
    let { start } = run.origin;
    if (begins && moved && start)
      ({ start } = (await this.#runner.library.call("densities.place", data, settings, { start })).reply);
    const viewport = this.#frames.viewport(recording);
    const { reply, buffers } = await (recording ?? this.#runner.session).call("run.advance", data, settings, {
      ...(begins ? { start } : { resume: run.latest?.state }),
      steps,
      ms: SLICE_MS,
      compact: true,
      frame: view.halves ? null : { viewport, always: this.#runner.colourSlices },
    });
    const reached = reply.states.at(-1) ?? reply.begun;
    // Rows that are computed again behind the iteration on show need no shapes.
    const shown = begins || view.goal > Number(run.latest?.iteration);
    if (reached && shown && isTraced(settings, data))
      await this.#tracer.trace(recording ?? this.#runner.library, data, settings, reached);
    if (revision !== doc.revision) {
      // While a mean is dragged every reply is out of date, and slightly late colours are better than none.
      if (buffers.responsibilities && !run.entry && data === doc.data)
        this.#frames.colour(data, settings.k, { reply, buffers }, viewport);
      return;
    }
    run.searching = reply.searching ?? null;
    if (run.searching !== null) return this.#run.publish();
    if (reply.strength && !doc.driver) doc.acceptFloor(reply.strength);
    if (reply.start && reply.begun) {
      const segment = { data, start: reply.start, first, earlier, ...(recording && { recording }) };
      run.history = [entryOf(reply.begun, segment)];
    }
    const { segment } = run.history[0];
    for (const state of expand(reply.states, buffers.numbers)) run.history.push(entryOf(state, segment));
    const last = /** @type {Entry} */ (run.latest);
    if (reply.summary && run.entry === last && run.colouredBy === last) {
      run.report = { entry: last, history: run.history, summary: reply.summary };
      this.#frames.colour(data, settings.k, { reply, buffers }, viewport, last);
    }
    const onTheWay = !begins && !reply.summary && last.iteration < view.goal && last.state.status === "running";
    if (onTheWay && performance.now() - this.shownAt < PROGRESS_MS) return;
    this.shownAt = performance.now();
    run.problem = "";
    // Seeking drops the poster.
    if (last.iteration >= view.goal) view.seek(view.goal, view.next);
    else this.#run.publish();
  }

  /**
   * Makes the recorded iterations again in Python, and replaces them all at once. To resume from the last of them would
   * be quicker, but would not give the scene's own run to the last bit, and would keep numbers that came from a file.
   */
  async takeOver() {
    const { doc, run } = this.#figure;
    const { data, settings, origin } = doc;
    const { history } = run;
    let { start } = origin;
    /** @type {Snapshot[]} */
    let states = [];
    do {
      const { reply, buffers } = await this.#runner.library.call("run.advance", data, settings, {
        ...(states.length ? { resume: states.at(-1) } : { start }),
        steps: history.length - (states.length || 1),
        ms: SLICE_MS,
        compact: true,
      });
      if (history !== run.history || data !== doc.data) return;
      start = reply.start ?? start;
      states = states.concat(reply.begun ?? [], expand(reply.states, buffers.numbers));
    } while (states.length < history.length && states.at(-1)?.status === "running");
    const segment = { ...origin, data, start: start ?? {} };
    this.#run.publish({ history: states.map((state) => entryOf(state, segment)) });
  }

  /** Computes again the rows that the log had after the one on show. Returns false if it lacks none. */
  async replayLater() {
    const { doc, run } = this.#figure;
    const { iteration, state } = /** @type {Entry} */ (run.latest);
    const steps = (doc.origin.reached ?? 0) - iteration;
    if (steps <= 0 || state.status !== "running" || run.outdated) return false;
    await this.advance(false, steps);
    return true;
  }
}
