from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.algorithms import kmedoids
from em_core.kernels import membership

HELD = {"fix_weights": True, "fix_covariances": True}


def distances(points, metric):
    if metric == "cosine":
        unit = points / np.linalg.norm(points, axis=1, keepdims=True)
        return np.maximum(1 - unit @ unit.T, 0)
    return np.linalg.norm(points[:, None] - points, ord={"euclidean": 2, "manhattan": 1}[metric], axis=2)


def test_kmeans_is_hard_em_with_equal_weights_and_identity_covariance(blobs, start_on):
    points, _ = blobs(gap=2)
    settings = {"start": start_on(points, [0, 1, 2]), "max_iter": 12, "tol": 0}
    lloyd = em_core.fit(points, 3, algorithm="kmeans", **settings)
    hard = em_core.fit(points, 3, algorithm="hard-em", **HELD, **settings)
    assert lloyd.history[4]["gain"] > 0
    for ours, theirs in zip(lloyd.history, hard.history, strict=True):
        assert_allclose(ours["means"], theirs["means"], atol=1e-12)
        assert theirs["objective"] == pytest.approx(-ours["objective"] / 2 - 180 * np.log(3 * 2 * np.pi))
    assert lloyd.labels.tolist() == hard.labels.tolist()


def test_kmeans_is_the_limit_of_soft_em_as_a_shared_variance_shrinks(blobs, start_on):
    points, _ = blobs(gap=2)
    lloyd = em_core.fit(points, 3, algorithm="kmeans", start={"means": points[:3]}, max_iter=5, tol=0)
    gaps = []
    for variance in (1, 1e-1, 1e-2, 1e-6):
        soft = em_core.fit(points, 3, start=start_on(points, [0, 1, 2], variance), max_iter=5, tol=0, **HELD)
        gaps.append(np.abs(soft.means - lloyd.means).max())
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > 1e-2 and gaps[-1] < 1e-10


def test_an_empty_cluster_moves_to_the_row_that_is_fitted_worst():
    result = em_core.fit([0, 1, 2, 10, 11, 15], 3, algorithm="kmeans", start={"means": [1, 11, 100]})
    assert_allclose(result.means.ravel(), [1, 10.5, 15])
    assert (result.within_ss, result.degenerate) == (pytest.approx(2.5), [])
    assert "moved to the row" in result.notes[-1]


def test_variance_explained_is_between_over_total(points):
    result = em_core.fit(points, 3, algorithm="kmeans")
    offsets = points - points.mean(axis=0)
    between = ((result.means[result.labels] - points.mean(axis=0)) ** 2).sum()
    assert result.variance_explained == pytest.approx(between / (offsets**2).sum())


def test_the_default_kmeans_finds_the_best_of_all_cuts_of_a_line():
    values = np.sort(np.random.default_rng(4).lognormal(size=22))
    best = min(sum(part.var() * len(part) for part in np.split(values, cuts)) for cuts in combinations(range(1, 22), 3))
    assert em_core.fit(values, 4, algorithm="kmeans").within_ss == pytest.approx(best)


def test_standardising_undoes_unequal_units(blobs):
    points, truth = blobs()
    agreement = [
        em_core.adjusted_rand_index(
            em_core.fit(points * [1e3, 1], 3, algorithm="kmeans", standardize=flag).labels, truth
        )
        for flag in (False, True)
    ]
    assert agreement[0] < 0.7 and agreement[1] == 1


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_pam_builds_greedily_and_then_takes_the_best_swap_each_time(metric):
    points = np.random.default_rng(6).normal(size=(40, 3))
    table, built = distances(points, metric), []

    def cost(medoids):
        return table[medoids].min(axis=0).sum()

    for _ in range(4):
        built.append(min(range(40), key=lambda row: cost([*built, row])))
    history = em_core.fit(points, 4, algorithm="kmedoids", metric=metric).history
    assert history[0]["medoids"] == built
    history = em_core.fit(points, 4, algorithm="kmedoids", metric=metric, start={"medoids": [0, 1, 2, 3]}).history
    assert len(history) > 3
    for before, after in zip(history, history[1:], strict=False):  # noqa: RUF007
        now = before["medoids"]
        best = min(cost([*now[:place], row, *now[place + 1 :]]) for place in range(4) for row in range(40))
        assert after["objective"] == pytest.approx(best)


