"""Baum-Welch's own steps, for a chain of K states and any family. The library scores the rows and refits each state.

One sequence of T steps. density[t, j] is how well state j explains
step t. Each row is scaled so that its largest is 1, which cancels.
density, resp (T, K)   initial, begins (K,)
transitions, moves (K, K), from the row's state to the column's
"""

import numpy as np

Array = np.ndarray


def forward(density: Array, initial: Array, transitions: Array) -> Array:
    """Each state's probability, given the steps so far."""
    alpha = np.empty(density.shape)
    past = initial
    for t in range(len(density)):
        alpha[t] = past * density[t]
        alpha[t] /= alpha[t].sum()  # Or a long product would underflow.
        past = alpha[t] @ transitions
    return alpha


def backward(density: Array, transitions: Array) -> Array:
    """How well each state explains the later steps."""
    beta = np.ones(density.shape)
    for t in reversed(range(len(density) - 1)):
        beta[t] = transitions @ (density[t + 1] * beta[t + 1])
        beta[t] /= beta[t].sum()
    return beta


def e_step(density: Array, initial: Array, transitions: Array) -> tuple[Array, Array]:
    """Find the posteriors, and the expected number of each move."""
    alpha = forward(density, initial, transitions)
    beta = backward(density, transitions)
    resp = alpha * beta
    resp /= resp.sum(axis=1, keepdims=True)
    moves = np.zeros(transitions.shape)
    for t in range(len(density) - 1):
        pair = alpha[t, :, None] * transitions * (density[t + 1] * beta[t + 1])
        moves += pair / pair.sum()
    return resp, moves


def m_step(begins: Array, moves: Array) -> tuple[Array, Array]:
    """Turn the counts, added over all sequences, into probabilities."""
    initial = begins / begins.sum()
    transitions = moves / moves.sum(axis=1, keepdims=True)
    return initial, transitions
