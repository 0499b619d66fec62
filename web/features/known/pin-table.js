/** The parameter table, with a pin beside each value. */
/** @import {Lab} from "../../shell/lab.js" */
import { html, nothing } from "lit-html";
import { parameters } from "../../kit/parameters.js";
import { nounOf } from "../../state/families.js";
import styles from "./pin-table.css";
import { canPin, isPinned, ownParameters, pin, pinIcon } from "./pins.js";

export default class PinTable {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  render() {
    return parameters(this.lab, undefined, (name, j) => this.#pin(name, j));
  }

  /**
   * @param {string} name
   * @param {number} j
   */
  #pin(name, j) {
    const { lab } = this;
    const { settings, data } = lab.doc;
    const isFree = name === "weights" ? !settings.fix_weights : ownParameters(settings).includes(name);
    const on = isPinned(settings, name, j);
    if (!isFree || !(on || canPin(lab))) return nothing;
    const label = `Pin the ${name === "weights" ? "weight" : nounOf(name, settings, data.d)} of component ${j + 1}`;
    const press = (/** @type {Event} */ event) => {
      // A click elsewhere on the table opens "Type a start".
      event.stopPropagation();
      pin(lab, [name], j, !on);
    };
    return html`<button type="button" class="pin" aria-label=${label} title=${label} aria-pressed=${on} @click=${press}>${pinIcon}</button>`;
  }
}
