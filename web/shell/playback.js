/** Restart, Back, Play and Step, the scrubber, and how the run stands. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { button, inputOf, select, toggle } from "../kit/widgets.js";
import { familyOf } from "../state/families.js";
import { capitalised, STATUS_WORDS } from "../state/format.js";
import { SPEEDS } from "../state/player.js";
import { isMixture } from "../state/settings.js";
import { fold } from "./fold.js";
import { judgingTools } from "./task-tools.js";

/** The English of each status, by its key in `words`. The keys are public: they stay, whatever the English becomes. */
const STATUSES = {
  start: "start",
  running: STATUS_WORDS.running,
  paused: "paused",
  next_e_step: "next: E-step",
  next_m_step: "next: M-step",
  converged: STATUS_WORDS.converged,
  collapsed: STATUS_WORDS.collapsed,
  out_of_steps: STATUS_WORDS.max_iter,
  degenerate: "degenerate",
};
const NEXT_KEYS = /** @type {const} */ ({ E: "next_e_step", M: "next_m_step" });
const END_KEYS = /** @type {const} */ ({ converged: "converged", collapsed: "collapsed", max_iter: "out_of_steps" });

const SPEED_CHOICES = SPEEDS.map((speed) => ({
  value: String(speed),
  label: speed === Infinity ? "fastest" : `${speed} a second`,
}));

/**
 * @param {Lab} lab
 * @param {{bare?: boolean, kind?: string}} look
 */
export function playButton({ player, words }, look) {
  const name = player.playing ? "pause" : "play";
  return button(words.say(name, capitalised(name)), () => player.toggle(), { icon: name, ...look });
}

/** @param {Lab} lab */
export function status(lab) {
  const { run, view, player } = lab;
  const state = run.problem || view.poster ? undefined : run.entry?.state;
  const flawed = state?.status === "converged" && state.degenerate.length;
  const idle = player.playing ? "running" : run.iteration ? "paused" : "start";
  // The line that says which half is next may be folded away, or left out.
  const going = view.halves && (lab.shows("full") || !lab.shows("halves")) ? NEXT_KEYS[view.next] : idle;
  const key = state && (flawed ? "degenerate" : state.status === "running" ? going : END_KEYS[state.status]);
  const words = key ? lab.words.say(key, STATUSES[key]) : "";
  return html`<span class="status" data-status=${flawed ? "collapsed" : (state?.status ?? "")}>${words}</span>`;
}

/** @param {Lab} lab */
export function counter({ run, view, words }) {
  const iteration = view.poster && !run.entry && view.goal < 1e5 ? view.goal : run.iteration;
  return html`<span class="counter">${words.say("iteration", "iteration")} <b>${String(iteration).padStart(3, "0")}</b></span>`;
}

/** @param {Lab} lab */
function halves({ doc, run, view, words, theme }) {
  const change = (/** @type {boolean} */ on) => view.set({ halves: on, next: "E" });
  const moved = !isMixture(doc.settings) ? "centres" : familyOf(doc.settings).elliptical ? "ellipses" : "components";
  const next = view.next === "E" ? "recolours the points" : `moves the ${moved}`;
  const coming = words.say(NEXT_KEYS[view.next], "") || html`Next: <b>${view.next}</b> ${next}`;
  return html`
    <div class="halves" lang=${words.lang(theme)}>
      ${toggle(words.say("halves", "E and M apart"), view.halves, change, words.help("Step takes the E-step and the M-step one at a time."))}
      <span class="next" ?data-idle=${!view.halves}>
        ${!view.halves ? words.say("whole_steps", "Each step is E, then M") : run.ended ? words.say("ended", "The run has ended") : coming}
      </span>
    </div>
  `;
}

/** @param {Lab} lab */
function pace(lab) {
  const { player } = lab;
  const change = (/** @type {string} */ to) => player.setSpeed(Number(to));
  return html`
    <div class="pace" lang="en">
      ${lab.shows("speed") ? select("Speed", SPEED_CHOICES, String(player.speed), change, "How many steps Play takes") : nothing}
      ${lab.shows("halves") ? halves(lab) : nothing}
    </div>
  `;
}

/** @param {Lab} lab */
export function playback(lab) {
  const { run, view, player, words } = lab;
  const from = lab.shows("replay") ? "this figure's own start" : "a new random start";
  const last = run.latest?.iteration ?? run.first;
  const atStart = run.iteration === run.first && !run.earlier.length && !(view.halves && view.next === "M");
  const step = () => (run.ended ? lab.announce("The run has ended. Restart, go back, or paint more.") : player.step());
  return html`
    <div class="transport" ?data-own-words=${words.json} role="group" aria-label=${words.say("run", "Run")} lang=${words.lang(lab.theme)}>
      <div class="buttons">
        ${button(words.say("restart", "Restart"), () => lab.restart(), { icon: "restart", help: words.help(`Begin again from ${from} (R)`) })}
        ${button(words.say("back", "Back"), () => player.back(), { icon: "back", off: atStart, help: words.help("One iteration back (,)") })}
        ${playButton(lab, { kind: "primary" })}
        ${button(words.say("step", "Step"), step, { icon: "step", kind: run.ended ? "spent" : "", help: words.help(run.ended ? "The run has ended" : "One iteration on (.)") })}
      </div>
      <div class="timeline">
        ${counter(lab)}
        <input type="range" aria-label=${words.say("iteration", "Iteration")} min=${run.first} max=${last} .value=${live(String(Math.min(view.goal, last)))}
          @input=${(/** @type {Event} */ event) => player.seek(inputOf(event).valueAsNumber)} />
        ${status(lab)} ${judgingTools(lab)}
      </div>
      ${lab.shows("full") ? fold("Pace", "pace", "pacing", pace(lab)) : lab.shows("speed", "halves") ? pace(lab) : nothing}
    </div>
  `;
}
