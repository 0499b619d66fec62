"""Input that looks right and would give a wrong answer in silence."""

import datetime
import tracemalloc

import numpy as np
import pytest

import em_core
from em_core.runs import history
from em_core.search import search


class Frame:
    """As much of a data frame as the library looks at."""

    def __init__(self, rows, columns):
        self.rows, self.columns = rows, columns

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.rows)


@pytest.fixture
def fitted(points):
    return em_core.fit(Frame(points, ["mass", "top speed"]), 3, start="kmeans")


@pytest.mark.parametrize("names", [["top speed", "mass"], ["Top_Speed", " Mass"], ["top speed", "weight"]])
def test_columns_in_another_order_are_refused_however_they_are_spelt(points, fitted, names):
    swapped = Frame(points[:, ::-1], names)
    for use in (
        fitted.predict,
        fitted.predict_proba,
        fitted.score_samples,
        lambda it: em_core.fit(it, 3, start=fitted),
    ):
        with pytest.raises(em_core.InputError, match="another order"):
            use(swapped)


@pytest.mark.filterwarnings("error")
def test_columns_in_the_same_order_are_taken_and_other_names_are_pointed_out(points, fitted):
    for names in (["Mass", "top_speed"], [0, 1]):
        assert (fitted.predict(Frame(points, names)) == fitted.labels).all()
    with pytest.warns(UserWarning, match="height"):
        assert (fitted.predict(Frame(points, ["mass", "height"])) == fitted.labels).all()


@pytest.mark.parametrize("cell", ["n/a", datetime.date(2020, 1, 2), object(), 1j, None])
def test_a_cell_that_is_no_number_is_named_by_row_and_column(points, cell):
    rows = np.abs(points).astype(object)
    rows[41, 1] = rows[90, 0] = cell
    with pytest.raises(em_core.InputError, match=r'row 42 \(counting from 1\), column "b"'):
        em_core.fit(Frame(rows, ["a", "b"]), 2)
    with pytest.raises(em_core.InputError, match=r"sample_weight, row 42 "):
        em_core.fit(points, 2, sample_weight=rows[:, 1])


@pytest.mark.parametrize("rounded", [False, True])
def test_survey_weights_are_pointed_out_and_can_be_called_relative(blobs, short_search, rounded):
    points, weights = blobs(k=2, size=100)[0], 1_000 * np.random.default_rng(2).lognormal(0, 1, 200)
    weights = weights.round() if rounded else weights
    counted = em_core.select(points, 4, sample_weight=weights)
    assert counted.best["bic"].k == 4 and sum("relative_weights" in note for note in counted.notes) == 1
    relative = em_core.select(points, 4, sample_weight=weights, relative_weights=True).best["bic"].fit
    assert relative.k == 2 and relative.n == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    rescaled = em_core.fit(points, 2, sample_weight=weights / 1e7, relative_weights=True)
    assert rescaled.bic == pytest.approx(relative.bic)


def test_a_matrix_of_distances_may_be_negative_by_rounding(points):
    units = points / np.linalg.norm(points, axis=1, keepdims=True)
    matrix = 1 - units @ units.T
    matrix[5, 5] = -2e-16
    found = em_core.fit(points, 3, algorithm="kmedoids", metric=matrix)
    assert found.medoids == em_core.fit(points, 3, algorithm="kmedoids", metric="cosine").medoids


def test_a_function_that_is_no_distance_is_refused(points):
    def one_way_street(a, b):
        return np.abs(a - b).sum() + ((a == points[7]).all() and (b == points[50]).all())

    for function, cause in ((one_way_street, "not symmetric"), (lambda a, b: np.exp(-np.abs(a - b).sum()), "not 0")):
        with pytest.raises(em_core.InputError, match=cause):
            em_core.fit(points[:60], 3, algorithm="kmedoids", metric=function)


def test_the_cosine_needs_directions(points):
    cosine, rays = {"algorithm": "kmedoids", "metric": "cosine"}, [[0.1, 0.3], [0.7, 2.1], [3, 9], [1, 0], [5, 0]]
    with pytest.raises(em_core.InputError, match=r"row 2 .*no direction"):
        em_core.fit(points, 3, **cosine).predict([[1, 1], [0, 0]])
    with pytest.raises(em_core.InputError, match="2 distinct directions"):
        em_core.fit(rays, 3, **cosine)
    assert [row.k for row in em_core.select(rays, 4, **cosine).rows] == [1, 2]


@pytest.mark.parametrize("covariance", ["tied", "full"])
def test_the_prior_s_objective_rises_on_nearly_collinear_columns(covariance):
    rng = np.random.default_rng(0)
    a = np.r_[rng.normal(0, 1, 150), rng.normal(4, 1, 150)]
    points = np.c_[a, 2 * a + 1e-5 * rng.normal(size=300)]
    result = em_core.fit(points, 2, remedy="prior", covariance=covariance, start="kmeans++")
    assert result.status == "converged" and min(entry["gain"] for entry in result.history[1:]) > 0


def test_a_max_iter_that_was_given_is_kept_even_if_it_is_the_default(blobs, short_search, monkeypatch):
    monkeypatch.setattr(search, "BUDGET", 1)
    points, slow = blobs(k=1, size=2_000)[0], {"tol": 1e-300}
    assert em_core.fit(points, 3, **slow).iterations == 50
    assert em_core.fit(points, 3, max_iter=1000, **slow).iterations > 50


def test_a_search_says_how_many_starts_it_tried(points):
    assert "best of 7 starts" in str(em_core.fit(points, 3, start="points", restarts=7))
    assert "best of" in str(em_core.fit(points, 3, algorithm="kmeans"))
    assert "best of" not in str(em_core.fit(points, 3, start="points"))


def test_select_refuses_a_k_over_the_limit_before_any_fit():
    seen = []
    with pytest.raises(em_core.InputError, match="k = 300 with 200 columns"):
        em_core.select(np.random.default_rng(0).normal(size=(400, 200)), [1, 300], progress=seen.append)
    assert not seen


@pytest.mark.parametrize("covariance", ["diag", "spherical", "tied"])
def test_a_result_keeps_only_the_entries_that_its_structure_has(covariance):
    points, k, d = np.random.default_rng(0).normal(size=(400, 60)), 8, 60
    tracemalloc.start()
    result = em_core.fit(points, k, covariance=covariance, start="kmeans", tol=0, max_iter=40)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert result.iterations == 40 and held < 0.4 * 40 * k * d * d * 8


@pytest.mark.parametrize(
    "raw", [{"remedy": "reseed"}, {"covariance": "diag"}, {"algorithm": "kmeans"}, {"algorithm": "kmedoids"}], ids=str
)
@pytest.mark.parametrize("iterations", [32, 37])
def test_a_history_that_outgrows_its_memory_is_still_whole(points, monkeypatch, raw, iterations):
    settings = {"start": "random", "start_spread": 0.2, "tol": 0, "max_iter": iterations, **raw}
    monkeypatch.setattr(history, "MOST_BYTES", 5_000)
    result = em_core.fit(points, 5, **settings)
    assert len(result._run.history._kept) <= 5
    assert result.history == list(em_core.steps(points, 5, **settings))
