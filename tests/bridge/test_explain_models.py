"""Explain, Restarts and Choose k for the models beyond the Gaussian mixture. The numbers are held to SciPy."""

import re
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma

from em_core.settings.checked import make_settings
from tests.bridge.study_line import Line
from tests.bridge.test_explain import BY_THE_STRAY, STRAY, Run, text_of

RNG = np.random.default_rng(0)
X = RNG.random(60)
CROSS = np.r_[np.c_[X, np.where(np.arange(60) % 2, X, 1 - X) + RNG.normal(0, 0.03, 60)], [[0.2, 2], [0.7, 2.3]]]
BY_THE_PAIR = {
    "weights": [0.4, 0.4, 0.2],
    "intercepts": [0, 1, 1.8],
    "slopes": [[1], [-1], [0.5]],
    "variances": [0.02] * 3,
}
COUNTS = np.r_[RNG.binomial(12, 0.2, (30, 2)), RNG.binomial(12, 0.7, (30, 2))].astype(float)
GAPS = np.where((np.arange(61) % 7 == 0)[:, None] & [True, False], np.nan, STRAY)
MODELS = {
    "student-t": (STRAY, {"family": "student-t"}),
    "lines": (CROSS, {"family": "lines"}),
    "binomial": (COUNTS, {"family": "binomial", "trials": 12}),
    "poisson": (COUNTS, {"family": "poisson"}),
    "noise": (STRAY, {"noise": True}),
    "hard, with noise": (CROSS, {"family": "lines", "noise": True, "algorithm": "hard-em"}),
    "counts with noise": (COUNTS, {"family": "poisson", "noise": True}),
    "kept gaps": (GAPS, {"missing": "keep"}),
    "dropped gaps": (GAPS, {"missing": "drop"}),
    "variational": (STRAY, {"algorithm": "variational"}),
}


def run_of(name, start=None, **settings):
    points, model = MODELS[name]
    return Run(points, start, **{"k": 2, "max_iter": 60, **model, **settings})


def labels_of(story):
    return [cure["label"] for cure in story["cures"]]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_has_an_account_and_every_cure_on_offer_has_its_effect(name):
    for k, seed in ((1, 0), (2, 1), (6, 2)):
        run = run_of(name, k=k, seed=seed, start_spread=0.05)
        for i, half in product((0, 1, -1), (None, "E", "M")):
            story = run.story(i, half=half)
            assert all(line.endswith(".") for line in story["lines"]), story
            assert not re.search(r"\b(nan|inf|None)\b", story["text"]), story
            assert f"#{k + 1}" not in story["text"]
            if "means" not in run.start:
                assert not re.search("mean|covariance", story["text"], re.IGNORECASE), story
        for cure in story["cures"]:
            settings = make_settings(**{"k": k, **MODELS[name][1], **cure["settings"]})
            assert all(getattr(settings, key) == value for key, value in cure["settings"].items())
            assert run_of(name, cure.get("start", run.start), **{"k": k, **cure["settings"]}).verdict()


DENSITIES = {
    "student-t": lambda s, j, x: stats.multivariate_t(s["means"][j], s["covariances"][j], s["dof"][j]).pdf(x),
    "lines": lambda s, j, x: stats.norm(s["intercepts"][j] + s["slopes"][j][0] * x[0], s["variances"][j] ** 0.5).pdf(
        x[1]
    ),
    "binomial": lambda s, j, x: stats.binom(12, s["probabilities"][j]).pmf(x).prod(),
    "poisson": lambda s, j, x: stats.poisson(s["rates"][j]).pmf(x).prod(),
    "kept gaps": lambda s, j, x: stats.norm(s["means"][j][1], s["covariances"][j][1][1] ** 0.5).pdf(x[1]),
}


@pytest.mark.parametrize("name", DENSITIES)
def test_bayes_rule_has_the_models_own_density(name):
    run = run_of(name)
    state, working = run.states[1], run.point(1, 7)
    expected = [[weight, DENSITIES[name](state, j, run.points[7])] for j, weight in enumerate(state["weights"])]
    assert np.exp(working["cells"])[:, :2] == pytest.approx(np.array(expected))
    assert ("density" in text_of(working["remark"])) <= (name not in ("binomial", "poisson"))


def test_noise_has_a_row_of_its_own_in_bayes_rule_and_its_points_are_counted():
    run = run_of("noise", {"means": BY_THE_STRAY["means"][:2]}, start_spread=0.05, noise_box="all")
    working = run.point(-1, 60)
    assert np.exp(working["cells"][2][:2]) == pytest.approx(
        [run.states[-1]["noise_weight"], 1 / np.ptp(STRAY, 0).prod()]
    )
    assert np.exp(working["shares"]) == pytest.approx([0, 0, 1], abs=1e-6)
    assert "1 point is likelier to be noise" in run.story(-1)["text"]


