"""The logarithm of the gamma function, its derivative and their remainders, for arrays of positive numbers.

SciPy has some, but it is several times the size of all that the page loads. Each function moves its argument up by
the recurrence, and then uses the asymptotic series (Abramowitz and Stegun, 6.1.41 and 6.3.18). They keep 13 digits.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from em_core.data.arrays import Array

SHIFT = 12
NEAR = 2e-3
"""Within this distance of 1, a ratio's series is more accurate than its logarithm."""


def log_gamma(x: Any) -> Array:
    steps = np.asarray(x, dtype=np.float64) + _steps(x)
    z = steps[0] + SHIFT
    result: Array = _stirling(z) + _stirling_series(z) - np.log(np.multiply.reduce(steps))
    return result


def digamma(x: Any) -> Array:
    steps = np.asarray(x, dtype=np.float64) + _steps(x)
    z = steps[0] + SHIFT
    result: Array = np.log(z) - _digamma_series(z) - np.add.reduce(1 / steps)
    return result


# Each of the next three is a small difference of large terms. Densities that are written with them keep their digits.


def stirling_error(x: Any) -> Array:
    """ln Gamma(x), less Stirling's formula (x - 1/2) ln x - x + ln(2 pi) / 2."""
    return _series_or(x, _stirling_series, lambda small: log_gamma(small) - _stirling(small))


def log_minus_digamma(x: Any) -> Array:
    """ln x - digamma(x), which falls like 1 / 2x."""
    return _series_or(x, _digamma_series, lambda small: np.log(small) - digamma(small))


def ratio_excess(x: Any, centre: Any) -> Array:
    """r - 1 - ln r, for the ratio r = x / centre. It is 0 at the centre, and about (r - 1)^2 / 2 near it."""
    offset = (x - centre) / centre
    u = np.minimum(np.maximum(offset, -NEAR), NEAR)
    series = u * u * (1 / 2 - u * (1 / 3 - u * (1 / 4 - u * (1 / 5 - u / 6))))
    excess: Array = np.where(u == offset, series, offset - np.log(np.maximum(x / centre, 5e-324)))
    return excess


def _steps(like: Any) -> Array:
    """The steps of the recurrence, along an axis before those of `like`."""
    return np.arange(SHIFT, dtype=np.float64).reshape(-1, *[1] * np.ndim(like))


def _series_or(x: Array, series: Callable[[Array], Array], direct: Callable[[Array], Array]) -> Array:
    """Use the `series` where x is large enough for it."""
    values: Array = np.asarray(series(np.maximum(x, SHIFT)))
    small = np.asarray(x < SHIFT)
    if small.any():
        values[small] = direct(np.asarray(x)[small])
    return values


def _stirling(z: Array) -> Array:
    result: Array = (z - 0.5) * np.log(z) - z + 0.5 * math.log(2 * math.pi)
    return result


def _stirling_series(z: Array) -> Array:
    w = 1 / (z * z)
    series: Array = (1 / 12 - w * (1 / 360 - w * (1 / 1260 - w * (1 / 1680 - w / 1188)))) / z
    return series


def _digamma_series(z: Array) -> Array:
    w = 1 / (z * z)
    return 0.5 / z + w * (1 / 12 - w * (1 / 120 - w * (1 / 252 - w * (1 / 240 - w / 132))))
