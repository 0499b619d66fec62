/** Drawing and erasing a series. */
/** @import {Box, Data, Settings} from "../../state/types.js" */
/** @import {Gestures} from "../gestures.js" */
/** @import {Theme} from "../theme.js" */
/** @import {TimePlot} from "./layout.js" */
import { panned } from "../../state/box.js";
import { BRUSH_REACH } from "../../state/brush.js";
import { familyOf } from "../../state/families.js";
import { withoutSteps, withSteps } from "../../state/series-edits.js";
import { applies, inEffect } from "../../state/settings.js";
import { stroke } from "../pen.js";
import { css } from "../theme.js";

/** A pen that has rested so long at the end of the series goes on by itself, at this speed. */
const REST_MS = 300;
const PIXELS_PER_SECOND = 70;
/** A stroke that begins within so many pixels of the end joins it. */
const JOINS = 14;
const LONGEST_FRAME_MS = 250;

/** @type {(gestures: Gestures, at: TimePlot) => number} The deviation of the noise, in the data's units. */
const noiseOf = ({ view }, at) => view.brush.size * (at.box[3] - at.box[2]);

/** @type {(gestures: Gestures, at: TimePlot) => number} In pixels, to each side. */
const eraserReach = ({ view }, at) => Math.max(3, view.brush.size * at.height);

/** @param {number} [dof] Draws from a standard normal or, by the polar method, from a Student-t. */
function standardDraw(dof) {
  const chance = 1 - Math.random();
  const square = dof ? dof * (chance ** (-2 / dof) - 1) : -2 * Math.log(chance);
  return Math.sqrt(square) * Math.cos(2 * Math.PI * Math.random());
}

/** @type {(value: number, doc: {data: Data, settings: Settings}, digits: number) => number} The nearest value that the family can give. */
function allowed(value, { data, settings }, digits) {
  const { discrete, support } = familyOf(settings);
  if (discrete) {
    const trials = applies("trials", settings) ? inEffect("trials", settings) : Infinity;
    const most = data.levels?.[0] ? data.levels[0].length - 1 : trials;
    return Math.max(0, Math.min(most, Math.round(value)));
  }
  const rounded = +value.toFixed(digits);
  return support === "real" ? rounded : Math.max(10 ** -digits, Math.abs(rounded));
}

/** One press of the brush. It writes each step that it passes once, however often it goes back. */
export class Pen {
  /** @type {number[] | null} The first and last row that it has written. */
  #written = null;
  #x = 0;
  #level = 0;
  #movedAt = performance.now();
  #time = performance.now();
  #rowsDue = 0;

  /** @param {Gestures} gestures */
  constructor(gestures) {
    this.gestures = gestures;
  }

  /**
   * Called in every frame of the press.
   * @param {TimePlot} at
   * @param {number[]} cursor
   */
  apply(at, [x, y]) {
    const { doc, view } = this.gestures;
    const { n } = doc.data;
    const level = at.invert(x, Math.max(at.top, Math.min(at.bottom, y)))[1];
    let row = Math.max(0, at.rowAt(Math.max(at.left, Math.min(at.right, x))));
    if (!n && row) {
      // An empty series begins under the pen.
      view.moveBox((box) => panned(box, -row, 0));
      row = 0;
    }
    if (!this.#written) {
      const first = row > n && (row - n) * at.scaleX < JOINS ? n : row;
      this.#written = [first, first - 1];
      this.#level = level;
    }
    const [first, last] = this.#written;
    const end = Math.max(row, last + this.#rowsByItself(x, n > 0 && last >= n - 1, at));
    const noise = noiseOf(this.gestures, at);
    // Four digits of the plot's height are finer than any screen, and keep links short.
    const digits = Math.min(100, Math.max(0, 4 - Math.round(Math.log10(at.box[3] - at.box[2]))));
    const steps = new Map();
    /** @type {(from: number, count: number, direction: number) => void} */
    const write = (from, count, direction) => {
      for (let i = 1; i <= count; i++) {
        const mean = this.#level + ((level - this.#level) * i) / count;
        steps.set(from + direction * i, allowed(mean + noise * standardDraw(view.brush.dof), doc, digits));
      }
    };
    write(last, end - last, 1);
    write(first, first - row, -1);
    this.#written = [Math.min(first, row), end];
    this.#level = level;
    doc.edit(withSteps(doc.data, steps), this);
    const beyond = end + 1.5 - view.box[1];
    if (steps.size && beyond > 0) view.moveBox((/** @type {Box} */ box) => panned(box, beyond, 0));
  }

  /** @type {(x: number, isAtEnd: boolean, at: TimePlot) => number} */
  #rowsByItself(x, isAtEnd, at) {
    const now = performance.now();
    const passed = Math.min(LONGEST_FRAME_MS, now - this.#time);
    this.#time = now;
    // A hand that moves up or down also wavers to the side.
    if (Math.abs(x - this.#x) > 4) {
      this.#x = x;
      this.#movedAt = now;
    }
    if (isAtEnd && now - this.#movedAt > REST_MS) this.#rowsDue += (passed * PIXELS_PER_SECOND) / 1000 / at.scaleX;
    const rows = Math.floor(this.#rowsDue);
    this.#rowsDue -= rows;
    return rows;
  }
}

/** One press of the eraser, which takes whole steps. */
export class Eraser {
  /** @type {number | undefined} */
  #x;

  /** @param {Gestures} gestures */
  constructor(gestures) {
    this.gestures = gestures;
  }

  /** @type {Pen["apply"]} */
  apply(at, [x]) {
    const { doc } = this.gestures;
    const reach = eraserReach(this.gestures, at);
    const from = Math.max(at.left, Math.min(x, this.#x ?? x) - reach);
    const to = Math.min(at.right, Math.max(x, this.#x ?? x) + reach);
    this.#x = x;
    if (from < to) doc.edit(withoutSteps(doc.data, at.rowAt(from), at.rowAt(to)), this);
  }
}

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, gestures: Gestures, theme: Theme) => void} */
export function drawNib(context, at, gestures, theme) {
  const [x, y] = gestures.cursor ?? [0, 0];
  const erases = gestures.tool === "erase";
  const color = erases ? theme.danger : theme.accent;
  const wide = erases ? eraserReach(gestures, at) : 9;
  const tall = BRUSH_REACH * noiseOf(gestures, at) * at.scaleY;
  context.beginPath();
  if (erases) context.rect(x - wide, at.top, 2 * wide, at.ribbon.top - at.top - 8);
  else context.roundRect(x - wide, y - tall, 2 * wide, 2 * tall, Math.min(wide, tall));
  context.fillStyle = css(color, 0.07);
  context.fill();
  stroke(context, css(color), 1.5, [5, 4]);
}
