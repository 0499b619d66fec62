/** The parameter table with the truth in it: what the points came from, matched with the fitted components. */
/** @import {Data, Start} from "../../state/types.js" */
/** @import {Lab} from "../../shell/lab.js" */
import { html } from "lit-html";
import { parameters } from "../../kit/parameters.js";
import { Task } from "../../kit/task.js";
import { familyName } from "../../state/families.js";
import { groupsOf, letterOf, MOST_GROUPS } from "../../state/groups.js";
import styles from "./true-parameters.css";

/**
 * `component` is null for a true group that no component stands for.
 * @typedef {{parameters: Start, groups: {group: number, letter: string, component: number | null}[]}} Matched
 */

/**
 * A typed mixture, or else the shapes that the points were painted from, weighted by their numbers of points.
 * @param {Data} data
 * @returns {Start & {family: string} | null}
 */
function truthOf({ mixture, sources, origins, n }) {
  if (mixture || !sources.length || sources.length > MOST_GROUPS) return mixture;
  const weights = sources.map(() => 0);
  for (const origin of origins ?? []) if (origin >= 0) weights[origin] += 1 / n;
  const tailed = sources.filter(({ dof }) => dof).length;
  return {
    family: !tailed ? "gaussian" : tailed === sources.length ? "student-t" : "",
    weights,
    means: sources.map(({ mean }) => mean),
    covariances: sources.map(({ covariance }) => covariance),
    ...(tailed === sources.length && { dof: sources.map(({ dof }) => Number(dof)) }),
  };
}

/**
 * @param {Matched} truth
 * @param {number | null} j A component, or null for the groups that have none.
 * @param {import("../../kit/parameters.js").Cells} cells
 */
function rowsOf(truth, j, cells) {
  return truth.groups
    .filter(({ component }) => component === j)
    .map(({ group, letter }) => {
      const about = `True group ${letter}, which ${j === null ? "no component" : `component ${j + 1}`} stands for`;
      return html`<tr class="true muted" ?data-matched=${j !== null} title=${about}><th scope="row" aria-label=${about}>true ${letter}</th>${cells(truth.parameters, group)}</tr>`;
    });
}

export default class TrueParameters {
  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    lab.adopt(styles);
    /** @type {Task<(Matched & {key: string}) | null>} */
    this.task = new Task(lab);
  }

  render() {
    const truth = this.#matched();
    return parameters(this.lab, truth ? (j, cells) => rowsOf(truth, j, cells) : undefined);
  }

  /** @returns {Matched | null} */
  #matched() {
    const { doc, run, runner } = this.lab;
    const [{ entry }, { settings }] = [run, doc];
    const data = entry?.segment.data;
    const origins = data?.origins;
    if (!entry || !origins || run.problem) return null;
    const key = String([data.lineage, settings.k, familyName(settings)]);
    const found = this.task.follow([entry], async () => {
      const truth = truthOf(data);
      if (!truth) return null;
      const { reply } = await runner.session.call("typed.match", data, settings, { state: entry.state }, { origins });
      const groups = (groupsOf(data)?.labels ?? []).map((group, rank) => ({
        group,
        letter: letterOf(rank),
        component: reply.components[group],
      }));
      // Another family's matrix means something else.
      const shared = truth.family === familyName(settings) ? truth : { weights: truth.weights, means: truth.means };
      return { key, parameters: shared, groups };
    });
    return found?.key === key ? found : null;
  }
}
