"""The kernel for mixed columns. Each part's log density is linear in its own features, so their sum is linear in all.

The features stand side by side in one table: x and x x' for the Gaussian block, an indicator for each level, and the
statistics of any other family. A pass is then two matrix products, for one mixture or a batch.
"""

from functools import cached_property
from typing import Any

import numpy as np

from em_core import simd
from em_core.data.arrays import Array, Mask
from em_core.data.dataset import Dataset
from em_core.families.bound import BoundFamily
from em_core.families.categorical import BoundCategorical, probabilities_of
from em_core.families.counts import LEAST
from em_core.families.gaussian import BoundGaussian
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.parts import PartComponents
from em_core.families.statistics import BoundStatistics
from em_core.kernels import simd_sums
from em_core.kernels.base import MOST_CANCELLATION, Expectation, Kernel
from em_core.kernels.features import coefficients, features, layout, moments_of
from em_core.kernels.moments import MOST_COLUMNS, LinearKernel, MomentKernel
from em_core.models.mixture import Mixture

MOST_FEATURES = 200
"""With more, most are indicators of rare levels, and the textbook's look-ups are quicker."""
MOST_CELLS = 1 << 23
"""The table of features is kept between passes, so it may hold no more numbers than this."""


class _Block:
    """The features of one part. The sums that it is given begin with the components' counts."""

    size: int
    log_base = 0.0

    def __init__(self, family: Any) -> None:
        self.family = family
        self.data: Dataset = family.data

    def features(self) -> Array:
        raise NotImplementedError

    def natural(self, components: Any) -> tuple[Any, Array]:
        """Give a (..., K) and b (..., K, size), for which the log density is a + b'features + `log_base`."""
        raise NotImplementedError

    def from_sums(self, sums: Array, previous: Any) -> Any:
        raise NotImplementedError

    def is_accurate(self, components: Any, most: float) -> bool:
        return True


class _Levels(_Block):
    @property
    def size(self) -> int:  # type: ignore[override]
        return int(self.family.sizes.sum())

    def features(self) -> Array:
        each = zip(self.data.observed, self.family.sizes, strict=True)
        return np.vstack([cells == np.arange(size)[:, None] for cells, size in each], dtype=np.float64)

    def natural(self, components: Any) -> tuple[Any, Array]:
        return 0.0, np.log(np.maximum(probabilities_of(components), LEAST))

    def from_sums(self, sums: Array, previous: Any) -> Any:
        return self.family.from_counts(sums[..., 1:], previous)


class _Statistics(_Block):
    def __init__(self, family: BoundStatistics) -> None:
        super().__init__(family)
        self.size = family.n_features

    def features(self) -> Array:
        return np.asarray(self.family.features(self.data.observed, self.data.gaps is not None))

    @cached_property
    def log_base(self) -> float:  # type: ignore[override]
        return float((self.family.log_base(self.data.observed) * self.data.row_weights).sum())

    def natural(self, components: Any) -> tuple[Any, Array]:
        found: tuple[Array, Array] = self.family.natural(components, self.data.gaps is not None)
        return found

    def from_sums(self, sums: Array, previous: Any) -> Any:
        return self.family.from_sums(sums[..., 0], sums[..., 1:], previous)

    def is_accurate(self, components: Any, most: float) -> bool:
        return not self.family.cancels(components, most)


class _Gaussians(_Block):
    def __init__(self, family: BoundGaussian) -> None:
        super().__init__(family)
        self.kernel = MomentKernel(family, hard=False)
        self.products = self.kernel.products
        self.size = self.data.d + len(layout(self.data.d, self.products).left)

    def features(self) -> Array:
        return features(self.data.x, self.products)[1:]

    def natural(self, components: Any) -> tuple[Any, Array]:
        constant, linear, precisions = self.family.natural(components)
        terms = coefficients(constant, linear, precisions, self.products)
        return terms[..., 0], terms[..., 1:]

    def from_sums(self, sums: Array, previous: Any) -> Any:
        counts, found = moments_of(sums, self.data.d, self.products)
        return self.family.constrain(self.family.from_moments(found), counts)

    def is_accurate(self, components: Any, most: float) -> bool:
        return bool(self.kernel.is_accurate(components, most).all())


