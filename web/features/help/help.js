/** The list of keys and gestures. */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { SHORTCUTS } from "../../kit/shortcuts.js";
import styles from "./help.css";

export default class Help {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  render() {
    const offered = SHORTCUTS.filter(({ needs }) => !needs || this.lab.shows(needs));
    return html`
      <p class="muted">
        Press and hold to paint. With the Move tool, drag a numbered mean to set a start, drag elsewhere to pan, and
        click to pick a point. With Shift held, any tool drags a mean. A line's number shifts it, and its
        square turns it. With two fingers, pinch to zoom and drag to pan.
      </p>
      <dl class="keys">
        ${offered.map(({ keys, does }) => html`<dt>${keys.map((key) => html`<kbd>${key}</kbd>`)}</dt><dd>${does}</dd>`)}
      </dl>
    `;
  }
}
