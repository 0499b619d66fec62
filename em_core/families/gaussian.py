"""Gaussian components. Rows with missing cells get the exact E-step (Ghahramani and Jordan, 1994).

Such a row's density is that of its observed cells. The M-step takes each missing cell at its expected value given the
observed ones, and adds the variance that is left, so that the gaps do not make a component look narrow.
"""

import math
from collections.abc import Mapping
from random import Random

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.families.covariant import Elliptical, Quadratic
from em_core.families.family import Family
from em_core.families.incomplete import completed, filled_in, marginal, patterns, patterns_of
from em_core.families.moments import Moments, counts_of, pooled, weighted_moments
from em_core.families.parameters import Parameter

LOG_TWO_PI = math.log(2 * math.pi)


class BoundGaussian(Elliptical[Moments], Quadratic[Moments]):
    def log_density(self, x: Array, components: Moments) -> Array:
        scores = components.distances(x)
        scores += (components.covariances.log_determinants + len(x) * LOG_TWO_PI + 2 * self.data.log_volume)[:, None]
        scores *= -0.5
        return scores

    def natural(self, components: Moments) -> tuple[Array, Array, Array]:
        means, covariances = components.means, components.covariances
        linear = covariances.solve(means)
        squares = np.einsum("...i,...i->...", linear, means) + covariances.log_determinants
        return -0.5 * (squares + self.data.d * LOG_TWO_PI) - self.data.log_volume, linear, covariances.precisions

    def from_moments(self, moments: Moments) -> Moments:
        return moments

    def about_held(
        self, free: Moments, previous: Moments, held: Mapping[str, Mask], rows: Array, mean_rows: Array
    ) -> Moments:
        """The scatter about a pinned mean is that about the rows' own mean, plus the square of the offset."""
        if "means" not in held:
            return free
        means = np.where(held["means"][:, None], previous.means, free.means)
        own = free.covariances
        added = own.like(own.outer(means - free.means)).times(mean_rows / rows)
        return self.constrain(Moments(means, own.like(own.values + added.values)), rows)

    def sample(self, components: Moments, labels: Indices, rng: Random) -> Array:
        return components.means[labels] + self.normal_offsets(components, labels, rng)


class GaussianWithGaps(BoundGaussian):
    """A missing cell of `x` is NaN."""

    def log_density(self, x: Array, components: Moments) -> Array:
        scores, filled = np.empty((len(components.means), x.shape[1])), np.nan_to_num(x)
        for observed, rows in patterns(~np.isnan(x)):
            scores[:, rows] = super().log_density(filled[:, rows], marginal(components, observed))
            scores[:, rows] += self.log_fillers(observed)
        return scores

    def log_fillers(self, observed: Mask) -> Array:
        """What cancels the densities of the standard normals that `marginal` puts in."""
        return ~observed @ (LOG_TWO_PI / 2 + np.log(self.data.scale))

    def maximize(self, shares: Array, previous: Moments) -> Moments:
        counts, total = np.zeros(len(shares)), previous
        for observed, rows in patterns_of(self.data):
            seen = weighted_moments(self.data.x[:, rows], shares[:, rows], self.structure.diagonal)
            parts = Moments.stack([total, completed(previous, observed, seen)])
            counts, total = pooled(np.array([counts, counts_of(shares[:, rows])]), parts)
        return self.constrain(total, counts)

    def impute(self, x: Array, components: Moments, responsibilities: Array) -> Array:
        return filled_in(x, components, responsibilities)


class Gaussian(Family):
    name, label, help = "gaussian", "Gaussian", "Each component is a bell curve, with a mean and a covariance."
    parameters = {
        "means": Parameter("location", "d", "mean", "μ"),
        "covariances": Parameter("covariance", "dd", "covariance", "Σ", held_by="fix_covariances"),
    }
    structure, conjugate, width_name = None, True, "smallest deviation"
    light_tailed = True
    bound, bound_with_gaps = BoundGaussian, GaussianWithGaps
