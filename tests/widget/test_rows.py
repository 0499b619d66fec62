"""Rows keep their index. tests/browser/test_notebook.py makes the same edits with the mouse."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from em_core.widget import Lab
from tests.widget.page import change_in_page, table_in_page

# The last three rows repeat the first three.
POINTS = np.tile(np.random.default_rng(0).normal(size=(5, 2)), (2, 1))[:8]
INDEXES = {
    "range": pd.RangeIndex(8),
    "shuffled": pd.Index([70, 3, -4, 12, 9, 1, 0, 5], name="id"),
    "unsigned": pd.Index(np.arange(8), dtype="uint8"),
    "nullable": pd.Index([1, 2, 3, 4, None, 6, 7, 8], dtype="Int64"),
    "repeated": pd.Index(list("aabbccdd")),
    "text": pd.Index([*"abcdefg", "new 1"], name="name"),
    "float": pd.Index(np.arange(8) / 2),
    "dates": pd.date_range("2020-01-01", periods=8, tz="UTC"),
    "periods": pd.period_range("2020-01", periods=8, freq="M"),
    "intervals": pd.interval_range(0, 8),
    "categories": pd.CategoricalIndex(list("abcdefgh")),
    "levels": pd.MultiIndex.from_product([["north", "south"], range(4)], names=["site", "visit"]),
}


def frame_with(index):
    return pd.DataFrame(POINTS, columns=["a", "b"], index=index)


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_erasing_keeps_the_other_rows_labels_and_painting_adds_labels_of_its_own(index):
    frame, kept = frame_with(index), [1, 2, 3, 5, 6, 7]
    lab = Lab(frame, k=1)
    change_in_page(lab, POINTS[kept], kept)
    pd.testing.assert_frame_equal(lab.points, frame.iloc[kept])

    # The second painted row lies exactly where the erased row 4 did.
    painted = np.array([[9, 9], POINTS[4]])
    change_in_page(lab, np.concatenate([POINTS[kept], painted]), [*kept, 8, 9])
    *old, first, second = lab.points.index
    assert pd.Series(old).equals(pd.Series(list(index[kept]))) and lab.points.index.names == index.names
    assert len({first, second} - set(index)) == 2

    change_in_page(lab, np.concatenate([POINTS[kept], painted[1:]]), [*kept, 9])
    assert lab.points.index[-1] == second
    change_in_page(lab, POINTS)
    pd.testing.assert_frame_equal(lab.points, frame)


@pytest.mark.parametrize("kind", ["range", "shuffled", "text", "dates", "categories", "levels"])
def test_labels_join_back_onto_their_rows(kind):
    frame = frame_with(INDEXES[kind])
    lab = Lab(frame, k=1)
    change_in_page(lab, np.concatenate([POINTS[1:], [[9, 9]]]), range(1, 9))
    joined = frame.assign(copy=lab.points["a"])
    np.testing.assert_array_equal(joined["copy"], [np.nan, *POINTS[1:, 0]])


def test_no_painted_row_takes_the_label_of_a_row_in_the_frame_that_this_one_is_part_of():
    lab = Lab(frame_with(range(8)).iloc[2:5], k=1)
    change_in_page(lab, POINTS[:5])
    assert lab.points.index.tolist() == [2, 3, 4, -1, -2]


def test_another_table_in_the_page_takes_no_label_and_undo_brings_them_back():
    frame = frame_with(range(8))
    lab = Lab(frame, k=1)
    first, _ = table_in_page(lab)
    change_in_page(lab, POINTS[:3] + 1, table={"source": "cleared and painted"})
    assert lab.points.index.tolist() == [-1, -2, -3]
    lab.points = POINTS * 2
    change_in_page(lab, POINTS[4:], range(4, 8), table=first)
    pd.testing.assert_frame_equal(lab.points, frame.iloc[4:])


@pytest.mark.parametrize("given", [POINTS, pl.DataFrame(POINTS, orient="row")])
def test_a_table_with_no_index_has_its_rows_positions_even_after_new_weights(given):
    lab = Lab(given, k=1)
    change_in_page(lab, POINTS[[2, 5, 1]], [2, 5, 8])
    lab.settings["sample_weight"] = [1, 2, 3]
    assert lab.rows.tolist() == [2, 5, 8]
