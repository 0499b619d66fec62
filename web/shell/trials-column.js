/** The choice between one number of trials for all the rows, and a column that has each row's. */
/** @import {Lab} from "./lab.js" */

import { select } from "../kit/widgets.js";
import { hasRowTrials } from "../state/families.js";
import { fetchScript } from "../state/fetch-script.js";
import { changed } from "../state/settings.js";

/**
 * @param {Lab} lab
 * @param {string} value A column's number, or nothing for one number of trials.
 */
async function choose(lab, value) {
  const [{ data }, at] = [lab.doc, Number(value)];
  // The probabilities are of other columns then. Naming the seed draws a new start.
  const changes = { trials: value ? data.columns[at] : undefined, seed: lab.doc.settings.seed };
  if (!value || at === data.d - 1) return lab.doc.configure(changes);
  const { withColumnLast } = await fetchScript(() => import("../kit/column-last.js"));
  const { settings, caption } = lab.doc;
  if (lab.doc.data === data)
    lab.open({ data: withColumnLast(data, at), settings: changed(settings, changes), caption });
}

/**
 * @param {Lab} lab
 * @param {string} help
 */
export function trialsColumn(lab, help) {
  const { data, settings } = lab.doc;
  const columns = data.columns.map((label, at) => ({ value: String(at), label }));
  const chosen = hasRowTrials(settings) ? String(data.d - 1) : "";
  /** @type {(to: string) => void} */
  const change = (to) => choose(lab, to).catch((error) => lab.offerRetry(error, () => change(to)));
  return select("Out of", [{ value: "", label: "One number" }, ...columns], chosen, change, help);
}
