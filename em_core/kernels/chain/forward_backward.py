"""The E-step of a chain: quickly in probabilities where that is provably right, and otherwise in logarithms.

Probabilities lose a state whose chance falls below 1e-308. That matters only if no transition leads back to it. So the
quick way raises every transition to LEAST_TRANSITION, and counts how often the paths use one that was raised. If they
never do, its answer is also that for the true transitions.

A log density is 0 at a step that was not observed. B is the size of a batch of chains.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from em_core import simd
from em_core.data.arrays import Array, Mask, accumulate, chunks, exponentiate
from em_core.data.scores import normalize
from em_core.kernels.chain import simd_sweeps
from em_core.kernels.chain.arithmetic import Arithmetic, Logarithms, Probabilities
from em_core.kernels.chain.lanes import Lanes
from em_core.kernels.chain.scratch import Scratch
from em_core.kernels.chain.sweeps import ends_agree, guessed_ends, lane_ends, sweep_backward, sweep_forward
from em_core.models.chain import LOG_ZERO, logarithm

LEAST_TRANSITION = 1e-60
MEMORY = 96
"""The steps in which a chain usually forgets its state."""
NEVER = 1e-15
"""An expected number of moves or visits that counts as none."""


class Smoothed(NamedTuple):
    posteriors: Array
    """(B, K, T): each state's probability, given the whole sequence."""
    moves: Array
    """(B, K, K): the expected number of moves from the row's state to the column's, with the heaviest sequence as 1."""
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


class Swept(NamedTuple):
    forward: Array
    backward: Array
    divisors: Array
    is_linked_up: bool
    """False if the lanes' ends were guessed wrongly."""


