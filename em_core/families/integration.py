"""The mean and the variance of one column's density, by numerical integration, for a family that has no formulas."""

from collections.abc import Callable

import numpy as np

from em_core.data.arrays import Array
from em_core.families.family import Family

DISTANCES = np.exp(np.linspace(-35, 25, 6_001))
"""How far the points of a grid lie from its centre, as multiples of a typical value."""
REFINEMENTS = 4
TOTAL_SLACK = 0.1


def integrated_moments(
    family: Family, log_density: Callable[[Array], Array], centre: float, size: float
) -> tuple[float, float]:
    """The grid is densest at its centre, which moves from `centre` to the mode. `size` is that of a typical value.

    A density that does not add up to 1 on the grid, such as that of an angle, gives NaN.
    """
    for _ in range(REFINEMENTS):
        values = _within_support(family, centre + size * np.concatenate([-DISTANCES, [0], DISTANCES]))
        logs = log_density(values[:, None])
        centre = float(values[logs.argmax()])
    masses = np.exp(logs) * np.gradient(values)
    if not abs(masses.sum() - 1) < TOTAL_SLACK:
        return np.nan, np.nan
    mean = centre + float(np.average(values - centre, weights=masses))
    return mean, float(np.average((values - mean) ** 2, weights=masses))


def _within_support(family: Family, values: Array) -> Array:
    """The distinct values that a cell can have, in order."""
    if family.discrete:
        return np.unique(np.maximum(values.round(), 0))
    return np.unique(values if family.support == "real" else values[values > 0])
