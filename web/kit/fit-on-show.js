/** The fit on the plot, for a dialog that works from it. */
/** @import {Lab} from "../shell/lab.js" */
import { html, nothing } from "lit-html";
import { button } from "./widgets.js";

/** @param {Lab} lab Stops Play, and lets Python catch up with the iteration on show. */
export function bringToRest({ player, runner }) {
  player.pause();
  runner.wake();
}

/** @param {Lab} lab */
const isRunning = ({ run, view }) => view.goal > run.iteration && !run.ended;

/** @param {Lab} lab Returns the iteration on show, unless it is about to be replaced. */
export const fitAtRest = (lab) => (lab.run.problem || lab.run.outdated || isRunning(lab) ? undefined : lab.run.entry);

/** @param {Lab} lab Results from a run that was never played would be a nasty surprise. */
export function unfinishedRun(lab) {
  const { run, player } = lab;
  if (!run.entry || run.ended || run.problem) return nothing;
  const where = run.iteration ? `iteration ${run.iteration}` : "the start";
  return html`
    <div class="note">
      <p>${isRunning(lab) ? html`Running: <b>${where}</b>` : html`This is <b>${where}</b>, which is not the run's end.`}</p>
      ${button("Run to the end", () => player.finish(), { off: isRunning(lab) })}
    </div>
  `;
}
