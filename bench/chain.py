"""Baum-Welch beside hmmlearn's quicker implementation, on one thread, and its memory as the rows grow."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_limits

import em_core
from bench.report import Row, in_turn
from em_core.data.arrays import Array

# Sequences, rows in each, states, iterations, and the target for our time as a share of the peer's.
CASES = (
    (1, 100_000, 3, 10, 0.5),
    (1, 100_000, 10, 10, 0.5),
    (1, 1_000, 3, 100, 1.0),
    (1, 1_000, 10, 100, 1.0),
    (1_000, 20, 3, 5, 1.0),
    (1_000, 20, 10, 5, 1.0),
)
STRUCTURES = ("full", "diag")
"""In one column they are the same model, but hmmlearn takes a quicker way for the second."""


def measure(repeats: int = 5, clock: Callable[[], float] = time.perf_counter) -> Iterator[Row]:
    """Time both from the same start. It fails if they do not reach the same parameters."""

    def milliseconds(job: Callable[[int], Any], iterations: int) -> float:
        """Time one iteration. The difference of two runs leaves out what each does only once."""
        times = []
        for count in (1, 1 + iterations):
            began = clock()
            job(count)
            times.append(clock() - began)
        return 1000 * (times[1] - times[0]) / iterations

    with threadpool_limits(1):
        for count, length, k, iterations, most in CASES:
            rows, start = series(count * length, k)
            ours = partial(_ours, rows, np.arange(len(rows)) // length, start)
            peers = [partial(_theirs, rows, [length] * count, start, structure) for structure in STRUCTURES]
            for theirs in peers:
                np.testing.assert_allclose(ours(3), theirs(3), atol=1e-8)
            our_time, *times = in_turn([partial(milliseconds, job, iterations) for job in (ours, *peers)], repeats)
            size = f"N = {length:,}" if count == 1 else f"{count:,} sequences of {length}"
            for structure, their_time in zip(STRUCTURES, times, strict=True):
                what = f"One iteration of Baum-Welch, {size}, K = {k}"
                yield Row(what, "ms", our_time, f"hmmlearn, {structure}", their_time, most)
        large, small = (_peak_megabytes(n) for n in (1_000_000, 100_000))
        yield Row("Memory of Baum-Welch, N = 1,000,000, K = 3", "MB", large, "N = 100,000", small, 10.5)


def series(n: int, k: int) -> tuple[Array, dict[str, Any]]:
    """Make one column whose level changes about every 20 rows, and a start."""
    rng = np.random.default_rng(0)
    states = rng.integers(k, size=n)[(rng.random(n) < 0.05).cumsum()]
    start = {
        "initial": np.full(k, 1 / k),
        "transitions": 0.8 * np.eye(k) + 0.2 / k,
        "means": 1.5 * np.arange(k)[:, None] + 0.3,
        "covariances": np.full((k, 1, 1), 2.0),
    }
    return (1.5 * states + rng.normal(size=n))[:, None], start


def _ours(rows: Array, ids: Any, start: dict[str, Any], iterations: int) -> Any:
    settings = {"model": "hmm", "sequences": ids, "start": start, "tol": 0, "max_iter": iterations}
    return em_core.fit(rows, len(start["means"]), **settings).transitions


def _theirs(rows: Array, lengths: list[int], start: dict[str, Any], structure: str, iterations: int) -> Any:
    settings = {"implementation": "scaling", "init_params": "", "covars_prior": 0, "tol": -np.inf, "n_iter": iterations}
    model = GaussianHMM(len(start["means"]), structure, **settings)
    model.startprob_ = start["initial"]
    model.transmat_ = start["transitions"]
    model.means_ = start["means"]
    model.covars_ = start["covariances"] if structure == "full" else start["covariances"][:, 0]
    return model.fit(rows, lengths).transmat_


def _peak_megabytes(n: int) -> float:
    rows, start = series(n, 3)
    tracemalloc.start()
    try:
        _ours(rows, None, start, 2)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
