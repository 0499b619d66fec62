"""Variational Bayes for Gaussians, as in Bishop (2006), section 10.2.

The prior on the weights is a Dirichlet distribution. Each mean and precision has a Gaussian-Wishart prior, with the
data's mean, `mean_precision_prior`, `covariance_prior` and d degrees of freedom. A component's posterior is then known
from its expected mean and precision and its share of the rows, so a mixture's parameters can hold it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.loop import Algorithm, State, Step
from em_core.data.arrays import Array, Mask
from em_core.data.dataset import Dataset
from em_core.data.special import digamma, log_gamma
from em_core.families.covariance import Matrices, factorize, outer
from em_core.families.moments import LEAST_WEIGHT, Moments
from em_core.kernels.base import Blocks, Bytes, Expectation
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture
from em_core.models.rough_groups import definite
from em_core.models.variational_prior import prior_mean_precision, prior_scatter
from em_core.models.widening import widening_notes
from em_core.settings.checked import Settings

FADED = 0.5
"""Rows' worth of responsibility below which a component is no longer in use."""

TRY_NARROWER_PRIOR = Template("Give a smaller `covariance_prior` or `mean_precision_prior`.")
COMPONENTS_FADED = Template(
    "{used:plural component} {used:one is|are} in use. The other {faded:,} faded: they hold almost no rows."
)


@dataclass(eq=False)
class Posterior(MixtureFit):
    """Its mixture has the expected weights and means, and the inverses of the expected precisions."""


