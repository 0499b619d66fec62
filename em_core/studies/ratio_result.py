"""The outcome of a likelihood-ratio test, whole or so far: its p-value, its verdict and what qualifies it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.messages import Message, Template
from em_core.results.printing import figure
from em_core.studies.census import wilson_interval

LEVEL = 0.05
TIE = 1e-6
"""Statistics as near as this are equal, and a tie counts against the larger model."""
SHORTFALL = 0.5
"""A fit of k + 1 whose log-likelihood is so much below that of k has missed its maximum."""

RATIO_HEADING = Template("Bootstrap likelihood-ratio test of k = {k} against k = {larger}")
RATIO_COUNT = Template(
    "Twice the gain in log-likelihood is {statistic}. Of {count:plural table} drawn from the fit with k = {k}, "
    "{exceeding:,} gained as much{p_value}."
)
MORE_ARE_NEEDED = Template("At the 5% level, the data need more than {k:plural component}.")
NO_EVIDENCE = Template("At the 5% level, there is no evidence for more than {k:plural component}.")
TOO_FEW_REPLICATES = Template("There is no verdict: it takes 19 sound replicates for p to be able to reach 0.05.")
TEST_STOPPED = Template(
    "This is the answer after {done:,} of {replicates:,} replicates. "
    "It holds only if the figures had no part in when you stopped."
)
CLOSE_CALL = Template(
    "The verdict could change with more replicates: the p-value that they would settle on is likely to be "
    "between {low:.3f} and {high:.3f}."
)
REPLICATES_FAILED = Template(
    "{failed:,} of {done:,} replicates had no sound fit and {failed:one was|were} left out. "
    "Had {failed:one it|they all} gained as much as the data, p would be {worst:.3g}."
)
MAXIMA_MISSED = Template(
    "In {count:plural table}, k = {larger} fitted worse than k = {k}, which counts as a gain of 0. "
    "The test keeps its level, but may miss a real component. Use more `restarts`, or a weaker remedy."
)


@dataclass(frozen=True, eq=False, repr=False)
class RatioTest:
    """A test of `k` components against k + 1. `replicates` is how many were asked for."""

    k: int
    replicates: int
    log_likelihoods: tuple[float, float]
    """Of the observed table, with k and with k + 1."""
    _gains: tuple[float, ...]
    failed: int
    """Replicates that had a degenerate fit, or could not be fitted. They are left out of all the figures."""
    _doubts: tuple[Message, ...] = field(default=(), kw_only=True)

    @property
    def statistic(self) -> float:
        """Twice the gain in log-likelihood, and at least 0."""
        return max(0.0, 2 * self._observed_gain)

    @property
    def simulated(self) -> Array:
        """The statistic of each sound replicate."""
        return np.maximum(0.0, 2 * np.array(self._gains, dtype=np.float64))

    @property
    def done(self) -> int:
        return len(self._gains) + self.failed

    @property
    def stopped(self) -> bool:
        return self.done < self.replicates

    @property
    def exceeding(self) -> int:
        """How many of `simulated` reach `statistic`."""
        return int((self.simulated >= self.statistic - TIE).sum())

    @property
    def p_value(self) -> float | None:
        """The observed table counts as one of the tables, so this is never 0. None if there is no sound replicate."""
        return (self.exceeding + 1) / (len(self._gains) + 1) if self._gains else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the p-value that ever more replicates would settle on."""
        return wilson_interval(self.exceeding, len(self._gains))

    @property
    def rejected(self) -> bool | None:
        """Whether `k` is rejected at the 5% level. None if there are too few replicates to tell."""
        if self.p_value is None or 1 / (len(self._gains) + 1) > LEVEL:
            return None
        return self.p_value <= LEVEL

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in self._messages]

    def to_dict(self) -> dict[str, Any]:
        """Give strict JSON."""
        names = ("k", "statistic", "p_value", "rejected", "exceeding", "replicates", "done", "failed", "stopped")
        return {name: getattr(self, name) for name in names} | {
            "log_likelihoods": list(self.log_likelihoods),
            "interval": list(self.interval),
            "simulated": self.simulated.tolist(),
            "notes": self.notes,
        }

    def plot(self, ax: Any = None) -> Any:
        """Draw a histogram of the simulated statistics against the observed one with matplotlib. Returns the axes."""
        from em_core.pictures.ratio_test import ratio_picture

        return ratio_picture(self._heading()[0], self.simulated, self.statistic).show(ax)

    def __repr__(self) -> str:
        p_value = "none" if self.p_value is None else f"{self.p_value:.3g}"
        return f"<RatioTest: k={self.k} against {self.k + 1}, p {p_value}, {self.done} of {self.replicates} replicates>"

    def __str__(self) -> str:
        return "\n".join([*self._heading(), *(f"Note: {note}" for note in self.notes)])

    @property
    def _observed_gain(self) -> float:
        return self.log_likelihoods[1] - self.log_likelihoods[0]

    def _with_replicates(self, gains: Sequence[float | None]) -> "RatioTest":
        """Add these replicates' gains. None stands for one that failed."""
        sound = [gain for gain in gains if gain is not None]
        return replace(self, _gains=(*self._gains, *sound), failed=self.failed + len(gains) - len(sound))

    def _heading(self) -> list[str]:
        """Word the title, the count and the verdict."""
        p_value = "" if self.p_value is None else f": p = {self.p_value:.3g}"
        statistic = figure(round(self.statistic, 2))
        count = {"count": len(self._gains), "exceeding": self.exceeding}
        verdict = {True: MORE_ARE_NEEDED, False: NO_EVIDENCE, None: TOO_FEW_REPLICATES}[self.rejected]
        return [
            str(Message(RATIO_HEADING, k=self.k, larger=self.k + 1)),
            str(Message(RATIO_COUNT, statistic=statistic, k=self.k, p_value=p_value, **count)),
            str(Message(verdict, k=self.k)),
        ]

    @property
    def _messages(self) -> list[Message]:
        notes = list(self._doubts)
        if self.stopped:
            notes.append(Message(TEST_STOPPED, done=self.done, replicates=self.replicates))
        low, high = self.interval
        if self.rejected is not None and low < LEVEL < high:
            notes.append(Message(CLOSE_CALL, low=low, high=high))
        if self.failed:
            worst = (self.exceeding + self.failed + 1) / (self.done + 1)
            notes.append(Message(REPLICATES_FAILED, failed=self.failed, done=self.done, worst=worst))
        if missed := sum(gain < -SHORTFALL for gain in (self._observed_gain, *self._gains)):
            notes.append(Message(MAXIMA_MISSED, count=missed, k=self.k, larger=self.k + 1))
        return notes
