"""A hidden Markov model of any family, and its recursions as they stand in the textbook.

These take one step at a time, in logarithms. The kernels in `kernels/chain` are held to them.
"""

from bisect import bisect_right
from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.families.moments import LEAST_WEIGHT
from em_core.models.mixture import Mixture

LOG_ZERO = -1e298
"""Stands for the logarithm of 0. It is finite, so that the difference of two impossible things is still a number."""
LEAST_PART = 0.3
"""A leap of the search leaves a probability at least this part of what plain EM gives it."""


@dataclass(eq=False)
class Chain(Mixture):
    """K states, each with a component. `weights` are their shares of the rows, and play no part in the likelihood.

    A probability that is exactly 0 is held there, and is no parameter. Any other stays above 0.
    """

    initial: Array
    """(K,): the chance that a sequence begins in each state."""
    transitions: Array
    """(K, K): the chance of going from the row's state to the column's."""

    def reordered(self, order: list[int]) -> Self:
        return self[order].but(transitions=self.transitions[order][:, order])

    def beyond(self, before: Self, pace: Array) -> Self:
        """Go on in the same direction. A probability that heads for 0 is slowed, so that it does not stop the rest."""
        trial = super().beyond(before, pace)
        initial = as_probabilities(np.maximum(trial.initial, LEAST_PART * self.initial), self.initial)
        transitions = as_probabilities(np.maximum(trial.transitions, LEAST_PART * self.transitions), self.transitions)
        return trial.but(initial=initial, transitions=transitions)

    @property
    def n_free(self) -> int:
        """How many of the chain's probabilities a fit chooses."""
        return int(np.count_nonzero(self.initial) - 1 + np.count_nonzero(self.transitions) - len(self.transitions))


def logarithm(probabilities: Array) -> Array:
    return np.log(probabilities, out=np.full(probabilities.shape, LOG_ZERO), where=probabilities > 0)


def forward(log_density: Array, initial: Array, transitions: Array) -> Array:
    """Find ln p(the rows up to t, and state k at t) for one sequence. `log_density` and the result are (K, T)."""
    log_transitions = logarithm(transitions)
    past = np.empty(log_density.shape)
    past[:, 0] = logarithm(initial) + log_density[:, 0]
    for t in range(1, log_density.shape[1]):
        past[:, t] = np.logaddexp.reduce(past[:, t - 1, None] + log_transitions, axis=0) + log_density[:, t]
    return past


def backward(log_density: Array, transitions: Array) -> Array:
    """Find ln p(the rows after t, given state k at t) for one sequence."""
    log_transitions = logarithm(transitions)
    future = np.zeros(log_density.shape)
    for t in reversed(range(log_density.shape[1] - 1)):
        future[:, t] = np.logaddexp.reduce(log_transitions + log_density[:, t + 1] + future[:, t + 1], axis=1)
    return future


def e_step(log_density: Array, initial: Array, transitions: Array) -> tuple[Array, Array, float]:
    """Find one sequence's posteriors (K, T), its expected moves from state to state (K, K), and its log-likelihood."""
    past = forward(log_density, initial, transitions)
    future = backward(log_density, transitions)
    log_likelihood = np.logaddexp.reduce(past[:, -1])
    pairs = past[:, None, :-1] + logarithm(transitions)[:, :, None] + (log_density + future)[None, :, 1:]
    return np.exp(past + future - log_likelihood), np.exp(pairs - log_likelihood).sum(axis=2), float(log_likelihood)


def viterbi(log_density: Array, initial: Array, transitions: Array) -> Indices:
    """Find the likeliest path (T,) through one sequence."""
    log_transitions = logarithm(transitions)
    best = logarithm(initial) + log_density[:, 0]
    origins = []
    for present in log_density.T[1:]:
        ways = best[:, None] + log_transitions
        origins.append(ways.argmax(axis=0))
        best = ways.max(axis=0) + present
    path = [best.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1], dtype=np.intp)


def as_probabilities(counts: Array, previous: Array) -> Array:
    """Take the chain's M-step: each count as a share of its row. A row with no counts stays as it was."""
    totals = counts.sum(axis=-1, keepdims=True)
    shares = np.divide(counts, totals, out=previous.copy(), where=totals > LEAST_WEIGHT)
    return np.where(previous > 0, np.maximum(shares, LEAST_WEIGHT), 0.0)


def stationary(initial: Array, transitions: Array) -> Array:
    """Find the share of time spent in each state in the long run. Where several would do, it is that from `initial`."""
    # A chain that waits half the time has the same shares, and no cycle. Each squaring doubles the steps taken.
    power = (without_traces(transitions) + np.eye(len(initial))) / 2
    for _ in range(64):
        power = power @ power
        power /= power.sum(axis=1, keepdims=True)
    return np.asarray(initial @ power)


def expected_stays(transitions: Array) -> Array:
    """Find how many steps a visit to each state lasts, on average. It is infinite for a state that is never left."""
    leaving = (without_traces(transitions) * (1 - np.eye(len(transitions)))).sum(axis=1)
    stays: Array = np.divide(1.0, leaving, out=np.full(len(leaving), np.inf), where=leaving > 0)
    return stays


def without_traces(transitions: Array) -> Array:
    """Drop the probabilities that only rounding tells from 0. EM shrinks those of moves never made for ever."""
    return np.where(transitions < 1e-15, 0.0, transitions)


def walk(initial: Array, transitions: Array, firsts: Mask, rng: Random) -> Indices:
    """Draw a state for each step. A new sequence begins wherever `firsts` (T,) is true."""
    sums = np.vstack([transitions, initial]).cumsum(axis=1)
    *edges, first_edges = (sums / sums[:, -1:]).tolist()
    path = []
    state = 0
    for is_first in firsts.tolist():
        state = bisect_right(first_edges if is_first else edges[state], rng.random())
        path.append(state)
    return np.array(path, dtype=np.intp)
