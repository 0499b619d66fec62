"""Rows of weight 0 change nothing, and rows with no values get no label and no score."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.results.fitted import run_of
from em_core.saved.unlikely import least_likely


def with_gaps(points):
    gappy = points.copy()
    gappy[::7, 0] = gappy[1::7, 1] = np.nan
    return gappy


@pytest.mark.parametrize(
    "settings",
    [
        {"missing": "keep", "remedy": "prior"},
        {"missing": "keep", "noise": True, "start": "random"},
        {"missing": "keep", "standardize": True, "covariance": "spherical", "relative_weights": True},
        {"missing": "drop", "algorithm": "variational"},
        {"missing": "drop", "algorithm": "kmedoids"},
        {"missing": "drop", "family": "lines", "remedy": "prior"},
        {"missing": "drop", "family": "student-t"},
    ],
    ids=str,
)
def test_rows_of_weight_0_change_nothing(points, settings):
    rows, weights = with_gaps(points), 1 + np.arange(len(points)) % 3
    settings = {"start": "kmeans", "max_iter": 10, **settings}
    alone = em_core.fit(rows, 3, sample_weight=weights, **settings)
    among = em_core.fit(np.vstack([rows + 500, rows]), 3, sample_weight=[*(0 * weights), *weights], **settings)
    for name in ("objective", "weights", "means", "covariances", "variance_explained"):
        assert_allclose(getattr(among, name), getattr(alone, name), rtol=1e-12)


def test_a_column_with_values_only_in_rows_of_weight_0_is_refused():
    rows = [[1, np.nan], [2, np.nan], [4, np.nan], [3, 5]]
    with pytest.raises(em_core.InputError, match="Column 2 has values only in rows of weight 0"):
        em_core.fit(rows, 1, missing="keep", sample_weight=[1, 1, 1, 0])


def test_a_row_with_no_values_has_no_label_and_no_score(points, tmp_path):
    rows = np.vstack([[np.nan, np.nan], with_gaps(points)])
    result = em_core.fit(rows, 3, missing="keep", start="kmeans")
    result.save(tmp_path / "model.json")
    for model, given in ((result, None), (result, rows), (em_core.load(tmp_path / "model.json"), rows)):
        assert np.flatnonzero(model.predict(given) == -1).tolist() == [0]
        assert np.flatnonzero(np.isnan(model.score_samples(given))).tolist() == [0]
        assert model.predict_proba(given)[0].tolist() == [0, 0, 0]
    assert "1 row with no value had no effect on the fit, and is labelled -1." in result.notes


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("noise", [False, True])
def test_units_do_not_decide_how_rows_with_gaps_rank(unit, noise):
    result = em_core.fit(np.random.default_rng(0).normal(size=(400, 2)) * unit, 1, missing="keep", noise=noise)
    rows = np.array([[0, np.nan], [0, 0], [3, np.nan], [1.5, 1.5], [np.nan, np.nan]]) * unit
    listed = least_likely(run_of(result).predictor, rows, ["a", "b"], None, result.score_samples(rows), 5)
    # A missing cell is expected to add 1 to the squared distance, which is then 1, 0, 10 and 4.5.
    assert [entry["row"] for entry in listed] == [2, 3, 0, 1]
