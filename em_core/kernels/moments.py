"""The kernel for Gaussians and lines: features where they are accurate, and otherwise the textbook in blocks.

The features x x' cancel for a component that is narrow for its distance from the origin.
"""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Mask, chunks, combine
from em_core.data.checks import WIDE
from em_core.data.dataset import Dataset
from em_core.data.scores import harden
from em_core.families.bound import BoundFamily
from em_core.families.covariant import Quadratic
from em_core.families.moments import Moments, counts_of, pooled, weighted_moments
from em_core.kernels.base import MOST_CANCELLATION, Blocks, Expectation, Kernel, in_two_ways
from em_core.kernels.features import Products, coefficients, densities, feature_blocks, feature_sums, moments_of
from em_core.models.mixture import Mixture, e_step, log_noise

MOST_COLUMNS = 32
"""With more, and full covariances, making the features takes longer than the exact pass, even for a batch."""


class LinearKernel(Kernel):
    """For a family whose ln(weight x density) is `_terms` times the features of the columns of `table`."""

    feature_sums = staticmethod(feature_sums)
    products: Products

    @property
    def table(self) -> Dataset:
        return self.data

    def responsibilities(self, mixture: Mixture) -> Blocks:
        if not self._suits_features(mixture):
            yield from super().responsibilities(mixture)
            return
        terms = self._terms(mixture)
        for rows, block in feature_blocks(self.table, len(terms), self.products):
            if self.hard:
                values = combine(terms, block)
                harden(values)
            else:
                with np.errstate(over="ignore", under="ignore"):
                    values, totals, _ = densities(terms, block)
                    values *= 1 / totals
            yield rows, values

    def _suits_features(self, mixture: Mixture) -> bool:
        raise NotImplementedError

    def _terms(self, mixture: Mixture) -> Array:
        raise NotImplementedError


class FeatureKernel(Kernel):
    """Chooses between `by_features`, which takes one mixture or a batch, and the exact pass."""

    feature_sums = staticmethod(feature_sums)
    most_columns: float = MOST_COLUMNS
    """With more, and full covariances, a batch takes the exact pass."""

    def __init__(self, family: BoundFamily[Any], hard: bool) -> None:
        super().__init__(family, hard)
        self.diagonal = family.structure.diagonal
        self.products: Products = "squares" if self.diagonal else "all"

    def by_features(self, mixture: Mixture) -> Expectation:
        raise NotImplementedError

    def expect(self, mixture: Mixture) -> Expectation:
        return self.by_features(mixture) if self._suits_features(mixture) else self.expect_exactly(mixture)

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        is_quicker = self.diagonal or self.data.d <= self.most_columns
        quick = self.is_accurate(batch.components, most_cancellation) & is_quicker
        return in_two_ways(batch, quick, self.by_features, self._many_exactly)

    def _many_exactly(self, batch: Mixture) -> Expectation:
        return Expectation.stack([self.expect_exactly(batch[index]) for index in range(len(batch.weights))])

    def lost_digits(self, expectation: Expectation, components: Any, most: float = MOST_CANCELLATION) -> Mask:
        squares = self.family.moments(expectation.components).means ** 2
        accurate: Mask = expectation.exact | (_cancellation(squares, self.family.moments(components)) < most)
        return ~accurate

    def cost(self, k: int) -> float:
        d = self.data.d
        if d > MOST_COLUMNS and not self.diagonal:
            return self.exact_cost(k)
        features = d + (d if self.diagonal else d * (d + 1) / 2)
        return k * (self.data.n * (0.9 + features / 50) + 40 + 6 * d * (1 if self.diagonal else d))

    def _suits_features(self, mixture: Mixture) -> bool:
        """Whether features are accurate, and quicker. With many columns and few components they are slower."""
        quicker = self.diagonal or self.data.d <= 8 + 4 * len(mixture.weights)
        return quicker and bool(self.is_accurate(mixture.components, MOST_CANCELLATION))

    def is_accurate(self, components: Any, most: float) -> Mask:
        """Whether features keep enough digits, for each mixture."""
        moments = self.family.moments(components)
        return _cancellation(moments.means**2 + moments.covariances.variances, moments) < most


class MomentKernel(FeatureKernel, LinearKernel):
    family: Quadratic[Any]
    _latest: tuple[Mixture, list[tuple[slice, Array]]] | None = None
    """The shares of the last exact pass over a wide table. A collapse asks for them again at every step."""

    def by_features(self, mixture: Mixture) -> Expectation:
        data = self.data
        k = mixture.weights.shape[-1]
        sums, log_likelihood, objective = self.feature_sums(data, self._terms(mixture), self.products, self.hard)
        counts, found = moments_of(sums[..., :k, :], data.d, self.products)
        components = self.family.constrain(self.family.from_moments(found), counts)
        return Expectation(counts, components, log_likelihood, objective, np.zeros(counts.shape[:-1], bool))

    def expect_exactly(self, mixture: Mixture) -> Expectation:
        data = self.data
        total = None
        scores = np.zeros(2)
        kept = []
        is_kept = data.d > max(WIDE, len(mixture.weights)) and not self.family.model.noise
        for rows in chunks(data.n, len(mixture.weights) + data.d):
            with np.errstate(all="ignore"):
                shares, *found = e_step(self.family, mixture, rows, self.hard)
                block = counts_of(shares), weighted_moments(data.x[:, rows], shares, self.diagonal)
                total = pooled(np.array([total[0], block[0]]), Moments.stack([total[1], block[1]])) if total else block
            scores += found
            if is_kept:
                kept.append((rows, shares))
        assert total
        self._latest = (mixture, kept) if is_kept else None
        counts, moments = total
        return Expectation(counts, self.family.constrain(self.family.from_moments(moments), counts), *scores.tolist())

    def responsibilities(self, mixture: Mixture) -> Blocks:
        if self._latest is None or self._latest[0] is not mixture:
            return super().responsibilities(mixture)
        return ((rows, shares / self.data.row_weights[rows]) for rows, shares in self._latest[1])

    def _terms(self, mixture: Mixture) -> Array:
        constant, linear, precisions = self.family.natural(mixture.components)
        noise = log_noise(self.family, mixture)
        return coefficients(constant + np.log(mixture.weights), linear, precisions, self.products, noise)


def _cancellation(squares: Array, moments: Moments) -> Array:
    """For each mixture: how much larger than a distance its terms can be, where the features x x' are `squares`."""
    result: Array = np.einsum("...d,...d->...", squares, moments.covariances.inverse_variances).max(axis=-1)
    return result
