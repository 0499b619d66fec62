"""The kernel for latent classes. It looks up and counts, so it needs no large matrix product and no BLAS.

Rows that are the same are taken once. Neighbouring columns are joined into one whose levels are their combinations,
so that one look-up scores several cells.
"""

from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices, accumulate, chunks, combine
from em_core.data.scores import harden, normalize
from em_core.families.bound import BoundFamily
from em_core.families.categorical import BoundCategorical, probabilities_of
from em_core.families.counts import LEAST
from em_core.families.moments import LEAST_WEIGHT
from em_core.kernels.base import MOST_CANCELLATION, Expectation, Kernel
from em_core.kernels.mixed import kernel_for_parts
from em_core.kernels.tallies import add_by_code
from em_core.models.mixture import Mixture

MOST_COMBINATIONS = 1_296
ROWS_A_COMBINATION = 16
"""With fewer rows for each, making a table of the combinations takes longer than it saves."""


class Joined(NamedTuple):
    """Some neighbouring columns as one."""

    levels: slice
    """Their place among a component's probabilities."""
    indicators: Array
    """(levels, combinations): 1 where a combination has a level. A missing cell has none."""
    codes: Indices
    """Each distinct row's combination."""


class CategoricalKernel(Kernel):
    family: BoundCategorical

    def expect(self, mixture: Mixture) -> Expectation:
        """For one mixture or a batch."""
        groups, weights = self._distinct_rows()
        shape = mixture.weights.shape
        height = mixture.weights.size
        logs = np.log(np.maximum(probabilities_of(mixture.components), LEAST)).reshape(height, -1)
        tables = [combine(logs[:, group.levels], group.indicators) for group in groups]
        tables[0] += np.log(mixture.weights).reshape(height, 1)
        sums = np.zeros((height, sum(table.shape[1] for table in tables)))
        sums_by_group = np.split(sums, np.cumsum([table.shape[1] for table in tables])[:-1], axis=1)
        log_likelihood: Any = 0.0
        objective: Any = 0.0
        for rows in chunks(len(weights), height):
            scores = tables[0].take(groups[0].codes[rows], axis=1, mode="clip")
            for table, group in zip(tables[1:], groups[1:], strict=True):
                scores += table.take(group.codes[rows], axis=1, mode="clip")
            shares = scores.reshape(*shape, -1)
            log_likelihood += (normalize(shares.copy() if self.hard else shares) * weights[rows]).sum(axis=-1)
            if self.hard:
                objective += (harden(shares) * weights[rows]).sum(axis=-1)
            scores *= weights[rows]
            for own, group in zip(sums_by_group, groups, strict=True):
                add_by_code(own, group.codes[rows], scores)
        by_level = [accumulate(own, group.indicators) for own, group in zip(sums_by_group, groups, strict=True)]
        components = self.family.from_counts(np.hstack(by_level).reshape(*shape, -1), mixture.components)
        counts = np.maximum(sums_by_group[0].sum(axis=1), LEAST_WEIGHT).reshape(shape)
        exact = np.zeros(shape[:-1], dtype=bool)
        return Expectation(counts, components, log_likelihood, objective if self.hard else log_likelihood, exact)

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        return self.expect(batch)

    def cost(self, k: int) -> float:
        groups, weights = self._distinct_rows()
        return k * (len(weights) * (0.9 + len(groups) / 8) + 40 + 6 * int(self.family.sizes.sum()))

    def _distinct_rows(self) -> tuple[list[Joined], Array]:
        """Give the joined columns of the distinct rows, and the weight of each such row."""
        return self.data.remember(("joined columns", self.family.declared.column_levels), self._join)

    def _join(self) -> tuple[list[Joined], Array]:
        family = self.family
        most = min(MOST_COMBINATIONS, self.data.n // ROWS_A_COMBINATION)
        groups: list[Joined] = []
        for first, size, cells in zip(family.firsts.tolist(), family.sizes.tolist(), self.data.observed, strict=True):
            gaps = np.isnan(cells)
            own = np.eye(size, size + int(gaps.any()))
            codes = np.where(gaps, size, cells).astype(np.intp)
            group = Joined(slice(first, first + size), own, codes)
            if groups and groups[-1].indicators.shape[1] * own.shape[1] <= most:
                group = _joined(groups.pop(), group)
            groups.append(group)
        order = np.lexsort([group.codes for group in groups])
        is_new = np.arange(len(order)) == 0
        for group in groups:
            is_new[1:] |= np.diff(group.codes[order]) != 0
        weights = np.add.reduceat(self.data.row_weights[order], np.flatnonzero(is_new))
        return [group._replace(codes=group.codes[order[is_new]]) for group in groups], weights


def _joined(left: Joined, right: Joined) -> Joined:
    count = right.indicators.shape[1]
    indicators = np.vstack([left.indicators.repeat(count, axis=1), np.tile(right.indicators, left.indicators.shape[1])])
    return Joined(slice(left.levels.start, right.levels.stop), indicators, left.codes * count + right.codes)


def kernel_for_table(family: BoundFamily[Any]) -> type[Kernel]:
    """Choose the kernel of a family that is made for a table."""
    if family.model.noise:
        return Kernel
    return CategoricalKernel if isinstance(family, BoundCategorical) else kernel_for_parts(family)
