"""How wide the data's groups are, judged without a fit: cut the rows in two, again and again, where that pays."""

import math
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices, middle
from em_core.data.dataset import Dataset, spaced_rows
from em_core.families.covariance import factorize
from em_core.families.degeneracy import FLATNESS

LEAST_SCATTER = 0.03
"""What every group's scatter begins from, as a share of the square of the data's spread."""
MEAN_PRECISION = 0.01
PATIENCE = 2
"""How many cuts in a row may fail to pay. The first cut through a grid of groups does."""
MOST_DEPTH = 10


class Group(NamedTuple):
    rows: float
    covariance: Array
    evidence: float
    """The logarithm of its marginal likelihood as one Gaussian, but for a constant for each row."""


def typical_covariance(data: Dataset) -> Array:
    """The harmonic mean of the groups' covariances, in which tight groups count most. It uses no randomness."""
    x = spaced_rows(data.x) / data.spread[:, None]
    weights = spaced_rows(data.row_weights[None])[0] / data.one_row
    groups = _groups(x, weights, _resolution(x), PATIENCE, MOST_DEPTH)
    # A stray row is a group of its own, and says nothing about widths.
    groups = [group for group in groups if group.rows > 2 * data.d] or groups
    precisions = factorize(np.array([group.covariance for group in groups])).precisions
    mean = np.average(precisions, axis=0, weights=[group.rows for group in groups])
    return factorize(definite(mean)).precisions * np.outer(data.spread, data.spread)


def definite(matrices: Array) -> Array:
    """Covariances (..., d, d), each widened a little if rounding has left nothing of its thin directions.

    One far row is enough for that.
    """
    variances = matrices * np.eye(matrices.shape[-1])
    with np.errstate(all="ignore"):
        sound = (factorize(matrices).precisions * variances).max(axis=(-2, -1)) < 1 / FLATNESS
    return np.where(sound[..., None, None], matrices, matrices + FLATNESS * variances)


def _resolution(x: Array) -> Array:
    """Half of each column's usual step between values. Equal values of a rounded column are no tight group."""
    ordered = np.sort(x, axis=1)
    steps = (row[row > 0] for row in ordered[:, 1:] - ordered[:, :-1])
    return np.array([float(middle(row)) / 2 if len(row) else 0.0 for row in steps])


def _groups(x: Array, weights: Array, resolution: Array, patience: int, depth: int) -> list[Group]:
    """The rows (d, n) as one group, or as those that cuts make of them if these have more evidence."""
    whole = _group(x, weights, resolution)
    if not (patience and depth) or whole.rows <= 2 * len(x) or not (x != x[:, :1]).any():
        return [whole]
    halves = [(x[:, rows], weights[rows]) for rows in _cut(x, weights, whole.covariance)]
    pays = sum(_group(*half, resolution).evidence for half in halves) > whole.evidence
    patience = PATIENCE if pays else patience - 1
    parts = [group for half in halves for group in _groups(*half, resolution, patience, depth - 1)]
    return parts if sum(group.evidence for group in parts) > whole.evidence else [whole]


def _group(x: Array, weights: Array, resolution: Array) -> Group:
    d = len(x)
    rows = float(weights.sum())
    offsets = x - (x @ weights / rows)[:, None]
    scatter = definite((offsets * weights) @ offsets.T + np.diag(LEAST_SCATTER + rows * resolution**2))
    gammas = sum(math.lgamma((rows + j) / 2) - math.lgamma(j / 2) for j in range(1, d + 1))
    sizes = d * d * math.log(LEAST_SCATTER) - (rows + d) * float(factorize(scatter).log_determinants)
    evidence = math.lgamma(rows + 1) + gammas + (sizes - d * math.log1p(rows / MEAN_PRECISION)) / 2
    return Group(rows, scatter / (rows + d), evidence)


def _cut(x: Array, weights: Array, covariance: Array) -> tuple[Indices, Indices]:
    """The two sides of the cut, across a column or a principal axis, that explains most of the variance along it."""
    places = np.vstack([x, np.linalg.eigh(covariance)[1].T @ x])
    orders = places.argsort(axis=1)
    places = np.take_along_axis(places, orders, axis=1)
    can_cut = places[:, 1:] > places[:, :-1]
    shares = weights[orders] / weights.sum()
    places -= (places * shares).sum(axis=1, keepdims=True)
    left = shares.cumsum(axis=1)[:, :-1]
    variances = (shares * places**2).sum(axis=1, keepdims=True)
    explained = (shares * places).cumsum(axis=1)[:, :-1] ** 2 / np.maximum(left * (1 - left) * variances, 1e-200)
    direction, last = divmod(int(np.where(can_cut, explained, -1.0).argmax()), explained.shape[1])
    return orders[direction, : last + 1], orders[direction, last + 1 :]
