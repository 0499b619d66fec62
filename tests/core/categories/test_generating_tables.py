"""Rows from a typed mixture of categories or mixed columns, and levels that a fit never used."""

import numpy as np
import pytest

import em_core

CLASSES = {"weights": [0.3, 0.7], "probabilities": [[[0.9, 0.1], [0.2, 0.8]], [[1, 0, 0], [0, 0.5, 0.5]]]}


def test_typed_classes_give_their_levels_at_their_rates():
    levels = [["yes", "no"], ["cat", "dog", "fish"]]
    rows, groups = em_core.generate(CLASSES | {"levels": levels}, 4000, family="categorical")
    assert np.mean(groups == 0) == pytest.approx(0.3, abs=0.03)
    assert np.mean(rows[groups == 1, 0] == "no") == pytest.approx(0.8, abs=0.03)
    assert set(rows[groups == 0, 1]) == {"cat"}
    assert set(em_core.generate(CLASSES, 200, family="categorical")[0][:, 1]) == {0, 1, 2}


def test_a_typed_hurdle_beside_a_category_has_its_spike_and_can_be_generated_again_from_a_fit():
    mixture = {
        "probabilities": CLASSES["probabilities"][:1],
        "scales": [[1], [10]],
        "spike_probabilities": [[0.8], [0.1]],
    }
    family = {0: "0 or exponential", 1: "categorical"}
    rows, groups = em_core.generate(mixture, 4000, family=family)
    assert np.mean(rows[groups == 0, 0] == 0) == pytest.approx(0.8, abs=0.03)
    assert rows[groups == 1, 0].mean() == pytest.approx(9, rel=0.1)
    result = em_core.fit(rows[:300], 2, family=family, start=mixture, max_iter=2)
    assert np.array_equal(em_core.generate(result.to_dict(), 9, family=family)[0], result.sample(9)[0])


@pytest.mark.parametrize(
    ("mixture", "family", "words"),
    [
        (CLASSES, "auto", "cannot tell what the columns are"),
        ({"probabilities": [0.5, 0.5]}, "categorical", "give a table"),
        (CLASSES | {"levels": [["a", "A"], ["x", "y", "z"]]}, "categorical", "a different name"),
        (CLASSES, {"a": "categorical", "b": "categorical", "c": "gaussian"}, 'no "means"'),
    ],
)
def test_a_mixture_that_describes_no_table_is_refused(mixture, family, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.generate(mixture, 5, family=family)


def test_a_level_that_only_dropped_rows_had_is_named_when_predicting():
    rows = [["a", "x", "p"], ["b", "y", "q"]] * 10 + [["rare", None, "p"]]
    result = em_core.fit(rows, 2, family="categorical", missing="drop", start="random")
    with pytest.warns(UserWarning, match='left out of the fit had "rare"'):
        labels = result.predict([["rare", "x", "p"], ["a", "x", "p"]])
    assert labels[0] == labels[1]


def test_a_level_with_markup_around_it_is_noted_once():
    rows = [["North", "x"], ["South", "y"]] * 10 + [["<b>North</b>", "x"]]
    notes = em_core.fit(rows, 1, family="categorical").notes
    assert sum('only one row has "<b>North</b>", and many have "North"' in note for note in notes) == 1
