"""The two sweeps in probabilities, by simd.c. On a short series, NumPy's calls take far longer than the arithmetic."""

import ctypes

import numpy as np

from em_core.data.arrays import Array
from em_core.kernels.chain.arithmetic import Probabilities
from em_core.kernels.chain.lanes import Lanes
from em_core.simd.job import address


def sweeps(
    library: ctypes.CDLL, arithmetic: Probabilities, lanes: Lanes, evidence: Array
) -> tuple[Array, Array, Array]:
    """Find the forward messages, the backward ones and the divisors. `evidence` (B, K, cells) takes in the second."""
    batch, k, cells = evidence.shape
    forward = arithmetic.scratch.empty("forward", batch, k, lanes.width + cells)
    backward = arithmetic.scratch.empty("backward", batch, k, cells)
    divisors = np.empty((batch, cells))
    work = np.empty(2 * k)
    layout = np.array([k, lanes.length, lanes.width, lanes.linked, address(lanes.begins), address(work)], np.uintp)
    transitions = np.ascontiguousarray(arithmetic.backwards)
    swept = np.ascontiguousarray(evidence)
    library.sweeps(address(layout), batch, *map(address, (transitions, swept, forward, backward, divisors)))
    if swept is not evidence:
        evidence[...] = swept
    return forward, backward, divisors
