"""The kernels of the page: the sums of features in WebAssembly SIMD. What needs the exact pass still gets NumPy's."""

from math import inf
from typing import Any

import numpy as np

from em_core.data.arrays import Array, chunks
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Matrices
from em_core.families.degeneracy import FLATNESS, NEAR_LIMIT, STARVED, least_variance
from em_core.families.moments import Moments
from em_core.kernels import simd_sums
from em_core.kernels.base import MOST_CANCELLATION, Blocks, Bytes, Expectation
from em_core.kernels.incomplete import IncompleteKernel
from em_core.kernels.moments import LinearKernel, MomentKernel
from em_core.kernels.statistics import StatisticsKernel
from em_core.models.mixture import Mixture
from em_core.simd.job import address

NO_LIMIT = np.zeros(1)


class SimdIncompleteKernel(IncompleteKernel):
    feature_sums = staticmethod(simd_sums.feature_sums)


class SimdLinearKernel(LinearKernel):
    feature_sums = staticmethod(simd_sums.feature_sums)

    def responsibilities(self, mixture: Mixture) -> Blocks:
        if not self._suits_features(mixture):
            yield from super().responsibilities(mixture)
            return
        terms = self._terms(mixture)
        for rows in chunks(self.data.n, len(terms)):
            block = np.empty((len(terms), rows.stop - rows.start))
            self._run("responsibilities", terms, rows.start, block.shape[1], address(block))
            yield rows, block

    def responsibility_bytes(self, mixture: Mixture) -> Bytes:
        if not self._suits_features(mixture):
            return super().responsibility_bytes(mixture)
        terms = self._terms(mixture)
        out = np.empty((len(terms), self.data.n), dtype=np.uint8)
        self._run("responsibility_bytes", terms, address(out))
        return out

    def _run(self, function: str, terms: Array, *arguments: int) -> None:
        space = simd_sums.workspace(len(terms), self.table.d, self.products, self.hard)
        space.terms[...] = terms
        simd_sums.run(space, function, self.table, *arguments)


class SimdStatisticsKernel(SimdLinearKernel, StatisticsKernel):
    pass


class SimdKernel(SimdLinearKernel, MomentKernel):
    def _suits_features(self, mixture: Mixture) -> bool:
        return bool(self.is_accurate(mixture.components, MOST_CANCELLATION))


class SimdGaussianKernel(SimdKernel):
    """For Gaussians without noise. On a thousand rows, factorising the covariances in NumPy would take longer than
    the pass, so one call does both."""

    least_batch = inf
    _coloured: tuple[Mixture, Bytes] | None = None

    def __init__(self, family: BoundFamily[Any], hard: bool) -> None:
        super().__init__(family, hard)
        self._bounds = NO_LIMIT, self.data.remember("simd bounds", lambda: self._bounds_for(NO_LIMIT))
        self._log_volume = self.data.total * self.data.log_volume

    def expect(self, mixture: Mixture) -> Expectation:
        return self.expect_if_healthy(mixture, NO_LIMIT) or super().expect(mixture)

    def expect_if_healthy(self, mixture: Mixture, limit: Array) -> Expectation | None:
        if self._bounds[0] is not limit:
            self._bounds = limit, self._bounds_for(limit)
        given = mixture.components
        space = simd_sums.workspace(*given.means.shape, self.products, self.hard)
        weights, means, covariances = space.given
        weights[...] = mixture.weights
        means[...] = given.means
        covariances[...] = given.covariances.matrices
        space.bounds[...] = self._bounds[1]
        data = self.data
        colours = np.empty((len(weights), data.n), np.uint8) if self.colouring and data.weights is None else None
        if not simd_sums.run(space, "gaussian_pass", data, 0 if colours is None else address(colours)):
            return None
        self._coloured = None if colours is None else (mixture, colours)
        counts, means, covariances = space.found
        log_likelihood, objective = space.totals.tolist()
        components = self.family.constrain(Moments(means.copy(), Matrices(covariances.copy())), counts)
        volume = self._log_volume
        return Expectation(counts.copy(), components, log_likelihood - volume, objective - volume, False)

    def responsibility_bytes(self, mixture: Mixture) -> Bytes:
        coloured = self._coloured
        self._coloured = None
        self.colouring = False
        return coloured[1] if coloured and coloured[0] is mixture else super().responsibility_bytes(mixture)

    def _bounds_for(self, limit: Array) -> Array:
        """For `gaussian_terms` in simd.c. The tests for collapse, for the limit and for lost digits each hold a sum
        over a precision's diagonal below some bound. It adds them up as shares of their bounds, so it is stricter."""
        data = self.data
        digits = 1 / MOST_CANCELLATION
        variances = least_variance(data) + limit / NEAR_LIMIT
        return np.concatenate([[STARVED * data.one_row / data.total, FLATNESS + digits, digits], variances])
