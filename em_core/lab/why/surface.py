"""What an algorithm climbs, and the bound that its E-step builds, at any parameters.

Parameters are a `Mixture` in the data set's coordinates, and come in batches. Heights are the objective, with the sign
that makes higher better.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.kmedoids import nearest_rows, space_for
from em_core.algorithms.loop import State
from em_core.algorithms.variational import Variational
from em_core.data.arrays import Array, Record
from em_core.data.scores import harden, keep_to_known, normalize
from em_core.data.special import digamma, log_gamma
from em_core.families import bind
from em_core.families.bound import BoundFamily
from em_core.families.density import BoundDensity
from em_core.families.gaussian import BoundGaussian
from em_core.families.moments import Moments, counts_of
from em_core.families.parts import PartComponents, parts_of
from em_core.families.statistics import BoundStatistics
from em_core.families.student_t import BoundStudentT
from em_core.kernels.nearest import squared_distances
from em_core.models.mixture import Mixture, log_noise_at

Heights: TypeAlias = Callable[[Mixture], Array]
UNTIED = {True: "diag", False: "full"}
"""The free structure, for columns that are independent or not."""
SLICE_COST = 200_000
"""The work between two yields, in the units of `Surface.cost`: a few milliseconds."""
CALL_COST = 8_000
"""One call of a family's `log_density`, in the same units."""


@dataclass(eq=False)
class Centres(Record):
    means: Array


def repeated(batch: Mixture, times: int) -> Mixture:
    return batch.map(lambda values: np.repeat(values, times, axis=0))


def _flat(components: Any) -> Any:
    """The components of a whole batch, as if they were those of one mixture."""
    return components.map(lambda values: values.reshape(-1, *values.shape[2:]))


def _grouped(record: Any, groups: int) -> Any:
    return record.map(lambda values: values.reshape(groups, -1, *values.shape[1:]))


