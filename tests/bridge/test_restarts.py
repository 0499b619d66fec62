import pytest
from scipy.stats import binomtest

import em_core
from em_core.settings.checked import applicable
from tests.bridge.study_line import NARROW, Line, three_clusters


def census(line, settings, count, **args):
    trials = []
    while True:
        reply = line.ask("restarts.census", settings, count=count, **args)
        trials += reply["trials"]
        if reply["done"]:
            return sorted(trials, key=lambda trial: trial["seed"])


def tally(settings, *censuses):
    return Line(three_clusters()).ask("restarts.tally", settings, censuses=censuses)


def test_a_census_in_slices_adds_up_to_the_librarys():
    trials = census(Line(three_clusters()), NARROW, 40, ms=0)
    reply = tally(NARROW, [[it["seed"], it["outcome"], it["objective"]] for it in trials])
    expected = em_core.census(three_clusters(), restarts=40, **NARROW)
    collapsed = reply["rates"][0]["collapsed"]
    assert 0 < collapsed["count"] == expected.collapsed < 40
    assert collapsed["interval"] == pytest.approx(binomtest(expected.collapsed, 40).proportion_ci(method="wilson"))
    assert sorted(seed for group in reply["groups"] for seed in group["seeds"]) == list(range(40))
    found = {tuple(group["seeds"]) for group in reply["groups"] if "objective" in group}
    assert found == {tuple(sorted(optimum.seeds)) for optimum in expected.optima}


def test_ranges_of_seeds_on_new_workers_add_up_to_the_whole_census():
    whole = census(Line(three_clusters()), NARROW, 12)
    ranges = [census(Line(three_clusters()), NARROW | {"seed": first}, 4) for first in (0, 4, 8)]
    assert [it for trials in ranges for it in trials] == [pytest.approx(it) for it in whole]


@pytest.mark.parametrize(
    ("columns", "changes"),
    [
        *((2, {"remedy": remedy}) for remedy in ("none", "floor", "ridge", "prior", "reseed")),
        *((2, {"algorithm": algorithm}) for algorithm in ("hard-em", "kmeans", "kmedoids")),
        (1, {"bounds": None}),
        (4, {"bounds": None, "start": "points", "standardize": True}),
    ],
)
def test_each_start_replays_to_the_end_that_the_census_reported(columns, changes):
    points, settings = three_clusters(columns), {**NARROW, "max_iter": 60, **changes}
    line, rows = Line(points), list(range(0, 90, 7))
    for trial in census(line, settings, 8, rows=rows):
        seeded = {**settings, "seed": trial["seed"]}
        end = line.replay(seeded, trial["start"])
        assert [fault["component"] for fault in end["degenerate"]] == trial["faulty"]
        assert end["objective"] == pytest.approx(trial["objective"], rel=1e-6)
        if not trial["faulty"]:
            labels = em_core.fit(points, **applicable(seeded)).labels[rows]
            assert [int(digit, 36) for digit in trial["labels"]] == labels.tolist()


def test_the_best_optimum_is_the_best_sound_one_of_any_census():
    mine = [[0, "optimum", 10.0], [1, "point", 99.0], [2, "doubtful", 50.0], [3, "unfinished", 5.0]]
    other = [[0, "optimum", 20.0], [1, "optimum", 10.0]]
    reply = tally(NARROW, mine, other)
    assert [group["outcome"] for group in reply["groups"]] == ["point", "optimum", "doubtful", "unfinished"]
    assert [rate["missed"]["count"] for rate in reply["rates"]] == [4, 1]
    assert tally({**NARROW, "fix_covariances": True}, mine, other)["groups"][0]["outcome"] == "best"
    assert tally({**NARROW, "algorithm": "kmeans"}, other)["groups"][0] == {
        "outcome": "best",
        "objective": 10.0,
        "seeds": [1],
    }
