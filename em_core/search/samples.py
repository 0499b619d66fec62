"""Samples that stand for large data, so that a search's work does not grow with the rows."""

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.data.inspection import count_distinct
from em_core.kernels import nearest
from em_core.settings.checked import Settings

FIRST_ROWS = 1_500
GROWTH = 12
"""How many times larger the second sample is than the first."""
FAR_SHARE = 0.2
"""The share of a sample's draws that go by distance."""


def tiers(data: Dataset, settings: Settings) -> list[Dataset]:
    """Up to two samples, the smaller first, and then the data."""
    tilted = settings.is_mixture and not settings.structure.diagonal
    first = max(FIRST_ROWS, settings.k * (max(100, 10 * data.d) if tilted else 20))
    sizes = [size for size in (first, first * GROWTH) if 2 * size <= data.n]
    if not sizes:
        return [data]
    far = _remoteness(data, settings)
    samples: list[Dataset] = []
    for size in sizes:
        chances = _importance(data, far, size)
        rng = sampling.stream(settings.seed, 4 + len(samples))
        if data.timeline is None:
            rows, draws = sampling.sample(rng, data.n, chances, size)
            samples.append(data.sampled(rows, draws * data.row_weights[rows] / chances[rows]))
        else:
            samples.append(data.take(*data.timeline.sample(rng, chances, size)))
    return [*(sample for sample in samples if count_distinct(sample.x, 2 * settings.k) == 2 * settings.k), data]


def _remoteness(data: Dataset, settings: Settings) -> Array:
    """Weigh each row by its squared distance from the nearest of a few random rows."""
    landmarks = data.x[:, sampling.pick(sampling.stream(settings.seed, 6), data.row_weights, 8)].T
    return nearest.gaps_to(data.x, landmarks) * data.row_weights


def _importance(data: Dataset, far: Array, size: int) -> Array:
    """Give chances that favour far rows, or a small, far cluster would be left out (Bachem and others, 2018).

    No row is favoured by more than one draw of the `size`. Otherwise a few outliers would take all the draws.
    """
    draws = int(FAR_SHARE * size)
    nearer, farthest = np.split(np.partition(far, -draws), [-draws])
    farthest.sort()
    # If the rows above farthest[i] take one draw each, the others share i + 1 draws. This much is then worth one.
    worth = (nearer.sum() + farthest.cumsum()) / np.arange(1, draws + 1)
    capped = np.minimum(far, worth.min()) if worth.min() > 0 else far
    result: Array = (1 - FAR_SHARE) * data.row_weights / data.total
    return result + FAR_SHARE * capped / max(float(capped.sum()), 1e-300)
