"""Exponential families with independent columns. A cell's log density is linear in a few statistics of the cell.

So the E-step is one matrix product, and the M-step needs only each component's means of those statistics.
For a narrow component the terms of those sums cancel, and then the family's `log_density` and `maximize` take over.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from em_core.data.arrays import Array, accumulate, chunks, combine
from em_core.families.density import BoundDensity
from em_core.families.family import Entries, Family
from em_core.families.moments import Moments, counts_of
from em_core.families.parameters import NamedArrays

UNSEEN = 0.01
"""A component has not seen a value if it expects fewer than so many among all its rows."""
LARGEST_TERM = 1e5
"""A log density whose terms are no larger than this keeps eleven decimals."""


class BoundStatistics(BoundDensity):
    """Its features are the statistics of every column. With gaps, one more for each column says if it was seen."""

    declared: "ExponentialFamily"
    has_independent_columns = True

    def features(self, x: Array, gaps: bool) -> Array:
        """(m, n), for rows (d, n). They are 0 in a gap."""
        statistics = self.declared.statistics(x)
        if gaps:
            seen = ~np.isnan(x)
            return np.vstack([*(np.where(seen, it, 0.0) for it in statistics), seen])
        return statistics[0] if len(statistics) == 1 else np.vstack(statistics)

    @property
    def n_features(self) -> int:
        return len(self.features(np.ones((self.data.d, 1)), self.data.gaps is not None))

    def natural(self, components: NamedArrays, gaps: bool) -> tuple[Array, Array]:
        """a (..., K) and b (..., K, m), for which the log density is a + b'features + `log_base`."""
        with np.errstate(all="ignore"):
            constant, *coefficients = self.declared.natural(**components.as_dict())
        if gaps:
            return np.zeros(constant.shape[:-1]), np.concatenate([*coefficients, constant], axis=-1)
        return constant.sum(axis=-1), np.concatenate(coefficients, axis=-1)

    def log_base(self, x: Array) -> "Array | float":
        """The part of the log density (n,) that is the same for all components."""
        cells = self.declared.log_base(x)
        return 0.0 if cells is None else np.where(np.isnan(x), 0.0, cells).sum(axis=0)

    def cancels(self, components: NamedArrays, most: float = LARGEST_TERM) -> bool:
        """Whether some component is too narrow for the digits of the linear form."""
        with np.errstate(all="ignore"):
            terms = self.declared.largest_term(**components.as_dict())
        return terms is not None and bool((terms > most).any())

    def log_density(self, x: Array, components: NamedArrays) -> Array:
        if self.cancels(components):
            return super().log_density(x, components)
        gaps = bool(np.isnan(x).any())
        constant, linear = self.natural(components, gaps)
        return combine(linear, self.features(x, gaps)) + constant[:, None] + self.log_base(x)

    def maximize(self, shares: Array, previous: NamedArrays) -> NamedArrays:
        found = self.from_sums(counts_of(shares), self._sums(shares), previous)
        return super().maximize(shares, previous) if self.cancels(found) else found

    def from_sums(self, counts: Array, sums: Array, previous: NamedArrays) -> NamedArrays:
        """The M-step, from each component's rows (..., K) and its sums of the data's features (..., K, m)."""
        cells, totals = self._by_statistic(counts, sums)
        if self.prior_rows:
            rows, means = self.prior()
            cells, totals = cells + rows, [total + rows * mean for total, mean in zip(totals, means, strict=True)]
        with np.errstate(all="ignore"):
            found = self.read(self.declared.from_statistics(*(total / cells for total in totals)))
        # A component whose rows all lack a column learns nothing of it.
        return found if self.data.gaps is None else found.map(lambda new, old: np.where(cells > 0, new, old), previous)

    def log_prior(self, components: NamedArrays) -> Any:
        if self.cancels(components):
            return super().log_prior(components)
        (rows, means), (constant, *coefficients) = self.prior(), self.declared.natural(**components.as_dict())
        each = constant + sum(coefficient * mean for coefficient, mean in zip(coefficients, means, strict=True))
        return rows * each.sum(axis=(-2, -1))

    def from_moments(self, moments: Moments) -> NamedArrays:
        with np.errstate(all="ignore"):
            found: Any = self.declared.from_moments(moments.means, moments.covariances.variances)
        return self.read(found)

    def allow_unseen(self, components: NamedArrays, rows: Array) -> NamedArrays | None:
        moments, rows, largest = self.moments(components), rows[:, None], self.declared.largest
        unseen = np.minimum(moments.means, largest - moments.means) * rows < UNSEEN
        if not (self.declared.discrete and unseen.any()):
            return None
        half_count = 0.5 / (rows + 1)
        means = np.where(unseen, np.clip(moments.means, half_count, largest - half_count), moments.means)
        return self.from_moments(Moments(means, moments.covariances))

    def prior(self) -> tuple[float, Sequence[Any]]:
        """The rows that the prior adds to each component, and their means of the statistics."""

        def means() -> list[Array]:
            cells, totals = self._by_statistic(np.array([self.data.total]), self._sums(self.data.row_weights[None]))
            return [(total / cells)[0] for total in totals]

        rows, statistics = self.declared.prior(self.data.remember(("statistics", self.declared.name), means))
        return self.prior_rows * rows, statistics

    def _sums(self, shares: Array) -> Array:
        x, gaps = self.data.observed, self.data.gaps is not None
        pieces = chunks(self.data.n, self.data.d)
        return np.asarray(sum(accumulate(shares[:, rows], self.features(x[:, rows], gaps)) for rows in pieces))

    def _by_statistic(self, counts: Array, sums: Array) -> tuple[Array, list[Array]]:
        """How many cells of each column were seen, and each statistic's sums (..., K, d)."""
        d = self.data.d
        totals = [sums[..., first : first + d] for first in range(0, sums.shape[-1], d)]
        return (counts[..., None], totals) if self.data.gaps is None else (totals[-1], totals[:-1])

    def _for_each(self, components: NamedArrays, function: Callable[[Entries], Any]) -> Sequence[Array] | None:
        answers: Sequence[Array] | None = function(components.as_dict())
        return answers


