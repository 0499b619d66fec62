/** The Label tool on the plot. A press labels the nearest point, and a drag labels all that it passes over. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { stroke, traceCircle } from "../../plot/pen.js";
import { pictureOf } from "../../plot/picture.js";
import { css } from "../../plot/theme.js";
import { plural } from "../../state/format.js";
import { labelled, NONE } from "./labels.js";

/** These three are in the plot's pixels. */
const RADIUS = 16;
const CLICK_REACH = 28;
const CLICK_SLACK = 5;

export class LabelBrush {
  #chosen = 0;
  /** @type {{gesture: unknown, from: number[], moved: boolean, before: Int32Array | null, resumes: boolean} | null} */
  #press = null;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
  }

  /** The component that points are given to, or NONE. */
  get label() {
    return Math.min(this.#chosen, this.lab.doc.settings.k - 1);
  }

  /** @param {number} label */
  choose(label) {
    this.#chosen = label;
    this.lab.refresh();
  }

  /**
   * Called in every frame of a press.
   * @param {number[]} cursor
   * @param {unknown} gesture The same for the whole press, which is undone as one.
   */
  apply(cursor, gesture) {
    const { doc, run } = this.lab;
    const press = this.#press;
    if (!press || press.gesture !== gesture) {
      this.#press = { gesture, from: cursor, moved: false, before: doc.data.known, resumes: run.ended };
      doc.edit(labelled(doc.data, this.#nearest(cursor), this.label), gesture);
      return;
    }
    if (Math.hypot(cursor[0] - press.from[0], cursor[1] - press.from[1]) <= (press.moved ? 0 : CLICK_SLACK)) return;
    const rows = this.#distances(press.from, cursor, RADIUS).map(([row]) => row);
    Object.assign(press, { from: cursor, moved: true });
    doc.edit(labelled(doc.data, rows, this.label), gesture);
  }

  /** Says what the press has done. A run that had ended goes on, since it has something new to fit. */
  release() {
    const { lab, label } = this;
    const press = this.#press;
    this.#press = null;
    if (!press) return;
    const { known, n } = lab.doc.data;
    let count = 0;
    for (let row = 0; row < n; row++) if ((known?.[row] ?? NONE) !== (press.before?.[row] ?? NONE)) count++;
    const done = label === NONE ? "no longer labelled" : `labelled as ${label + 1}`;
    lab.announce(count ? `${plural(count, "point")} ${done}.` : "No label changed.");
    if (count && press.resumes) lab.showRun();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} cursor
   * @param {Theme} theme
   */
  drawCursor(context, cursor, theme) {
    const color = this.label === NONE ? theme.danger : theme.colors[this.label];
    traceCircle(context, cursor, RADIUS);
    context.fillStyle = css(color, 0.15);
    context.fill();
    stroke(context, css(color), 2, this.label === NONE ? [5, 4] : []);
  }

  /** @param {number[]} cursor To take a label away, only the points that have one are looked at. */
  #nearest(cursor) {
    const { known } = this.lab.doc.data;
    const near = this.#distances(cursor, cursor, CLICK_REACH).filter(
      ([row]) => this.label !== NONE || (known?.[row] ?? NONE) !== NONE,
    );
    return near.length ? [near.reduce((best, it) => (it[1] < best[1] ? it : best))[0]] : [];
  }

  /**
   * Lists the rows within reach of a stretch of the cursor's path, each with its distance.
   * @param {number[]} from
   * @param {number[]} to
   * @param {number} reach
   */
  #distances([x0, y0], [x1, y1], reach) {
    const at = this.lab.plot.projection;
    const { data, expected } = pictureOf(this.lab);
    const { values, n, d } = data;
    const [first, second] = d === 1 ? [0, 0] : at.pair;
    const [dx, dy] = [x1 - x0, y1 - y0];
    /** @type {[number, number][]} */
    const near = [];
    /** @type {(row: number, across: number, down: number) => void} The row's place is in pixels. */
    const measureAt = (row, across, down) => {
      const x = across - x0;
      // Under a histogram, any height will do.
      const y = at.histogram ? 0 : down - y0;
      const rise = at.histogram ? 0 : dy;
      const along = Math.max(0, Math.min(1, (x * dx + y * rise) / (dx * dx + rise * rise || 1)));
      const square = (x - along * dx) ** 2 + (y - along * rise) ** 2;
      if (square <= reach * reach) near.push([row, Math.sqrt(square)]);
    };
    const { gestures } = this.lab.plot;
    if (gestures.steering) {
      gestures.steering.placesOf(gestures, [x1, y1], measureAt);
      return near;
    }
    /** @type {(row: number, across: number, up: number) => void} */
    const measure = (row, across, up) => measureAt(row, at.x(across), at.y(up));
    for (let row = 0; row < n; row++) measure(row, values[row * d + first], values[row * d + second]);
    // A row with a gap is drawn where the fit expects it.
    expected?.means.forEach((mean, i) => {
      measure(expected.rows[i], mean[first], mean[second]);
    });
    return near;
  }
}
