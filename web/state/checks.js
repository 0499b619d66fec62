/** Checks on the parts of a scene, which may come from anywhere. Each returns a copy or throws a Refusal. */
/** @import {Data, Settings, Start} from "./types.js" */
/** @import {Parameter} from "./families.js" */
import { columnsOf } from "./by-column.js";
import { familyOf, hasNoise, leadingParameter, MOMENTS, shapeOf } from "./families.js";
import { LIMITS, Refusal } from "./limits.js";
import { isChain, OPTIONS } from "./settings.js";

const LARGEST = 1e100;
const ONE_EACH = { role: "real", axes: "" };

/** @param {unknown} value @returns {value is Record<string, any>} */
export const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value @returns {value is number} */
export const isCoordinate = (value) => typeof value === "number" && Math.abs(value) <= LARGEST;

/**
 * @param {unknown} holds
 * @param {string} place
 * @param {string} wanted
 * @returns {asserts holds}
 */
export function need(holds, place, wanted) {
  if (!holds) throw new Refusal(`The scene cannot be opened: ${place} must be ${wanted}.`);
}

/**
 * @param {unknown} value
 * @param {number[]} shape
 * @returns {boolean}
 */
const hasShape = (value, [length, ...rest]) =>
  length === undefined
    ? Number.isFinite(value)
    : Array.isArray(value) && value.length === length && Array.from(value).every((item) => hasShape(item, rest));

/**
 * @param {unknown} value
 * @param {number[]} shape
 * @param {string} place
 * @returns {any}
 */
export function numbers(value, shape, place) {
  need(hasShape(value, shape), place, shape.length ? `${shape.join(" × ")} finite numbers` : "a finite number");
  return structuredClone(value);
}

/**
 * @param {unknown} value
 * @param {number} low
 * @param {number} high
 * @param {string} place
 */
export function whole(value, low, high, place) {
  const legal = typeof value === "number" && Number.isInteger(value) && value >= low && value <= high;
  need(legal, place, `a whole number from ${low} to ${high}`);
  return value;
}

/**
 * @param {unknown} value
 * @param {string} place
 */
export function text(value, place, longest = 10_000) {
  need(typeof value === "string" && value.length <= longest, place, `text of at most ${longest} characters`);
  return value;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {number} d
 */
export function setting(name, value, d) {
  const place = `the setting "${name.slice(0, 40)}"`;
  const known = Object.keys(OPTIONS);
  if (!known.includes(name)) {
    throw new Refusal(`The scene cannot be opened: the page does not take ${place}. It takes ${known.join(", ")}.`);
  }
  const { type, choices, range, by_row } = OPTIONS[name];
  const [low, high] = name === "k" ? [1, LIMITS.k] : (range ?? []);
  const values = choices.map((choice) => choice.value);
  if (by_row && typeof value === "string") return text(value, place);
  if (type === "integer") return whole(value, low, high, place);
  if (type === "bounds") return numbers(value, [d, 2], place);
  if (type === "covariance" && Array.isArray(value)) return numbers(value, [d, d], place);
  const isChoice = type === "choice" || (type === "covariance" && typeof value === "string");
  const aliased = choices.find(({ aliases }) => aliases.includes(/** @type {string} */ (value)));
  if (aliased) return aliased.value;
  if (isChoice) need(values.includes(/** @type {string} */ (value)), place, `one of ${values.join(", ")}`);
  else if (type === "boolean") need(typeof value === "boolean", place, "true or false");
  else need(typeof value === "number" && value >= low && value <= high, place, `a number from ${low} to ${high}`);
  return value;
}

/**
 * The one check of a parameter against its declaration.
 * @param {unknown} value
 * @param {Pick<Parameter, "role" | "axes">} parameter
 * @param {number} k
 * @param {number} d
 * @param {string} place
 */
export function entries(value, parameter, k, d, place) {
  const values = numbers(value, [k, ...shapeOf(parameter, d)], place);
  for (const covariance of parameter.role === "covariance" ? values : []) checkVariances(covariance, place);
  return values;
}

/**
 * Parameters of the right shapes. Whether they make a sound start is for Python to say.
 * @param {unknown} value
 * @param {Pick<Data, "n" | "d"> & Partial<Data>} data
 * @param {Settings} settings
 * @param {string} place
 * @returns {Start}
 */
export function parameters(value, { n, d, columns = [], levels }, settings, place) {
  const [{ k }, leading] = [settings, leadingParameter(settings)];
  const wanted = `an object with "${leading}" or "${leading === "means" ? "medoids" : "means"}"`;
  need(isRecord(value) && (value[leading] || value.means || value.medoids), place, wanted);
  /** @type {Record<string, Pick<Parameter, "role" | "axes" | "columns">>} */
  const declared = { weights: ONE_EACH, ...MOMENTS, medoids: ONE_EACH, ...familyOf(settings).parameters };
  if (isChain(settings)) Object.assign(declared, { initial: ONE_EACH, transitions: { role: "real", axes: [k] } });
  const keys = [...Object.keys(declared), ...(hasNoise(settings) ? ["noise_weight"] : [])];
  /** @type {Start} */
  const start = {};
  for (const [name, given] of Object.entries(value).filter(([, given]) => given !== null)) {
    need(keys.includes(name), `each key of ${place}`, `one of ${keys.join(", ")}`);
    const where = `"${name}" of ${place}, with k = ${k},`;
    if (declared[name]?.axes === "l") {
      const own = columnsOf(declared[name], { columns });
      need(given.length === own.length, where, `a list of ${own.length} tables, one for each category`);
      Object.assign(start, { [name]: own.map((j, at) => numbers(given[at], [k, levels?.[j]?.length ?? 0], where)) });
      continue;
    }
    Object.assign(start, {
      [name]: name in declared ? entries(given, declared[name], k, d, where) : numbers(given, [], where),
    });
  }
  for (const row of start.medoids ?? []) whole(row, 0, n - 1, `each medoid of ${place}`);
  return start;
}

/**
 * @param {number[][]} covariance
 * @param {string} place
 */
export function checkVariances(covariance, place) {
  const sound = covariance.every((row, i) => row[i] > 0 && row[i] <= LARGEST ** 2);
  need(sound, `each covariance in ${place}`, "positive definite");
}
