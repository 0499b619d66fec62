/** A chart in a template: `${chart({...})}`. It fills its parent, whose height is for the panel's styles to set. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Layout, Lines} from "./layout.js" */
/** @import {Mark} from "./marks.js" */
import { html, render } from "lit-html";
import { Directive, directive } from "lit-html/directive.js";
import { guard } from "lit-html/directives/guard.js";
import { sameItems } from "../../plot/painter.js";
import { css } from "../../plot/theme.js";
import { layOut } from "./layout.js";
import { asSvg } from "./marks.js";

/**
 * @typedef {{x: number, pixelY: number, layout: Layout}} Spot Where a pointer is. `x` is the nearest that the chart has.
 *
 * @typedef {object} Props
 * @property {Theme} theme
 * @property {unknown[]} key All that the lines depend on. They are made again only when it changes.
 * @property {() => Lines} lines
 * @property {number} [marked] Where to put an upright line.
 * @property {(layout: Layout) => Mark[]} [overlay] Further marks, drawn on top.
 * @property {(spot: Spot) => void} [click]
 * @property {(spot: Spot | null) => void} [hover]
 */

class Chart extends Directive {
  #element = Object.assign(document.createElement("div"), { className: "line-chart" });
  /** @type {Props | null} */
  #props = null;
  #size = { width: 0, height: 0 };
  /** @type {{key: unknown[], x: number[], layout: Layout} | null} */
  #made = null;

  /** @param {Props} props */
  render(props) {
    if (!this.#props) this.#listen();
    this.#props = props;
    this.#draw();
    return this.#element;
  }

  #listen() {
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = contentRect;
      this.#draw();
    }).observe(this.#element);
    /** @type {(handler: "click" | "hover") => (event: MouseEvent) => void} */
    const report = (handler) => (event) => {
      if (!this.#made?.x.length) return;
      const { x, layout } = this.#made;
      const [pixelX, pixelY] = [event.offsetX, event.offsetY].map((offset) => offset / (this.#props?.theme.scale ?? 1));
      const at = Math.round(layout.toX.invert(pixelX));
      this.#props?.[handler]?.({ x: Math.max(x[0], Math.min(x[x.length - 1], at)), pixelY, layout });
    };
    this.#element.onclick = report("click");
    this.#element.onpointermove = (event) => event.pointerType === "touch" || report("hover")(event);
    this.#element.onpointerleave = () => this.#props?.hover?.(null);
  }

  #draw() {
    if (!this.#props || !this.#size.width || !this.#size.height) return;
    const { theme, lines, marked, overlay } = this.#props;
    const key = [...this.#props.key, theme, this.#size];
    const [width, height] = [this.#size.width / theme.scale, this.#size.height / theme.scale];
    if (!this.#made || !sameItems(key, this.#made.key)) {
      const made = lines();
      this.#made = { key, x: made.x, layout: layOut(made, { width, height }, theme) };
    }
    const { x, layout } = this.#made;
    const marks = overlay?.(layout) ?? [];
    if (marked !== undefined) {
      const path = `M${Math.round(layout.toX(marked)) + 0.5} ${layout.top}V${layout.bottom}`;
      marks.push({ path, stroke: css(theme.muted), dash: [3, 2] });
    }
    const picture = html`<svg aria-hidden="true" viewBox="0 0 ${width} ${height}">${guard([layout], () => layout.marks.map(asSvg))}${marks.map(asSvg)}</svg>`;
    render(x.length ? picture : null, this.#element);
  }
}

export const chart = directive(Chart);
