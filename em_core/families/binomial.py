"""Binomial components: successes in a known number of trials. With one trial they are Bernoulli components."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from em_core.data.arrays import Array
from em_core.data.special import log_gamma
from em_core.families.counts import LEAST, Counts
from em_core.families.family import LARGEST_COUNT, Entries, Family, refuse_cells
from em_core.families.option import Option
from em_core.families.parameters import Parameter
from em_core.messages import Message, Template, refusal

DEFECTIVE = ((4, 1, 3), (2, 2, 3), (3, 2, 7))
"""The columns, trials and k of models that have cells enough for their parameters, and still cannot be identified."""
TRIALS = Option(
    "trials",
    "integer",
    1,
    "Trials",
    "How many trials each count is out of: one number, or a column that has each row's. With 1, every cell is 0 or 1.",
    range=(1, LARGEST_COUNT),
    by_row=True,
)

ABOVE_TRIALS = Template(
    "{points}, {rows:rows}, {column}: {value:.0f} successes cannot come from {trials:plural trial}. "
    'Set `trials` to at least {largest:.0f}, or use the family "poisson".'
)
ABOVE_OWN_TRIALS = Template(
    "{points}, {rows:rows}, {column}: {value:.0f} successes are more than the row's trials. "
    "Mend the row, or check that `trials` is the right column."
)
ONLY_TRIALS = Template("{points} has only the column of trials. Add a column of successes.")
NOT_IDENTIFIED = Template(
    "With k = {k}, {parameters:plural parameter} cannot be identified from {cells:plural free cell} (the frequencies "
    "of the possible rows){enough:if , because at least one is redundant in this model|}. "
    "Very different values fit equally well, however many rows there are. Use a lower k, or more columns."
)


class Binomial(Counts):
    name, label = "binomial", "Binomial"
    help = "Each column counts successes in some trials, and each component has its own chance."
    parameters = {"probabilities": Parameter("probability", "d", "probability", "p")}
    formulas = {"probabilities": "X"}
    options = (TRIALS,)
    trials: Any
    """A number, or the name of the column that has each row's. Then `BoundRowTrials` has the mathematics."""

    def configured(self, values: Mapping[str, Any]) -> Self:
        family = Family.configured(type(self)(), values)  # Afresh, since this one may have other trials.
        if family.given_column:
            from em_core.families.row_trials import BoundRowTrials

            parameters = {name: parameter._replace(axes="p") for name, parameter in family.parameters.items()}
            vars(family).update(parameters=parameters, modelled=slice(-1), bound=BoundRowTrials)
        return family

    @property
    def largest(self) -> float:
        return LARGEST_COUNT if self.given_column else int(self.trials)

    def largest_by_row(self, x: Array) -> "Array | None":
        return x[-1] if self.given_column else None

    def natural(self, probabilities: Array) -> tuple[Array, Array]:
        p = np.clip(probabilities, LEAST, 1 - LEAST)
        failure = np.log1p(-p)
        return self.trials * failure, np.log(p) - failure

    def log_base(self, x: Array) -> "Array | None":
        """The binomial coefficients."""
        n = self.trials
        return None if n == 1 else log_gamma(n + 1) - log_gamma(x + 1) - log_gamma(n - x + 1)

    def from_statistics(self, mean: Array) -> Entries:
        return {"probabilities": np.clip(mean / self.trials, LEAST, 1 - LEAST)}

    def moments(self, probabilities: Array) -> tuple[Array, Array]:
        return self.trials * probabilities, self.trials * probabilities * (1 - probabilities)

    def prior(self, means: Sequence[Array]) -> tuple[float, Sequence[float]]:
        """Half a success and half a failure."""
        return 1 / self.trials, (self.trials / 2,)

    def unidentified(self, k: int, weights: int, d: int) -> Message | None:
        """The data say no more than how often each possible row occurs."""
        parameters, cells = k * d + weights, (self.trials + 1) ** d - 1
        if parameters > cells or (weights >= k - 1 and (d, self.trials, k) in DEFECTIVE):
            return Message(NOT_IDENTIFIED, k=k, parameters=parameters, cells=cells, enough=parameters <= cells)
        return None

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        super().check(points, names)
        if not self.given_column:
            refuse_cells(ABOVE_TRIALS, points > self.trials, points, names, trials=self.trials)
        elif points.shape[1] < 2:
            raise refusal(ONLY_TRIALS)
        else:
            refuse_cells(ABOVE_OWN_TRIALS, points > points[:, -1:], points, names)
