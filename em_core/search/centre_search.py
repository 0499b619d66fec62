"""The search for the best k-means: k-means++ starts, then moving one centre at a time (Fränti, 2018)."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from em_core.algorithms import kmeans
from em_core.algorithms.loop import iterate
from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.data.work import Work, part
from em_core.kernels import nearest
from em_core.search.budget import Budget, kmeans_cost_of
from em_core.search.samples import tiers
from em_core.settings.checked import Settings

BUDGET = 3e7
FRESH = 24
PATIENCE = 40


class Solution(NamedTuple):
    """Where Lloyd's algorithm got to from `start`."""

    within: float
    means: Array
    start: Array


def best_centres(data: Dataset, settings: Settings) -> Work[tuple[Solution, int]]:
    """The lowest sum of squares that was found, on large data in a sample, and how many starts were tried."""
    rng = sampling.stream(settings.seed, 3)
    samples = tiers(data, settings)
    samples = samples[:2] if len(samples) > 2 else samples
    best = None
    starts = 0
    for index, sample in enumerate(samples):
        budget = Budget(max(BUDGET, min(10 * BUDGET, 400 * kmeans_cost_of(sample, settings))))
        work = _search(sample, best, settings, budget, rng)
        best = yield from part(work, index / len(samples), (index + 1) / len(samples))
        starts += budget.starts
    assert best is not None
    return best, starts


def _search(data: Dataset, earlier: Solution | None, settings: Settings, budget: Budget, rng: Random) -> Work[Solution]:
    k = settings.k
    lloyd = kmeans.KMeans(data, replace(settings, max_iter=99, tol=0.0))
    best = yield from _descend(lloyd, earlier.means if earlier else kmeans.plus_plus(data, k, rng, 3), budget)
    fresh = 0 if earlier else (settings.restarts or FRESH) - 1
    idle = 0
    while k > 1 and ((fresh and settings.restarts) or (budget.share < 1 and idle < PATIENCE + 10 * k)):
        if fresh and (settings.restarts or budget.share < 0.4):
            start = kmeans.plus_plus(data, k, rng, 1 + fresh % 3)
            fresh -= 1
        else:
            start = _moved(data, best.means, rng)
            idle += 1
        found = yield from _descend(lloyd, start, budget, best.within)
        if found.within < best.within * (1 - 1e-9):
            best = found
            idle = 0
    return best


def _moved(data: Dataset, means: Array, rng: Random) -> Array:
    """One centre put on a row that is far from the rest, or all of them nudged."""
    gaps = nearest.gaps_to(data.x, means)
    if rng.random() < 0.3:
        reach = np.sqrt(float(gaps @ data.row_weights) / data.total / data.d) * 8 ** -rng.random()
        nudged: Array = means + reach * sampling.normal(rng, *means.shape)
        return nudged
    means = means.copy()
    means[rng.randrange(len(means))] = data.x[:, sampling.pick(rng, gaps * data.row_weights + 1e-300, 1)[0]]
    return means


def _descend(lloyd: kmeans.KMeans, start: Array, budget: Budget, rival: float = np.inf) -> Work[Solution]:
    """Run k-means, and give up when twenty more gains like the last would not beat the `rival`."""
    cost = kmeans_cost_of(lloyd.data, lloyd.settings)
    budget.spent += 4 * cost
    budget.starts += 1
    for state in iterate(lloyd, lloyd.begin(start)):
        budget.spent += cost
        yield budget.share
        gain = np.inf if state.gain is None else state.gain
        within = state.objective
        if not state.degenerate and (gain <= 1e-10 * within or within - 20 * gain > rival):
            return Solution(within, state.fit.means, start)
    assert state.fit.next_means is not None
    return Solution(within, state.fit.next_means, start)
