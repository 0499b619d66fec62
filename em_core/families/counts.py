"""What the families for counts share. Their columns are independent within a component."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask, Record, diagonals
from em_core.data.checks import column_name
from em_core.families.base import ExponentialFamily
from em_core.families.covariance import from_diagonals
from em_core.families.moments import Moments
from em_core.messages import refusal

C = TypeVar("C", bound=Record)
LARGEST_COUNT = 10**9
LEAST = 1e-15
"""Stands for a rate or probability of 0, whose logarithm would be infinite."""
UNSEEN = 0.01
"""A component has not seen a value if it expects fewer than so many among all its rows."""


class Counts(ExponentialFamily[C]):
    structure, discrete = "diag", True

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        self.refuse("data.not_a_count", (points < 0) | (points != np.floor(points)), points, names)
        self.refuse("data.count_too_large", points > LARGEST_COUNT, points, names)

    def refuse(self, code: str, cells: Mask, points: Array, names: Sequence[str] | None) -> None:
        if cells.any():
            row, column = divmod(int(cells.argmax()), points.shape[1])
            value = float(points[row, column])
            facts = {
                "value": int(value) if value.is_integer() else value,
                "trials": self.model.trials,
                "limit": LARGEST_COUNT,
            }
            raise refusal(code, rows=[row], column=column_name(column, names), largest=points.max(), **facts)

    def n_parameters(self, k: int) -> int:
        return k * self.data.d

    @property
    def largest(self) -> float:
        """The largest count that a component can give."""
        return np.inf

    def sample(self, components: C, labels: Indices, rng: Random) -> Array:
        """Each column is drawn from a table of the probabilities of all the counts that are not too far to occur."""
        moments, linear = self.moments(components), self.natural(components)[1]
        reach = 10 * np.sqrt(diagonals(moments.covariances)) + 30
        lows, highs = np.maximum(moments.means - reach, 0).round(), np.minimum(moments.means + reach, self.largest)
        rows = np.empty((len(labels), self.data.d))
        for component in np.flatnonzero(np.bincount(labels)).tolist():
            members = np.flatnonzero(labels == component)
            for column in range(self.data.d):
                counts = np.arange(lows[component, column], highs[component, column] + 0.5)
                logs = linear[component, column] * counts + self.log_base(counts[None])
                rows[members, column] = counts[sampling.pick(rng, np.exp(logs - logs.max()), len(members))]
        return rows

    def allow_unseen(self, components: C, rows: Array) -> C | None:
        moments, rows = self.moments(components), rows[:, None]
        unseen = np.minimum(moments.means, self.largest - moments.means) * rows < UNSEEN
        if not unseen.any():
            return None
        half_count = 0.5 / (rows + 1)
        means = np.where(unseen, np.clip(moments.means, half_count, self.largest - half_count), moments.means)
        return self.from_moments(Moments(means, moments.covariances))

    def start(self, moments: Moments) -> C:
        """EM never leaves a mean of 0, so each mean is moved a little towards that of the data.

        Its width follows from its mean, so a component that is moved by more than that would lose all its rows.
        """
        means = np.clip(moments.means, self.data.low, self.data.high)
        own = self.moments(self.from_moments(Moments(means, moments.covariances)))
        most = np.sqrt(np.maximum(diagonals(own.covariances), 1.0))
        return self.from_moments(Moments(means + np.clip(0.1 * (self.data.mean - means), -most, most), own.covariances))


def independent(means: Array, variances: Array) -> Moments:
    """Variances are at least a hundredth, as whole numbers cannot be told apart more finely."""
    return Moments(means, from_diagonals(np.maximum(variances, 0.01)))
