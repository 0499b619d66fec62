"""The curves of a family that predicts the last column, for the page to draw."""

import math

import numpy as np

from em_core.data.arrays import Array
from em_core.families.parameters import NamedArrays
from em_core.families.regression import BoundRegression

AMONG_ROWS = np.linspace(0.0, 1.0, 121)
BEYOND_ROWS = np.cumsum(0.012 * 1.3 ** np.arange(24))
"""The knots, in ranges of the predictor. Beyond the rows a curve is only a guess, so there they spread out."""
KNOTS = np.concatenate([-BEYOND_ROWS[::-1], AMONG_ROWS, 1 + BEYOND_ROWS])
DIGITS = 4
"""Of a column's range. More would not show, and a recording holds the curves of every iteration."""


def responses_of(family: BoundRegression, components: NamedArrays, column: int) -> tuple[Array, Array]:
    """Give rising values (m,) of one predictor, and each component's mean response (K, m) at them.

    The other predictors are held at their means.
    """
    data = family.data
    ranges = np.where(data.high > data.low, data.high - data.low, 1.0)
    rows = np.tile(data.mean, (len(KNOTS), 1))
    rows[:, column] = _rounded(data.low[column] + KNOTS * ranges[column], ranges[column])
    heights = [
        family.moments_given(rows, components, np.full(len(rows), component))[0][:, 0]
        for component in range(len(components.unstack()))
    ]
    return rows[:, column], _rounded(np.array(heights), ranges[-1])


def _rounded(values: Array, extent: float) -> Array:
    return np.round(values, DIGITS - math.floor(math.log10(extent)))
