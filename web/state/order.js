/** The order of a table's rows, as a scene has it. */
/** @import {Scene} from "./scene.js" */
/** @import {Data, Order} from "./types.js" */
import { isCoordinate, isRecord, need, text } from "./checks.js";

/** @type {(cell: unknown) => boolean} */
const isLabel = (cell) => isCoordinate(cell) || typeof cell === "string";

/** @param {Pick<Data, "order" | "n">} data Returns the setting `sequences`: an id for each row, if there are several. */
export function writeSequences({ order, n }) {
  if (!order || order.starts.length < 2) return undefined;
  return order.ids.flatMap((id, i) => Array((order.starts[i + 1] ?? n) - order.starts[i]).fill(id));
}

/** @type {(order: Order) => Scene} */
export const writeOrder = ({ sequence_column, time, times }) => ({
  ...(sequence_column && { sequence_column }),
  ...(time && { time }),
  ...(times.length > 0 && { times }),
});

/**
 * @param {Scene} scene
 * @param {number} n
 * @returns {Order | null}
 */
export function readOrder({ order, settings, unused }, n) {
  const each = settings?.sequences ?? unused?.sequences;
  if (!order && !each && settings?.model !== "hmm") return null;
  need(isRecord(order ?? {}), '"order"', "an object");
  const { sequence_column: column = "", time = "", times = [] } = order ?? {};
  need(!settings?.time, 'the setting "time"', 'left out. The times for the axis are the "times" of "order"');
  const sound = Array.isArray(times) && times.length <= n && times.every((it) => it === null || isLabel(it));
  need(sound, '"times"', "a number, a text or null for each row");
  need(!each || (Array.isArray(each) && each.length === n && each.every(isLabel)), '"sequences"', "an id for each row");
  /** @type {(string | number)[]} */
  const ids = each?.length ? each : [1];
  const starts = ids.flatMap((id, row) => (id === ids[row - 1] ? [] : row));
  return {
    starts,
    ids: starts.map((row) => ids[row]),
    sequence_column: text(column, '"sequence_column"'),
    time: text(time, '"time"'),
    times: times.slice(),
  };
}
