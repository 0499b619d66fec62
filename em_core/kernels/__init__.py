"""Faster ways to the sums of a family. One test holds each of them to the textbook's steps."""

from typing import Any

from em_core import simd
from em_core.families.bound import BoundFamily
from em_core.families.covariant import Quadratic
from em_core.families.density import BoundDensity
from em_core.families.gaussian import BoundGaussian, GaussianWithGaps
from em_core.families.negative_binomial import NegativeBinomial
from em_core.families.statistics import BoundStatistics
from em_core.families.student_t import BoundStudentT, StudentTWithGaps
from em_core.kernels.base import Kernel
from em_core.kernels.incomplete import IncompleteKernel, PatternKernel, has_many_patterns
from em_core.kernels.moments import MOST_COLUMNS, MomentKernel
from em_core.kernels.simd_moments import SimdGaussianKernel, SimdIncompleteKernel, SimdKernel, SimdStatisticsKernel
from em_core.kernels.statistics import DensityKernel, StatisticsKernel


def kernel_for(family: BoundFamily[Any], k: int, hard: bool) -> Kernel:
    """The quickest kernel for k components of a family."""
    if family.data.known is not None:
        from em_core.kernels.known import kernel_with_known

        return kernel_with_known(_quickest(family, k, hard), family, hard)
    return _quickest(family, k, hard)(family, hard)


def _quickest(family: BoundFamily[Any], k: int, hard: bool) -> type[Kernel]:
    noise = family.model.noise
    d = family.data.d
    plain = not (hard or noise)
    if family.declared.made_for_table:
        from em_core.kernels.categorical import kernel_for_table

        return kernel_for_table(family)
    if isinstance(family, BoundStatistics):
        if noise:  # The features leave out a part of the density that the components share, and the noise lacks.
            return Kernel
        return SimdStatisticsKernel if _has_vectors(family.n_features) else StatisticsKernel
    if type(family.declared) is NegativeBinomial and not noise:
        from em_core.kernels.negative_binomial import NegativeBinomialKernel

        return NegativeBinomialKernel
    if isinstance(family, BoundDensity):
        return DensityKernel
    if isinstance(family, GaussianWithGaps):
        if has_many_patterns(family.data):
            from em_core.kernels.scattered_gaps import ScatteredGapsKernel

            return ScatteredGapsKernel
        return SimdIncompleteKernel if _has_vectors(d) else IncompleteKernel
    if isinstance(family, StudentTWithGaps):
        from em_core.kernels.scattered_gaps import StudentGapsKernel

        return StudentGapsKernel
    if family.data.gaps is not None:
        return PatternKernel
    if isinstance(family, BoundGaussian) and _has_vectors(d) and not noise:
        return SimdGaussianKernel
    if isinstance(family, BoundGaussian) and plain and d == 2 and family.structure.code == "VVV":
        from em_core.kernels.two_columns import MOST_COMPONENTS, TwoColumnKernel

        return TwoColumnKernel if k <= MOST_COMPONENTS else MomentKernel
    if isinstance(family, Quadratic) and d > MOST_COLUMNS and not family.structure.diagonal:
        from em_core.kernels.quadratic_forms import FormKernel

        return FormKernel
    if isinstance(family, Quadratic):
        return SimdKernel if _has_vectors(d) else MomentKernel
    if isinstance(family, BoundStudentT) and plain:
        from em_core.kernels.student_t import StudentKernel

        return StudentKernel
    return Kernel


def _has_vectors(columns: int) -> bool:
    return columns <= MOST_COLUMNS and simd.library() is not None
