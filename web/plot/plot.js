/** The live plot: a canvas that follows the document, with the brush's outline on top. */
/** @import {FigureState} from "../state/figure.js" */
/** @import {Player} from "../state/player.js" */
/** @import {Picture} from "./picture.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Theme} from "./theme.js" */
import { BRUSH_REACH, tailRadius } from "../state/brush.js";
import { drawGaps, drawingOf, drawKnown, drawNames, handlesOf, projectionOf } from "./families/index.js";
import { Gestures } from "./gestures.js";
import { Painter, sameItems } from "./painter.js";
import { stroke, traceCircle, traceEllipse } from "./pen.js";
import { pictureOf } from "./picture.js";
import { css } from "./theme.js";
import { densityTween, Tween } from "./tween.js";

const TWEEN_MS = 320;
const MOUSE_REACH = 16;

export class Plot {
  /** In CSS pixels. */
  size = { width: 0, height: 0 };
  /** CSS pixels in one of the plot's own, which are the unit of everything that is drawn or pointed at. */
  scale = 1;
  /** By how much a transform enlarges the whole figure. The canvas takes as many more pixels, to stay sharp. */
  magnification = 1;
  /** Whether wheel and touch belong to the plot. Until then they scroll the page. */
  engaged = false;
  /** Whether a finger has touched the plot while touches still go to the page. */
  awaitsTap = false;
  /** @type {Tween<NonNullable<Picture["parameters"]>>} */
  #tween = new Tween();
  /** @type {Tween<NonNullable<Picture["expected"]>>} */
  #gapTween = new Tween();
  #densityTween = densityTween();
  #lineage = 0;
  /** @type {unknown[]} What the canvas shows now. */
  #drawn = [];

  /**
   * @param {FigureState} figure
   * @param {Player} player
   * @param {() => void} refresh Asks for `draw` to be called in the next frame.
   * @param {() => void} animate The same, when nothing outside the canvas has changed.
   */
  constructor(figure, player, refresh, animate) {
    this.figure = figure;
    this.player = player;
    this.refresh = refresh;
    this.animate = animate;
    this.gestures = new Gestures(figure, player, () => this.projection);
    this.canvas = Object.assign(document.createElement("canvas"), { tabIndex: 0, role: "application" });
    this.canvas.setAttribute("aria-roledescription", "plot");
    this.canvas.setAttribute("aria-describedby", "plot-keys");
    this.element = Object.assign(document.createElement("div"), { className: "plot" });
    this.element.setAttribute("part", "plot");
    this.element.append(this.canvas);
    this.painter = new Painter(this.canvas);
  }

  get width() {
    return this.size.width / this.scale;
  }

  get height() {
    return this.size.height / this.scale;
  }

  get projection() {
    return projectionOf(pictureOf(this.figure), this.width, this.height);
  }

  /**
   * The handle whose mark or number is nearest a position, if one is within reach.
   * @param {number[]} position
   */
  meanNear([x, y], reach = MOUSE_REACH) {
    const near = this.gestures.handles.map(({ centre, badge = centre, opacity, fixed }, index) => ({
      index,
      centre,
      distance:
        opacity === 0 || fixed
          ? Infinity
          : Math.min(...[centre, badge].map((spot) => Math.hypot(spot[0] - x, spot[1] - y))),
    }));
    return near.filter(({ distance }) => distance <= reach).sort((a, b) => a.distance - b.distance)[0] ?? null;
  }

  /** The index of the handle under the cursor, while nothing is pressed. */
  get hoveredMean() {
    const { cursor, pressed } = this.gestures;
    return cursor && !pressed ? this.meanNear(cursor)?.index : undefined;
  }

  /** Gives the pixels' memory back, for a figure that has left the page. */
  release() {
    Object.assign(this.canvas, { width: 0, height: 0 });
    this.painter = new Painter(this.canvas);
    this.#drawn = [];
  }

  /**
   * @param {Theme} theme
   * @param {boolean} reducedMotion Whether motion is to be reduced.
   */
  draw(theme, reducedMotion) {
    this.scale = theme.scale;
    const { player, gestures, width, height } = this;
    const { run, view } = this.figure;
    if (!width || !height) return;
    const picture = pictureOf(this.figure);
    // On the way to a distant iteration a glide would never end, and its frames would slow Python down.
    const jump = reducedMotion || run.catchingUp || gestures.mean !== null || picture.data.lineage !== this.#lineage;
    const duration = jump ? 0 : Math.min(TWEEN_MS, player.playing ? 1400 / player.speed : Infinity);
    this.#lineage = picture.data.lineage;
    picture.parameters = this.#tween.toward(picture.parameters, duration);
    picture.expected = this.#gapTween.toward(picture.expected ?? null, duration);
    picture.densities = this.#densityTween.toward(picture.densities ?? null, duration);
    if (this.#tween.moving || this.#gapTween.moving || this.#densityTween.moving) this.animate();

    const ratio = Math.max(this.magnification, Math.min(2, devicePixelRatio * this.magnification)) * this.scale;
    const { trail, ...shown } = picture;
    const key = [
      ...Object.values(shown),
      drawingOf(picture),
      drawGaps,
      drawNames,
      drawKnown,
      gestures.labeller?.label,
      theme,
      width,
      height,
      ratio,
      gestures.cursor,
      gestures.mean,
      gestures.tool,
      view.brush,
    ];
    if (sameItems(key, this.#drawn)) return;
    this.#drawn = key;
    const at = this.painter.draw(picture, theme, { width, height, ratio });
    this.#drawCursor(at, picture, theme);
    if (String(at.box) !== String(view.viewport?.box) || at.width !== view.viewport?.width) {
      view.set({ viewport: { box: at.box, width: at.width, height: at.height } });
    }
  }

  /**
   * @param {Projection} at
   * @param {Picture} picture
   * @param {Theme} theme
   */
  #drawCursor(at, picture, theme) {
    const { gestures } = this;
    const { context } = this.painter;
    const { cursor } = gestures;
    const held = gestures.mean ?? (gestures.takesMeans ? this.hoveredMean : undefined);
    const handle = held === undefined ? undefined : handlesOf(at, picture)[held];
    const badge = handle?.badge ?? handle?.centre;
    this.canvas.style.cursor = badge ? "grab" : gestures.tool === "move" ? "default" : "crosshair";
    context.save();
    if (badge) {
      traceCircle(context, badge, 14);
      stroke(context, css(theme.accent), 2);
    } else if (cursor && gestures.showsPoints) {
      const color = css(gestures.tool === "erase" ? theme.danger : theme.accent);
      if (gestures.tool === "label") gestures.labeller?.drawCursor(context, cursor, theme);
      else if (gestures.steering && gestures.tool !== "move") gestures.steering.drawCursor(context, gestures, theme);
      else if (gestures.tool !== "move") {
        const dof = gestures.tool === "brush" ? this.figure.view.brush.dof : undefined;
        traceEllipse(context, cursor, at.ellipse(gestures.covariance, [0, 1]), tailRadius(BRUSH_REACH, dof));
        context.fillStyle = css(gestures.tool === "erase" ? theme.danger : theme.accent, 0.06);
        context.fill();
        stroke(context, color, 1.5, [5, 4]);
      }
      if (this.canvas.matches(":focus-visible")) {
        context.fillStyle = color;
        context.fillRect(cursor[0] - 6, cursor[1] - 1, 12, 2);
        context.fillRect(cursor[0] - 1, cursor[1] - 6, 2, 12);
      }
    }
    context.restore();
  }
}
