/** Gathers a file that Python writes, and hands it to the user. */
/** @import {TextSlice} from "../../generated/protocol.js" */
/** @import {Answer} from "../../transport/ops.js" */
/** @import {Entry} from "../../state/types.js" */
/** @import {Watch} from "../task.js" */
/** @import {Capture} from "./capture.js" */

import { download } from "../download.js";
import { picksOf } from "../table-file.js";

let lastJob = 0;

/** @param {Capture} capture Only exports of a fit ask for this, and they are offered only when there is one. */
export const stateOf = ({ entry }) => /** @type {Entry} */ (entry).state;

/**
 * @param {string} name
 * @param {BlobPart} content
 * @param {string} type
 */
export function save(name, content, type) {
  download(name, content, type);
  return name;
}

/**
 * Text that Python writes a slice at a time.
 * @param {number} rows About how many lines it will have.
 * @param {Watch} watch
 * @param {(job: number) => Promise<Answer<TextSlice>>} ask
 */
export async function gatherText(rows, watch, ask) {
  const job = ++lastJob;
  /** @type {BlobPart[]} */
  let parts = [];
  let lines = 0;
  await watch.untilDone(
    () => ask(job),
    ({ reply, buffers }) => {
      // The worker was replaced between two slices, and lacks the file.
      if (reply.missing) throw Object.assign(new Error("Python lacks the file."), { code: "restarted" });
      if (reply.first) [parts, lines] = [[], 0];
      parts.push(/** @type {Uint8Array<ArrayBuffer>} */ (buffers.text));
      lines += reply.lines;
      watch.report("Writing", lines / rows);
    },
  );
  return new Blob(parts);
}

/**
 * The same for a figure's own points. Work that is not finished is freed.
 * @param {Capture} capture
 * @param {Watch} watch
 * @param {(job: number) => Promise<Answer<TextSlice>>} ask
 */
export function gather({ runner, data, settings }, watch, ask) {
  const text = gatherText(data.n, watch, ask);
  const job = lastJob;
  return text.catch((error) => {
    if (job === lastJob) runner.library.call("exports.cancel", data, settings, {}).catch(() => {});
    throw error;
  });
}

/** @type {(capture: Capture, watch: Watch, more?: {impute?: boolean, stability?: Float64Array}) => Promise<string>} */
export async function saveLabelledRows(capture, watch, { impute = false, stability } = {}) {
  const { runner, data, settings } = capture;
  const picks = picksOf.get(data);
  try {
    await picks?.file.read(picks.format, watch);
    const request = {
      state: stateOf(capture),
      file: picks?.file.number ?? null,
      columns: picks?.columns,
      weights: picks?.weights,
      impute,
    };
    // Stability is of the library's clusters, so it must not stand beside those of the user's code.
    const session = stability ? runner.library : runner.session;
    const rows = await gather(capture, watch, (job) =>
      session.call("exports.labelled", data, settings, { ...request, job }, stability && { stability }),
    );
    return save(capture.fileName(impute ? "-imputed.csv" : "-labelled.csv"), rows, "text/csv");
  } finally {
    picks?.file.release();
  }
}
