"""The contract of a family, and what the mixture adds to every one: noise, missing cells, weights and the bound."""

import math
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.data.special import digamma, log_gamma
from em_core.families import FAMILIES

SHAPES = {"means": [[0, 0], [7, 3]], "covariances": [[[1, 0.5], [0.5, 1]], [[0.5, 0], [0, 2]]]}
JOINT_TRUTHS = {
    "gaussian": SHAPES,
    "student-t": SHAPES | {"dof": [4, 7]},
    "lines": {"intercepts": [0, 9], "slopes": [[1], [-1]], "variances": [0.3, 0.8]},
}
"""For the families whose columns depend on each other. Every other family makes its own from `MEANS`."""
MEANS = np.array([[1.0, 10.0], [10.0, 1.5]])
GRID = np.array(list(product(range(13), repeat=2)), dtype=float)


class Model:
    def __init__(self, family):
        options = {"trials": 12} if "trials" in FAMILIES[family].option_values() else {}
        declared = FAMILIES[family].configured(options)
        variances = MEANS * declared.discrete + 0.15 * MEANS**2
        parameters = JOINT_TRUTHS.get(family) or declared.from_moments(MEANS, variances)
        self.family, self.declared, self.settings = family, declared, {"family": family, **options}
        self.truth = {"weights": [0.4, 0.6], **parameters}
        self.exact = self.fit(GRID + (declared.support == "positive"), start=self.truth, max_iter=0)

    def fit(self, points, k=2, **settings):
        return em_core.fit(points, k, **self.settings, **settings)

    def rows(self, n, seed=0):
        return self.exact.sample(n, seed)[0]


# A curve's parameters cannot be recovered one by one, so curves have their own tests, in tests/core/curves.
@pytest.fixture(params=[name for name, it in FAMILIES.items() if not it.has_curves])
def model(request):
    return Model(request.param)


def rises(result):
    objectives = np.array([entry["objective"] for entry in result.history])
    return len(objectives) > 1 and (np.diff(objectives) > -1e-10 * np.abs(objectives[1:]) - 1e-9).all()


def test_the_density_adds_up_to_1(model):
    if model.declared.discrete:
        axis = np.arange(min(model.declared.largest, 100) + 1.0)
        widths = np.ones(len(axis))
    elif model.declared.support != "real":
        axis = np.exp(np.linspace(-18, 6, 241))
        widths = 0.1 * axis
    else:
        steps = np.linspace(-6, 6, 241)
        axis, widths = 3 + 4 * np.sinh(steps), 4 * np.cosh(steps) * 0.05
    first, first_widths = ([2.5], [1.0]) if model.family == "lines" else (axis, widths)
    densities = np.exp(model.exact.score_samples(list(product(first, axis))))
    assert densities @ np.outer(first_widths, widths).ravel() == pytest.approx(1, abs=1e-6)


def test_sampling_and_then_fitting_recovers_the_parameters(model):
    found = model.fit(model.rows(20_000), start=model.truth, tol=1e-6)
    for name, value in model.truth.items():
        assert_allclose(getattr(found, name), value, rtol=0.2 if name == "dof" else 0.06, atol=0.04, err_msg=name)


def test_the_m_step_climbs_the_bound_and_ends_on_its_top(model):
    points = model.rows(300)
    run = model.fit(points, start="points", tol=1e-14, max_iter=3_000)
    first, second, last = run.history[0], run.history[1], run.history[-1]

    def bound(before, at):
        return em_core.lower_bound(points, before, at, **model.settings)

    assert bound(first, first) == pytest.approx(first["log_likelihood"], rel=1e-12)
    assert first["log_likelihood"] < bound(first, second) < second["log_likelihood"]
    for name, factor in product(FAMILIES[model.family].parameters, (0.999, 1.001)):
        assert bound(last, last | {name: factor * np.array(last[name])}) <= bound(last, last) + 1e-7


def test_the_default_fit_is_as_good_as_one_from_the_truth(model, short_search):
    points = model.rows(300)
    best = model.fit(points)
    assert not best.degenerate and best.log_likelihood > model.fit(points, start=model.truth).log_likelihood - 1e-2
    assert model.fit(points, start=best.history[0]).log_likelihood == pytest.approx(best.log_likelihood, abs=1e-3)
    assert model.fit(points, start=best, max_iter=0).log_likelihood == pytest.approx(best.log_likelihood, rel=1e-10)


