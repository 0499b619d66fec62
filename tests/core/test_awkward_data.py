import numpy as np
import pytest

import em_core

pytestmark = pytest.mark.usefixtures("short_search")


def notes_of(points, k=2, **settings):
    return " ".join(em_core.fit(points, k, start="kmeans", **settings).notes)


def test_clean_data_get_no_notes(points):
    assert em_core.fit(points, 3).notes == []


@pytest.mark.parametrize(
    ("covariance", "scale", "shift"),
    [("full", [1e-9, 1e6], 0), ("diag", [-1e5, 1], 0), ("tied", 1, 1.7e9), ("spherical", 1e-20, 0)],
)
def test_the_default_fit_does_not_depend_on_units_or_origin(blobs, covariance, scale, shift):
    points, _ = blobs(gap=2.5, size=40)
    plain, moved = (em_core.fit(table, 3, covariance=covariance) for table in (points, points * scale + shift))
    assert em_core.adjusted_rand_index(plain.labels, moved.labels) == 1
    volume = len(points) * np.log(np.abs(np.ones(2) * scale)).sum()
    assert moved.log_likelihood + volume == pytest.approx(plain.log_likelihood, abs=1e-3)


def test_a_constant_column_is_named(points):
    table, columns = np.column_stack([points, np.full(len(points), 0.7)]), ["a", "b", "batch"]
    with pytest.raises(em_core.InputError, match='Column "batch" has the same value'):
        em_core.fit(table, 2, columns=columns)
    assert 'Column "batch" has the same value' in notes_of(table, columns=columns, algorithm="kmeans")


@pytest.mark.parametrize("scale", [1e-6, 1, 1e7])
def test_a_collinear_column_is_named_with_those_it_follows(blobs, scale):
    points, _ = blobs(d=3)
    table = np.column_stack([points, points[:, 0] - 2 * points[:, 2]]) * scale
    with pytest.raises(em_core.InputError, match="Column 4 is a linear function of column 1 and column 3"):
        em_core.fit(table, 2)
    assert "collinear" in notes_of(table, covariance="diag")
    assert "almost a linear function" in notes_of((table / scale).round(4))


def test_a_far_outlier_is_named_and_is_not_taken_for_collinearity(points):
    notes = notes_of(np.vstack([points, [3e9, -2e9]]))
    assert "Far from the rest: row 181" in notes
    assert "collinear" not in notes


@pytest.mark.parametrize("far", [5e2, 1e9])
def test_the_default_fit_flags_a_component_on_an_outlier_or_avoids_one(blobs, far):
    points, _ = blobs(k=2)
    result = em_core.fit(np.vstack([points, [far, -far]]), 2)
    assert any("Far from the rest: row 121" in note for note in result.notes)
    alone = np.bincount(result.labels)[result.labels[-1]] == 1
    assert alone == any(120 in fault.rows for fault in result.degenerate)


def test_repeated_rows_are_named(points):
    assert "One row is repeated 9 times: rows 4, 181" in notes_of(np.vstack([points, [points[3]] * 8]))


def test_too_few_rows_for_the_columns_are_named_or_refused(blobs):
    points, _ = blobs(k=2, size=6, d=8)
    assert "12 rows are too few" in notes_of(points)
    assert em_core.fit(points, 2).degenerate
    assert not em_core.fit(points, 2, remedy="prior").degenerate
    with pytest.raises(em_core.InputError, match="8 rows cannot fix a full covariance of 8 columns"):
        em_core.fit(points[:8], 1)


@pytest.mark.parametrize("algorithm", ["em", "kmeans", "kmedoids"])
def test_more_clusters_than_distinct_rows_are_refused(algorithm):
    with pytest.raises(em_core.InputError, match="only 3 distinct rows"):
        em_core.fit([[0, 0], [1, 0], [0, 1]] * 50, 4, algorithm=algorithm)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "empty"),
        (None, "nothing"),
        ([[1, 2], [3]], "differ in length"),
        ([["a", "b"]], "not a real number"),
        ([[1, 2], [3, np.nan]], r"row 2 \(counting from 1\), column 2: nan"),
        (np.ma.masked_equal([[1.0, 2], [3, 4]], 3), "row 2"),
        ([[1j, 2]], "1j is not a real number"),
        ([[1, 2], [1e200, 0]], "Rescale"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (np.broadcast_to(0.0, (20_000_001, 1)), "limit is 20,000,000"),
        ([[1, 2]], "only one row"),
        ([[1, 2]] * 5, "All the rows are the same"),
    ],
)
def test_unusable_points_are_refused_with_the_cause(table, message):
    with pytest.raises(em_core.InputError, match=message):
        em_core.fit(table, 1)


MEANS = [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 0}, "k cannot be 0"),
        ({"k": 2.5}, "whole number"),
        ({"k": True}, "whole number"),
        ({"n_init": 3}, "no setting 'n_init'"),
        ({"covariance": "round"}, "full, diag, tied, spherical, EII, .* or EVV"),
        ({"metric": "manhattan"}, "kmedoids"),
        ({"strength": 0}, "strength of the floor"),
        ({"tol": float("nan")}, "tol cannot be nan"),
        ({"start": "random", "bounds": [[0, 1]]}, "1 pair for 2 columns"),
        ({"start": "random", "bounds": [[1, 0], [0, 1]]}, "low one first"),
        ({"sample_weight": [1, 2]}, "2 numbers for 180 rows"),
        ({"sample_weight": [-1] * 180}, "not a weight"),
        ({"sample_weight": [0] * 180}, "no row with any weight"),
        ({"start": {"means": [[0, 0]]}}, "k is 2"),
        ({"start": {"means": [[0], [1]]}}, "2 columns"),
        ({"start": {"mean": MEANS}}, "unknown key 'mean'"),
        ({"start": {"means": MEANS, "weights": [1, 1]}}, "add up to 1"),
        ({"start": {"means": MEANS, "covariances": [np.eye(2), np.ones((2, 2))]}}, "component 2 is not positive"),
        ({"start": {"medoids": [0, 180]}, "algorithm": "kmedoids"}, "no row 180"),
        ({"start": {"medoids": [3, 3]}, "algorithm": "kmedoids"}, "listed twice"),
        ({"metric": np.ones((180, 180)), "algorithm": "kmedoids"}, "not similarities"),
        ({"metric": lambda a, b: -1.0, "algorithm": "kmedoids"}, "not negative"),
    ],
)
def test_illegal_settings_are_refused_with_the_cause(points, settings, message):
    with pytest.raises(em_core.InputError, match=message):
        em_core.fit(points, **{"k": 2, **settings})


def test_a_setting_without_effect_is_reported(points):
    assert "remedy was ignored" in notes_of(points, algorithm="kmeans", remedy="prior")