class ExponentialFamily(Family):
    """A cell's log density is `log_base(x)`, plus a constant, plus each statistic times its coefficient.

    Every parameter is one number for each column. Its methods work cell by cell, on arrays of any shape, so one call
    serves all the components. It must also have `moments` and `from_moments`.
    """

    bound = BoundStatistics
    statistic_names: ClassVar[Mapping[str, str]] = {}
    """For a worksheet: a capital letter for the sum of each statistic, and the statistic itself, such as "ln {x}"."""
    formulas: ClassVar[Mapping[str, str]] = {}
    """For a worksheet: how each parameter follows from the means, in words.

    A letter alone says that it is the mean of that statistic or, if it is a probability, that mean for one trial.
    """

    def statistics(self, x: Array) -> Sequence[Array]:
        """The sufficient statistics of each cell."""
        return (x,)

    def natural(self, /, *entries: Any, **parameters: Any) -> Sequence[Array]:
        """The constant, and then the coefficient of each statistic. Each has the shape of a parameter."""
        raise NotImplementedError

    def log_base(self, x: Array) -> "Array | None":
        """The part of each cell's log density that has no parameter in it, if there is one."""
        return None

    def largest_term(self, /, *entries: Any, **parameters: Any) -> "Array | None":
        """About how large the terms of the linear form are at a typical cell, if they can cancel.

        A family that gives this has no `log_base`, keeps the default `prior`, and also writes `log_density` and
        `maximize`, in forms that keep their digits.
        """
        return None

    def from_statistics(self, /, *means: Any, **named: Any) -> Entries:
        """The likeliest parameters for cells whose statistics have these means."""
        raise NotImplementedError

    def prior(self, means: Sequence[Array]) -> tuple[float, Sequence[Any]]:
        """The rows that the remedy "prior" adds to each component, and their statistics: one like the data's mean."""
        return 1.0, means
