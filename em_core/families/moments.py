"""Means and covariances. They are the parameters of a Gaussian, and they describe a component of any family."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from em_core.data.arrays import CHUNK_CELLS, Array, Mask, Record, accumulate, along, chunks, combine
from em_core.data.checks import WIDE
from em_core.data.dataset import Dataset
from em_core.families.covariance import Covariances, Matrices, Variances, symmetric

LEAST_WEIGHT = 1e-300
"""Stands for a weight of 0, whose logarithm would be infinite."""
FARTHEST = 1e290
"""A row that is too far for its squared distance to be a number is equally far from every component."""
FEW_PRODUCTS = 40_000
"""For no more multiplications than this, the components' distances are found together, in fewer calls of NumPy."""
LEAST_LEFT = 1e-4
"""A difference that is a smaller share of its terms has lost too many digits."""


@dataclass(eq=False)
class Moments(Record):
    """Means (K, d) and their covariances."""

    means: Array
    covariances: Covariances

    @property
    def deviations(self) -> Array:
        """(K, d)"""
        return np.sqrt(self.covariances.variances)

    def distances(self, x: Array) -> Array:
        """Squared Mahalanobis distances (K, n) of the rows `x` (d, n)."""
        if isinstance(self.covariances, Variances) and len(x) > WIDE:
            return _wide_distances(x, self.means, self.covariances.precisions)
        x = np.ascontiguousarray(x)
        if self.means.size * x.size <= FEW_PRODUCTS:
            whitened = self.covariances.whiten(x - self.means[..., None])
            return np.asarray(np.fmin(np.einsum("kdn,kdn->kn", whitened, whitened), FARTHEST))
        squares = np.empty((len(self.means), x.shape[1]))
        for mean, covariance, out in zip(self.means, self.covariances.each(), squares, strict=True):
            whitened = covariance.whiten(x - mean[:, None])
            np.einsum("dn,dn->n", whitened, whitened, out=out)
            del whitened  # Or it would be one more copy of the rows while the next is made.
        return np.fmin(squares, FARTHEST, out=squares)

    def about(self, centres: Array, which: Mask) -> Self:
        """Take the second moments of some components (K,) about other `centres`, which become their means."""
        means = np.where(which[:, None], centres, self.means)
        values = self.covariances.values + self.covariances.outer(means - self.means)
        return self.but(means=means, covariances=self.covariances.like(values))

    def outward(self, data: Dataset) -> Self:
        """In the user's units."""
        return self.but(means=data.outward(self.means), covariances=self.covariances.scaled(data.scale))

    def inward(self, data: Dataset) -> Self:
        """From the user's units."""
        covariances = self.covariances.like(self.covariances.values / self.covariances.outer(data.scale))
        return self.but(means=data.inward(self.means), covariances=covariances)


def _wide_distances(x: Array, means: Array, precisions: Array) -> Array:
    """By multiplying out the squares, which is far quicker. The rows for which that cancels are taken again."""
    sizes = combine(precisions, x * x) + np.einsum("kd,kd,kd->k", precisions, means, means)[:, None]
    squares: Array = sizes - 2 * combine(precisions * means, x)
    cancelled = ~(squares > LEAST_LEFT * sizes)
    for component in np.flatnonzero(cancelled.any(axis=1)).tolist():
        rows = np.flatnonzero(cancelled[component])
        offsets = x.take(rows, axis=1)
        offsets -= means[component, :, None]
        squares[component, rows] = np.einsum("d,dn,dn->n", precisions[component], offsets, offsets)
    return np.fmin(squares, FARTHEST, out=squares)


def counts_of(shares: Array) -> Array:
    """Each component's total of `shares` (K, n). It is never 0, so it is safe to divide by."""
    counts: Array = np.maximum(shares.sum(axis=1), LEAST_WEIGHT)
    return counts


def weighted_moments(x: Array, shares: Array, diagonal: bool = False) -> Moments:
    """The moments of the rows `x` (d, n), weighted by each row of `shares` (K, n). `diagonal` gives only variances."""
    if diagonal and len(x) > WIDE:
        return _wide_moments(x, shares)
    return _moments_by_offsets(x, shares, diagonal)


def _wide_moments(x: Array, shares: Array) -> Moments:
    """By the mean of the squares, which is far quicker. Where that cancels, a component's own rows are taken again."""
    counts = counts_of(shares)[:, None]
    means = accumulate(shares, x) / counts
    squares = sum(accumulate(shares[:, rows], x[:, rows] ** 2) for rows in chunks(x.shape[1], len(x))) / counts
    variances = squares - means**2
    cancelled = variances < LEAST_LEFT * squares
    for component in np.flatnonzero(cancelled.any(axis=1)).tolist():
        rows = np.flatnonzero(shares[component])
        columns = np.flatnonzero(cancelled[component])
        for part in (columns[piece] for piece in chunks(len(columns), len(rows))):
            exact = _moments_by_offsets(x[part[:, None], rows], shares[None, component, rows], diagonal=True)
            means[component, part], variances[component, part] = exact.means[0], exact.covariances.values[0]
    return Moments(means, Variances(variances))


def _moments_by_offsets(x: Array, shares: Array, diagonal: bool) -> Moments:
    counts, d = counts_of(shares)[:, None], len(x)
    means = accumulate(shares, x) / counts
    errors, scatters = np.zeros(means.shape), np.zeros((len(means), d) if diagonal else (len(means), d, d))
    together = max(1, CHUNK_CELLS // max(x.size, 1))
    for rows in chunks(x.shape[1], d):
        block, roots = np.ascontiguousarray(x[:, rows]), np.sqrt(shares[:, None, rows])
        for some in (slice(low, low + together) for low in range(0, len(means), together)):
            offsets = block - means[some, :, None]
            offsets *= roots[some]  # A matrix times its own transpose takes half the work of another product.
            errors[some] += accumulate(roots[some], offsets)[:, 0]
            scatters[some] += np.einsum("kdn,kdn->kd", offsets, offsets) if diagonal else accumulate(offsets, offsets)
    # The offsets would sum to 0 but for rounding. Correcting for it gives equal rows a variance of exactly 0.
    errors /= counts
    if diagonal:
        return Moments(means + errors, Variances(scatters / counts - errors**2))
    return Moments(means + errors, Matrices(symmetric(scatters) / counts[..., None] - Matrices.outer(errors)))


def pooled(counts: Array, parts: Moments) -> tuple[Array, Moments]:
    """The counts and moments of several sets of rows together, from those of each along the first axis."""
    total, within = counts.sum(axis=0), parts.covariances
    shares = (counts / total)[..., None]
    means = (shares * parts.means).sum(axis=0)
    means += (shares * (parts.means - means)).sum(axis=0)
    between = within.outer(np.sqrt(shares) * (parts.means - means))
    return total, Moments(means, within.like((along(shares, within.values) * within.values + between).sum(axis=0)))
