"""One column described in each cluster: quartiles of numbers, shares of levels, and gaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.studies.profiles.columns import Levels, Numbers

QUANTILES = {"minimum": 0.0, "q1": 0.25, "median": 0.5, "q3": 0.75, "maximum": 1.0}


@dataclass(frozen=True, eq=False)
class Grouping:
    """The rows' clusters. A row of weight 0 is in none, whatever its member says."""

    members: Indices
    """(n,): from 0 to `count` - 1."""
    weights: Array
    count: int

    @cached_property
    def sizes(self) -> Array:
        return self.totals(slice(None))

    @cached_property
    def has_counts(self) -> bool:
        """Whether a weight is a number of rows."""
        return not (self.weights % 1).any()

    @cached_property
    def rows_a_weight(self) -> float:
        """How many rows' worth of evidence one unit of weight is (Kish, 1965)."""
        return 1.0 if self.has_counts else float(self.weights.sum() / (self.weights @ self.weights))

    def totals(self, rows: "slice | Mask") -> Array:
        """Add up the weight of these rows in each cluster."""
        return np.bincount(self.members[rows], self.weights[rows], self.count).astype(np.float64)


class Ordered(NamedTuple):
    """The rows that have a value, from the lowest value up."""

    values: Array
    members: Indices
    weights: Array
    has_counts: bool

    def quantiles(self, shares: list[float], rows: "slice | Mask") -> Array:
        """Find quantiles of these rows. With counts, they are NumPy's and R's default ones of the repeated rows."""
        values, edges = self.values[rows], self.weights[rows].cumsum()
        if not len(values):
            return np.full(len(shares), np.nan)

        def value_at(places: Array) -> Array:
            return values[np.minimum(edges.searchsorted(places, side="right"), len(values) - 1)]

        if not self.has_counts:  # Where a share falls between two values, take their mean.
            places, slack = np.array(shares) * edges[-1], 1e-12 * edges[-1]
            return value_at(places - slack) / 2 + value_at(places + slack) / 2
        places = np.array(shares) * (edges[-1] - 1)
        below, above = value_at(np.floor(places)), value_at(np.ceil(places))
        between: Array = below + (above - below) * (places % 1)
        return between


class Measures(NamedTuple):
    """Each array has a row for each cluster, and a last one for all the rows."""

    name: str
    fitted: bool
    missing: Array
    """The weight of the rows that have no value."""
    quantiles: "Array | None" = None
    """(G + 1, 5): those of QUANTILES, for a column of numbers."""
    levels: tuple[str, ...] = ()
    """For any other column, the commonest first."""
    counts: "Array | None" = None
    """(G + 1, levels)"""


def in_order(column: Numbers, grouping: Grouping) -> Ordered:
    rows = np.flatnonzero(~np.isnan(column.values) & (grouping.weights > 0))
    rows = rows[column.values[rows].argsort()]
    return Ordered(column.values[rows], grouping.members[rows], grouping.weights[rows], grouping.has_counts)


def measure_numbers(column: Numbers, ordered: Ordered, grouping: Grouping, fitted: bool) -> Measures:
    shares = list(QUANTILES.values())
    quantiles = [ordered.quantiles(shares, ordered.members == cluster) for cluster in range(grouping.count)]
    quantiles.append(ordered.quantiles(shares, slice(None)))
    return Measures(column.name, fitted, _with_total(grouping.totals(np.isnan(column.values))), np.array(quantiles))


def measure_levels(column: Levels, grouping: Grouping, fitted: bool) -> Measures:
    width = len(column.levels) + 1
    cells = np.bincount(grouping.members * width + column.codes + 1, grouping.weights, grouping.count * width)
    counts = _with_total(cells.reshape(grouping.count, width).astype(np.float64))
    missing, counts = counts[:, 0], counts[:, 1:]
    used = np.flatnonzero(counts[-1]).tolist()
    order = sorted(used, key=lambda at: (-counts[-1, at], column.levels[at]))
    return Measures(column.name, fitted, missing, None, tuple(column.levels[at] for at in order), counts[:, order])


def _with_total(values: Array) -> Array:
    return np.concatenate([values, values.sum(axis=0, keepdims=True)])
