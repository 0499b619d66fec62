/** Rewrites the HTML file that is its argument, with the TeX between \( \) and \[ \] set as MathML. */

import { readFileSync, writeFileSync } from "node:fs";
import temml from "temml";

const macros = { "\\N": "\\mathcal{N}", "\\old": "\\text{old}", "\\new": "\\text{new}" };
const set = (tex, displayMode) => temml.renderToString(tex, { displayMode, macros, throwOnError: true, wrap: "none" });

const file = process.argv[2];
const page = readFileSync(file, "utf8")
  .replace(/\\\[(.+?)\\\]/gs, (_, tex) => set(tex, true))
  // A line may break on either side of <math>, which would strand a bracket or a comma.
  .replace(/(\(?)\\\((.+?)\\\)([.,;:?)]*)/gs, (_, before, tex, after) => {
    return `<span class="whole">${before}${set(tex, false)}${after}</span>`;
  })
  // Names such as M-step and k-means, outside tags, must not break after their first letter.
  .replace(/\b[EMk]-(?:step|means|medoids)\b(?![^<]*>)/g, '<span class="whole">$&</span>');
writeFileSync(file, page);
