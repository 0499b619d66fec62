"""What means and covariances say of the missing cells of a row, given its observed ones. A missing cell is NaN."""

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.data.dataset import Dataset
from em_core.families.covariance import Matrices, Variances, outer, symmetric
from em_core.families.moments import Moments


def patterns(observed: Mask) -> list[tuple[Mask, Indices]]:
    """Each set of observed columns (d,) that occurs in (d, n), with the rows that have it."""
    return [(observed[:, rows[0]], rows) for rows in np.split(*_by_pattern(observed))]


def _by_pattern(observed: Mask) -> tuple[Indices, Indices]:
    """The rows in the order of their patterns, and the places in that order where a new pattern begins."""
    packed = np.packbits(observed, axis=0)
    order = np.lexsort(packed)
    return order, np.flatnonzero((packed[:, order[1:]] != packed[:, order[:-1]]).any(axis=0)) + 1


def count_patterns(data: Dataset) -> int:
    return data.remember("number of patterns", lambda: len(_by_pattern(~np.isnan(data.observed))[1]) + 1)


def patterns_of(data: Dataset) -> list[tuple[Mask, Indices]]:
    return data.remember("patterns", lambda: patterns(~np.isnan(data.observed)))


def marginal(components: Moments, observed: Mask) -> Moments:
    """The components of the observed columns. A standard normal takes the place of each missing one."""
    return Moments(components.means * observed, components.covariances.marginal(observed))


def completed(components: Moments, observed: Mask, seen: Moments) -> Moments:
    """The expected moments of whole rows, given those of their observed cells."""
    covariances = components.covariances
    if isinstance(covariances, Variances):
        variances = np.where(observed, seen.covariances.variances, covariances.values)
        return Moments(np.where(observed, seen.means, components.means), Variances(variances))
    regression = _regression(components, observed)
    offsets = (regression @ (seen.means - components.means)[..., None])[..., 0]
    left = (covariances.values - regression @ covariances.values) * outer(~observed)
    scatter = regression @ seen.covariances.matrices @ regression.swapaxes(-1, -2) + left
    return Moments(np.where(observed, seen.means, components.means + offsets), Matrices(symmetric(scatter)))


def filled_in(x: Array, components: Moments, responsibilities: Array) -> Array:
    """(d, n): the expected value of each missing cell of `x`."""
    if isinstance(components.covariances, Variances):
        return np.asarray(components.means.T @ responsibilities)
    expected, filled = np.zeros(x.shape), np.nan_to_num(x)
    for observed, rows in patterns(~np.isnan(x)):
        regressions = _regression(components, observed)
        for mean, regression, shares in zip(components.means[..., None], regressions, responsibilities, strict=True):
            expected[:, rows] += shares[rows] * (mean + regression @ (filled[:, rows] - mean))
    return expected


def _regression(components: Moments, observed: Mask) -> Array:
    """(..., d, d): what turns a row's offset from the mean, with 0 in its gaps, into the whole expected offset."""
    precisions = components.covariances.marginal(observed).precisions * outer(observed)
    return np.where(observed[..., None], np.eye(observed.shape[-1]), components.covariances.values @ precisions)
