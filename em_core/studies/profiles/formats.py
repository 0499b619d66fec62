"""How a profile writes its numbers."""

import math
from collections.abc import Callable

import numpy as np

from em_core.data.arrays import Array


def percent(share: float) -> str:
    """Round a share. Only none is 0%, and only all is 100%."""
    if 1e-9 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-9 else f"{share + 1e-9:.0%}"


def amount(size: float) -> str:
    """Write a number of rows, which is a fraction if the weights are."""
    return f"{size:,.0f}" if size >= 100 or not size % 1 else f"{size:.3g}"


def number_format(quantiles: Array) -> Callable[[float], str]:
    """Choose one format for a column's `quantiles` (G, 5), which gives its narrowest quartile range two digits."""
    known = quantiles[~np.isnan(quantiles[:, 0])]
    quartiles = known[:, 1:4]
    largest = float(np.abs(quartiles).max(initial=0.0))
    ranges = quartiles[:, 2] - quartiles[:, 0]
    step = float(ranges[ranges > 0].min()) if ranges.any() else largest / 100 or 1.0
    decimals = max(0, 1 - math.floor(math.log10(step)))
    if decimals > 6 or largest >= 1e15:
        digits = min(15, 2 + max(0, math.floor(math.log10(max(largest, step) / step))))
        return lambda value: f"{value:z.{digits}g}"
    while decimals and np.allclose(quartiles, quartiles.round(decimals - 1), rtol=1e-13, atol=0):
        decimals -= 1
    grouping = "," if largest >= 10_000 else ""  # A year has no comma.
    return lambda value: f"{value:z{grouping}.{decimals}f}"
