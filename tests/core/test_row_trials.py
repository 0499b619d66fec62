"""Binomial counts whose trials differ by row."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import em_core

pytestmark = pytest.mark.filterwarnings("error")

TRUTH = np.array([[0.15, 0.7], [0.6, 0.3]])
BY_NAME = {"family": "binomial", "trials": "tries"}


def table(n=200, most=60, seed=0):
    rng = np.random.default_rng(seed)
    tries = rng.integers(0, most, n)
    hits = rng.binomial(tries[:, None], TRUTH[(rng.random(n) < 0.6).astype(int)])
    return pd.DataFrame({"a": hits[:, 0], "tries": tries, "b": hits[:, 1]}, dtype=float)


def joint(fit, rows):
    """ln(weight x probability) as (n, K), with a last column for any noise."""
    hits, tries = rows[["a", "b"]].to_numpy(), rows[["tries"]].to_numpy()
    scores = np.array([np.nansum(stats.binom.logpmf(hits, tries, p), axis=1) for p in fit.probabilities])
    scores += np.log(fit.weights[:, None])
    if fit.noise_weight:
        uniform = -np.isfinite(hits).sum(axis=1) * np.log(tries[:, 0] + 1)
        scores = np.vstack([scores, np.log(fit.noise_weight) + uniform])
    return scores.T


@pytest.mark.parametrize("remedy", ["none", "prior"])
@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize("gaps", [False, True])
def test_a_step_gives_the_expected_successes_over_the_expected_trials(remedy, noise, gaps):
    rows = table()
    if gaps:
        rows.loc[::5, "a"] = np.nan
    settings = {
        "remedy": remedy,
        "noise": noise,
        "missing": "keep",
        "start": {"probabilities": [[0.3, 0.5], [0.5, 0.4]]},
    }
    before, after, last = (em_core.fit(rows, 2, max_iter=it, **BY_NAME, **settings) for it in (0, 1, 30))
    scores, half = joint(before, rows), 0.5 * (remedy == "prior")
    shares, hits = special.softmax(scores, axis=1)[:, :2].T, rows[["a", "b"]].to_numpy()
    trials = shares @ (np.isfinite(hits) * rows[["tries"]].to_numpy())
    assert before.log_likelihood == pytest.approx(special.logsumexp(scores, axis=1).sum())
    assert after.probabilities == pytest.approx((shares @ np.nan_to_num(hits) + half) / (trials + 2 * half))
    assert np.diff([entry["objective"] for entry in last.history]).min() > -1e-9
    assert last.n_parameters == 5 + noise


def test_a_name_a_list_and_one_number_give_the_same_fit():
    rows = table().assign(tries=70.0)
    counts, start = rows[["a", "b"]], {"probabilities": TRUTH}
    ways = [(rows, "tries"), (rows, "Tries"), (rows, rows.tries), (counts.to_numpy(), [70] * 200), (counts, 70)]
    fits = [em_core.fit(points, 2, family="binomial", trials=trials, start=start) for points, trials in ways]
    for fit in fits:
        assert fit.bic == pytest.approx(fits[-1].bic)
        assert fit.probabilities == pytest.approx(fits[-1].probabilities)
    assert fits[0].columns == ("a", "b", "tries")


def test_the_search_on_samples_and_the_bootstrap_keep_each_row_with_its_trials():
    fit = em_core.fit(table(4_000, 500), 2, **BY_NAME)
    order = fit.probabilities[:, 0].argsort()
    assert fit.probabilities[order] == pytest.approx(TRUTH, abs=0.003)
    assert fit.notes == []
    interval = em_core.bootstrap(fit, 50).intervals["probabilities"]
    assert interval.low[order] == pytest.approx(TRUTH, abs=0.005)
    assert interval.high[order] == pytest.approx(TRUTH, abs=0.005)


def test_new_rows_bring_their_trials_as_a_column_or_beside_it(tmp_path):
    rows, new = table(), table(20, seed=1)
    fit = em_core.fit(rows[["a", "b"]], 2, family="binomial", trials=rows.tries)
    fit.save(tmp_path / "model.json")
    expected = special.logsumexp(joint(fit, new), axis=1)
    for model in (fit, em_core.load(tmp_path / "model.json")):
        assert model.score_samples(new) == pytest.approx(expected)
        assert model.score_samples(new[["a", "b", "tries"]].to_numpy()) == pytest.approx(expected)
        assert model.score_samples(new[["a", "b"]], trials=new.tries) == pytest.approx(expected)
        assert model.predict([[3, np.nan, 20], [3, 4, np.nan]]).tolist() == [fit.probabilities[:, 0].argmin(), -1]
        filled = model.predict_proba([[3, np.nan]], trials=20) @ fit.probabilities[:, 1] * 20
        assert model.impute([[3, np.nan]], trials=20)[:, 1] == pytest.approx(filled)
        with pytest.raises(em_core.InputError, match="trials for each row"):
            model.predict([[3, 4]])


def test_drawn_rows_follow_their_own_trials_and_so_does_the_noise(tmp_path):
    start = {"probabilities": TRUTH, "weights": [0.4, 0.4], "noise_weight": 0.2}
    fit = em_core.fit(table(), 2, noise=True, start=start, max_iter=0, **BY_NAME)
    fit.save(tmp_path / "model.json")
    for model in (fit, em_core.load(tmp_path / "model.json")):
        rows, labels = model.sample(6_000)
        assert (rows % 1 == 0).all()
        assert (rows <= rows[:, -1:]).all()
        for label, expected in enumerate([[0.5, 0.5], *TRUTH], -1):
            *hits, tries = rows[labels == label].sum(axis=0)
            assert hits / tries == pytest.approx(expected, abs=0.03)


def test_the_notes_go_by_each_rows_trials():
    rows = table()
    rows.loc[0] = 15_000, 100_000, 70_000
    assert em_core.fit(rows, 2, **BY_NAME).notes == []
    few = em_core.fit(table(most=3)[["a", "tries"]], 2, start="points", **BY_NAME)
    assert any("3 parameters cannot be identified from 2 free cells" in note for note in few.notes)
    rows = table()
    rows.loc[rows.a < 0.35 * rows.tries, "b"] = rows.tries
    fit = em_core.fit(rows[rows.tries > 30], 2, **BY_NAME)
    with pytest.warns(UserWarning, match=r'label of row 2 .* has 11 in column "b"'):
        fit.predict([[1, 12, 12], [1, 11, 12]])


@pytest.mark.parametrize(
    ("points", "trials", "message"),
    [
        (table(), "a", r'row 1 .*column "tries": \d+ successes are more than the row\'s trials'),
        (table(), "n", 'no column of that name. Its columns are "a", "tries" and "b"'),
        (table().to_numpy(), "tries", "the columns have no names"),
        (table()[["tries"]], "tries", "only the column of trials"),
        (table(), table().tries + 1, 'other numbers than the column "tries"'),
        ([1, 2, 3], [5, 5], "trials has 2 numbers for 3 rows"),
        ([1, 2, 3], [[5, 5, 5]], "a flat list"),
        ([1, 2, 3], [5, 5.5, 5], "row 2 .*5.5 is not a count"),
        ([1, 2, 3], [5, np.nan, 5], "row 2 .*nan is not a finite number"),
    ],
)
def test_trials_that_cannot_be_are_refused(points, trials, message):
    with pytest.raises(em_core.InputError, match=message):
        em_core.fit(points, 1, family="binomial", trials=trials)


@pytest.mark.parametrize("columns", [["a", "tries"], ["a", "tries", "b"]])
def test_the_picture_shows_the_probabilities(columns):
    fit = em_core.fit(table()[columns], 2, start="kmeans", **BY_NAME)
    heights = [line.get_ydata()[0] for line in fit.plot().lines]
    assert heights == pytest.approx(fit.probabilities[:, 0])
