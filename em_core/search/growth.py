"""The search for k components, when the best fit with one fewer is known."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.em import EM
from em_core.models.mixture import Mixture
from em_core.runs.beginning import em_for
from em_core.search.proposals import additions
from em_core.search.sharings import Sharing

CLOSE = 10.0
"""A BIC that is worse by more than this is very strong evidence against a model (Kass and Raftery, 1995)."""
LUCK = 3.0
"""About the most BIC that a long search gains over a short one, for each parameter of a spare component."""


class Smaller(NamedTuple):
    """The best fit with one component fewer."""

    parameters: Mapping[str, Any]
    """As a history's entry has them."""
    behind: float
    """How much worse its BIC is than the best of any smaller k."""


class Growth:
    """The smaller fit, on the rows that `em` fits."""

    def __init__(self, em: EM, smaller: Smaller) -> None:
        self._em = em
        self._behind = smaller.behind
        self._before = em_for(em.data, replace(em.settings, k=em.settings.k - 1))
        self._fit = self._before.e_step(self._before.mixture_of(smaller.parameters))

    def starts(self, rng: Random) -> Iterator[Sharing]:
        """Make endless starts that are the smaller fit with one more component."""
        joint = np.concatenate([block for _, block in self._before.kernel.own_scores(self._fit.mixture)], axis=1)
        return additions(self._em, joint, self._fit.moments, rng)

    def patience(self, best: Mixture, usual: int) -> int:
        """How many rounds without a gain the search is worth, given its `best` fit so far.

        A k whose BIC is far behind that of a smaller one is plainly too large, and gets fewer than `usual`.
        """
        fit = self._em.e_step(best)
        added = self._em.n_parameters(fit) - self._before.n_parameters(self._fit)
        gain = fit.log_likelihood - self._fit.log_likelihood
        behind = self._behind + added * math.log(self._em.data.total) - 2 * gain
        if behind <= CLOSE:
            return usual
        return int(behind <= CLOSE + LUCK * added)