class Surface:
    """The surface of k-means and k-medoids. Here a medoid may lie anywhere, so that the cost has a value everywhere."""

    def __init__(self, algorithm: Clustering[Any]) -> None:
        self.algorithm, self.data, self.settings = algorithm, algorithm.data, algorithm.settings
        self.sign = 1 if algorithm.rises else -1

    def place(self, fit: Any) -> Mixture:
        """The parameters of one of the algorithm's fits."""
        return Mixture(fit.weights, Centres(fit.means))

    def begin(self, mixture: Mixture) -> State[Any]:
        means = mixture.components.means
        return self.algorithm.begin(nearest_rows(self.data, means) if self.settings.traits.medoids else means)

    def describe(self, mixture: Mixture) -> dict[str, Any]:
        """As a start, in the user's units."""
        return {"means": self.data.outward(mixture.components.means).tolist()}

    def legal(self, batch: Mixture) -> Mixture:
        """The nearest parameters that the algorithm may take."""
        return batch

    def scores(self, batch: Mixture) -> Array:
        """(B, K, n): what each row adds to the height if it is given to each component."""
        data, means = self.data, _flat(batch.components).means
        if self.settings.traits.medoids:
            space = space_for(self.algorithm.data, self.settings)
            costs = space.measure(space.embed(data.outward(means)), space.embed(data.outward(data.x.T)))
        else:
            costs = squared_distances(means.T, data.x) * (1 if self.settings.standardize else data.scale[0] ** 2)
        return -costs.reshape(*batch.weights.shape, -1)

    def penalty(self, batch: Mixture) -> Array:
        """The part of the height that does not depend on the rows. It is NaN where a component has collapsed."""
        return np.zeros(len(batch.weights))

    @property
    def cost(self) -> int:
        """Roughly the work for one mixture."""
        d, k = self.data.d, self.settings.k
        return (self.data.n + 200) * (k + d) + k * d * d

    def heights(self, batch: Mixture) -> Array:
        return self.e_step(batch)[1]

    def e_step(self, batch: Mixture) -> tuple[Array, Array]:
        """Each component's shares of the rows (B, K, n), and the heights."""
        with np.errstate(all="ignore"):
            shares, weights = keep_to_known(self.scores(batch), self.data.known), self.data.row_weights
            totals = (normalize if self.settings.traits.soft else harden)(shares) @ weights
            return shares * weights, totals + self._share_of_penalty(batch)

    def bound(self, before: Mixture) -> Heights:
        """The bounds from the E-steps of a batch. Its argument has equally many mixtures for each of them, in turn."""
        shares, touching = self.e_step(before)
        with np.errstate(all="ignore"):
            expected = self._expectation(shares, before)
            constants = touching[:, None] - expected(before) - self._share_of_penalty(before)[:, None]

        def heights(batch: Mixture) -> Array:
            with np.errstate(all="ignore"):
                found: Array = (expected(batch) + constants).ravel() + self._share_of_penalty(batch)
            return found

        return heights

    def pieces(self, mixtures: int) -> Iterator[Self]:
        """Surfaces of a few rows each, which add up to this one. Each scores so many mixtures in one slice."""
        data = self.data
        size = max(400, data.n * SLICE_COST // (mixtures * self.cost))
        for rows in (slice(low, low + size) for low in range(0, data.n, size)):
            piece, gaps = copy(self), None if data.gaps is None else data.gaps[:, rows]
            known = None if data.known is None else data.known[rows]
            piece.data = replace(
                data, x=data.x[:, rows], weights=data.row_weights[rows], gaps=gaps, known=known, memo={}
            )
            yield piece

    def _share_of_penalty(self, batch: Mixture) -> Array:
        return self.penalty(batch) * (self.data.n / self.algorithm.data.n)

    def _expectation(self, shares: Array, before: Mixture) -> Heights:
        """The expected score of the rows with their hidden values, up to a constant, as (len(before), M)."""
        return lambda batch: np.einsum(
            "bmkn,bkn->bm", self.scores(batch).reshape(len(shares), -1, *shares.shape[1:]), shares
        )


class MixtureSurface(Surface):
    """The surface of EM, soft or hard, with any prior."""

    algorithm: EM

    @property
    def family(self) -> BoundFamily[Any]:
        """It ties nothing, as the components that it is given belong to many mixtures."""
        structure = self.settings.structure
        model = (
            self.settings if structure.volume == "V" else replace(self.settings, covariance=UNTIED[structure.diagonal])
        )
        return self.data.remember("untied family", lambda: bind(self.data, model))

    @property
    def cost(self) -> int:
        family = self.algorithm.family
        if not isinstance(family, BoundDensity) or isinstance(family, BoundStatistics):
            return super().cost
        # Its density is called for one component at a time. Gaps, and the prior, take a call for each column.
        calls = (1 if self.data.gaps is None else self.data.d) + (self.data.d if family.prior_rows else 0)
        return super().cost + self.settings.k * calls * CALL_COST

    def place(self, fit: MixtureFit) -> Mixture:
        return fit.mixture

    def begin(self, mixture: Mixture) -> State[Any]:
        return self.algorithm.begin(mixture)

    def describe(self, mixture: Mixture) -> dict[str, Any]:
        found = MixtureFit(self.algorithm.family, mixture, 0.0, 0.0).describe(self.data)
        return {"weights": mixture.weights.tolist(), **found}

    def legal(self, batch: Mixture) -> Mixture:
        if not self.algorithm.remedy.limit.any():
            return batch
        if self.settings.structure.linear:
            raised = self.algorithm.remedy.enforce(_flat(batch.components))[0]
            return batch.but(components=_grouped(raised, len(batch.weights)))
        if self.settings.remedy != "floor":
            return batch
        # To raise one variance would break this structure, but whole components may grow. Of parts, it is the first.
        part, _, own = parts_of(self.algorithm.family, batch.components)[0]
        growth = np.maximum(own.covariances.pressure(self.algorithm.remedy.limit[part.columns]), 1.0)
        if self.settings.structure.volume == "E":
            growth = growth.max(axis=1, keepdims=True)
        grown = own.but(covariances=own.covariances.times(growth))
        if isinstance(batch.components, PartComponents):
            grown = PartComponents(grown, *batch.components.parts[1:])
        return batch.but(components=grown)

    def scores(self, batch: Mixture) -> Array:
        # Neighbours in a batch mostly differ in one component, so only a component that has changed is scored again.
        size, k = batch.weights.shape
        changed = np.zeros((k, size), dtype=bool)
        changed[:, 0] = True
        for values in batch.components.arrays():
            changed[:, 1:] |= (values[1:] != values[:-1]).reshape(size - 1, k, values[0, 0].size).any(axis=2).T
        distinct = batch.components.map(lambda values: values.swapaxes(0, 1)[changed])
        densities = self.family.log_density(self.data.observed, distinct)
        scores: Array = densities[changed.cumsum().reshape(k, size).T - 1]
        scores += np.log(self._weights(batch))[..., None]
        if not self.settings.noise:
            return scores
        noise = log_noise_at(self.algorithm.family, Mixture(batch.weights[:, None], None), self.data.observed)
        return np.concatenate([scores, np.broadcast_to(noise[:, None], (size, 1, self.data.n))], axis=1)

    def penalty(self, batch: Mixture) -> Array:
        collapsed = self.algorithm.family.degenerate(batch.components).any(axis=-1)
        found: Array = np.where(collapsed, np.nan, self.algorithm.remedy.log_prior(batch.components))
        return found

    def _weights(self, batch: Mixture) -> Array:
        return batch.weights

    def _expectation(self, shares: Array, before: Mixture) -> Heights:
        """For Gaussians it needs only moments. Missing cells are hidden values too, as is a Student-t row's u.

        In any other family the labels are all that is hidden, and the scores of the rows are enough.
        """
        family = self.family
        if not isinstance(family, BoundGaussian | BoundStudentT):
            return super()._expectation(shares, before)
        size, k = before.weights.shape
        own, previous = shares[:, :k].reshape(size * k, -1), _flat(before.components)
        counts = pull = counts_of(own)
        if isinstance(family, BoundStudentT):
            seen, pull, log_u = family.sums(own, previous)
            half = (previous.dof + self.data.d) / 2
            tails = log_u - pull + counts * (digamma(half) - np.log(half))
        else:
            seen, tails = family.maximize(own, previous), np.zeros(size * k)
        counts, pull, tails = (it.reshape(size, 1, k) for it in (counts, pull, tails))
        seen = seen.map(lambda values: values.reshape(size, 1, k, *values.shape[1:]))
        left = shares[:, k:].sum(axis=(1, 2))[:, None]

        def expected(batch: Mixture) -> Array:
            at: Mixture = _grouped(batch, size)
            terms = counts * (np.log(self._weights(at)) - at.components.covariances.log_determinants / 2)
            terms -= pull * _mean_squares(seen, at.components) / 2
            if isinstance(family, BoundStudentT):
                half = at.components.dof / 2
                terms += counts * (half * np.log(half) - log_gamma(half)) + half * tails
            total: Array = terms.sum(axis=-1) + left * np.log(at.noise_weight)
            return total

        return expected


def _mean_squares(rows: Moments, components: Moments) -> Array:
    """The mean squared Mahalanobis distance, from each component, of rows that have these moments."""
    scatter = rows.covariances.values + rows.covariances.outer(rows.means - components.means)
    return components.covariances.traces(rows.covariances.like(scatter))


class PosteriorSurface(MixtureSurface):
    """The evidence lower bound of variational Bayes, with the assignments that are best for each posterior."""

    algorithm: Variational

    def penalty(self, batch: Mixture) -> Array:
        return -self.algorithm.divergence(batch)

    def _weights(self, batch: Mixture) -> Array:
        return self.algorithm.discounted(batch).weights


def surface_of(algorithm: Clustering[Any]) -> Surface:
    if isinstance(algorithm, Variational):
        return PosteriorSurface(algorithm)
    return MixtureSurface(algorithm) if isinstance(algorithm, EM) else Surface(algorithm)
