"""The shapes that the page and Python exchange. The build writes them for tsc too, as web/generated/protocol.d.ts.

An op is a function from `Call[Request]` to a reply. Both are TypedDicts, and stand beside the op unless several ops
share them. A field that is annotated with a JavaScript typed array travels as a buffer. All others travel as JSON.
"""

from typing import Annotated, Any, Literal, NotRequired, TypeAlias, TypedDict

import numpy as np

# In requests.
ByteBuffer: TypeAlias = Annotated[memoryview, "Uint8Array"]
IntegerBuffer: TypeAlias = Annotated[memoryview, "Int32Array"]
FloatBuffer: TypeAlias = Annotated[memoryview, "Float64Array"]

# In replies. They arrive flat, whatever their shape. The first step is spared the import of numpy.typing.
Bytes: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.uint8]], "Uint8Array"]
Integers: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int32]], "Int32Array"]
Singles: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.float32]], "Float32Array"]
Floats: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.float64]], "Float64Array"]

# The type `Settings` is made from the library's table of options.
Choices: TypeAlias = Annotated[dict[str, Any], "Settings"]
SomeChoices: TypeAlias = Annotated[dict[str, Any], "Partial<Settings>"]


class Nothing(TypedDict):
    pass


class Start(TypedDict, total=False):
    """Parameters in the user's units. For tsc the build adds those of every family, here and to Snapshot."""

    weights: list[float]
    means: list[list[float]]
    covariances: list[list[list[float]]]
    medoids: list[int]
    noise_weight: float
    initial: list[float]
    transitions: list[list[float]]


class Degeneracy(TypedDict):
    component: int
    kind: Literal["point", "flat", "empty"]
    rows: list[int]


class Event(TypedDict):
    kind: str
    component: int


class Snapshot(TypedDict):
    """One iteration, as an entry of the library's history. `iteration` counts from the last change of the points.

    `unscored` marks the start of variational Bayes, whose `objective` is no bound and cannot be compared with the rest.
    """

    iteration: int
    status: Literal["running", "converged", "max_iter", "collapsed"]
    objective: float
    gain: float | None
    reseeds: int
    weights: list[float]
    degenerate: list[Degeneracy]
    events: list[Event]
    log_likelihood: NotRequired[float]
    noise_weight: NotRequired[float]
    noise_bounds: NotRequired[list[list[float]]]
    means: NotRequired[list[list[float]]]
    covariances: NotRequired[list[list[list[float]]]]
    initial: NotRequired[list[float]]
    transitions: NotRequired[list[list[float]]]
    floored: NotRequired[list[int]]
    medoids: NotRequired[list[int]]
    unscored: NotRequired[bool]
    swap: NotRequired[list[int] | None]


class TableId(TypedDict):
    """`levels` come with the points, if some columns hold codes: a list for each of those, and None for the others."""

    id: int
    columns: list[str]
    label_names: NotRequired[list[str]]
    sequence_column: NotRequired[str]
    levels: NotRequired[list[list[str] | None] | None]


class SessionRequest(TypedDict):
    """What a session adds to each request. It sends the `points` and any `row_weights` only when the worker lacks them.

    So it does with `row_labels`: the component that each row is known to come from, or -1. Rows that are in
    order come with `sequence_starts`, the first row of each sequence.

    While the user's code takes the steps, `reported` has its (K, N) responsibilities at each of `reported_iterations`.
    """

    slot: int
    table: TableId
    settings: Choices
    points: NotRequired[FloatBuffer]
    row_weights: NotRequired[FloatBuffer]
    row_labels: NotRequired[IntegerBuffer]
    sequence_starts: NotRequired[IntegerBuffer]
    reported: NotRequired[FloatBuffer]
    reported_iterations: NotRequired[list[int]]


class Timed(TypedDict):
    """How long a request may work before it must answer."""

    ms: NotRequired[float]


class Sliced(TypedDict):
    """The reply to long work. Ask again until it is `done`. `progress` is from 0 to 1, or 0 where it is not known."""

    done: bool
    progress: float


class StateRequest(SessionRequest):
    state: Snapshot


class Viewport(TypedDict):
    """The left, right, bottom and top of the plot in the data's units, and its size in pixels."""

    box: tuple[float, float, float, float]
    width: float
    height: float


class Colours(TypedDict, total=False):
    """`responsibilities` is K rows of N bytes. `field` is K planes the size of `grid`, top row first.

    Noise adds a last row and a last plane. `influence` is how much each row counts, in a family where that varies.
    `edges` has x1, y1, x2, y2 for each piece of the borders between hard clusters. `expected` has a whole row, with
    its gaps filled, for each of `gap_rows`. `path` is a chain's Viterbi path.
    """

    responsibilities: Bytes
    path: Bytes
    influence: Singles
    gap_rows: Integers
    expected: Floats
    grid: tuple[int, int]
    field: Bytes
    edges: Floats


class TracedDensities(TypedDict):
    """`curves` has, for each component and each of `columns`, some rising values and the log density at them.

    With two columns, `levels` has the sums of those logarithms at which each component's contours lie.
    A family whose columns depend on each other has neither. One that is made for a table also has five
    `quantiles` for each component and each of the table's columns.
    """

    columns: list[int]
    weights: list[float]
    means: list[list[float]]
    curves: list[list[list[list[float]]]]
    levels: list[list[float]]
    surfaces: NotRequired[list[list[list[float]]]]
    """In place of curves, for a user's own family in two columns: each component's box, and heights on a grid in it."""
    quantiles: NotRequired[list[list[list[float]]]]
    along: NotRequired[list[float]]
    heights: NotRequired[list[list[float]]]
    offsets: NotRequired[list[float]]
    """For networks: rising values of the predictor on the plot, each one's outputs at them, and its offset."""
