/** Known labels and pins, as a scene has them. */
/** @import {Data} from "./types.js" */
import { isCoordinate, isRecord, need, text, whole } from "./checks.js";
import { orNone } from "./data.js";
import { LIMITS } from "./limits.js";

/** @param {Data} data Returns the setting `known`: the rows of each component, and any names. */
export function writeKnown({ known, knownNames: names }) {
  if (!known) return undefined;
  /** @type {number[][]} */
  const rows = [];
  known.forEach((j, row) => {
    while (rows.length <= j) rows.push([]);
    rows[j]?.push(row);
  });
  return { rows, ...(names.length && { names }) };
}

/** @param {unknown[]} labels One for each row, or null. They take their sorted order, as in the library. */
function byRows(labels) {
  const keys = labels.map((label) => `${label ?? ""}`.replace(/\s/g, "").toLowerCase());
  const order = [...new Set(keys)].filter(Boolean).sort((a, b) => +a - +b || (a < b ? -1 : 1));
  need(order.length <= LIMITS.k, '"known"', `at most ${LIMITS.k} different labels`);
  return {
    rows: order.map((key) => keys.flatMap((own, row) => (own === key ? [row] : []))),
    names: order.map((key) => `${labels[keys.indexOf(key)]}`.trim()),
  };
}

/**
 * @param {unknown} given
 * @param {Data} data
 * @returns {Partial<Data>}
 */
export function readKnown(given, { n }) {
  if (given === undefined || given === null) return {};
  const lists = Array.isArray(given) && given.length === n ? byRows(given) : given;
  const { rows, names = [] } = isRecord(lists) ? lists : /** @type {Record<string, unknown>} */ ({});
  const sound = [rows, names].every((it) => Array.isArray(it) && it.length <= LIMITS.k) && rows.every(Array.isArray);
  need(sound, '"known"', 'a label or null for each row, or {"rows": [...]} with a list of rows for each component');
  const known = new Int32Array(n).fill(-1);
  for (const [j, own] of rows.entries()) {
    for (const row of own) {
      need(known[whole(row, 0, n - 1, 'each row of "known"')] < 0, 'each row of "known"', "listed once");
      known[row] = j;
    }
  }
  return { known: orNone(known), knownNames: Array.from(names, (name) => text(name, 'each name of "known"')) };
}

/** @param {unknown} pins Whether they suit the model is for Python to say. */
export function readPins(pins) {
  const isList = (/** @type {unknown} */ it) =>
    Array.isArray(it) && it.every((entry) => entry === null || [entry].flat(3).every(isCoordinate));
  need(isRecord(pins) && Object.values(pins).every(isList), '"pins"', "a list of values or nulls for each parameter");
  return structuredClone(pins);
}
