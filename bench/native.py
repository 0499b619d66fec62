"""The library beside scikit-learn and the `kmedoids` package, on one thread."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import kmedoids
import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import em_core
from bench.report import Row, in_turn, milliseconds
from em_core.data.arrays import Array

Job = Callable[[], float]
"""Does the work, and returns the objective that it reached."""


def measure(repeats: int = 5) -> list[Row]:
    """Time each job and its peer in turn. It fails if the two do not reach the same numbers."""
    rows = []
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for name, peer, ours, theirs, target in _comparisons():
            np.testing.assert_allclose(ours(), theirs(), rtol=1e-7, err_msg=name)
            our_time, their_time = in_turn([partial(milliseconds, ours), partial(milliseconds, theirs)], repeats)
            rows.append(Row(f"Native {name}", "ms", our_time, peer, their_time, target))
    return rows


def clusters(n: int, d: int, k: int) -> Array:
    """Round clusters that overlap, so that no run ends early."""
    rng = np.random.default_rng(0)
    points: Array = rng.normal(size=(n, d)) + 4 / np.sqrt(d) * rng.normal(size=(k, d))[rng.integers(k, size=n)]
    return points


def scikit_mixture(start: dict[str, Any], **settings: Any) -> Any:
    """A GaussianMixture that begins exactly at `start`, and spends nothing on a start of its own."""
    return GaussianMixture(
        len(start["means"]),
        reg_covar=0,
        init_params="random_from_data",
        weights_init=start["weights"],
        means_init=start["means"],
        precisions_init=np.linalg.inv(start["covariances"]),
        **settings,
    )


def wide_start(points: Array, k: int) -> dict[str, Any]:
    return {"weights": np.full(k, 1 / k), "means": points[:k], "covariances": np.array([9 * np.eye(len(points.T))] * k)}


def _comparisons() -> Iterator[tuple[str, str, Job, Job, float | None]]:
    # Whole calls are timed, with all their checking and scoring. Both sides do the same number of iterations.
    for d, iterations, target in ((2, 20, 0.5), (10, 10, 1.0), (50, 4, 1.0)):
        points = clusters(100_000, d, 10)
        start = wide_start(points, 10)
        ours, theirs = partial(_our_em, points, start, iterations), partial(_their_em, points, start, iterations)
        yield f"EM, N = 100,000, K = 10, d = {d}, {iterations} iterations", "scikit-learn", ours, theirs, target
    for d in (2, 10):
        points = clusters(100_000, d, 10)
        ours, theirs = partial(_our_kmeans, points), partial(_their_kmeans, points)
        yield f"k-means, N = 100,000, K = 10, d = {d}, 20 iterations", "scikit-learn", ours, theirs, 1.0
    points = clusters(2_000, 2, 5)
    yield (
        "k-medoids, N = 2,000, K = 5",
        "kmedoids.pam",
        partial(_our_pam, points),
        partial(_their_pam, points, "pam"),
        3.0,
    )
    yield (
        "k-medoids, the same",
        "kmedoids.fastpam1",
        partial(_our_pam, points),
        partial(_their_pam, points, "fastpam1"),
        None,
    )


def _our_em(points: Array, start: dict[str, Any], iterations: int) -> float:
    result = em_core.fit(points, 10, start=start, remedy="none", max_iter=iterations, tol=0)
    return float(result.history[-2]["log_likelihood"])


def _their_em(points: Array, start: dict[str, Any], iterations: int) -> float:
    return float(scikit_mixture(start, max_iter=iterations, tol=0).fit(points).lower_bound_ * len(points))


def _our_kmeans(points: Array) -> float:
    result = em_core.fit(points, 10, algorithm="kmeans", start={"means": points[:10]}, max_iter=20, tol=0)
    assert result.within_ss is not None
    return result.within_ss


def _their_kmeans(points: Array) -> float:
    return float(KMeans(10, init=points[:10], n_init=1, max_iter=20, tol=0).fit(points).inertia_)


def _our_pam(points: Array) -> float:
    return em_core.fit(points, 5, algorithm="kmedoids").objective


def _their_pam(points: Array, method: str) -> float:
    return float(getattr(kmedoids, method)(pairwise_distances(points), 5, init="build").loss)
