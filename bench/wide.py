"""Diagonal fits of many columns beside scikit-learn's, natively and on one thread."""

import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture as Theirs
from threadpoolctl import threadpool_limits

import em_core
from bench.report import Row, in_turn, milliseconds
from em_core.data.arrays import Array
from em_core.estimators import GaussianMixture as Ours

PEER = "GaussianMixture"


def measure(repeats: int = 3) -> list[Row]:
    rows = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name, table, k in (
            ("8,000 × 600", _bells(8_000, 600), 4),
            ("1,000 × 10,000", _bells(1_000, 10_000), 4),
            ("10,000 × 784 pixels", _pixels(), 2),
        ):
            ours, theirs = (partial(_fit, kind, table, k) for kind in (Ours, Theirs))
            rows.append(Row(f"Diagonal fit of {name}: peak memory", "MB", _peak(ours), PEER, _peak(theirs), 2))
            times = in_turn([partial(milliseconds, ours), partial(milliseconds, partial(theirs, n_init=10))], repeats)
            rows.append(Row(f"Diagonal fit of {name}", "ms", times[0], f"{PEER}(n_init=10)", times[1], 1))
        after, before = in_turn([partial(_iteration, collapsed=it) for it in (True, False)], repeats)
    return [*rows, Row("A diagonal iteration of 8,000 × 600 with a collapse", "ms", after, "without", before, 2)]


def _iteration(*, collapsed: bool) -> float:
    """The milliseconds of one. A component that begins on a single row stays there, held up by the floor."""
    table = _bells(8_000, 600)
    start = {"means": np.vstack([0.1 * table[:3], table[3] * (1 if collapsed else 0.1)])}
    run = em_core.steps(table, 4, start=start, covariance="diag", tol=0)
    *_, entry = islice(run, 4)
    assert bool(entry["degenerate"]) == collapsed
    return milliseconds(lambda: list(islice(run, 10))) / 10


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


def _peak(work: Callable[[], None]) -> float:
    """What it allocates, beside the table that it is given."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
