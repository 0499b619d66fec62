"""Where to look for the clusters in a table of many columns: principal axes, discriminant axes, and the best columns.

All of it is computed on standardised columns, so none of it depends on their units.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, accumulate
from em_core.data.dataset import Dataset
from em_core.families.moments import LEAST_WEIGHT, counts_of
from em_core.messages import Template, refusal
from em_core.results.prediction import Predictor

FEW_COLUMNS = 5
"""Up to so many, one can look at every pair."""
MOST_ROWS = 20_000
MOST_COLUMNS = 3_000
"""Axes need a matrix with an entry for every pair of columns."""
ROWS_FOR_A_DIRECTION = 3
"""With as many directions as rows, any clusters can be told apart perfectly, and each would be drawn as one dot."""
NEGLIGIBLE = 1e-9
GOLDEN_RATIO = (5**0.5 - 1) / 2
TOO_WIDE = Template(
    "Axes are found for at most {most:,} columns, and these data have {d:,}. Name a few columns to draw."
)


class Plane(NamedTuple):
    """Two uncorrelated axes. A row lies at `directions @ (row - centre)`. The arrays are in the user's units."""

    names: list[str]
    centre: Array
    directions: Array
    """(2, d)"""
    steps: Array
    """(2, d): how much each column changes, on average, for a step of 1 along an axis."""
    correlations: Array
    """(2, d): of each axis with each column."""

    def place(self, points: Array) -> Array:
        """(n, 2) for rows (n, d)."""
        return (points - self.centre) @ self.directions.T

    def shape(self, covariances: Array) -> Array:
        """(..., 2, 2) for covariances (..., d, d)."""
        return self.directions @ covariances @ self.directions.T


class Standardised(NamedTuple):
    """The columns as `(x - mean) * factors`, where x is in a data set's coordinates. A constant's factor is 0."""

    mean: Array
    factors: Array
    correlations: Array


def principal_axes(data: Dataset) -> Plane:
    """The two directions in which the standardised columns vary most. They do not depend on a fit."""
    _check_width(data)
    columns = _standardised(data.mean, data.covariance)
    variances, vectors = _eigen(columns.correlations)
    shares = variances[:2] / max(variances.sum(), 1.0)
    names = [f"principal axis {at + 1} ({share:.0%} of the variance)" for at, share in enumerate(shares)]
    return _plane(data, columns, _upright(vectors[:2]), names)