def _block_of(part: BoundFamily[Any]) -> _Block | None:
    """None if the part's density is not linear in any features, as that of a Gaussian block with gaps is not."""
    if isinstance(part, BoundCategorical):
        return _Levels(part)
    if isinstance(part, BoundStatistics):
        return _Statistics(part)
    is_whole = part.data.gaps is None or not part.data.gaps.any()
    return _Gaussians(part) if isinstance(part, BoundGaussian) and is_whole and part.data.d <= MOST_COLUMNS else None


class MixedKernel(LinearKernel):
    products = "none"

    def __init__(self, family: BoundFamily[Any], hard: bool) -> None:
        super().__init__(family, hard)
        self.blocks = [block for block in map(_block_of, family.parts()) if block]

    @cached_property
    def table(self) -> Dataset:
        def joined() -> Dataset:
            return self.data.moved(np.vstack([block.features() for block in self.blocks]))

        sizes = tuple(block.size for block in self.blocks)
        return self.data.remember(("mixed features", self.family.declared.column_families, sizes), joined)

    def expect(self, mixture: Mixture) -> Expectation:
        return self._by_features(mixture, MOST_CANCELLATION) or self.expect_exactly(mixture)

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        return self._by_features(batch, most_cancellation) or Kernel.expect_many(self, batch)

    def lost_digits(self, expectation: Expectation, components: Any, most: float = MOST_CANCELLATION) -> Mask:
        first = self.blocks[0]
        if not isinstance(first, _Gaussians):
            return super().lost_digits(expectation, components, most)
        own = expectation.but(components=expectation.components.parts[0])
        return first.kernel.lost_digits(own, components.parts[0], most)

    def cost(self, k: int) -> float:
        m = sum(block.size for block in self.blocks)
        return k * (self.data.n * (0.9 + m / 50) + 40 * len(self.blocks) + 6 * m)

    def _by_features(self, mixture: Mixture, most: float) -> Expectation | None:
        """None if a component is too narrow for that. `lost_digits` tells of a Gaussian that the M-step makes so."""
        if not self._is_accurate(mixture.components, most):
            return None
        sums, log_likelihood, objective = self.feature_sums(self.table, self._terms(mixture), "none", self.hard)
        counts = sums[..., 0] = np.maximum(sums[..., 0], LEAST_WEIGHT)
        parts, first = [], 1
        for block, previous in zip(self.blocks, mixture.components.parts, strict=True):
            own = block.from_sums(np.concatenate([sums[..., :1], sums[..., first : first + block.size]], -1), previous)
            if isinstance(block, _Statistics) and not block.is_accurate(own, most):
                return None
            parts.append(own)
            first += block.size
        base = sum(block.log_base for block in self.blocks)
        exact = np.zeros(counts.shape[:-1], dtype=bool)
        return Expectation(counts, PartComponents(*parts), log_likelihood + base, objective + base, exact)

    def _is_accurate(self, components: PartComponents, most: float) -> bool:
        return all(block.is_accurate(own, most) for block, own in zip(self.blocks, components.parts, strict=True))

    def _suits_features(self, mixture: Mixture) -> bool:
        return self._is_accurate(mixture.components, MOST_CANCELLATION)

    def _terms(self, mixture: Mixture) -> Array:
        each = [block.natural(own) for block, own in zip(self.blocks, mixture.components.parts, strict=True)]
        constant = sum((it[0] for it in each), np.log(mixture.weights))
        return np.concatenate([constant[..., None], *(it[1] for it in each)], axis=-1)


class SimdMixedKernel(MixedKernel):
    feature_sums = staticmethod(simd_sums.feature_sums)


def kernel_for_parts(family: BoundFamily[Any]) -> type[Kernel]:
    """Choose the textbook's steps unless every part has features, and they are few enough."""
    blocks = list(map(_block_of, family.parts()))
    size = sum(block.size for block in blocks if block)
    if not all(blocks) or size > MOST_FEATURES or size * family.data.n > MOST_CELLS:
        return Kernel
    return SimdMixedKernel if size <= MOST_COLUMNS and simd.library() is not None else MixedKernel
