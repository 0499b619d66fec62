/** The shapes that the page's modules share. Nothing here runs. */

/**
 * A Gaussian that points were drawn from or, with `dof`, a Student-t.
 * @typedef {{mean: number[], covariance: number[][], dof?: number}} Source
 */

/** @typedef {Partial<Settings> & {decimals?: number, range?: number[]}} Generated Its seed, its family's options, and the `range` of a line's x. */

/**
 * @typedef {object} Order
 * @property {number[]} starts The first row of each sequence, from 0 up.
 * @property {(string | number)[]} ids What each sequence is called.
 * @property {string} [sequence_column] The column that the ids came from, if any.
 * @property {string} time The name of the time axis, or "".
 * @property {(number | string | null)[]} times What the axis calls the first rows. They have no part in the fit.
 */

/**
 * Shares to show along time in place of the posterior, such as those of the forward pass while it runs.
 * @typedef {object} Sweep
 * @property {string} label One word, for the ribbon.
 * @property {Uint8Array} values K rows of N, from 0 to 255. They are shown where the front has passed.
 * @property {Uint8Array} [ahead] The same, for the other side. Without it that side is blank.
 * @property {1 | -1} direction 1 is forward in time.
 * @property {number} front It stands just before this row, from 0 to N.
 */

/**
 * A copy of a picture that is small enough to redraw at every step. Its pixels are as an ImageData holds them.
 * @typedef {{width: number, height: number, pixels: Int32Array, fileBytes: number}} Preview
 */

/**
 * The picture that points were sampled from. The site has the `example`. Any other has a `preview`, unless the points
 * came from a link or a scene file.
 * @typedef {{width: number, height: number, example?: true, preview?: Preview}} Photo
 */

/**
 * A table of points. It never changes: an edit makes a new one.
 * @typedef {object} Data
 * @property {number} id Unique in the page; the worker's cache is keyed by it.
 * @property {number} lineage Shared by tables that are edits of one another.
 * @property {Int32Array | null} rowIds What each row is called in all those tables. Null while they are 0 to n - 1.
 * @property {number} nextRowId For the next row that is painted.
 * @property {Float64Array} values Row after row. A missing cell is NaN.
 * @property {number[]} gaps The rows that have one.
 * @property {number} n
 * @property {number} d
 * @property {string[]} columns
 * @property {(string[] | null)[] | null} levels For each column of categories, what its codes stand for. Null if there is none.
 * @property {boolean} drawn Made on the canvas, so both axes have one scale and no names.
 * @property {Source[]} sources
 * @property {Int32Array | null} origins Each row's true group (an index of `sources` if there are any), or -1.
 * @property {string[]} groupNames What the file calls each true group, if it does.
 * @property {(Start & {family: string}) | null} mixture The typed one that all the rows were drawn from, until they are edited.
 * @property {Generated} [generated] How they were drawn from it.
 * @property {Float64Array | null} weights How many times each row counts, above 0. Null if each counts once.
 * @property {Int32Array | null} known The component that each row is known to come from, or -1. Null if none is.
 * @property {string[]} knownNames What the file calls each of those labels, if it does.
 * @property {Order | null} order Null unless the rows are steps in time.
 * @property {Photo} [photo] If the rows are pixels: red, green and blue, and perhaps a position.
 * @property {string} name
 * @property {string} credit
 * @property {boolean} imported A table from a file, a paste or a link, or an edit of one. It may be confidential.
 */

/**
 * What crosses the bridge is declared in em_core/lab. In Settings, `start` is the kind of start that Restart draws.
 * @typedef {import("../generated/protocol.js").Settings} Settings
 * @typedef {import("../generated/protocol.js").Start} Start
 * @typedef {import("../generated/protocol.js").Degeneracy} Degeneracy
 * @typedef {import("../generated/protocol.js").TracedDensities} Densities
 * @typedef {import("../generated/protocol.js").Snapshot} Snapshot
 * @typedef {import("../generated/protocol.js").Viewport} Viewport
 */

/**
 * A row of the log.
 * @typedef {object} LogRow
 * @property {number} iteration It continues to count after the points change.
 * @property {number} n How many points it was computed on.
 * @property {Snapshot} state
 */

