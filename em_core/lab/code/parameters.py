"""A mixture as the user's functions take and return it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.data.dataset import make_dataset
from em_core.families import bind
from em_core.families.bound import BoundFamily
from em_core.families.parameters import WEIGHTS, Parameter
from em_core.settings.checked import Settings, make_settings


def model(family: str = "gaussian", trials: int | None = None) -> Settings:
    """Settings that say only what a component is."""
    return make_settings(1, family=family, trials=trials)


GAUSSIAN = model()


def trials_of(settings: Settings) -> int:
    """What the user's code knows as TRIALS."""
    return int(settings.values()["trials"])


def layout(settings: Settings) -> dict[str, Parameter]:
    """The user's parameters, in their order."""
    return {"weights": WEIGHTS, **settings.family.parameters}


@dataclass(frozen=True)
class Parameters:
    """In the user's units. Of `model`, only the family and its trials matter. It unpacks into its arrays."""

    model: Settings
    arrays: dict[str, Array]

    @classmethod
    def of(cls, model: Settings, entry: Mapping[str, Any]) -> "Parameters":
        return cls(model, {name: np.array(entry[name], dtype=np.float64) for name in layout(model)})

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __iter__(self) -> Iterator[Array]:
        return iter(self.arrays.values())

    @property
    def k(self) -> int:
        return len(self["weights"])

    def but(self, **arrays: Array) -> "Parameters":
        return replace(self, arrays=self.arrays | arrays)

    def family(self, d: int) -> BoundFamily[Any]:
        """The library's family, working in the user's own units."""
        return bind(make_dataset(np.zeros((1, d)), None, "none", None), self.model)

    def log_joint(self, x: Array) -> Array:
        """The library's ln(weight x density), as (N, K)."""
        family = self.family(x.shape[1])
        with np.errstate(all="ignore"):
            return family.log_density(x.T, family.read(self.arrays)).T + np.log(self["weights"])

    def likely_point(self, d: int) -> Array:
        """One in the middle of the first component."""
        family = self.family(d)
        middle: Array = family.moments(family.read(self.arrays)).means[0]
        return middle.round() if family.declared.discrete else middle