def smooth(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> Smoothed:
    """Find what the M-step needs, from `log_density` (B, K, T)."""
    found = smooth_cells(lanes, lambda chains: lanes.laid_out(log_density[chains]), initial, transitions, Scratch())
    return Smoothed(lanes.in_order(found.posteriors), found.moves, lanes.in_order(found.log_predictive))


def smooth_cells(
    lanes: Lanes, score: Callable[[slice], Array], initial: Array, transitions: Array, scratch: Scratch
) -> Smoothed:
    """Do the same for the cells of the lanes. `score` makes the log densities (B, K, cells) of some of the chains."""
    found, is_right = _in_probabilities(lanes, partial(score, slice(None)), initial, transitions, scratch)
    for chain in np.flatnonzero(~is_right).tolist():
        one = slice(chain, chain + 1)
        redone = _in_logarithms(lanes, score(one), initial[one], transitions[one])
        for whole, part in zip(found, redone, strict=True):
            whole[one] = part
    return found


def messages(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> Messages:
    """Find the messages of one chain, from `log_density` (K, T)."""
    evidence = lanes.laid_out(log_density[None])
    to_log_evidence(lanes, evidence, initial[None])
    forward, future, *_ = _both_sweeps(Logarithms(transitions[None]), lanes, evidence)
    before = lanes.in_order(forward[0, :, : -lanes.width])
    filtered = lanes.in_order(forward[0, :, lanes.width :])
    future = lanes.in_order(future[0])
    posteriors = filtered + future
    present = np.maximum(log_density, LOG_ZERO)
    for scores in (before, present, filtered, future, posteriors):
        normalize(scores)
    past = transitions.T @ before
    past[:, lanes.starts] = initial[:, None]
    return Messages(past, present, filtered, future, posteriors)


def to_evidence(lanes: Lanes, scores: Array, initial: Array) -> Array:
    """Take each cell's largest off the log densities (B, K, cells), in place, and return what was taken.

    The sweeps begin a sequence with equal chances. So its first step's evidence takes in the `initial` ones.
    """
    scores[..., lanes.firsts] += logarithm(initial * initial.shape[-1])[..., None]
    largest: Array = np.maximum.reduce(scores, 1)
    if largest.min() < LOG_ZERO:  # No state can give this row, so it favours none.
        np.maximum(scores, LOG_ZERO, out=scores)
        np.maximum(largest, LOG_ZERO, out=largest)
    scores -= largest[:, None]
    return largest


def to_log_evidence(lanes: Lanes, scores: Array, initial: Array) -> Array:
    """Do the same for a sweep in logarithms, which needs them all finite."""
    largest = to_evidence(lanes, scores, initial)
    np.maximum(scores, LOG_ZERO, out=scores)
    return largest


def _both_sweeps(arithmetic: Arithmetic, lanes: Lanes, evidence: Array, guess: bool = False) -> Swept:
    """Find the forward messages, the backward ones and the divisors, flattened. `evidence` takes in the backward ones.

    The forward messages begin with those that enter the lanes, so a cell's own is `lanes.width` further on.
    """
    if isinstance(arithmetic, Probabilities) and (library := simd.library()):
        return Swept(*simd_sweeps.sweeps(library, arithmetic, lanes, evidence), is_linked_up=True)
    batch, k, _ = evidence.shape
    grid = evidence.reshape(batch, k, lanes.length, lanes.width)
    entering, leaving = guessed_ends(arithmetic, lanes, grid, MEMORY) if guess else lane_ends(arithmetic, lanes, grid)
    forward, divisors = sweep_forward(arithmetic, lanes.breaks, grid, entering)
    backward = sweep_backward(arithmetic, lanes.breaks, grid, leaving)
    linked_up = not guess or ends_agree(arithmetic, lanes, forward, backward, grid)
    return Swept(forward.reshape(batch, k, -1), backward.reshape(batch, k, -1), divisors.reshape(batch, -1), linked_up)


def _in_probabilities(
    lanes: Lanes, score: Callable[[], Array], initial: Array, transitions: Array, scratch: Scratch
) -> tuple[Smoothed, Mask]:
    """Take the quick way, and say for which chains it is right."""
    width = lanes.width
    arithmetic = Probabilities(np.maximum(transitions, LEAST_TRANSITION), scratch)
    is_worth_guessing = lanes.linked and lanes.length >= 2 * MEMORY and initial.shape[1] > 2
    for guess in (is_worth_guessing, False):
        evidence = score()
        largest = to_evidence(lanes, evidence, initial)
        exponentiate(evidence)
        forward, posteriors, divisors, is_linked_up = _both_sweeps(arithmetic, lanes, evidence, guess)
        if is_linked_up:
            break
    sizes = np.add.reduce(forward, 1)
    log_predictive = sizes[:, width:] / sizes[:, :-width]
    log_predictive *= divisors
    np.log(log_predictive, out=log_predictive)
    log_predictive += largest

    posteriors *= forward[..., width:]
    factors = np.add.reduce(posteriors, 1, out=largest)
    np.divide(1.0, factors, out=factors)
    posteriors *= factors[:, None]
    factors *= lanes.move_weights
    factors /= divisors
    evidence *= factors[:, None]
    pairs = accumulate(forward[..., :-width], evidence)

    is_right = np.ones(len(initial), dtype=bool)
    raised = transitions < LEAST_TRANSITION
    if raised.any():
        false_moves = LEAST_TRANSITION * (pairs * raised).sum(axis=(1, 2))
        # A state that is hardly visited may owe all its visits to the raised transitions.
        visits = (posteriors @ lanes.weights).min(axis=1)
        is_right = false_moves <= NEVER * np.minimum(visits, lanes.least_weight)
    return Smoothed(posteriors, pairs * transitions, log_predictive), is_right


def _in_logarithms(lanes: Lanes, evidence: Array, initial: Array, transitions: Array) -> Smoothed:
    """Take the safe way, for a batch of one."""
    k = initial.shape[1]
    width = lanes.width
    largest = to_log_evidence(lanes, evidence, initial)
    arithmetic = Logarithms(transitions)
    forward, posteriors, divisors, _ = _both_sweeps(arithmetic, lanes, evidence)
    sizes = arithmetic.total(forward, 1)[:, 0]
    log_predictive = sizes[:, width:] - sizes[:, :-width] + divisors + largest
    moves = np.zeros(k * k)
    for cells in chunks(evidence.shape[-1], k * k):
        pairs = forward[0, :, None, cells] + arithmetic.backwards[0, :, :, None] + evidence[0, :, cells]
        normalize(flat := pairs.reshape(k * k, -1))
        moves += flat @ lanes.move_weights[cells]
    posteriors += forward[..., width:]
    normalize(posteriors)
    return Smoothed(posteriors, moves.reshape(1, k, k), log_predictive)
