"""What the exponential families for counts share."""

from random import Random
from typing import Any

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.families.family import Entries
from em_core.families.statistics import ExponentialFamily

LEAST = 1e-15
"""Stands for a rate or probability of 0, whose logarithm would be infinite."""


class Counts(ExponentialFamily):
    """Its one statistic is the count itself, so its mean decides a component."""

    support = "counts"

    def from_moments(self, mean: Array, variance: Array, /) -> Entries:
        return self.from_statistics(mean)

    def sample(self, rng: Random, n: int, /, **parameters: Any) -> Array:
        """Each column is drawn from a table of the probabilities of all the counts that are not too far to occur."""
        moments: Any = self.moments(**parameters)
        means, reach = moments[0], 10 * np.sqrt(np.maximum(moments[1], 0.01)) + 30
        lows, highs = np.maximum(means - reach, 0).round(), np.minimum(means + reach, self.largest)
        rows = np.empty((n, len(means)))
        for column, coefficient in enumerate(self.natural(**parameters)[1]):
            counts = np.arange(lows[column], highs[column] + 0.5)
            base = self.log_base(counts)
            logs = coefficient * counts + (0.0 if base is None else base)
            rows[:, column] = counts[sampling.pick(rng, np.exp(logs - logs.max()), n)]
        return rows
