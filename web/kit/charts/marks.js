/** A chart is a list of marks. The same list is shown as SVG and painted on a canvas. */
import { nothing, svg } from "lit-html";

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Area In pixels.
 * @typedef {{path: string, stroke?: string, fill?: string, width?: number, dash?: number[], clip?: Area, name?: string}} Shape
 * @typedef {{text: string, x: number, y: number, fill: string, size?: number, weight?: number, align?: "middle" | "end"}} Label
 * @typedef {Shape | Label} Mark A label's `y` is its baseline.
 */

/** @type {(x: number, y: number, radius: number) => string} */
export const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** The styles are attributes, so that the SVG needs no stylesheet. @param {Mark} mark */
export function asSvg(mark) {
  if ("text" in mark) {
    const { text, x, y, fill, size = 10, weight = 400, align = "start" } = mark;
    return svg`<text x=${x} y=${y} fill=${fill} font-size=${size} font-weight=${weight} text-anchor=${align}>${text}</text>`;
  }
  const { path, stroke = "none", fill = "none", width = 1, dash, clip, name = nothing } = mark;
  const shape = svg`<path d=${path} stroke=${stroke} fill=${fill} stroke-width=${width} stroke-linejoin="round"
    stroke-dasharray=${dash?.join(" ") ?? "none"} data-name=${name} />`;
  if (!clip) return shape;
  const [w, h] = [clip.right - clip.left, clip.bottom - clip.top];
  return svg`<svg x=${clip.left} y=${clip.top} width=${w} height=${h} viewBox="${clip.left} ${clip.top} ${w} ${h}">${shape}</svg>`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark} mark
 * @param {string} font The family.
 * @param {typeof Path2D} [Path] The kind of path that the context takes.
 */
export function paint(context, mark, font, Path = Path2D) {
  context.save();
  context.fillStyle = mark.fill ?? "transparent";
  if ("text" in mark) {
    context.font = `${mark.weight ?? 400} ${mark.size ?? 10}px ${font}`;
    context.textAlign = mark.align === "middle" ? "center" : (mark.align ?? "start");
    context.fillText(mark.text, mark.x, mark.y);
  } else {
    const { path, stroke = "transparent", width = 1, dash = [], clip } = mark;
    if (clip) context.clip(new Path(`M${clip.left} ${clip.top}H${clip.right}V${clip.bottom}H${clip.left}z`));
    Object.assign(context, { strokeStyle: stroke, lineWidth: width, lineCap: "butt", lineJoin: "round" });
    context.setLineDash(dash);
    context.fill(new Path(path));
    context.stroke(new Path(path));
  }
  context.restore();
}
