/** Checks on the bridge's replies when they come from the worker for the user's code, which can say anything. */
/** @import {Buffers, Settings} from "../state/types.js" */
import { isRecord, numbers, parameters } from "../state/checks.js";
import { familyOf, parametersOf } from "../state/families.js";
import { CodeFault } from "./code-replies.js";
import { EngineError } from "./errors.js";

const DEEPEST = 12;
const LONGEST_REFUSAL = 2000;
const STATUSES = ["running", "converged", "max_iter", "collapsed"];
const ARRAYS = [Uint8Array, Int32Array, Float32Array, Float64Array];

/** @typedef {{n: number, d: number, settings: Settings}} Asked */

/** @type {(condition: unknown) => void} */
function check(condition) {
  if (!condition) throw new RangeError();
}

/** @type {(value: unknown, end: number) => boolean} */
const isIndex = (value, end) => Number.isInteger(value) && Number(value) >= 0 && Number(value) < end;

/**
 * Parameters can become a start, which is saved. Nothing in a reply may pass for a template or reach a prototype.
 * @type {(value: any, asked: Asked, key?: string, depth?: number) => void}
 */
function checkParts(value, asked, key = "", depth = 0) {
  if (typeof value !== "object" || value === null) return;
  check(depth < DEEPEST);
  if (Array.isArray(value)) {
    for (const item of value) checkParts(item, asked, key, depth + 1);
    return;
  }
  const isState = "weights" in value && "iteration" in value && "objective" in value;
  if (key === "start" || isState) {
    const settings = { ...asked.settings, k: value.weights?.length };
    parameters(isState ? parametersOf(value) : value, asked, settings, "");
  }
  for (const [name, part] of Object.entries(value)) {
    check(name !== "__proto__" && !name.startsWith("_$"));
    checkParts(part, asked, name, depth + 1);
  }
}

/** @type {(state: any, iteration: number, asked: Asked) => void} */
function checkState(state, iteration, { n, settings }) {
  const { k } = settings;
  check(state.iteration === iteration && STATUSES.includes(state.status) && Number.isFinite(state.objective));
  check(state.weights.length === k && Array.isArray(state.events));
  check(Object.keys(familyOf(settings).parameters).every((name) => state[name]));
  for (const { component, rows } of state.degenerate)
    check(isIndex(component, k) && rows.every((/** @type {unknown} */ row) => isIndex(row, n)));
}

/** @type {(reply: any, args: any, asked: Asked) => void} */
function checkAdvance({ states, begun, start, searching, strength }, { resume, steps }, asked) {
  check(Array.isArray(states) && states.length <= steps && (strength === undefined || strength > 0));
  if (strength !== undefined) numbers(strength, [], "");
  if (searching !== undefined) return check(!resume && Number.isFinite(searching));
  // A reply with no step in it would be asked for again without end.
  if (resume) check(states.length);
  else checkState(isRecord(start) && start.weights.length === asked.settings.k && begun, 0, asked);
  for (const [i, state] of states.entries()) checkState(state, (resume?.iteration ?? 0) + i + 1, asked);
}

/** @type {(reply: any, buffers: Buffers, asked: Asked) => void} */
function checkColours({ grid }, { responsibilities, field }, { n, settings: { k } }) {
  check(!responsibilities || responsibilities.length >= k * n);
  check(!field || (grid.every(Number.isInteger) && grid[0] > 0 && field.length >= k * grid[0] * grid[1]));
}

/** @type {(reply: any, asked: Asked) => void} */
function checkDensities({ weights, means, curves, levels, surfaces = [] }, { d }) {
  const k = numbers(weights, [weights.length], "").length;
  numbers(means, [k, d], "");
  for (const curve of curves.flat()) numbers(curve, [2, curve[0].length], "");
  if (surfaces.length) numbers(levels, [k, 2], "");
  for (const [box, heights] of surfaces) {
    numbers(box, [4], "");
    check(surfaces.length === k && heights.every(Number.isFinite) && Number.isInteger(Math.sqrt(heights.length)));
  }
}

/**
 * Throws a refusal of the input as the shared worker would, and a CodeFault for a reply that makes no sense.
 * @param {{reply: any, buffers: Buffers}} answer
 * @param {string} op
 * @param {any} args
 * @param {number} n The rows of the table that it is about.
 */
export function readBridgeReply({ reply, buffers }, op, args, n) {
  if (reply.error) {
    const message = String(reply.error.message).slice(0, LONGEST_REFUSAL);
    throw new EngineError("input", message, { message, shortage: !!reply.error.shortage });
  }
  if (reply.missing) return { reply: { missing: true }, buffers: {} };
  const asked = { n, d: args.table?.columns.length ?? args.d, settings: args.settings };
  try {
    check(isRecord(reply) && Object.values(buffers).every((it) => ARRAYS.some((kind) => it instanceof kind)));
    checkParts(reply, asked);
    if (op === "run.advance") checkAdvance(reply, args, asked);
    if (op.startsWith("run.")) checkColours(reply, buffers, asked);
    if (op === "densities.trace") checkDensities(reply, asked);
  } catch {
    throw new CodeFault("The code's worker sent an answer that makes no sense, so it was not used.");
  }
  return { reply, buffers };
}
