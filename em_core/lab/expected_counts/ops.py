"""The table of expected successes and failures, which is the whole E-step of a binomial mixture of one column."""

from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.data.arrays import Array
from em_core.lab.call import Call
from em_core.lab.protocol import StateRequest
from em_core.messages import Template, refusal

NO_SUCCESSES = Template("Expected successes and failures are those of a binomial mixture of one column.")


class ExpectedCounts(TypedDict):
    """Each row's responsibilities, and its successes and failures shared out by them, as N rows of K.

    `estimates` are the probabilities that the M-step makes of the totals. One is null if its component has no share.
    """

    responsibilities: list[list[float]]
    successes: list[list[float]]
    failures: list[list[float]]
    total_successes: list[float]
    total_failures: list[float]
    estimates: list[float | None]


def expected_counts(shares: Array, successes: Array, trials: int, weights: "Array | None" = None) -> ExpectedCounts:
    """`shares` is (N, K), and `successes` (N, 1)."""
    counted = shares if weights is None else shares * weights[:, None]
    heads, tails = counted * successes, counted * (trials - successes)
    totals = heads.sum(axis=0).tolist(), tails.sum(axis=0).tolist()
    return {
        "responsibilities": shares.tolist(),
        "successes": heads.tolist(),
        "failures": tails.tolist(),
        "total_successes": totals[0],
        "total_failures": totals[1],
        "estimates": [a / (a + b) if a + b else None for a, b in zip(*totals, strict=True)],
    }


def expected(call: Call[StateRequest]) -> ExpectedCounts:
    algorithm: Clustering[Any] = call.algorithm
    if "trials" not in call.settings.family.option_values() or call.data.d > 1:
        raise refusal(NO_SUCCESSES)
    blocks = [block for _, block in algorithm.responsibilities(call.state(call.args["state"]).fit)]
    shares = np.concatenate(blocks, axis=1)[: call.settings.k].T
    return expected_counts(shares, call.slot.points, call.settings.values()["trials"], call.slot.weights)
