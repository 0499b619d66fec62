/** What a reload brings back: the scene, and what is personal or too long to go into a link. */
/** @import {SavedAttempts} from "./cures.js" */
/** @import {FigureState} from "./figure.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Contents, LogRow, SavedCode} from "./types.js" */
import { readAttempts, saveAttempts } from "./cures.js";
import { positionOf, readScene, sceneOf } from "./scene.js";

/**
 * @typedef {SavedCode & ReturnType<typeof positionOf>} Running The user's code that drives the figure, and how far it got.
 * @typedef {Scene & {earlier?: LogRow[], reached?: number, cures?: SavedAttempts, imported?: boolean, running?: Running}} Work
 */

/**
 * @param {FigureState} figure
 * @returns {Work}
 */
export function workOf(figure) {
  const { doc, run } = figure;
  const saved = doc.driver?.saved;
  const running = saved && { running: { ...saved, ...positionOf(figure) } };
  return {
    ...sceneOf(figure, { packed: true }),
    earlier: run.origin.earlier,
    reached: reachedBy(figure),
    cures: saveAttempts(figure),
    imported: doc.data.imported,
    ...running,
  };
}

/** @param {FigureState} figure Returns the log's last iteration, if a reload can replay the run. */
function reachedBy({ doc, run }) {
  if (run.outdated || (doc.driver && !doc.driver.saved)) return undefined;
  return Math.max(run.latest?.iteration ?? 0, doc.origin.reached ?? 0);
}

/**
 * A list that is the same, item by item, for as long as `workOf` would give the same. It costs much less.
 * @param {FigureState} figure
 */
export const workKey = ({ doc, run, view, attempts }) => [
  ...[doc.data, doc.settings, doc.code, doc.driver, run.origin, run.entry, view.goal, doc.caption, doc.names],
  ...[run.latest, attempts, ...(attempts?.tones.values() ?? [])],
  ...[view.box, view.pair, view.brush, ...Object.values(view.staging)],
];

/**
 * @param {Work} work One from before scenes had a staging holds `switches` and `speed` instead.
 * @returns {Contents}
 */
export function contentsOf({ switches, speed, ...work }) {
  const older = switches && { ...switches, field: switches.showField, truth: switches.showTruth };
  const staging = work.staging ?? (older && { ...older, speed: speed === Infinity ? "fastest" : speed });
  const contents = asImported(readScene({ ...work, staging }), work.imported);
  const attempts = work.cures && readAttempts(work.cures, contents);
  return { ...contents, earlier: work.earlier, reached: work.reached, attempts };
}

/**
 * Marks a scene's points as imported. By default they are, unless they were painted or generated, or are an example's.
 * @param {Contents} contents
 * @param {boolean} [imported]
 * @returns {Contents}
 */
export function asImported(contents, imported) {
  const { data, preset } = contents;
  return { ...contents, data: { ...data, imported: imported ?? !(data.drawn || data.mixture || preset) } };
}

/**
 * @typedef {{name: string, n: number, editedAt: number, tabOnly?: boolean, open: () => Promise<void>, remove: () => Promise<void>}} KeptWork
 *
 * @typedef {object} KeptWorks What a panel needs of the autosave.
 * @property {() => Promise<KeptWork[]>} others
 * @property {boolean} tabOnly Whether the table on the plot goes when the tab is closed.
 * @property {(kept: boolean) => Promise<void>} keepTable
 */
