"""A family at work: the mathematics of all K components at once, on one data set. This is what the algorithms use."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from em_core.data.arrays import Array, Indices, Mask, Record
from em_core.data.dataset import Dataset, Scaling
from em_core.families.degeneracy import NEAR_LIMIT, doubtful, twins
from em_core.families.family import Family
from em_core.families.moments import Moments
from em_core.families.structures import Structure
from em_core.messages import Message

C = TypeVar("C", bound=Record)


class ModelSettings(Protocol):
    """The settings that a family may depend on."""

    @property
    def family(self) -> Family: ...
    @property
    def structure(self) -> Structure: ...
    @property
    def covariance(self) -> str: ...
    @property
    def standardize(self) -> bool: ...
    @property
    def fix_covariances(self) -> bool: ...
    @property
    def remedy(self) -> str: ...
    @property
    def strength(self) -> float: ...
    @property
    def noise(self) -> bool: ...
    @property
    def noise_density(self) -> float | None: ...


class BoundFamily(ABC, Generic[C]):
    """`C` holds the parameters of all K components, in the data set's coordinates.

    Rows come as columns: `x` is (d, n), in the same coordinates. Methods that take no rows also take a batch.
    """

    def __init__(self, data: Dataset, model: ModelSettings) -> None:
        self.data, self.model, self.declared, self.structure = data, model, model.family, model.structure

    @abstractmethod
    def log_density(self, x: Array, components: C) -> Array:
        """(K, n), with all constants, and in the user's units."""

    @abstractmethod
    def maximize(self, shares: Array, previous: C) -> C:
        """Likelier components for the data, when row i counts `shares[k, i]` times for component k."""

    @abstractmethod
    def n_parameters(self, k: int) -> int:
        """How many numbers a fit chooses, without the weights."""

    @abstractmethod
    def sample(self, components: C, labels: Indices, rng: Random) -> Array:
        """(n, d): a random row from the component of each label."""

    @abstractmethod
    def moments(self, components: C) -> Moments:
        """Where each component lies in all the columns, and how wide it is. The search compares and moves these."""

    @abstractmethod
    def from_moments(self, moments: Moments) -> C:
        """The components that have these moments."""

    @abstractmethod
    def degenerate(self, components: C) -> Mask:
        """Which components have collapsed, or have parameters that are out of range."""

    @abstractmethod
    def describe(self, components: C) -> dict[str, Array]:
        """The declared parameters, in the user's units."""

    @abstractmethod
    def read(self, parameters: Mapping[str, Array]) -> C:
        """The inverse of `describe`."""

    # The remedies for collapse act through these. A `limit` is a variance for each modelled column.

    @abstractmethod
    def pressure(self, components: C, limit: Array) -> Array:
        """The limit as a share of each component's variance, in the direction where that is greatest."""

    @abstractmethod
    def floored(self, components: C, limit: Array) -> tuple[C, Mask]:
        """For one mixture: the likeliest components that are nowhere below the limit, and which of them it holds."""

    @abstractmethod
    def widened(self, components: C, limit: Array) -> C:
        """With the limit added to their variances."""

    def near_limit(self, components: C, limit: Array) -> Mask:
        """Which components the limit may be holding. A family may answer with a quick bound on `pressure`."""
        return ~(self.pressure(components, limit) < NEAR_LIMIT)

    def spread(self) -> Array:
        """What a floor is a share of: the data's own variance in each modelled column."""
        return self.data.spread[self.declared.modelled] ** 2

    def log_prior(self, components: C) -> Any:
        """For a family without covariances, whose own M-step applies the remedy "prior": what that adds."""
        raise NotImplementedError

    # A family can leave the rest as they are.

    @staticmethod
    def scaling(model: ModelSettings) -> Scaling:
        return "none"

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        """Refuse rows (n, d), in the user's units, that the family cannot have made."""
        self.declared.check(points, names)

    def start(self, moments: Moments) -> C:
        """Components near these moments, from which EM can move in every direction."""
        return self.from_moments(moments)

    def start_beside(self, moments: Moments, fitted: C) -> C:
        """Like `start`, for a change to the `fitted` components. They supply whatever the moments leave open."""
        return self.start(moments)

    def start_from_shares(self, shares: Array, start: C) -> C:
        """Improve on a `start` that was made from the moments of `shares` (K, n), if moments say too little."""
        return start

    def rows_for_distances(self) -> "Array | None":
        """Give the rows (m, n) in coordinates where distance has a meaning, if it has none in the data's own."""
        return None

    def parts(self) -> "list[BoundFamily[Any]]":
        """List the families whose densities multiply to this one's, each at work on its own columns."""
        return [self]

    def doubtful(self, weights: Array, components: C, rows: Array) -> list[int]:
        """Find the components that look like an accident of the few `rows` that each rests on."""
        return doubtful(weights, self.moments(components), rows, self.structure)

    def constrain(self, components: C, counts: Array) -> C:
        """Free components, tied as the model's structure says, given the rows behind each.

        A structure that is not linear needs the free ones after any prior, so the remedy fits it, and this does not.
        """
        return components

    def twins(self, components: C) -> tuple[int, int] | None:
        """Two components that are practically the same."""
        return twins(self.moments(components))

    def limits(self, name: str) -> tuple[float, float]:
        """The range of a parameter in this model."""
        parameter = self.declared.parameters[name]
        return parameter.low, parameter.high

    def within_limits(self, components: C) -> C:
        """A start, moved into the range that this model estimates its parameters in."""
        return components

    def notes(self, components: C) -> list[Message]:
        """What a user should know about components that a run ended with."""
        return []

    def unidentified(self, k: int, weights: int) -> Message | None:
        """Say so if no number of rows like the data's could determine k components and so many free `weights`."""
        varying = int((self.data.high > self.data.low).sum())  # A constant column says nothing.
        return self.declared.unidentified(k, weights, varying)

    def allow_unseen(self, components: C, rows: Array) -> C | None:
        """Give a small chance to each value that a component, fitted to `rows` (K,), rules out. None if none does."""
        return None

    def influence(self, x: Array, components: C) -> "Array | None":
        """(K, n): how many times each row counts in each component's M-step, if that is not simply once."""
        return None

    def impute(self, x: Array, components: C, responsibilities: Array) -> Array:
        """(d, n): each cell's expected value, given the rest of its row. This is right for independent columns.

        A conditional family expects nothing of the columns that it is given, so they are NaN.
        """
        if not self.declared.conditional:
            return np.asarray(self.moments(components).means.T @ responsibilities)
        expected = np.full(x.shape, np.nan)
        expected[self.declared.modelled] = np.einsum("kn,knm->mn", responsibilities, self.means_given(x.T, components))
        return expected

    # A conditional family has its own `moments_given` and `sample_given`. They read the columns of `rows` (n, d)
    # that it does not model.

    def moments_given(self, rows: Array, components: C, labels: Indices) -> tuple[Array, Array]:
        """The means and variances (n, m) of each row's modelled cells, under the component of its label."""
        moments = self.moments(components)
        return moments.means[labels], moments.covariances.variances[labels]

    def cell_distances(self, rows: Array, components: C, labels: Indices) -> Array:
        """Measure how many deviations each modelled cell lies from the mean of its row's component, as (n, m)."""
        means, variances = self.moments_given(rows, components, labels)
        return np.asarray(np.abs(rows[:, self.declared.modelled] - means) / np.sqrt(variances))

    def means_given(self, rows: Array, components: C) -> Array:
        """(K, n, m): the same means under every component."""
        each = (np.full(len(rows), component) for component in range(len(components.unstack())))
        return np.array([self.moments_given(rows, components, labels)[0] for labels in each])

    def sample_given(self, rows: Array, components: C, labels: Indices, rng: Random) -> Array:
        """Draw the modelled columns of `rows`, in place."""
        raise NotImplementedError

    def pack(self, components: C) -> tuple[Array, ...]:
        """As few numbers as `unpack` needs, for a history to keep."""
        return tuple(components.as_dict().values())

    @abstractmethod
    def unpack(self, arrays: Sequence[Array]) -> C: ...
