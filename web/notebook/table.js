/** A table of points as it travels to and from Python. em_core/widget/table.py is the other end. */
/** @import {Scene} from "../state/scene.js" */
/** @import {Contents, Data} from "../state/types.js" */
import { rowIdsOf } from "../state/data.js";
import { writeSequences } from "../state/order.js";
import { readScene } from "../state/scene.js";
import { SCENES } from "../state/settings.js";
import { writeTruth } from "../state/truth.js";

/**
 * @typedef {object} Table
 * @property {Scene & {id: string, source: string}} description A table and all edits of it have the same `source`.
 * @property {{points: Float64Array, row_ids: Int32Array, weights?: Float64Array, labels?: Int32Array}} arrays
 */

/** @type {(data: Data, id: string, source: string) => Table} */
export function tableOf(data, id, source) {
  const { columns, levels, name, credit, weights, origins, nextRowId } = data;
  const { labels: _, ...truth } = writeTruth(data, true);
  const about = { columns, levels, axes: data.drawn ? "equal" : "free", name, credit, truth, next_row_id: nextRowId };
  const optional = { ...(weights && { weights }), ...(origins && { labels: origins }) };
  return {
    description: { id, source, ...about, ...(data.order && { order: data.order }) },
    arrays: { points: data.values, row_ids: rowIdsOf(data), ...optional },
  };
}

/** @type {(scene: Scene, table: Table) => Contents} */
export function contentsOf(scene, { description, arrays }) {
  const sequences = writeSequences({ order: description.order, n: arrays.row_ids.length });
  const contents = readScene({
    ...scene,
    ...description,
    version: SCENES.version,
    points: arrays.points,
    settings: { ...scene.settings, sample_weight: arrays.weights, sequences },
    truth: arrays.labels && { ...description.truth, labels: arrays.labels },
  });
  const nextRowId = description.next_row_id ?? contents.data.n;
  return { ...contents, data: { ...contents.data, rowIds: arrays.row_ids, nextRowId } };
}
