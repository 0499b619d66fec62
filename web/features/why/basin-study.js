/** The basins of one map, as finer and finer grids. Python runs each piece of a grid, and then plans the next grid. */
/** @import {Basins, PlaneRequest, SortedStarts, Stage} from "../../generated/protocol.js" */
/** @import {Data, Session, Settings} from "../../state/types.js" */
/** @import {ArgsOf} from "../../transport/ops.js" */

/** @typedef {{number: number, sorted: SortedStarts | null}} Piece */

export class BasinStudy {
  /** @type {Stage | null | undefined} Undefined before the first grid, and null after the last. */
  #stage;
  /** @type {Piece[]} */
  #pieces = [];

  /**
   * @param {Data} data
   * @param {Settings} settings
   * @param {ArgsOf<PlaneRequest>} plane
   * @param {boolean} held
   * @param {(basins: Basins) => void} show Called with each grid that is complete.
   */
  constructor(data, settings, plane, held, show) {
    this.data = data;
    this.settings = settings;
    this.plane = plane;
    this.held = held;
    this.show = show;
  }

  get pieces() {
    return this.#pieces.filter(({ sorted }) => !sorted);
  }

  /** A grid takes about as long as all those before it. */
  get share() {
    const done = 1 - this.pieces.length / (this.#pieces.length || 1);
    return this.#stage === null ? 1 : Math.min(1, (this.#stage?.share ?? 0) * (1 + done));
  }

  get needsSummary() {
    return this.#stage !== null && !this.pieces.length;
  }

  /**
   * @param {Session} session
   * @param {Piece} piece
   */
  async advance(session, piece) {
    const { grid } = /** @type {Stage} */ (this.#stage);
    const args = { ...this.plane, held: this.held, grid, piece: piece.number };
    piece.sorted = (await session.call("basins.sort", this.data, this.settings, args)).reply.sorted;
  }

  /** @param {Session} session */
  async summarize(session) {
    const pieces = this.#pieces.flatMap(({ sorted }) => sorted ?? []);
    const args = { ...this.plane, grid: this.#stage?.grid, pieces };
    const { reply } = await session.call("basins.plan", this.data, this.settings, args);
    if (reply.basins) this.show(reply.basins);
    this.#stage = reply.next;
    this.#pieces = Array.from({ length: reply.next?.pieces ?? 0 }, (_, number) => ({ number, sorted: null }));
  }
}
