/** The iteration on show in sentences, with cures, the widths beside the likelihood, and Bayes' rule for one point. */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { Bayes } from "./bayes.js";
import { Charts } from "./charts.js";
import styles from "./explain.css";
import { Narration } from "./narration.js";
import { Cures } from "./remedies.js";

export default class Explain {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
    this.narration = new Narration(lab);
    this.cures = new Cures(lab);
    this.charts = new Charts(lab);
    this.bayes = new Bayes(lab);
  }

  hide() {
    this.narration.hide();
  }

  render() {
    const account = this.narration.ask();
    const bayes = this.bayes.render(account?.contested ?? null);
    if (this.lab.shows("explain-point")) return html`<div class="explain point-alone">${bayes}</div>`;
    return html`
      <div class="explain">
        <div class="account">${this.narration.render()} ${this.cures.render(account?.cures ?? [])}</div>
        ${this.charts.render()} ${bayes}
      </div>
    `;
  }

  drawn() {
    this.narration.light();
  }
}
