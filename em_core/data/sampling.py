"""Seeded randomness.

The standard library's generator gives the same stream on every platform, and spares the page `numpy.random`.
"""

from random import Random

import numpy as np

from em_core.data.arrays import Array, Indices


def stream(seed: int, branch: int = 0) -> Random:
    """A generator for `seed`. Its branches are independent of each other."""
    return Random(seed + (branch << 64))


def uniform(rng: Random, *shape: int) -> Array:
    """Numbers in [0, 1)."""
    size = 1
    for length in shape:
        size *= length
    bits = np.frombuffer(rng.randbytes(8 * size), dtype="<u8")
    result: Array = (bits >> 11) * 2.0**-53
    return result.reshape(shape)


def normal(rng: Random, *shape: int) -> Array:
    """Standard normal numbers, by Box and Muller's transform."""
    radius, turn = uniform(rng, 2, *shape)
    result: Array = np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * turn)
    return result


def gamma(rng: Random, shapes: Array, n: int) -> Array:
    """(n, d): gamma numbers of scale 1, with a shape (d,) for each column."""
    return np.array([[rng.gammavariate(shape, 1.0) for _ in range(n)] for shape in shapes.tolist()]).T


def poisson(rng: Random, rate: float) -> int:
    """Count the arrivals before the time `rate`, skipping many at once (Knuth, volume 2, section 3.4.1)."""
    count = 0
    while True:
        skipped = max(1, int(0.875 * rate))
        time = rng.gammavariate(skipped, 1.0)
        if time >= rate:
            return count + (_binomial(rng, skipped - 1, rate / time) if skipped > 1 else 0)
        count += skipped
        rate -= time


def _binomial(rng: Random, trials: int, chance: float) -> int:
    """Count how many of `trials` uniform numbers lie below `chance`, by drawing the middle one again and again."""
    count = 0
    low = 0.0
    high = 1.0
    while trials:
        rank = (trials + 1) // 2
        middle = low + (high - low) * rng.betavariate(rank, trials + 1 - rank)
        if middle < chance:
            count += rank
            trials -= rank
            low = middle
        else:
            trials = rank - 1
            high = middle
    return count


def pick(rng: Random, weights: Array, count: int) -> Indices:
    """`count` indices, with replacement, each as likely as its entry in `weights`."""
    edges = weights.cumsum()
    picks: Indices = np.minimum(edges.searchsorted(uniform(rng, count) * edges[-1], side="right"), len(weights) - 1)
    return picks


def subset(rng: Random, n: int, count: int) -> Indices:
    """`count` different indices below `n`, in order."""
    return np.array(sorted(rng.sample(range(n), count)), dtype=np.intp)


def sample(rng: Random, n: int, weights: "Array | None", count: int) -> tuple[Indices, Array]:
    """At most `count` different rows of `n`, with the weights under which they stand for all."""
    if weights is None:
        return subset(rng, n, count), np.ones(count)
    draws = np.bincount(pick(rng, weights, count))
    rows = np.flatnonzero(draws)
    return rows, draws[rows].astype(np.float64)
