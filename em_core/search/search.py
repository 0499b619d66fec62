"""The best of many starts, as one run that can be replayed."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms import kmedoids
from em_core.algorithms.em import EM
from em_core.algorithms.loop import State, iterate
from em_core.data.arrays import Array, Mask
from em_core.data.dataset import Dataset
from em_core.data.inspection import is_sparse
from em_core.data.work import Work, part
from em_core.families.degeneracy import twins
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture
from em_core.result import Result, make_result
from em_core.results.notes import doubts
from em_core.runs.anchors import anchored
from em_core.runs.beginning import algorithm_for, em_for, first_state
from em_core.runs.history import History
from em_core.runs.starts import subsample
from em_core.search.budget import cost_of, exact_cost_of, kmeans_cost_of
from em_core.search.centre_search import best_centres
from em_core.search.growth import Smaller
from em_core.search.mixture_search import BUDGET, best_attempts
from em_core.search.momentum import Attempt
from em_core.search.pruning import best_posterior
from em_core.search.seeds import Ending, run_seeds
from em_core.settings.checked import Settings
from em_core.settings.options import HOLDING_REMEDIES

FEW_ITERATIONS = 20
"""With a lower `max_iter`, starts are compared after just that many, since a search would take them further."""
PLAIN_STARTS = 12
FLAT_ROWS = 10
"""In a sparse table, a flat component with at least so many rows is taken for a real group."""
RETRACE = 150
"""The winner is shown from its own start if plain EM gets from there to its end in so many iterations."""
HOPELESS_RETRACE = 60
"""It does not if the search took so many steps with momentum."""

SEARCH_SHORTENED = Template("On a problem this large, the search takes fewer iterations unless `max_iter` is changed.")
FLOOR_LOWERED = Template("A cluster is thinner than the default floor, so strength was {strength:g}.")
MOST_STARTS_LOST = Template(
    "{lost:,} of {starts:,} starts degenerated, and this is the best of the rest. "
    "The data may hold outliers, repeated rows, too few rows for this k, or a flat cluster."
)
NO_SOUND_FIT = Template(
    "None of {starts:,} starts led to a sound fit. Try a lower k{choice:if , or another covariance|}."
)


class Followed(NamedTuple):
    """A run that was taken to its end."""

    history: History
    last: State[Any]
    starts: int = 1
    """How many starts it is the best of."""


def search(data: Dataset, settings: Settings, smaller: Smaller | None = None) -> Work[Result]:
    """What `fit` does, for any start. `result.history[0]` is an explicit start that replays the winning run."""
    notes: list[Message] = []
    if settings.start != "auto":
        run = yield from _best_of(data, settings, settings.restarts or 1)
    elif settings.traits.medoids:
        run = yield from _medoids(data, settings)
    elif settings.max_iter < FEW_ITERATIONS or _expects_flats(data, settings):
        run = yield from _best_plain(data, settings)
    elif settings.traits.variational:
        run = yield from _variational(data, settings)
    elif not settings.is_mixture:
        run = yield from _centres(data, settings)
    else:
        run, settings = yield from _mixture(data, settings, notes, smaller)
    if run.last.status == "max_iter" and run.last.iteration < settings.max_iter:
        notes.append(Message(SEARCH_SHORTENED))
    yield None
    return make_result(data, settings, run.history, notes, run.starts)


def _follow(data: Dataset, settings: Settings, start: Any = None, starts: int = 1) -> Work[Followed]:
    """One run, from the parameters `start` or as the settings say. Its fraction is a guess from the gains."""
    algorithm = algorithm_for(data, settings)
    state = first_state(algorithm) if start is None else algorithm.begin(start)
    history = History(algorithm, state)
    largest = 0.0
    for state in iterate(algorithm, state):  # noqa: B020
        if state.iteration:
            history.append(algorithm, state)
        gain = abs(state.gain or 0.0)
        largest = max(largest, gain)
        shrunk = math.log(largest / gain) / 20 if gain and settings.tol > 0 else 0.0
        yield min(1.0, max(shrunk, state.iteration / max(settings.max_iter, 1)))
    return Followed(history, state, starts)


def _merit(data: Dataset, state: State[Any], settings: Settings) -> tuple[int, float]:
    """Sound fits come first, then doubtful ones, then the least degenerate. Among equals, the objective counts."""
    if not settings.is_mixture:
        return -len(state.degenerate), -state.objective
    faults = state.degenerate
    if faults and _expects_flats(data, settings):
        faults = tuple(fault for fault in faults if fault.kind != "flat" or len(fault.rows) < FLAT_ROWS)
    if faults:
        return -1 - len(faults), state.objective
    return -bool(doubts(em_for(data, settings), state.fit.mixture)), state.objective


def _expects_flats(data: Dataset, settings: Settings) -> bool:
    """In a sparse table, any real group is constant in some column, and the floor or the ridge holds it up there.

    To shun such components, as the search does elsewhere, would be to merge the groups.
    """
    holds_columns = settings.structure.diagonal and settings.remedy in HOLDING_REMEDIES
    if not (settings.is_mixture and settings.family.has_covariances and holds_columns and not settings.structure.round):
        return False
    return data.remember("is sparse", lambda: is_sparse(data))


def _beats(data: Dataset, state: State[Any], other: State[Any], settings: Settings) -> bool:
    rank, height = _merit(data, state, settings)
    other_rank, other_height = _merit(data, other, settings)
    margin = 1e-9 * (data.total if settings.is_mixture else abs(other_height))
    return (rank, height) > (other_rank, other_height + margin)


def _best_of(data: Dataset, settings: Settings, count: int) -> Work[Followed]:
    """The best run of those with the seeds `seed`, `seed + 1` and so on."""
    if count == 1:
        return (yield from _follow(data, settings))
    best = yield from part(_winner(data, settings, count), 0.0, 0.95)
    return (yield from part(_follow(data, replace(settings, seed=best.seed), None, count), 0.95, 1.0))


def _winner(data: Dataset, settings: Settings, count: int) -> Work[Ending]:
    best = None
    ended = 0
    for news in run_seeds(data, settings, count):
        if news:
            ended += 1
            best = news if best is None or _beats(data, news.last, best.last, settings) else best
        yield ended / count
    assert best is not None
    return best


def _best_plain(data: Dataset, settings: Settings) -> Work[Followed]:
    """The best of a few short runs, with all that the remedy does in them, taken to its end."""
    sample = subsample(data, max(3_000, 10 * settings.k * data.d), settings)
    affordable = int(BUDGET / 3 / FEW_ITERATIONS / exact_cost_of(sample, settings))
    # With held parameters, all starts must hold the same ones.
    kind = "kmeans++" if settings.fix_weights or settings.fix_covariances else "kmeans"
    plan = replace(settings, start=kind, max_iter=min(settings.max_iter, FEW_ITERATIONS))
    count = settings.restarts or min(PLAIN_STARTS, max(1, affordable))
    start = (yield from part(_winner(sample, plan, count), 0.0, 0.6)).first.fit
    if settings.is_mixture:
        settings = _bounded(settings, 2 * exact_cost_of(data, settings))
    return (
        yield from part(_follow(data, settings, start.mixture if settings.is_mixture else start.means, count), 0.6, 1.0)
    )


def _bounded(settings: Settings, cost: float) -> Settings:
    """The settings with fewer iterations if each is costly, unless the user has chosen how many."""
    if "max_iter" in settings.chosen or not settings.tol:
        return settings
    return replace(settings, max_iter=int(min(settings.max_iter, max(50, 2 * BUDGET / cost))))


def _medoids(data: Dataset, settings: Settings) -> Work[Followed]:
    """PAM from BUILD. `restarts` adds runs from k-means++ starts."""
    medoids: tuple[int, ...] = ()
    share = 1 / (settings.restarts or 1)
    for medoids in kmedoids.build(data, settings):
        yield 0.3 * share * len(medoids) / settings.k
    run = yield from part(_follow(data, settings, medoids), 0.3 * share, share)
    if share < 1 and settings.restarts:
        other = yield from part(_best_of(data, replace(settings, start="kmeans++"), settings.restarts - 1), share, 1.0)
        return (other if _beats(data, other.last, run.last, settings) else run)._replace(starts=settings.restarts)
    return run


def _centres(data: Dataset, settings: Settings) -> Work[Followed]:
    best, starts = yield from part(best_centres(data, settings), 0.0, 0.8)
    cost = kmeans_cost_of(data, settings)
    start = best.start if cost < 20_000 else best.means
    return (yield from part(_follow(data, _bounded(settings, cost), start[_order(best.means)], starts), 0.8, 1.0))


def _variational(data: Dataset, settings: Settings) -> Work[Followed]:
    """The run from the winner's own start if the spare components fade in it, and otherwise from its last merger."""
    attempt, starts = yield from part(best_posterior(data, settings), 0.0, 0.8)
    *retraces, (start, plan) = _routes(data, attempt, settings)
    run = yield from part(_follow(data, plan, start, starts), 0.8, 0.9)
    for start, plan in retraces:
        whole = yield from part(_follow(data, plan, start, starts), 0.9, 1.0)
        if whole.last.status == "converged" and whole.last.objective > run.last.objective - 1e-6 * data.total:
            return whole
    return run