def test_bic_finds_two_components_and_a_census_runs(model, short_search):
    points = model.rows(300, seed=1)
    assert em_core.select(points, 3, **model.settings, tol=1e-5).best["bic"].k == 2
    tally = em_core.census(points, 2, 10, **model.settings, start="points", tol=1e-6)
    best = tally.optima[0]
    assert model.fit(points, start="points", tol=1e-6, seed=best.seeds[0]).objective == pytest.approx(best.objective)


@pytest.mark.parametrize("seed", range(12))
def test_the_objective_never_falls(model, seed):
    rng = np.random.default_rng(seed)
    points = model.rows(int(rng.integers(12, 60)), seed)
    settings = {
        "algorithm": rng.choice(["em", "em", "hard-em"]),
        "covariance": rng.choice(["full", "diag", "tied", "spherical"]),
        "remedy": rng.choice(["floor", "none", "prior"]),
        "start": rng.choice(["random", "points", "kmeans"]),
        "noise": bool(rng.random() < 0.4),
        "fix_weights": bool(rng.random() < 0.2),
        "fix_covariances": bool(rng.random() < 0.2),
        "sample_weight": rng.integers(0, 4, len(points)) if rng.random() < 0.4 else None,
    }
    if model.family == "gaussian" or seed % 2:
        points, settings["missing"] = np.where(rng.random(points.shape) < 0.15, np.nan, points), "keep"
    result = model.fit(points, int(rng.integers(1, 5)), seed=seed, max_iter=40, **settings)
    assert rises(result), settings
    assert result.weights.sum() + (result.noise_weight or 0) == pytest.approx(1)
    scores = result.score_samples() * (1 if settings["sample_weight"] is None else settings["sample_weight"])
    left_out = (np.any if model.family == "lines" else np.all)(np.isnan(points), axis=1)
    assert scores[~left_out].sum() == pytest.approx(result.log_likelihood, rel=1e-6)


def test_a_weight_counts_as_so_many_rows(model):
    points, weights = model.rows(60), np.arange(60) % 4
    weighted = model.fit(points, start=model.truth, sample_weight=weights, max_iter=5, tol=0)
    repeated = model.fit(np.repeat(points, weights, axis=0), start=model.truth, max_iter=5, tol=0)
    assert weighted.bic == pytest.approx(repeated.bic, rel=1e-10)


def test_noise_takes_the_rows_that_fit_no_component(model):
    stray = [[0, 0], [12, 12]] if model.declared.largest == 12 else [[400, 2], [3, 450], [300, 450]]
    points = np.vstack([model.rows(200), stray])
    result = model.fit(
        points, noise=True, noise_box="all", start=model.truth, dof=30 if model.family == "student-t" else None
    )
    assert (result.labels[200:] == -1).all() and (result.labels[:200] == -1).mean() < 0.05
    assert result.predict_proba().shape == (len(points), 3)
    assert result.n_parameters > model.fit(points, start=model.truth, dof=30, max_iter=0).n_parameters
    drawn, labels = result.sample(20_000)
    assert (labels == -1).mean() == pytest.approx(result.noise_weight, abs=0.01)
    assert np.isfinite(result.score_samples(drawn)).all()


def test_the_noise_density_is_one_over_the_box_unless_it_is_given():
    points = Model("gaussian").rows(100) * [1, 1000]
    for density in (None, 1e-9):
        result = em_core.fit(points, 2, noise=True, noise_density=density, start="kmeans", max_iter=2)
        far = np.exp(result.score_samples([[1e3, 0]])[0]) / result.noise_weight
        assert far == pytest.approx(density or 1 / np.ptp(points, axis=0).prod())


def test_a_line_through_two_points_is_a_collapse_that_each_remedy_cures():
    points = np.vstack([Model("lines").rows(80), [[2, 30], [9, 41]]])
    start = {"intercepts": [0, 9, 27], "slopes": [1, -1, 1.5], "variances": [1, 1, 1]}
    runs = {
        it: em_core.fit(points, 3, family="lines", start=start, remedy=it)
        for it in ("none", "floor", "ridge", "prior", "reseed")
    }
    assert runs["none"].status == "collapsed"
    assert all(runs[it].degenerate == [(2, "flat", (80, 81))] for it in ("none", "floor", "ridge"))
    assert runs["floor"].status == runs["prior"].status == "converged" and not runs["prior"].degenerate
    assert runs["reseed"].history[-1]["reseeds"] > 0


