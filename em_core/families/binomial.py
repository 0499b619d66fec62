"""Binomial components: successes in a fixed number of trials. With one trial they are Bernoulli components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from em_core.data.arrays import Array, Mask, Record
from em_core.data.special import log_gamma
from em_core.families.base import Parameter
from em_core.families.counts import LEAST, Counts, independent
from em_core.families.moments import Moments
from em_core.messages import Message

DEFECTIVE = ((4, 1, 3), (2, 2, 3), (3, 2, 7))
"""The columns, trials and k of models that have cells enough for their parameters, and still cannot be identified."""


@dataclass(eq=False)
class Probabilities(Record):
    probabilities: Array


class Binomial(Counts[Probabilities]):
    label, help = "Binomial", "Each column counts successes in some trials, and each component has its own chance."
    components, parameters = Probabilities, {"probabilities": Parameter("d", 0, 1, "probability")}

    def natural(self, components: Probabilities) -> tuple[Array, Array, None]:
        p = np.clip(components.probabilities, LEAST, 1 - LEAST)
        return self.model.trials * np.log1p(-p).sum(axis=-1), np.log(p) - np.log1p(-p), None

    def log_base(self, x: Array) -> "Array | float":
        """The binomial coefficients."""
        n = self.model.trials
        return 0.0 if n == 1 else (log_gamma(n + 1) - log_gamma(x + 1) - log_gamma(n - x + 1)).sum(axis=0)

    def from_moments(self, moments: Moments) -> Probabilities:
        return Probabilities(np.clip(moments.means / self.model.trials, LEAST, 1 - LEAST))

    def moments(self, components: Probabilities) -> Moments:
        p = components.probabilities
        return independent(self.model.trials * p, self.model.trials * p * (1 - p))

    def degenerate(self, components: Probabilities) -> Mask:
        return np.asarray(((components.probabilities < 0) | (components.probabilities > 1)).any(axis=-1))

    def unidentified(self, k: int, weights: int) -> Message | None:
        """The data say no more than how often each possible row occurs. A constant column adds nothing to that."""
        d, trials = int((self.data.high > self.data.low).sum()), self.model.trials
        parameters, cells = k * d + weights, (trials + 1) ** d - 1
        if parameters > cells or (weights >= k - 1 and (d, trials, k) in DEFECTIVE):
            return Message("fit.unidentified", k=k, parameters=parameters, cells=cells, enough=parameters <= cells)
        return None

    @property
    def largest(self) -> int:
        return self.model.trials

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        super().check(points, names)
        self.refuse("data.above_trials", points > self.model.trials, points, names)
