/** What the lab's page asks of the Code tab as it opens. The tab's scripts are fetched only if they are needed. */
/** @import {Running} from "../state/work.js" */
/** @import {Lab} from "../shell/lab.js" */
import { fetchScript } from "../state/fetch-script.js";

/**
 * The code that drove the figure before a reload drives it again.
 * @param {Lab} lab
 * @param {Running} running
 */
export async function resumeCode(lab, running) {
  const { revision } = lab.doc;
  const module = await fetchScript(() => import("../features/code/code-runner.js")).catch(() => null);
  if (!module) lab.complain("Your code could not be run again. Check the connection, then press Run.");
  else if (lab.doc.revision === revision) module.codeRunnerOf(lab).resume(running);
}

/**
 * `?exercise=ID` in the address opens that exercise, with whatever the user has written for it so far.
 * @param {Lab} lab
 * @returns {Promise<void>}
 */
export async function openExercise(lab) {
  const address = new URL(location.href);
  const id = address.searchParams.get("exercise")?.trim().toLowerCase();
  if (!id) return;
  let modules;
  try {
    modules = await fetchScript(() =>
      Promise.all([import("../features/code/exercises.js"), import("../features/code/code-store.js")]),
    );
  } catch (error) {
    return lab.offerRetry(error, () => openExercise(lab));
  }
  const [{ EXERCISES, exerciseOf }, { codeStoreOf }] = modules;
  // A reload is to bring back the user's work, and not the exercise's points over it.
  address.searchParams.delete("exercise");
  history.replaceState(null, "", address);
  if (!exerciseOf(id)) {
    return lab.complain(`There is no exercise "${id.slice(0, 40)}". Use ${EXERCISES.map((it) => it.id).join(", ")}.`);
  }
  const store = codeStoreOf(lab);
  store.scrollWhenDrawn = true;
  store.openStandard(id);
}
