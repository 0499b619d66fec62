/** What stands above the settings while the rows are in order. */
/** @import {Lab} from "../../shell/lab.js" */
import { modelSwitch } from "./model-switch.js";
import styles from "./states.css";

export default class OrderPanel {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
  }

  render() {
    return modelSwitch(this.lab);
  }
}
