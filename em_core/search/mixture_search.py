"""The search for the best mixture: race many fresh starts, then changes to the best fits, until nothing improves."""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from random import Random

from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.data.dataset import Dataset
from em_core.data.work import Work, part
from em_core.models.mixture import Mixture
from em_core.runs.beginning import em_for
from em_core.search.budget import CALL_COST, Budget, batch_size, cost_of, exact_cost_of
from em_core.search.fresh import fresh_starts
from em_core.search.growth import Growth, Smaller
from em_core.search.momentum import Attempt, climb
from em_core.search.proposals import changes, repaired
from em_core.search.race import in_order, is_clear, race, shortlist
from em_core.search.samples import tiers
from em_core.search.sharings import Proposal, as_starts
from em_core.search.strays import covering_strays
from em_core.settings.checked import Settings

BUDGET = 1e8
"""The work allowed on a table of FEW_ROWS, in the units of `cost_of`. No table gets more than five times as much."""
FEW_ROWS = 300
PASSES = 200
ITERATIONS_A_START = 20
"""What a start takes in a race, on average."""
LEAST_FIELD = 4
FIRST_FIELD = 12
MOST_FIELD = 96
DRAWN_TOGETHER = 24
ELITE = 6
STRAY_ITERATIONS = 15
PATIENCE = 3
"""Rounds without a better fit after which the search ends; and one more for every three components."""


def best_attempts(
    data: Dataset, settings: Settings, smaller: Smaller | None = None
) -> Work[tuple[list[Attempt], Budget]]:
    """The best sound fits that were found, the highest first, and the budget of the first tier. There may be none."""
    rng = sampling.stream(settings.seed, 3)
    samples = tiers(data, settings)
    allowed = _allowance(samples[0], settings)
    budgets = [Budget(allowed / 2 if index else allowed) for index in range(len(samples))]
    elite: list[Attempt] = []
    for index, (sample, budget) in enumerate(zip(samples, budgets, strict=True)):
        em = em_for(sample, settings)
        growth = smaller and Growth(em, smaller)
        if index:
            work = _refine(em, elite, budget, rng, samples[index - 1].n, growth)
        else:
            work = _explore(em, budget, rng, growth)
        low = index / len(samples)
        high = (index + 1) / len(samples)
        elite = yield from part(work, low, high)
        elite = yield from part(_cover_strays(em, elite, budget), high, high)
    return elite, budgets[0]


def _allowance(data: Dataset, settings: Settings) -> float:
    """The work of PASSES exact passes, or more on few rows, where passes are cheap and close optima are many."""
    least = BUDGET * min(1.0, max(0.25, FEW_ROWS / data.n))
    return min(5 * BUDGET, max(least, PASSES * exact_cost_of(data, settings)))


def _fresh(em: EM, rng: Random) -> Iterator[Proposal]:
    if not em.settings.is_chain:
        return fresh_starts(em, rng)
    from em_core.search.chain_starts import chain_starts

    return chain_starts(em, rng)


