/** Makes a recording by asking Python for each iteration of a run. The build and Share both use it. */
/** @import {Frame, Header} from "./recording.js" */
/** @import {Contents, Session, Snapshot, Viewport} from "./types.js" */
import { homeBox } from "./box.js";
import { fitsByHand, isTraced, pairFor, plottedColumns } from "./families.js";
import { bytesOf, keyOf, MOST_BYTES } from "./recording.js";

/** A longer run is recorded only so far. */
const MOST_ITERATIONS = 2000;
const MOST_COLUMNS = 4;
/** The field is a faint tint, so a coarse grid and a few levels of it look like the live one. */
const [CELLS, CELL_PIXELS, FIELD_STEP] = [30, 6, 17];
/** Points with one scale show more than their view: in a plot that is up to this much wider than tall, or taller. */
const [WIDEST, TALLEST] = [3, 1.5];

/**
 * One viewport that covers what a figure of any usual shape will show.
 * @param {Contents} contents
 * @returns {Viewport}
 */
function viewportFor({ data, pair = [0, 1], view = homeBox(data, pair) }) {
  const size = CELLS * CELL_PIXELS;
  if (!data.drawn) return { box: view, width: 2 * size, height: 1.5 * size };
  const [left, right, bottom, top] = view;
  const [width, height] = [right - left, top - bottom];
  const [wide, tall] = [Math.max(width, WIDEST * height), Math.max(height, TALLEST * width)];
  const [spareX, spareY] = [(wide - width) / 2, (tall - height) / 2];
  const box = [left - spareX, right + spareX, bottom - spareY, top + spareY];
  return { box: /** @type {Viewport["box"]} */ (box), width: WIDEST * size, height: TALLEST * size };
}

/**
 * Drops the detail of the field and its borders that cannot be seen, and would not compress.
 * @param {{field?: Uint8Array, edges?: Float64Array}} buffers
 * @param {Viewport} viewport
 */
function coarsen({ field, edges }, { box }) {
  const steps = [box[1] - box[0], box[3] - box[2]].map((side) => 2 ** Math.floor(Math.log2(side / 4096)));
  field?.set(field.map((share) => Math.round(share / FIELD_STEP) * FIELD_STEP));
  edges?.set(edges.map((value, i) => Math.round(value / steps[i % 2]) * steps[i % 2]));
}

/**
 * @param {Pick<Session, "call">} session
 * @param {Contents} contents Its start is explicit, or is drawn without a search.
 * @param {string} core
 * @param {AbortSignal} [signal]
 * @returns {Promise<Blob>} The file.
 */
export async function record(session, contents, core, signal) {
  const { data, settings, start = null, pair = pairFor(settings, data) } = contents;
  const viewport = data.d === 2 && !data.order ? viewportFor(contents) : null;
  /** @type {Header} */
  const header = { key: keyOf(contents, core), start: {}, viewport, frames: [] };
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const body = [];
  /** @type {Record<string, Uint8Array>} */
  const before = {};
  /** @type {Snapshot | undefined} */
  let state;
  let size = 0;
  do {
    signal?.throwIfAborted();
    const { reply: answer, buffers } = await session.call("run.advance", data, settings, {
      ...(state ? { resume: state, steps: 1 } : { start, steps: 0 }),
      frame: { viewport, always: true },
    });
    const { states, begun, start: explicit, ...reply } = answer;
    header.start = explicit ?? header.start;
    state = /** @type {Snapshot} */ (begun ?? states[0]);
    // Covariances that only describe the clusters of a wide table would be nearly all of the file.
    if (!state.covariances && data.d > MOST_COLUMNS) reply.summary = { ...reply.summary, covariances: null };
    if (viewport) coarsen(buffers, viewport);
    /** @type {Frame} */
    const frame = { state, reply, sizes: {} };
    for (const [name, array] of Object.entries(buffers)) {
      const [bytes, old] = [bytesOf(array), before[name]];
      body.push(bytes.map((byte, i) => (old?.length === bytes.length ? byte - old[i] : byte)));
      before[name] = bytes;
      frame.sizes[name] = [/** @type {any} */ (array.constructor.name), bytes.length];
      size += bytes.length;
    }
    if (fitsByHand(data, settings)) {
      const { reply: table } = await session.call("binomial.expected", data, settings, { state });
      frame.panels = { "binomial.expected": table };
    }
    if (isTraced(settings, data)) {
      const request = { state, columns: plottedColumns(data, pair) };
      frame.panels = { "densities.trace": (await session.call("densities.trace", data, settings, request)).reply };
    }
    header.frames.push(frame);
    size += JSON.stringify(frame).length;
  } while (state.status === "running" && state.iteration < MOST_ITERATIONS && size < MOST_BYTES / 4);
  const file = new Blob([`${JSON.stringify(header)}\n`, ...body]);
  return new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}
