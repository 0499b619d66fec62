"""The families for positive amounts and overdispersed counts: their digits, their collapses and their notes."""

from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.data import sampling

AMOUNTS = ("exponential", "gamma", "log-normal")


def objectives(result):
    return np.array([entry["objective"] for entry in result.history])


@pytest.mark.parametrize("family", ["gamma", "log-normal"])
@pytest.mark.parametrize("remedy", ["none", "floor", "prior"])
def test_tight_clusters_of_large_values_are_fitted_as_gaussians_would_be(family, remedy):
    times = 1.7e9 + np.random.default_rng(0).normal(np.repeat([0, 300], 80), np.repeat([10, 30], 80))
    result = em_core.fit(times, 2, family=family, start="kmeans", remedy=remedy)
    assert result.status == "converged" and not result.degenerate
    assert np.diff(objectives(result)).min() > -1e-6
    if remedy != "prior":
        assert result.log_likelihood == pytest.approx(em_core.fit(times, 2, start="kmeans").log_likelihood, abs=1e-3)


@pytest.mark.parametrize("family", AMOUNTS)
def test_scales_that_are_a_million_times_apart_each_get_a_component(family, short_search):
    waits = np.random.default_rng(0).gamma(3, np.repeat([1e-6, 1, 1e6], 50))
    result = em_core.fit(waits, 3, family=family)
    assert not result.notes
    assert_allclose(np.sort(result.means.ravel()), waits.reshape(3, 50).mean(axis=1), rtol=0.02)


@pytest.mark.parametrize("family", AMOUNTS)
@pytest.mark.parametrize("unit", [1e-80, 1e80])
def test_a_change_of_unit_only_shifts_the_log_likelihood(family, unit):
    waits = np.random.default_rng(0).exponential(np.repeat([1, 30], 50))
    plain, scaled = (em_core.fit(it, 2, family=family, start="kmeans", tol=1e-12) for it in (waits, waits * unit))
    assert scaled.log_likelihood == pytest.approx(plain.log_likelihood - 100 * np.log(unit), abs=1e-6)


@pytest.mark.parametrize(
    ("family", "value", "start"),
    [
        ("exponential", 0, {"scales": [5, 0.01]}),
        ("gamma", 30, {"shapes": [5, 100], "scales": [1, 0.3]}),
        ("log-normal", 30, {"log_means": [1.5, 3.4], "log_deviations": [0.5, 0.1]}),
    ],
)
def test_a_collapse_is_named_and_each_remedy_acts(family, value, start):
    points = np.append(np.random.default_rng(0).gamma(5, 1, 40), [value] * 3)
    fits = {
        remedy: em_core.fit(points, 2, family=family, start=start, remedy=remedy, max_iter=30)
        for remedy in ("none", "floor", "ridge", "prior", "reseed")
    }
    assert fits["none"].status == "collapsed"
    for remedy in ("none", "floor", "ridge"):
        assert fits[remedy].degenerate == [(1, "point", (40, 41, 42))]
    assert np.diff(objectives(fits["floor"])).min() > -1e-9
    assert not fits["prior"].degenerate
    assert fits["reseed"].history[-1]["reseeds"] > 0


def test_the_prior_is_the_same_whichever_form_scores_a_component(monkeypatch):
    points = np.random.default_rng(0).gamma(4, np.repeat([[1, 9], [7, 2]], 30, axis=0))
    points[::3, 0] = np.nan
    settings = {"family": "gamma", "remedy": "prior", "missing": "keep", "start": "kmeans", "max_iter": 5}
    linear = em_core.fit(points, 2, **settings)
    monkeypatch.setattr("em_core.families.statistics.BoundStatistics.cancels", lambda *_: True)
    assert_allclose(objectives(em_core.fit(points, 2, **settings)), objectives(linear), rtol=1e-11)


