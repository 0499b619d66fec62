import kmedoids
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets, metrics
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import em_core

IRIS, SPECIES = datasets.load_iris(return_X_y=True)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("ridge", [0.0, 0.05])
@pytest.mark.parametrize("d", [1, 2, 6, 30])
@pytest.mark.parametrize("covariance", ["full", "diag", "tied", "spherical"])
def test_em_takes_the_steps_of_scikit_learn(blobs, start_on, covariance, d, ridge):
    points, _ = blobs(gap=3, d=d, size=150)
    start = start_on(points, [0, 150, 300], 16.0)
    shapes = {"full": [np.eye(d)] * 3, "tied": np.eye(d), "diag": np.ones((3, d)), "spherical": np.ones(3)}
    theirs = GaussianMixture(
        3,
        covariance_type=covariance,
        reg_covar=ridge,
        max_iter=8,
        tol=0,
        init_params="random",
        weights_init=start["weights"],
        means_init=start["means"],
        precisions_init=np.array(shapes[covariance]) / 16,
    ).fit(points)
    remedy = {"remedy": "ridge", "strength": ridge} if ridge else {"remedy": "none"}
    ours = em_core.fit(points, 3, covariance=covariance, start=start, max_iter=8, tol=0, **remedy)
    assert_allclose([it["log_likelihood"] / 450 for it in ours.history[:-1]], theirs.lower_bounds_, rtol=1e-9)
    assert_allclose(ours.means, theirs.means_, atol=1e-8)
    assert_allclose(ours.predict_proba(), theirs.predict_proba(points), atol=1e-8)
    assert_allclose([ours.bic, ours.aic], [theirs.bic(points), theirs.aic(points)], rtol=1e-9)


@pytest.mark.parametrize(
    ("covariance", "best"), [("full", -180.1855), ("diag", -306.8605), ("tied", -256.354), ("spherical", -384.3141)]
)
def test_iris_reaches_the_best_likelihood_that_mclust_finds_and_not_a_spurious_one(covariance, best):
    assert em_core.fit(IRIS, 3, covariance=covariance).log_likelihood == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize(("k", "covariance"), [(3, "full"), (4, "diag"), (4, "tied")])
def test_the_default_fit_is_no_worse_than_twenty_starts_of_scikit_learn(k, covariance):
    points = datasets.load_wine().data[:, [0, 1, 6, 9]]
    theirs = GaussianMixture(k, covariance_type=covariance, n_init=20, tol=1e-5, random_state=0).fit(points)
    assert em_core.fit(points, k, covariance=covariance).log_likelihood > theirs.score(points) * len(points) - 1e-3


def test_kmeans_takes_the_steps_of_scikit_learn_and_searches_no_worse():
    points = datasets.load_wine().data[:, :4]
    theirs = KMeans(6, init=points[:6], n_init=1, tol=0).fit(points)
    ours = em_core.fit(points, 6, algorithm="kmeans", start={"means": points[:6]})
    assert ours.labels.tolist() == theirs.labels_.tolist()
    assert ours.within_ss == pytest.approx(theirs.inertia_, rel=1e-10)
    best = KMeans(6, n_init=50, random_state=0).fit(points).inertia_
    assert em_core.fit(points, 6, algorithm="kmeans").within_ss <= best * (1 + 1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_pam_and_the_silhouette_agree_with_other_packages(blobs, metric):
    points, _ = blobs(gap=2, d=3)
    theirs = kmedoids.pam(metrics.pairwise_distances(points, metric=metric), 5, init="build")
    ours = em_core.fit(points, 5, algorithm="kmedoids", metric=metric)
    assert sorted(ours.medoids) == sorted(theirs.medoids.tolist())
    assert ours.total_cost == pytest.approx(theirs.loss)
    width = metrics.silhouette_score(points, ours.labels, metric=metric)
    assert em_core.silhouette(points, ours.labels, metric) == pytest.approx(width)


def test_the_adjusted_rand_index_is_that_of_scikit_learn():
    labels = (IRIS[:, 0] * 2).astype(int)
    assert em_core.adjusted_rand_index(labels, SPECIES) == pytest.approx(metrics.adjusted_rand_score(labels, SPECIES))
