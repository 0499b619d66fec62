"""What a kind of component must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from em_core.data.arrays import Array, Indices, Mask, Record, combine
from em_core.data.dataset import Dataset, Scaling
from em_core.families.covariance import DIAGONAL
from em_core.families.degeneracy import twins
from em_core.families.moments import Moments, counts_of, weighted_moments
from em_core.messages import Message

C = TypeVar("C", bound=Record)


class Model(Protocol):
    """The settings that a family may depend on."""

    @property
    def covariance(self) -> str: ...
    @property
    def standardize(self) -> bool: ...
    @property
    def fix_covariances(self) -> bool: ...
    @property
    def dof(self) -> float | None: ...
    @property
    def trials(self) -> int: ...
    @property
    def noise(self) -> bool: ...
    @property
    def noise_density(self) -> float | None: ...


class Parameter(NamedTuple):
    """A key of starts and results. Each component has one entry of it, with an axis for each letter of `axes`.

    "d" runs over the columns, and "p" over all but the last.
    """

    axes: str
    low: float = -1e100
    high: float = 1e100
    noun: str = ""
    """What one component's entry is called."""
    held_by: str | None = None
    """The setting that keeps the M-step from changing it."""


class Family(ABC, Generic[C]):
    """The mathematics of one kind of component, for one data set. `C` holds the parameters of all K components.

    Rows come as columns: `x` is (d, n), in the data set's coordinates. Methods that take no rows also take a batch.
    """

    label: ClassVar[str]
    help: ClassVar[str]
    components: ClassVar[type[Record]]
    """The class `C`. If it is a kind of `Moments`, the components can collapse, and the remedies act on them."""
    parameters: ClassVar[dict[str, Parameter]]
    structure: ClassVar[str | None] = None
    """The structure of its covariances, unless the user chooses that."""
    modelled: ClassVar[slice] = slice(None)
    """The columns that it gives a density for."""
    discrete: ClassVar[bool] = False
    width: ClassVar[str | None] = None
    """If its components can collapse, the name of what then goes to zero."""

    def __init__(self, data: Dataset, model: Model) -> None:
        self.data, self.model = data, model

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

    # A family can leave the rest as they are.

    @staticmethod
    def scaling(model: Model) -> Scaling:
        return "none"

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        """Refuse rows (n, d), in the user's units, that the family cannot have made."""
        return

    def start(self, moments: Moments) -> C:
        """Components near these moments, from which EM can move in every direction."""
        return self.from_moments(moments)

    def start_beside(self, moments: Moments, fitted: C) -> C:
        """Like `start`, for a change to the `fitted` components. They supply whatever the moments leave open."""
        return self.start(moments)

    def pulls(self, x: Array, components: C) -> "Array | None":
        """(K, n): how much each row counts in each component's moments. None if all rows count alike."""
        return None

    def constrain(self, components: C, counts: Array) -> C:
        """The likeliest components that have the model's structure, given free ones and the rows behind each."""
        return components

    @classmethod
    def widths(cls) -> list[str]:
        """The parameters that say how wide a component is."""
        return [name for name, it in cls.parameters.items() if it.held_by == "fix_covariances"]

    def twins(self, components: C) -> tuple[int, int] | None:
        """Two components that are practically the same."""
        return twins(self.moments(components))

    def limits(self, name: str) -> tuple[float, float]:
        """The range of a parameter in this model."""
        return self.parameters[name].low, self.parameters[name].high

    def notes(self, components: C) -> list[Message]:
        """What a user should know about components that a run ended with."""
        return []

    def unidentified(self, k: int, weights: int) -> Message | None:
        """Say so if no number of rows could determine k components and so many free `weights`."""
        return None

    def allow_unseen(self, components: C, rows: Array) -> C | None:
        """Give a small chance to each value that a component, fitted to `rows` (K,), rules out. None if none does."""
        return None

    def describe(self, components: C) -> dict[str, Array]:
        """Its `parameters`, in the user's units."""
        return components.as_dict()

    def read(self, parameters: Mapping[str, Array]) -> C:
        """The inverse of `describe`."""
        components: Any = self.components(*(parameters[name] for name in self.parameters))
        return components  # type: ignore[no-any-return]


class ExponentialFamily(Family[C]):
    """Its log density is linear in x and x x', so its M-step matches moments. It gets a fast kernel for free."""

    @abstractmethod
    def natural(self, components: C) -> tuple[Array, Array, "Array | None"]:
        """a (K,), b (K, d) and any P (K, d, d), for which the log density is a + b'x - x'Px / 2 + `log_base(x)`."""

    def log_base(self, x: Array) -> "Array | float":
        """The part of the log density (n,) that is the same for all components."""
        return 0.0

    def log_density(self, x: Array, components: C) -> Array:
        """Without P. A family that has one should take differences from its means, which keeps more digits."""
        constant, linear, _ = self.natural(components)
        return combine(linear, x) + constant[:, None] + self.log_base(x)

    def maximize(self, shares: Array, previous: C) -> C:
        found = weighted_moments(self.data.x, shares, self.model.covariance in DIAGONAL)
        return self.constrain(self.from_moments(found), counts_of(shares))