def test_a_function_and_a_matrix_give_the_medoids_of_the_named_metric(blobs):
    points, _ = blobs(size=15)
    metrics = ["manhattan", lambda a, b: np.abs(a - b).sum(), distances(points, "manhattan")]
    named, *others = (em_core.fit(points, 3, algorithm="kmedoids", metric=metric) for metric in metrics)
    for other in others:
        assert (other.medoids, other.labels.tolist()) == (named.medoids, named.labels.tolist())


def test_an_outlier_drags_a_mean_but_not_a_medoid(blobs):
    points = np.vstack([blobs(k=1, gap=0)[0], [600, 0]])
    assert em_core.fit(points, 1, algorithm="kmeans").means[0, 0] > 9
    assert abs(em_core.fit(points, 1, algorithm="kmedoids").means[0, 0]) < 1


def test_a_result_does_not_change_when_the_caller_reuses_the_array(blobs):
    points, truth = blobs()
    result = em_core.fit(points, 3, algorithm="kmedoids")
    points[:] = 0
    assert em_core.adjusted_rand_index(result.labels, truth) == 1


def test_large_data_are_sampled_and_never_get_a_full_matrix(blobs, monkeypatch):
    points, truth = blobs(size=4_000)
    sizes, make = [], kmedoids.Space.matrix
    monkeypatch.setattr(kmedoids.Space, "matrix", lambda space, rows: sizes.append(len(rows)) or make(space, rows))
    result = em_core.fit(points, 3, algorithm="kmedoids")
    assert sizes == [kmedoids.SAMPLE_ROWS]
    assert "sample of 1,500" in result.notes[-1]
    assert result.total_cost == pytest.approx(np.linalg.norm(points - result.means[result.labels], axis=1).sum())
    assert em_core.adjusted_rand_index(result.labels, truth) > 0.99


@pytest.mark.parametrize("fault", ["none", "ties", "outlier", "far start", "empty"])
def test_kmeans_on_many_rows_follows_the_plain_pass(monkeypatch, fault):
    rng = np.random.default_rng(4)
    points = rng.normal(size=(membership.LEAST_ROWS, 3)) + 2 * rng.integers(3, size=(membership.LEAST_ROWS, 1))
    points = points.round() if fault == "ties" else points
    points[-1] *= 1e7 if fault == "outlier" else 1
    means = np.unique(points[:40], axis=0)[::4][:5] * (1e30 if fault == "far start" else 1)
    means[0] += 99 * (fault == "empty")
    settings = {"algorithm": "kmeans", "start": {"means": means}, "max_iter": 25, "tol": 0}
    quick = em_core.fit(points, 5, **settings)
    monkeypatch.setattr(membership, "LEAST_ROWS", 10**9)
    plain = em_core.fit(points, 5, **settings)
    for ours, theirs in zip(quick.history, plain.history, strict=True):
        assert ours["weights"] == theirs["weights"]
        assert_allclose(ours["means"], theirs["means"], rtol=1e-10, atol=1e-10)
        assert ours["objective"] == pytest.approx(theirs["objective"], rel=1e-9)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_row_halfway_between_centres_goes_to_the_first_as_a_new_row_does(offset):
    points = offset + np.indices((7, 7, 7)).reshape(3, -1).T.astype(float)
    start = {"means": offset + np.array([[1.0, 1, 1], [3, 1, 1], [1, 5, 3]])}
    result = em_core.fit(points, 3, algorithm="kmeans", start=start, max_iter=0)
    nearest = ((points[:, None] - start["means"]) ** 2).sum(axis=2).argmin(axis=1)
    assert result.labels.tolist() == result.predict(points).tolist() == nearest.tolist()
    spreads = [np.cov(points[nearest == cluster].T, bias=True) for cluster in range(3)]
    np.testing.assert_allclose(result.covariances, spreads, atol=1e-6)