def test_lines_are_the_same_in_any_units():
    points = Model("lines").rows(200)
    plain, moved = (
        em_core.fit(it, 2, family="lines", start="kmeans") for it in (points, points * [1e-3, 1e4] + [1e4, 0])
    )
    assert_allclose(moved.slopes, plain.slopes * 1e7, rtol=1e-6)
    assert moved.log_likelihood == pytest.approx(plain.log_likelihood - 200 * math.log(1e4))


def test_keeping_rows_with_gaps_removes_the_bias_of_dropping_them():
    rng = np.random.default_rng(0)
    whole = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 3_000)
    points = whole.copy()
    points[gone := whole[:, 0] > 0.3, 1] = np.nan
    kept, dropped = (em_core.fit(points, 1, missing=it, tol=1e-13) for it in ("keep", "drop"))
    assert dropped.means[0, 1] < -0.4 and dropped.n == (~gone).sum() and (dropped.labels == -1 * gone).all()
    # With gaps in one column only, the likeliest mean is known: that of the regression on the complete rows.
    line = np.polyval(np.polyfit(*whole[~gone].T, 1), whole[:, 0])
    assert kept.means[0, 1] == pytest.approx(line.mean(), abs=1e-5)
    assert kept.covariances[0, 1, 1] == pytest.approx(line.var() + (whole[:, 1] - line)[~gone].var(), abs=1e-4)
    assert abs(kept.means[0, 1]) < 0.1
    assert_allclose(kept.impute(), np.where(np.isnan(points), line[:, None], points), atol=1e-4)


def test_select_compares_fits_of_rows_with_gaps(points):
    gappy = np.where(np.random.default_rng(0).random(points.shape) < 0.1, np.nan, points)
    choice = em_core.select(gappy, 4, missing="keep", start="kmeans", tol=1e-5)
    assert choice.best["bic"].k == choice.best["silhouette"].k == 3 and choice.best["bic"].silhouette > 0.7


def test_a_fit_without_gaps_can_fill_those_of_new_points(points):
    result = em_core.fit(points, 3, missing="keep", start="kmeans")
    filled = result.impute([[np.nan, np.nan], [1, 2]])
    assert_allclose(filled, [points.mean(axis=0), [1, 2]], atol=1e-3)


def test_spare_variational_components_fade_and_none_collapses(points):
    spiked = np.vstack([points, [[30, 30]] * 3])
    result = em_core.fit(spiked, 10, algorithm="variational", concentration=1e-3)
    assert len(set(result.labels.tolist())) in (3, 4) and not result.degenerate and result.status == "converged"
    assert (np.diff([entry["objective"] for entry in result.history[1:]]) > -1e-9).all()


def test_the_variational_bound_of_one_component_is_the_exact_evidence(points):
    (n, d), scatter = points.shape, np.cov(points.T)
    gammas = sum(math.lgamma((d + n - j) / 2) - math.lgamma((d - j) / 2) for j in range(d))
    sizes = d * np.linalg.slogdet(scatter)[1] - (d + n) * np.linalg.slogdet(n * scatter)[1]
    evidence = gammas + (sizes - d * math.log(n + 1) - n * d * math.log(math.pi)) / 2
    assert em_core.fit(
        points, 1, algorithm="variational", mean_precision_prior=1, covariance_prior="data"
    ).objective == pytest.approx(evidence, rel=1e-12)
    assert em_core.select(points, 4, algorithm="variational", concentration=1).best["evidence"].k == 3