def test_an_outlier_is_said_to_count_as_much_as_it_does():
    run = run_of("student-t", {"means": BY_THE_STRAY["means"][:2]}, start_spread=0.05, dof=4)
    state, shares = run.states[-1], np.exp(run.point(-1, 60)["shares"])
    offsets = STRAY[60] - state["means"]
    u = 6 / (4 + np.einsum("ki,kij,kj->k", offsets, np.linalg.inv(state["covariances"]), offsets))
    assert f"row 61 counts least, as {shares @ u:#.2g} of a point" in run.story(-1)["text"]
    assert "degrees of freedom" not in run.story(0)["text"]


def test_a_row_that_is_dropped_has_no_part_in_the_account():
    run = run_of("dropped gaps")
    assert run.point(1, 7)["cells"] == []
    assert all(row % 7 for i in (1, 2) for row in [*run.story(i)["highlighted"], run.story(i)["contested"]])


def test_a_line_through_two_points_is_a_collapse_with_the_usual_cures():
    story = run_of("lines", BY_THE_PAIR, k=3).story(-1)
    assert "#3 collapsed onto a line through 2 points (rows 61 and 62)" in story["text"]
    assert "residual deviation" in story["text"]
    assert labels_of(story) == ["Floor", "Ridge", "Prior", "Reseed", "Wider start", "Lower k"]
    floor, *_, fewer = story["cures"]
    assert run_of("lines", BY_THE_PAIR, k=3, **floor["settings"]).verdict()[2] == (
        "#3 sits on a line through 2 points, held up by the floor"
    )
    assert run_of("lines", fewer["start"]).verdict()[0] == "good"


def test_variational_bayes_is_a_cure_wherever_it_can_fit_the_model():
    assert "Variational Bayes" in labels_of(Run(STRAY, BY_THE_STRAY).story(-1))
    assert Run(STRAY, BY_THE_STRAY, algorithm="variational").states[-1]["degenerate"] == []
    for name in ("kept gaps", "noise"):
        labels = labels_of(run_of(name, BY_THE_STRAY | {"means": [[0.3, 0.3], [0.7, 0.3], [0.5, 0.9]]}, k=3).story(-1))
        assert "Floor" in labels and "Variational Bayes" not in labels


def test_the_bound_is_never_compared_with_a_likelihood_and_faded_components_are_no_fault():
    run = Run(STRAY[:60], k=6, algorithm="variational", start_spread=0.2)
    assert "the log-likelihood is" in run.story(0)["text"]
    assert not re.search("rose|fell", run.story(1)["text"])
    assert "evidence lower bound rose" in run.story(2)["text"]
    used = int((np.array(run.states[-1]["weights"]) > 0.05).sum())
    assert run.story(-1)["title"] == "Converged"
    assert f"{used} of the 6 components" in run.story(-1)["text"]
    assert run.verdict()[0] == "good"


def test_the_variational_discount_is_that_of_bishops_e_step():
    run = run_of("variational", concentration=1, mean_precision_prior=0.3)
    weights = np.array(run.states[3]["weights"])
    rows = weights * (2 + 61) - 1
    precision = digamma((rows + 2) / 2) + digamma((rows + 1) / 2) + 2 * np.log(2 / (rows + 2))
    expected = digamma(1 + rows) - digamma(63) - np.log(weights) + precision / 2 - 1 / (0.3 + rows)
    assert np.array(run.point(3, 5)["cells"])[:, 2] == pytest.approx(expected)


@pytest.mark.parametrize("name", MODELS)
def test_a_trial_and_a_chosen_k_replay_to_their_own_objective(name):
    points, model = MODELS[name]
    line, settings = Line(points), {"k": 2, "start": "random", "remedy": "none", "max_iter": 60, **model}
    trials = line.ask("restarts.census", settings, count=3, rows=list(range(60)), ms=1e6)["trials"]
    row = line.ask("selection.fit", settings | {"start": "auto"}, ms=1e6)["row"]
    for found in (*trials, row):
        assert line.replay(settings, found["start"])["objective"] == pytest.approx(found["objective"])
    assert all(re.fullmatch("[01-]{60}", trial["labels"]) for trial in trials)
    assert (row["bic"] is None) == (row["evidence"] is not None) == (name == "variational")


def test_spare_components_that_fade_win_nothing_by_rounding():
    line, settings = Line(STRAY), {"algorithm": "variational", "start": "auto"}
    rows = [line.ask("selection.fit", settings | {"k": k}, ms=1e6)["row"] for k in range(2, 6)]
    assert [row["used"] for row in rows] == [2, 3, 3, 3]
    rows[2]["silhouette"] = np.nextafter(rows[1]["silhouette"], 1)
    best = line.ask("selection.winners", settings | {"k": 2}, rows=rows)["best"]
    assert (best["evidence"], best["silhouette"]) == (1, 1)


def test_two_lines_coincide_only_if_their_residuals_cannot_tell_them_apart():
    points = np.c_[X, 100 * X + np.arange(60) % 2 * 0.3 + np.random.default_rng(1).normal(0, 0.01, 60)]
    for second, title in ((0.3, "Converged"), (0, "Two components coincide")):
        start = {"weights": [0.5, 0.5], "intercepts": [0, second], "slopes": [[100]] * 2, "variances": [0.01] * 2}
        story = Run(points, start, family="lines", k=2).story(-1)
        assert story["title"] == title
        assert any("practically the same" in note for note in story["notes"]) == (not second)
