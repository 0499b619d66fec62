"""What holds for any numbers, and for any text."""

import csv
import io
from itertools import chain, compress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from em_core import InputError
from em_core.io.labelled import labelled_csv
from em_core.io.reading import EMPTY_ROWS, read_table
from em_core.io.tables import DROPPED_ROWS


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9) | st.integers(-(10**6), 10**6).map(lambda n: n / 100)] * 2), min_size=1),
    st.sampled_from([",.", ",,", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_numbers_come_back_to_the_last_bit(points, dialect, quoting, end):
    # The last row is too small to be a total of the others, which the reader would skip.
    points = [(0.5, 0.25), *points, (0.125, 0.375)]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=dialect[0], quoting=quoting, lineterminator=end)
    writer.writerows([("x", "y"), *([repr(value).replace(".", dialect[1]) for value in row] for row in points)])
    table = read_table(file.getvalue().encode(), "data.csv")
    assert table.select(["x", "y"]).points.tolist() == [list(row) for row in points]


NUMBERS = st.integers(-99_999, 99_999).map(lambda n: f"{n / 100:.2f}")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.tuples(*[NUMBERS | NUMBERS | st.sampled_from(["", "NA"])] * 2), max_size=12),
    st.sampled_from(",;\t"),
    st.lists(st.sampled_from(["Results", "Taken in May, by post", "# Count: 12", ""]), max_size=2),
    st.lists(st.sampled_from(["kg,m/s", "float64,float64", "measured twice", "# checked"]), max_size=2),
    st.sampled_from([[], ["---,---"]]),
)
def test_every_row_is_fitted_or_reported_and_keeps_its_place(rows, separator, titles, remarks, rule):
    rows = [("0.50", "0.25"), *rows, ("0.12", "0.37")]
    lines = [*titles, *(it.replace(",", separator) for it in ["x,y", *remarks, *rule, *map(",".join, rows)])]
    picked = read_table("\n".join(lines).encode(), "data.csv").select(["x", "y"])
    is_complete = [not {"", "NA"} & set(row) for row in rows]
    assert picked.points.tolist() == [list(map(float, row)) for row in compress(rows, is_complete)]
    dropped = [it.parameters["lines"] for it in picked.notes if it.template in (DROPPED_ROWS, EMPTY_ROWS)]
    assert sorted(chain(picked.lines, *dropped)) == list(range(len(lines) - len(rows) + 1, len(lines) + 1))
    _, *written = csv.reader("".join(labelled_csv(picked, [0] * len(picked.points))).splitlines())
    assert written == [[*row, "1" * complete] for row, complete in zip(rows, is_complete, strict=True)]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*'12,,;.\t "\n\n\n#-|%$(é\0', "  ", "x", "NA", "000", "1e999", "Total", "1.5"])))
def test_any_text_gives_finite_numbers_or_an_input_error(parts):
    try:
        table = read_table("".join(parts).encode(), "data.csv")
        rows = table.select()
    except InputError as error:
        assert str(error).startswith("data.csv")
    else:
        assert np.isfinite(rows.points).all()
        assert len(list(table.text_rows())) == len(table) >= len(rows.points) > 0
