import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

import em_core
from em_core.io.scikit import rows_text, write_script
from em_core.results.fitted import run_of

STRUCTURES = ["full", "diag", "tied", "spherical"]
pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.usefixtures("short_search"),
]


def execute(script):
    exec(script, found := {})
    return found


@pytest.mark.parametrize("covariance", STRUCTURES)
def test_a_model_is_scored_as_it_stands_and_can_be_a_start(points, covariance):
    model = GaussianMixture(3, covariance_type=covariance, random_state=0).fit(points)
    found = em_core.diagnose(model, points)
    assert (found.covariance, found.notes) == (covariance, [])
    assert found.log_likelihood == pytest.approx(model.score(points) * 180, rel=1e-10)
    assert em_core.fit(points, 3, start=model).history[0]["objective"] == pytest.approx(found.objective)


def test_a_component_that_only_reg_covar_holds_up_is_found(blobs):
    points = np.vstack([blobs(k=2)[0], [[0, 30]] * 8])
    model = GaussianMixture(3, random_state=0).fit(points)
    assert em_core.diagnose(model, points).degenerate == [(model.predict(points)[-1], "point", tuple(range(120, 128)))]


def test_a_reg_covar_that_swamps_small_data_is_found(points):
    model = GaussianMixture(3, random_state=0).fit(points * 1e-5)
    found = em_core.diagnose(model, points * 1e-5)
    assert len(found.degenerate) == 3
    assert "em_core.fit finds a fit that is not degenerate" in found.notes[-1]


def test_a_model_that_stopped_early_or_in_a_poor_optimum_is_told_so(points):
    early = GaussianMixture(3, init_params="random", random_state=0).fit(points)
    assert "stopped short of its optimum" in " ".join(em_core.diagnose(early, points).notes)
    poor = GaussianMixture(3, means_init=[[8, 1], [8, -1], [-4, 0]], init_params="random", random_state=0, tol=1e-9)
    poor.set_params(precisions_init=[np.eye(2)] * 3, max_iter=2000).fit(points)
    assert "em_core.fit finds" in em_core.diagnose(poor, points).notes[-1]


def test_what_is_not_a_fitted_model_or_a_mixture_is_refused(points):
    with pytest.raises(em_core.InputError, match="not been fitted"):
        em_core.diagnose(GaussianMixture(2), points)
    with pytest.raises(em_core.InputError, match="fitted GaussianMixture"):
        em_core.diagnose("model", points)
    with pytest.raises(em_core.InputError, match="not a Gaussian mixture"):
        em_core.to_scikit(em_core.fit(points, 2, algorithm="kmedoids"))


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("covariance", STRUCTURES)
def test_an_exported_model_gives_the_same_numbers_and_refits_in_place(blobs, covariance, standardize):
    points = blobs(gap=4)[0] * [1, 3]
    result = em_core.fit(points, 3, covariance=covariance, start="kmeans", standardize=standardize)
    model = em_core.to_scikit(result)
    assert_allclose(model.score_samples(points), result.score_samples(), rtol=1e-10)
    assert_allclose(model.predict_proba(points), result.predict_proba(), atol=1e-10)
    assert model.sample(5)[0].shape == (5, 2)
    if model.covariance_type == covariance:
        assert model.bic(points) == pytest.approx(result.bic)
        assert_allclose(model.fit(points).means_, result.means, atol=1e-2)


WEIGHTS = np.arange(180) % 3
SCRIPTS = [
    *(({"covariance": covariance}, None) for covariance in STRUCTURES),
    ({"remedy": "ridge", "strength": 0.2}, None),
    ({"algorithm": "kmeans"}, None),
    ({"algorithm": "kmeans", "standardize": True, "sample_weight": WEIGHTS}, None),
    ({"algorithm": "kmeans", "max_iter": 0}, "no iteration"),
    ({"algorithm": "kmedoids", "sample_weight": WEIGHTS}, "no k-medoids"),
    ({"algorithm": "kmedoids", "metric": "cosine", "standardize": True}, "no k-medoids"),
    ({"algorithm": "kmedoids", "metric": "manhattan"}, "no k-medoids"),
    ({"algorithm": "hard-em"}, "no hard EM"),
    ({"remedy": "prior", "covariance": "tied"}, "no prior"),
    ({"strength": 0.5}, "the floor acted"),
    ({"sample_weight": WEIGHTS}, "no row weights"),
    ({"fix_weights": True}, "cannot hold"),
    ({"covariance": "spherical", "standardize": True}, "standardised"),
    ({"start": "random", "start_spread": 1e-3, "remedy": "none", "bounds": [[-9e9, 9e9]] * 2}, "collapsed"),
]


@pytest.mark.parametrize("shift", [0, 1e9])
@pytest.mark.parametrize(("settings", "excuse"), SCRIPTS)
def test_a_script_gives_the_same_numbers_and_says_whether_it_repeats_the_run(blobs, settings, excuse, shift):
    points = blobs(gap=3)[0] * [1, 2] + shift
    result = em_core.fit(points, 3, **{"start": "points", "max_iter": 15, **settings})
    found = execute(em_core.scikit_script(result))
    assert found["score"] == pytest.approx(result.log_likelihood or result.objective, rel=1e-8)
    assert found["labels"].tolist() == result.labels.tolist()
    assert_allclose(found["means"] + found.get("origin", 0), result.means, rtol=1e-14, atol=1e-8)
    assert excuse in found["__doc__"] if excuse else found["__doc__"].startswith("Repeat")


