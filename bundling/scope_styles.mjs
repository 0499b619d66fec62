/**
 * Confines a style sheet by the folder that it is in. The shell wraps each feature's panel in `[data-feature]`.
 * A feature's rules then match only inside its own wrappers, the shell's only outside all of them, and the kit's anywhere.
 *
 * The condition goes on the element that a rule styles, so a selector may still ask what lies around that element.
 * It is in `:where`, which adds no specificity. `@scope` would do the same, but the oldest browsers lack it.
 */

import { parse, walk } from "css-tree";

/** The minifier writes these with one colon. */
const OLD_PSEUDO_ELEMENTS = new Set(["before", "after", "first-line", "first-letter"]);

const isPseudoElement = ({ type, name }) =>
  type === "PseudoElementSelector" || (type === "PseudoClassSelector" && OLD_PSEUDO_ELEMENTS.has(name));

function conditionFor(file) {
  const [, layer, feature] = file.split(/[\\/]/);
  if (layer === "kit") return "";
  if (layer === "shell") return ":where(:not([data-feature] *))";
  if (layer === "features") return `:where([data-feature="${feature}"] *)`;
  throw new Error(`${file}: a style sheet of the figure belongs in web/kit, web/shell or a folder of web/features.`);
}

/**
 * @param {string} css Without nesting.
 * @param {string} file Its path from the project's root.
 */
export function scopeStyles(css, file) {
  const condition = conditionFor(file);
  const sheet = parse(css, { positions: true, parseValue: false, parseAtrulePrelude: false });
  const pieces = [];
  let copied = 0;
  walk(sheet, {
    visit: "Rule",
    enter({ prelude }) {
      if (this.atrule?.name === "keyframes") return;
      if (prelude.type !== "SelectorList") throw new Error(`${file}: cannot read the selector "${prelude.value}".`);
      for (const selector of prelude.children) {
        const end = selector.children.toArray().find(isPseudoElement)?.loc.start.offset ?? selector.loc.end.offset;
        pieces.push(css.slice(copied, end), condition);
        copied = end;
      }
    },
  });
  return pieces.join("") + css.slice(copied);
}
