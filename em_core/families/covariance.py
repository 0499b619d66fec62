"""Covariances in two forms: whole matrices, or only variances where the columns are independent.

Both forms have the same methods, and take any leading axes. Code that keeps to these methods never makes a d x d
matrix for a diagonal model.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from em_core import simd
from em_core.data.arrays import Array, Mask, Record, along, combine, diagonals
from em_core.simd import algebra

LAPACK_FROM = 12
"""Columns from which LAPACK's cost for each matrix is less than that of eliminating in all of them at once."""


@dataclass(eq=False)
class Factors(Record):
    """What a density needs of matrices. For a singular one, `precisions` is huge or NaN."""

    whiteners: Array
    """(K, d, d): W with W C W' = I."""
    precisions: Array
    log_determinants: Array


@dataclass(eq=False)
class Covariances(Record):
    """`values` is (..., d, d) for `Matrices`, and (..., d) for `Variances`. That shape is called their form below."""

    values: Array

    @property
    def variances(self) -> Array:
        """(..., d)"""
        raise NotImplementedError

    @property
    def matrices(self) -> Array:
        """(..., d, d)"""
        raise NotImplementedError

    @property
    def precisions(self) -> Array:
        """The inverses, in their form."""
        raise NotImplementedError

    @property
    def inverse_variances(self) -> Array:
        """(..., d): the diagonals of the inverses. Each is one over a column's variance given the other columns."""
        raise NotImplementedError

    @property
    def log_determinants(self) -> Array:
        raise NotImplementedError

    @staticmethod
    def outer(vectors: Array) -> Array:
        """v v' for each of (..., d), in their form."""
        raise NotImplementedError

    @staticmethod
    def diagonal(variances: Array) -> Array:
        """Independent columns with these variances (..., d), in their form."""
        raise NotImplementedError

    def solve(self, vectors: Array) -> Array:
        """Each inverse times its vector (..., d)."""
        raise NotImplementedError

    def whiten(self, offsets: Array) -> Array:
        """Rows (..., d, n) that have each covariance, changed to have the identity."""
        raise NotImplementedError

    def colour(self, noise: Array) -> Array:
        """For a single covariance: the inverse of `whiten`."""
        raise NotImplementedError

    def traces(self, other: "Covariances") -> Array:
        """The trace of each inverse times the `other`, which has the same form."""
        raise NotImplementedError

    def ratios(self, other: "Covariances") -> Array:
        """For a single covariance: its variances as shares of the `other`'s, in d directions that hold the extremes."""
        raise NotImplementedError

    def pressure(self, limit: Array) -> Array:
        """The variances `limit` (d,) as a share of each covariance, in the direction where that is greatest."""
        raise NotImplementedError

    def raised(self, limit: Array, flatness: float) -> tuple[Self, Mask]:
        """For K covariances: the likeliest ones that are nowhere below `limit` (d,), and which of them changed."""
        raise NotImplementedError

    @cached_property
    def factors(self) -> Factors:
        """Of the whole matrices. Where the components share one, it is inverted once."""
        matrices = self.matrices
        axis = matrices.ndim - 3
        if axis < 0 or matrices.shape[-1] < 3 or not (matrices == matrices[..., :1, :, :]).all():
            return factorize(matrices)
        return factorize(matrices[..., :1, :, :]).map(lambda it: it.repeat(matrices.shape[axis], axis))

    def each(self) -> list[Self]:
        """K covariances one by one. They are inverted together first, which is quicker."""
        _ = self.precisions
        return [self[component] for component in range(len(self.values))]

    def where(self, which: Mask, other: Self) -> Self:
        """Factors that both sides have already found are kept."""
        chosen = super().where(which, other)
        if chosen is not self and "factors" in vars(self) and "factors" in vars(other):
            vars(chosen)["factors"] = self.factors.where(which, other.factors)
        return chosen

    def like(self, values: Array) -> Self:
        return type(self)(values)

    def times(self, factors: Any) -> Self:
        """Each covariance times its own number."""
        return self.like(self.values * along(np.asarray(factors), self.values))

    def scaled(self, scale: Array) -> Self:
        """For columns that are multiplied by `scale` (d,)."""
        return self.like(self.values * self.outer(scale))

    def widened(self, variances: Array) -> Self:
        """With `variances` (..., d) added to the diagonals."""
        return self.like(self.values + self.diagonal(variances))

    def averaged(self, weights: Array) -> Self:
        """The weighted mean over the components, for `weights` (..., K). The components' axis stays, with length 1."""
        shares = weights / weights.sum(axis=-1, keepdims=True)
        return self.like((self.values * along(shares, self.values)).sum(axis=weights.ndim - 1, keepdims=True))

    def marginal(self, observed: Mask) -> Self:
        """With a standard normal in the place of each column that is not `observed` (..., d)."""
        seen = observed.astype(np.float64)
        return self.like(self.values * self.outer(seen) + self.diagonal(1 - seen))


