"""Hidden Markov models, as users fit them."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import em_core
from em_core import InputError

TRUTH = {
    "means": [[0.0], [2.5]],
    "covariances": [[[1.0]], [[1.0]]],
    "initial": [0.5, 0.5],
    "transitions": [[0.95, 0.05], [0.1, 0.9]],
}
X, STATES = em_core.generate(TRUTH, 400, seed=1)


def fit(points=X, k=2, **settings):
    return em_core.fit(points, k, model="hmm", **{"start": TRUTH, **settings})


def score(points, **settings):
    return fit(points, max_iter=0, **settings).log_likelihood


class Logistic(em_core.Family):
    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x, centre, width):
        z = (x - centre) / width
        return (-z - 2 * np.logaddexp(0, -z) - np.log(width)).sum(axis=1)


def test_the_default_fit_of_a_long_series_recovers_the_chain():
    result = fit(em_core.generate(TRUTH, 20_000)[0], start="auto")
    np.testing.assert_allclose(result.transitions, TRUTH["transitions"], atol=0.012)
    np.testing.assert_allclose(result.stationary, [2 / 3, 1 / 3], atol=0.03)
    np.testing.assert_allclose(result.expected_stays, [20, 10], rtol=0.12)
    np.testing.assert_allclose(result.weights, result.predict_proba().mean(axis=0))
    assert result.n_parameters == 7


@pytest.mark.parametrize(
    ("points", "settings"),
    [
        (X, {"family": Logistic()}),
        (X, {"family": "student-t"}),
        (X, {"algorithm": "hard-em"}),
        (np.exp(X), {"family": "gamma"}),
        (np.random.default_rng(0).poisson(2 + 7 * STATES), {"family": "poisson"}),
    ],
)
def test_every_kind_of_family_climbs_to_the_true_path_and_can_be_saved(points, settings, tmp_path):
    result = fit(points, start="kmeans", **settings)
    assert np.diff([entry["objective"] for entry in result.history]).min() > -1e-8
    assert em_core.adjusted_rand_index(STATES, result.labels) > 0.8
    result.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json", family=settings.get("family"))
    assert model.score_samples(points).sum() == pytest.approx(result.log_likelihood)
    assert model.predict(points).tolist() == result.labels.tolist()


def test_a_step_by_features_is_the_step_by_the_familys_own_methods(monkeypatch):
    rows = {"sequences": np.arange(400) // 90, "sample_weight": (1 + np.arange(400) // 90) * (np.arange(400) % 17 > 0)}
    quick = fit(max_iter=3, **rows)
    monkeypatch.setattr("em_core.kernels.chain.linear.MOST_FEATURES", 0)
    plain = fit(max_iter=3, **rows)
    for name in ("log_likelihood", "initial", "transitions", "covariances"):
        np.testing.assert_allclose(getattr(quick, name), getattr(plain, name), rtol=1e-10)


def test_sequences_are_independent_and_a_weight_repeats_one():
    frame = pd.DataFrame({"who": ["a"] * 150 + ["b"] * 250, "x": X[:, 0]})
    assert score(frame, sequences="who") == pytest.approx(score(X[:150]) + score(X[150:]))
    weighted = fit(frame, sequences="who", sample_weight=np.repeat([2, 1], [150, 250]), max_iter=3)
    repeated = fit(np.vstack([X[:150], X]), sequences=np.repeat([0, 1, 2], [150, 150, 250]), max_iter=3)
    np.testing.assert_allclose(weighted.transitions, repeated.transitions)
    assert weighted.score_samples(frame[100:]).sum() == pytest.approx(
        weighted.score_samples(X[100:150]).sum() + weighted.score_samples(X[150:]).sum()
    )


@pytest.mark.parametrize("way", ["keep", "drop", "weight"])
def test_time_passes_in_a_row_that_is_not_observed(way):
    points = np.where(np.arange(400)[:, None] % 2, 99.0 if way == "weight" else np.nan, X)
    settings = {"sample_weight": 1 - np.arange(400) % 2} if way == "weight" else {"missing": way}
    result = fit(points, max_iter=0, **settings)
    two_steps = {**TRUTH, "transitions": np.linalg.matrix_power(TRUTH["transitions"], 2)}
    assert result.log_likelihood == pytest.approx(score(X[::2], start=two_steps))
    assert result.labels.min() == 0
    assert "are not joined" in result.notes[0]


def test_with_all_states_known_the_transitions_are_counted():
    counts = np.bincount(2 * STATES[:-1] + STATES[1:]).reshape(2, 2)
    result = fit(known=STATES, start="auto")
    np.testing.assert_allclose(result.transitions, counts / counts.sum(axis=1, keepdims=True))
    assert result.labels.tolist() == STATES.tolist()


def test_a_left_to_right_chain_keeps_its_zeros_beside_a_far_outlier():
    points = np.concatenate([X[STATES == 1], X[STATES == 0]])
    points[-20] = 60.0
    result = fit(points, start={"initial": [1, 0], "transitions": [[0.9, 0.1], [0, 1]]}, fix_covariances=True)
    assert (result.initial[1], result.transitions[1, 0], result.n_parameters) == (0, 0, 3)
    assert np.diff(result.labels).min() == 0
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["expected_stays"][1] is None


def test_states_that_are_never_left_or_never_visited_are_named():
    assert "State 2 is never left" in fit(X[STATES.argsort(kind="stable")]).notes[0]
    assert "State 2 is never visited" in fit(start={**TRUTH, "means": [[0], [500]]}).notes[0]


def test_a_mixture_and_a_chain_start_from_each_other():
    mixture = em_core.fit(X, 2, start="kmeans")
    assert score(X, start=mixture) == pytest.approx(mixture.log_likelihood)
    assert em_core.fit(X, 2, start=fit()).log_likelihood == pytest.approx(mixture.log_likelihood, abs=1e-3)
    assert 'set model to "hmm"' in em_core.fit(X, 2, start=TRUTH).notes[0]


def test_bic_chooses_the_chain_only_if_the_order_counts():
    for points, model in ((X, "hmm"), (np.random.default_rng(0).permutation(X), "mixture")):
        assert em_core.select(points, [2], model=["mixture", "hmm"], start="kmeans").best["bic"].fit.model == model


def test_the_bound_touches_the_likelihood_and_the_m_step_climbs_it():
    before, after = fit(max_iter=1).history
    assert em_core.lower_bound(X, before, before, model="hmm") == pytest.approx(before["log_likelihood"])
    assert before["log_likelihood"] < em_core.lower_bound(X, before, after, model="hmm") < after["log_likelihood"]


@pytest.mark.parametrize("sequences", [None, np.arange(400) // 16], ids=["paths", "whole sequences"])
def test_the_bootstrap_keeps_the_order(sequences):
    stays = em_core.bootstrap(fit(sequences=sequences, tol=1e-5), 50).intervals["transitions"]
    binomial_error = np.sqrt(0.95 * 0.05 / (STATES == 0).sum())
    assert 0.6 < stays.standard_error[0, 0] / binomial_error < 2
    assert stays.low[0, 0] < stays.estimate[0, 0] < stays.high[0, 0]


def test_a_new_sequence_that_begins_in_an_unseen_state_draws_a_warning():
    result = fit(X[int((STATES == 0).argmax()) :])
    with pytest.warns(UserWarning, match="No fitted sequence began in state 2"):
        result.predict([[3.0], [2.5], [2.8]])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"time": [1, 2, 4, 3]}, 'row 4.*"3" is not later than "4"'),
        ({"time": pd.date_range("2020-01-01", periods=4)[::-1]}, "newest rows come first"),
        ({"time": ["30/01/2020", "31/01/2020", "02/02/2020", "01/02/2020"]}, "row 4"),
        ({"time": ["2020-01-01", "2020-01-02", "soon", "2020-01-04"]}, '"soon" is not a time'),
        ({"sequences": ["a", None, "b", "b"]}, "row 2.*the id is missing"),
        ({"sample_weight": [1, 1, 2, 2]}, "whole sequences"),
        ({"noise": True}, "does not go with the model"),
        ({"algorithm": "kmeans"}, "does not go with the algorithm"),
        ({"start": {**TRUTH, "transitions": [[0.9, 0.3], [0.1, 0.7]]}}, "transposed"),
    ],
)
def test_what_cannot_be_a_chain_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        fit(X[:4], **settings)


def test_time_may_begin_again_in_each_sequence_and_skipped_steps_are_named():
    notes = fit(time=np.r_[:200, :100, 103:203], sequences=np.arange(400) // 200).notes
    assert [note[:33] for note in notes] == ["time skips 3 steps, before row 30"]


def test_a_frame_whose_dates_run_backwards_gets_a_note():
    frame = pd.DataFrame(X, pd.date_range("2020-01-01", periods=400, tz="Europe/Oslo")[::-1])
    assert "The newest come first" in fit(frame).notes[0]


def test_a_mixture_imports_nothing_of_the_chain():
    code = "import em_core, sys; em_core.fit([1., 2, 4, 8], 1); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "em_core.algorithms.em" in modules
    assert [name for name in modules if name.startswith("em_core") and ("chain" in name or "timeline" in name)] == []


def test_a_chain_of_lines_forecasts_from_earlier_responses_also_when_saved(tmp_path):
    rng = np.random.default_rng(0)
    is_high = np.arange(120) // 20 % 2 == 1
    dose = rng.uniform(0, 1, 120)
    table = pd.DataFrame({"dose": dose, "effect": dose + 10 * is_high + rng.normal(0, 0.1, 120)})
    result = em_core.fit(table, 2, model="hmm", family="lines", start="kmeans")
    forecast = result.predict_response(table).mean
    assert ((forecast[1:] > 5) == is_high[:-1]).all()
    result.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json")
    assert model.predict_response(table).mean == pytest.approx(forecast)
    assert model.predict_response(table[["dose"]]).mean == pytest.approx(result.predict_response(table[["dose"]]).mean)
