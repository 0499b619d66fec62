import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.algorithms.loop import advance
from em_core.runs.beginning import algorithm_for
from em_core.runs.preparation import prepare
from em_core.settings.checked import make_settings

STRUCTURES = ["full", "diag", "tied", "spherical"]
PARAMETERS = ["weights", "means", "covariances"]


@pytest.mark.parametrize("d", [1, 2, 5, 14])
def test_one_component_gets_the_sample_mean_and_covariance(blobs, d):
    points, _ = blobs(d=d)
    result = em_core.fit(points, 1)
    assert_allclose(result.means[0], points.mean(axis=0), atol=1e-12)
    assert_allclose(result.covariances[0], np.cov(points.T, bias=True).reshape(d, d), rtol=1e-10)


def test_the_parameters_of_a_known_mixture_are_recovered():
    rng = np.random.default_rng(1)
    root = np.array([[1.0, 0.8], [0.0, 0.6]])
    points = np.vstack([rng.normal(size=(1400, 2)) @ root, rng.normal([4, 0], 0.7, size=(600, 2))])
    result = em_core.fit(points, 2, start="kmeans")
    order = result.means[:, 0].argsort()
    assert_allclose(result.weights[order], [0.7, 0.3], atol=0.02)
    assert_allclose(result.means[order], [[0, 0], [4, 0]], atol=0.1)
    assert_allclose(result.covariances[order], [root.T @ root, 0.49 * np.eye(2)], atol=0.1)


def test_one_iteration_is_bayes_rule_and_then_weighted_averages(points, start_on, log_joint):
    start = start_on(points, [0, 1, 100], 9.0)
    joint = log_joint(points, **start)
    shares = np.exp(joint - np.logaddexp.reduce(joint))
    result = em_core.fit(points, 3, start=start, max_iter=1, remedy="none")
    assert_allclose(result.weights, shares.mean(axis=1), rtol=1e-11)
    assert_allclose(result.means, [np.average(points, axis=0, weights=row) for row in shares], rtol=1e-10)
    assert_allclose(result.covariances, [np.cov(points.T, aweights=row, bias=True) for row in shares], rtol=1e-10)


@pytest.mark.parametrize("algorithm", ["em", "hard-em"])
@pytest.mark.parametrize("covariance", STRUCTURES)
def test_each_likelihood_is_that_of_the_parameters_beside_it(points, log_joint, covariance, algorithm):
    result = em_core.fit(points, 3, start="points", covariance=covariance, algorithm=algorithm, max_iter=6, tol=0)
    assert len(result.history) == 7
    for entry in result.history:
        joint = log_joint(points, *(entry[name] for name in PARAMETERS))
        assert entry["log_likelihood"] == pytest.approx(np.logaddexp.reduce(joint).sum(), rel=1e-10)
        best = joint.max(axis=0).sum() if algorithm == "hard-em" else entry["log_likelihood"]
        assert entry["objective"] == pytest.approx(best, rel=1e-10)


@pytest.mark.parametrize(("covariance", "count"), [("full", 17), ("diag", 14), ("tied", 11), ("spherical", 11)])
def test_the_criteria_follow_their_definitions(blobs, log_joint, covariance, count):
    points, _ = blobs(gap=2.5)
    result = em_core.fit(points, 3, covariance=covariance, start="kmeans", max_iter=10)
    joint = log_joint(points, result.weights, result.means, result.covariances)
    evidence = np.logaddexp.reduce(joint)
    assert result.n_parameters == count
    assert result.bic == pytest.approx(-2 * evidence.sum() + count * np.log(180))
    assert result.aic == pytest.approx(-2 * evidence.sum() + 2 * count)
    assert result.icl == pytest.approx(result.bic - 2 * (joint.max(axis=0) - evidence).sum())


@pytest.mark.parametrize("remedy", ["none", "floor", "ridge", "prior"])
@pytest.mark.parametrize("algorithm", ["em", "hard-em", "kmeans", "kmedoids"])
def test_a_weight_is_a_number_of_copies(blobs, start_on, algorithm, remedy):
    points, _ = blobs(gap=3)
    counts = np.random.default_rng(2).integers(0, 4, len(points))
    settings = {"algorithm": algorithm, "remedy": remedy, "max_iter": 5, "tol": 0}
    settings["start"] = start_on(points, np.flatnonzero(counts)[[0, 50, 100]])
    weighted = em_core.fit(points, 3, sample_weight=counts, **settings)
    repeated = em_core.fit(np.repeat(points, counts, axis=0), 3, **settings)
    assert (weighted.n, len(weighted.labels)) == (counts.sum(), len(points))
    for name in [*PARAMETERS, "objective", "within_ss", *(["bic", "icl"] if "em" in algorithm else [])]:
        assert_allclose(getattr(weighted, name), getattr(repeated, name), rtol=1e-9, err_msg=name)


def test_a_creeping_run_is_not_called_converged():
    rng = np.random.default_rng(3)
    points = np.concatenate([rng.normal(0, 1, 200), rng.normal(1.8, 1, 120)])
    settings = {"start": {"means": [0.5, 0.7]}, "max_iter": 20_000}
    result = em_core.fit(points, 2, **settings)
    onward = em_core.fit(points, 2, start=result, max_iter=300, tol=0)
    assert (result.status, result.iterations > 50) == ("converged", True)
    assert onward.log_likelihood - result.log_likelihood < 1e-4
    assert "had not converged" in em_core.fit(points, 2, **{**settings, "max_iter": 5}).notes[-1]


