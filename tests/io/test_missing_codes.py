"""Numbers and words that stand for missing values."""

import numpy as np
import pytest

from em_core.io.parser.numbers import HAS_MISSING_CODES
from em_core.io.reading import CODE_NOT_FOUND, read_table
from em_core.io.tables import DROPPED_ROWS, NOTE_ON_COLUMN

RANDOM = np.random.default_rng(0)
CO2 = np.round(np.r_[RANDOM.normal(319, 3, 50), RANDOM.normal(380, 3, 50)], 2).tolist()
SKEWED = np.round(RANDOM.exponential(250, 300) + 2).tolist()
ANSWERS = RANDOM.integers(1, 6, 100).tolist()


def column(values, **options):
    return read_table("\n".join(map(str, ["x", *values])).encode(), "a", **options).select()


def suspected(rows):
    notes = [note.parameters["note"] for note in rows.notes if note.template == NOTE_ON_COLUMN]
    return {value for note in notes if note.template == HAS_MISSING_CODES for value in note.parameters["values"]}


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (CO2, [-999.9] * 3),
        (CO2, [-99.99]),
        (CO2, [0] * 4),
        (CO2, [-1234.5] * 200),
        (CO2, [-999, -888] * 2),
        (SKEWED, [-200] * 9),
        (ANSWERS, [98, 99] * 2),
        (ANSWERS, [9] * 5),
        (CO2, [-7, -8, -9] * 2),
        (CO2, [-7, -8, -9]),
        (CO2, [-1, -2, -3, -4, -5, -999, 9998, 9999]),
        (ANSWERS, [77, 88, 88, 99]),
        (ANSWERS, [96, 97, 98, 99] * 2),
        (SKEWED, [-1, -8, -9, -9]),
    ],
)
def test_a_value_that_is_repeated_and_far_from_the_rest_gets_a_note(values, codes):
    rows = column(values + codes)
    assert suspected(rows) == set(codes)
    assert len(rows.points) == len(values + codes)


@pytest.mark.parametrize(
    "values",
    [CO2, CO2 * 2, [*CO2, 5000], SKEWED, [*SKEWED, 0, 0, 0], ANSWERS, [0, 1] * 9, [0] * 50 + ANSWERS, [990, 999, 950]],
)
def test_ordinary_ties_and_lone_outliers_get_none(values):
    assert suspected(column(values)) == set()


@pytest.mark.parametrize(
    "values", [[0, 1, 2, 3] * 5 + list(range(50, 70)), [*range(10, 30), *range(90, 100)] * 2, list(range(-9, 30)) * 2]
)
def test_a_cluster_of_counts_and_whole_degrees_of_frost_get_none(values):
    assert suspected(column(np.random.default_rng(0).permutation(values))) == set()


@pytest.mark.parametrize(
    ("cells", "declared"),
    [
        (["-999.9", "-999.90"], ["-999.9"]),
        (["-999.9", "-888"], ["-999.9,-888"]),
        (["98", "99"], ["98, 99"]),
        (["not measured", "M"], ["not measured", "M"]),
        (["0", "0.0"], ["X=0"]),
    ],
)
def test_declared_codes_are_missing_values(cells, declared):
    rows = column([cells[0], *CO2, cells[1]], missing_values=declared)
    assert (rows.columns, rows.points.ravel().tolist()) == (["x"], CO2)
    assert [note.template for note in rows.notes] == [DROPPED_ROWS]


def test_a_code_matches_with_either_decimal_mark_and_only_in_its_own_column():
    table = read_table(b"x;y;g\n0;1,5;a\n2;-9,9;b\n3;0;a\n4;2;zz\n", "a", missing_values=["-9.9", "y=0", "zz"])
    rows = table.select(truth="g")
    assert (rows.points.tolist(), rows.truth.tolist()) == ([[0, 1.5], [4, 2]], [0, -1])


def test_a_code_that_no_cell_holds_gets_a_note():
    notes = column(CO2, missing_values=["98,99", "y=0"]).notes
    assert [note.parameters["code"] for note in notes if note.template == CODE_NOT_FOUND] == ["98,99", "y=0"]