def _mixture(
    data: Dataset, settings: Settings, notes: list[Message], smaller: Smaller | None
) -> Work[tuple[Followed, Settings]]:
    """The winning run, and the settings that replay it."""
    attempts, budget = yield from part(best_attempts(data, settings, smaller), 0.0, 0.9)
    em = em_for(data, settings)
    mostly_lost = budget.lost > 0.5 * budget.starts
    for attempt in attempts:
        lowered = _with_lower_floor(em, attempt.mixture)
        order = _order(em.family.moments(attempt.mixture.components).means, anchored(data, settings))
        for start, plan in _routes(data, attempt, lowered):
            run = yield from part(_follow(data, plan, start.reordered(order), budget.starts), 0.9, 1.0)
            last = run.last
            arrived = last.status == "converged" and last.objective > attempt.objective - 1e-6 * data.total
            if start is attempt.start and not arrived:
                continue
            # Where most starts collapse, a fit whose components coincide only hides that.
            if _merit(data, last, settings)[0] == 0 and not (mostly_lost and twins(last.fit.moments)):
                if lowered is not settings:
                    notes.append(Message(FLOOR_LOWERED, strength=lowered.strength))
                if mostly_lost:
                    notes.append(Message(MOST_STARTS_LOST, lost=budget.lost, starts=budget.starts))
                return run, lowered
    run = yield from part(_best_plain(data, settings), 0.9, 1.0)
    if run.last.degenerate and settings.k > 1:
        notes.append(Message(NO_SOUND_FIT, starts=budget.starts, choice=settings.family.chooses_structure))
    return run._replace(starts=run.starts + budget.starts), settings


