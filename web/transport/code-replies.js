/** The user's code can say anything in its worker's name. So its replies are rebuilt here, from checked parts only. */
/** @import {ColourRequest, Colours, CheckReport, Reported, Steps} from "../generated/protocol.js" */
/** @import {Answer, ArgsOf} from "./ops.js" */
/** @import {Buffers, Data, Snapshot} from "../state/types.js" */
/** @import {Parameter} from "../state/families.js" */
/** @import {Figure} from "./code-python.js" */
import { columnsOf } from "../state/by-column.js";
import { entries } from "../state/checks.js";
import { familyOf } from "../state/families.js";
import { isChain } from "../state/settings.js";

const LONGEST_TEXT = 2000;
const MOST_FINDINGS = 10;
const LONGEST_SIDE = 2000;
const WEIGHTS = { role: "probability", axes: "", low: Number.MIN_VALUE, high: 1 };

/** @typedef {import("../generated/protocol.js").Finding} Finding */

/** A failure of the user's code. `line` counts from 1. */
export class CodeFault extends Error {
  /**
   * @param {string} message
   * @param {number | null} [line]
   */
  constructor(message, line = null) {
    super(message);
    this.line = line;
  }
}

/**
 * @param {unknown} condition
 * @returns {asserts condition}
 */
function check(condition) {
  if (!condition) throw new CodeFault("The code's worker sent an answer that makes no sense, so it was not used.");
}

/**
 * @template T
 * @param {T} value
 * @param {unknown} condition
 */
function when(value, condition) {
  check(condition);
  return value;
}

/** @param {any} value */
const number = (value) => when(/** @type {number} */ (value), Number.isFinite(value));

/** @type {(value: any, end: number) => number} */
const index = (value, end) => when(value, Number.isInteger(value) && value >= 0 && value < end);

/** @type {(value: any, allowed: string[]) => any} */
const oneOf = (value, allowed) => when(value, allowed.includes(value));

/** @type {<T>(value: T[], most: number) => T[]} */
const list = (value, most) => when(value, Array.isArray(value) && value.length <= most);

/** @param {any} value */
const text = (value) => when(/** @type {string} */ (value), typeof value === "string").slice(0, LONGEST_TEXT);

/** @param {any} value */
const lineOf = (value) => (Number.isInteger(value) && value > 0 ? /** @type {number} */ (value) : null);

/** @param {{reply: string, buffers: Buffers}} answer */
export function readReply({ reply: json, buffers }) {
  let reply;
  try {
    reply = JSON.parse(json);
  } catch {
    reply = null;
  }
  check(reply && buffers);
  if (reply.fault) throw new CodeFault(text(reply.fault.message), lineOf(reply.fault.line));
  return { reply, buffers };
}

/** @type {(value: unknown, parameter: Pick<Parameter, "role" | "axes" | "low" | "high">, k: number, d: number) => any} */
function readEntries(value, parameter, k, d) {
  let values;
  try {
    values = entries(value, parameter, k, d, "");
  } catch {
    check(false);
  }
  const inRange = (/** @type {number} */ it) => it >= parameter.low && it <= parameter.high;
  return when(values, values.flat(Infinity).every(inRange));
}

/** @type {(value: any, parameter: Parameter, k: number, data: Data) => unknown} Levels have a table for each column. */
function readParameter(value, parameter, k, data) {
  const own = columnsOf(parameter, data);
  if (parameter.axes !== "l") return readEntries(value, parameter, k, own.length);
  check(list(value, own.length).length === own.length);
  return own.map((column, at) =>
    readEntries(value[at], { ...parameter, axes: [data.levels?.[column]?.length ?? 0] }, k, 1),
  );
}

/** @type {(state: Snapshot, k: number) => Pick<Snapshot, "initial" | "transitions">} */
function readLinks({ initial, transitions = [] }, k) {
  const chances = (/** @type {unknown} */ row) => readEntries(row, { ...WEIGHTS, low: 0 }, k, 1);
  return { initial: chances(initial), transitions: when(list(transitions, k), transitions.length === k).map(chances) };
}

