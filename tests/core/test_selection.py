"""`select` over many structures and over families."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import em_core
from em_core import InputError
from em_core.results.fitted import run_of

QUICK = {"start": "kmeans"}


class Exponential(em_core.Family):
    name = "waiting"
    parameters = {"mean_wait": "positive"}
    support = "non-negative"

    def log_density(self, x, mean_wait):
        return (-x / mean_wait - np.log(mean_wait)).sum(axis=1)

    def maximize(self, x, weights, mean_wait):
        return {"mean_wait": weights @ x / weights.sum()}


def waiting_times():
    rng = np.random.default_rng(0)
    return np.concatenate([rng.exponential(1, 120), rng.exponential(25, 80)])


def crossed_needles():
    """Two clusters of one volume and shape, turned differently: mclust's EEV."""
    rng = np.random.default_rng(0)
    needles = rng.normal(size=(2, 150, 2)) * [3, 0.02]
    return np.concatenate([needles[0] @ [[0.8, 0.6], [-0.6, 0.8]], needles[1] @ [[0.6, -0.8], [0.8, 0.6]] + [20, 0]])


@pytest.fixture(scope="module")
def all_structures():
    return em_core.select(crossed_needles(), 3, covariance="all", **QUICK)


def test_among_all_14_structures_bic_finds_the_one_that_made_the_data(all_structures):
    assert len({row.covariance for row in all_structures.rows}) == 14
    assert repr(all_structures) == "<Selection: 42 fits, best by bic: k=2 EEV>"


def test_usual_means_the_four_of_scikit_learn_and_a_structure_named_twice_is_fitted_once():
    rows = em_core.select(crossed_needles(), 1, covariance=["usual", "VVV", "VEV"]).rows
    assert [row.covariance for row in rows] == ["full", "diag", "tied", "spherical", "VEV"]


def test_a_table_of_many_models_has_the_best_k_of_each_and_every_winner(all_structures):
    text = str(all_structures)
    lines = [line.split() for line in text.splitlines()[1:] if not line.startswith("Note")]
    assert lines[0][:2] == ["2", "EEV"]
    assert len({line[1] for line in lines}) == 14 and len(lines) <= 14 + len(all_structures.best)
    assert all(name in text for name in all_structures.best) and "Of 42 fits" in text


def test_a_picture_of_many_models_names_the_best_few():
    choice = em_core.select(crossed_needles(), [2, 3, 4], covariance="all", **QUICK)
    axes = choice.plot(Figure().subplots())
    legend = [text.get_text() for text in axes.get_legend().get_texts()]
    assert legend[0] == "EEV covariance" and "9 other models" in legend and len(legend) <= 9
    # Round components are worse by thousands. They must not flatten the lines that compete.
    low, high = axes.get_ylim()
    assert low < choice.best["bic"].bic < high < min(row.bic for row in choice.rows if row.covariance == "spherical")
    assert "far worse" in legend


def test_structures_that_the_data_rule_out_share_one_note():
    x = crossed_needles()
    choice = em_core.select(np.column_stack([x, x.sum(axis=1)]), 1, covariance="all")
    assert {row.covariance for row in choice.rows} == {"diag", "spherical", "EII", "EEI", "VEI", "EVI"}
    assert sum("left out" in note for note in choice.notes) == 1


def test_two_exponentials_of_the_users_own_beat_gaussians_on_waiting_times():
    x = waiting_times()
    choice = em_core.select(x, 3, family=["gaussian", Exponential()], covariance=["full", "tied"])
    assert [row.model for row in choice.rows[::3]] == [("gaussian", "full"), ("gaussian", "tied"), ("waiting", None)]
    assert choice.rows[6].bic == pytest.approx(-2 * stats.expon.logpdf(x, scale=x.mean()).sum() + np.log(len(x)))
    assert choice.to_dict()["best"]["bic"] == {"k": 2, "family": "waiting", "covariance": None, "row": 7}
    assert choice.to_dict()["rows"][7]["family"] == choice.best["elbow"].family == "waiting"
    assert str(choice).split()[:3] == ["k", "family", "covariance"]
    assert choice.plot(Figure().subplots()).get_title("left").endswith("k = 2, waiting")
    assert not any("ignored" in note or "no effect" in note for note in choice.notes)


def test_a_family_that_cannot_take_the_data_is_left_out_with_a_note():
    choice = em_core.select(waiting_times() - 1, 1, family=[Exponential, "poisson", "gaussian"])
    assert [row.family for row in choice.rows] == ["gaussian"]
    assert [note.split(".")[0] for note in choice.notes[:2]] == [
        "The family waiting was left out",
        "The family poisson was left out",
    ]


@pytest.mark.parametrize("families", [["poisson", "gaussian"], ["gaussian", "lines"], [Exponential, "binomial"]])
def test_likelihoods_of_different_kinds_are_never_ranked(families):
    counts = np.random.default_rng(0).binomial(9, 0.5, (50, 2))
    with pytest.raises(InputError, match="cannot rank one against the other"):
        em_core.select(counts, 2, family=families, trials=9)


def test_a_familys_own_setting_reaches_only_it():
    counts = np.random.default_rng(0).binomial(9, 0.5, 80)
    choice = em_core.select(counts, 1, family=["poisson", "binomial"], trials=9)
    expected = [stats.poisson.logpmf(counts, counts.mean()), stats.binom.logpmf(counts, 9, counts.mean() / 9)]
    assert [row.fit.log_likelihood for row in choice.rows] == pytest.approx([it.sum() for it in expected])
    assert not any("trials" in note for note in choice.notes)
    assert any("dof" in note for note in em_core.select(counts, 1, family=["poisson"], dof=3).notes)


def test_two_families_of_one_name_are_refused():
    with pytest.raises(InputError, match='two of the families are called "waiting"'):
        em_core.select(waiting_times(), 1, family=[Exponential(), Exponential()])


def test_counts_given_their_trials_are_not_ranked_against_counts_of_every_column():
    rows = np.random.default_rng(0).binomial(9, 0.5, (50, 2)) + np.array([0, 9])
    with pytest.raises(InputError, match="given the last column"):
        em_core.select(rows, 1, family=["poisson", "binomial"], trials="n", columns=["wins", "n"])


def test_a_k_that_is_plainly_too_large_gets_a_short_search_and_the_others_a_full_one(blobs):
    points, _ = blobs(gap=4, size=50)
    rows = em_core.select(points, 6).rows
    alone = {k: em_core.fit(points, k) for k in (2, 3, 6)}
    for k in (2, 3):
        assert rows[k - 1].fit.log_likelihood == pytest.approx(alone[k].log_likelihood, abs=1e-3)
    assert run_of(rows[5].fit).starts < run_of(alone[6]).starts / 4
    heights = [row.fit.log_likelihood for row in rows]
    assert heights == sorted(heights)


def test_a_late_k_still_wins_after_one_that_loses():
    corners = np.vstack([np.eye(3), -np.eye(3)])
    points = np.repeat(corners, 15, axis=0) + 0.25 * np.random.default_rng(1).normal(size=(90, 3))
    choice = em_core.select(points, 7, covariance="tied")
    assert choice.rows[2].bic > choice.rows[1].bic + 5
    assert choice.best["bic"].k == 6
    assert choice.best["bic"].bic == pytest.approx(em_core.fit(points, 6, covariance="tied").bic, abs=1e-2)
