"""An iteration of each model beside one of the plain Gaussian mixture, natively and on one thread."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import em_core
from bench.native import clusters
from bench.report import Row, in_turn, milliseconds
from em_core.data.arrays import Array

ITERATIONS = 30


def measure(repeats: int = 7) -> list[Row]:
    points, rows = clusters(100_000, 2, 3), []
    with threadpool_limits(1):
        for name, table, settings, target in _models(points):
            ours, plain = in_turn(
                [partial(_milliseconds, table, settings), partial(_milliseconds, points, {})], repeats
            )
            rows.append(Row(f"Native iteration, N = 100,000, K = 3: {name}", "ms", ours, "Gaussian", plain, target))
        rows.append(_scattered_gaps(repeats))
    return rows


def _scattered_gaps(repeats: int) -> Row:
    """Whole calls of `fit`, where nearly every row has a pattern of gaps of its own."""
    whole = clusters(5_000, 20, 3)
    with_gaps = np.where(np.random.default_rng(1).random(whole.shape) < 0.2, np.nan, whole)
    fit = partial(em_core.fit, k=3, start={"means": whole[:3]}, missing="keep", tol=0, max_iter=5)
    ours, plain = in_turn([partial(milliseconds, partial(fit, table)) for table in (with_gaps, whole)], repeats)
    return Row("Five iterations of 5,000 × 20, 20% of cells missing", "ms", ours, "complete data", plain, 10)


def _models(points: Array) -> Iterator[tuple[str, Array, dict[str, Any], float]]:
    counts = np.clip(np.round(10 + 2 * points), 0, 20)
    gaps = np.where(np.random.default_rng(1).random(points.shape) < 0.1, np.nan, points)
    yield "Student-t, fixed dof", points, {"family": "student-t", "dof": 4}, 3
    yield "Student-t, estimated dof", points, {"family": "student-t"}, 3
    yield "noise", points, {"noise": True}, 3
    yield "lines", points, {"family": "lines"}, 3
    yield "binomial", counts, {"family": "binomial", "trials": 20}, 3
    yield "Poisson", counts, {"family": "poisson"}, 3
    yield "variational", points, {"algorithm": "variational"}, 3
    yield "10% of cells missing", gaps, {"missing": "keep"}, 5


def _milliseconds(points: Array, settings: dict[str, Any]) -> float:
    """Of one iteration, without preparing the data and the start."""
    run = em_core.steps(points, 3, start="points", tol=0, max_iter=ITERATIONS + 1, **settings)
    next(run)
    began = time.perf_counter()
    for _ in range(ITERATIONS):
        next(run)
    return 1000 * (time.perf_counter() - began) / ITERATIONS
