"""The E-step of a chain: quickly in probabilities where that is provably right, and otherwise in logarithms.

Probabilities lose a state whose chance falls below 1e-308. That matters only if no transition leads back to it. So the
quick way raises every transition to LEAST_TRANSITION, and counts how often the paths use one that was raised. If they
never do, its answer is also that for the true transitions.

`log_density` is (B, K, T) for a batch of B chains, with 0 at a step that was not observed.
"""

import math
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import HAS_BLAS, Array, Mask, chunks, exponentiate
from em_core.data.scores import normalize
from em_core.kernels.chain.arithmetic import Arithmetic, Logarithms, Probabilities
from em_core.kernels.chain.lanes import Lanes
from em_core.kernels.chain.sweeps import lane_ends, sweep_backward, sweep_forward
from em_core.models.chain import LOG_ZERO, logarithm

LEAST_TRANSITION = 1e-60
NEVER = 1e-15
"""An expected number of moves or visits that counts as none."""


class Smoothed(NamedTuple):
    posteriors: Array
    """(B, K, T): each state's probability, given the whole sequence."""
    moves: Array
    """(B, K, K): the expected number of moves from the row's state to the column's, by `Lanes.move_weights`."""
    log_predictive: Array
    """(B, T): the log density of each step, given the earlier ones. They add up to the log-likelihood."""


class Messages(NamedTuple):
    """The arithmetic of every step, for one chain: past x present x future is the posterior, but for a factor.

    All are (K, T), with columns that add up to 1.
    """

    past: Array
    """Each state's probability, given the earlier rows."""
    present: Array
    """How well each state explains this row."""
    filtered: Array
    """The forward message: past x present."""
    future: Array
    """The backward message: how well each state explains the later rows."""
    posteriors: Array


def smooth(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> Smoothed:
    """Find what the M-step needs, for a batch."""
    found, is_right = _in_probabilities(lanes, log_density, initial, transitions)
    for chain in np.flatnonzero(~is_right).tolist():
        one = slice(chain, chain + 1)
        redone = _in_logarithms(lanes, log_density[one], initial[one], transitions[one])
        for whole, part in zip(found, redone, strict=True):
            whole[one] = part
    return found


def messages(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> Messages:
    """Find the messages of one chain. Here `log_density` is (K, T)."""
    arithmetic = Logarithms(transitions[None])
    evidence, _ = log_evidence(lanes, log_density[None], initial[None])
    before, filtered, future, _ = _both_sweeps(arithmetic, lanes, evidence)
    before = before[0].copy()
    normalize(before)
    past = transitions.T @ before
    past[:, lanes.firsts] = initial[:, None]
    logs = [lanes.in_order(it[0]) for it in (filtered, future, filtered + future)]
    present = np.maximum(log_density, LOG_ZERO)
    for scores in (present, *logs):
        normalize(scores)
    return Messages(lanes.in_order(past), present, *logs)


def log_evidence(lanes: Lanes, log_density: Array, initial: Array) -> tuple[Array, Array]:
    """Lay out the log densities, less each cell's largest, which is returned too.

    The sweeps begin a sequence with equal chances. So its first step's evidence takes in the `initial` ones.
    """
    evidence = lanes.laid_out(log_density)
    evidence[..., lanes.firsts] += logarithm(initial)[..., None] + math.log(initial.shape[-1])
    np.maximum(evidence, LOG_ZERO, out=evidence)
    largest = evidence.max(axis=1)
    evidence -= largest[:, None]
    return evidence, largest


def _both_sweeps(arithmetic: Arithmetic, lanes: Lanes, evidence: Array) -> tuple[Array, Array, Array, Array]:
    """Find the forward messages before and at each cell, the backward ones and the divisors, in the flattened grid."""
    batch, k, cells = evidence.shape
    grid = evidence.reshape(batch, k, lanes.length, lanes.width)
    entering, leaving = lane_ends(arithmetic, lanes, grid)
    forward, divisors = sweep_forward(arithmetic, lanes, grid, entering)
    forward = forward.reshape(batch, k, -1)
    backward = sweep_backward(arithmetic, lanes, grid, leaving).reshape(evidence.shape)
    return forward[..., :cells], forward[..., lanes.width :], backward, divisors.reshape(batch, cells)


def _in_probabilities(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> tuple[Smoothed, Mask]:
    """Take the quick way, and say for which chains it is right."""
    evidence, largest = log_evidence(lanes, log_density, initial)
    exponentiate(evidence)
    arithmetic = Probabilities(np.maximum(transitions, LEAST_TRANSITION))
    before, filtered, future, divisors = _both_sweeps(arithmetic, lanes, evidence)
    log_predictive = np.log(filtered.sum(axis=1) * divisors / before.sum(axis=1)) + largest

    future /= np.einsum("bkn,bkn->bn", filtered, future)[:, None]
    ahead = np.multiply(evidence, future, out=evidence)
    ahead *= (lanes.move_weights / divisors)[:, None]
    pairs = before @ ahead.swapaxes(1, 2) if HAS_BLAS else np.einsum("bin,bjn->bij", before, ahead)
    future *= filtered
    del before, filtered, evidence, ahead
    posteriors = lanes.in_order(future)

    is_right = np.ones(len(initial), dtype=bool)
    raised = transitions < LEAST_TRANSITION
    if raised.any():
        false_moves = LEAST_TRANSITION * (pairs * raised).sum(axis=(1, 2))
        # A state that is hardly visited may owe all its visits to the raised transitions.
        visits = posteriors.sum(axis=2).min(axis=1)
        is_right = false_moves <= NEVER * lanes.least_weight * np.minimum(visits, 1.0)
    return Smoothed(posteriors, pairs * transitions, lanes.in_order(log_predictive)), is_right


def _in_logarithms(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> Smoothed:
    """Take the safe way, for a batch of one."""
    k = initial.shape[1]
    evidence, largest = log_evidence(lanes, log_density, initial)
    arithmetic = Logarithms(transitions)
    before, filtered, future, divisors = _both_sweeps(arithmetic, lanes, evidence)
    log_predictive = (arithmetic.total(filtered, 1) - arithmetic.total(before, 1))[:, 0] + divisors + largest
    moves = np.zeros(k * k)
    for cells in chunks(evidence.shape[-1], k * k):
        ahead = evidence[0, :, cells] + future[0, :, cells]
        pairs = (before[0, :, None, cells] + arithmetic.backwards[0, :, :, None] + ahead).reshape(k * k, -1)
        normalize(pairs)
        moves += pairs @ lanes.move_weights[cells]
    future += filtered
    normalize(future)
    return Smoothed(lanes.in_order(future), moves.reshape(1, k, k), lanes.in_order(log_predictive))