/**
 * Where the run on the present points begins.
 * @typedef {object} Origin
 * @property {Start | null} start Null asks Python to draw one.
 * @property {number} first The number of the start's iteration. Above 0, the run continues one on other points.
 * @property {LogRow[]} earlier The log of the iterations on those other points.
 * @property {boolean} [moved] The start's `means` were placed by hand, and its other parameters have yet to follow.
 * @property {number} [reached] The iteration up to which the log is computed again after a reload.
 */

/**
 * A run on one table of points. Until Python has made the run itself, it may come from a `recording`.
 * @typedef {Origin & {data: Data, start: Start, recording?: import("./recording.js").Recording}} Segment
 */

/** @typedef {LogRow & {segment: Segment}} Entry */

/** @typedef {[number, number, number, number]} Box Left, right, bottom and top, in the data's units. */

/** @typedef {{rows: Int32Array, means: number[][]}} Expected Some rows that have gaps, and their conditional means. */

/**
 * K rows of N, from 0 to 255, and one more for any noise. A row that the fit dropped has only zeros.
 * `influence` is how much each row counts, in a family where that varies. `path` is a chain's Viterbi path.
 * @typedef {{data: Data, k: number, values: Uint8Array, expected?: Expected, influence?: Float32Array, path?: Uint8Array}} Responsibilities
 */

/**
 * The posterior over a grid, K planes (and one for any noise) with the top row first, and the borders of hard assignment as x1, y1, x2, y2.
 * @typedef {{box: Box, width: number, height: number, k: number, values: Uint8Array, edges: Float64Array}} Field
 */

/** @typedef {"columns" | "principal" | "discriminant"} Axes What the plot of more than two columns is drawn on. */

/** @typedef {{size: number, elongation: number, angle: number, dof?: number}} Brush With `dof` it has heavy tails. */

/** @typedef {"fit" | "truth" | "none" | "own"} Colouring What the colours of the points stand for. Only pixels have their own. */

/** @typedef {"brush" | "erase" | "move" | "label"} Tool */

/** @typedef {import("./view.js").View["staging"]} Staging The switches that a scene keeps. */

/** @typedef {{source: string, exercise?: string, solution?: false}} Code The user's own Python. */

/**
 * All that a scene describes.
 * @typedef {object} Contents
 * @property {Data} data
 * @property {Settings} settings
 * @property {Start | null} [start]
 * @property {boolean} [pinned] The start was chosen, so it is not drawn again when the points change.
 * @property {number} [first] The number of the start's iteration.
 * @property {LogRow[]} [earlier] Only the autosave keeps these, and the next two.
 * @property {number} [reached] The log's last iteration.
 * @property {import("./cures.js").Attempts} [attempts]
 * @property {number} [iteration] The iteration to show.
 * @property {Start} [poster] That iteration's parameters, to draw until Python has replayed the run.
 * @property {Box} [view]
 * @property {[number, number]} [pair]
 * @property {Brush} [brush]
 * @property {string} [preset]
 * @property {Code} [code]
 * @property {Staging} [staging] Without it, the switches that suit any points stay as the user has them.
 * @property {string} [caption]
 * @property {import("./names.js").Names} [names]
 */

/** @typedef {Record<string, Uint8Array | Int32Array | Float32Array | Float64Array>} Buffers */

/**
 * A line to Python for one run at a time. It sends the points when the worker lacks them.
 * @typedef {object} Session
 * @property {import("../transport/ops.js").SessionCall} call
 * @property {Promise<void> | null} [starting] Python's start, while it is not up.
 * @property {() => void} release Frees what the worker holds. The session stays usable.
 */

/**
 * Where a figure looks for a recording of its run. web/transport/recordings.js has the details.
 * @typedef {Pick<import("../transport/recordings.js").Recordings, "core" | "has" | "find">} Recordings
 */

/**
 * The user's code as a session. `stop` gives the figure back to the library.
 * @typedef {Session & {drawsStarts: boolean, slow: boolean, stop: () => void, saved: SavedCode | null}} Driver
 *
 * @typedef {object} SavedCode What it takes to run the code again after a reload.
 * @property {string} source
 * @property {boolean} drawsStarts
 * @property {Partial<Settings>} before The settings that Run put aside.
 */

export {};
