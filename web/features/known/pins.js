/** Pinning a component's parameters at the values on show, and letting them go. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Settings} from "../../state/types.js" */
import { html } from "lit-html";
import { entryOf, familyOf, startOf } from "../../state/families.js";
import { logUpTo, originAfter } from "../../state/run.js";
import { applies, inEffect } from "../../state/settings.js";

export const pinIcon = html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d="M7 3h6M8 3v5l-2.5 3.5h9L12 8V3zM10 11.5V17" /></svg>`;

/** @type {(settings: Settings, name: string, j: number) => boolean} */
export const isPinned = ({ pins }, name, j) => (pins?.[name]?.[j] ?? null) !== null;

/** @param {Settings} settings Returns the family's parameters that no other setting holds. */
export const ownParameters = (settings) =>
  Object.entries(familyOf(settings).parameters)
    .filter(([, { held_by }]) => !held_by || !inEffect(held_by, settings))
    .map(([name]) => name);

/** @param {Lab} lab */
export const canPin = ({ doc, run }) => applies("pins", doc.settings) && !!run.entry && !run.problem;

/**
 * The run goes on from the iteration on show.
 * @param {Lab} lab
 * @param {string[]} names
 * @param {number} j
 * @param {boolean} on
 */
export function pin(lab, names, j, on) {
  const { doc, run } = lab;
  if (!run.entry) return;
  const start = startOf(run.entry.state);
  const resumes = run.ended;
  const lists = { ...doc.settings.pins };
  for (const name of names) {
    const value = on ? entryOf(doc.settings, start, name, j) : null;
    lists[name] = Array.from({ length: doc.settings.k }, (_, at) => (at === j ? value : (lists[name]?.[at] ?? null)));
  }
  const kept = Object.entries(lists).filter(([, list]) => list.some((value) => value !== null));
  const pins = kept.length ? Object.fromEntries(kept) : undefined;
  const { first, earlier } = originAfter(logUpTo(run.entry, run.history), true);
  doc.startFrom(start, { settings: { pins }, first, earlier, numbered: true });
  if (resumes && !on) lab.showRun();
}
