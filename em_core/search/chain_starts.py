"""Fresh starts for a chain. Its states may differ less in where their rows lie than in when they come."""

from collections.abc import Iterator
from random import Random

import numpy as np

from em_core.algorithms.baum_welch import with_stays
from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.scores import harden, normalize
from em_core.kernels import nearest
from em_core.models.mixture import Mixture, log_joint
from em_core.search.fresh import fresh_starts
from em_core.search.sharings import Proposal, Sharing, as_start

SOFTNESS = 0.1
"""The part of each row that a sharing by time gives to all the states, so that none rules out a value."""


def chain_starts(em: EM, rng: Random) -> Iterator[Proposal]:
    """Make endless starts. Each start of a mixture is followed by one that depends on the order."""
    for sharing in fresh_starts(em, rng):
        start = as_start(em, sharing)
        yield start
        kind = rng.random()
        if kind < 0.3:
            yield em.from_sharing(with_stays(start, 1 - 0.5 * 25 ** -rng.random()))
        elif kind < 0.45:
            yield em.from_sharing(with_stays(start, 0.0).but(transitions=_random_transitions(em.settings.k, rng)))
        else:
            shares = _by_neighbourhood(em, start, rng) if kind < 0.85 else _by_stretch(em, rng)
            yield Sharing((1 - SOFTNESS) * shares + SOFTNESS / len(shares))


def _random_transitions(k: int, rng: Random) -> Array:
    """Draw a few likely moves for each state, which finds states that alternate or take turns."""
    draws = sampling.uniform(rng, k, k) ** 4 + 1e-9
    return np.asarray(draws / draws.sum(axis=1, keepdims=True))


def _by_neighbourhood(em: EM, start: Mixture, rng: Random) -> Array:
    """Group the rows by what lies around them in time: the components' mean shares in a window."""
    data = em.data
    k = em.settings.k
    shares = log_joint(em.family, data.observed, start)
    normalize(shares)
    reach = int(max(2, min(50, data.n / (4 * k))) ** rng.random())
    rows = np.arange(data.n)
    low = np.maximum(rows - reach, 0)
    high = np.minimum(rows + reach + 1, data.n)
    sums = np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0)))
    around = (sums[:, high] - sums[:, low]) / (high - low)
    centres = around[:, sampling.pick(rng, data.row_weights, k)]
    for _ in range(3):
        members = -nearest.squared_distances(centres, around).round(9)
        harden(members)
        centres = (around @ members.T + centres) / (members.sum(axis=1) + 1)
    return members


def _by_stretch(em: EM, rng: Random) -> Array:
    """Cut the rows at a few random times, and give the pieces to the states in turn. This finds lasting changes."""
    k = em.settings.k
    cuts = np.sort(sampling.uniform(rng, k * rng.choice((1, 1, 2, 4)) - 1)) * em.data.n
    states = cuts.searchsorted(np.arange(em.data.n)) % k
    return np.asarray(states == np.arange(k)[:, None], dtype=np.float64)