def test_names_stay_text_in_a_script(points):
    names, source = ['a"""\nraise SystemExit', "größe\\'"], "x'\r\n1/0 #.csv"
    found = execute(em_core.scikit_script(em_core.fit(points, 2, start="kmeans", columns=names), source=source))
    assert (found["columns"], found["source"]) == (names, source)


def test_a_script_can_read_its_rows_from_a_file(blobs, tmp_path):
    result = em_core.fit(blobs(d=1)[0], 3, start="kmeans")
    data, settings, first, last, *_ = run_of(result)
    (path := tmp_path / "it's rows.csv").write_text("".join(rows_text(data, settings)))
    script = write_script(data, settings, first, last, rows_file=str(path))
    assert len(script.splitlines()) < 30
    assert execute(script)["score"] == pytest.approx(result.log_likelihood, rel=1e-10)


def test_a_model_keeps_the_names_of_its_columns(points):
    model = em_core.to_scikit(em_core.fit(points, 3, start="kmeans", columns=["mass", "speed"]))
    assert model.feature_names_in_.tolist() == ["mass", "speed"]
    with pytest.raises(em_core.InputError, match="another order"):
        em_core.fit(points[:, ::-1], 3, start=model, columns=["speed", "mass"])


def test_a_bayesian_model_is_not_judged_as_a_plain_one(points):
    model = BayesianGaussianMixture(n_components=3, random_state=0).fit(points)
    with pytest.raises(em_core.InputError, match="BayesianGaussianMixture"):
        em_core.diagnose(model, points)
    assert em_core.fit(points, 3, start=model).status == "converged"


@pytest.mark.parametrize("algorithm", ["em", "kmeans", "kmedoids"])
def test_a_fit_that_dropped_rows_does_all_that_one_of_the_whole_rows_does(points, algorithm):
    gappy, whole = points.copy(), np.arange(len(points)) % 7 > 0
    gappy[~whole, 1] = np.nan
    result = em_core.fit(gappy, 3, algorithm=algorithm, missing="drop", start="kmeans")
    assert (result.predict(gappy) == result.labels).all() and ((result.labels >= 0) == whole).all()
    assert_allclose(result.predict_proba(gappy).sum(axis=1), whole)
    exec(em_core.scikit_script(result), script := {})
    assert script["score"] == pytest.approx(result.objective) and (script["labels"] == result.labels[whole]).all()
    if algorithm == "em":
        scores = result.score_samples(gappy)
        assert (np.isnan(scores) != whole).all()
        assert_allclose(em_core.to_scikit(result).score_samples(points[whole]), scores[whole])


def timestamps(centres):
    random = np.random.default_rng(0)
    return np.repeat(centres, 40, axis=0) + random.normal(size=(40 * len(centres), 2)), {"means": centres}


FAR = {"all": [[1.7e9, 0], [1.7e9 + 8, 0]], "some": [[0, 0], [0, 8], [0, 16], [1.7e9, 0], [1.7e9 + 8, 0]]}


def fit_far(centres, **settings):
    points, start = timestamps(centres)
    if settings.get("algorithm") != "kmeans":
        start["covariances"], settings["remedy"] = [np.eye(2)] * len(centres), "none"
    result = em_core.fit(points, len(centres), start=start, **settings)
    assert np.bincount(result.labels).tolist() == [40] * len(centres)
    return points, result


@pytest.mark.parametrize("centres", FAR.values(), ids=FAR)
@pytest.mark.parametrize("covariance", ["diag", "spherical"])
def test_an_exported_model_labels_timestamps_as_the_fit_does(covariance, centres):
    points, result = fit_far(centres, covariance=covariance)
    with pytest.warns(UserWarning, match='same covariances as "full"'):
        model = em_core.to_scikit(result)
    assert model.predict(points).tolist() == result.labels.tolist()
    assert_allclose(model.score_samples(points), result.score_samples(), atol=1e-4)


@pytest.mark.parametrize("centres", FAR.values(), ids=FAR)
@pytest.mark.parametrize("settings", [*({"covariance": it} for it in STRUCTURES), {"algorithm": "kmeans"}], ids=str)
def test_a_script_labels_timestamps_as_the_fit_does(settings, centres):
    _, result = fit_far(centres, **settings)
    found = execute(em_core.scikit_script(result))
    assert found["labels"].tolist() == result.labels.tolist()
    assert found["score"] == pytest.approx(result.log_likelihood or result.objective, rel=1e-6)


@pytest.mark.parametrize(("covariance", "held_as"), [("VEV", "full"), ("EEI", "diag"), ("EII", "spherical")])
def test_a_structure_that_scikit_learn_lacks_is_scored_alike_and_says_that_it_is_lost(points, covariance, held_as):
    result = em_core.fit(points, 3, covariance=covariance, start="kmeans")
    with pytest.warns(UserWarning, match=f'no structure {covariance}.*"{held_as}".*bic'):
        model = em_core.to_scikit(result)
    assert model.score_samples(points).sum() == pytest.approx(result.log_likelihood)
    script = em_core.scikit_script(result)
    assert f"not repeated: GaussianMixture has no structure {covariance}" in script
    assert execute(script)["score"] == pytest.approx(result.log_likelihood)
