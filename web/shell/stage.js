/** The plot, and all that lies over it: messages, progress, the tally and the view's buttons. */
/** @import {Lab} from "./lab.js" */
import { html, nothing } from "lit-html";
import { icon } from "../kit/icons.js";
import { button, progress } from "../kit/widgets.js";
import { pictureOf } from "../plot/picture.js";
import { isGaussian } from "../state/families.js";
import { capitalised, percent, plural } from "../state/format.js";
import { counted } from "../state/numerals.js";
import { applies, choiceOf, refusesGaps } from "../state/settings.js";
import { callouts } from "./callouts.js";
import { tags } from "./in-force.js";
import { counter, playButton, status } from "./playback.js";

/** @param {Lab} lab */
function activity({ doc, run, runner, player, transport, words }) {
  const { stage, progress: share } = transport.state;
  const label = words.say("loading", transport.state.label);
  if (runner.awake && stage === "loading") return html`<div class="chip">${label} ${progress(label, share)}</div>`;
  if (run.searching !== null && (!run.entry || run.outdated)) {
    const cancel = () => (doc.canUndo && !run.outdated ? doc.undo() : doc.restart());
    return html`<div class="chip">Trying many starts ${progress("Search", run.searching)} ${button("Cancel", cancel, { kind: "quiet" })}</div>`;
  }
  if (runner.busy && !player.playing && run.entry && run.catchingUp) {
    return html`<div class="chip">Running ${button("Stop here", () => player.seek(run.iteration), { kind: "quiet" })}</div>`;
  }
  return nothing;
}

/** @param {Lab} lab */
function notices(lab) {
  const { notice, runner } = lab;
  const { stage, error } = lab.transport.state;
  const dismiss = () => lab.showNotice(null);
  const act = () => {
    dismiss();
    notice?.action?.run();
  };
  return html`
    ${
      runner.awake && stage === "failed"
        ? html`<div class="notice error" role="alert"><p>${error?.message}</p>${button("Retry", () => lab.transport.retry())}</div>`
        : nothing
    }
    ${
      notice
        ? html`
          <div class="notice ${notice.error ? "error" : ""}" role=${notice.error ? "alert" : nothing}>
            <p>${notice.message}</p>
            ${notice.action ? button(notice.action.label, act) : nothing}
            ${button("Dismiss", dismiss, { icon: "close", bare: true, kind: "quiet" })}
          </div>`
        : nothing
    }
  `;
}

/** @param {Lab} lab */
function driver(lab) {
  const { driver } = lab.doc;
  if (!driver) return nothing;
  return html`
    <div class="chip driver">
      <span>${driver.slow ? "Still waiting for" : "Driven by"} <button type="button" class="link" @click=${() => lab.showTab("code")}>your code</button></span>
      ${button("Use the library", () => driver.stop(), { kind: "quiet" })}
    </div>
  `;
}

/** @param {Lab} lab */
function tally({ player, words }) {
  if (!player.tallying) return nothing;
  const { runs, collapsed } = player.tally;
  const facts = { collapsed: counted(collapsed), runs: counted(runs), share: percent(collapsed / runs) };
  const english = html`<b>${collapsed}</b> of ${plural(runs, "run")} collapsed (${facts.share})`;
  const text = runs
    ? words.say("tally", "", facts) || english
    : words.say("counting", "Counting the runs that collapse");
  return html`<div class="chip tally">${text}</div>`;
}

/**
 * Says how to paint until the user has tried it, that a finger has to tap the plot first, and how to move a mean.
 * @param {Lab} lab
 */
function hint(lab) {
  const { doc, run, plot, transport, words } = lab;
  const { gestures, hoveredMean } = plot;
  if (hoveredMean !== undefined && gestures.tool !== "move") {
    return html`<div class="chip muted">${words.say("shift_to_move", `Shift and drag moves ${gestures.handles[hoveredMean].name}`)}</div>`;
  }
  const paints = gestures.tool === "brush";
  const invite = paints && !doc.canUndo && !run.iteration && (lab.standalone || transport.state.stage !== "loading");
  const tapFirst = plot.awaitsTap || (invite && !plot.engaged && matchMedia("(pointer: coarse)").matches);
  if (tapFirst)
    return html`<div class="chip muted">${paints ? words.say("tap_to_paint", "Tap, then hold to paint") : words.say("tap_to_drag", "Tap the plot first, then drag")}</div>`;
  return invite && !run.problem
    ? html`<div class="chip invitation">${icon("brush")} ${words.say("hold_to_paint", "Press and hold to paint")}</div>`
    : nothing;
}