class Variational(EM):
    """Iteration 0 is an ordinary mixture, and its objective is its log-likelihood. Later ones are posteriors."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, replace(settings, remedy="none"))
        self.settings = settings
        self.concentration = settings.concentration or 1 / settings.k

    @cached_property
    def scatter(self) -> Array:
        return prior_scatter(self.data, self.settings)

    @cached_property
    def mean_precision(self) -> float:
        return self.settings.mean_precision_prior or prior_mean_precision(self.data, self.scatter)

    def step(self, state: State[MixtureFit]) -> Step[MixtureFit]:
        data = self.data
        before = self._expectation(state.fit)
        counts = before.counts
        offsets = before.components.means - data.mean
        trust = (counts / (counts + self.mean_precision))[:, None]
        pull = self.mean_precision * trust[..., None] * outer(offsets)
        scatter = definite(self.scatter + counts[:, None, None] * before.components.covariances.values + pull)
        components = Moments(data.mean + trust * offsets, Matrices(scatter / (data.d + counts)[:, None, None]))
        mixture = Mixture((self.concentration + counts) / (len(counts) * self.concentration + data.total), components)

        fit = Posterior(self.family, mixture, 0.0, float(self.kernel.expect(mixture).log_likelihood))
        fit.objective = float(self._expectation(fit).log_likelihood - self.divergence(mixture))
        return Step(fit)

    def step_many(self, states: Sequence[State[MixtureFit]]) -> list[Step[MixtureFit] | None]:
        return [None] * len(states)

    def has_settled(self, before: State[MixtureFit], after: State[MixtureFit]) -> bool:
        return before.iteration > 1 and Algorithm.has_settled(self, before, after)

    def finish(self, state: State[MixtureFit]) -> State[MixtureFit]:
        return state

    def rows_of(self, mixture: Mixture) -> Array:
        """Each component's share of the rows, from its expected weight."""
        everything = self.settings.k * self.concentration + self.data.total
        rows = mixture.weights * everything - self.concentration
        # Beside a tiny prior on the means, what rounding leaves of no rows would count as evidence.
        return np.where(rows > 1e-15 * self.concentration, rows, 0.0)

    def alive(self, fit: MixtureFit) -> Mask:
        """Which components have not faded."""
        return self.rows_of(fit.mixture) >= FADED * self.data.one_row

    def in_use(self, fit: MixtureFit) -> int:
        return int(self.alive(fit).sum())

    def scores(self, fit: MixtureFit, points: "Array | None" = None) -> Blocks:
        for rows, block in super().scores(self._assigning(fit), points):
            if isinstance(fit, Posterior):  # The rest of a discount that is too large for a weight to hold.
                block += np.minimum(self._log_discounted(fit.mixture) - math.log(LEAST_WEIGHT), 0.0)[:, None]
            yield rows, block

    def responsibilities(self, fit: MixtureFit, points: "Array | None" = None) -> Blocks:
        if points is None and self.data.kept is None:
            return super().responsibilities(self._assigning(fit))
        return super().responsibilities(fit, points)

    def responsibility_bytes(self, fit: MixtureFit) -> Bytes:
        return super().responsibility_bytes(self._assigning(fit))

    def notes(self, state: State[MixtureFit]) -> Iterator[Message]:
        if not state.iteration or state.status == "running":
            return
        used = self.in_use(state.fit)
        if used < self.settings.k:
            yield Message(COMPONENTS_FADED, used=used, faded=self.settings.k - used)
        if state.status == "converged":
            components = state.fit.mixture.components
            cure = Message(TRY_NARROWER_PRIOR)
            rows = self._expectation(state.fit)
            yield from widening_notes(self.family, components, rows.components, rows.counts, cure)

    def restore(self, entry: Mapping[str, Any]) -> MixtureFit:
        fit = super().restore(entry)
        return Posterior(**vars(fit)) if entry["iteration"] else fit

    def pack(self, fit: MixtureFit) -> Any:
        return type(fit), *super().pack(fit)

    def unpack(self, packed: Any) -> MixtureFit:
        fit: MixtureFit = packed[0](**vars(super().unpack(packed[1:])))
        return fit

    def _expectation(self, fit: MixtureFit) -> Expectation:
        fit.expectation = fit.expectation or self.kernel.expect(self._assigning(fit).mixture)
        return fit.expectation

    def _assigning(self, fit: MixtureFit) -> MixtureFit:
        """The fit whose ordinary E-step is the variational one."""
        if not isinstance(fit, Posterior):
            return fit
        return MixtureFit(self.family, self.discounted(fit.mixture), fit.objective, fit.log_likelihood)

    def discounted(self, mixture: Mixture) -> Mixture:
        """A posterior, or a batch, with each weight lowered by the component's uncertainty."""
        return Mixture(np.maximum(np.exp(self._log_discounted(mixture)), LEAST_WEIGHT), mixture.components)

    def _log_discounted(self, mixture: Mixture) -> Array:
        d = self.data.d
        counts = self.rows_of(mixture)
        doubt = self._digammas(counts) + d * np.log(2 / (d + counts)) - d / (self.mean_precision + counts)
        logs: Array = self._log_weights(counts) + doubt / 2
        return logs

    def _log_weights(self, counts: Array) -> Array:
        return digamma(self.concentration + counts) - digamma((self.concentration + counts).sum(axis=-1, keepdims=True))

    def _digammas(self, counts: Array) -> Array:
        return digamma((counts[..., None] + 1 + np.arange(self.data.d)) / 2).sum(axis=-1)  # type: ignore[no-any-return, unused-ignore]

    def divergence(self, mixture: Mixture) -> Array:
        """The Kullback-Leibler divergence of the posterior from the prior, for one mixture or a batch."""
        d = self.data.d
        counts = self.rows_of(mixture)
        factors = mixture.components.covariances.factors
        a = self.concentration
        k = self.settings.k
        offsets = mixture.components.means - self.data.mean
        halves = (1 + np.arange(d)) / 2
        weights = counts * self._log_weights(counts) - log_gamma(a + counts) + math.lgamma(a)
        distances = ((factors.whiteners @ offsets[..., None]) ** 2).sum(axis=(-2, -1))
        beta = self.mean_precision
        means = d * (np.log1p(counts / beta) - counts / (beta + counts)) + beta * distances
        sizes = factors.log_determinants + d * np.log(d + counts) - factorize(self.scatter).log_determinants
        traces = ((factors.whiteners @ np.linalg.cholesky(self.scatter)) ** 2).sum(axis=(-2, -1))
        gammas = (log_gamma(halves + counts[..., None] / 2) - log_gamma(halves)).sum(axis=-1)
        precisions = d * sizes + traces - d * (d + counts) + counts * self._digammas(counts) - 2 * gammas
        each: Array = (weights + (means + precisions) / 2).sum(axis=-1)
        return each + log_gamma(k * a + counts.sum(axis=-1)) - math.lgamma(k * a)
