/** Makes each kind of file and hands it to the user. */
/** @import {Entry} from "../../state/types.js" */
/** @import {Watch} from "../../kit/task.js" */
/** @import {Capture} from "../../kit/capture/capture.js" */

import { gather, save, saveLabelledRows, stateOf } from "../../kit/capture/saving.js";
import { fetchScript } from "../../state/fetch-script.js";
import { Refusal } from "../../state/limits.js";
import { resultOf } from "../../state/result.js";

/** @typedef {(capture: Capture, watch: Watch) => Promise<string>} Saver It resolves to the names of what was saved. */

/** @type {Saver} */
export const saveImputedRows = (capture, watch) => saveLabelledRows(capture, watch, { impute: true });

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
  const { animate } = await watch.wait(fetchScript(() => import("./animation.js")));
  return save(capture.fileName("-run.gif"), await animate(capture, watch), "image/gif");
}
