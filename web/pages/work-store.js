/**
 * The lab's work in IndexedDB. Each page load writes to a record of its own, so that no tab can overwrite another's.
 * A record is a `Work`, and a summary of it that is quick to list. If it is for one tab only, both are sealed.
 */
/** @import {Work} from "../state/work.js" */
/** @import {Sealed} from "../kit/sealing.js" */
import { createStore, delMany, get, getMany, promisifyRequest } from "idb-keyval";

/** Sites under one origin, as on GitHub Pages, each keep their own. */
export const SITE = new URL(".", location.href).pathname;

/** Of the records that hold nothing unique, so many are kept, with so many numbers in all. */
const [MOST_SPARE, MOST_SPARE_NUMBERS] = [30, 20e6];
/** Nothing tells whether the tab that sealed a record is closed, so that is assumed after 30 days without a save. */
const SEALED_LIFE_MS = 30 * 24 * 3600 * 1000;

/**
 * @typedef {object} Content The points and the code: what takes effort to make.
 * @property {string} id The same in every record that holds them.
 * @property {"user" | "example" | "link"} from
 *
 * @typedef {object} Summary
 * @property {string} id
 * @property {Content} content
 * @property {string[]} replaced The ids of the contents that were replaced in that tab, oldest first.
 * @property {number} editedAt When the content last changed.
 * @property {number} savedAt
 * @property {boolean} [tabOnly] Whether it is sealed, so that only the tab that wrote it can read it.
 * @property {string} name
 * @property {number} n
 * @property {number} d
 *
 * @typedef {Pick<Summary, "id" | "savedAt"> & {sealed: Sealed}} SealedSummary
 */

const KINDS = ["work", "summary", "sealed work", "sealed summary"];

const store = createStore("em-lab", "work");

/** @type {typeof import("../kit/sealing.js") | undefined} Once it is here, a write waits for nothing. */
let sealing;

export async function loadSealing() {
  sealing ??= await import("../kit/sealing.js");
  return sealing;
}

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** @param {string} id */
const keysOf = (id) => KINDS.map((kind) => [kind, SITE, id]);

/** @type {(kind: string) => Promise<any[]>} */
const readAll = (kind) =>
  store("readonly", (records) => promisifyRequest(records.getAll(IDBKeyRange.bound([kind, SITE], [kind, SITE, []]))));

/**
 * @param {Summary} record
 * @returns {Promise<Work | undefined>}
 */
export async function readWork({ id, tabOnly }) {
  const stored = await get([tabOnly ? "sealed work" : "work", SITE, id], store);
  return stored && tabOnly ? (await loadSealing()).unseal(stored) : stored;
}

/** @param {{id: string}[]} records */
export const removeWork = (records) =>
  delMany(
    records.flatMap(({ id }) => keysOf(id)),
    store,
  );

/** @returns {Promise<Summary[]>} Those that this tab can read. */
async function listSealed() {
  /** @type {SealedSummary[]} */
  const all = await readAll("sealed summary");
  if (!all.length) return [];
  const { unseal } = await loadSealing();
  return all.flatMap(({ sealed }) => unseal(sealed) ?? []);
}

/** @returns {Promise<Summary[]>} The latest edited first, and of equal ones the latest saved. */
export async function listWork() {
  // Without a connection, the code that unseals may be missing. The other work must open all the same.
  const all = (await Promise.all([readAll("summary"), listSealed().catch(() => [])])).flat();
  return all.sort((a, b) => b.editedAt - a.editedAt || b.savedAt - a.savedAt);
}

/** @param {Summary[]} all Returns one record of each content that the user made: one that outlasts the tab, if any does. */
export function usersOwn(all) {
  const lastingFirst = [...all.filter((it) => !it.tabOnly), ...all.filter((it) => it.tabOnly)];
  const firstOf = (/** @type {Content} */ { id }) => lastingFirst.find(({ content }) => content.id === id);
  return all.filter((it) => it.content.from === "user" && it === firstOf(it.content));
}

/**
 * @param {Work} work
 * @param {Omit<Summary, "savedAt" | "name" | "n" | "d">} about
 * @param {string[]} [superseded] The ids of records to delete, if the write succeeds.
 */
export async function writeWork(work, about, superseded = []) {
  const d = work.columns?.length;
  const summary = { ...about, savedAt: Date.now(), name: work.name ?? "", n: work.points?.length / d, d };
  /** @type {Record<string, unknown>} */
  let parts = { work, summary };
  if (about.tabOnly) {
    const { seal } = sealing ?? (await loadSealing());
    const { id, savedAt } = summary;
    parts = { "sealed work": seal(work), "sealed summary": { id, savedAt, sealed: seal(summary) } };
  }
  return store("readwrite", (records) => {
    for (const [kind, part] of Object.entries(parts)) records.put(part, [kind, SITE, about.id]);
    const otherForm = keysOf(about.id).filter(([kind]) => !(kind in parts));
    for (const key of [...otherForm, ...superseded.flatMap(keysOf)]) records.delete(key);
    // Left to commit by itself, a write made while the page is being left would be dropped.
    records.transaction.commit();
    return promisifyRequest(records.transaction);
  });
}

/**
 * Deletes old examples, links and copies, and what closed tabs have sealed. The last copy of the user's work stays.
 * @param {Summary[]} all
 */
export async function removeSpare(all) {
  const unique = new Set(usersOwn(all));
  const spare = all.filter((it) => !unique.has(it)).sort((a, b) => b.savedAt - a.savedAt);
  let numbers = 0;
  const surplus = spare.filter(({ n, d }, i) => {
    numbers += n * d;
    return i >= MOST_SPARE || numbers > MOST_SPARE_NUMBERS;
  });
  /** @type {SealedSummary[]} */
  const sealed = await readAll("sealed summary");
  const readable = new Set((await listSealed()).map(({ id }) => id));
  const expired = sealed.filter(({ id, savedAt }) => !readable.has(id) && Date.now() - savedAt > SEALED_LIFE_MS);
  return removeWork([...surplus, ...expired]);
}

/** The first release kept one scene for all tabs, and a list of those that links had replaced. They become records. */
export async function migrate() {
  const keys = [`scene ${SITE}`, `shelf ${SITE}`];
  const [latest, replaced] = await getMany(keys, store);
  /** @type {Work[]} */
  const scenes = [...(replaced?.scenes ?? []), ...(latest ? [latest] : [])];
  const ids = scenes.map(randomId);
  for (const [i, scene] of scenes.entries()) {
    const from = scene.code || (!scene.preset && scene.points?.length) ? "user" : "example";
    const editedAt = Date.now() - scenes.length + i;
    await writeWork(scene, { id: ids[i], content: { id: ids[i], from }, replaced: ids.slice(0, i), editedAt });
  }
  if (latest || replaced) await delMany(keys, store);
}
