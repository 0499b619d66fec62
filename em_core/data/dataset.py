"""The rows to be fitted, in the coordinates that the algorithms work in."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from em_core.data.arrays import Array, Indices, Mask, accumulate, chunks, column_blocks, middle
from em_core.data.checks import column_name
from em_core.messages import Message, Template, refusal

if TYPE_CHECKING:
    from em_core.data.timeline import Timeline

SMALLEST_RANGE = 1e-100
SPACED_ROWS = 2_048
"""Rows that are enough for a median."""

T = TypeVar("T")
Scaling = Literal["common", "columns", "none"]

COLUMN_TOO_NARROW = Template("{points}, {column}: it varies by less than {limit:g}. Rescale it.")


class Scatter:
    """The covariance matrix of some rows, made when it is first read. A fit of independent columns never reads it."""

    def __init__(self, x: Array, shares: "Array | None", mean: Array) -> None:
        self._x = x
        self._shares = shares
        self._mean = mean

    @classmethod
    def given(cls, matrix: Array) -> "Scatter":
        scatter = cls(matrix, None, matrix)
        vars(scatter)["matrix"] = matrix
        return scatter

    @cached_property
    def matrix(self) -> Array:
        return _scatter(self._x, self._shares, self._mean, accumulate)


@dataclass(frozen=True, eq=False)
class KnownLabels:
    """The setting `known`, once it is read."""

    components: Indices
    """For each row of the table, the component that it is known to come from, or -1."""
    names: tuple[str, ...] = ()
    """The label of each of the first components. Points that are labelled in the lab have only numbers."""
    column: str | None = None
    notes: tuple[Message, ...] = ()
    by_rows: bool = False
    """Whether each component's rows were listed. `components` then ends at the last row that has a label."""

    def as_json(self) -> dict[str, Any]:
        """Write them as scenes do: the rows of each component, and any names."""
        rows = [np.flatnonzero(self.components == at).tolist() for at in range(self.least_k)]
        return {"rows": rows, **({"names": list(self.names)} if self.names else {})}

    @property
    def least_k(self) -> int:
        return max(len(self.names), int(self.components.max(initial=0)) + 1)

    def cluster_names(self, k: int) -> list[str] | None:
        """Name all k components, if the labels have names. Those that no label names go by their numbers."""
        further = (f"component {at + 1}" for at in range(len(self.names), k))
        return (
            [name or f"component {at + 1}" for at, name in enumerate(self.names)] + [*further] if self.names else None
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows of positive weight, as `(point - origin) / scale`. All fields from `x` to `spread` are in those units."""

    points: Array
    """(rows, d): every row as it was given."""
    kept: "Indices | None"
    """Which of `points` are in `x`; None for all."""
    origin: Array
    scale: Array
    x: Array
    """(d, N): a column of the table is a row here, so that NumPy's inner loops are long."""
    weights: "Array | None"
    total: float
    """The sum of the weights: the n of BIC."""
    mean: Array
    column_variances: Array
    scatter: Scatter
    low: Array
    high: Array
    spread: Array
    """Each column's deviation, or less where wide gaps inflate it. Floors and collapse are measured against it."""
    names: tuple[str, ...] | None = None
    notes: tuple[Message, ...] = ()
    copies: "Array | None" = None
    """Where the rows were given weights, how many rows of the table each stands for: 1, except in a sample."""
    gaps: "Mask | None" = None
    """(d, N): the missing cells, if the fit keeps them. In `x` they hold their column's median, for drawing starts."""
    dropped: "Mask | None" = None
    """Which of `points` were left out for missing cells. They have no label and no score."""
    bulk: "Array | None" = None
    """(2, d): `low` and `high` without a few far values, if a noise component leaves those out of its box."""
    known: "Indices | None" = None
    """(N,): the component that each row of `x` is known to come from, or -1. None if no row has a known label."""
    used: tuple[bool, ...] | None = None
    """If columns of the user's table were left out: which of them all are here."""
    timeline: "Timeline | None" = None
    """The order of the rows, for a model in which it counts."""
    labelling: KnownLabels | None = None
    """The known labels of all of `points`, with their names."""
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def d(self) -> int:
        return len(self.x)

    @property
    def n(self) -> int:
        return int(self.x.shape[1])

    @property
    def noise_bounds(self) -> Array:
        """(2, d): the low and the high corner of the box that a noise component fills."""
        return np.array([self.low, self.high]) if self.bulk is None else self.bulk

    @property
    def given_known(self) -> "Indices | None":
        """`known` for all of `points`."""
        return None if self.labelling is None else self.labelling.components

    @property
    def covariance(self) -> Array:
        """(d, d)"""
        return self.scatter.matrix

    @cached_property
    def observed(self) -> Array:
        """`x` with NaN in its gaps."""
        return self.x if self.gaps is None else np.where(self.gaps, np.nan, self.x)

    @cached_property
    def one_row(self) -> float:
        """The weight that counts as one row, also when the weights are shares and not counts."""
        return min(1.0, self.total / self.n)

    @cached_property
    def row_weights(self) -> Array:
        """The weights, as an array even when all are 1."""
        return np.ones(self.n) if self.weights is None else self.weights

    @cached_property
    def variance(self) -> Array:
        """Each column's variance. A constant column gets the others' mean, so this is safe to divide by."""
        variance = self.column_variances
        return np.where(self.high > self.low, variance, variance.mean() or 1.0)

    @cached_property
    def log_volume(self) -> float:
        """What to subtract from a log density to put it in the user's units."""
        return float(np.log(self.scale).sum())

    @cached_property
    def area(self) -> Array:
        """What to multiply a covariance by to put it in the user's units."""
        return np.outer(self.scale, self.scale)

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, computed once for this data set."""
        if key not in self.memo:
            self.memo[key] = make()
        value: T = self.memo[key]
        return value

    def inward(self, points: Array) -> Array:
        """(..., d) from the user's units."""
        return (points - self.origin) / self.scale

    def outward(self, points: Array) -> Array:
        """(..., d) to the user's units."""
        return points * self.scale + self.origin

    def coordinates_of(self, points: "Array | None") -> Array:
        """Rows (n, d) in the user's units as (d, n) in those of `x`. None means all the given rows."""
        if points is None and self.kept is None:
            return self.observed
        return np.clip(self.inward(self.points if points is None else points).T, -1e140, 1e140, order="C")

    def row_numbers(self, indices: Indices) -> Indices:
        """Where these columns of `x` stand in `points`."""
        return indices if self.kept is None else self.kept[indices]

    def moved(self, x: Array) -> "Dataset":
        """The same rows at other coordinates, for measuring distances between them only."""
        return replace(self, x=x, low=x.min(axis=1), high=x.max(axis=1), memo={})

    def take(self, indices: Indices, weights: Array) -> "Dataset":
        """Some rows, reweighted to stand for all. Coordinates, floors and priors stay those of the whole."""
        kept = self.row_numbers(indices)
        x = self.x.take(indices, axis=1)
        weights = weights * (self.total / weights.sum())
        copies = None if self.copies is None else self.copies[indices] * weights / self.row_weights[indices]
        gaps = None if self.gaps is None else self.gaps[:, indices]
        known = None if self.known is None else self.known[indices]
        taken = replace(self, kept=kept, x=x, weights=weights, copies=copies, gaps=gaps, known=known, memo={})
        return taken if self.timeline is None else replace(taken, timeline=self.timeline.taken(indices, weights))

    def sampled(self, indices: Indices, weights: Array) -> "Dataset":
        """`take` a random sample. Where known rows are few, it has them all, since each can decide a fit."""
        if self.known is None or np.count_nonzero(self.known >= 0) > len(indices):
            return self.take(indices, weights)
        is_known = self.known >= 0
        joined = np.zeros(self.n)
        joined[indices] = weights
        joined[is_known] = 0.0
        joined *= self.row_weights[~is_known].sum() / (joined.sum() or 1.0)
        joined[is_known] = self.row_weights[is_known]
        rows = np.flatnonzero(joined)
        return self.take(rows, joined[rows])


def make_dataset(
    points: Array, weights: "Array | None", scaling: Scaling, names: Sequence[str] | None, unscaled: Sequence[int] = ()
) -> Dataset:
    """Centre and scale checked points: each column to unit variance, all by one factor, or not at all.

    The columns that are `unscaled` stay as they are.
    """
    kept = None if weights is None or weights.all() else np.flatnonzero(weights)
    x = np.array((points if kept is None else points[kept]).T, order="C")
    if weights is not None and kept is not None:
        weights = weights[kept]
    d, n = x.shape
    total = float(n if weights is None else weights.sum())

    # Centre first: with timestamps as values, E[x^2] - E[x]^2 cancels every digit. The median, because one far
    # outlier would drag the mean away from all the other rows.
    origin = np.zeros(d) if scaling == "none" else middle(spaced_rows(x)).copy()
    origin[list(unscaled)] = 0.0
    x -= origin[:, None]
    low, high = x.min(axis=1), x.max(axis=1)
    shares = None if weights is None else weights / total
    mean = x.sum(axis=1) / n if shares is None else accumulate(shares[None], x)[0]
    variances = _scatter(x, shares, mean, lambda a, b: np.einsum("dn,dn->d", a, b))
    deviation = np.sqrt(variances)
    too_narrow = (high > low) & (deviation < SMALLEST_RANGE)
    if too_narrow.any():
        raise refusal(COLUMN_TOO_NARROW, column=column_name(int(too_narrow.argmax())), limit=SMALLEST_RANGE)
    if scaling == "columns":
        scale = np.where(deviation > 0, deviation, 1.0)
    else:  # A power of two divides exactly, so equal distances stay equal.
        scale = np.full(d, 1.0 if scaling == "none" else 2.0 ** int(np.frexp(deviation.max())[1]))
    scale[list(unscaled)] = 1.0
    x /= scale[:, None]
    spread = spread_of(spaced_rows(x), deviation / scale)
    labels = None if names is None else tuple(str(name) for name in names)
    return Dataset(
        points,
        kept,
        origin,
        scale,
        x,
        weights,
        total,
        mean / scale,
        variances / scale**2,
        Scatter(x, shares, mean / scale),
        low / scale,
        high / scale,
        spread,
        labels,
        copies=None if weights is None else np.ones(n),
    )


def _scatter(x: Array, shares: "Array | None", mean: Array, products: Callable[[Array, Array], Array]) -> Array:
    """The weighted mean of the `products` of the rows' offsets from their mean."""
    d, n = x.shape
    total: Any = 0.0
    for rows in chunks(n, d):
        offsets = x[:, rows] - mean[:, None]
        total += products(offsets, offsets) / n if shares is None else products(offsets * shares[rows], offsets)
    return np.asarray(total)


def spaced_rows(x: Array) -> Array:
    """At most SPACED_ROWS rows of (d, N), evenly spaced."""
    return x[:, :: -(-x.shape[1] // SPACED_ROWS)]


def spread_of(x: Array, deviation: Array) -> Array:
    """The range each column would have if all gaps between its values were typical, capped at its deviation.

    Two tight clusters far apart, or one far outlier, make the deviation huge and leave this as it was.
    """
    spread = np.minimum(deviation, np.concatenate([_even_range(x[columns]) for columns in column_blocks(x)]))
    spread = np.maximum(spread, 1e-30 * deviation)
    return np.where(spread > 0, spread, spread.max() or 1.0)


def _even_range(x: Array) -> Array:
    """For each column of (d, n): its median gap times the number of its gaps. Infinity if it has none."""
    values = np.sort(x, axis=1)
    gaps = np.diff(values, axis=1, append=values[:, -1:])
    # Values such as 0.1 + 0.2 and 0.3 are one value.
    is_gap = gaps > 1e-13 * np.maximum(np.abs(values + gaps), middle(np.abs(values))[:, None])
    counts = is_gap.sum(axis=1)
    medians = np.sort(np.where(is_gap, gaps, np.inf), axis=1)[np.arange(len(x)), counts // 2]
    ranges: Array = medians * np.maximum(counts, 1)
    return ranges
