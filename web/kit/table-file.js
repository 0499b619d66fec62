/** A file that Python reads as a table, and which points came from which file. */
/** @import {Data} from "../state/types.js" */
/** @import {Transport} from "../transport/transport.js" */
/** @import {Watch} from "./task.js" */

import { LIMITS, Refusal } from "../state/limits.js";

const PIECE_BYTES = 2 ** 21;

/**
 * @typedef {object} Format The parser's options.
 * @property {string} [separator]
 * @property {string} [decimal]
 * @property {boolean} [header]
 * @property {number} [header_line]
 * @property {string[]} [missing_values]
 * @property {string} [encoding]
 *
 * @typedef {import("../generated/protocol.js").ColumnReport} Column
 * @typedef {import("../generated/protocol.js").TableReport} Table
 *
 * @typedef {object} Picks What the user has chosen of a file. It never changes.
 * @property {TableFile} file
 * @property {Format} format
 * @property {number[]} columns
 * @property {Map<string, string>} [families] Those that the user has given to columns, by the columns' names.
 * @property {number | null} truth The column of true groups.
 * @property {number | null} [known] The column of known labels.
 * @property {number | null} weights The column that says how much each row counts.
 * @property {import("../generated/protocol.js").OrderColumns | null} [order] If the rows are steps in time.
 * @property {boolean} relative Whether the weights are relative, and not counts.
 * @property {boolean} [keepGaps] Whether rows that lack a value are kept.
 * @property {Int32Array} [lines] Once they are plotted, each point's line in the file.
 */

/** @type {(picks: Picks, at: number) => string} What a column is used for, if it is not to be fitted. */
export function roleOf({ truth, weights, known, order }, at) {
  const roles = {
    "The true groups": truth,
    "The row weights": weights,
    "The known labels": known,
    "The sequences": order?.sequences,
    "The time": order?.time,
  };
  return Object.entries(roles).find(([, column]) => column === at)?.[0] ?? "";
}

/** @type {(columns: Column[], picks: Picks) => number[]} The columns that Python would fit, less those with a role. */
export const suggested = (columns, picks) =>
  columns.flatMap(({ used }, at) => (used && !roleOf(picks, at) ? [at] : []));

/**
 * The same choices in another reading of the file. Where the user has not changed the ticks, they follow the suggestion.
 * @param {Picks} picks
 * @param {Column[]} before None, for a file that is read for the first time.
 * @param {Column[]} after
 * @returns {Picks}
 */
export function carriedOver(picks, before, after) {
  const places = new Map(after.map(({ name }, at) => [name, at]));
  const moved = (/** @type {number | null} */ at) =>
    at === null || before.length === after.length ? at : (places.get(before[at].name) ?? null);
  const [truth, weights] = [moved(picks.truth), moved(picks.weights)];
  const known = moved(picks.known ?? null);
  const order = picks.order && { sequences: moved(picks.order.sequences), time: moved(picks.order.time) };
  const kept = picks.columns.flatMap((at) => moved(at) ?? []);
  const untouched = String(picks.columns) === String(suggested(before, picks));
  const lost = picks.columns.length > 0 && !kept.length;
  const carried = { ...picks, truth, weights, known, order };
  return { ...carried, columns: untouched || lost ? suggested(after, carried) : kept };
}

/** @type {WeakMap<Data, Picks>} An edit makes other points, which are no longer the file's rows and have no entry. */
export const picksOf = new WeakMap();

/** @param {File} file */
const unreadable = ({ name }) =>
  Promise.reject(new Refusal(`${name} cannot be read. It may be a folder, or have moved.`));

/** @param {File} file Returns enough of its text to tell what kind of file it is. */
export const headOf = (file) =>
  file
    .slice(0, 256)
    .text()
    .catch(() => unreadable(file));

/** @type {(name: string, head: string) => boolean} */
export const isJson = (name, head) => /\.json$/i.test(name) || /^\s*\{\s*"/.test(head);

/** @param {File} file */
export async function contentsOf(file) {
  if (file.size <= LIMITS.tableBytes) return file.arrayBuffer().catch(() => unreadable(file));
  throw new Refusal(
    `${file.name} is larger than the ${LIMITS.tableBytes / 1e6} MB that the page takes. Keep fewer rows or columns. The em-lab command and the Python library take more.`,
  );
}

let lastNumber = 0;

export class TableFile {
  number = ++lastNumber;

  /**
   * @param {Blob} bytes A copy, since the file on disk may change before it is wanted for an export.
   * @param {string} name
   * @param {Transport} transport
   */
  constructor(bytes, name, transport) {
    this.transport = transport;
    this.bytes = bytes;
    this.name = name;
  }

  /**
   * Has Python hold the table, sending and reading no more than it lacks.
   * @param {Format} options
   * @param {Watch} watch
   * @returns {Promise<Table>}
   */
  async read(options, watch) {
    const request = { file: this.number, name: this.name, options, most_rows: LIMITS.rows };
    const answer = await watch.untilDone(
      () => this.transport.call("tables.read", request),
      ({ reply }) => {
        if (!reply.done) watch.report("Reading", 0);
        return reply.missing && this.#send(watch);
      },
    );
    return /** @type {Table} */ (answer.reply.table);
  }

  /** Frees what Python holds of it. */
  release() {
    if (this.transport.state.stage === "ready")
      this.transport.call("tables.release", { file: this.number }).catch(() => {});
  }

  /** @param {Watch} watch */
  async #send(watch) {
    const { size } = this.bytes;
    for (let at = 0; at === 0 || at < size; at += PIECE_BYTES) {
      const bytes = new Uint8Array(await watch.wait(this.bytes.slice(at, at + PIECE_BYTES).arrayBuffer()));
      await watch.wait(this.transport.call("tables.receive", { file: this.number, size, at }, { bytes }));
    }
  }
}
