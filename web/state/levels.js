/** Categories and each column's family, as a scene has them. */
/** @import {Data} from "./types.js" */
import rules from "../generated/rules.json" with { type: "json" };
import { CATEGORICAL, COLUMN_FAMILIES, readSpelling } from "./by-column.js";
import { isRecord, need, text } from "./checks.js";

export const MOST_LEVELS = rules.by_column.levels;

/** @type {(spelling: unknown) => boolean} */
function isSpelling(spelling) {
  if (typeof spelling !== "string") return false;
  const { name, spike } = readSpelling(spelling);
  const isHurdle = Number.isFinite(spike) && spelling.split(" or ").length === 2;
  return (
    ["auto", CATEGORICAL].includes(spelling) || (COLUMN_FAMILIES.includes(name) && (name === spelling || isHurdle))
  );
}

/** @type {(family: any, data: Data) => unknown} */
export function readFamily(family, { columns }) {
  const place = 'the setting "family"';
  const names = isRecord(family) ? Object.keys(family) : [];
  const isSound = isRecord(family) ? Object.values(family).every(isSpelling) : isSpelling(family);
  need(
    isSound,
    place,
    `a family's name, or for each column "auto", "categorical", ${COLUMN_FAMILIES}, or as "0 or gamma"`,
  );
  const areColumns = names.every((name) => columns.includes(name));
  need(areColumns, `each key of ${place}`, 'one of "columns"');
  return structuredClone(family);
}

/**
 * Makes a column of numbers into codes, in place, and returns its levels.
 * @type {(values: Float64Array, d: number, column: number) => string[]}
 */
export function codeNumbers(values, d, column) {
  const distinct = [...new Set(values.filter((it, at) => at % d === column && !Number.isNaN(it)))];
  const codes = new Map(distinct.sort((a, b) => a - b).map((value, code) => [value, code]));
  for (let at = column; at < values.length; at += d) values[at] = codes.get(values[at]) ?? NaN;
  return distinct.map(String);
}

/**
 * Checks a scene's `levels` against its points. Numbers that its family calls "categorical" are coded, in `values`.
 * @param {import("./scene.js").Scene} scene
 * @param {Pick<Data, "values" | "d" | "columns">} data
 * @returns {Data["levels"]}
 */
export function readLevels({ levels: given, settings }, { values, d, columns }) {
  given ??= columns.map(() => null);
  need(
    Array.isArray(given) && given.length === d,
    '"levels"',
    `a list of levels, or null, for each of the ${d} columns`,
  );
  const family = settings?.family;
  const all = Array.from(given, (own, j) => {
    const place = `"levels" of column ${j + 1}`;
    const named = isRecord(family) && Object.hasOwn(family, columns[j]) && family[columns[j]];
    if (!own && family !== CATEGORICAL && named !== CATEGORICAL) return null;
    need(!named || named === CATEGORICAL || named === "auto", place, 'null, or its family "categorical"');
    const listed = own ?? codeNumbers(values, d, j);
    const isList = Array.isArray(listed) && listed.length <= MOST_LEVELS && new Set(listed).size === listed.length;
    need(isList && listed.length, place, `1 to ${MOST_LEVELS} texts that all differ`);
    for (let at = j; at < values.length; at += d) {
      if (values[at] in listed || Number.isNaN(values[at])) continue;
      need(false, `column ${j + 1} of row ${(at - j) / d + 1}`, `a level's code, from 0 to ${listed.length - 1}`);
    }
    return Array.from(listed, (level) => text(level, `each of ${place}`));
  });
  return all.some(Boolean) ? all : null;
}
