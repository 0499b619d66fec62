/** The examples in groups, and the search among them. */
import captions from "../../generated/captions.json" with { type: "json" };
import { familyName } from "../../state/families.js";
import { PRESETS } from "../../state/presets.js";

/** @typedef {{id: string, title: string, caption: string, about?: Record<string, unknown>}} Example */

/** @type {Example[]} */
const EXAMPLES = PRESETS.map(({ id, title }) => ({ id, title, ...Reflect.get(captions, id) }));

/** @type {Example[]} */
const BLANKS = [
  { id: "blank", title: "Blank canvas", caption: "Paint your own points." },
  { id: "blank-series", title: "Empty series", caption: "Hold and drag to draw your own series." },
];

/** An example that is not listed here comes at the end of the last topic. */
export const TOPICS = [
  {
    name: "Basics",
    title: "How EM fits",
    ids: "blank three-clusters overlap one-column faithful faithful-standardised photo",
  },
  {
    name: "Failures",
    title: "How it fails",
    ids: "collapse-point collapse-line narrow-starts local-optimum likelier-but-worse collapse-two-points overfitting",
  },
  { name: "k-means", title: "Where k-means fails", ids: "unequal-variances unequal-sizes stretched unscaled outlier" },
  {
    name: "Messy data",
    title: "Outliers, gaps and known labels",
    ids: "heavy-tails noise missing-values three-labels wrong-label",
  },
  { name: "Counts", title: "Counts and categories", ids: "two-coins death-notices quiz digits survey penguins" },
  {
    name: "Sequences",
    title: "Rows in order: hidden Markov models",
    ids: "blank-series earthquakes waits markets casino chain-collapse",
  },
  { name: "Other models", title: "Other models", ids: "crossing-lines crossing-waves rings waiting-times variational" },
].map((topic) => ({ ...topic, ids: topic.ids.split(" ") }));

/** @param {string} text Each word comes after one space, so that a search can match only the beginnings of words. */
const spaced = (text) => ` ${text}`.toLowerCase().replace(/[^\p{L}\d]+/gu, " ");

/**
 * The topics that have an example with every word of the query, each with those examples.
 * @param {string} query
 * @param {boolean} withBlanks Whether to offer the examples that have no points.
 */
export function findExamples(query, withBlanks) {
  /** @type {Example[]} */
  const offered = [...(withBlanks ? BLANKS : []), ...EXAMPLES];
  const unlisted = offered.filter(({ id }) => !TOPICS.some(({ ids }) => ids.includes(id)));
  const words = query.split(/\s+/).map(spaced);
  const groups = TOPICS.map((topic) => {
    const listed = topic.ids.flatMap((id) => offered.filter((example) => example.id === id));
    const matches = (/** @type {Example} */ { id, title, caption, about }) => {
      const model = about ? [familyName(/** @type {any} */ (about)), about.algorithm, about.model] : [];
      const text = spaced([id, title, caption, topic.title, ...model].join(" "));
      return words.every((word) => text.includes(word.trimEnd()));
    };
    return { ...topic, examples: [...listed, ...(topic === TOPICS.at(-1) ? unlisted : [])].filter(matches) };
  });
  return groups.filter(({ examples }) => examples.length);
}
