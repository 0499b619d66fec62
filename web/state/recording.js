/**
 * A run that Python has already made, kept so that a figure can play before Python is up. It only repeats replies.
 *
 * The file is gzipped. It holds a `Header` as one line of JSON, then the buffers of each frame in turn. Each byte is
 * stored as its change since the frame before, which is mostly zero.
 */
/** @import {SessionCall} from "../transport/ops.js" */
/** @import {Buffers, Data, Settings, Snapshot, Start, Viewport} from "./types.js" */
import { parameters } from "./checks.js";
import { hasColumnFamilies, isTraced, parametersOf } from "./families.js";
import { readAtMost } from "./scene-stream.js";
import { OPTIONS, withDefaults } from "./settings.js";

/**
 * @typedef {{data: Data, settings: Settings, start?: Start | null}} Inputs All that decides a run, but for the core.
 *
 * @typedef {object} Frame One iteration.
 * @property {Snapshot} state
 * @property {{summary?: object, grid?: number[]}} reply Its summary, and what describes its colours.
 * @property {Record<string, [keyof typeof ARRAYS, number]>} sizes The type and the bytes of each buffer.
 * @property {Record<string, object>} [panels] The replies to panels' questions about it, by op.
 *
 * @typedef {{key: string, start: Start, viewport: Viewport | null, frames: Frame[]}} Header
 */

const ARRAYS = { Uint8Array, Int32Array, Float32Array, Float64Array };
/** After decompression. */
export const MOST_BYTES = 16e6;

/** @type {(data: Data) => boolean} The colours of a larger table would soon outweigh Python itself. */
export const isRecordable = ({ n, values }) => n <= 10_000 && values.length <= 200_000;

/** @param {ArrayBufferView} array */
export const bytesOf = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);

/**
 * The name of a run. It changes with the points, the settings, the start and the core.
 * @param {Inputs} inputs
 * @param {string} core A hash of the code that makes and records runs.
 */
export function keyOf({ data, settings, start }, core) {
  const all = withDefaults(settings);
  const chosen = Object.entries(OPTIONS).map(([name, option]) => all[name] ?? option.default);
  const about = JSON.stringify([
    core,
    data.columns,
    data.levels,
    chosen,
    start ? Object.entries(start).sort() : null,
    data.order?.starts,
  ]);
  // FNV-1a in 64 bits, as two halves. Web Crypto is missing from pages that are served without TLS.
  let [high, low] = [0xcbf29ce4, 0x84222325];
  for (const part of [
    new TextEncoder().encode(about),
    data.values,
    data.weights ?? new Uint8Array(),
    data.known ?? new Uint8Array(),
  ]) {
    for (const byte of bytesOf(part)) {
      const mixed = (low ^ byte) >>> 0;
      high = (high * 0x1b3 + mixed * 0x100 + Math.floor((mixed * 0x1b3) / 2 ** 32)) >>> 0;
      low = (mixed * 0x1b3) >>> 0;
    }
  }
  return `${high.toString(36)}-${low.toString(36)}`;
}

export class Recording {
  #start;
  #frames;

  /**
   * @param {Header} header
   * @param {Uint8Array} body It is decoded in place.
   */
  constructor({ start, viewport, frames }, body) {
    /** Where the posterior field was recorded. */
    this.viewport = viewport;
    /** The last iteration that it holds. A long run goes on past it. */
    this.last = frames.length - 1;
    this.#start = start;
    /** @type {Record<string, Uint8Array>} */
    const before = {};
    let at = 0;
    this.#frames = frames.map((frame) => {
      const stored = Object.entries(frame.sizes).map(([name, [type, size]]) => {
        const [bytes, old] = [body.subarray(at, at + size), before[name]];
        if (old?.length === size) for (let i = 0; i < size; i++) bytes[i] += old[i];
        at += size;
        before[name] = bytes;
        return { name, bytes, Type: ARRAYS[type] };
      });
      /** @type {() => Buffers} */
      const buffers = () =>
        Object.fromEntries(stored.map(({ name, bytes, Type }) => [name, new Type(bytes.slice().buffer)]));
      return { ...frame, buffers };
    });
    if (at !== body.length) throw new RangeError("The recording is not as long as it says.");
  }

  /**
   * Answers as Python did, about iterations up to `last`.
   * @type {SessionCall}
   */
  async call(op, _data, _settings, args) {
    return this.#answer(op, args);
  }

  /** @type {(op: string, args: any) => any} */
  #answer(op, { resume, steps, frame, summarize, colour, state }) {
    const frames = this.#frames;
    if (op === "run.frame") {
      const coloured = frames[(colour ?? summarize).iteration];
      const summary = summarize && frames[summarize.iteration].reply.summary;
      return { reply: { ...coloured.reply, summary }, buffers: colour ? coloured.buffers() : {} };
    }
    if (op !== "run.advance") return { reply: frames[state.iteration].panels?.[op], buffers: {} };
    const from = resume?.iteration ?? 0;
    const states = frames.slice(from + 1, from + 1 + steps).map((it) => it.state);
    const reached = frames[from + states.length];
    const reply = { states, ...(!resume && { start: this.#start, begun: frames[0].state }) };
    return frame ? { reply: { ...reply, ...reached.reply }, buffers: reached.buffers() } : { reply, buffers: {} };
  }
}

/**
 * Rejects if the file is of another run, is damaged, or is no recording.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @param {Inputs} inputs
 * @param {string} key
 */
export async function readRecording(stream, { data, settings }, key) {
  const file = await readAtMost(stream.pipeThrough(new DecompressionStream("gzip")), MOST_BYTES);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const end = bytes.indexOf(10);
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  // The checksum of gzip has caught any accident. These checks keep a file that was edited from jamming the figure.
  const sound = (/** @type {Frame} */ { state, reply, sizes, panels }, /** @type {number} */ i) =>
    state.iteration === i &&
    reply.summary &&
    (data.d !== 2 || data.order || hasColumnFamilies(settings) || (reply.grid && sizes.field && header.viewport)) &&
    Object.values(sizes).every(([type, size]) => size % ARRAYS[type].BYTES_PER_ELEMENT === 0) &&
    sizes.responsibilities[1] >= settings.k * data.n &&
    (!isTraced(settings, data) || panels?.["densities.trace"]) &&
    [state.degenerate, state.events].every(Array.isArray) &&
    parameters(parametersOf(state), data, settings, "a recorded iteration");
  if (header.key !== key || !header.start || !header.frames.length || !header.frames.every(sound)) {
    throw new RangeError("The recording is not of this run.");
  }
  return new Recording(header, bytes.subarray(end + 1));
}
