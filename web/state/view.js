/** How a figure is shown: which iteration, which part of the plane, and with which tool and overlays. */
/** @import {FigureState} from "./figure.js" */
/** @import {Box, Brush, Colouring, Settings, Start, Tool, Viewport} from "./types.js" */
import { boxAround, skewedBox, UNIT_SQUARE } from "./box.js";
import { DEFAULT_BRUSH } from "./brush.js";
import { pairFor } from "./families.js";

export class View {
  /** The iteration to show. It is past the end of the history until Python has computed that far. */
  goal = 0;
  /** @type {Start | null} Parameters to draw until Python has reached the goal. */
  poster = null;
  /** @type {[number, number]} The columns on the plot's axes. */
  pair = [0, 1];
  /** @type {Box} The part of the plane that must be visible. */
  box = UNIT_SQUARE;
  /** @type {import("./types.js").Axes} */
  axes = "columns";
  /** @type {import("../plot/plane.js").Plane | null} Those axes, once Python has found them. They replace `pair` on the plot. */
  plane = null;
  /** @type {Box} As `box`, on the plane. */
  planeBox = UNIT_SQUARE;
  /** @type {Viewport | null} */
  viewport = null;
  /** @type {Brush} */
  brush = DEFAULT_BRUSH;
  /** @type {Tool} */
  tool = "brush";
  /** @type {Colouring} */
  colouring = "fit";
  showField = true;
  showTruth = false;
  /** Whether Step takes the E-step and the M-step one at a time. */
  halves = false;
  /** @type {"E" | "M"} */
  next = "E";
  /** @type {number | null} The row that the user picked. */
  picked = null;
  /** The tab that is open. "" is the first. */
  tab = "";
  /** The page that is open, in a tab that has several. "" is the first. */
  page = "";
  /** Steps a second, while it plays. */
  speed = 5;
  /** @type {number[]} Rows that a panel points out. */
  highlighted = [];
  /** @type {import("./types.js").Sweep | null} A panel sets it, and it goes when the run begins again. */
  sweep = null;
  #figure;

  /** @param {FigureState} figure */
  constructor(figure) {
    this.#figure = figure;
  }

  /** The field is in the colours of the fit, so it goes when they do. */
  get showsField() {
    return this.showField && this.colouring === "fit";
  }

  /** What a scene keeps of how it is shown, beside the iteration, the view's box and the brush. */
  get staging() {
    const { halves, next, colouring, showField, showTruth, axes, tool, speed, picked, tab, page } = this;
    return { halves, next, colouring, showField, showTruth, axes, tool, speed, picked, tab, page };
  }

  /** @param {Partial<Pick<View, "box" | "viewport" | "brush" | "highlighted" | "sweep"> & View["staging"]>} options */
  set(options) {
    this.#change(options);
  }

  /**
   * @param {number} iteration
   * @param {"E" | "M"} [next]
   * @param {Start | null} [poster] The parameters of an iteration that is yet to be computed, if they are known.
   */
  seek(iteration, next = "E", poster = null) {
    this.#change({ goal: Math.max(this.#figure.run.first, iteration), next, poster });
  }

  /** @param {[number, number]} pair */
  showPair(pair) {
    this.#change({ pair, box: boxAround(this.#figure.doc.data, pair) });
  }

  /** @param {Settings} before Shows the columns and the range that suit a new family. A range that was chosen stays. */
  suitFamily(before) {
    const { data, settings } = this.#figure.doc;
    const pair = pairFor(settings, data, this.pair);
    const [old, next] = [before, settings].map((it) => skewedBox(data, it) ?? boxAround(data, pair));
    if (pair !== this.pair || String(old) === String(this.box)) this.#change({ pair, box: next });
  }

  /** @param {View["plane"]} plane */
  showPlane(plane) {
    if (plane !== this.plane) this.#change({ plane, planeBox: plane?.home ?? UNIT_SQUARE });
  }

  /** @param {(box: Box) => Box} move Pans or zooms what is on show: the pair, or the plane. */
  moveBox(move) {
    this.#change(this.plane ? { planeBox: move(this.planeBox) } : { box: move(this.box) });
  }

  fitToData() {
    this.moveBox(() => this.plane?.home ?? boxAround(this.#figure.doc.data, this.pair));
  }

  /**
   * For a run that begins again, or whose points were edited.
   * @param {number} goal
   * @param {Start | null} poster
   * @param {boolean} rowsMoved Whether row numbers now mean other points.
   */
  resetRun(goal, poster, rowsMoved) {
    Object.assign(this, {
      goal,
      poster,
      next: "E",
      highlighted: [],
      sweep: null,
      picked: rowsMoved ? null : this.picked,
    });
  }

  /** @param {Pick<View, "box" | "pair" | "brush" | "tool" | "colouring">} options For another scene. */
  resetScene(options) {
    Object.assign(this, options, { showTruth: false, axes: "columns", plane: null });
  }

  /** @param {Partial<View>} changes */
  #change(changes) {
    Object.assign(this, changes);
    this.#figure.notify();
  }
}
