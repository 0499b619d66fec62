"""The kernels of families that are declared by their density, or by their sufficient statistics."""

from functools import cached_property

import numpy as np

from em_core.data.arrays import Array, chunks
from em_core.data.dataset import Dataset
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.statistics import BoundStatistics
from em_core.kernels.base import MOST_CANCELLATION, Expectation, Kernel
from em_core.kernels.features import coefficients
from em_core.kernels.moments import LinearKernel
from em_core.models.mixture import Mixture

# How often a numerical M-step asks for a component's density.
CALLS_A_PARAMETER = 2
CALLS_A_STEP = 4


class DensityKernel(Kernel):
    """The textbook's steps. It only tells the search that they cost more."""

    def cost(self, k: int) -> float:
        return self.exact_cost(k)

    def exact_cost(self, k: int) -> float:
        count = self.family.n_parameters(1)
        # A family's own climb knows its slopes, and only has to solve for the step.
        climb = count / 4 + count**2 / 2_000 if self.family.declared.climbs else CALLS_A_PARAMETER * count
        calls = climb + CALLS_A_STEP * self.data.d
        return 10_000 + k * calls * (2_000 + 2 * self.data.n)


class StatisticsKernel(LinearKernel):
    """The features of an exponential family are its statistics, so a pass is two matrix products."""

    family: BoundStatistics
    products = "none"

    @cached_property
    def table(self) -> Dataset:
        data = self.data
        family = self.family

        def statistics() -> Dataset:
            return data.moved(np.ascontiguousarray(family.features(data.observed, data.gaps is not None)))

        return data.remember(("table", family.declared.name), statistics)

    def expect(self, mixture: Mixture) -> Expectation:
        found = self._by_features(mixture)
        return self.expect_exactly(mixture) if found is None else found

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        found = self._by_features(batch, most_cancellation)
        return Kernel.expect_many(self, batch) if found is None else found

    def _by_features(self, mixture: Mixture, most: float = MOST_CANCELLATION) -> Expectation | None:
        """For one mixture or a batch. None if a component is too narrow for that, before the M-step or after it."""
        if self.family.cancels(mixture.components, most):
            return None
        sums, log_likelihood, objective = self.feature_sums(self.table, self._terms(mixture), "none", self.hard)
        counts = np.maximum(sums[..., 0], LEAST_WEIGHT)
        components = self.family.from_sums(counts, sums[..., 1:], mixture.components)
        if self.family.cancels(components, most):
            return None
        base = self._log_base
        exact = np.zeros(counts.shape[:-1], dtype=bool)
        return Expectation(counts, components, log_likelihood + base, objective + base, exact)

    def cost(self, k: int) -> float:
        m = self.family.n_features
        return k * (self.data.n * (0.9 + m / 50) + 40 + 6 * m)

    def _suits_features(self, mixture: Mixture) -> bool:
        return not self.family.cancels(mixture.components)

    def _terms(self, mixture: Mixture) -> Array:
        constant, linear = self.family.natural(mixture.components, self.data.gaps is not None)
        return coefficients(constant + np.log(mixture.weights), linear, None, "none")

    @cached_property
    def _log_base(self) -> float:
        data = self.data
        declared = self.family.declared

        def total() -> float:
            parts = (self.family.log_base(data.observed[:, rows]) * data.row_weights[rows] for rows in pieces)
            return sum(float(part.sum()) for part in parts)

        pieces = chunks(data.n, data.d)
        return data.remember(("base", declared.name, *declared.option_values().values()), total)
