/** The HTML that puts a figure into another page. */

/**
 * @typedef {object} Embed
 * @property {string} site The folder of em-lab.js, with a final slash.
 * @property {{preset: string} | {fragment: string} | {file: string}} scene
 * @property {string} recording The address of one, or empty.
 * @property {string} controls
 * @property {boolean} autoplay
 * @property {boolean} loop
 * @property {string} theme Empty to follow the page.
 * @property {string} title
 * @property {number[]} heights The figure's own, in each of COLUMNS.
 */

/** A typical column for each of the figure's layouts, widest first, and the width at which that layout ends. */
export const COLUMNS = [
  { width: 1100, touch: false, below: Infinity },
  { width: 760, touch: false, below: 1000 },
  { width: 340, touch: true, below: 680 },
];

/** The plot takes up this much without looking stretched. */
const SLACK = 110;

/** @param {string} text */
const escaped = (text) =>
  text.replace(/[&<>"]/g, (sign) => `&${{ "&": "amp", "<": "lt", ">": "gt" }[sign] ?? "quot"};`);

/** @param {Record<string, string | number | boolean>} values */
const attributes = (values) =>
  Object.entries(values)
    .filter(([, value]) => value)
    .map(([name, value]) => (value === true ? name : `${name}="${escaped(String(value))}"`))
    .join(" ");

/**
 * A CSS height that suits any column, and holds before any script has run. Mostly one number will do. Panels that
 * stack in a narrow column need a step, which a style attribute can make only from a steep slope and a ceiling.
 * @param {number[]} heights
 */
export function reservedHeight([wide, ...narrower]) {
  const steps = [{ height: Math.min(wide, narrower[0]), below: Infinity }];
  for (const [i, height] of narrower.entries()) {
    const last = steps[steps.length - 1];
    if (height > last.height + SLACK) steps.push({ height, below: COLUMNS[i + 1].below });
    else last.height = Math.max(last.height, height);
  }
  const terms = steps.map(({ height, below }, i) =>
    i ? `min(${height}px,(${below}px - 100cqw)*9999)` : `${height}px`,
  );
  return terms.length > 1 ? `max(${terms})` : terms[0];
}

/**
 * @param {string} markup
 * @param {string} height
 */
const contained = (markup, height) =>
  height.includes("cqw") ? `<div style="container-type:inline-size;width:100%">\n${markup}\n</div>` : markup;

/** @param {Embed} embed */
export function scriptSnippet({ site, scene, recording, controls, autoplay, loop, theme, title, heights }) {
  const height = reservedHeight(heights);
  const source = "preset" in scene ? scene : { src: "file" in scene ? scene.file : scene.fragment };
  const lab = site + ("preset" in scene ? `#preset=${scene.preset}` : "fragment" in scene ? scene.fragment : "");
  const figure = [
    `<em-lab ${attributes({ controls, autoplay, loop, theme, style: `display:block;height:${height}`, recording, ...source })}>`,
    `  ${escaped(title)}. If it does not appear, <a ${attributes({ href: lab })}>open EM Lab</a>.`,
    "</em-lab>",
  ];
  const script = `<script ${attributes({ type: "module", src: `${site}em-lab.js` })}></script>`;
  return `${script}\n${contained(figure.join("\n"), height)}`;
}

/** @param {Embed} embed */
export function iframeSnippet({ site, scene, recording, controls, autoplay, loop, theme, title, heights }) {
  const height = reservedHeight(heights);
  const source = "preset" in scene ? scene : "file" in scene ? { src: scene.file } : {};
  const options = Object.entries({
    ...source,
    recording,
    controls,
    autoplay: autoplay && "1",
    loop: loop && "1",
    theme,
  });
  const query = new URLSearchParams(/** @type {string[][]} */ (options.filter(([, value]) => value)));
  const frame = attributes({
    title,
    loading: "lazy",
    // For sites that strip styles from what is pasted.
    width: "100%",
    height: heights[1],
    style: `display:block;border:0;height:${height}`,
    // Not after "?", which some hosts drop.
    src: `${site}embed.html#${[String(query), "fragment" in scene && scene.fragment.slice(1)].filter(Boolean).join("&")}`,
  });
  return contained(`<iframe ${frame}></iframe>`, height);
}