def _with_lower_floor(em: EM, mixture: Mixture) -> Settings:
    """The settings with the floor lowered, if need be, to a power of ten well below the thinnest component."""
    settings = em.settings
    if settings.remedy != "floor" or not np.any(em.remedy.near_limit(mixture.components)):
        return settings
    pressure = float(em.remedy.pressure(mixture.components).max())
    if pressure < 1:
        return settings
    return replace(settings, strength=10.0 ** (math.floor(math.log10(settings.strength / pressure)) - 1))


def _routes(data: Dataset, attempt: Attempt, settings: Settings) -> Iterator[tuple[Mixture, Settings]]:
    """The history says most if it begins at the attempt's own start. Otherwise it begins where the search ended."""
    if settings.tol and attempt.steps < HOPELESS_RETRACE and cost_of(data, settings) * RETRACE < BUDGET / 10:
        yield attempt.start, replace(settings, max_iter=min(settings.max_iter, RETRACE))
    yield attempt.mixture, _bounded(settings, cost_of(data, settings))


def _order(means: Array, staying: "Mask | None" = None) -> list[int]:
    """Components from left to right, so that their numbers do not depend on which start won. Some may be `staying`."""
    order = np.arange(len(means))
    free = order.copy() if staying is None else np.flatnonzero(~staying)
    order[free] = sorted(free.tolist(), key=lambda component: means[component].round(6).tolist())
    return [int(component) for component in order]
