"""Parameters to begin with, for a family that says no more of them than their roles."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from em_core.data.arrays import Array
from em_core.families.family import Entries
from em_core.families.parameters import Parameter


def guesses(declared: Mapping[str, Parameter], mean: Array, variance: Array) -> Iterator[Entries]:
    """Give what the roles suggest for a component with these moments. The first takes them at their word."""
    size, deviation = np.maximum(np.abs(mean), np.sqrt(variance)), np.sqrt(variance)
    one = np.ones(len(mean))
    values = {
        "location": (mean, 0 * one),
        "scale": (deviation, one),
        "positive": (one, size, 1 / size, deviation**2, deviation**-2.0),
        "probability": (one / 2,),
        "real": (0 * one,),
    }
    roles = list(dict.fromkeys(parameter.role for parameter in declared.values()))
    for chosen in product(*(values[role] for role in roles)):
        entries = {}
        for name, parameter in declared.items():
            value, shape = chosen[roles.index(parameter.role)], parameter.shape(len(mean))
            value = value if tuple(parameter.axes) == ("d",) else np.full(shape, value.mean())
            entries[name] = np.clip(value, parameter.low, parameter.high, out=np.empty(shape))
        yield entries