def _explore(em: EM, budget: Budget, rng: Random, growth: Growth | None) -> Work[list[Attempt]]:
    fresh = _fresh(em, rng)
    elite: list[Attempt] = []
    is_alone = em.settings.k == 1 and not em.settings.noise
    left = em.settings.restarts or (1 if is_alone else _first_field_size(em))
    grown = islice(growth.starts(rng), min(left, 2 * em.settings.k)) if growth else iter(())
    while left:
        count = min(left, 2 * MOST_FIELD)
        elite = yield from _round(em, chain(grown, islice(fresh, count)), elite, budget)
        left -= count
    if em.settings.restarts:  # Asking for more starts should not take from what follows.
        budget.spent = min(budget.spent, budget.allowed / 3)
    patience = _patience(growth, elite, PATIENCE + em.settings.k // 3)
    return (yield from _improve(em, elite, budget, rng, fresh, patience))


def _patience(growth: Growth | None, elite: Sequence[Attempt], usual: int) -> int:
    return growth.patience(elite[0].mixture, usual) if growth and elite else usual


def _refine(
    em: EM, elite: Sequence[Attempt], budget: Budget, rng: Random, rows: int, growth: Growth | None
) -> Work[list[Attempt]]:
    """Carry the fits of a sample of so many `rows` over to more, and search on if that is affordable and of use."""
    iterations = budget.allowed / (em.kernel.cost(em.settings.k) + CALL_COST)
    size = max(1, int(iterations / 60))
    found: list[Attempt] = []
    # A component that rests on a few rows of a sample may collapse on more. Then the next best fits get their turn.
    for low in range(0, len(elite), size):
        starts = [em.from_sharing(attempt.mixture) for attempt in elite[low : low + size]]
        field = [Attempt(start, start) for start in starts]
        if len(field) > 2:
            field = shortlist(em, (yield from climb(em, field, 12, budget)), [], 2)
        field = yield from climb(em, field, int(min(200, max(30, iterations / 4))), budget)
        found = in_order(em.data, shortlist(em, field, [], ELITE))
        if found or budget.share >= 1:
            break
    if iterations < 2 * LEAST_FIELD * ITERATIONS_A_START:
        return found
    if em.data.n < 5 * rows and (yield from is_clear(em, found, budget)):
        return found
    return (yield from _improve(em, found, budget, rng, _fresh(em, rng), _patience(growth, found, PATIENCE)))


def _improve(
    em: EM,
    elite: list[Attempt],
    budget: Budget,
    rng: Random,
    fresh: Iterator[Proposal],
    patience: int,
) -> Work[list[Attempt]]:
    size = _first_field_size(em)
    most = _field_size(em.data, em.settings, budget)
    idle = 0.0
    while idle < patience and budget.share < 1 and em.settings.k > 1:
        sources = [changes(em, attempt.mixture, rng) for attempt in elite[: 2 + int(idle)]]
        # The longer the best fit resists, the more is tried elsewhere.
        sources = [*sources[:1] * (2 if idle else 4), *sources[1:], fresh, fresh]
        # With many components nearly every start loses one, and the way to a sound fit is to mend what is left.
        failed = budget.failed[-(size // 8 + 1 if elite else size // 2) :]
        budget.failed = []
        repairs = [start for mixture in failed if (start := repaired(em, mixture, rng))]
        starts = chain(repairs, map(next, cycle(sources)))
        before = elite[0].objective if elite else -float("inf")
        count = size if elite else max(len(repairs), LEAST_FIELD)
        elite = yield from _round(em, islice(starts, count), elite, budget)
        idle = 0 if elite and elite[0].objective > before + 1e-5 * em.data.total else idle + (1 if elite else 0.3)
        if idle == 1 and idle < patience and (yield from is_clear(em, elite, budget)):
            break
        size = min(most, 2 * size)
    if elite and not elite[0].settled:
        iterations = int(min(500, max(20, budget.allowed / 5 / (em.kernel.cost(em.settings.k) + CALL_COST))))
        finished = yield from climb(em, elite[:2], iterations, budget)
        elite = in_order(em.data, shortlist(em, [*finished, *elite[2:]], [], ELITE))
    return elite


def _cover_strays(em: EM, elite: list[Attempt], budget: Budget) -> Work[list[Attempt]]:
    """Look for groups that the best fit hides in its tails. In a small sample they gain no more than chance does."""
    for _ in range(em.settings.k):
        start = covering_strays(em, elite[0].mixture) if elite else None
        if start is None:
            break
        budget.starts += 1
        tried = yield from climb(em, [Attempt(start, start)], STRAY_ITERATIONS, budget)
        if not tried or tried[0].objective < elite[0].objective + 1e-5 * em.data.total:
            break
        found = yield from climb(em, tried, 3 * STRAY_ITERATIONS, budget)
        best = elite[0]
        elite = in_order(em.data, shortlist(em, [*found, *elite], [], ELITE))
        if elite[0] is best:
            break
    return elite


def _round(em: EM, starts: Iterator[Proposal], elite: list[Attempt], budget: Budget) -> Work[list[Attempt]]:
    field: list[Mixture] = []
    waiting: list[Proposal] = []
    together = min(DRAWN_TOGETHER, batch_size(em.data, em.settings))
    for proposal in starts:
        waiting.append(proposal)
        budget.spent += _drawing_cost(em.data, em.settings)
        budget.starts += 1
        if len(waiting) == together:
            field += as_starts(em, waiting)
            waiting = []
        yield budget.share
    field += as_starts(em, waiting)
    found = yield from race(em, [Attempt(start, start) for start in field], elite, budget)
    return in_order(em.data, shortlist(em, [*elite, *found], [], ELITE, budget.failed))


def _drawing_cost(data: Dataset, settings: Settings) -> float:
    return CALL_COST + settings.k * (2_000 + data.n * (3 + data.d / 2))


def _first_field_size(em: EM) -> int:
    """Few, since on clear data any more would be wasted."""
    return int(min(FIRST_FIELD, max(LEAST_FIELD, BUDGET / 100 / em.kernel.exact_cost(em.settings.k))))


def _field_size(data: Dataset, settings: Settings, budget: Budget) -> int:
    each = ITERATIONS_A_START * cost_of(data, settings) + _drawing_cost(data, settings)
    return int(min(MOST_FIELD, max(LEAST_FIELD, budget.allowed / 7 / each)))
