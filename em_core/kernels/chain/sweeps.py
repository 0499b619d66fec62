"""The forward and the backward recursion, along all lanes at once.

A linked lane needs the messages at its two ends first. So each lane is multiplied up into one K x K matrix, and these
are multiplied in pairs, then in fours, and so on (Blelloch, 1990).

`evidence` is (B, K, length, width): how well each state explains each cell, in the terms of the arithmetic.
"""

import numpy as np

from em_core.data.arrays import Array
from em_core.kernels.chain.arithmetic import Arithmetic
from em_core.kernels.chain.lanes import Lanes


def lane_ends(arithmetic: Arithmetic, lanes: Lanes, evidence: Array) -> tuple[Array, Array]:
    """Find the forward message before each lane, and the backward message at its last step. Both are (B, K, width)."""
    if lanes.linked:
        return _ends_of(arithmetic, _lane_products(arithmetic, lanes, evidence))
    nothing_known = np.full(evidence[:, :, 0].shape, arithmetic.one)
    return nothing_known, nothing_known


def sweep_forward(arithmetic: Arithmetic, lanes: Lanes, evidence: Array, entering: Array) -> tuple[Array, Array]:
    """Find the forward messages (B, K, 1 + length, width), from `entering` on, and what each step was divided by."""
    batch, k, length, width = evidence.shape
    messages = np.empty((batch, k, 1 + length, width))
    divisors = np.full((batch, 1, length, width), arithmetic.one)
    messages[:, :, 0] = entering
    before = entering
    for step, breaks in enumerate(lanes.breaks):
        now = messages[:, :, step + 1]
        arithmetic.carry(arithmetic.forwards, before, now)
        if breaks is not None:
            now[..., breaks] = arithmetic.forget(before[..., breaks])
        arithmetic.times(now, evidence[:, :, step], out=now)
        if (step + 1) % arithmetic.interval == 0:
            divisors[:, :, step] = arithmetic.rescale(now)
        before = now
    return messages, divisors


def sweep_backward(arithmetic: Arithmetic, lanes: Lanes, evidence: Array, leaving: Array) -> Array:
    """Find the backward messages (B, K, length, width). Each has a scale of its own.

    `evidence` is multiplied by them on the way, in place.
    """
    messages = np.empty(evidence.shape)
    messages[:, :, -1] = leaving
    now = leaving
    for step in range(lanes.length - 1, 0, -1):
        ahead = evidence[:, :, step]
        arithmetic.times(ahead, now, out=ahead)
        now = messages[:, :, step - 1]
        arithmetic.carry(arithmetic.backwards, ahead, now)
        if (breaks := lanes.breaks[step]) is not None:
            now[..., breaks] = arithmetic.forget(ahead[..., breaks])
        if (lanes.length - step) % arithmetic.interval == 0:
            arithmetic.rescale(now)
    arithmetic.times(evidence[:, :, 0], now, out=evidence[:, :, 0])
    return messages


def _lane_products(arithmetic: Arithmetic, lanes: Lanes, evidence: Array) -> Array:
    """Multiply up each lane. The result is (B, to, from, width): from the state before it to that at its last step."""
    batch, k, _, width = evidence.shape
    products = np.empty((batch, k, k, width))
    before = np.empty(products.shape)
    for step, breaks in enumerate(lanes.breaks):
        before, products = products, before
        if step:
            arithmetic.carry(arithmetic.forwards, before.reshape(batch, k, -1), products.reshape(batch, k, -1))
        else:
            products[...] = arithmetic.forwards[..., None]
        if breaks is not None:
            products[..., breaks] = arithmetic.forget(before[..., breaks]) if step else arithmetic.one
        arithmetic.times(products, evidence[:, :, step, None], out=products)
        if (step + 1) % arithmetic.interval == 0 or step + 1 == lanes.length:
            arithmetic.rescale(products, (1, 2))
    return products


def _ends_of(arithmetic: Arithmetic, products: Array) -> tuple[Array, Array]:
    """Find the ends of each pair of lanes, and from those the messages between its two halves."""
    if products.shape[-1] == 1:
        nothing_known = np.full(products[:, 0].shape, arithmetic.one)
        return nothing_known, nothing_known
    times = arithmetic.times
    earlier = products[..., 0::2]
    later = products[..., 1::2]
    pairs = arithmetic.total(times(later[:, :, :, None], earlier[:, None]), 2)[:, :, 0]
    arithmetic.rescale(pairs, (1, 2))
    entering, leaving = _ends_of(arithmetic, pairs)

    ends = np.empty((2, *products[:, 0].shape))
    ends[0, ..., 0::2] = entering
    ends[0, ..., 1::2] = arithmetic.total(times(earlier, entering[:, None]), 2)[:, :, 0]
    ends[1, ..., 0::2] = arithmetic.total(times(later, leaving[:, :, None]), 1)[:, 0]
    ends[1, ..., 1::2] = leaving
    arithmetic.rescale(ends, 2)
    return ends[0], ends[1]
