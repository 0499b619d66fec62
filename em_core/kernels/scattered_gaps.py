"""The kernels for rows with gaps in any number of patterns: of Gaussians, and of Student-t components.

Given a row's observed cells, the covariance of its missing ones is the inverse of their block of the precision matrix.
All rows that lack the same number of cells have blocks of one size, so their blocks are inverted together.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import CHUNK_CELLS, MOST_CELLS, Array, Indices, Mask, accumulate
from em_core.data.scores import keep_to_known, share_out
from em_core.families.covariance import Matrices, Variances, factorize, symmetric
from em_core.families.gaussian import LOG_TWO_PI
from em_core.families.moments import FARTHEST, LEAST_WEIGHT, Moments, pooled
from em_core.families.student_t import StudentTWithGaps, expected_u
from em_core.kernels.base import MOST_CANCELLATION, Blocks, Expectation, Kernel
from em_core.models.mixture import Mixture, log_noise


class Group(NamedTuple):
    """Some rows that each lack q cells."""

    rows: Indices
    x: Array
    """(d, n), with 0 in the gaps."""
    observed: Mask
    """(d, n)"""
    gaps: Indices
    """(q, n): the columns that each row lacks."""

    @property
    def cells(self) -> Indices:
        """(n, q, q): where each row's block lies in a d x d matrix that is laid out flat."""
        return self.gaps.T[:, :, None] * len(self.x) + self.gaps.T[:, None, :]


class Completion(NamedTuple):
    """What each component makes of a group's rows."""

    scores: Array
    """(..., K, n): ln(weight x density). A noise component adds a last row."""
    squares: Array
    """(..., K, n): the squared Mahalanobis distances of the observed cells."""
    offsets: Array
    """(..., K, d, n): from the mean, with each missing cell at its expected value."""
    left: "Array | None"
    """(..., K, n, q, q): the covariance that the missing cells still have. Independent columns need none."""