class Separation:
    """How the clusters of a fit differ. A row counts in each by its responsibility, and noise does not count."""

    def __init__(self, predictor: Predictor) -> None:
        data = self._data = predictor.data
        # Even steps could meet only one of several groups that take turns.
        spread = (np.arange(MOST_ROWS) * GOLDEN_RATIO % 1 * data.n).astype(np.intp)
        rows = np.arange(data.n) if data.n <= MOST_ROWS else spread
        x = data.observed[:, rows]
        points: Array | None = data.outward(x.T)
        seen = ~np.isnan(x)
        if data.timeline is not None:  # A chain judges its rows only in their order.
            points = None
        picked = slice(None) if points is not None else data.row_numbers(rows)
        shares = predictor.predict_proba(points)[picked].T[: predictor.settings.k] * data.row_weights[rows]
        shares /= max(shares.sum(), LEAST_WEIGHT)
        if not seen.all():
            x = data.inward(predictor.impute(points)[picked]).T
        weights, counts = shares.sum(axis=0), counts_of(shares)
        mean = x @ weights
        offsets = x - mean[:, None]
        factors = _factors(mean, offsets**2 @ weights)
        z = offsets * factors[:, None]
        self._means = accumulate(shares, z) / counts[:, None]
        self._mean, self._offsets, self._weights, self._counts = mean, offsets, weights, counts
        self._n = len(rows)
        self.shares = _shares_between(z, seen, shares)
        """For each column, the share of its variance that lies between the clusters: the correlation ratio, squared."""
        for column in predictor.settings.family.categories:
            self.shares[column] = _share_of_levels(data.observed[column, rows], shares)

    @cached_property
    def _columns(self) -> Standardised:
        _check_width(self._data)
        return _standardised(self._mean, accumulate(self._offsets * self._weights, self._offsets))

    @cached_property
    def _between(self) -> Array:
        return (self._means.T * self._counts) @ self._means

    @property
    def ranking(self) -> list[int]:
        """The columns, from the one that separates best."""
        order: list[int] = np.argsort(-self.shares, kind="stable").tolist()
        return order

    def best_pair(self) -> tuple[int, int]:
        """The two columns that separate best together, by Pillai's trace. The two best alone may say the same thing."""
        r, between = self._columns.correlations, self._between
        own, room = between.diagonal(), 1 - r**2
        traces = (own + own[:, None] - 2 * r * between) / np.where(room > NEGLIGIBLE, room, np.inf)
        np.fill_diagonal(traces, -1.0)
        first, second = sorted(divmod(int(traces.argmax()), len(own)), key=self.ranking.index)
        return first, second

    def axes(self) -> Plane:
        """Fisher's discriminant axes. Two clusters have one, and the other is then the principal axis of the rest."""
        correlations = self._columns.correlations
        variances, vectors = _eigen(correlations)
        rank = min(int((variances > NEGLIGIBLE * variances[0]).sum()), max(2, self._n // ROWS_FOR_A_DIRECTION))
        whitener = vectors[:rank] / np.sqrt(variances[:rank, None])
        shares, turned = _eigen(whitener @ self._between @ whitener.T)
        shares = shares[shares > NEGLIGIBLE][:2]
        if not len(shares):
            return principal_axes(self._data)
        found = turned[: len(shares)] @ whitener
        # An axis has no sign of its own. With the first cluster on the low side, it does not flip from step to step.
        found *= np.where(found @ self._means[0] > 0, -1.0, 1.0)[:, None]
        names = [f"discriminant axis {at + 1} ({share:.0%} between clusters)" for at, share in enumerate(shares)]
        if len(found) == 1:
            explained = found @ correlations
            rest = _upright(_eigen(correlations - explained.T @ explained)[1][:1])
            found = np.vstack([found, rest - (rest @ explained.T) * found])
            names.append("principal axis of the rest")
        return _plane(self._data, self._columns, found, names)


def _shares_between(z: Array, seen: Array, shares: Array) -> Array:
    """Only cells that were seen count. An expected value lies near its cluster's mean, and would flatter the column."""
    z = z * seen
    counts, sums = np.maximum(accumulate(shares, seen * 1.0), LEAST_WEIGHT), accumulate(shares, z)
    of_the_mean = sums.sum(axis=0) ** 2 / counts.sum(axis=0)
    between, total = (sums**2 / counts).sum(axis=0) - of_the_mean, z**2 @ shares.sum(axis=0) - of_the_mean
    return np.asarray(np.clip(between / np.where(total > NEGLIGIBLE, total, np.inf), 0.0, 1.0))


def _share_of_levels(codes: Array, shares: Array) -> float:
    """Give the same share for a category, over the indicators of all its levels: Goodman and Kruskal's tau."""
    seen = ~np.isnan(codes)
    table = np.array([np.bincount(codes[seen].astype(np.intp), own[seen], 1) for own in shares], dtype=np.float64)
    table = table / max(table.sum(), LEAST_WEIGHT)
    by_chance = (table.sum(axis=0) ** 2).sum()
    by_cluster = ((table**2).sum(axis=1) / counts_of(table)).sum()
    return float(max(by_cluster - by_chance, 0.0) / (1 - by_chance)) if 1 - by_chance > NEGLIGIBLE else 0.0


def _check_width(data: Dataset) -> None:
    if data.d > MOST_COLUMNS:
        raise refusal(TOO_WIDE, d=data.d, most=MOST_COLUMNS)


def _factors(mean: Array, variances: Array) -> Array:
    deviations = np.sqrt(variances)
    return 1 / np.where(deviations > 1e-13 * np.abs(mean), deviations, np.inf)


def _standardised(mean: Array, covariance: Array) -> Standardised:
    factors = _factors(mean, covariance.diagonal())
    return Standardised(mean, factors, covariance * factors * factors[:, None])


def _eigen(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues from the largest, and the vectors as rows."""
    values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1], 0.0), vectors.T[::-1]


def _upright(vectors: Array) -> Array:
    """Each with the sign that makes its largest entry positive."""
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    return vectors * np.where(largest < 0, -1.0, 1.0)


def _plane(data: Dataset, columns: Standardised, vectors: Array, names: list[str]) -> Plane:
    covariances = vectors @ columns.correlations
    variances = (covariances * vectors).sum(axis=1, keepdims=True)
    variances = np.where(variances > NEGLIGIBLE, variances, np.inf)
    factors = columns.factors / data.scale
    steps = covariances / variances / np.where(factors > 0, factors, np.inf)
    return Plane(names, data.outward(columns.mean), vectors * factors, steps, covariances / np.sqrt(variances))
