/** GitHub's Markdown as HTML, with GitHub's anchors, and with the TeX between dollar signs set as MathML. */

import { Marked, Renderer } from "marked";
import { getHeadingList, gfmHeadingId } from "marked-gfm-heading-id";
import temml from "temml";

const typeset = (tex, displayMode) => temml.renderToString(tex, { displayMode, throwOnError: true, wrap: "none" });

const equation = {
  name: "equation",
  level: "block",
  tokenizer(source) {
    const match = /^\$\$([^$]+)\$\$/.exec(source);
    return match ? { type: "equation", raw: match[0], tex: match[1] } : undefined;
  },
  // The parts of a long line are set apart, so that they can go one under another on a phone.
  renderer({ tex }) {
    const parts = tex.split("\\qquad").map((part) => typeset(part, true));
    return `<div class="equation" tabindex="0">${parts.join("")}</div>\n`;
  },
};

const formula = {
  name: "formula",
  level: "inline",
  start: (source) => source.indexOf("$"),
  tokenizer(source) {
    const match = /^\$(?!\s)([^$]+)(?<!\s)\$([.,;:]?)/.exec(source);
    return match ? { type: "formula", raw: match[0], tex: match[1], mark: match[2] } : undefined;
  },
  // A line may break after <math>, which would strand a comma.
  renderer: ({ tex, mark }) => `<span class="whole">${typeset(tex, false)}${mark}</span>`,
};

/**
 * @param {string} source
 * @param {(href: string, label: string) => string} link Writes a link. The label is HTML.
 * @returns {{html: string, headings: {level: number, text: string, raw: string, id: string}[]}}
 */
export function toHtml(source, link) {
  // What is wider than the page scrolls, so the keyboard must reach it.
  const renderer = {
    link({ href, tokens }) {
      return link(href, this.parser.parseInline(tokens));
    },
    table(token) {
      // On a phone a row's cells go one under another, and each then shows its column's name.
      const names = token.header.map(({ tokens }) => this.parser.parseInline(tokens).replace(/<[^>]*>/g, ""));
      let cell = 0;
      const table = Renderer.prototype.table
        .call(this, token)
        .replace(/<td/g, () => `<td data-column="${names[cell++ % names.length]}"`);
      return `<div class="table" tabindex="0">${table}</div>\n`;
    },
    code(token) {
      return Renderer.prototype.code.call(this, token).replace("<pre>", '<pre tabindex="0">');
    },
  };
  const html = new Marked(gfmHeadingId(), { extensions: [equation, formula], renderer }).parse(source);
  return { html, headings: getHeadingList() };
}
