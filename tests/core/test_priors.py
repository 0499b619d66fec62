"""Priors must leave clear groups as they are, or say that they have not."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core


def groups(centres, size=100, seed=0):
    """Round groups of deviation 1, as (groups, rows, columns)."""
    centres = np.array(centres, dtype=float).reshape(len(centres), 1, -1)
    return centres + np.random.default_rng(seed).normal(size=(len(centres), size, centres.shape[-1]))


def widenings(result):
    return [note for note in result.notes if note.startswith("The prior has made")]


def test_the_remedy_prior_says_how_much_it_has_widened_components():
    apart = groups([0, 100])
    result = em_core.fit(np.vstack(apart), 2, remedy="prior")
    times = (np.sqrt(result.covariances.ravel()) / apart.std(axis=(1, 2))).max()
    [note] = widenings(result)
    assert times > 2 and f"components 1 and 2 up to {times:.1f} times as wide" in note
    assert not widenings(em_core.fit(np.vstack(apart), 2, remedy="prior", strength=1e-3))
    assert not widenings(em_core.fit(np.vstack(groups([0, 8])), 2, remedy="prior"))


def variational(points, k=6, **settings):
    return em_core.fit(points, k, algorithm="variational", **settings)


@pytest.mark.parametrize("centres", [[0, 100], [0, 8, 100], [0, 8, 1e6], [[0, 0], [6, 6], [3e4, 3e4]]], ids=str)
def test_variational_bayes_finds_groups_however_far_apart_and_does_not_widen_them(centres):
    rows = groups(centres)
    result = variational(np.vstack(rows))
    labels = result.labels.reshape(len(centres), -1)
    assert (labels == labels[:, :1]).all() and len(set(labels[:, 0])) == len(centres)
    assert_allclose(np.sqrt(result.covariances[labels[:, 0]].diagonal(axis1=1, axis2=2)), rows.std(axis=1), rtol=0.04)
    assert not widenings(result)


def test_spare_components_fade_on_many_rows_and_the_run_replays():
    points = np.vstack(groups([[0, 0], [8, 0], [4, 7]], size=10_000))
    result = variational(points, 10)
    assert (result.weights > 1e-4).sum() == 3 and result.status == "converged"
    assert variational(points, 10, start=result.history[0]).objective == pytest.approx(result.objective, rel=1e-12)


def test_a_faded_component_takes_no_row_in_the_gap_between_groups():
    result = variational(np.vstack(groups([0, 1_000])))
    assert result.predict([[500]])[0] in result.labels


@pytest.mark.parametrize("priors", [{}, {"mean_precision_prior": 1, "covariance_prior": "data"}], ids=str)
def test_a_very_far_row_leaves_variational_bayes_finite(priors):
    result = variational(np.vstack([*groups([[0, 0]], size=24), [1e9, 1e9]]), 3, **priors)
    assert np.isfinite(result.objective) and result.labels[-1] not in result.labels[:-1]


def test_priors_as_wide_as_the_data_say_that_they_have_widened_components():
    result = variational(np.vstack(groups([0, 100])), 2, mean_precision_prior=1, covariance_prior="data")
    assert np.sqrt(result.covariances).min() > 6 and "covariance_prior" in widenings(result)[0]


def test_one_component_has_the_posterior_of_the_textbook_under_given_priors(points):
    (n, d), prior = points.shape, np.array([[30.0, -4.0], [-4.0, 2.0]])
    result = variational(points, 1, mean_precision_prior=0.2, covariance_prior=prior, standardize=True)
    scatter = prior + n * np.cov(points.T, bias=True)
    assert_allclose(result.covariances[0], scatter / (d + n))
    gammas = sum(math.lgamma((d + n - j) / 2) - math.lgamma((d - j) / 2) for j in range(d))
    sizes = d * np.linalg.slogdet(prior)[1] - (d + n) * np.linalg.slogdet(scatter)[1]
    evidence = gammas + (sizes + d * math.log(0.2 / (n + 0.2)) - n * d * math.log(math.pi)) / 2
    assert result.objective == pytest.approx(evidence, rel=1e-12)
    assert (
        variational(points, 1, covariance_prior=3).objective
        == variational(points, 1, covariance_prior=3 * np.eye(2)).objective
    )


@pytest.mark.parametrize(
    ("prior", "words"),
    [
        ("wide", "not a choice"),
        (0, "Give a number"),
        ([1, 2], "square matrix"),
        ([[1, np.nan], [0, 1]], "finite"),
        ([[1, 2], [2, 1]], "positive definite"),
        ([[1, 0.5], [0, 1]], "symmetric"),
        (np.eye(3), "need 2 x 2"),
        (1e-190, "out of all proportion"),
    ],
)
def test_a_covariance_prior_that_is_no_covariance_of_the_data_is_refused(points, prior, words):
    with pytest.raises(em_core.InputError, match=words):
        variational(points, covariance_prior=prior)


def test_a_saved_model_keeps_the_prior_that_its_rows_chose(tmp_path):
    points = np.vstack(groups([0, 5, 100], size=20))
    result = variational(points)
    result.save(tmp_path / "model.json")
    assert_allclose(em_core.load(tmp_path / "model.json").predict_proba(points), result.predict_proba(), atol=1e-12)
