"""Families whose log density is linear in a few features of a row, as the kernels of mixtures use them.

The features are laid out in lanes once. An iteration then needs one matrix product before the sweeps and one after.
"""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.families.bound import BoundFamily
from em_core.families.covariant import Quadratic
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.statistics import BoundStatistics
from em_core.kernels.features import layout, moments_of
from em_core.kernels.moments import MOST_COLUMNS, MomentKernel
from em_core.kernels.statistics import StatisticsKernel
from em_core.models.mixture import Mixture

MOST_FEATURES = 1 << 23
"""The most numbers that are kept."""


class MomentForm(MomentKernel):
    """For Gaussians and lines."""

    base = 0.0
    """The part of the log-likelihood that the features leave out."""

    def suits(self, batch: Mixture, most: float) -> Mask:
        """Tell for each chain whether no component is too narrow for the digits of the features."""
        return np.asarray(self.is_accurate(batch.components, most))

    def terms(self, batch: Mixture) -> Array:
        """Give the features' coefficients (B, K, m)."""
        return self._terms(_unweighted(batch))

    def refitted(self, sums: Array, previous: Any, most: float) -> tuple[Array, Any] | None:
        """Turn each state's sums of the features into its count and its component."""
        counts, found = moments_of(sums, self.data.d, self.products)
        return counts, self.family.constrain(self.family.from_moments(found), counts)


class StatisticsForm(StatisticsKernel):
    """The same for an exponential family."""

    @property
    def base(self) -> float:
        return self._log_base

    def suits(self, batch: Mixture, most: float) -> Mask:
        return np.full(batch.weights.shape[:-1], not self.family.cancels(batch.components, most))

    def terms(self, batch: Mixture) -> Array:
        return self._terms(_unweighted(batch))

    def refitted(self, sums: Array, previous: Any, most: float) -> tuple[Array, Any] | None:
        counts = np.maximum(sums[..., 0], LEAST_WEIGHT)
        components = self.family.from_sums(counts, sums[..., 1:], previous)
        return None if self.family.cancels(components, most) else (counts, components)


def linear_form(family: BoundFamily[Any], steps: int) -> MomentForm | StatisticsForm | None:
    """Find the family's linear form, if it has one whose features are few enough to keep."""
    d = family.data.d
    if isinstance(family, BoundStatistics):
        return StatisticsForm(family, hard=False) if family.n_features * steps <= MOST_FEATURES else None
    if not isinstance(family, Quadratic) or family.data.gaps is not None or d > MOST_COLUMNS:
        return None
    form = MomentForm(family, hard=False)
    return form if (1 + d + len(layout(d, form.products).left)) * steps <= MOST_FEATURES else None


def _unweighted(batch: Mixture) -> Mixture:
    return Mixture(np.ones(batch.weights.shape), batch.components)
