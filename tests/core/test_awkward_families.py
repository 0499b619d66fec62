"""Correct families that are awkward to check or to fit, and features of families that meet."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import em_core


class LogBell(em_core.Family):
    support = "positive"
    parameters = {"mu": "location", "sigma": "scale"}

    def log_density(self, x, mu, sigma):
        return (-0.5 * ((np.log(x) - mu) / sigma) ** 2 - np.log(x * sigma * math.sqrt(math.tau))).sum(axis=1)


class ByVariance(em_core.Family):
    parameters = {"centre": "location", "variance": "positive"}

    def log_density(self, x, centre, variance):
        return (-0.5 * (x - centre) ** 2 / variance - 0.5 * np.log(math.tau * variance)).sum(axis=1)


class Softmax(em_core.Family):
    support = "counts"
    parameters = {"logits": em_core.Parameter("real", axes=(3,))}

    def log_density(self, x, logits):
        return (logits - np.logaddexp.reduce(logits))[x.astype(int)].sum(axis=1)


class Parabola(em_core.Family):
    parameters = {"centre": "location", "reach": "scale"}

    def log_density(self, x, centre, reach):
        return np.log(0.75 * np.maximum(1 - ((x - centre) / reach) ** 2, 0) / reach).sum(axis=1)


class BelowFive(em_core.Family):
    support, checks_total = "positive", False
    parameters = {"rate": "positive"}

    def log_density(self, x, rate):
        return np.where(x < 5, np.log(rate / -np.expm1(-5 * rate)) - rate * x, -np.inf).sum(axis=1)


@pytest.fixture
def amounts():
    return np.random.default_rng(0).lognormal(np.repeat([[0], [3]], 40, axis=0), 0.4, (80, 2))


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_a_scale_of_logarithms_is_not_floored_in_the_units_of_the_data(amounts, unit):
    own = em_core.fit(unit * amounts, 2, family=LogBell(), start="kmeans")
    known = em_core.fit(unit * amounts, 2, family="log-normal", start="kmeans")
    assert not own.degenerate
    assert own.log_likelihood == pytest.approx(known.log_likelihood, abs=1e-3)


def test_a_density_that_is_sharp_at_the_first_guess_is_not_refused(amounts):
    values = 1e6 * (np.log(amounts[:, 0]) + 3)
    own = em_core.fit(values, 2, family=ByVariance(), start="kmeans")
    assert own.log_likelihood == pytest.approx(em_core.fit(values, 2).log_likelihood, abs=1e-3)


def test_numbers_that_count_only_by_their_differences_are_not_taken_for_unused():
    logits = em_core.fit([0] * 5 + [1] * 3 + [2] * 2, 1, family=Softmax(), start="kmeans").logits[0]
    assert_allclose(np.exp(logits) / np.exp(logits).sum(), [0.5, 0.3, 0.2], atol=1e-3)


def test_a_component_with_edges_widens_to_reach_its_rows():
    values = np.random.default_rng(0).beta(2, 2, 200) * 2 + np.repeat([0, 6], 100)
    result = em_core.fit(values, 2, family=Parabola(), start={"centre": [1, 7], "reach": [0.3, 0.3]})
    assert_allclose(result.reach, 1, atol=0.15)
    assert result.log_likelihood > -300


def test_a_row_that_no_component_can_give_is_named():
    result = em_core.fit([0.5, 1, 2, 3, 7], 1, family=BelowFive(), start="kmeans")
    choice = em_core.select([0.5, 1, 2, 3, 7], 1, family=BelowFive(), start="kmeans")
    for notes in (result.notes, choice.notes):
        assert any("density of 0, or NaN, at row 5" in note for note in notes)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_gaps_are_filled_with_the_mean_of_the_density_also_by_a_saved_model(amounts, unit, tmp_path):
    amounts[::7, 0] = np.nan
    result = em_core.fit(unit * amounts, 2, family=LogBell(), start="kmeans", missing="keep")
    expected = result.predict_proba()[::7] @ np.exp(result.mu + result.sigma**2 / 2)[:, 0]
    result.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json", family=LogBell())
    assert_allclose(result.impute()[::7, 0], expected, rtol=1e-3)
    assert_allclose(model.impute(unit * amounts)[::7, 0], expected, rtol=1e-3)


@pytest.mark.parametrize("family", ["gaussian", "gamma"])
def test_a_fit_with_gaps_and_a_blank_row_is_drawn(amounts, family):
    amounts[0] = amounts[5, 0] = np.nan
    axes = em_core.fit(amounts, 2, family=family, missing="keep", start="kmeans").plot(Figure().subplots())
    dots = max((it.get_offsets() for it in axes.collections), key=len)
    assert_allclose(np.sort(dots[:, 0]), np.sort(amounts[:, 0])[:78])


def test_a_result_with_trials_by_row_is_a_start():
    hits, settings = [1, 5, 16, 80], {"family": "binomial", "trials": [10, 50, 20, 100]}
    first = em_core.fit(hits, 2, **settings)
    for start in (first, first.to_dict()):
        again = em_core.fit(hits, 2, start=start, max_iter=0, **settings)
        assert again.log_likelihood == pytest.approx(first.log_likelihood)


@pytest.mark.parametrize("family", ["exponential", "gamma", "poisson", "negative-binomial", LogBell()])
def test_a_prior_that_widens_a_component_is_noted_for_any_family(family):
    def notes(far):
        counts = np.random.default_rng(0).poisson(np.repeat([20, far], 60))
        result = em_core.fit(counts, 2, family=family, remedy="prior", start={"means": [20, far]})
        return [note for note in result.notes if note.startswith("The prior has made")]

    assert len(notes(20_000)) == 1
    assert not notes(45)


def test_one_component_beside_noise_finds_the_tight_group():
    counts = np.random.default_rng(0).negative_binomial(3, np.repeat([0.5, 0.03], 60))
    told = em_core.fit(counts, 1, family="poisson", noise=True, start={"rates": [3]})
    assert em_core.fit(counts, 1, family="poisson", noise=True).log_likelihood > told.log_likelihood - 0.01


def test_a_new_row_that_no_component_can_give_gets_a_warning():
    result = em_core.fit([0.5, 1, 2, 3], 1, family=BelowFive(), start="kmeans")
    with pytest.warns(UserWarning, match="density of 0, or NaN, at row 3"):
        result.predict([1, np.nan, 7])


def test_an_angle_is_filled_in_among_the_angles():
    class VonMises(em_core.Family):
        parameters = {"angle": "location", "focus": "positive"}

        def log_density(self, x, angle, focus):
            return (focus * np.cos(x - angle) - np.log(math.tau * np.i0(focus))).sum(axis=1)

    angles = np.random.default_rng(0).vonmises(1, 8, 60)
    result = em_core.fit(angles, 1, family=VonMises(), start="kmeans")
    assert result.impute([np.nan]).item() == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("radius", "is_noted"), [(1.0, False), (1e-6, True)])
def test_a_joint_density_that_adds_up_to_far_more_than_one_is_noted(radius, is_noted):
    class Shell(em_core.Family):
        """Its constant is right only while it is thin beside its radius. In three columns no grid adds it up."""

        parameters = {"radius": em_core.Parameter("positive", ""), "width": em_core.Parameter("scale", "")}

        def log_density(self, x, radius, width):
            off = (np.linalg.norm(x, axis=1) - radius) / width
            return -0.5 * off**2 - np.log(2 * math.tau**1.5 * width * radius**2)

    rng = np.random.default_rng(0)
    directions = rng.normal(size=(60, 3))
    points = directions / np.linalg.norm(directions, axis=1, keepdims=True) * rng.normal(1, 0.1, (60, 1))
    result = em_core.fit(points, 1, family=Shell(), start={"radius": [radius], "width": [0.2]}, max_iter=1)
    assert any("far more than 1" in note for note in result.notes) == is_noted
