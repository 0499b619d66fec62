"""Our GaussianMixture takes the place of scikit-learn's."""

import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import mixture
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import em_core
from em_core.estimators import GaussianMixture

ATTRIBUTES = (
    "weights_ means_ covariances_ precisions_ precisions_cholesky_ lower_bound_ lower_bounds_ n_iter_ converged_"
)
PRECISIONS = {"full": [np.eye(2)] * 3, "tied": np.eye(2), "diag": np.ones((3, 2)), "spherical": np.ones(3)}


def test_the_constructor_is_the_same():
    assert GaussianMixture().get_params() == mixture.GaussianMixture().get_params()
    ours, theirs = (inspect.signature(it).parameters.values() for it in (GaussianMixture, mixture.GaussianMixture))
    assert [(it.name, it.kind) for it in ours] == [(it.name, it.kind) for it in theirs]


@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_own_checks(short_search):
    check_estimator(GaussianMixture())
    check_dataframe_column_names_consistency("GaussianMixture", GaussianMixture())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("structure", PRECISIONS)
@pytest.mark.parametrize("more", [{}, {"warm_start": True, "max_iter": 2, "reg_covar": 0.01}])
def test_from_the_same_start_it_gives_the_same_numbers(blobs, structure, more):
    points = blobs(gap=2.5)[0]
    start = {"weights_init": [0.2, 0.3, 0.5], "means_init": points[:3], "precisions_init": PRECISIONS[structure]}
    ours, theirs = (
        it(3, covariance_type=structure, **start, **more) for it in (GaussianMixture, mixture.GaussianMixture)
    )
    for _ in range(8 if more else 1):
        assert (ours.fit_predict(points) == theirs.fit_predict(points)).all()
        for name in ATTRIBUTES.split():
            found, expected = (np.asarray(getattr(it, name), float) for it in (ours, theirs))
            assert found.shape == expected.shape and found == pytest.approx(expected, rel=1e-7, abs=1e-9), name
    for name in ("predict_proba", "score_samples", "score", "bic", "aic"):
        assert getattr(ours, name)(points + 1) == pytest.approx(getattr(theirs, name)(points + 1), rel=1e-6), name
    rows, labels = ours.set_params(random_state=0).sample(5_000)
    assert (np.diff(labels) >= 0).all() and rows.mean(axis=0) == pytest.approx(points.mean(axis=0), abs=0.15)


@pytest.mark.parametrize("init_params", ["kmeans", "k-means++", "random", "random_from_data"])
def test_a_seed_repeats_a_fit_that_reaches_the_optimum(points, short_search, init_params):
    first, again = (GaussianMixture(3, init_params=init_params, n_init=8, random_state=1).fit(points) for _ in range(2))
    assert (first.means_ == again.means_).all() and first.converged_ and first.n_iter_ <= 100
    assert first.score(points) == pytest.approx(mixture.GaussianMixture(3, random_state=0).fit(points).score(points))


@pytest.mark.parametrize("start", [{"weights_init": [0.3, 0.3, 0.4]}, {"means_init": [[8, 0], [-4, 7], [-4, -7]]}])
def test_a_part_of_a_start_is_enough(points, start):
    model = GaussianMixture(3, random_state=np.random.RandomState(0), **start).fit(points)
    assert np.bincount(model.predict(points)).tolist() == [60, 60, 60]


def test_it_works_in_a_grid_search_over_a_pipeline_with_gaps(points, short_search):
    frame = pd.DataFrame(points, columns=["a", "b"])
    frame.iloc[::9, 0] = np.nan
    pipeline = make_pipeline(StandardScaler(), GaussianMixture(random_state=0))
    grid = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 3]}, cv=KFold(2, shuffle=True, random_state=0))
    best = grid.fit(frame).best_estimator_
    assert best[-1].n_components == 3 and not hasattr(clone(best)[-1], "means_")
    assert (pickle.loads(pickle.dumps(best)).predict(frame) == best.predict(frame)).all()
    assert len(pickle.dumps(best[-1])) < points.nbytes


def test_a_collapse_and_an_early_stop_are_told(points):
    spiked = np.vstack([points, [[30, 30]] * 4])
    with pytest.warns(ConvergenceWarning, match="held up by the ridge"):
        model = GaussianMixture(2, means_init=[[0, 0], [30, 30]]).fit(spiked)
    assert model.degenerate_[0].rows == (180, 181, 182, 183) == em_core.diagnose(model, spiked).degenerate[0].rows
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        assert not GaussianMixture(3, means_init=points[:3], max_iter=1).fit(points).converged_


@pytest.mark.parametrize(
    "wrong",
    [
        {"n_components": 0},
        {"init_params": "x"},
        {"means_init": [1]},
        {"precisions_init": -np.eye(2)[None]},
        {"tol": -1},
    ],
)
def test_a_wrong_parameter_is_named(points, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        GaussianMixture(**wrong).fit(points)


def test_it_needs_no_scikit_learn():
    script = """
import pickle, sys
sys.modules["sklearn"] = None
from em_core.estimators import GaussianMixture
model = GaussianMixture(means_init=[[0], [9]]).set_params(n_components=2).fit([[0], [1], [8], [9]])
print(pickle.loads(pickle.dumps(model)).predict([[7], [2]]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=Path(__file__).parents[3])
    assert done.stdout == "[1 0]\n", done.stderr


def test_a_row_with_no_values_has_no_score_and_changes_no_criterion(points):
    model = GaussianMixture(3, random_state=0).fit(points)
    rows = np.vstack([points, [np.nan, np.nan]])
    assert np.isnan(model.score_samples(rows)[-1]) and model.predict(rows)[-1] == -1
    for method in (model.score, model.bic, model.aic):
        assert method(rows) == pytest.approx(method(points))
    with pytest.raises(ValueError, match="nothing to score"):
        model.score(rows[-1:])


def test_diagnose_scores_the_gaps_that_the_estimator_fitted():
    points = np.random.default_rng(0).normal(size=(120, 2)) + np.repeat([[0, 0], [8, 8]], 60, axis=0)
    points[::7, 0] = np.nan
    model = GaussianMixture(2, random_state=0).fit(points)
    found = em_core.diagnose(model, points)
    assert found.log_likelihood == pytest.approx(model.score_samples(points).sum())
    assert not found.degenerate


def test_text_that_only_python_takes_for_a_number_is_refused():
    with pytest.raises(em_core.InputError, match="'1_2' is not a real number"):
        GaussianMixture(1).fit([["1_2"], ["3"], ["5"]])
