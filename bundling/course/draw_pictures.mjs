/** Draws examples' thumbnails as SVG, with the plot's own code. Its arguments are the folder to write to, and a plan. */

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import thumbnails from "../../web/generated/thumbnails.json" with { type: "json" };
import { componentColor, css, MOST_COLORS, mix } from "../../web/plot/theme.js";
import { thumbnailPicture } from "../../web/plot/thumbnail.js";
import { SvgContext } from "../../web/plot/vector/context.js";
import { writePlot } from "../../web/plot/vector/plot.js";
import { PRESETS } from "../../web/state/presets.js";

const folder = process.argv[2];
const { examples, size } = JSON.parse(process.argv[3]);
const styles = readFileSync("web/kit/styles/base.css", "utf8");

const rgbOf = (hex) => hex.match(hex.length > 4 ? /\w\w/g : /\w/g).map((it) => Number.parseInt(it.padEnd(2, it), 16));

/** The sheet sets each colour twice: for the light theme, and then for the dark. */
function themeOf(dark) {
  const read = (name) => rgbOf([...styles.matchAll(RegExp(`--${name}: [^;#]*(#\\w+)`, "g"))][Number(dark)][1]);
  const [paper, ink, accent, danger] = ["paper", "ink", "accent", "danger"].map(read);
  const colors = Array.from({ length: MOST_COLORS }, (_, j) => rgbOf(componentColor(j, dark)));
  const muted = mix(paper, ink, 0.72);
  return { dark, font: "sans-serif", lang: "en", scale: 1, paper, ink, muted, accent, danger, colors };
}

/** A thumbnail has no text, and Node has nothing to measure any with. */
const NO_RULER = null;

for (const id of examples) {
  const preset = PRESETS.find((it) => it.id === id);
  if (!preset) throw new Error(`A chapter names the example "${id}", which does not exist.`);
  const picture = await thumbnailPicture(preset, thumbnails[id]);
  for (const name of ["light", "dark"]) {
    const [svg, theme] = [new SvgContext(NO_RULER), themeOf(name === "dark")];
    svg.fillStyle = css(theme.paper);
    svg.fillRect(0, 0, size.width, size.height);
    writePlot(svg, picture, theme, { ...size, small: true });
    writeFileSync(path.join(folder, `${id}-${name}.svg`), svg.document(size, 1, preset.title));
  }
}