def test_counts_that_vary_less_than_poisson_counts_have_no_dispersion():
    counts = np.random.default_rng(0).binomial(10, 0.5, 200)
    result = em_core.fit(counts, 1, family="negative-binomial")
    assert result.dispersions[0, 0] == 0
    assert result.log_likelihood == pytest.approx(em_core.fit(counts, 1, family="poisson").log_likelihood, abs=1e-9)


def test_huge_counts_keep_a_tiny_dispersion():
    counts = np.random.default_rng(0).negative_binomial(1e7, 1e7 / (1e7 + 9e8), 400)
    result = em_core.fit(counts, 1, family="negative-binomial")
    assert result.dispersions[0, 0] == pytest.approx((counts.var() - counts.mean()) / counts.mean() ** 2, rel=1e-3)
    assert result.log_likelihood == pytest.approx(em_core.fit(counts, 1).log_likelihood, abs=0.1)


@pytest.mark.parametrize("rate", [0.3, 7, 250, 1e9])
def test_poisson_numbers_have_their_rate_as_mean_and_variance(rate):
    rng = Random(0)
    counts = np.array([sampling.poisson(rng, rate) for _ in range(4_000)])
    assert counts.mean() == pytest.approx(rate, abs=4 * (rate / 4_000) ** 0.5)
    assert counts.var() == pytest.approx(rate, rel=0.1)


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("log-normal", lambda rng: rng.lognormal(0, 3, (300, 2))),
        ("gamma", lambda rng: rng.gamma(0.1, 3, 300)),
        ("exponential", lambda rng: rng.exponential(np.repeat([1, 50], [280, 20]))),
        ("negative-binomial", lambda rng: rng.negative_binomial(0.5, 0.01, 300)),
    ],
)
def test_a_long_tail_gets_no_note_but_a_mistyped_value_does(family, draw):
    for seed in range(8):
        points = draw(np.random.default_rng(seed))
        assert not em_core.fit(points, 1, family=family, start="kmeans").notes
    points[7] = 10**9 if family == "negative-binomial" else 1e20
    assert "Far from the rest: row 8 " in em_core.fit(points, 1, family=family, start="kmeans").notes[0]


def advice(points, k, **settings):
    notes = em_core.fit(points, k, start="kmeans", tol=1e-5, **settings).notes
    return " ".join(note for note in notes if '"exponential"' in note or '"negative-binomial"' in note)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_a_gaussian_fit_of_skewed_amounts_points_to_the_skewed_families(k):
    rng = np.random.default_rng(0)
    for amounts in (rng.exponential(np.repeat([5, 60], 100)), rng.lognormal(10, 0.6, 5_000)):
        assert advice(amounts, k).endswith('try "exponential", "gamma" or "log-normal".')


def test_the_advice_names_only_families_that_take_the_data():
    rng = np.random.default_rng(0)
    waits = np.append(rng.exponential(70, 300), 0)
    assert advice(waits, 2).endswith('try "exponential".')
    assert advice(waits, 2, standardize=True).endswith('try "exponential".')
    assert not advice(waits - 1, 2)
    beside = advice(np.c_[rng.normal(size=301), waits], 2, columns=["change", "wait"])
    assert 'column "wait"' in beside and beside.endswith("on that column alone.")


def test_a_poisson_fit_of_overdispersed_counts_points_to_the_negative_binomial():
    counts = np.random.default_rng(0).negative_binomial(2, 0.15, 400)
    values, copies = np.unique(counts, return_counts=True)
    assert advice(counts, 2, family="poisson") == advice(values, 2, family="poisson", sample_weight=copies) != ""


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_mixture_that_is_skewed_by_its_weights_gets_no_such_advice(k, seed):
    rng, groups = np.random.default_rng(seed), np.repeat([0, 1, 2], [400, 120, 40])
    assert not advice(rng.normal(np.array([5, 9, 16])[groups], np.array([1, 2, 3])[groups]), k)
    assert not advice(rng.poisson(np.array([2, 10, 30])[groups]), k, family="poisson")
