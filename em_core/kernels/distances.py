"""Distances between rows, under any metric, computed a block at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.dataset import Dataset
from em_core.kernels.nearest import squared_distances, summed_differences
from em_core.messages import Template, refusal
from em_core.settings.checked import BAD_FUNCTION_VALUES, Metric, checked_distances

NO_DIRECTION = Template("{points}, {rows:rows}: a row of zeros has no direction. Drop it, or use another metric.")
MATRIX_OTHER_POINTS = Template("metric is a matrix, which has no distances to other points. Use a function as metric.")


class Space(NamedTuple):
    """A data set's rows under a metric. Distances are in the user's units, or standardised ones."""

    data: Dataset
    metric: Metric
    standardize: bool
    x: Array
    """(d, N): the rows as the metric needs them."""

    def between(self, first: Indices, second: "Indices | slice") -> Array:
        """Distances (m, n) between columns of `data.x`."""
        if isinstance(self.metric, np.ndarray):
            numbers = self.x[0].astype(np.intp)
            block: Array = self.metric[numbers[first][:, None], numbers[second]]
            return block
        return self.measure(self.x[:, first], np.ascontiguousarray(self.x[:, second]))

    def matrix(self, rows: Indices) -> Array:
        """All distances among some rows."""
        if callable(self.metric):  # Both ways, since a function of the user's may not be symmetric.
            return checked_distances(np.vstack([self.between(row[None], rows) for row in rows]), from_function=True)
        result = np.empty((len(rows), len(rows)))
        height = max(1, (1 << 16) // len(rows))
        for low in range(0, len(rows), height):
            block = self.between(rows[low : low + height], rows[low:])
            result[low : low + height, low:] = block
            result[low:, low : low + height] = block.T
        return result

    def measure(self, a: Array, b: Array) -> Array:
        """Distances (m, n) between rows that are in the form of `x`."""
        if callable(self.metric):
            return _by_function(self.metric, a, b)
        if self.metric == "manhattan":
            return summed_differences(a, b, np.absolute)
        squares = squared_distances(a, b)
        # Between unit vectors, one minus the cosine is half the squared distance, which does not cancel.
        return np.sqrt(squares, out=squares) if self.metric == "euclidean" else np.multiply(squares, 0.5, out=squares)

    def embed(self, points: Array) -> Array:
        """Other points (n, d), in the user's units, in the form of `x`."""
        if isinstance(self.metric, np.ndarray):
            raise refusal(MATRIX_OTHER_POINTS)
        if self.standardize:
            points = self.data.inward(points) - self.data.mean
        x = np.ascontiguousarray(points.T)
        if self.metric != "cosine":
            return x
        largest = np.abs(x).max(axis=0)
        x = x / np.where(largest > 0, largest, 1.0)
        result: Array = x / np.maximum(np.sqrt(np.einsum("dn,dn->n", x, x)), 1.0)
        return result


def space_of(data: Dataset, metric: Metric, standardize: bool) -> Space:
    """The data under a metric."""

    def make() -> Space:
        space = Space(data, metric, standardize, data.x)
        if isinstance(metric, np.ndarray):
            return space._replace(x=data.row_numbers(np.arange(data.n))[None].astype(np.float64))
        space = space._replace(x=space.embed(data.points if data.kept is None else data.points[data.kept]))
        if callable(metric):  # A few rows, so that most faults of a function show at once.
            space.matrix(np.arange(0, data.n, -(-data.n // 20)))
        elif metric == "cosine":
            check_directions(space.x, data.kept)
        return space

    return data.remember(("space", metric_key(metric), standardize), make)


def check_directions(x: Array, numbers: "Indices | None" = None) -> None:
    """Refuse rows (d, n) for which there is no cosine. `numbers` says where they stand among the points."""
    zeros = np.flatnonzero(~x.any(axis=0))
    if len(zeros):
        raise refusal(NO_DIRECTION, rows=(zeros if numbers is None else numbers[zeros]).tolist())


def metric_key(metric: Metric) -> str | int:
    """What to remember a metric's results under."""
    return metric if isinstance(metric, str) else id(metric)


def _by_function(metric: Callable[[Array, Array], float], a: Array, b: Array) -> Array:
    left, right = list(a.T.copy()), list(b.T.copy())
    values = [[metric(first, second) for second in right] for first in left]
    try:
        result = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        result = np.zeros(0)
    if (
        result.shape != (len(left), len(right))
        or not -1e-6 * max(1e-3, result.max()) <= result.min() <= result.max() < 1e200
    ):
        raise refusal(BAD_FUNCTION_VALUES)
    return np.maximum(result, 0.0)
