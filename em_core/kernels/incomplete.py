"""The kernels for missing cells. That of Gaussians sums features, for each pattern of gaps by itself."""

from dataclasses import replace

import numpy as np

from em_core.data.arrays import CHUNK_CELLS, Mask
from em_core.data.dataset import Dataset
from em_core.families.gaussian import GaussianWithGaps
from em_core.families.incomplete import completed, count_patterns, marginal, patterns_of
from em_core.families.moments import Moments, pooled
from em_core.kernels.base import Expectation, Kernel
from em_core.kernels.features import coefficients, moments_of
from em_core.kernels.moments import FeatureKernel
from em_core.models.mixture import Mixture, log_noise

PATTERN_COST = 4_000
FEW_PATTERNS = 16
ROWS_FOR_A_PATTERN = 100
"""To take a pattern by itself costs about as much as to complete so many rows one by one."""


def has_many_patterns(data: Dataset) -> bool:
    return count_patterns(data) > FEW_PATTERNS + data.n / ROWS_FOR_A_PATTERN


class PatternKernel(Kernel):
    """The textbook's steps, for any family that takes one pattern at a time. It tells the search what they cost."""

    def cost(self, k: int) -> float:
        return self.exact_cost(k)

    def exact_cost(self, k: int) -> float:
        return count_patterns(self.data) * 25 * PATTERN_COST + 2 * super().exact_cost(k)


class IncompleteKernel(FeatureKernel):
    family: GaussianWithGaps

    def by_features(self, mixture: Mixture) -> Expectation:
        family = self.family
        components = mixture.components
        k = mixture.weights.shape[-1]
        masks, parts = self.data.remember("parts", self._parts)
        counts = np.zeros(mixture.weights.shape)
        total = components
        scores = np.zeros((2, *mixture.weights.shape[:-1]))
        size = max(1, CHUNK_CELLS // components.covariances.values.size)
        for low in range(0, len(parts), size):
            # The first axis runs over the patterns.
            observed = masks[low : low + size].reshape(-1, *[1] * mixture.weights.ndim, self.data.d)
            constant, linear, precisions = family.natural(marginal(components, observed))
            constant += np.log(mixture.weights) + family.log_fillers(observed)
            noise = log_noise(family, mixture, observed[..., 0, :])
            terms = coefficients(constant, linear, precisions, self.products, noise)
            found = [
                self.feature_sums(part, it, self.products, self.hard)
                for part, it in zip(parts[low:], terms, strict=False)
            ]
            scores += np.sum([it[1:] for it in found], axis=0)
            shares, seen = moments_of(np.array([it[0] for it in found])[..., :k, :], self.data.d, self.products)
            shares, whole = pooled(shares, completed(components, observed, seen))
            counts, total = (
                pooled(np.array([counts, shares]), Moments.stack([total, whole])) if low else (shares, whole)
            )
        return Expectation(
            counts, family.constrain(total, counts), scores[0], scores[1], np.zeros(counts.shape[:-1], bool)
        )

    def cost(self, k: int) -> float:
        entries = self.data.d * (1 if self.diagonal else self.data.d)
        return super().cost(k) + count_patterns(self.data) * (PATTERN_COST / 10 + k * (40 + 12 * entries))

    def exact_cost(self, k: int) -> float:
        return count_patterns(self.data) * 15 * PATTERN_COST + super().exact_cost(k)

    def _parts(self) -> tuple[Mask, list[Dataset]]:
        """The patterns (P, d), and the rows of each with 0 in their gaps."""
        data = self.data
        found = patterns_of(self.data)
        parts = [
            replace(
                data,
                x=data.x[:, rows] * observed[:, None],
                weights=data.weights if data.weights is None else data.weights[rows],
                known=data.known if data.known is None else data.known[rows],
                memo={},
            )
            for observed, rows in found
        ]
        return np.array([observed for observed, _ in found]), parts