/**
 * @param {Snapshot | undefined} state
 * @param {Figure} figure
 * @param {number} iteration
 * @returns {Snapshot}
 */
function readState(state, { data, settings }, iteration) {
  const { n, d } = data;
  const { k } = settings;
  check(state?.iteration === iteration);
  const weights = readEntries(state.weights, WEIGHTS, k, d);
  const parameters = Object.entries(familyOf(settings).parameters).map(([name, parameter]) => [
    name,
    readParameter(Reflect.get(state, name), parameter, k, data),
  ]);
  return {
    iteration,
    status: oneOf(state.status, ["running", "converged", "max_iter", "collapsed"]),
    objective: number(state.objective),
    log_likelihood: state.objective,
    weights,
    ...Object.fromEntries(parameters),
    ...(isChain(settings) && readLinks(state, k)),
    degenerate: list(state.degenerate, k).map((fault) => ({
      component: index(fault?.component, k),
      kind: oneOf(fault.kind, ["point", "flat", "empty"]),
      rows: list(fault.rows, n).map((row) => index(row, n)),
    })),
    events: [],
    gain: state.gain === null ? null : number(state.gain),
    reseeds: 0,
  };
}

/**
 * @param {Steps} reply
 * @param {Figure} figure
 * @param {{resume?: Snapshot, steps: number}} asked
 */
export function readAdvance(reply, figure, { resume, steps }) {
  const first = (resume?.iteration ?? 0) + 1;
  const states = list(reply.states, steps).map((state, i) => readState(state, figure, first + i));
  return {
    begun: resume ? undefined : readState(reply.begun, figure, 0),
    // A reply with no step in it would be asked for again without end.
    states: when(states, states.length || !resume),
    remarks: list(reply.remarks, MOST_FINDINGS).map(text),
  };
}

/**
 * @param {Answer<Colours>} answer
 * @param {Data} data
 * @param {number} k
 * @param {ArgsOf<ColourRequest>} asked
 * @returns {Answer<Colours>}
 */
export function readColours({ reply, buffers }, data, k, { of_points, viewport }) {
  /** @type {(values: unknown, length: number) => Uint8Array} */
  const bytes = (values, length) => {
    check(values instanceof Uint8Array && values.length === length);
    return values;
  };
  /** @type {Answer<Colours>["buffers"]} */
  const checked = of_points ? { responsibilities: bytes(buffers.responsibilities, k * data.n) } : {};
  if (of_points && buffers.path) {
    const path = bytes(buffers.path, data.n);
    checked.path = when(path, Math.max(...new Set(path)) < k);
  }
  if (!viewport) return { reply: {}, buffers: checked };
  check(Array.isArray(reply.grid));
  const side = (/** @type {number} */ length) => when(index(length, LONGEST_SIDE), length > 1);
  /** @type {[number, number]} */
  const grid = [side(reply.grid[0]), side(reply.grid[1])];
  const field = bytes(buffers.field, k * grid[0] * grid[1]);
  return { reply: { grid }, buffers: { ...checked, field } };
}

/**
 * @param {Answer<Reported>} answer
 * @param {number} size
 */
export function readReported({ buffers: { reported } }, size) {
  check(reported instanceof Float64Array && reported.length === size && reported.every(Number.isFinite));
  return reported;
}

/**
 * @param {CheckReport} reply
 * @returns {Finding[]}
 */
export const readCheckReport = (reply) =>
  list(when(reply.findings, reply.findings?.length), MOST_FINDINGS).map((finding) => ({
    title: text(finding?.title),
    verdict: oneOf(finding.verdict, ["pass", "fail", "note"]),
    detail: text(finding.detail),
    line: lineOf(finding.line),
  }));
