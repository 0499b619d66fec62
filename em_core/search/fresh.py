"""Fresh starts for the search. Each is drawn as a sharing of the rows, and none depends on the units or origin."""

from collections.abc import Iterator
from itertools import chain, cycle
from random import Random

import numpy as np

from em_core.algorithms import kmeans
from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.data.arrays import Array, combine
from em_core.data.checks import WIDE
from em_core.data.dataset import Dataset
from em_core.data.scores import harden, normalize
from em_core.families.covariance import factorize
from em_core.kernels import nearest
from em_core.runs import starts
from em_core.search.sharings import Sharing
from em_core.settings.checked import Settings

FIRST_KINDS = ("k-means", "k-means")
KINDS = ("blurred", "far apart", "random", "k-means", "random")
NEAR_SHARES = (0.3, 0.1)
"""How many of the rows a lone component begins with, beside noise."""


def fresh_starts(em: EM, rng: Random) -> Iterator[Sharing]:
    """Endless starts: from k-means, and from rows far apart or at random, under several notions of distance."""
    data = em.data
    settings = em.settings
    k = settings.k
    apart = em.family.rows_for_distances()
    views = _views(data, settings) if apart is None else [data.moved(apart)]
    if k == 1 and settings.noise:
        yield from _beside_noise(views[-1], rng)
    for view, kind in zip(cycle(views), chain(FIRST_KINDS, cycle(KINDS))):
        if kind == "k-means":
            centres = _merged_centres(view, settings, rng)
        elif kind == "far apart":
            centres = _on_known_rows(view, kmeans.plus_plus(view, k, rng, 1))
        else:
            centres = view.x[:, sampling.pick(rng, view.row_weights, k)].T
        scores = -nearest.squared_distances(centres.T, view.x)
        if kind == "blurred":  # This leaves EM free to find clusters that cross, or lie one inside another.
            scores /= max(-float(scores.max(axis=0) @ view.row_weights) / view.total, 1e-200) * 4 ** rng.random()
            normalize(scores)
        else:
            harden(scores)
        yield Sharing(scores)


def _on_known_rows(view: Dataset, centres: Array) -> Array:
    """For each known label in turn, move the nearest of the other centres (K, d) to the mean of its rows."""
    if view.known is None:
        return centres
    free = list(range(len(centres)))
    for label in np.flatnonzero(np.bincount(view.known + 1)[1:]).tolist():
        rows = view.known == label
        mean = np.average(view.x[:, rows], axis=1, weights=view.row_weights[rows])
        centres[free.pop(int(((centres[free] - mean) ** 2).sum(axis=1).argmin()))] = mean
    return centres


def _beside_noise(view: Dataset, rng: Random) -> Iterator[Sharing]:
    """Endless starts for one component, which may leave whole groups to the noise: all rows, then those near a row."""
    everything = np.ones((1, view.n))
    yield Sharing(everything)
    for share in cycle(NEAR_SHARES):
        centre = view.x[:, sampling.pick(rng, view.row_weights, 1)]
        distances = nearest.squared_distances(centre, view.x)[0]
        place = min(max(int(share * view.n), 2 * view.d), view.n - 1)
        is_near = distances <= np.partition(distances, place)[place]
        yield Sharing(everything, (1 - starts.FIRST_NOISE) * is_near)


def _merged_centres(data: Dataset, settings: Settings, rng: Random) -> Array:
    """k-means with spare centres, which are then merged by Ward's rule. Few clusters are left without a centre so."""
    seeds = kmeans.plus_plus(data, min(2 * settings.k, data.n), rng, 2 + int(np.log(settings.k)))
    counts, means, _ = nearest.assign(data, nearest.assign(data, seeds)[1])
    counts = counts + 1e-9 * data.one_row
    while len(means) > settings.k:
        offsets = means[:, None] - means
        costs = np.einsum("abd,abd->ab", offsets, offsets) / (1 / counts[:, None] + 1 / counts)
        np.fill_diagonal(costs, np.inf)
        a, b = divmod(int((costs <= costs.min() * (1 + 1e-9)).argmax()), len(means))
        counts[a] += counts[b]
        means[a] += (means[b] - means[a]) * counts[b] / counts[a]
        counts[b] = counts[-1]
        means[b] = means[-1]
        counts = counts[:-1]
        means = means[:-1]
    return kmeans.lloyd(data, settings, means, min(2 + data.d, 10))


def _views(data: Dataset, settings: Settings) -> list[Dataset]:
    """The rows as they are; with the columns decorrelated; and on a scale that gaps and outliers do not inflate."""
    if settings.structure.round or (settings.structure.diagonal and data.d > WIDE):  # Each view is a copy of the rows.
        return [data]
    views = [data, data.moved(data.x / data.spread[:, None])]
    if not settings.structure.diagonal and data.d > 1:
        whitener = factorize(data.covariance + 1e-9 * np.diag(data.variance)).whiteners
        if np.isfinite(whitener).all():
            views.append(data.moved(combine(whitener, data.x)))
    return views
