"""The search for variational Bayes.

Components that share one group of rows give way to each other very slowly, and the more slowly the more rows there
are. So the search merges them itself, down to one, and keeps the number at which the bound was highest.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from em_core.algorithms.loop import iterate
from em_core.algorithms.variational import Variational
from em_core.data.arrays import Array, Indices
from em_core.data.dataset import Dataset
from em_core.data.work import Work, part
from em_core.families.covariance import Matrices, outer
from em_core.families.moments import Moments
from em_core.models.mixture import Mixture
from em_core.models.rough_groups import definite
from em_core.runs.starts import start_mixture, subsample
from em_core.search.budget import exact_cost_of
from em_core.search.mixture_search import BUDGET
from em_core.search.momentum import Attempt
from em_core.settings.checked import Settings

ITERATIONS = 25
"""The most that are taken between two mergers."""
TOLERANCE = 1e-5
MOST_STARTS = 4
FEWEST_ROWS = 3_000
PASSES = 200
"""What one start and all its mergers cost, in passes over the rows."""
SPARE_WEIGHT = 1e-100
"""That of a component which was merged into another."""


def best_posterior(data: Dataset, settings: Settings) -> Work[tuple[Attempt, int]]:
    """The attempt with the highest bound, and how many starts were tried. Its `mixture` is a start too."""
    affordable = 3 * BUDGET / PASSES / exact_cost_of(data, settings)
    sample = _sample(data, max(FEWEST_ROWS, 10 * settings.k * data.d, int(affordable * data.n)), settings)
    count = settings.restarts or int(np.clip(affordable, 1, MOST_STARTS))
    algorithm = Variational(sample, replace(settings, max_iter=ITERATIONS, tol=TOLERANCE))
    found = []
    for index in range(count):
        start = start_mixture(sample, replace(settings, start="kmeans", seed=settings.seed + index))
        found.append((yield from part(_prune(algorithm, start), index / count, (index + 1) / count)))
    return max(found, key=lambda attempt: attempt.objective), count


def _sample(data: Dataset, most: int, settings: Settings) -> Dataset:
    """A sample whose rows count only for themselves. Weighted up, its accidents would be evidence for components."""
    sample = subsample(data, most, settings)
    share = sample.n / data.n
    return data if sample is data else replace(sample, weights=sample.row_weights * share, total=data.total * share)


def _prune(algorithm: Variational, first: Mixture) -> Work[Attempt]:
    best = Attempt(first, first)
    start = first
    while True:
        [state] = deque(iterate(algorithm, algorithm.begin(start)), maxlen=1)
        # A spare component that has come back to life is spare again, so that the number always falls.
        alive = np.flatnonzero(algorithm.alive(state.fit) & (start.weights > SPARE_WEIGHT))
        if state.objective > best.objective:
            best = Attempt(first, start, state.objective)
        if len(alive) <= 1:
            return best
        yield 1 - len(alive) / algorithm.settings.k
        start = _merged(state.fit.mixture, alive)


def _merged(mixture: Mixture, alive: Indices) -> Mixture:
    """The mixture with its most alike pair of components as one. Of many components, several pairs are merged."""
    weights = np.full(len(mixture.weights), SPARE_WEIGHT)
    weights[alive] = mixture.weights[alive] / mixture.weights[alive].sum()
    means = mixture.components.means.copy()
    covariances = mixture.components.covariances.values.copy()
    losses = np.full((len(weights), len(weights)), np.inf)
    for place, one in enumerate(alive[:-1].tolist()):
        others = alive[place + 1 :]
        losses[one, others] = _losses(weights, mixture.components, one, others)
    for _ in range(max(1, len(alive) // 6)):
        one, other = divmod(int(losses.argmin()), len(losses))
        union = _unions(weights, mixture.components, one, np.array([other]))
        means[one] = union.means[0]
        covariances[one] = union.covariances.values[0]
        weights[one] += weights[other]
        weights[other] = SPARE_WEIGHT
        losses[[one, other]] = losses[:, [one, other]] = np.inf
    return Mixture(weights, Moments(means, Matrices(definite(covariances))))


def _unions(weights: Array, components: Moments, one: int, others: Indices) -> Moments:
    """The mean and covariance of one component together with each of some others."""
    shares = (weights[others] / (weights[others] + weights[one]))[:, None]
    offsets = components.means[others] - components.means[one]
    own = components.covariances.values
    within = own[one] * (1 - shares[..., None]) + own[others] * shares[..., None]
    between = (shares * (1 - shares))[..., None] * outer(offsets)
    return Moments(components.means[one] + shares * offsets, Matrices(definite(within + between)))


def _losses(weights: Array, components: Moments, one: int, others: Indices) -> Array:
    """What each of those unions would cost in log-likelihood, for each row, if no components overlapped."""

    def heights(shares: Array, moments: Moments) -> Array:
        result: Array = shares * (np.log(shares) - moments.covariances.log_determinants / 2)
        return result

    apart = heights(weights, components)
    together = heights(weights[one] + weights[others], _unions(weights, components, one, others))
    losses: Array = apart[one] + apart[others] - together
    return losses