class GroupKernel(Kernel):
    """A component that is nearly flat has too few digits in its precision matrix, and gets the textbook's steps."""

    def expect_exactly(self, mixture: Mixture) -> Expectation:
        return self._by_groups(mixture) if _is_accurate(mixture) else super().expect_exactly(mixture)

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        return self._by_groups(batch) if _is_accurate(batch, most_cancellation) else super().expect_many(batch)

    def log_joint(self, x: Array, mixture: Mixture) -> Blocks:
        if not _is_accurate(mixture):
            yield from super().log_joint(x, mixture)
            return
        k = len(mixture.weights)
        size = max(1, MOST_CELLS // (k + len(x)))
        for low in range(0, x.shape[1], size):
            part = x[:, low : low + size]
            scores = np.empty((k + self.family.model.noise, part.shape[1]))
            for group in self._in_blocks(_groups(part), k):
                scores[:, group.rows] = self._complete(group, mixture).scores
            yield slice(low, low + part.shape[1]), scores

    def impute(self, x: Array, mixture: Mixture, responsibilities: Array) -> Array:
        if self.family.structure.diagonal or not _is_accurate(mixture):
            return super().impute(x, mixture, responsibilities)
        expected: Array = mixture.components.means.T @ responsibilities
        for group in self._in_blocks(_groups(x), len(mixture.weights)):
            offsets = self._complete(group, mixture).offsets
            expected[:, group.rows] += np.einsum("kn,kdn->dn", responsibilities[:, group.rows], offsets)
        return expected

    def cost(self, k: int) -> float:
        d = self.data.d
        if self.family.structure.diagonal:
            return k * self.data.n * (1 + d / 2)
        return k * sum(len(it.rows) * (3 + d / 2 + d * d / 100 + len(it.gaps) ** 2 * 2) for it in self._own_groups())

    def exact_cost(self, k: int) -> float:
        return self.cost(k)

    def _own_groups(self) -> list[Group]:
        return self.data.remember("groups by gaps", lambda: _groups(self.data.observed))

    def _in_blocks(self, groups: list[Group], components: int) -> Iterator[Group]:
        for rows, x, observed, gaps in groups:
            inverted = 0 if self.family.structure.diagonal else len(gaps) ** 2
            size = max(1, 2 * CHUNK_CELLS // (components * (len(x) + inverted)))
            for part in (slice(low, low + size) for low in range(0, len(rows), size)):
                yield Group(rows[part], x[:, part], observed[:, part], gaps[:, part])

    def _by_groups(self, mixture: Mixture) -> Expectation:
        """For one mixture or a batch."""
        data = self.data
        k = mixture.weights.shape[-1]
        total: tuple[Array, Moments] | None = None
        counts, log_u = np.zeros((2, *mixture.weights.shape))
        totals = np.zeros((2, *mixture.weights.shape[:-1]))
        for group in self._in_blocks(self._own_groups(), mixture.weights.size):
            completion = self._complete(group, mixture)
            shares = keep_to_known(completion.scores, None if data.known is None else data.known[group.rows])
            weights = None if data.weights is None else data.weights[group.rows]
            totals += share_out(shares, weights, self.hard)
            shares = shares[..., :k, :]
            counted, logs = self._counted(group, completion, shares, mixture.components)
            counts += shares.sum(axis=-1)
            log_u += logs
            found = _moments(group, completion, shares, counted, mixture.components)
            total = pooled(np.array([total[0], found[0]]), Moments.stack([total[1], found[1]])) if total else found
        assert total
        counts = np.maximum(counts, LEAST_WEIGHT)
        components = self._refitted(total[1], counts, total[0], log_u, mixture.components)
        return Expectation(counts, components, totals[0], totals[1], np.ones(counts.shape[:-1], bool))

    def _complete(self, group: Group, mixture: Mixture) -> Completion:
        covariances = mixture.components.covariances
        offsets = group.x - mixture.components.means[..., None]
        offsets *= group.observed
        left = None
        if isinstance(covariances, Variances):
            squares = np.einsum("...d,...dn->...n", covariances.precisions, offsets * offsets)
            sizes = np.log(covariances.values) @ group.observed
        else:
            pulls = covariances.precisions @ offsets
            squares = np.einsum("...dn,...dn->...n", offsets, pulls)
            sizes = covariances.log_determinants[..., None]
            if len(group.gaps):
                flat = covariances.precisions.reshape(*mixture.weights.shape, -1)
                blocks = factorize(flat.take(group.cells, axis=-1))
                left = blocks.precisions
                gaps = ..., group.gaps, np.arange(len(group.rows))
                at_gaps = pulls[gaps]
                offsets[gaps] = expected = -np.einsum("...nij,...jn->...in", left, at_gaps)
                squares += np.einsum("...in,...in->...n", expected, at_gaps)
                sizes = sizes + blocks.log_determinants
        squares = np.maximum(np.fmin(squares, FARTHEST), 0.0)
        scores = self._log_density(mixture.components, self.data.d - len(group.gaps), squares, sizes)
        scores += np.log(mixture.weights)[..., None] - np.log(self.data.scale) @ group.observed
        by_row = group.observed.T.reshape(-1, *[1] * (mixture.weights.ndim - 1), self.data.d)
        if (noise := log_noise(self.family, mixture, by_row)) is not None:
            scores = np.concatenate([scores, np.moveaxis(noise, 0, -1)[..., None, :]], axis=-2)
        return Completion(scores, squares, offsets, left)

    def _log_density(self, components: Any, cells: int, squares: Array, log_determinants: Array) -> Array:
        """Score rows that have so many `cells`, in the data set's coordinates."""
        raise NotImplementedError

    def _counted(self, group: Group, completion: Completion, shares: Array, components: Any) -> tuple[Array, Any]:
        """Give the shares times u, which is how much a row counts in the moments, and the sums of ln u."""
        raise NotImplementedError

    def _refitted(self, found: Moments, counts: Array, u: Array, log_u: Array, previous: Any) -> Any:
        raise NotImplementedError


class ScatteredGapsKernel(GroupKernel):
    """For Gaussians, whose u is 1."""

    def _log_density(self, components: Any, cells: int, squares: Array, log_determinants: Array) -> Array:
        return -0.5 * (squares + log_determinants + cells * LOG_TWO_PI)

    def _counted(self, group: Group, completion: Completion, shares: Array, components: Any) -> tuple[Array, Any]:
        return shares, 0.0

    def _refitted(self, found: Moments, counts: Array, u: Array, log_u: Array, previous: Any) -> Any:
        return self.family.constrain(found, counts)


class StudentGapsKernel(GroupKernel):
    family: StudentTWithGaps

    def _log_density(self, components: Any, cells: int, squares: Array, log_determinants: Array) -> Array:
        return self.family.scaled_log_density(components.dof, cells, squares, log_determinants)

    def _counted(self, group: Group, completion: Completion, shares: Array, components: Any) -> tuple[Array, Any]:
        cells = self.data.d - len(group.gaps)
        u = expected_u(components.dof, cells, completion.squares)
        return shares * u, self.family.sum_of_logs(components.dof, cells, shares, u)

    def _refitted(self, found: Moments, counts: Array, u: Array, log_u: Array, previous: Any) -> Any:
        return self.family.from_sums(found, counts, u, log_u, previous)


def _groups(x: Array) -> list[Group]:
    """Sort the rows `x` (d, n) by how many cells they lack."""
    missing = np.isnan(x)
    lacking = missing.sum(axis=0)
    groups = []
    for count in np.flatnonzero(np.bincount(lacking)).tolist():
        rows = np.flatnonzero(lacking == count)
        absent = missing.take(rows, axis=1)
        gaps = np.nonzero(absent.T)[1].reshape(len(rows), count).T
        groups.append(Group(rows, np.where(absent, 0.0, x.take(rows, axis=1)), ~absent, gaps))
    return groups


def _moments(
    group: Group, completion: Completion, shares: Array, counted: Array, components: Moments
) -> tuple[Array, Moments]:
    """The sums of `counted` (..., K, n) and the expected moments of a group's rows. It overwrites the offsets.

    A gap's variance is divided by u, and its row counts u times. So that variance counts by the plain `shares`.
    """
    counts = np.maximum(counted.sum(axis=-1), LEAST_WEIGHT)
    shares = shares / counts[..., None]
    counted = counted / counts[..., None]
    offsets = completion.offsets
    moves = np.einsum("...n,...dn->...d", counted, offsets)
    offsets -= moves[..., None]
    weighted = offsets * counted[..., None, :]
    means = components.means + moves
    if isinstance(components.covariances, Variances):
        left = shares @ ~group.observed.T * components.covariances.values
        return counts, Moments(means, Variances(np.einsum("...dn,...dn->...d", weighted, offsets) + left))
    scatter = accumulate(weighted, offsets)
    if completion.left is not None:
        places = np.arange(0, scatter.size, len(group.x) ** 2)[:, None] + group.cells.ravel()
        parts = completion.left * shares[..., None, None]
        scatter += np.bincount(places.ravel(), parts.ravel(), scatter.size).reshape(scatter.shape)
    return counts, Moments(means, Matrices(symmetric(scatter)))


def _is_accurate(mixture: Mixture, most: float = MOST_CANCELLATION) -> bool:
    covariances = mixture.components.covariances
    return bool((covariances.variances * covariances.inverse_variances < most).all())
