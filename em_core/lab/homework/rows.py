"""The rows of a small table, and what the E-step makes of each, in the user's units."""

from functools import cached_property
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM
from em_core.algorithms.loop import State
from em_core.data.arrays import Array
from em_core.data.scores import keep_to_known
from em_core.families.covariance import Matrices
from em_core.families.incomplete import completed
from em_core.families.moments import Moments

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def subscript(*axes: int) -> str:
    return "".join(str(axis + 1) for axis in axes).translate(SUBSCRIPTS)


class Rows:
    """The n rows that are fitted. `scores` and `responsibilities` are (K, n), with a last row for any noise."""

    def __init__(self, algorithm: Clustering[Any], state: State[Any]) -> None:
        self.algorithm, self.state, self.data, self.settings = algorithm, state, algorithm.data, algorithm.settings
        self.numbers = self.data.row_numbers(np.arange(self.data.n))
        self.points = self.data.points[self.numbers]
        self.scores = np.hstack([block for _, block in algorithm.scores(state.fit)])[:, self.numbers]
        keep_to_known(self.scores, self.data.known)
        blocks = [block for _, block in algorithm.responsibilities(state.fit)]
        self.responsibilities = np.hstack(blocks)[:, self.numbers]
        self.is_regression = self.settings.family.is_regression

    def mark(self, *axes: int) -> str:
        """What tells a column's symbols from those of the others. One column, or one predictor, needs nothing."""
        return subscript(*axes) if self.data.d - self.settings.family.conditional > 1 else ""

    def symbol(self, column: int) -> str:
        if self.settings.family.given_column and column == self.data.d - 1:
            return "m"
        return "y" if self.is_regression and column == self.data.d - 1 else f"x{self.mark(column)}"

    @cached_property
    def influence(self) -> "Array | None":
        """(K, n): the u of a Student-t."""
        if not isinstance(self.algorithm, EM):
            return None
        return self.algorithm.family.influence(self.data.observed, self.state.fit.mixture.components)

    @cached_property
    def expected(self) -> Moments:
        """Each row as each component sees it: (K, n, d) with its gaps filled, and (K, n, d, d) for the doubt left."""
        k, (n, d) = self.settings.k, self.points.shape
        means, covariances = np.repeat(self.points[None], k, axis=0), np.zeros((k, n, d, d))
        for row in np.flatnonzero(np.isnan(self.points).any(axis=1)).tolist():
            assert isinstance(self.algorithm, EM)
            observed = ~np.isnan(self.points[row])
            seen = Moments(np.tile(self.data.x[:, row], (k, 1)), Matrices(np.zeros((k, d, d))))
            whole = completed(self.state.fit.mixture.components, observed, seen).outward(self.data)
            means[:, row] = np.where(observed, self.points[row], whole.means)
            covariances[:, row] = whole.covariances.matrices
        if self.influence is not None:  # Given u, a Student-t has its scale matrix over u as its covariance.
            covariances /= self.influence[..., None, None]
        return Moments(means, Matrices(covariances))
