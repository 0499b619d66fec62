"""Missing cells under every family, in the fitted rows and in new ones; and the response that lines predict."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import em_core

pytestmark = pytest.mark.filterwarnings("error")


def punched(points, share=0.2, seed=1):
    """With gaps at random, but at least one value in each row."""
    gaps = np.random.default_rng(seed).random(points.shape) < share
    gaps[gaps.all(axis=1), 0] = False
    return np.where(gaps, np.nan, points)


def heavy_tailed(d=3):
    rng, shape = np.random.default_rng(0), 0.6 + 0.4 * np.eye(d)
    groups = [stats.multivariate_t(np.full(d, at), shape, df=4).rvs(70, rng) for at in (0, 6)]
    return np.vstack(groups) * [1, 10, 0.1][:d] + [5, 1000, 0][:d]


def two_lines():
    rng = np.random.default_rng(2)
    x, upper = rng.uniform(0, 10, 120), rng.random(120) < 0.4
    return np.column_stack([x, np.where(upper, 30 - x, 1 + 0.5 * x) + rng.normal(0, 0.5, 120)])


def t_log_densities(points, weights, means, scales, dofs):
    scores = np.empty((len(weights), len(points)))
    for seen in np.unique(~np.isnan(points), axis=0):
        rows = (~np.isnan(points) == seen).all(axis=1)
        for j, (weight, mean, scale, dof) in enumerate(zip(weights, means, scales, dofs, strict=True)):
            part = stats.multivariate_t(mean[seen], scale[np.ix_(seen, seen)], df=dof)
            scores[j, rows] = np.log(weight) + part.logpdf(points[rows][:, seen])
    return special.logsumexp(scores, axis=0)


@pytest.mark.parametrize("covariance", ["full", "diag", "tied", "spherical", "VEV"])
def test_student_t_with_gaps_climbs_the_likelihood_of_the_observed_cells(covariance):
    points = punched(heavy_tailed())
    settings = {"family": "student-t", "missing": "keep", "covariance": covariance}
    fit = em_core.fit(points, 2, start="kmeans", max_iter=30, **settings)
    expected = t_log_densities(points, fit.weights, fit.means, fit.covariances, fit.dof)
    assert fit.score_samples() == pytest.approx(expected)
    assert fit.log_likelihood == pytest.approx(expected.sum())
    assert np.diff([entry["objective"] for entry in fit.history]).min() > -1e-9


def test_student_t_with_gaps_ends_where_a_general_optimiser_finds_nothing_better():
    points = punched(heavy_tailed(2)[:70], 0.3)
    fit = em_core.fit(points, 1, family="student-t", missing="keep", start="points", tol=1e-12)
    root = np.linalg.cholesky(fit.covariances[0])

    def loss(change):
        lower = root @ np.array([[1 + change[2], 0], [change[3], 1 + change[4]]])
        mean, dof = fit.means[0] + root @ change[:2], fit.dof[0] * np.exp(change[5])
        return -t_log_densities(points, [1], [mean], [lower @ lower.T], [dof]).sum()

    assert -optimize.minimize(loss, np.zeros(6)).fun == pytest.approx(fit.log_likelihood, abs=1e-5)


def test_student_t_fills_a_gap_by_regression_on_the_other_cells():
    fit = em_core.fit(heavy_tailed(2)[:70], 1, family="student-t")
    (mean,), (scale,) = fit.means, fit.covariances
    assert fit.impute([[7, np.nan]])[0, 1] == pytest.approx(mean[1] + scale[0, 1] / scale[0, 0] * (7 - mean[0]))


@pytest.mark.parametrize("noise", [False, True])
def test_lines_leave_out_the_rows_with_gaps_and_fill_in_only_the_response(noise):
    whole = two_lines()
    points = np.vstack([[[4, np.nan], [np.nan, 3]], whole])
    fit = em_core.fit(points, 2, family="lines", missing="keep", noise=noise)
    assert fit.log_likelihood == pytest.approx(em_core.fit(whole, 2, family="lines", noise=noise).log_likelihood)
    assert fit.n == len(whole)
    assert fit.labels[:2].tolist() == [-1, -1]
    assert any(note.startswith("2 rows lack the response or a predictor") for note in fit.notes)
    from_noise = (fit.noise_weight or 0) * (whole[:, 1].min() + whole[:, 1].max()) / 2
    filled = fit.impute()
    assert filled[0, 1] == pytest.approx(fit.weights @ (fit.intercepts + 4 * fit.slopes[:, 0]) + from_noise)
    assert np.isnan(filled[1, 0])
    json.dumps(fit.to_dict(), allow_nan=False)


def test_lines_refuse_a_table_with_no_whole_row():
    with pytest.raises(em_core.InputError, match="Every row lacks the response or a predictor"):
        em_core.fit([[1, np.nan], [np.nan, 2]], 1, family="lines", missing="keep")


def test_lines_predict_the_response_from_a_result_and_from_its_file(tmp_path):
    fit = em_core.fit(pd.DataFrame(two_lines() * [1, 100], columns=["dose", "y"]), 2, family="lines")
    fit.save(tmp_path / "lines.json")
    model, doses = em_core.load(tmp_path / "lines.json"), np.array([1.0, 20.0, np.nan])
    lines = fit.intercepts + doses[:, None] * fit.slopes[:, 0]
    forecasts = [
        fit.predict_response(doses),
        fit.predict_response(pd.DataFrame({"dose": doses, "y": 5.0})),
        model.predict_response(doses),
        model.predict_response(pd.DataFrame({"name": list("abc"), "dose": doses})),
    ]
    for mean, components in forecasts:
        assert components == pytest.approx(lines, nan_ok=True)
        assert mean == pytest.approx(lines @ fit.weights, nan_ok=True)
    assert fit.predict_response().components.shape == (120, 2)
    with pytest.raises(em_core.InputError, match="3 columns, and the fit has 1 predictor"):
        fit.predict_response([[1, 2, 3]])
    with pytest.raises(em_core.InputError, match="no response"):
        em_core.fit(two_lines(), 1).predict_response([1])


COUNTS = np.random.default_rng(3).binomial(6, np.repeat([[0.2, 0.3, 0.1], [0.8, 0.6, 0.7]], 50, axis=0))
MARGINALS = {
    "gaussian": lambda fit, x: stats.norm.pdf(x, fit.means[:, 1], fit.deviations[:, 1]),
    "student-t": lambda fit, x: stats.t.pdf(x, fit.dof, fit.means[:, 1], fit.deviations[:, 1]),
    "poisson": lambda fit, x: stats.poisson.pmf(x, fit.rates[:, 1]),
    "binomial": lambda fit, x: stats.binom.pmf(x, 6, fit.probabilities[:, 1]),
}


@pytest.mark.parametrize("family", MARGINALS)
def test_a_fit_of_complete_rows_labels_a_row_by_the_cells_that_it_has(family, tmp_path):
    points, cell = (COUNTS, 3) if family in ("poisson", "binomial") else (heavy_tailed(), 1030)
    fit = em_core.fit(points, 2, family=family, trials=6 if family == "binomial" else None, start="kmeans")
    fit.save(tmp_path / "model.json")
    joint, rows = fit.weights * MARGINALS[family](fit, cell), [[np.nan, cell, np.nan], [np.nan] * 3]
    for model in (fit, em_core.load(tmp_path / "model.json")):
        assert model.predict(rows).tolist() == [joint.argmax(), -1]
        assert model.predict_proba(rows)[0] == pytest.approx(joint / joint.sum())
        assert model.score_samples(rows)[0] == pytest.approx(np.log(joint.sum()))
        assert np.isfinite(model.impute(rows)).all()


def test_a_fit_that_dropped_rows_with_gaps_drops_new_ones_and_kmeans_refuses_them():
    assert em_core.fit(COUNTS, 2, family="poisson", missing="drop").predict([[np.nan, 1, 1]]).tolist() == [-1]
    with pytest.raises(em_core.InputError, match="nan is not a finite number"):
        em_core.fit(COUNTS, 2, algorithm="kmeans").predict([[np.nan, 1, 1]])


def test_a_saved_model_of_positive_amounts_drops_a_row_without_a_warning(tmp_path):
    em_core.fit(COUNTS + 0.5, 1, family="gamma", missing="drop").save(tmp_path / "model.json")
    assert em_core.load(tmp_path / "model.json").predict([[np.nan, 1, 1], [1, 1, 1]]).tolist() == [-1, 0]
