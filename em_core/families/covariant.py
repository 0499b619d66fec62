"""What the families share whose components have covariances: Gaussians, Student-t and lines."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, TypeVar

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.checks import WIDE
from em_core.data.dataset import Scaling
from em_core.families.bound import ModelSettings
from em_core.families.covariance import Covariances, as_covariances
from em_core.families.degeneracy import FLATNESS, NEAR_LIMIT, singular
from em_core.families.holding import HoldsParts
from em_core.families.moments import Moments, counts_of, weighted_moments

M = TypeVar("M", bound=Moments)


class WithCovariances(HoldsParts[M]):
    record: ClassVar[type[Moments]] = Moments
    """The class `M`."""

    def pressure(self, components: M, limit: Array) -> Array:
        return components.covariances.pressure(limit)

    def near_limit(self, components: M, limit: Array) -> Mask:
        with np.errstate(all="ignore"):
            clear: Mask = components.covariances.inverse_variances @ limit < NEAR_LIMIT
        return ~clear

    def floored(self, components: M, limit: Array) -> tuple[M, Mask]:
        suspects = self.degenerate(components) | self.near_limit(components, limit)
        held, covariances = np.zeros_like(suspects), components.covariances
        if not suspects.any():
            return components, held
        values = covariances.values.copy()
        raised, held[suspects] = covariances[suspects].raised(limit, FLATNESS)
        values[suspects] = raised.values
        return components.but(covariances=covariances.like(values)), held

    def widened(self, components: M, limit: Array) -> M:
        return components.but(covariances=components.covariances.widened(limit))

    def pack(self, components: M) -> tuple[Array, ...]:
        means, covariances, *others = components.as_dict().values()
        return means, self.structure.pack(covariances), *others

    def unpack(self, arrays: Sequence[Array]) -> M:
        means, packed, *others = arrays
        return self.record(means, self.structure.unpack(packed, *means.shape), *others)  # type: ignore[return-value]


class Quadratic(WithCovariances[M]):
    """Its log density is linear in x and x x', so its M-step matches moments. It gets a fast kernel for free."""

    @abstractmethod
    def natural(self, components: M) -> tuple[Array, Array, Array]:
        """a (K,), b (K, d) and P, for which the log density is a + b'x - x'Px / 2. P has the covariances' form."""

    def maximize(self, shares: Array, previous: M) -> M:
        found = weighted_moments(self.data.x, shares, self.structure.diagonal)
        return self.constrain(self.from_moments(found), counts_of(shares))


class Elliptical(WithCovariances[M]):
    """Components whose density is the same all along an ellipse."""

    def n_parameters(self, k: int) -> int:
        return k * self.data.d + (0 if self.model.fix_covariances else self.structure.count(k, self.data.d))

    def moments(self, components: M) -> Moments:
        return components

    def degenerate(self, components: M) -> Mask:
        return singular(self.data, components) & (not self.model.fix_covariances)

    def constrain(self, components: M, counts: Array) -> M:
        structure, free = self.structure, components.covariances
        tied = structure.fit(free, counts) if structure.linear else structure.stored(free)
        return components if tied is free else components.but(covariances=tied)

    @staticmethod
    def scaling(model: ModelSettings) -> Scaling:
        # Where the fit is the same in any units, each column can have its own.
        return "common" if model.structure.depends_on_units and not model.standardize else "columns"

    def describe(self, components: M) -> dict[str, Array]:
        outward = components.outward(self.data)
        return outward.as_dict() | {"covariances": written(outward.covariances)}

    def read(self, parameters: Mapping[str, Array]) -> M:
        fields = {name: parameters[name] for name in self.declared.parameters}
        means, covariances, *others = fields.values()
        components = self.record(means, self.structure.stored(as_covariances(covariances)), *others)
        return components.inward(self.data)  # type: ignore[return-value]

    def normal_offsets(self, components: M, labels: Indices, rng: Random) -> Array:
        """(n, d): Gaussian noise with the covariance of each label's component."""
        offsets = sampling.normal(rng, len(labels), self.data.d)
        for component in range(len(components.means)):
            members = labels == component
            offsets[members] = components.covariances[component].colour(offsets[members].T).T
        return offsets


def written(covariances: Covariances) -> Array:
    """As histories and files hold them: matrices, or only the variances of many independent columns."""
    return covariances.values if covariances.values.shape[-1] > WIDE else covariances.matrices
