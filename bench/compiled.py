"""Full covariances in 50 columns beside gmmx, on one core. JAX compiles gmmx, which has only single precision."""

import os
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import em_core
from bench.native import clusters, wide_start
from bench.report import Row, in_turn, milliseconds

ITERATIONS = 4


def measure(repeats: int = 3) -> list[Row]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # JAX has no setting that holds it to one thread.
    try:
        return [_compare(repeats)]
    finally:
        os.sched_setaffinity(0, cores)


def _compare(repeats: int) -> Row:
    from gmmx import EMFitter, GaussianMixtureModelJax

    points = clusters(100_000, 50, 10)
    start = wide_start(points, 10)
    model = GaussianMixtureModelJax.from_squeezed(**{name: np.float32(it) for name, it in start.items()})
    single = points.astype(np.float32)

    def ours() -> Any:
        return em_core.fit(points, 10, start=start, remedy="none", max_iter=ITERATIONS, tol=0).means

    def theirs() -> Any:
        return np.asarray(EMFitter(max_iter=ITERATIONS, tol=0, reg_covar=0).fit(single, model).gmm.means_numpy)

    with threadpool_limits(1):
        np.testing.assert_allclose(ours(), theirs(), atol=1e-2)  # This call compiles the peer.
        our_time, their_time = in_turn([partial(milliseconds, ours), partial(milliseconds, theirs)], repeats)
    what = f"Native EM, N = 100,000, K = 10, d = 50, {ITERATIONS} iterations"
    return Row(what, "ms", our_time, "gmmx in single precision, compiled", their_time, 0.7)
