"""What the tabs show of categories and mixed columns: levels by name, and numbers that can be checked by hand."""

import numpy as np
import pytest
from scipy import stats

from em_core.lab.call import start_of
from tests.bridge.every_model import Page
from tests.bridge.mixed_table import COLUMNS, FAMILY, LEVELS, mixed_points

ANSWERS = np.array([[0, 0], [0, 1], [1, 1], [1, 2], [0, 2]], dtype=float)
NAMES = [["no", "yes"], ["=cat", "dog, big", "fish"]]
START = {"weights": [0.5, 0.5], "probabilities": [[[0.8, 0.2], [0.4, 0.6]], [[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]]]}


@pytest.fixture
def survey():
    return Page({"family": "categorical"}, ANSWERS, START, levels=NAMES)


def mixed_page(**settings):
    return Page({"family": FAMILY, **settings}, mixed_points(), levels=LEVELS, columns=COLUMNS)


def test_a_rows_probability_is_the_product_over_its_answers(survey):
    working = survey.ask("explain.point", state=survey.history[0], row=3)
    assert [it["title"] for it in working["factors"]] == ["a = yes", "b = fish"]
    assert np.exp([it["logs"] for it in working["factors"]]) == pytest.approx(np.array([[0.2, 0.6], [0.2, 0.6]]))
    assert np.exp(working["shares"]) == pytest.approx([0.1, 0.9])


def test_the_factors_of_a_mixed_row_are_its_parts_densities_in_the_users_units():
    page = mixed_page()
    state, row = page.history[-1], int(np.flatnonzero((page.points[:, 4] > 0) & (page.points[:, 6] > 0))[0])
    working = page.ask("explain.point", state=state, row=row)
    logs = {it["title"].split(" = ")[0]: it["logs"] for it in working["factors"]}
    block = stats.multivariate_normal(state["means"][0], state["covariances"][0])
    assert logs["height"][0] == pytest.approx(block.logpdf(page.points[row, [0, 7]]))
    assert logs["debt ≠ 0"][0] == pytest.approx(np.log1p(-state["spike_probabilities"][0][0]))
    assert np.sum(list(logs.values()), axis=0) == pytest.approx([cells[1] for cells in working["cells"]])


def test_the_story_names_a_question_and_a_level(survey):
    text = "".join(part for line in survey.story(1)["lines"] for part in line if isinstance(part, str))
    assert any(
        f'for "{level}" in the column "{name}"' in text for name, own in zip("ab", NAMES, strict=True) for level in own
    )


def test_the_worked_m_step_of_a_level_is_a_weighted_count(survey):
    first = np.array([0.4 / 0.44, 0.24 / 0.36, 0.06 / 0.24, 0.04 / 0.4, 0.16 / 0.4])
    sheet = survey.ask("by_hand.sheet", state=survey.history[0])
    lines = {it["symbol"]: it for it in sheet["equations"][0]}
    assert lines["p₁(yes)"]["formula"] == "N₁(yes) / N"
    assert lines["p₁(yes)"]["value"] == pytest.approx(first[2:4].sum() / first.sum())
    assert sheet["columns"][1]["levels"] == NAMES[1]


@pytest.mark.parametrize("remedy", ["none", "prior"])
def test_the_worked_counts_of_a_mixed_table_agree_with_the_run(remedy):
    page = mixed_page(remedy=remedy)
    lines = page.ask("by_hand.sheet", state=page.history[0])["equations"][0]
    assert {it["remark"] for it in lines} == {"", "from the run"}
    assert {"p₂(fish)", "p₅(0)"} <= {it["symbol"] for it in lines if it["formula"]}


@pytest.mark.parametrize("axis", ["", "level"])
def test_a_slice_keeps_each_columns_probabilities_adding_up_to_one(axis):
    # With one column, no distribution beats the observed shares. One that added up to more than 1 would.
    start = {"weights": [0.5, 0.5], "probabilities": [[[0.1, 0.1, 0.8], [0.7, 0.2, 0.1]]]}
    page = Page({"family": "categorical"}, ANSWERS[:, 1:].copy(), start, levels=NAMES[1:])
    picture = page.step(0, axis and "probabilities.0.1")
    assert max(picture["objective"]) <= np.log(0.2) + 4 * np.log(0.4) + 1e-9
    assert "probability 1, a = dog, big" in [it["label"] for it in picture["axes"]]


@pytest.mark.parametrize("covariance", ["full", "EVE"])
def test_the_bound_of_a_mixed_table_touches_the_likelihood_and_stays_below_it(covariance):
    page = mixed_page(covariance=covariance, remedy="floor")
    picture = page.step()
    assert picture["objective"][picture["new"]] == pytest.approx(page.history[2]["objective"])
    for axis in picture["axes"][: len(picture["axes"]) // 2 : 3]:
        along = page.step(axis=axis["id"])
        objective, bound = (np.array(it, dtype=float) for it in (along["objective"], along["bounds"][1]))
        assert bound[along["old"]] == pytest.approx(objective[along["old"]])
        assert not (bound > objective + 1e-6).any(), axis


def test_a_typed_start_is_read_by_level_and_a_fault_names_its_column(survey):
    typed = {"weights": ["1/2", "1/2"], "probabilities": [[["1/4", "75%"], ["1", "0"]], [["⅓"] * 3, ["0.33"] * 3]]}
    found = survey.ask("typed.start", typed=typed)["parameters"]["probabilities"]
    assert found[0] == [[0.25, 0.75], [1, 0]]
    assert found[1][1] == pytest.approx([1 / 3] * 3)
    typed["probabilities"][1][1][0] = "0.5"
    fault = survey.ask("typed.start", typed=typed)["fault"]
    assert fault["index"] == [1, 1]
    assert 'component 2 in "b" add up to 1.16' in fault["message"]


def test_exported_points_have_levels_that_a_spreadsheet_takes_as_text(survey):
    text = survey.ask("exports.points", job=1)["text"].tobytes().decode()
    assert text.splitlines()[:3] == ["a,b", "no,'=cat", 'no,"dog, big"']


def test_a_least_likely_row_names_its_rarest_level(survey):
    worst = survey.ask("models.unlikely", state=survey.history[0])["rows"][0]
    assert (worst["row"], worst["level"]) == (2, "dog, big")


def test_lower_k_drops_the_empty_class_from_every_table():
    start = {"weights": [1 - 1e-12, 1e-12], "probabilities": START["probabilities"]}
    page = Page({"family": "categorical"}, ANSWERS, start, levels=NAMES)
    cure = next(it for it in page.story()["cures"] if it["label"] == "Lower k")
    assert cure["start"]["probabilities"] == [[table[0]] for table in start_of(page.start)["probabilities"]]
