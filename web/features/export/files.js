/** Makes each kind of file and hands it to the user. */
/** @import {TextSlice} from "../../generated/protocol.js" */
/** @import {Answer} from "../../transport/ops.js" */
/** @import {Entry} from "../../state/types.js" */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Capture} from "./capture.js" */

import { download } from "../../kit/download.js";
import { picksOf } from "../../kit/table-file.js";
import { Refusal } from "../../state/limits.js";
import { resultOf } from "../../state/result.js";

/** @typedef {(capture: Capture, watch: Watch) => Promise<string>} Saver It resolves to the names of what was saved. */

let lastJob = 0;

/** @param {Capture} capture Only exports of a fit ask for this, and they are offered only when there is one. */
const stateOf = ({ entry }) => /** @type {Entry} */ (entry).state;

/**
 * @param {string} name
 * @param {BlobPart} content
 * @param {string} type
 */
function save(name, content, type) {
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
  for (;;) {
    const { reply, buffers } = await watch.wait(ask(job));
    // The worker was replaced between two slices, and lacks the file.
    if (reply.missing) throw Object.assign(new Error("Python stopped. Try again."), { code: "restarted" });
    if (reply.first) [parts, lines] = [[], 0];
    parts.push(/** @type {Uint8Array<ArrayBuffer>} */ (buffers.text));
    if (reply.done) return new Blob(parts);
    lines += reply.lines;
    watch.report("Writing", lines / rows);
  }
}

/**
 * The same for a figure's own points. Work that is not finished is freed.
 * @param {Capture} capture
 * @param {Watch} watch
 * @param {(job: number) => Promise<Answer<TextSlice>>} ask
 */
function gather({ runner, data, settings }, watch, ask) {
  const text = gatherText(data.n, watch, ask);
  const job = lastJob;
  return text.catch((error) => {
    if (job === lastJob) runner.library.call("exports.cancel", data, settings, {}).catch(() => {});
    throw error;
  });
}

/** @type {Saver} */
export const saveImputedRows = (capture, watch) => saveLabelledRows(capture, watch, { impute: true });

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

/** @type {Saver} */
export async function savePoints(capture, watch) {
  const { runner, data, settings } = capture;
  const rows = await gather(capture, watch, (job) => runner.library.call("exports.points", data, settings, { job }));
  return save(capture.fileName("-points.csv"), rows, "text/csv");
}

/** @type {Saver} */
export async function saveResult(capture, watch) {
  const { runner, data, settings } = capture;
  await watch.wait(runner.settled());
  const result = resultOf(capture.run);
  if (!result) throw new Refusal("There is no result yet.");
  const { labels } = (
    await watch.wait(runner.session.call("exports.labels", data, settings, { state: stateOf(capture) }))
  ).buffers;
  const text = JSON.stringify({ ...result, labels: Array.from(labels) });
  return save(capture.fileName("-result.json"), `${text}\n`, "application/json");
}

/** @type {Saver} */
export async function saveModel(capture, watch) {
  const { runner, data, settings } = capture;
  const request = { state: stateOf(capture), own_steps: capture.ownCode };
  const { buffers } = await watch.wait(runner.library.call("models.save", data, settings, request));
  return save(
    capture.fileName("-model.json"),
    /** @type {Uint8Array<ArrayBuffer>} */ (buffers.model),
    "application/json",
  );
}

/** @type {Saver} */
export async function saveScript(capture, watch) {
  const { runner, data, settings, ownCode, history } = capture;
  const entry = /** @type {Entry} */ (capture.entry);
  // Steps that the user's own code took cannot be repeated, only scored.
  const first = ownCode ? entry : history[0];
  const request = {
    first: first.state,
    state: entry.state,
    source: capture.title,
    rows_file: capture.fileName("-rows.csv"),
  };
  const { script, apart } = (await watch.wait(runner.library.call("exports.script", data, settings, request))).reply;
  const rows =
    apart &&
    (await gather(capture, watch, (job) => runner.library.call("exports.script_rows", data, settings, { job })));
  // The ending also keeps a file called numpy.csv from giving a script that shadows NumPy.
  const name = save(capture.fileName("-fit.py"), script, "text/x-python");
  return rows ? `${name} and ${save(request.rows_file, rows, "text/csv")}, which it reads` : name;
}

/** @type {Saver} */
export async function saveAnimation(capture, watch) {
  const unfetched = () => Promise.reject(new Error("The encoder could not be fetched. Check the connection."));
  const { animate } = await watch.wait(import("./animation.js").catch(unfetched));
  return save(capture.fileName("-run.gif"), await animate(capture, watch), "image/gif");
}
