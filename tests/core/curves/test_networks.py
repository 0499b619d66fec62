"""Networks as components, and what any declared family that predicts the last column gets."""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.families import networks

NOISE = 0.1
GROUPS = np.arange(200) % 2
NETWORKS = {"family": "networks"}
TYPED = {
    "weights": [0.25, 0.75],
    "offsets": [1, -2],
    "output_weights": [[2, -1], [0.5, 3]],
    "input_weights": [[[1, 2], [0, -1]], [[0.5, 1], [2, 0]]],
    "biases": [[0, 1], [-1, 0]],
    "sigmas": [0.5, 2],
}


def true_curves(x):
    return np.column_stack([np.sin(x), -np.sin(x)])


def waves(n=200):
    rng = np.random.default_rng(0)
    x = rng.uniform(0.4, 5.9, 200)
    return np.column_stack([x, true_curves(x)[np.arange(200), GROUPS] + NOISE * rng.normal(size=200)])[:n]


@pytest.fixture(scope="module")
def best():
    return em_core.fit(waves(), 2, **NETWORKS)


def test_the_default_fit_untangles_two_waves(best):
    x = np.linspace(0.6, 5.7, 30)
    found = best.predict_response(x[:, None]).components
    assert best.status == "converged" and best.n_parameters == 2 * 14 + 1
    assert_allclose(found[:, np.argsort(-found[5])], true_curves(x), atol=NOISE)
    assert_allclose(best.sigmas, NOISE, rtol=0.2)
    assert "residual sd" in str(best) and "bias" not in str(best)


def test_the_density_and_the_samples_are_those_of_the_formula():
    first = 1 + 2 * math.tanh(0.3) - math.tanh(0.6 - 0.7 + 1)
    second = -2 + 0.5 * math.tanh(0.15 + 1.4 - 1) + 3 * math.tanh(0.3)
    bells = [math.exp(-(((1 - mean) / sd) ** 2) / 2) / sd for mean, sd in ((first, 0.5), (second, 2))]
    rows, groups = em_core.generate(TYPED, 4_000, hidden_units=2, bounds=[[0, 1]] * 2, **NETWORKS)
    typed = em_core.fit(rows, 2, start=TYPED, max_iter=0, hidden_units=2, **NETWORKS)
    assert_allclose(np.exp(typed.score_samples([[0.3, 0.7, 1]])), np.dot([0.25, 0.75], bells) / math.sqrt(2 * math.pi))
    residuals = rows[:, -1] - typed.predict_response(rows).components[np.arange(len(rows)), groups]
    assert_allclose([residuals[groups == it].std() for it in (0, 1)], TYPED["sigmas"], rtol=0.06)


@pytest.mark.parametrize("seed", range(10))
def test_the_objective_never_falls(seed):
    rng = np.random.default_rng(seed)
    points = waves(int(rng.integers(8, 60)))
    points = np.column_stack([rng.normal(size=len(points)), points]) if seed % 3 == 0 else points
    settings = {
        "hidden_units": int(rng.choice([1, 4, 16])),
        "algorithm": rng.choice(["em", "em", "hard-em"]),
        "remedy": rng.choice(["floor", "none", "prior"]),
        "start": rng.choice(["random", "points", "kmeans"]),
        "noise": bool(rng.random() < 0.3),
        "sample_weight": rng.integers(1, 4, len(points)) if rng.random() < 0.4 else None,
    }
    history = em_core.fit(points, int(rng.integers(1, 4)), seed=seed, max_iter=40, **NETWORKS, **settings).history
    assert np.diff([entry["objective"] for entry in history]).min() > -1e-8, settings


def test_the_fit_is_the_same_in_any_units():
    plain, moved = (
        em_core.fit(it, 2, start="points", max_iter=15, **NETWORKS)
        for it in (waves(), waves() * [3_600, 1e-6] + [1.7e9, 5])
    )
    assert moved.log_likelihood == pytest.approx(plain.log_likelihood - 200 * math.log(1e-6), abs=1e-3)
    assert_allclose(moved.predict_proba(), plain.predict_proba(), atol=1e-3)


def test_a_large_network_collapses_onto_a_curve_and_the_prior_prevents_it():
    large = {"hidden_units": 16, "start": "random", "max_iter": 300, **NETWORKS}
    result = em_core.fit(waves(8), 1, remedy="none", **large)
    assert result.status == "collapsed" and "onto a curve, 8 rows" in str(result)
    assert not em_core.fit(waves(16), 2, remedy="prior", **large).degenerate


