/** The three assumptions that turn EM into k-means, as switches. */
/** @import {Lab} from "./lab.js" */
import { html } from "lit-html";
import { spansOf } from "../kit/parameter-text.js";
import { toggle } from "../kit/widgets.js";
import { isMixture, traitsOf } from "../state/settings.js";

/** The shared deviation as a share of the data's range. Much wider, and soft EM would merge all the means. */
const SHARED_SPREAD = 0.1;

/** @param {Lab} lab */
export function assumptions(lab) {
  const { doc, run } = lab;
  const { settings } = doc;
  const now = {
    hard: !traitsOf(settings).soft,
    equal: !isMixture(settings) || !!settings.fix_weights,
    round: !isMixture(settings) || !!settings.fix_covariances,
  };
  /** @type {(name: keyof typeof now) => (on: boolean) => void} */
  const flip = (name) => (on) => {
    const wanted = { ...now, [name]: on };
    const { hard, equal, round } = wanted;
    // A start of means alone gets equal weights and one round shape, which are then what is held.
    const means = run.start?.means;
    doc.startFrom(means ? { means } : null, {
      settings: {
        algorithm: hard ? "hard-em" : "em",
        family: undefined,
        noise: undefined,
        fix_weights: equal,
        fix_covariances: round,
        start: ["kmeans", "auto"].includes(settings.start) ? "kmeans++" : settings.start,
        start_spread: +(SHARED_SPREAD * Math.max(...spansOf(doc.data))).toPrecision(2),
      },
    });
    lab.showRun();
  };
  const count = Object.values(now).filter(Boolean).length;
  const verdicts = [
    "With none of them, this is EM.",
    "One of three.",
    "Two of three.",
    "With all three, this is k-means.",
  ];
  return html`
    <div class="settings assumptions" role="group" aria-label="The assumptions of k-means">
      <div class="fields">
        ${toggle("Equal weights", now.equal, flip("equal"), "Every cluster is taken to be as crowded as the others.")}
        ${toggle("One round shape", now.round, flip("round"), "Every cluster is taken to be a circle of the same size.")}
        ${toggle("Hard assignment", now.hard, flip("hard"), "Every point goes wholly to one cluster.")}
      </div>
      <p class="muted">${verdicts[count]}</p>
    </div>
  `;
}
