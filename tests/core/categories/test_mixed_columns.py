"""A family for each column, and spikes. Densities come from SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import em_core

FAMILY = {"debt": "0 or gamma", "visits": "0 or poisson", "wait": "exponential", "hours": "40 or gaussian"}


def applicants(n=300):
    rng = np.random.default_rng(0)
    rich = rng.random(n) < 0.5
    return pd.DataFrame(
        {
            "debt": rng.gamma(3, 100 + 400 * rich) * (rng.random(n) > 0.7 - 0.3 * rich),
            "age": rng.normal(30 + 20 * rich, 4),
            "region": np.where(rng.random(n) < 0.2 + 0.6 * rich, "north", "south"),
            "visits": rng.poisson(2 + 4 * rich) * (rng.random(n) > 0.3),
            "wait": rng.exponential(1 + rich),
            "hours": np.where(rng.random(n) < 0.5, 40, rng.normal(30 + 15 * rich, 3)),
        }
    )


@pytest.fixture(scope="module")
def result():
    return em_core.fit(applicants(), 2, family=FAMILY, start="kmeans", max_iter=30)


def test_the_density_is_the_product_of_the_parts(result, tmp_path):
    frame = applicants()
    debt, age, region, visits, wait, hours = (frame[name].to_numpy() for name in frame)
    total = 0.0
    for j, weight in enumerate(result.weights):
        no_debt, no_visits, full_time = result.spike_probabilities[j]
        mean, covariance = result.means[j], result.covariances[j]
        counts = stats.poisson(result.rates[j, 0])
        amounts = stats.gamma(result.gamma_shapes[j, 0], scale=result.gamma_scales[j, 0])
        age_alone = stats.norm(mean[0], covariance[0, 0] ** 0.5).pdf(age)
        both = stats.multivariate_normal(mean, covariance).pdf(np.column_stack([age, hours]))
        total += (
            weight
            * np.where(debt == 0, no_debt, (1 - no_debt) * amounts.pdf(debt))
            * np.where(visits == 0, no_visits, (1 - no_visits) * counts.pmf(visits) / counts.sf(0))
            * np.where(hours == 40, full_time * age_alone, (1 - full_time) * both)
            * result.probabilities[0][j, (region == "south").astype(int)]
            * stats.expon(scale=result.scales[j, 0]).pdf(wait)
        )
    assert result.log_likelihood == pytest.approx(np.log(total).sum())
    assert result.n_parameters == 1 + 2 * (5 + 1 + 2 + 1 + 1 + 3)
    result.save(tmp_path / "model.json")
    assert em_core.load(tmp_path / "model.json").score_samples(frame[frame.columns[::-1]]) == pytest.approx(
        np.log(total)
    )


def test_samples_and_imputed_cells_have_the_fitted_means(result):
    points, labels = result.sample(20_000)
    numbers = np.delete(points, 2, axis=1).astype(float)
    assert (numbers[:, 0] == 0).mean() == pytest.approx(result.weights @ result.spike_probabilities[:, 0], abs=0.02)
    north = points[:, 2] == "north"
    expected = result.impute([[None, None, "north", None, None, None]])[0]
    assert np.delete(expected, 2).astype(float) == pytest.approx(numbers[north].mean(axis=0), rel=0.04)
    assert set(labels) == {0, 1}


@pytest.mark.parametrize(
    "settings", [{"covariance": "VEV"}, {"covariance": "tied"}, {"remedy": "prior"}, {"algorithm": "hard-em"}]
)
def test_the_objective_never_falls(settings):
    frame = applicants(150)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.1)
    history = em_core.fit(frame, 2, family=FAMILY, missing="keep", start="points", max_iter=8, **settings).history
    assert len(history) > 2 and np.diff([entry["objective"] for entry in history]).min() > -1e-8


def test_the_note_on_a_collapse_offers_the_spike_that_cures_it():
    frame = applicants()[["age", "debt"]]
    start = {"means": [[40, 0], [40, 900]], "covariances": [np.diag([99, 1]), np.diag([99, 1e5])]}
    assert any('"0 or gamma"' in note for note in em_core.fit(frame, 2, start=start).notes)
    assert em_core.select(frame, 2, family={"debt": "0 or gamma"}, start="kmeans").best["bic"].k == 2


@pytest.mark.parametrize(
    ("change", "family", "words"),
    [
        ({"age": ["4O", *range(29)]}, "auto", 'row 1 .*"4O" is not a number, though most'),
        ({}, "gaussian", 'set family to "auto"'),
        ({}, {"region": "gamma"}, 'column "region": "(north|south)" is not a number'),
        ({}, {"dept": "gamma"}, 'names the column "dept"'),
        ({}, {"debt": "gamma"}, 'column "debt": the family "gamma" needs numbers above 0'),
        ({}, {"debt": "0 or lines"}, "not a family for a column"),
    ],
)
def test_a_refusal_names_the_cause(change, family, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.fit(applicants(30).assign(**change), 2, family=family)
