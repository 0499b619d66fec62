"""Doubts that a fit must voice, and sound data on which it must not."""

import warnings
from itertools import product
from math import comb

import numpy as np
import pytest

import em_core

POISSON, BERNOULLI = {"family": "poisson"}, {"family": "binomial"}


def said(found):
    return " ".join(found.notes)


def notes_at_start(points, k, **settings):
    return said(em_core.fit(points, k, start="points", max_iter=0, **settings))


def counts(seed=0):
    return np.random.default_rng(seed).poisson(np.repeat([3, 30], 100))


@pytest.mark.parametrize("far", [[150], [9999, 9999]])
def test_far_counts_are_named(far):
    rows = "row 201 " if len(far) == 1 else "rows 201 and 202 "
    assert f"Far from the rest: {rows}" in notes_at_start([*counts(), *far], 2, **POISSON)


def test_a_count_far_below_the_rest_is_named():
    assert "Far from the rest: row 201 " in notes_at_start([*counts() + 900, 0], 2, **POISSON)


def test_a_far_count_that_many_rows_have_is_no_outlier():
    assert "Far" not in notes_at_start([1, 2, 3, 400], 2, sample_weight=[50, 60, 40, 30], **POISSON)


def test_no_count_of_a_poisson_mixture_is_called_far():
    rng = np.random.default_rng(1)
    for _ in range(200):
        k, d = rng.integers(1, 5, 2)
        rates = 10 ** rng.uniform(-2, 4, (k, d))
        assert "Far" not in notes_at_start(rng.poisson(rates[rng.integers(k, size=100)]), 1, **POISSON)


def is_identified(d, trials, k):
    """Whether the probabilities of all possible rows move in as many directions as there are parameters."""
    rows = np.array(list(product(range(trials + 1), repeat=d)))
    ways, slopes = np.vectorize(comb)(trials, rows), []
    for p in np.random.default_rng(0).uniform(0.05, 0.95, (k, d)):
        chances = (ways * p**rows * (1 - p) ** (trials - rows)).prod(axis=1)
        slopes += [chances, *(chances * (rows / p - (trials - rows) / (1 - p)).T)]
    return np.linalg.matrix_rank(np.array(slopes)) == len(slopes)


@pytest.mark.parametrize(("d", "trials"), [(1, 4), (1, 5), (2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (4, 1), (5, 1)])
def test_a_binomial_model_is_called_unidentified_exactly_when_its_jacobian_lacks_rank(d, trials):
    points = list(product(range(trials + 1), repeat=d))
    for k in range(1, min(8, len(points)) + 1):
        noted = "cannot be identified" in notes_at_start(points, k, trials=trials, **BERNOULLI)
        assert noted != is_identified(d, trials, k), k


def test_the_bootstrap_and_select_say_that_a_model_is_unidentified():
    rng = np.random.default_rng(2)
    points = rng.random((300, 3)) < rng.choice([0.2, 0.8], (300, 1))
    fit = em_core.fit(points, 3, tol=1e-4, **BERNOULLI)
    for found in (fit, em_core.bootstrap(fit, 50), em_core.select(points, 3, start="kmeans", **BERNOULLI)):
        assert "11 parameters cannot be identified from 7 free cells" in said(found)
    assert "identified" not in said(em_core.select(points, 2, start="kmeans", **BERNOULLI))


@pytest.mark.parametrize("seen", [0, 1])
def test_predicting_warns_of_the_row_that_an_unseen_answer_keeps_out_of_its_class(seen, tmp_path):
    rng = np.random.default_rng(3)
    points = rng.random((200, 9)) < np.repeat([[0.9], [0.1]], 100, axis=0)
    points[:, 8] = [*[seen] * 100, *[0, 1] * 50]
    fit = em_core.fit(points, 2, **BERNOULLI)
    fit.save(tmp_path / "model.json")
    usual, vetoed = [[0] * 8 + [1 - seen], [1] * 8 + [seen]], [1] * 8 + [1 - seen]
    for predict in (fit.predict, fit.predict_proba, em_core.load(tmp_path / "model.json").predict):
        with pytest.warns(UserWarning, match=f"label of row 3 .* has {1 - seen} in column 9") as caught:
            predict([*usual, vetoed])
        assert caught[0].filename == __file__
        with warnings.catch_warnings(action="error"):
            predict(usual)


@pytest.fixture(scope="module")
def claims():
    rng = np.random.default_rng(4)
    return np.column_stack([rng.normal(40, 9, 200), np.where(np.arange(200) < 150, 2.5, rng.exponential(90, 200))])


@pytest.mark.parametrize("remedy", ["floor", "none"])
def test_a_collapse_onto_a_common_value_names_the_column_and_the_value(claims, remedy):
    fit = em_core.fit(claims, 2, columns=["age", "claim"], remedy=remedy)
    assert 'In column "claim", 75% of the rows have the one value 2.5' in said(fit)


def test_select_says_why_one_component_wins_by_default(claims):
    notes = said(em_core.select(claims, 2, columns=["age", "claim"]))
    assert "k = 1 wins only by default" in notes and 'In column "claim"' in notes and "Leave that column out" in notes


def test_a_collapse_onto_a_stray_row_blames_no_column():
    points = np.vstack([np.random.default_rng(5).normal(size=(100, 2)), [[30, 30]]])
    fit = em_core.fit(points, 2, start={"means": [[0, 0], [30, 30]]})
    assert fit.degenerate and "one value" not in said(fit)


def test_one_component_that_beats_sound_rivals_does_not_win_by_default():
    choice = em_core.select(np.random.default_rng(6).normal(size=(200, 2)), 2)
    assert choice.best["bic"].k == 1 and "default" not in said(choice)
