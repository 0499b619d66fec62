"""Pins. A general optimiser checks that each M-step is the maximum over what is free."""

import numpy as np
import pytest
from scipy import optimize, stats

import em_core

RNG = np.random.default_rng(2)
POINTS = np.array([[2.0, 3], [7, 9], [12, 4]]).repeat(50, axis=0) + RNG.normal(size=(150, 2))
AMOUNTS = RNG.gamma(4, np.repeat([1.0, 8], 60))[:, None]
ROUND = [[1.5, 0], [0, 1.5]]


@pytest.mark.parametrize(
    ("points", "settings", "pins", "fewer"),
    [
        (POINTS, {}, {"means": [[3, 3]], "covariances": [None, ROUND], "weights": [None, None, 0.2]}, 6),
        (POINTS, {"covariance": "tied", "noise": True}, {"means": [None, [6, 8]], "weights": [0.5]}, 3),
        (POINTS, {"covariance": "VEV"}, {"means": [[3, 3]]}, 2),
        (POINTS, {"covariance": "spherical", "remedy": "prior"}, {"means": [[3, 3]], "covariances": [ROUND]}, 3),
        (POINTS, {"remedy": "prior"}, {"means": [[4, 3]]}, 2),
        (POINTS, {"family": "student-t"}, {"means": [[3, 3]], "dof": [None, 4]}, 3),
        (POINTS, {"family": "lines"}, {"intercepts": [2], "slopes": [None, [0.1]], "variances": [None, None, 2]}, 3),
        (AMOUNTS, {"family": "gamma"}, {"shapes": [None, [3]]}, 1),
        (AMOUNTS.round(), {"family": "poisson"}, {"rates": [None, [5]]}, 1),
    ],
)
def test_pinned_values_stay_and_the_objective_never_falls(points, settings, pins, fewer):
    plain = {**settings, "start": "kmeans++", "max_iter": 25}
    fit = em_core.fit(points, 3, pins=pins, **plain)
    for entry in fit.history:
        for name, values in pins.items():
            for found, value in zip(entry[name], values, strict=False):
                assert value is None or np.allclose(found, value, rtol=1e-10)
        assert sum(entry["weights"]) + entry.get("noise_weight", 0) == pytest.approx(1)
    assert np.diff([entry["objective"] for entry in fit.history]).min() > -1e-9
    assert fit.n_parameters == em_core.fit(points, 3, **plain | {"max_iter": 0}).n_parameters - fewer


X = POINTS[:50, :1]


@pytest.mark.parametrize(
    ("points", "settings", "name", "log_density"),
    [
        (X, {"pins": {"means": [[3]]}}, "covariances", lambda v: stats.norm.logpdf(X, 3, v**0.5)),
        (
            X,
            {"family": "student-t", "dof": 3, "pins": {"means": [[3]]}},
            "covariances",
            lambda v: stats.t.logpdf(X, 3, 3, v**0.5),
        ),
        (
            POINTS,
            {"family": "lines", "pins": {"intercepts": [1], "variances": [4]}},
            "slopes",
            lambda b: stats.norm.logpdf(POINTS[:, 1], 1 + b * POINTS[:, 0], 2),
        ),
        (
            AMOUNTS,
            {"family": "gamma", "pins": {"scales": [[5]]}},
            "shapes",
            lambda a: stats.gamma.logpdf(AMOUNTS, a, 0, 5),
        ),
    ],
)
def test_the_free_parameter_is_the_likeliest_beside_the_pinned_one(points, settings, name, log_density):
    best = optimize.minimize_scalar(lambda value: -log_density(value).sum(), bounds=(0.01, 20))
    fit = em_core.fit(points, 1, **settings)
    assert getattr(fit, name).item() == pytest.approx(best.x, rel=1e-3)
    assert fit.log_likelihood == pytest.approx(-best.fun, rel=1e-7)


def test_the_search_fits_the_rest_around_a_pinned_component():
    start = {"means": [[12, 4], [0, 0], [1, 1]], "covariances": [ROUND] * 3}
    held = em_core.fit(POINTS, 3, start=start, pins={"components": [True]}, max_iter=0).pins
    assert held == {"means": [[12, 4]], "covariances": [ROUND]}
    fit = em_core.fit(POINTS, 3, pins=held)
    assert fit.means.round().tolist() == [[12, 4], [2, 3], [7, 9]]
    assert fit.n_parameters == 12


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"pins": {"covariances": [ROUND]}, "covariance": "tied"}, "ties the components together"),
        ({"pins": {"weights": [0.6, 0.5]}}, "add up to 1.1"),
        ({"pins": {"means": [None, None, None, [0, 0]]}}, "holds component 4, but k is 3"),
        ({"pins": {"means": [True]}}, "the start gives no"),
        ({"pins": {"means": [[1, 2, 3]]}}, "the shape is"),
        ({"pins": {"rates": [1]}}, "unknown key 'rates'"),
        ({"pins": {"weights": 0.3}}, "a list for each parameter"),
    ],
)
def test_pins_that_cannot_be_kept_are_refused(settings, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.fit(POINTS, 3, **settings)
