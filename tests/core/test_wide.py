"""Tables of many columns, on which a model without tilt must make no d x d matrix."""

import json
import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.estimators import GaussianMixture

D = 4_000
"""One matrix of this size is 128 MB, and the table is 2 MB."""


@pytest.fixture(scope="module")
def wide():
    rng, groups = np.random.default_rng(0), np.arange(60) % 2
    return rng.normal(size=(60, D)) + rng.normal(size=(2, D))[groups], groups


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "settings",
    [
        {"covariance": "diag"},
        {"covariance": "VEI", "remedy": "prior", "start": "kmeans"},
        {"covariance": "diag", "missing": "keep", "start": "kmeans"},
        {"covariance": "spherical", "family": "student-t", "start": "kmeans", "max_iter": 5},
        {"family": "binomial"},
        {"algorithm": "kmeans", "start": "kmeans++"},
    ],
    ids=str,
)
def test_fitting_saving_and_predicting_make_no_matrix(wide, settings, tmp_path):
    points, groups = wide
    points = 1.0 * (points > 0) if settings.get("family") == "binomial" else points.copy()
    if "missing" in settings:
        points[:2, :5] = np.nan

    def work():
        result = em_core.fit(points, 2, **settings)
        assert em_core.adjusted_rand_index(groups, result.labels) == 1
        assert result.deviations.shape == (2, D)
        assert np.shape(json.loads(json.dumps(result.to_dict()))["covariances"]) == (2, D)
        assert len(result.rank_columns()) == D
        result.save(tmp_path / "model.json")
        assert (em_core.load(tmp_path / "model.json").predict(points) == result.labels).all()
        again = em_core.fit(points, 2, **settings | {"start": result, "max_iter": 0})
        assert again.objective == pytest.approx(result.objective)

    assert peak_of(work) < 8 * D * D / 3
    assert (tmp_path / "model.json").stat().st_size < 200 * D


def test_the_estimator_makes_no_matrix(wide):
    def work():
        model = GaussianMixture(2, covariance_type="diag", random_state=0).fit(wide[0])
        assert em_core.adjusted_rand_index(wide[1], model.predict(wide[0])) == 1

    assert peak_of(work) < 8 * D * D / 3


@pytest.mark.parametrize("settings", [{"covariance": "diag"}, {"algorithm": "kmeans"}], ids=str)
def test_covariances_are_whole_matrices_when_they_are_read(wide, settings):
    points, groups = wide[0][:, :120] + 1e7 * (np.arange(120) == 3) * wide[1][:, None], wide[1]
    result = em_core.fit(points, 2, start={"means": points[:2]}, **settings)
    want = np.array([np.cov(points[groups == it].T, bias=True) for it in (0, 1)])
    assert_allclose(result.covariances, want * np.eye(120) if "covariance" in settings else want, atol=1e-7)
    assert_allclose(result.deviations**2, want.diagonal(0, 1, 2), rtol=1e-7)


def test_groups_that_are_each_blank_in_some_pixels_are_not_merged():
    rng, groups = np.random.default_rng(1), np.arange(600) % 2
    ink = rng.uniform(0.05, 0.5, (2, 60))
    ink[0, :10] = ink[1, 10:20] = 0
    pixels = (rng.random((600, 60)) < ink[groups]) * rng.integers(1, 256, (600, 60))
    with warnings.catch_warnings(action="ignore"):  # That the ridge holds those pixels up.
        labels = GaussianMixture(2, covariance_type="diag", random_state=0).fit_predict(pixels)
    assert em_core.adjusted_rand_index(groups, labels) > 0.98
    assert em_core.adjusted_rand_index(groups, em_core.fit(pixels, 2, covariance="diag").labels) > 0.98
