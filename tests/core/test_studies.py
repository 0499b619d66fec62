import json

import numpy as np
import pytest

import em_core
from em_core.studies.census import wilson_interval

NARROW = {"remedy": "none", "start_spread": 0.5, "bounds": [[-25, 25], [-25, 25]], "max_iter": 200}


@pytest.fixture(scope="module")
def census(blobs):
    return em_core.census(blobs(size=30)[0], 3, 40, seed=100, **NARROW)


def test_each_trial_of_a_census_replays_from_its_seed_and_from_its_start(blobs, census):
    points, _ = blobs(size=30)
    assert [trial.seed for trial in census.trials] == list(range(100, 140))
    for trial in census.trials[:20]:
        for start in ({"start": "random", "seed": trial.seed}, {"start": trial.start}):
            again = em_core.fit(points, 3, **NARROW, **start)
            assert (again.status, again.to_dict()["degenerate"]) == (trial.status, trial.degenerate)
            assert abs(again.iterations - trial.iterations) <= 1
            assert again.objective == pytest.approx(trial.objective, rel=1e-6)


def test_a_census_accounts_for_every_trial(census):
    assert 0 < census.collapsed < 40 and len(census.optima) > 1
    assert census.collapsed + census.unfinished + sum(optimum.runs for optimum in census.optima) == 40
    assert census.collapse_rate == sum(trial.status == "collapsed" for trial in census.trials) / 40
    assert census.interval[0] < census.collapse_rate < census.interval[1]
    assert census.optima[0].objective == max(it.objective for it in census.trials if it.status == "converged")
    assert json.loads(json.dumps(census.to_dict(), allow_nan=False))["n"] == 40
    assert str(census).startswith(f"{census.collapsed} of 40 starts collapsed")


def test_wide_starts_collapse_less_often_than_narrow_ones(blobs, census):
    wide = em_core.census(blobs(size=30)[0], 3, 40, **{**NARROW, "start_spread": 15})
    assert wide.interval[1] < census.interval[0]


@pytest.mark.parametrize("algorithm", ["kmeans", "kmedoids"])
def test_a_census_of_costs_has_the_lowest_first(algorithm):
    points = np.random.default_rng(0).uniform(size=(60, 2))
    costs = [optimum.objective for optimum in em_core.census(points, 9, 20, algorithm=algorithm).optima]
    assert len(costs) > 1 and costs == sorted(costs)


def test_a_census_needs_starts_that_vary(points):
    with pytest.raises(em_core.InputError, match="starts that vary"):
        em_core.census(points, 3, start="auto")


@pytest.mark.parametrize(("hits", "n"), [(0, 20), (1, 29), (81, 263), (20, 20)])
def test_the_ends_of_the_interval_are_1_96_standard_errors_from_the_rate(hits, n):
    for end in wilson_interval(hits, n):
        assert (hits / n - end) ** 2 == pytest.approx(1.959964**2 * end * (1 - end) / n)


def test_every_criterion_finds_three_clear_clusters(blobs):
    points, truth = blobs(size=40)
    chosen = em_core.select(points, 5, labels=truth, start="kmeans", restarts=3)
    assert {name: chosen.best[name].k for name in ("bic", "icl", "silhouette", "elbow", "ari")} == dict.fromkeys(
        ("bic", "icl", "silhouette", "elbow", "ari"), 3
    )
    assert chosen.rows[0].silhouette is None and chosen.rows[2].ari == 1
    assert json.loads(json.dumps(chosen.to_dict(), allow_nan=False))["best"]["bic"]["row"] == 2
    assert "best: bic" in str(chosen).splitlines()[3]


def test_bic_finds_the_structure_that_made_the_data():
    rng = np.random.default_rng(1)
    points = np.vstack([rng.normal([0, 0], [3, 0.5], (150, 2)), rng.normal([0, 9], [0.5, 2], (150, 2))])
    best = em_core.select(points, 3, covariance=["full", "diag", "tied", "spherical"], start="kmeans").best["bic"]
    assert (best.k, best.covariance) == (2, "diag")


def test_a_collapsed_fit_is_flagged_and_never_wins(blobs):
    points = np.vstack([blobs(k=2)[0], [[0, 30]] * 8])
    chosen = em_core.select(points, 3, start="kmeans")
    assert chosen.rows[2].collapsed and chosen.rows[2].bic < chosen.best["bic"].bic
    assert not any(row.collapsed for row in chosen.best.values())
    assert "never a winner: k = 3" in " ".join(chosen.notes)


def test_what_cannot_be_fitted_is_left_out_with_a_note():
    chosen = em_core.select([[0, 0], [1, 0], [0, 1]] * 4, 5, algorithm="kmeans")
    assert [row.k for row in chosen.rows] == [1, 2, 3]
    assert "k above 3 was left out" in " ".join(chosen.notes)


@pytest.mark.parametrize("shift", [0, 1.7e9])
def test_the_silhouette_of_a_small_example(shift):
    # Row 0 has a = 1 and b = 4, row 1 has a = 1 and b = 3, and a row alone in its cluster counts 0.
    assert em_core.silhouette(np.array([0, 1, 4]) + shift, ["a", "a", "b"]) == pytest.approx((3 / 4 + 2 / 3) / 3)


def test_the_adjusted_rand_index_ignores_names_and_does_not_overflow():
    assert em_core.adjusted_rand_index([0, 0, 1, 1], ["x", "x", "y", "z"]) == pytest.approx(4 / 7)
    rows = np.arange(150_000)
    assert em_core.adjusted_rand_index(rows % 2, 1 - rows % 2) == 1
    assert abs(em_core.adjusted_rand_index(rows % 2, rows % 3)) < 1e-4


def test_labels_that_do_not_fit_are_refused(points):
    with pytest.raises(em_core.InputError, match="2 labels for 180 rows"):
        em_core.silhouette(points, [0, 1])
    with pytest.raises(em_core.InputError, match="only one cluster"):
        em_core.silhouette(points, [0] * 180)
