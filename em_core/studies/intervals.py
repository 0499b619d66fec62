"""Intervals from the refits of a bootstrap, and their table."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, diagonals
from em_core.data.dataset import Dataset
from em_core.families.parameters import Parameter
from em_core.settings.checked import Settings


class Interval(NamedTuple):
    """Four arrays with the shape of the parameter. For levels, four lists of a table for each column."""

    estimate: Array
    low: Array
    high: Array
    standard_error: Array


class Line(NamedTuple):
    """One number of each component. `values` has each one's estimate, low and high."""

    title: str
    values: list[list[float]]

    def texts(self) -> list[list[str]]:
        """The values, to the place that gives the narrowest interval two digits."""
        largest = float(np.abs(self.values).max()) or 1.0
        widths = [high - low for _, low, high in self.values]
        width = min((it for it in widths if it > max(0.01 * max(widths), 1e-12 * largest)), default=largest / 10)
        if width < 1e-6 or largest >= 1e13:
            style = f".{1 + max(0, math.floor(math.log10(largest / width)))}e"
        else:
            style = f"z.{max(0, 1 - math.floor(math.log10(width)))}f"
        return [[format(value, style) for value in triple] for triple in self.values]

    def cells(self) -> list[str]:
        return [f"{estimate} ({low} to {high})" for estimate, low, high in self.texts()]


def interval_of(estimate: Array, refits: Array, level: float) -> Interval:
    """The percentile interval: the middle `level` of `refits` (B, ...)."""
    ordered, count = np.sort(refits, axis=0), len(refits)

    def quantile(share: float) -> Array:
        # On average, the i-th of B draws has the share i / (B + 1) of their distribution below it.
        place = min(max(share * (count + 1) - 1, 0.0), count - 1.0)
        below, part = int(place), place % 1
        return np.asarray(ordered[below] + part * (ordered[min(below + 1, count - 1)] - ordered[below]))

    return Interval(estimate, quantile((1 - level) / 2), quantile((1 + level) / 2), np.asarray(refits.std(0, ddof=1)))


def lines_of(intervals: Mapping[str, Interval], data: Dataset, settings: Settings) -> list[Line]:
    """A line for each number of a component. A covariance matrix gives only each column's deviation."""
    names, lines = data.names or [f"x{column + 1}" for column in range(data.d)], list[Line]()
    for key, interval in intervals.items():
        values = np.array(interval[:3])
        parameter = settings.family.parameters.get(key, Parameter("real", "", key.replace("_", " ")))
        if key in ("weights", "means"):
            nouns = {"weights": "weight" if settings.is_mixture else "share", "means": settings.traits.centre}
            parameter = parameter._replace(noun=nouns[key])
        elif key == "transitions":
            parameter = Parameter("probability", (settings.k,), "transition to")
        elif parameter.role == "covariance":
            parameter = Parameter("scale", "d", settings.family.deviation_name, columns=parameter.columns)
            values = np.sqrt(diagonals(values) if values.ndim == 4 else values)
        numbers = values.reshape(3, -1, len(titles := parameter.titles(names))).T.tolist()
        lines += map(Line, titles, numbers)
    return lines
