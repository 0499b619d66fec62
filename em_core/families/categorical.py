"""Categorical components: latent class analysis (Lazarsfeld, 1950). Within a class, the columns are independent.

A cell is the code of its level. A component's probabilities are one row: the first column's levels, then the next's.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, Self

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.coded import Levels
from em_core.families.counts import LEAST
from em_core.families.covariance import Variances
from em_core.families.declaration import BoundDeclaration
from em_core.families.density import LEAST_COUNT_VARIANCE
from em_core.families.family import Family, refuse_cells
from em_core.families.identification import unidentified_classes
from em_core.families.moments import Moments
from em_core.families.parameters import NamedArrays, Parameter
from em_core.families.statistics import UNSEEN
from em_core.messages import Message, Template

PRIOR_COUNT = 0.5
"""What the remedy "prior" adds to the count of each level, as it does to successes and failures."""
START_SHARE = 0.5
"""How much of a start's probability goes to the level at its mean. The rest is spread like all the data."""
SAME = 0.005
"""A difference between two probabilities that counts as none."""

NOT_A_LEVEL = Template("{points}, {rows:rows}, {column}: {value} is not the code of one of its levels.")


class BoundCategorical(BoundDeclaration):
    """A missing cell of `x` is NaN, and is simply left out of the sums."""

    @cached_property
    def sizes(self) -> Indices:
        """How many levels each column has."""
        return np.array([len(levels or ()) for levels in self.declared.column_levels])

    @cached_property
    def firsts(self) -> Indices:
        """Where each column's levels begin, in a component's row."""
        return np.asarray(self.sizes.cumsum() - self.sizes)

    def tables(self, values: Array) -> list[Array]:
        """Cut (..., all levels) into a table for each column."""
        return np.split(values, self.firsts[1:], axis=-1)

    def codes(self, x: Array) -> Indices:
        """Make whole numbers of the rows (d, n). A gap gets the code after its column's last."""
        return np.asarray(np.where(np.isnan(x), self.sizes[:, None], x).astype(np.intp))

    def log_density(self, x: Array, components: NamedArrays) -> Array:
        logs = np.log(np.maximum(probabilities_of(components), LEAST))
        scores = np.zeros((len(logs), x.shape[1]))
        for table, codes in zip(self.tables(logs), self.codes(x), strict=True):
            scores += np.column_stack([table, np.zeros(len(table))]).take(codes, axis=1)
        return scores

    def maximize(self, shares: Array, previous: NamedArrays) -> NamedArrays:
        return self.from_counts(self._counts(shares), previous)

    def from_counts(self, counts: Array, previous: NamedArrays) -> NamedArrays:
        """Take the M-step, from how often each component has each level."""
        counts = counts + self.prior_count
        totals = self._totals(counts)
        # A component whose rows all lack a column learns nothing of it.
        found = np.divide(counts, totals, out=probabilities_of(previous).copy(), where=totals > 0)
        return NamedArrays(probabilities=np.maximum(found, LEAST))

    def log_prior(self, components: NamedArrays) -> Any:
        return self.prior_count * np.log(np.maximum(probabilities_of(components), LEAST)).sum(axis=(-2, -1))

    def n_parameters(self, k: int) -> int:
        return k * sum(size - 1 for size in self._sizes_seen)

    def unidentified(self, k: int, weights: int) -> Message | None:
        return unidentified_classes(k, weights, self._sizes_seen)

    def sample(self, components: NamedArrays, labels: Indices, rng: Random) -> Array:
        rows = np.empty((len(labels), len(self.sizes)))
        for component in np.flatnonzero(np.bincount(labels)).tolist():
            members = np.flatnonzero(labels == component)
            for column, chances in enumerate(self.tables(probabilities_of(components)[component])):
                rows[members, column] = sampling.pick(rng, chances, len(members))
        return rows

    def impute(self, x: Array, components: NamedArrays, responsibilities: Array) -> Array:
        """Give the likeliest level, since levels have no mean."""
        tables = self.tables(probabilities_of(components))
        return np.array([(table.T @ responsibilities).argmax(axis=0) for table in tables], dtype=np.float64)

    def allow_unseen(self, components: NamedArrays, rows: Array) -> NamedArrays | None:
        probabilities = probabilities_of(components)
        unseen = probabilities * rows[:, None] < UNSEEN
        if not unseen.any():
            return None
        return self._normalised(np.where(unseen, PRIOR_COUNT / (rows[:, None] + 1), probabilities))

    def cell_distances(self, rows: Array, components: NamedArrays, labels: Indices) -> Array:
        """Levels have no mean. So give the distance at which a Gaussian's density has fallen to their probability."""
        logs = np.log(np.clip(probabilities_of(components), LEAST, 1))
        places = self.firsts + np.nan_to_num(rows).astype(np.intp)
        return np.where(np.isnan(rows), np.nan, np.sqrt(-2 * logs[labels[:, None], places]))

    def twins(self, components: NamedArrays) -> tuple[int, int] | None:
        probabilities = probabilities_of(components)
        for first, row in enumerate(probabilities):
            for later in np.flatnonzero(np.abs(probabilities[first + 1 :] - row).max(axis=1) < SAME).tolist():
                return first, first + 1 + later
        return None

    def degenerate(self, components: NamedArrays) -> Mask:
        return np.asarray(~(probabilities_of(components) >= 0).all(axis=-1))

    # Places and starts. Codes have no order, so their moments serve only to tell components apart.

    def moments(self, components: NamedArrays) -> Moments:
        probabilities = probabilities_of(components)
        means = np.add.reduceat(probabilities * self._level_codes, self.firsts, axis=-1)
        squares = np.add.reduceat(probabilities * self._level_codes**2, self.firsts, axis=-1)
        return Moments(means, Variances(np.maximum(squares - means**2, LEAST_COUNT_VARIANCE)))

    def from_moments(self, moments: Moments) -> NamedArrays:
        means = np.clip(moments.means, 0, self.sizes - 1).repeat(self.sizes, axis=-1)
        near = np.maximum(1 - np.abs(means - self._level_codes), 0)
        return self._normalised(START_SHARE * near + (1 - START_SHARE) * self._usual)

    def start_from_shares(self, shares: Array, start: NamedArrays) -> NamedArrays:
        """Each class borrows rows from all the data: EM is slow to bring back a level that a class has ruled out."""
        counts = self._counts(shares)
        return self._normalised(counts + (0.1 * self._totals(counts) + self.data.one_row) * self._usual)

    def rows_for_distances(self) -> Array:
        """Give an indicator for each level, so that any two levels are equally far apart."""
        cells = self.data.observed.repeat(self.sizes, axis=0)
        return np.where(np.isnan(cells), self._usual[:, None], cells == self._level_codes[:, None])

    @cached_property
    def _level_codes(self) -> Array:
        return np.asarray(np.concatenate([np.arange(size) for size in self.sizes]), dtype=np.float64)

    @property
    def prior_count(self) -> float:
        return PRIOR_COUNT * self.model.strength * self.data.one_row if self.model.remedy == "prior" else 0.0

    @property
    def _all_counts(self) -> Array:
        key = ("level counts", self.declared.column_levels)
        counts: Array = self.data.remember(key, lambda: self._counts(self.data.row_weights[None])[0])
        return counts

    @property
    def _usual(self) -> Array:
        """Each level's share of all the data."""
        return probabilities_of(self._normalised(self._all_counts + 1e-9 * self.data.one_row))

    @property
    def _sizes_seen(self) -> list[int]:
        """A level that no fitted row has is no parameter."""
        return [max(1, int(np.count_nonzero(counts))) for counts in self.tables(self._all_counts)]

    def _counts(self, shares: Array) -> Array:
        """Count how often each component has each level, as (K, all levels)."""
        counts = np.empty((len(shares), self.sizes.sum()))
        for table, codes in zip(self.tables(counts), self.codes(self.data.observed), strict=True):
            size = table.shape[1]
            table[:] = [np.bincount(codes, weights, size)[:size] for weights in shares]
        return counts

    def _totals(self, values: Array) -> Array:
        """Give each level the sum over the levels of its column."""
        return np.add.reduceat(values, self.firsts, axis=-1).repeat(self.sizes, axis=-1)

    def _normalised(self, values: Array) -> NamedArrays:
        return NamedArrays(probabilities=np.maximum(values / self._totals(values), LEAST))


def probabilities_of(components: NamedArrays) -> Array:
    probabilities: Array = components.as_dict()["probabilities"]
    return probabilities


class Categorical(Family):
    name, label = "categorical", "Categorical"
    help = "Each column is a choice among levels, and each component has its own chance of each."
    support = "counts"
    made_for_table = True
    bound = BoundCategorical

    def __init__(self, levels: Sequence[Levels]) -> None:
        self.column_levels = tuple(levels)
        self.column_families = (self.name,) * len(levels)
        columns = tuple(range(len(levels)))
        parameter = Parameter("probability", "l", "probability", "p", columns=columns, levels=tuple(levels))
        self.parameters = {"probabilities": parameter.completed("probabilities")}

    def configured(self, values: Mapping[str, Any]) -> Self:
        return self

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        sizes = [len(levels or ()) for levels in self.column_levels]
        refuse_cells(NOT_A_LEVEL, (points < 0) | (points >= sizes) | (points > np.floor(points)), points, names)