/** @param {Lab} lab Says how to add points, if that can be done here, and offers the brush if another tool is on. */
function paintingAdvice({ doc, view, plot }) {
  const { mayPaint, paintable, tool } = plot.gestures;
  if (!mayPaint || !paintable) return nothing;
  const wheel = matchMedia("(hover: hover)").matches ? " The wheel sets its noise." : "";
  if (tool === "brush" && doc.data.order) return `Press and drag to the right to draw a series.${wheel}`;
  if (tool === "brush") return doc.data.n ? "Press and hold to paint more." : "Press and hold here to paint some.";
  const takeBrush = () => {
    view.set({ tool: "brush" });
    plot.canvas.focus({ preventScroll: true });
  };
  return button("Paint with the brush", takeBrush, { icon: "brush" });
}

/**
 * Why there is no run. Points that another family refuses are one press away from Gaussians.
 * @param {Lab} lab
 */
function problem(lab) {
  const { doc, run } = lab;
  if (refusesGaps(doc.data, doc.settings)) {
    // The smallest change that keeps the rows.
    const tries = [{}, { algorithm: "em" }, { family: undefined }, { algorithm: "em", family: undefined }];
    const changes = tries.find((it) => applies("missing", { ...doc.settings, ...it, missing: "keep" }));
    const { label } = choiceOf("family", { ...doc.settings, ...changes });
    const keep = () => doc.configure({ ...changes, missing: "keep" });
    const words = isGaussian({ ...doc.settings, ...changes })
      ? "Keep them, with Gaussians"
      : `Keep them, with ${label}`;
    const drop = () => doc.configure({ missing: "drop" });
    return html`<p class="problem">${run.problem}${button("Fit without them", drop)}${button(words, keep)}</p>`;
  }
  if (!run.error) return html`<p class="problem">${run.problem} ${paintingAdvice(lab)}</p>`;
  const refused = !isGaussian(doc.settings);
  const back = () => doc.configure({ family: undefined });
  if (!refused) return html`<p class="problem">${run.problem}</p>`;
  const reason = capitalised(run.problem.replace(/^points, /, ""));
  return html`<p class="problem"><b>${choiceOf("family", doc.settings).label} cannot fit these points.</b> ${reason}${button(doc.data.levels ? "Use Gaussians for the numbers" : "Use Gaussians", back)}</p>`;
}

/** @param {Lab} lab */
export function viewButtons({ doc, view, plot, words }) {
  const quiet = { bare: true, kind: "quiet" };
  return html`
    <div class="view-buttons" role="group" aria-label="View" ?data-bars=${doc.data.d === 1}>
      ${button(words.say("zoom_in", "Zoom in"), () => plot.gestures.zoom(1.4), { icon: "plus", ...quiet })}
      ${button(words.say("zoom_out", "Zoom out"), () => plot.gestures.zoom(1 / 1.4), { icon: "minus", ...quiet })}
      ${button(words.say("fit_to_data", "Fit to data"), () => view.fitToData(), { icon: "fit", ...quiet })}
    </div>
  `;
}

/**
 * @param {Lab} lab
 * @param {unknown} known The Label tool's controls.
 * @param {unknown} own What there is to say of the code of the user's own family. It explains its own problems.
 */
export function stage(lab, known, own) {
  const { run, plot } = lab;
  const lang = lab.words.lang(lab.theme);
  const keys = `Arrow keys move the cursor. ${plot.gestures.paintable ? "Hold Enter to paint. " : ""}M takes a mean, for the arrows to move.`;
  // The whole lab has these buttons among its tools.
  const zoomable = !lab.shows("full") && (lab.shows("display") || plot.engaged) && plot.gestures.showsPoints;
  return html`
    <div class="stage" ?data-engaged=${plot.engaged}>
      ${plot.element} ${zoomable ? viewButtons(lab) : nothing} <div class="callouts" lang=${lang}>${callouts(lab)}</div>
      ${run.problem && !plot.gestures.pressed && !lab.fetching && !lab.transport.own?.explains(lab.doc.settings) ? problem(lab) : nothing}
      <div class="corner top" lang=${lang}>${tags(lab)} ${driver(lab)} ${tally(lab)} ${activity(lab)} ${hint(lab)}</div>
      ${
        lab.shows("transport")
          ? nothing
          : html`<div class="corner bottom chip" lang=${lang}>${status(lab)} ${counter(lab)} ${playButton(lab, { bare: true, kind: "quiet" })}</div>`
      }
      ${known} ${own} <div class="notices">${notices(lab)}</div>
      <span id="plot-keys" hidden>
        ${plot.gestures.drawing.about ?? plot.gestures.drawing.keys ?? keys} Question mark lists all keys.
        ${lab.player.playing ? nothing : plot.gestures.drawing.describe?.(pictureOf(lab))}
      </span>
    </div>
  `;
}
