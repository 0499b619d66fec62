/** The cures that have been tried on a troubled run, and the form in which the autosave keeps them. */
/** @import {Cure} from "../generated/protocol.js" */
/** @import {FigureState} from "./figure.js" */
/** @import {Contents, Data, Settings, Start} from "./types.js" */

/**
 * The run that the cures are for.
 * @typedef {object} Attempts
 * @property {Data} data
 * @property {Settings} settings
 * @property {Start | null} start
 * @property {number} first The number of the start's iteration.
 * @property {Cure[]} cures
 * @property {Map<Settings, Cure | null>} runs Each try has settings of its own, by which it is known again after an
 *   Undo. A try with no cure has null.
 * @property {Map<Cure, string>} tones
 *
 * @typedef {Pick<Attempts, "settings" | "start" | "first" | "cures"> & {tones: string[], tried: number}} SavedAttempts
 *   `tried` is the index of the cure on show, or -1 for none.
 */

/**
 * Writes down the attempts, if the run on show is one of them or the troubled run itself.
 * @param {FigureState} figure
 * @returns {SavedAttempts | undefined}
 */
export function saveAttempts({ attempts, doc }) {
  if (attempts?.data !== doc.data) return undefined;
  const { settings, start, first, cures, runs, tones } = attempts;
  if (!runs.has(doc.settings) && settings !== doc.settings) return undefined;
  const shown = runs.get(doc.settings);
  const tried = shown ? cures.indexOf(shown) : -1;
  return { settings, start, first, cures, tried, tones: cures.map((cure) => tones.get(cure) ?? "") };
}

/**
 * @param {SavedAttempts} saved
 * @param {Contents} contents The run that was on show.
 * @returns {Attempts}
 */
export function readAttempts({ tried, tones, ...troubled }, { data, settings }) {
  const { cures } = troubled;
  return {
    ...troubled,
    data,
    runs: new Map([[settings, cures[tried] ?? null]]),
    tones: new Map(cures.map((cure, i) => [cure, tones[i]])),
  };
}
