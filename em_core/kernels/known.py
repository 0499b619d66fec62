"""The fast kernels, for rows of which some have known labels.

A known row belongs wholly to its component at every iteration, so the sums of its features never change. They are
taken once, and a pass goes over the other rows alone.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices, Mask, accumulate
from em_core.data.dataset import Dataset
from em_core.families.bound import BoundFamily
from em_core.kernels.base import MOST_CANCELLATION, Blocks, Bytes, Expectation, Kernel
from em_core.kernels.features import Products, feature_blocks, layout
from em_core.kernels.incomplete import IncompleteKernel, PatternKernel
from em_core.kernels.mixed import MixedKernel, SimdMixedKernel
from em_core.kernels.moments import MomentKernel
from em_core.kernels.negative_binomial import NegativeBinomialKernel
from em_core.kernels.quadratic_forms import FormKernel
from em_core.kernels.scattered_gaps import ScatteredGapsKernel, StudentGapsKernel
from em_core.kernels.simd_moments import SimdGaussianKernel, SimdIncompleteKernel, SimdKernel, SimdStatisticsKernel
from em_core.kernels.statistics import DensityKernel, StatisticsKernel
from em_core.kernels.student_t import StudentKernel
from em_core.kernels.two_columns import TwoColumnKernel
from em_core.models.mixture import Mixture

Sums = tuple[Array, Array, Array]
FeatureSums = Callable[[Dataset, Array, Products, bool], Sums]

UNFUSED: dict[type[Kernel], type[Kernel]] = {SimdGaussianKernel: SimdKernel, TwoColumnKernel: MomentKernel}
"""For each kernel that has a pass of its own, the nearest one that goes through `feature_sums`."""
BY_FEATURE_SUMS = (
    MomentKernel,
    FormKernel,
    SimdKernel,
    StatisticsKernel,
    SimdStatisticsKernel,
    IncompleteKernel,
    SimdIncompleteKernel,
    MixedKernel,
    SimdMixedKernel,
)
KEEPING_TO_KNOWN = (
    DensityKernel,
    NegativeBinomialKernel,
    PatternKernel,
    ScatteredGapsKernel,
    StudentGapsKernel,
    StudentKernel,
)


def kernel_with_known(kind: type[Kernel], family: BoundFamily[Any], hard: bool) -> Kernel:
    """Make the kernel that is nearest to `kind` and keeps to known labels. The textbook's steps always do."""
    kind = UNFUSED.get(kind, kind)
    if kind in BY_FEATURE_SUMS:
        return KnownKernel(kind(family, hard))
    return (kind if kind in KEEPING_TO_KNOWN else Kernel)(family, hard)


class KnownKernel(Kernel):
    """Wraps a kernel whose quick pass is `feature_sums`."""

    def __init__(self, plain: Any) -> None:
        super().__init__(plain.family, plain.hard)
        plain.feature_sums = partial(_sums_with_known, plain.feature_sums)
        self.plain: Kernel = plain

    def expect(self, mixture: Mixture) -> Expectation:
        return self.plain.expect(mixture)

    def expect_exactly(self, mixture: Mixture) -> Expectation:
        return self.plain.expect_exactly(mixture)

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        return self.plain.expect_many(batch, most_cancellation)

    def lost_digits(self, expectation: Expectation, components: Any, most: float = MOST_CANCELLATION) -> Mask:
        return self.plain.lost_digits(expectation, components, most)

    def cost(self, k: int) -> float:
        return self.plain.cost(k)

    def exact_cost(self, k: int) -> float:
        return self.plain.exact_cost(k)

    def responsibilities(self, mixture: Mixture) -> Blocks:
        assert self.data.known is not None
        for rows, block in self.plain.responsibilities(mixture):
            yield rows, _given_wholly(block, self.data.known[rows], 1)

    def responsibility_bytes(self, mixture: Mixture) -> Bytes:
        assert self.data.known is not None
        colours: Bytes = _given_wholly(self.plain.responsibility_bytes(mixture), self.data.known, 255)
        return colours


def _given_wholly(shares: Any, known: Indices, whole: int) -> Any:
    labelled = np.flatnonzero(known >= 0)
    shares[:, labelled] = 0
    shares[known[labelled], labelled] = whole
    return shares


def _sums_with_known(plain: FeatureSums, data: Dataset, terms: Array, products: Products, hard: bool) -> Sums:
    k = terms.shape[-2]
    others, own = data.remember(("known sums", products, k), lambda: _split(data, products, k))
    height = (terms * own).sum(axis=(-2, -1))
    if not others.n:
        return np.broadcast_to(own, terms.shape).copy(), height, height
    sums, log_likelihood, objective = plain(others, terms, products, hard)
    return sums + own, log_likelihood + height, objective + height


def _split(data: Dataset, products: Products, k: int) -> tuple[Dataset, Array]:
    """Give the rows without a label, and each component's sums (K, m) of the features of its known rows."""
    assert data.known is not None

    def part(rows: Mask) -> Dataset:
        weights = None if data.weights is None else data.weights[rows]
        return replace(data, x=data.x.compress(rows, axis=1), weights=weights, known=None, memo={})

    is_known = data.known >= 0
    labelled = part(is_known)
    components = data.known[is_known]
    own = np.zeros((k, 1 + data.d + len(layout(data.d, products).left)))
    for rows, block in feature_blocks(labelled, k, products):
        own += accumulate((components[rows] == np.arange(k)[:, None]) * labelled.row_weights[rows], block)
    return part(~is_known), own
