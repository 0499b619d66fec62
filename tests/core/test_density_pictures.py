"""Any family is drawn from its declaration."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import em_core
from em_core.families import FAMILIES
from em_core.pictures.fit import fit_picture
from tests.toy_families import Coin, Logistic, Waiting

GROUPS = np.repeat([0, 1], [90, 60])


class Cone(Logistic):
    """Its columns depend on each other."""

    def log_density(self, x, centre, width):
        return -np.sqrt((((x - centre) / width) ** 2).sum(axis=1)) - np.log(2 * np.pi * width.prod())


def amounts(d):
    return np.random.default_rng(0).gamma(5, np.array([[1, 4, 2, 1, 1, 3], [5, 1, 2, 4, 1, 1]])[GROUPS, :d])


def drawn(points, family, columns=None, **settings):
    result = em_core.fit(points, 2, family=family, start="kmeans", max_iter=20, **settings)
    return result, result.plot(Figure().add_subplot(), columns=columns)


@pytest.mark.parametrize("family", ["exponential", "gamma", "log-normal", Logistic(), Waiting()])
def test_the_dashed_curve_is_the_density_of_the_mixture(family):
    result, axes = drawn(amounts(1), family)
    x, heights = axes.lines[-1].get_data()
    assert_allclose(heights, np.exp(result.score_samples(x)), rtol=1e-9)


def test_a_column_that_spans_powers_of_ten_has_a_logarithmic_axis_with_plain_labels():
    _, axes = drawn(np.random.default_rng(0).lognormal(6 * GROUPS), "log-normal")
    x, heights = axes.lines[-1].get_data()
    assert axes.get_xscale() == "log" and "100" in [label.get_text() for label in axes.get_xticklabels()]
    assert np.trapezoid(heights, np.log10(x)) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("family", "d"), [("gamma", 2), ("gamma", 3), (Logistic(), 2), (Cone(), 2)])
def test_the_inner_contour_encloses_39_in_100_of_a_components_rows(family, d):
    points = amounts(d)
    result, axes = drawn(points, family, [0, 1])
    for contour, shares in zip(axes.collections[0:4:2], result.predict_proba().T, strict=True):
        inside = contour.get_paths()[0].contains_points(points[:, :2])
        assert np.average(inside, weights=shares) == pytest.approx(0.39, abs=0.04)


def test_no_density_is_drawn_for_some_of_the_columns_that_depend_on_each_other():
    assert len(drawn(amounts(3), Cone(), [0, 1])[1].collections) == 1
    assert "dashed" not in fit_picture(drawn(amounts(3), Cone())[0], [0]).title


def test_counts_with_two_parameters_are_drawn_by_their_means():
    result, axes = drawn(amounts(3).round(), "negative-binomial")
    assert_allclose([line.get_ydata() for line in axes.lines], result.rates)


@pytest.mark.parametrize("family", [*(name for name, it in FAMILIES.items() if it.skewed), Logistic(), Coin()])
@pytest.mark.parametrize("d", [1, 2, 6])
def test_the_whole_picture_is_made_with_gaps_weights_and_noise(family, d):
    points = np.clip(amounts(d).round(), 1, 10)
    points[::9, 0] = np.nan
    settings = {"missing": "keep", "noise": True, "sample_weight": 1 + np.arange(150) % 3}
    result = em_core.fit(points, 2, family=family, start="kmeans", max_iter=3, **settings)
    main = fit_picture(result).draw(Figure())
    assert {"1", "2"} <= {text.get_text() for text in main.texts}
