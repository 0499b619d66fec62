"""Diagonal fits of many columns beside scikit-learn's, natively and on one thread."""

import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture as Theirs
from threadpoolctl import threadpool_limits

from bench.report import Row, in_turn
from em_core.data.arrays import Array
from em_core.estimators import GaussianMixture as Ours

PEER = "GaussianMixture"


def measure(repeats: int = 3) -> list[Row]:
    rows = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name, table, k in (("1,000 × 10,000", _bells(1_000, 10_000), 4), ("10,000 × 784 pixels", _pixels(), 2)):
            ours, theirs = (partial(_fit, kind, table, k) for kind in (Ours, Theirs))
            rows.append(Row(f"Diagonal fit of {name}: peak memory", "MB", _peak(ours), PEER, _peak(theirs), 2))
            seconds = in_turn([partial(_seconds, ours), partial(_seconds, partial(theirs, n_init=10))], repeats)
            rows.append(Row(f"Diagonal fit of {name}", "s", seconds[0], f"{PEER}(n_init=10)", seconds[1], 1))
    return rows


def _bells(n: int, d: int) -> Array:
    rng = np.random.default_rng(1)
    table: Array = rng.normal(size=(n, d)) + 0.3 * rng.normal(size=(4, d))[rng.integers(4, size=n)]
    return table


def _pixels() -> Array:
    """Two kinds of picture. Most pixels are 0, and each kind has some that are never inked."""
    rng = np.random.default_rng(2)
    ink = rng.random((2, 784)) ** 3 * (rng.random((2, 784)) > 0.3)
    inked = rng.random((10_000, 784)) < ink[rng.integers(2, size=10_000)]
    return np.asarray(inked * rng.integers(1, 256, inked.shape), dtype=np.float64)


def _fit(kind: Any, table: Array, k: int, n_init: int = 1) -> None:
    kind(k, covariance_type="diag", n_init=n_init, random_state=0).fit(table)


def _seconds(work: Callable[[], None]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _peak(work: Callable[[], None]) -> float:
    """What it allocates, beside the table that it is given."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