class Matrices(Covariances):
    @property
    def variances(self) -> Array:
        return diagonals(self.values)

    @property
    def matrices(self) -> Array:
        return self.values

    @property
    def precisions(self) -> Array:
        return self.factors.precisions

    @property
    def inverse_variances(self) -> Array:
        return diagonals(self.factors.precisions)

    @property
    def log_determinants(self) -> Array:
        return self.factors.log_determinants

    @staticmethod
    def outer(vectors: Array) -> Array:
        return outer(vectors)

    @staticmethod
    def diagonal(variances: Array) -> Array:
        return from_diagonals(variances)

    def solve(self, vectors: Array) -> Array:
        solved: Array = np.einsum("...ij,...j->...i", self.precisions, vectors)
        return solved

    def whiten(self, offsets: Array) -> Array:
        whiteners = self.factors.whiteners
        return (
            combine(whiteners, offsets) if whiteners.ndim == 2 else np.einsum("...ij,...jn->...in", whiteners, offsets)
        )

    def colour(self, noise: Array) -> Array:
        return np.asarray(np.linalg.cholesky(self.values) @ noise, dtype=np.float64)

    def traces(self, other: Covariances) -> Array:
        traces: Array = (self.precisions * other.values).sum(axis=(-2, -1))
        return traces

    def ratios(self, other: Covariances) -> Array:
        whitener = other.factors.whiteners
        return np.asarray(np.linalg.eigvalsh(whitener @ self.values @ whitener.T), dtype=np.float64)

    def pressure(self, limit: Array) -> Array:
        relative = self.precisions * outer(np.sqrt(limit))
        finite = np.asarray(np.isfinite(relative).all(axis=(-2, -1)))
        largest = np.linalg.eigvalsh(np.where(finite[..., None, None], relative, 0.0))[..., -1]
        return np.where(finite, largest, np.inf)

    def raised(self, limit: Array, flatness: float) -> tuple[Self, Mask]:
        unit = outer(np.sqrt(limit))
        values, vectors = np.linalg.eigh(self.values / unit)
        # Beside a very long axis, the limit itself could be lost in rounding.
        least = np.maximum(1.0, 10 * flatness * values[:, -1:])
        lift = (vectors * np.maximum(least - values, 0)[:, None]) @ vectors.swapaxes(1, 2)
        return self.like(self.values + symmetric(lift) * unit), values[:, 0] < least[:, 0]