def test_a_saved_model_predicts_as_the_fit_did_and_skips_rows_with_gaps(tmp_path):
    result = em_core.fit(waves(), 2, hidden_units=3, start="kmeans", max_iter=10, **NETWORKS)
    result.save(tmp_path / "model.json")
    model, rows = em_core.load(tmp_path / "model.json"), [[1, 0.8], [4, 0.7], [2, np.nan]]
    assert_allclose(model.predict_response(rows).mean, result.predict_response(rows).mean)
    assert model.predict(rows).tolist() == [*result.predict(rows[:2]), -1]
    assert np.isfinite(model.score_samples(model.sample(5)[0])).all()


def test_the_bootstrap_gives_no_intervals_for_weights_of_the_network(best):
    short = em_core.fit(waves(), 2, start=best, max_iter=3, **NETWORKS)
    found = em_core.bootstrap(short, 50)
    assert list(found.intervals) == ["weights", "sigmas"] and "no intervals" in str(found)


@pytest.mark.parametrize(
    ("points", "settings", "words"),
    [
        ([1, 2, 3], {}, "there is only one"),
        (np.random.default_rng(0).normal(size=(60, 40)), {"hidden_units": 32}, "1,314 numbers, and the limit is 1,000"),
        (np.zeros((5, 3)), {"start": TYPED}, r"output_weights.*\(2, 4\)"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_cause(points, settings, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.fit(points, 2, **NETWORKS, **settings)


def test_the_manuals_excerpt_declares_and_fits_what_the_source_does():
    manual = (Path(__file__).parents[3] / "docs" / "reference" / "own-family.md").read_text("utf-8")
    (excerpt,) = re.findall(r"```python\n(class Networks.*?)```", manual, re.DOTALL)
    names = {"em_core": em_core, "np": np, "Parameter": em_core.Parameter}
    names |= {"steps": networks.steps, "LEAST_GAIN": networks.LEAST_GAIN}
    exec(excerpt, names)
    families = [names["Networks"](), networks.Networks()]

    def declaration(family):
        parameters = {name: (it.role, list(it.axes), it.listed) for name, it in family.parameters.items()}
        return family.predicts, family.climbs, family.hidden_units, parameters

    assert declaration(families[0]) == declaration(families[1])
    start = em_core.fit(waves(), 2, start="random", max_iter=0, **NETWORKS)
    start = {name: getattr(start, name) for name in TYPED}
    quoted, real = (em_core.fit(waves(), 2, family=it, start=start, max_iter=15) for it in families)
    assert real.log_likelihood > real.history[0]["objective"] + 50
    assert quoted.log_likelihood == pytest.approx(real.log_likelihood, rel=1e-9)
    assert_allclose(quoted.predict_response(waves()).components, real.predict_response(waves()).components)


class RobustLine(em_core.Family):
    predicts = True
    parameters = {
        "level": em_core.Parameter("location", ""),
        "slope": em_core.Parameter("real", "p"),
        "width": em_core.Parameter("scale", ""),
    }

    def log_density(self, x, level, slope, width):
        z = (x[:, -1] - level - x[:, :-1] @ slope) / width
        return -z - 2 * np.logaddexp(0, -z) - np.log(width)

    def moments_given(self, predictors, level, slope, width):
        return level + predictors @ slope, (np.pi * width) ** 2 / 3


def test_a_regression_of_ones_own_needs_only_its_density_and_its_mean():
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, 200)
    points = np.column_stack([x, np.where(GROUPS, 2, -1) * x + rng.logistic(0, 0.05, 200)])
    result = em_core.fit(points, 2, family=RobustLine(), restarts=4)
    assert_allclose(np.sort(result.predict_response([[1]]).components[0]), [-1, 2], atol=0.05)

    class Unscaled(RobustLine):
        def log_density(self, x, **parameters):
            return super().log_density(x, **parameters) + 1

    with pytest.raises(em_core.InputError, match=r"adds up to 2\.72"):
        em_core.fit(points, 2, family=Unscaled())


def test_the_networks_are_imported_only_when_they_are_chosen():
    script = "import sys, em_core.lab.bridge.run; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "em_core.families.lines" in modules
    assert not {"em_core.families.networks", "em_core.families.regression"} & set(modules)