@pytest.mark.parametrize(
    ("points", "settings", "words"),
    [
        ([1, 2, -1], {"family": "poisson"}, "row 3 .*-1 is not a count"),
        ([1, 2.5, 3], {"family": "binomial", "trials": 5}, "row 2 .*2.5 is not a count"),
        ([0, 1, 7], {"family": "binomial"}, "row 3 .*trials to at least 7"),
        ([1, 2, 3.0000001], {"family": "poisson"}, "3.0000001 is not a count"),
        ([1, 2, 10**9 + 1], {"family": "poisson"}, "1,000,000,001 is above"),
        (np.c_[np.ones(len(GRID)), GRID], {"family": "lines"}, "Column 1 .*its own intercept"),
        (GRID, {"noise": True, "start": SHAPES | {"weights": [0.4, 0.4]}}, 'with the "noise_weight"'),
        ([0, 1, 7], {"family": "lines"}, "only one"),
        (GRID, {"family": "poisson", "algorithm": "kmeans"}, 'Use the algorithm "em" or "hard-em"'),
        (GRID, {"noise": True, "algorithm": "variational"}, "leave noise out"),
        (GRID, {"missing": "keep", "algorithm": "kmeans"}, 'Use the algorithm "em"'),
        (GRID, {"algorithm": "variational", "covariance": "diag"}, "leave covariance out"),
        (GRID, {"family": "poisson", "start": {"rates": [[1, 2], [3, -4]]}}, "rates.*from 0"),
        (GRID, {"family": "lines", "start": {"slopes": [1, 2]}}, 'no "intercepts"'),
        ([[1, np.nan], [2, np.nan], [4, np.nan]], {"missing": "keep"}, "column 2: every cell is missing"),
        ([[1, np.nan], [np.nan, 2], [4, np.nan]], {"missing": "drop"}, "none is left"),
        ([[1, np.inf], [2, 3], [4, np.nan]], {"missing": "keep"}, "inf is not a finite"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_way_out(points, settings, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.fit(points, 2, **settings)


def test_the_gamma_functions_agree_with_the_standard_library():
    x = np.geomspace(1e-6, 1e9, 200)
    assert_allclose(log_gamma(x), [math.lgamma(it) for it in x], rtol=1e-13, atol=1e-13)
    assert_allclose(
        digamma(x),
        [(math.lgamma(it * 1.00001) - math.lgamma(it * 0.99999)) / (2e-5 * it) for it in x],
        rtol=1e-8,
        atol=1e-9,
    )


@pytest.mark.parametrize("settings", [{"family": "poisson"}, {"family": "binomial", "trials": 10**9}])
def test_counts_of_very_different_sizes_each_get_their_component(settings, short_search):
    rates = [3, 30, 300, 30_000]
    counts = np.random.default_rng(0).poisson(np.repeat(rates, 40))
    for start in ("auto", {"means": rates}):
        result = em_core.fit(counts, 4, start=start, **settings)
        assert not result.degenerate
        assert_allclose(result.means.ravel(), counts.reshape(4, 40).mean(axis=1), rtol=1e-3)


@pytest.mark.parametrize("settings", [{"family": "student-t"}, {"family": "poisson"}, {"noise": True}])
def test_the_bound_is_not_taken_under_another_model_than_that_of_its_parameters(settings):
    result = em_core.fit(GRID, 2, start="kmeans", max_iter=3, **settings)
    assert em_core.lower_bound(GRID, result, result, **settings) == pytest.approx(result.log_likelihood)
    with pytest.raises(em_core.InputError, match=f"Add {next(iter(settings))}="):
        em_core.lower_bound(GRID, result, result)


def test_the_score_of_a_variational_start_is_not_called_a_bound(points):
    result = em_core.fit(points, 3, algorithm="variational", start="kmeans", max_iter=0)
    assert (result.objective_name, result.objective) == ("log-likelihood", result.log_likelihood)


def test_the_notes_on_lines_advise_only_what_lines_can_do(short_search):
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    assert "leaving it out" not in str(em_core.fit(np.c_[x, 2 * x + 1e-4 * noise], 1, family="lines"))
    exact = em_core.fit(np.c_[x, np.abs(x)], 2, family="lines")
    assert exact.notes[-1].endswith("sound fit. Try a lower k.")


def test_a_noise_weight_may_be_any_kind_of_number():
    start = SHAPES | {"weights": [0.25, 0.25], "noise_weight": np.float32(0.5)}
    assert em_core.fit(GRID, 2, noise=True, start=start, max_iter=0).noise_weight == 0.5


def test_select_names_a_faulty_column():
    with pytest.raises(em_core.InputError, match='column "b"'):
        em_core.select([[1, 2], [3, np.nan]], 1, columns=["a", "b"])


def test_parameters_that_the_gaps_leave_open_are_noted():
    whole = np.random.default_rng(0).normal(size=(100, 3)) + 20 * (np.arange(100) >= 50)[:, None]
    hidden, apart, some = whole.copy(), whole.copy(), whole.copy()
    hidden[50:, 1] = apart[::2, 0] = apart[1::2, 2] = some[::3, 1] = np.nan
    start = {"means": [[0, 0, 0], [20, 20, 20]]}
    said = [str(em_core.fit(it, 2, missing="keep", start=start, max_iter=30)) for it in (hidden, apart, some)]
    assert "component 2 have no value in column 2" in said[0]
    assert "No row has both column 1 and column 3" in said[1]
    assert [it.count("arbitrary") for it in said] == [1, 1, 0]
