"""Race many starts by successive halving: all take a few iterations, and only the most promising go on."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import chunks
from em_core.data.dataset import Dataset
from em_core.data.work import Work
from em_core.models.mixture import Mixture
from em_core.results.notes import doubts
from em_core.search.budget import CALL_COST, Budget
from em_core.search.momentum import REACH, Attempt, climb
from em_core.search.proposals import mergers

HEATS = ((8, 3), (16, 3), (40, 2))
"""Iterations, and then one in how many goes on."""
SAME_PLACE = 0.15
"""In deviations."""
SAME_SIZE = 0.1
"""In the logarithm of a deviation or a weight."""


def race(em: EM, attempts: Sequence[Attempt], known: Sequence[Attempt], budget: Budget) -> Work[list[Attempt]]:
    """Where the best of the attempts end, without those that head for a `known` fit."""
    bar = known[0].objective if known else -np.inf
    for iterations, ratio in HEATS:
        room = 1 if budget.spent > 1.5 * budget.allowed else max(2, -(-len(attempts) // ratio))
        attempts = yield from climb(em, attempts, iterations, budget, bar)
        attempts = _within_reach(em, shortlist(em, attempts, known, room, budget.failed), known)
    cost = len(attempts) * em.kernel.cost(em.settings.k) + CALL_COST
    return (yield from climb(em, attempts, int(np.clip(budget.allowed / 8 / cost, 10, 150)), budget, bar))


def is_clear(em: EM, fits: Sequence[Attempt], budget: Budget) -> Work[bool]:
    """Whether the first fit has no rival, among the others or with one component fewer.

    Where the best fit is hard to find, there are others that are nearly as good.
    """
    if not fits or any(it.objective > fits[0].objective - _margin(em) for it in fits[1:]):
        return False
    simpler = yield from climb(em, [Attempt(it, it) for it in mergers(em, fits[0].mixture)], HEATS[0][0], budget)
    return all(it.objective < fits[0].objective - _margin(em) for it in simpler)


def _margin(em: EM) -> float:
    """How far below the best fit another is still its rival. A misplaced component costs far more."""
    k = em.settings.k
    return (10 + em.family.n_parameters(k) / k) * em.data.one_row + 0.25 * em.data.total / k


def _within_reach(em: EM, attempts: Sequence[Attempt], known: Sequence[Attempt]) -> list[Attempt]:
    """Those that could still become rivals of the best."""
    bar = max((it.objective for it in (*known, *attempts)), default=0.0) - _margin(em)
    return [it for it in attempts if it.objective + REACH * max(it.gain, 0.0) > bar]


def shortlist(
    em: EM, attempts: Sequence[Attempt], known: Sequence[Attempt], room: int, failed: list[Mixture] | None = None
) -> list[Attempt]:
    """The most promising attempts that are not doubtful, and differ from each other and from higher `known` ones."""
    ranked = in_order(em.data, attempts, hope=3.0)
    if not ranked:
        return []
    everyone = [*known, *ranked]
    chosen = list(range(len(known)))
    outlines = Outlines(em, Mixture.stack([it.mixture for it in everyone]))
    heights = [it.objective for it in everyone]
    for index, attempt in enumerate(ranked, len(known)):
        rivals = [other for other in chosen if heights[other] > attempt.objective - 1e-6 * em.data.total]
        if outlines.resembles(index, rivals):
            continue
        if attempt.is_vetted or not doubts(em, attempt.mixture):
            chosen.append(index)
        elif failed is not None:
            failed.append(attempt.mixture)
        if len(chosen) == len(known) + room:
            break
    return [everyone[index]._replace(is_vetted=True) for index in chosen[len(known) :]]


def in_order(data: Dataset, attempts: Sequence[Attempt], hope: float = 0.0) -> list[Attempt]:
    """The highest first, counting on `hope` more gains. Of equals the earliest, so that rounding decides nothing."""
    heights = [it.objective + hope * min(max(it.gain, 0.0), 0.01 * data.total) for it in attempts]
    top = max(heights, default=0.0)
    order = sorted(range(len(attempts)), key=lambda index: int((top - heights[index]) / (1e-6 * data.total)))
    return [attempts[index] for index in order]


class Outlines:
    """The places, sizes and weights of the components of some mixtures."""

    def __init__(self, em: EM, batch: Mixture) -> None:
        moments = em.family.moments(batch.components)
        self._means = moments.means
        self._deviations = moments.deviations
        self._sizes = np.log(np.concatenate([self._deviations, batch.weights[..., None]], axis=-1))
        self._ranked_weights = np.sort(self._sizes[..., -1])

    def resembles(self, index: int, others: list[int]) -> bool:
        """Whether another mixture has, for each component of this one, one of about the same place, size and weight."""
        # Most differ already in their weights, which is far quicker to see.
        weigh_alike = np.abs(self._ranked_weights[others] - self._ranked_weights[index]).max(axis=-1) < SAME_SIZE
        return any(self._matches(index, other) for other in compress(others, weigh_alike))

    def _matches(self, index: int, other: int) -> bool:
        for some in chunks(len(self._means[index]), self._sizes[other].size):
            offsets = np.abs(self._means[other] - self._means[index, some, None])
            near = (offsets < SAME_PLACE * self._deviations[index, some, None]).all(axis=-1)
            alike = (np.abs(self._sizes[other] - self._sizes[index, some, None]) < SAME_SIZE).all(axis=-1)
            if not (near & alike).any(axis=-1).all():
                return False
        return True
