"""The forward and the backward recursion, along all lanes at once.

A linked lane needs the messages at its two ends first. So each lane is multiplied up into one K x K matrix, and these
are multiplied in pairs, then in fours, and so on (Blelloch, 1990).

`evidence` is (B, K, length, width): how well each state explains each cell, in the terms of the arithmetic.
"""

import numpy as np

from em_core.data.arrays import Array
from em_core.kernels.chain.arithmetic import Arithmetic
from em_core.kernels.chain.lanes import Breaks, Lanes

ROUNDING = 1e-13


def lane_ends(arithmetic: Arithmetic, lanes: Lanes, evidence: Array) -> tuple[Array, Array]:
    """Find the forward message before each lane, and the backward message at its last step. Both are (B, K, width)."""
    if lanes.linked:
        return _ends_of(arithmetic, _lane_products(arithmetic, lanes, evidence))
    nothing_known = np.full(evidence[:, :, 0].shape, arithmetic.one)
    return nothing_known, nothing_known


def guessed_ends(arithmetic: Arithmetic, lanes: Lanes, evidence: Array, steps: int) -> tuple[Array, Array]:
    """Guess the same from so many `steps` of the lanes on both sides, which takes 1 / K of the work for each step.

    Most chains forget within that time how they began. `ends_agree` tells afterwards whether this one did.
    """
    entering = np.full(evidence[:, :, 0].shape, arithmetic.one)
    leaving = entering.copy()
    last = lanes.breaks[-steps:]
    entering[..., 1:] = sweep_forward(arithmetic, last, evidence[:, :, -steps:], entering)[0][:, :, -1, :-1]
    first = evidence[:, :, :steps].copy()
    sweep_backward(arithmetic, lanes.breaks[:steps], first, leaving)
    leaving[..., :-1] = _before_lanes(arithmetic, lanes, first)[..., 1:]
    arithmetic.rescale(entering)
    arithmetic.rescale(leaving)
    return entering, leaving


def ends_agree(arithmetic: Arithmetic, lanes: Lanes, forward: Array, backward: Array, evidence: Array) -> bool:
    """Tell whether each lane's sweeps began with the messages that its neighbours' ended with, but for rounding."""
    into = forward[:, :, 0, 1:], forward[:, :, -1, :-1]
    out_of = backward[:, :, -1, :-1], _before_lanes(arithmetic, lanes, evidence)[..., 1:]
    for guessed, found in (into, out_of):
        found = found / found.max(axis=1, keepdims=True)
        if not (np.abs(guessed - found) <= ROUNDING * found).all():
            return False
    return True


def _before_lanes(arithmetic: Arithmetic, lanes: Lanes, swept: Array) -> Array:
    """Take the backward sweep one step on, out of each lane. `swept` is the evidence that the sweep has left."""
    ahead = swept[:, :, 0]
    before = np.empty(ahead.shape)
    arithmetic.carry(arithmetic.backwards, ahead, before)
    if (breaks := lanes.breaks[0]) is not None:
        before[..., breaks] = arithmetic.forget(ahead[..., breaks])
    return before


def sweep_forward(arithmetic: Arithmetic, all_breaks: Breaks, evidence: Array, entering: Array) -> tuple[Array, Array]:
    """Find the forward messages (B, K, 1 + length, width), from `entering` on, and what each step was divided by."""
    batch, k, length, width = evidence.shape
    messages = arithmetic.scratch.empty(f"forward {length}", batch, k, 1 + length, width)
    divisors = np.full((batch, 1, length, width), arithmetic.one)
    messages[:, :, 0] = entering
    before = entering
    for step, breaks in enumerate(all_breaks):
        now = messages[:, :, step + 1]
        arithmetic.carry(arithmetic.forwards, before, now)
        if breaks is not None:
            now[..., breaks] = arithmetic.forget(before[..., breaks])
        arithmetic.times(now, evidence[:, :, step], out=now)
        if (step + 1) % arithmetic.interval == 0:
            divisors[:, :, step] = arithmetic.rescale(now)
        before = now
    return messages, divisors


def sweep_backward(arithmetic: Arithmetic, all_breaks: Breaks, evidence: Array, leaving: Array) -> Array:
    """Find the backward messages (B, K, length, width). Each has a scale of its own.

    `evidence` is multiplied by them on the way, in place.
    """
    messages = arithmetic.scratch.empty(f"backward {len(all_breaks)}", *evidence.shape)
    messages[:, :, -1] = leaving
    now = leaving
    for step in range(len(all_breaks) - 1, 0, -1):
        ahead = evidence[:, :, step]
        arithmetic.times(ahead, now, out=ahead)
        now = messages[:, :, step - 1]
        arithmetic.carry(arithmetic.backwards, ahead, now)
        if (breaks := all_breaks[step]) is not None:
            now[..., breaks] = arithmetic.forget(ahead[..., breaks])
        if (len(all_breaks) - step) % arithmetic.interval == 0:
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
    earlier = products[..., 0::2]
    later = products[..., 1::2]
    pairs = arithmetic.product(later, earlier)
    arithmetic.rescale(pairs, (1, 2))
    entering, leaving = _ends_of(arithmetic, pairs)

    ends = np.empty((2, *products[:, 0].shape))
    ends[0, ..., 0::2] = entering
    ends[0, ..., 1::2] = arithmetic.product(earlier, entering[:, :, None])[:, :, 0]
    ends[1, ..., 0::2] = arithmetic.product(leaving[:, None], later)[:, 0]
    ends[1, ..., 1::2] = leaving
    arithmetic.rescale(ends, 2)
    return ends[0], ends[1]
