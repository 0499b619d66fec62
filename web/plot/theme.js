/** The colours that the canvas uses, read from the element's CSS so that there is one source for both. */

/** @typedef {[number, number, number]} Rgb */
/**
 * @typedef {object} Theme
 * @property {boolean} dark
 * @property {string} font
 * @property {string} lang The page's language, which decides how numbers are written.
 * @property {number} scale How many times their usual size the strokes, dots and type of the plot and the charts are.
 * @property {Rgb} paper
 * @property {Rgb} ink
 * @property {Rgb} muted
 * @property {Rgb} accent
 * @property {Rgb} danger
 * @property {Rgb[]} colors One for each component.
 */

/** Okabe and Ito's colours with a violet for their grey, which is the noise's, then Paul Tol's for larger k. */
const PALETTE = `#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #f0e442 #7b5fd9 #882255 #999933
  #44aa99 #aa4499 #117733 #cc6677 #6699cc #ddcc77 #997700 #ee99aa #004488 #994455`.split(/\s+/);
export const MOST_COLORS = PALETTE.length;

/** @type {(j: number, dark: boolean) => string} The first is too dim on dark paper, and is lifted there. */
export const componentColor = (j, dark) => (dark && j === 0 ? "#2f93d8" : PALETTE[j]);

/**
 * @param {Rgb} color
 * @param {number} [alpha]
 */
export const css = ([r, g, b], alpha = 1) => `rgb(${r} ${g} ${b} / ${alpha})`;

/**
 * @param {Rgb} from
 * @param {Rgb} to
 * @param {number} share
 */
export const mix = (from, to, share) => /** @type {Rgb} */ (from.map((v, i) => Math.round(v + (to[i] - v) * share)));

/** @type {(theme: Theme, k: number) => Rgb[]} The colours of k components, and then the grey of noise. */
export const colorsWithNoise = (theme, k) => [...theme.colors.slice(0, k), mix(theme.paper, theme.muted, 0.6)];

/**
 * Black or white, whichever reads better on a colour.
 * @param {Rgb} color
 */
export function inkOn(color) {
  const [r, g, b] = color.map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff";
}

/**
 * @param {HTMLElement} root
 * @returns {Theme}
 */
export function readTheme(root) {
  const style = getComputedStyle(root);
  const probe = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d", { willReadFrequently: true })
  );
  const read = (/** @type {string} */ name, fallback = "#888") => {
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = fallback;
    probe.fillStyle = style.getPropertyValue(name);
    probe.fillRect(0, 0, 1, 1);
    return /** @type {Rgb} */ ([...probe.getImageData(0, 0, 1, 1).data.slice(0, 3)]);
  };
  const dark = root.dataset.theme === "dark";
  return {
    dark,
    font: style.fontFamily,
    lang: root.dataset.lang ?? "",
    scale: Number(style.getPropertyValue("--plot-scale")) || 1,
    paper: read("--paper"),
    ink: read("--ink"),
    muted: read("--muted"),
    accent: read("--accent"),
    danger: read("--danger"),
    colors: PALETTE.map((_, j) => read(`--em-color-${j + 1}`, componentColor(j, dark))),
  };
}
