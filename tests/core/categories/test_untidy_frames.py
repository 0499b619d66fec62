"""Frames as analysts have them, where categories, labels, pins and sequences meet."""

import numpy as np
import pandas as pd
import pytest

import em_core
from em_core.estimators import GaussianMixture

GROUP = np.arange(60) // 10 % 2
TABLE = pd.DataFrame(
    {
        "income": np.random.default_rng(0).normal(30 + 25 * GROUP, 4),
        "region": np.array(["North", "South"])[GROUP],
        "person": np.repeat(["ann", "bo"], 30),
        "day": [f"2024-01-{day:02}" for day in range(1, 31)] * 2,
        "kind": np.where(np.arange(60) % 3, None, np.array(["low", "high"])[GROUP]),
        "times": 1 + np.arange(60) % 3,
    }
)
QUICK = {"start": "kmeans", "max_iter": 3, "tol": 0}


def test_dates_that_are_text_are_not_fitted_or_profiled_as_levels():
    result = em_core.fit(TABLE[["income", "day", "region"]], 2, family="auto", **QUICK)
    assert result.columns == ("income", "region")
    assert 'Left out column "day": it holds dates or times.' in result.notes
    assert "2024" not in str(em_core.profile(result, TABLE))


@pytest.mark.parametrize(
    ("setting", "column", "model"),
    [("known", "kind", "mixture"), ("sample_weight", "times", "mixture"), ("sequences", "person", "hmm")],
)
def test_a_series_in_another_order_than_its_table_draws_a_warning(setting, column, model):
    with pytest.warns(UserWarning, match=f"{setting} has the index of the table, but in another order") as caught:
        em_core.fit(TABLE[["income"]].iloc[::-1], 2, model=model, **{setting: TABLE[column]}, **QUICK)
    assert [it.filename for it in caught] == [__file__]


def test_a_start_whose_levels_were_others_is_refused():
    table = TABLE[["income", "region"]]
    earlier = em_core.fit(table, 2, family="auto", **QUICK)
    for start in (earlier, earlier.to_dict()):
        with pytest.raises(em_core.InputError, match='levels "North" and "South", and column 2 has "South" and "West"'):
            em_core.fit(table.replace("North", "West"), 2, family="auto", start=start)
    again = em_core.fit(table.replace("North", "NORTH"), 2, family="auto", start=earlier, max_iter=0)
    assert again.log_likelihood == pytest.approx(earlier.log_likelihood)


def test_a_known_label_is_one_however_its_accent_is_stored():
    known = ["caf\u00e9", "cafe\u0301", "tea"] + [None] * 57
    assert em_core.fit(TABLE.income, 2, known=known, **QUICK).cluster_names == ["caf\u00e9", "tea"]


@pytest.mark.parametrize(("spelling", "words"), [("Bo", 'The ids "Bo" and "bo"'), ("bo.", 'id "bo." of sequences')])
def test_a_typo_that_parts_a_sequence_is_named(spelling, words):
    ids = TABLE.person.mask(TABLE.index == 30, spelling)
    notes = em_core.fit(TABLE.income, 2, model="hmm", sequences=ids, **QUICK).notes
    assert sum(words in note for note in notes) == 1


def test_two_spellings_of_an_id_are_named_though_other_sequences_lie_between():
    notes = em_core.fit(TABLE.income, 2, model="hmm", sequences=np.repeat(["Ann", "bo", "ann"], 20), **QUICK).notes
    assert sum('The ids "Ann" and "ann"' in note for note in notes) == 1


def test_choosing_k_leaves_out_a_k_with_no_room_for_the_weight_beside_a_pinned_one():
    choice = em_core.select(TABLE.income, 3, pins={"weights": [0.3]}, **QUICK)
    assert [row.k for row in choice.rows] == [2, 3]


def test_a_collapse_beside_a_spike_names_the_one_other_value():
    debts = np.where(GROUP, np.random.default_rng(1).gamma(9, 2, 60), 0)
    debts[4] = 2.5
    start = {"means": [[30], [55]], "covariances": [[[16]], [[16]]], "shapes": [[5], [9]], "scales": [[0.5], [2]]}
    start["spike_probabilities"] = [[0.9], [0.1]]
    table = TABLE[["income"]].assign(debt=debts)
    result = em_core.fit(table, 2, family={"debt": "0 or gamma"}, start=start, remedy="none")
    assert 'onto 2.5, its only value beside the spike in column "debt", 1 row in all: row 5' in result.notes[0]


def test_a_share_among_few_values_says_that_it_is_of_those():
    found = em_core.profile(em_core.fit(TABLE.income, 2, **QUICK), TABLE[["kind", "region"]])
    for cluster in found.clusters:
        assert "(100% against 0%, where it is known)" in cluster.sentence and "(100% against 0%)" in cluster.sentence


def test_text_is_refused_with_a_way_out_that_the_caller_has():
    with pytest.raises(em_core.InputError, match="has 6 columns, and the fit has 1"):
        em_core.fit(TABLE[["income"]], 2, **QUICK).predict(TABLE)
    with pytest.raises(ValueError, match=r'text in "region".*em_core\.fit'):
        GaussianMixture(2).fit(TABLE[["income", "region"]])