def test_a_fall_under_a_ridge_is_not_convergence(points):
    top = em_core.fit(points, 3, start="kmeans", remedy="none")
    result = em_core.fit(points, 3, start=top, remedy="ridge", strength=0.5, max_iter=1, tol=1e-2)
    assert result.log_likelihood < top.log_likelihood - 1
    assert result.status == "max_iter"
    assert any("fell" in note for note in result.notes)


def test_a_result_or_its_json_is_a_start_with_all_its_parameters(points):
    result = em_core.fit(points, 3, start="points", max_iter=2)
    for start in (result, result.to_dict(), result.history[-1]):
        assert em_core.fit(points, 3, start=start, max_iter=0).objective == pytest.approx(result.objective, rel=1e-12)


def test_held_parameters_stay_and_are_not_counted(points, start_on):
    start = {**start_on(points, [0, 60, 120], 2.0), "weights": [0.5, 0.3, 0.2]}
    result = em_core.fit(points, 3, start=start, fix_weights=True, fix_covariances=True)
    assert_allclose(result.weights, start["weights"])
    assert_allclose(result.covariances, start["covariances"], atol=1e-14)
    assert result.n_parameters == 6


def test_random_starts_fall_within_the_bounds_with_the_spread_asked_for(points):
    result = em_core.fit(points, 40, start="random", bounds=[[0, 1], [5, 7]], start_spread=0.3, max_iter=0)
    assert (result.means >= [0, 5]).all() and (result.means <= [1, 7]).all()
    assert (np.ptp(result.means, axis=0) > [0.7, 1.4]).all()
    assert_allclose(result.covariances, [0.09 * np.eye(2)] * 40, atol=1e-15)
    assert_allclose(result.weights, 1 / 40)


@pytest.mark.parametrize("algorithm", ["em", "hard-em", "kmeans", "kmedoids"])
def test_stepping_and_resuming_from_json_give_the_history(blobs, algorithm):
    points, _ = blobs(gap=3)
    raw = {"algorithm": algorithm, "start": "random", "max_iter": 8}
    history = em_core.fit(points, 3, **raw).history
    assert list(em_core.steps(points, 3, **raw)) == history
    settings = make_settings(3, **raw)
    algorithm = algorithm_for(prepare(points, settings), settings)
    state = algorithm.resume(json.loads(json.dumps(history[1])))
    assert advance(algorithm, state).objective == pytest.approx(history[2]["objective"], rel=1e-12)


def test_a_result_predicts_scores_and_samples(points, log_joint):
    result = em_core.fit(points, 3, start="kmeans")
    new = np.array([[0.0, 0.0], [8.0, 1.0], [1e4, -1e4]])
    joint = log_joint(new, result.weights, result.means, result.covariances)
    assert_allclose(result.score_samples(new), np.logaddexp.reduce(joint), rtol=1e-10)
    assert_allclose(result.predict_proba(new), np.exp(joint - np.logaddexp.reduce(joint)).T, atol=1e-10)
    assert result.predict(new).tolist() == joint.argmax(axis=0).tolist()
    assert result.predict(points).tolist() == result.labels.tolist()
    drawn, components = result.sample(30_000, seed=1)
    assert_allclose(np.bincount(components) / 30_000, result.weights, atol=0.01)
    assert_allclose(drawn[components == 1].mean(axis=0), result.means[1], atol=0.05)
    assert_allclose(np.cov(drawn[components == 1].T), result.covariances[1], atol=0.08)


def test_a_result_prints_its_columns_and_numbers_components_from_one(points):
    lines = str(em_core.fit(points, 3, start="kmeans", columns=["width", "height"])).splitlines()
    assert lines[0].startswith("EM, k = 3, full covariance, n = 180: converged")
    assert "width" in lines[2]
    assert [line.split()[:2] for line in lines[3:]] == [["1", "0.333"], ["2", "0.333"], ["3", "0.333"]]


def test_a_printed_table_fits_a_terminal_and_has_one_precision_a_column(blobs):
    points = blobs(d=12)[0] * 10.0 ** np.arange(-8, 16, 2)
    lines = str(em_core.fit(points, 3, algorithm="kmeans", start="kmeans++", standardize=True)).splitlines()
    assert max(len(line) for line in lines if not line.startswith("Note")) <= 100
    assert sum("(sd)" in line for line in lines) > 1 and "variance explained" in lines[1]
    table = str(em_core.fit([9000, 9500, 10000, 19000, 22000, 25000], 2, algorithm="kmeans")).splitlines()[3:]
    assert table == ["1   0.500   9500  (408)", "2   0.500  22000 (2449)"]


def test_large_criteria_are_printed_with_all_their_whole_digits(points):
    result = em_core.fit(points, 1, sample_weight=np.full(180, 1e5))
    assert f"BIC {round(result.bic)}," in str(result)


def test_fitting_leaves_its_inputs_alone(points, start_on):
    weights, start = np.ones(len(points)), start_on(points, [0, 60, 120])
    for array in (points, weights, start["means"], start["weights"]):
        array.flags.writeable = False
    assert em_core.fit(points, 3, start=start, sample_weight=weights).status == "converged"
