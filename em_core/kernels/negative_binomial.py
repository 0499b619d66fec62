"""The kernel for negative binomials. Each distinct count is scored once, and the M-step needs only its weight."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices, chunks
from em_core.data.scores import keep_to_known, share_out
from em_core.families.density import BoundDensity
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.negative_binomial import likeliest, log_probabilities, tally
from em_core.kernels.base import MOST_CANCELLATION, Expectation, Kernel
from em_core.kernels.tallies import add_by_code
from em_core.models.mixture import Mixture

VALUE_COST = 60
"""The work of one distinct count, for one component."""


class NegativeBinomialKernel(Kernel):
    """For a model without noise. A missing cell has a place after those of the counts, where its score is 0."""

    family: BoundDensity

    def expect(self, mixture: Mixture) -> Expectation:
        """For one mixture or a batch."""
        data = self.data
        previous = mixture.components
        shape = mixture.weights.shape
        height = mixture.weights.size
        values, places = self._tally()
        tables = np.zeros((height, data.d, values.shape[1] + 1))
        rates, dispersions = (it.reshape(height, -1, 1) for it in (previous.rates, previous.dispersions))
        tables[..., :-1] = log_probabilities(values, rates, dispersions)
        tables[:, 0] += np.log(mixture.weights).reshape(height, 1)

        sums = np.zeros(tables.shape)
        totals = np.zeros((2, *shape[:-1]))
        for rows in chunks(data.n, height):
            scores = np.asarray(sum(tables[:, at].take(own[rows], axis=1) for at, own in enumerate(places)))
            shares = keep_to_known(scores.reshape(*shape, -1), data.known, rows)
            totals += share_out(shares, data.row_weights[rows], self.hard)
            for at, own in enumerate(places):
                add_by_code(sums[:, at], own[rows], scores)

        counts = np.maximum(sums[:, 0].sum(axis=1), LEAST_WEIGHT).reshape(shape)
        components = self._refitted(sums[..., :-1].reshape(*shape, *values.shape), previous)
        exact = np.ones(shape[:-1], dtype=bool)
        return Expectation(counts, components, totals[0], totals[1], exact)

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        return self.expect(batch)

    def cost(self, k: int) -> float:
        return k * (self.data.n * (0.9 + self.data.d / 2) + VALUE_COST * self._tally()[0].size)

    def exact_cost(self, k: int) -> float:
        return self.cost(k)

    def _refitted(self, sums: Array, previous: Any) -> Any:
        """Take the M-step from the weight of each count. A column that a component has not seen stays as it was."""
        values, places = self._tally()
        if prior_rows := self.family.prior_rows:
            overall = np.array([np.bincount(own, self.data.row_weights, values.shape[1] + 1)[:-1] for own in places])
            sums = sums + prior_rows * overall / overall.sum(axis=1, keepdims=True)
        seen = sums.sum(axis=-1)
        found = self.family.read(likeliest(values, sums / np.where(seen > 0, seen, 1.0)[..., None]))
        return found.map(lambda new, old: np.where(seen > 0, new, old), previous)

    def _tally(self) -> tuple[Array, Indices]:
        def with_gaps() -> tuple[Array, Indices]:
            gaps = np.isnan(self.data.observed)
            values, places = tally(np.where(gaps, 0.0, self.data.observed))
            return values, np.where(gaps, values.shape[1], places)

        return self.data.remember("distinct counts", with_gaps)
