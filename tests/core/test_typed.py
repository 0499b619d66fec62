"""Typed mixtures: as starts, as the source of points, and matched with a fit."""

from itertools import permutations

import numpy as np
import pytest

import em_core
from em_core.data.assignment import best_matching

TRUTHS = {
    "gaussian": ({"means": [[9, 0], [0, 0]], "covariances": [[[1, 0.5], [0.5, 2]], [[2, 0], [0, 1]]]}, {}),
    "student-t": ({"means": [30, 0], "variances": [1, 4]}, {"dof": 4}),
    "lines": ({"intercepts": [20, 1], "slopes": [-3, 2], "variances": [0.25, 0.5]}, {}),
    "binomial": ({"probabilities": [0.8, 0.2]}, {"trials": 20}),
    "poisson": ({"rates": [[30, 2], [3, 9]]}, {}),
}


@pytest.mark.parametrize("family", TRUTHS)
def test_a_fit_to_generated_points_finds_the_truth_once_matched(family):
    truth, model = TRUTHS[family]
    points, groups = em_core.generate({"weights": [0.3, 0.7], **truth}, 4_000, seed=1, family=family, **model)
    result = em_core.fit(points, 2, family=family, start="kmeans", **model)
    order = em_core.match_components(result, groups)
    assert result.weights[order] == pytest.approx([0.3, 0.7], abs=0.03)
    for name, typed in truth.items():
        fitted = result.covariances if (name, family) == ("variances", "student-t") else getattr(result, name)
        assert fitted[order].ravel() == pytest.approx(np.ravel(typed), rel=0.12, abs=0.12 * (family != "binomial"))


def test_the_seed_decides_and_bounds_hold_noise_and_predictors():
    line = {"intercepts": [0], "slopes": [1], "variances": [1e-6], "noise_weight": 0.2}
    first, again, other = (
        em_core.generate(line, 2_000, seed=seed, family="lines", bounds=[[5, 6], [-9, -8]]) for seed in (3, 3, 4)
    )
    assert (first[0] == again[0]).all() and (first[0] != other[0]).all()
    (x, y), noise = first[0].T, first[1] == -1
    assert noise.mean() == pytest.approx(0.2, abs=0.03) and 5 <= x.min() < 5.01 and 5.99 < x.max() <= 6
    assert y[~noise] == pytest.approx(x[~noise], abs=0.01) and y[noise] == pytest.approx(-8.5, abs=0.5)


@pytest.mark.parametrize(
    ("mixture", "settings", "message"),
    [
        ({"means": [0, 1]}, {}, 'no "covariances"'),
        ({"means": [0, 1], "variances": [1, 1]}, {"family": "student-t"}, 'no "dof"'),
        ({"means": [0, 1], "variances": [1, -1]}, {}, "component 2 is not positive"),
        ({"means": [[0, 0]], "covariances": [[[1]]]}, {}, r"shape \(1, 2, 2\)"),
        ({"probabilities": [0.5, 1.5]}, {"family": "binomial"}, "from 0 to 1"),
        ({"rates": [1], "noise_weight": 0.1}, {"family": "poisson"}, "Give bounds"),
        ({"rates": [1], "noise_weight": 0.1}, {"family": "poisson", "bounds": [-1, 3]}, "must be counts"),
        ({"means": [0], "variances": [1]}, {"dof": 3}, "dof has no meaning"),
        ({"means": [0], "family": "student-t"}, {}, 'of the family "student-t"'),
        ({"means": 0, "variances": 1}, {}, "give a list"),
        ([1, 2], {}, 'no "means"'),
    ],
)
def test_a_mixture_that_is_not_whole_is_refused(mixture, settings, message):
    with pytest.raises(em_core.InputError, match=message):
        em_core.generate(mixture, 10, **settings)


@pytest.mark.parametrize("plain", [{"covariances": [1, 4]}, {"covariances": [[1], [4]]}, {"variances": [1, 4]}])
def test_one_column_takes_plain_variances(plain, points):
    result = em_core.fit([0, 1, 5, 6], 2, start={"means": [0, 5], **plain}, max_iter=0)
    assert result.covariances == pytest.approx(np.array([[[1]], [[4]]]))
    with pytest.raises(em_core.InputError, match=r"the shape \(2, 2, 2\)"):
        em_core.fit(points, 2, start={"means": [[0, 0], [5, 5]], **plain})


def test_the_matching_is_the_best_of_all():
    rng = np.random.default_rng(0)
    for rows, columns in rng.integers(1, 6, (60, 2)):
        gains = rng.integers(0, 9, (rows, columns)).astype(float)
        found = [(row, column) for row, column in enumerate(best_matching(gains)) if column is not None]
        square = np.pad(gains, [(0, max(0, columns - rows)), (0, max(0, rows - columns))])
        assert len({column for _, column in found}) == min(rows, columns)
        assert sum(gains[at] for at in found) == max(square[it, :].trace() for it in permutations(range(len(square))))


def test_a_group_is_left_over_when_components_are_too_few():
    result = em_core.fit([0, 1, 2, 10, 11, 12], 2, algorithm="kmeans", start={"means": [1, 11]})
    assert em_core.match_components(result, [2, 2, 1, 0, 0, -1]) == [1, None, 0]
    with pytest.raises(em_core.InputError, match="each of the 6 rows"):
        em_core.match_components(result, [0, 1])


@pytest.mark.parametrize(
    ("mixture", "model", "mean", "variance"),
    [
        ({"rates": [0.3]}, {"family": "poisson"}, 0.3, 0.3),
        ({"rates": [1e8]}, {"family": "poisson"}, 1e8, 1e8),
        ({"probabilities": [0.1]}, {"family": "binomial"}, 0.1, 0.09),
        ({"probabilities": [1]}, {"family": "binomial", "trials": 7}, 7, 0),
        ({"probabilities": [0.5]}, {"family": "binomial", "trials": 10**6}, 5e5, 2.5e5),
        ({"means": [0], "variances": [1], "dof": [10]}, {"family": "student-t"}, 0, 10 / 8),
    ],
)
def test_drawn_values_have_the_mean_and_variance_of_their_distribution(mixture, model, mean, variance):
    values = em_core.generate(mixture, 20_000, **model)[0]
    assert abs(values.mean() - mean) <= 4 * np.sqrt(variance / 20_000)
    assert values.var() == pytest.approx(variance, rel=0.06)


@pytest.mark.parametrize(
    ("mixture", "settings", "mean", "variance"),
    [
        ({"rates": [1e9]}, {"family": "poisson"}, 1e9, 1e9),
        ({"probabilities": [0.3]}, {"family": "binomial", "trials": 10**9}, 3e8, 2.1e8),
        ({"probabilities": [1 - 1e-8]}, {"family": "binomial", "trials": 10**9}, 1e9 - 10, 10),
    ],
)
def test_the_largest_counts_are_drawn_with_the_right_mean_and_variance(mixture, settings, mean, variance):
    counts, _ = em_core.generate(mixture, 10_000, **settings)
    assert abs(counts.mean() - mean) < 0.04 * variance**0.5
    assert counts.var() == pytest.approx(variance, rel=0.06)
