"""The parts of a hurdle: a cell is one value, the spike, or else it comes from its family (Cragg, 1971)."""

from random import Random
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families.counts import Counts
from em_core.families.density import BoundDensity
from em_core.families.family import Entries, Family

LEAST_REST = 1e-9
"""Nearer than this to giving only the spike, a component's other values would be lost in rounding."""
MOST_DRAWS = 1_000


class BoundTruncated(BoundDensity):
    has_independent_columns = True


class Truncated(Family):
    """A family of counts without one value. A density needs none of this, since it gives no value any probability."""

    support = "counts"
    bound = BoundTruncated

    def __init__(self, whole: Family, spike: float) -> None:
        self.whole = whole
        self.spike = spike
        self.name = whole.name
        self.parameters = whole.parameters

    def log_density(self, x: Array, /, **parameters: Any) -> Array:
        rest = self._rest(parameters)
        scores = self._whole_log_density(x, parameters) - np.log(rest).sum()
        return np.where((rest < LEAST_REST).any(), -np.inf, scores)

    def moments(self, /, **parameters: Any) -> tuple[Array, Array]:
        found: Any = self.whole.moments(**parameters)
        rest = np.maximum(self._rest(parameters), LEAST_REST)
        offsets = found[0] - self.spike
        return self.spike + offsets / rest, (found[1] + offsets**2) / rest - (offsets / rest) ** 2

    def from_moments(self, mean: Array, variance: Array, /) -> Entries | None:
        return self.whole.from_moments(mean, variance)

    def check(self, points: Array, names: Any) -> None:
        self.whole.check(points, names)

    def sample(self, rng: Random, n: int, /, **parameters: Any) -> Array:
        """Draw again wherever the spike came. Where it nearly always does, the next value is all but certain."""
        rows = self.whole.sample(rng, n, **parameters)
        for _ in range(MOST_DRAWS):
            again = np.flatnonzero((rows == self.spike).any(axis=1))
            if not len(again):
                break
            fresh = self.whole.sample(rng, len(again), **parameters)
            rows[again] = np.where(rows[again] == self.spike, fresh, rows[again])
        return np.where(rows == self.spike, self.moments(**parameters)[0].round(), rows)

    def _whole_log_density(self, x: Array, parameters: Entries) -> Array:
        whole = self.whole
        if not isinstance(whole, Counts):
            return whole.log_density(x, **parameters)
        constant, coefficient = whole.natural(**parameters)
        base = whole.log_base(x)
        return np.asarray((constant + coefficient * x + (0.0 if base is None else base)).sum(axis=1))

    def _rest(self, parameters: Entries) -> Array:
        """Give each column's chance of any other value than the spike."""
        d = len(next(iter(parameters.values())))
        each = ({name: values[column : column + 1] for name, values in parameters.items()} for column in range(d))
        return -np.expm1([self._whole_log_density(np.array([[self.spike]]), entries)[0] for entries in each])
