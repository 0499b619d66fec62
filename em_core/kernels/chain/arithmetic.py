"""Three ways to add and multiply the chances of paths. The same sweeps run in each.

Messages are (B, K, ...): a batch of chains, their states, and then lanes.
"""

import math
from typing import Any

import numpy as np

from em_core.data.arrays import HAS_BLAS, Array, exponentiate
from em_core.kernels.chain.scratch import Scratch
from em_core.models.chain import logarithm

Axes = int | tuple[int, ...]


class Arithmetic:
    one: float
    times: np.ufunc
    over: np.ufunc
    interval = 1
    """After how many steps a message has to be rescaled."""

    def __init__(self, matrices: Array, scratch: Scratch | None = None) -> None:
        self.scratch = scratch or Scratch()
        self.backwards = matrices
        """(B, K, K), from row to column."""
        self.forwards = np.ascontiguousarray(matrices.swapaxes(1, 2))

    def total(self, values: Array, axis: Axes) -> Array:
        """Add up alternatives. The axes stay, with a length of 1."""
        raise NotImplementedError

    def carry(self, matrices: Array, messages: Array, out: Array) -> None:
        """Multiply `messages` (B, K, n) by `matrices` from the left."""
        out[...] = self.total(matrices[..., None] + messages[:, None], 2)[:, :, 0]

    def product(self, left: Array, right: Array) -> Array:
        """Multiply each lane's two matrices: (B, i, j, lanes) by (B, j, k, lanes)."""
        return self.total(self.times(left[:, :, :, None], right[:, None]), 2)[:, :, 0]

    def forget(self, messages: Array) -> Array:
        """Carry messages over a break between sequences, where any state may follow any other."""
        return self.total(messages, 1)

    def rescale(self, messages: Array, axis: Axes = 1) -> Array:
        """Keep messages within the range of a float, in place. Returns what they were divided by."""
        size: Array = np.maximum.reduce(messages, axis, keepdims=True)
        self.over(messages, size, out=messages)
        return size


class Probabilities(Arithmetic):
    """The quick way. It loses nothing as long as no transition is near 0, since any state can then soon recover."""

    one = 1.0
    times = np.multiply
    over = np.divide

    def __init__(self, transitions: Array, scratch: Scratch | None = None) -> None:
        super().__init__(transitions, scratch)
        # One step shrinks a message by no more than the least transition.
        self.interval = max(1, int(100 / max(1.0, -math.log10(transitions.min()))))

    def total(self, values: Array, axis: Axes) -> Array:
        sums: Array = np.add.reduce(values, axis, keepdims=True)
        return sums

    def carry(self, matrices: Array, messages: Array, out: Array) -> None:
        if HAS_BLAS:
            np.matmul(matrices, messages, out=out)
        else:
            np.einsum("bij,bjn->bin", matrices, messages, out=out)

    def product(self, left: Array, right: Array) -> Array:
        products: Array = np.einsum("bijn,bjkn->bikn", left, right)
        return products

    def forget(self, messages: Array) -> Array:
        return self.total(messages, 1) / float(messages.shape[1])


class Logarithms(Arithmetic):
    """The safe way, whatever the transitions."""

    one = 0.0
    times = np.add
    over = np.subtract

    def __init__(self, transitions: Array) -> None:
        super().__init__(logarithm(transitions))

    def total(self, values: Array, axis: Axes) -> Array:
        top = values.max(axis, keepdims=True)
        terms = values - top
        exponentiate(terms)
        sums: Any = np.log(terms.sum(axis, keepdims=True)) + top
        return np.asarray(sums)

    def forget(self, messages: Array) -> Array:
        return self.total(messages, 1) - math.log(messages.shape[1])


class BestPath(Logarithms):
    """Only the best of the alternatives counts, which makes the forward sweep Viterbi's."""

    def total(self, values: Array, axis: Axes) -> Array:
        best: Array = np.maximum.reduce(values, axis, keepdims=True)
        return best
