/**
 * Record the run of every preset and of every scene in plan.json, with the Python that ships and the page's own reader
 * of scenes. recordings.py has run_in_bundle.mjs call this.
 */

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { unpackScene } from "../web/state/link.js";
import { isOwn } from "../web/state/own-family.js";
import { RECORDED_SEEDS } from "../web/state/player.js";
import { fetchPreset, PRESETS, TITLE_PRESET } from "../web/state/presets.js";
import { record } from "../web/state/recorder.js";
import { keyOf } from "../web/state/recording.js";
import { Session } from "../web/transport/session.js";

/** A session with a Python in this process. */
export function sessionWith(python) {
  const { call } = python.pyimport("bridge_adapter");
  return new Session({
    state: { stage: "ready" },
    async call(op, args, buffers = {}) {
      const [json, arrays, traceback] = call(JSON.stringify({ ...args, op }), Object.entries(buffers));
      const reply = traceback ? { error: { message: traceback } } : JSON.parse(json);
      if (reply.error) throw new Error(reply.error.message);
      return { reply, buffers: Object.fromEntries(arrays) };
    },
  });
}

/** The contents of every scene to record. `scenes` are packed as in links. */
export async function runsToRecord(scenes) {
  const title = await fetchPreset(TITLE_PRESET);
  const all = await Promise.all([
    ...PRESETS.map(({ id }) => fetchPreset(id)),
    ...RECORDED_SEEDS.map((seed) => ({ ...title, settings: { ...title.settings, seed }, start: null })),
    ...scenes.map(unpackScene),
  ]);
  // A family that is code plays only once the reader has run it, and only Python can redraw a photograph.
  return all.filter(({ data, settings }) => !isOwn(settings.family) && !data.photo);
}

export default async function recordRuns(python, folder) {
  const { core, scenes } = JSON.parse(readFileSync(path.join(folder, "plan.json"), "utf8"));
  const session = sessionWith(python);
  const runs = new Map((await runsToRecord(scenes)).map((contents) => [keyOf(contents, core), contents]));
  for (const [key, contents] of runs) {
    const file = await record(session, contents, core);
    writeFileSync(path.join(folder, `run-${key}.bin`), Buffer.from(await file.arrayBuffer()));
  }
}
