"""Which fitted component stands for which true group. A fit numbers its components as it likes."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.assignment import best_matching
from em_core.data.checks import as_numbers
from em_core.messages import Template, refusal
from em_core.result import Result
from em_core.results.fitted import NOT_A_RESULT
from em_core.settings.options import MAX_K

BAD_GROUPS = Template(
    "groups must have a whole number for each of the {n:plural row}: from 0 to {most}, or -1 for noise."
)


def match_components(result: Result, groups: Any) -> list[int | None]:
    """For each true group, from 0 on, the component of `result` that stands for it; None if none is left for it.

    `groups` has the true group of each fitted row, and -1 for noise. No component is used twice, and the matching is
    the one that gives the rows' own groups the most responsibility in all.
    """
    if not isinstance(result, Result):
        raise refusal(NOT_A_RESULT, kind=type(result).__name__)
    codes, shares = as_numbers(groups, "groups", ()), result.predict_proba()[:, : result.k]
    if codes.shape != (len(shares),) or not ((codes >= -1) & (codes < MAX_K) & (codes == np.floor(codes))).all():
        raise refusal(BAD_GROUPS, n=len(shares), most=MAX_K - 1)
    return best_matching(overlaps(codes.astype(np.intp), shares))


def overlaps(groups: Indices, shares: Array) -> Array:
    """(G, K): how much of each group each component holds, for responsibilities (n, K). Group -1 is left out."""
    sums = [np.bincount(groups + 1, column, int(groups.max()) + 2)[1:] for column in shares.T]
    return np.array(sums, dtype=np.float64).T
