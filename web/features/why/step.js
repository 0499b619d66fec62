/** The bound and the gap. Both show the step that the transport stands in, and move with its halves. */
/** @import {Entry} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Shown} from "./bound-marks.js" */
import { html, nothing } from "lit-html";
import { explainableEntry } from "../../kit/narrating.js";
import { Task } from "../../kit/task.js";
import { select, toggle } from "../../kit/widgets.js";
import { boundMarks } from "./bound-marks.js";
import { renderCard } from "./card.js";
import { gapMarks } from "./gap-marks.js";
import { boundWords, gapWords, termsOf } from "./words.js";

/** How long half a step takes to show, and the least time in which that is worth doing. */
const [HALF_MS, LEAST_MS] = [650, 90];

/**
 * The iteration that the step on show began at, and how far that step has got: see `boundMarks`.
 * @param {Pick<Lab, "run" | "view">} figure
 * @param {Entry} entry
 */
export function positionOf({ run, view }, entry) {
  const previous = run.previous(entry);
  if (view.halves && view.next === "M") return { from: entry, phase: 1 };
  return previous && !previous.state.unscored
    ? { from: previous, phase: 2 }
    : { from: entry, phase: view.halves ? 0 : 1 };
}

export class Step {
  /** "" is the step's own direction. */
  #axis = "";
  /** @type {{from: Entry | null, phase: number, at: number}} What was drawn last, and when. */
  #drawn = { from: null, phase: 0, at: 0 };

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    /** @type {Task<Shown & {from: Entry}>} */
    this.task = new Task(lab);
  }

  pause() {
    this.task.stop();
  }

  /** @param {"bound" | "gap"} name */
  render(name) {
    const { lab, task } = this;
    const entry = explainableEntry(lab);
    const position = entry && !lab.run.outdated ? positionOf(lab, entry) : null;
    const unscored = position?.from.state.unscored;
    if (position && !unscored) this.#ask(position.from);
    const shown = unscored ? null : task.value;
    const goal = position && shown?.from === position.from ? position.phase : Math.round(this.#drawn.phase);
    const phase = shown ? this.#animate(shown.from, goal) : 0;
    const [marks, words] = name === "bound" ? [boundMarks, boundWords] : [gapMarks, gapWords];
    const terms = shown?.terms ?? termsOf(lab.doc);
    const choose = (/** @type {string} */ axis) => {
      this.#axis = axis;
      lab.refresh();
    };
    const choices = [{ id: "", label: "this step" }, ...(task.value?.axes ?? [])].map(({ id, label }) => ({
      value: id,
      label,
    }));
    // The whole lab keeps its own switch folded away.
    const apart = (/** @type {boolean} */ on) => lab.view.set({ halves: on, next: "E" });
    const halves = lab.shows("full")
      ? toggle("Half-steps", lab.view.halves, apart, "Step takes the E-step and the M-step one at a time.")
      : nothing;
    return renderCard(lab, {
      name,
      title: name === "bound" ? `${terms.Objective} and its ${terms.bound}` : "The gap between them",
      draw: shown && ((size) => marks(shown, phase, size, lab.theme)),
      words: shown ? words(shown, goal, lab.doc) : [],
      task,
      obstacle: unscored && "Variational Bayes has no bound before its first step. Press Step.",
      working: task.working || phase !== goal,
      controls: name === "bound" ? html`${select("Slice along", choices, this.#axis, choose)} ${halves}` : undefined,
    });
  }

  /** @param {Entry} from */
  #ask(from) {
    const { doc, run, view, runner } = this.lab;
    const [previous, { settings }, { iteration, segment }] = [run.previous(from), doc, from];
    const earlier = previous && !previous.state.unscored ? previous.state : null;
    const after = run.history[iteration - segment.first + 1]?.state ?? null;
    const question = { state: from.state, earlier, after, axis: this.#axis, plotted: view.pair };
    const about = { from, iteration, first: !earlier, terms: termsOf(doc) };
    // The library's step is the same whoever takes it, but the user's own may be any other.
    this.task.follow([from, this.#axis, doc.driver && after], async (watch) => {
      const { reply } = await watch.untilDone(() => runner.library.call("why.step", segment.data, settings, question));
      return reply.picture && { ...reply.picture, ...about };
    });
  }

  /**
   * Moves the phase towards its goal. The next step is shown from its beginning, and any other at once.
   * @param {Entry} from
   * @param {number} goal
   */
  #animate(from, goal) {
    const { lab } = this;
    const { player, run, view } = lab;
    const [drawn, at] = [this.#drawn, performance.now()];
    const ms = player.playing ? Math.min(HALF_MS, (view.halves ? 800 : 400) / player.speed) : HALF_MS;
    const begun = from === drawn.from ? drawn.phase : drawn.from && run.previous(from) === drawn.from ? 0 : goal;
    // After a rest, the first frame begins the movement.
    const stride = lab.reducedMotion || ms < LEAST_MS ? 2 : (at - drawn.at > 250 ? 16 : at - drawn.at) / ms;
    const phase = Math.abs(goal - begun) <= stride ? goal : begun + Math.sign(goal - begun) * stride;
    this.#drawn = { from, phase, at };
    if (phase !== goal) lab.refresh();
    return Math.floor(phase) + (1 - Math.cos(Math.PI * (phase % 1))) / 2;
  }
}