class Variances(Covariances):
    @property
    def variances(self) -> Array:
        return self.values

    @property
    def matrices(self) -> Array:
        return from_diagonals(self.values)

    @cached_property
    def precisions(self) -> Array:
        with np.errstate(all="ignore"):
            return np.where(self.values > 0, 1 / self.values, np.nan)

    @property
    def inverse_variances(self) -> Array:
        return self.precisions

    @property
    def log_determinants(self) -> Array:
        with np.errstate(all="ignore"):
            logs: Array = -np.log(self.precisions).sum(axis=-1)
        return logs

    @staticmethod
    def outer(vectors: Array) -> Array:
        return vectors * vectors

    @staticmethod
    def diagonal(variances: Array) -> Array:
        return variances

    def solve(self, vectors: Array) -> Array:
        return self.precisions * vectors

    def whiten(self, offsets: Array) -> Array:
        return offsets * np.sqrt(self.precisions)[..., None]

    def colour(self, noise: Array) -> Array:
        return noise * np.sqrt(self.values)[:, None]

    def traces(self, other: Covariances) -> Array:
        traces: Array = (self.precisions * other.values).sum(axis=-1)
        return traces

    def ratios(self, other: Covariances) -> Array:
        return self.values / other.values

    def pressure(self, limit: Array) -> Array:
        return np.asarray(np.nan_to_num((self.precisions * limit).max(axis=-1), nan=np.inf))

    def raised(self, limit: Array, flatness: float) -> tuple[Self, Mask]:
        return self.like(np.maximum(self.values, limit)), np.asarray((self.values < limit).any(axis=-1))


def as_covariances(values: Array) -> Covariances:
    """From (K, d, d) matrices, or from (K, d) variances."""
    return Matrices(values) if values.ndim == 3 else Variances(values)


def outer(vectors: Any) -> Array:
    """v v' for each of (..., d)."""
    products: Array = vectors[..., :, None] * vectors[..., None, :]
    return products


def symmetric(matrices: Array) -> Array:
    """Without the difference between the two triangles that rounding leaves."""
    return (matrices + matrices.swapaxes(-1, -2)) / 2


def from_diagonals(values: Array) -> Array:
    """(..., d, d) with `values` (..., d) on the diagonals."""
    d = values.shape[-1]
    matrices = np.zeros((*values.shape[:-1], d * d))
    matrices[..., :: d + 1] = values
    return matrices.reshape(*values.shape[:-1], d, d)


def factorize(matrices: Array) -> Factors:
    """Invert Cholesky factors. It never raises, so that one singular matrix cannot stop the rest."""
    with np.errstate(all="ignore"):
        whiteners, precisions = _inverses(matrices)
        return Factors(whiteners, precisions, -2 * np.add.reduce(np.log(diagonals(whiteners)), -1))


def _inverses(matrices: Array) -> tuple[Array, Array]:
    if library := simd.library():
        return algebra.invert(library, matrices)
    if matrices.shape[-1] >= LAPACK_FROM:
        with suppress(np.linalg.LinAlgError):
            whiteners = np.asarray(np.linalg.inv(np.linalg.cholesky(matrices)), dtype=np.float64)
            return whiteners, whiteners.swapaxes(-1, -2) @ whiteners
    return _by_elimination(matrices)


def _by_elimination(matrices: Array) -> tuple[Array, Array]:
    """The row operations that make C triangular turn I into the inverse of its Cholesky factor.

    Returns that and the inverse of C. The matrices lie along the last axis meanwhile, so that NumPy's loops are long.
    """
    d = matrices.shape[-1]
    flat = matrices.reshape(-1, d, d)
    work = np.zeros((d, 2 * d, len(flat)))
    work[:, :d] = flat.transpose(1, 2, 0)
    for row in range(d):
        work[row, d + row] = 1.0
        pivot = work[row, row : d + row + 1]
        pivot /= np.sqrt(pivot[0])
        if row + 1 < d:
            work[row + 1 :, row : d + row + 1] -= pivot[1 : d - row, None] * pivot
    roots = work[:, d:]
    whiteners, precisions = (
        np.ascontiguousarray(it.transpose(2, 0, 1)).reshape(matrices.shape)
        for it in (roots, np.einsum("kin,kjn->ijn", roots, roots))
    )
    return whiteners, precisions
