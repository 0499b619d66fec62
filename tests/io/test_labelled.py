"""Rows written back with their clusters."""

import csv
import io

import numpy as np
import pytest

from em_core.io.labelled import labelled_csv, points_csv
from em_core.io.reading import EMPTY_ROWS, read_table

SHARES = np.array([[0.75, 0.25], [0.0, 1.0]])


def written(content, *arguments):
    return "".join(labelled_csv(read_table(content.encode(), "a").select(), *arguments))


def test_every_row_keeps_its_place_and_its_text_and_a_dropped_one_has_no_cluster():
    assert written("id,x\n007,1.50\n008,NA\n009,-2\n", [0, 1], SHARES) == (
        "id,x,cluster,responsibility_1,responsibility_2\n007,1.50,1,0.75,0.25\n008,NA,,,\n009,-2,2,0,1\n"
    )


@pytest.mark.parametrize(
    ("content", "expected", "lines"),
    [
        ("x\n\n1.5\n\n-2\n\n", "x,cluster\n,\n1.5,1\n,\n-2,2\n", [2, 4]),
        ('x\n1.5\n""\n-2\n', "x,cluster\n1.5,1\n,\n-2,2\n", [3]),
        ("x,y\n1.5,3\n,\n,\n-2,4\n,\nSource: a test\n", "x,y,cluster\n1.5,3,1\n,,\n,,\n-2,4,2\n", [3, 4]),
    ],
)
def test_an_empty_row_keeps_its_place_and_is_reported(content, expected, lines):
    assert written(content, [0, 1]) == expected
    notes = {note.template: note.parameters for note in read_table(content.encode(), "a").notes}
    assert notes[EMPTY_ROWS]["lines"].tolist() == lines


def test_a_german_table_goes_back_as_german_excel_reads_it():
    assert written("Größe;n\n1,5;a\n-2,5;b\n", [0, 1], SHARES) == (
        "\ufeffGröße;n;cluster;responsibility_1;responsibility_2\n1,5;a;1;0,75;0,25\n-2,5;b;2;0;1\n"
    )


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "-1+2", '=LINK("a","b")', "\t=1"])
def test_text_that_a_spreadsheet_would_run_stays_text(text):
    file = io.StringIO()
    csv.writer(file).writerows([["x", f"{text} name"], [-1.5, text], [2, "plain"]])
    header, first, _ = csv.reader(io.StringIO(written(file.getvalue(), [0, 0])))
    assert header[1] == f"'{text.strip()} name"
    assert first == ["-1.5", f"'{text}", "1"]


def test_an_added_column_does_not_take_the_name_of_one_in_the_file():
    assert written("x,cluster\n1.5,a\n2,b\n", [0, 1]).startswith("x,cluster,cluster (2)\n")


def test_points_from_no_file_are_written_to_the_last_bit():
    points = np.array([[0.1 + 0.2, -1e-20], [3.0, 4.0]])
    assert "".join(points_csv(points, ["=x", "y"], [1, 0])) == (
        "'=x,y,cluster\n0.30000000000000004,-1e-20,2\n3.0,4.0,1\n"
    )


@pytest.mark.parametrize("above", ["kind,x,y\n", "kind,x,y\n,cm,kg\n", "Survey,,\nkind,x,y\n\n", "", "Survey,,\n"])
def test_first_rows_with_no_measurements_keep_their_places(above):
    _, *rows = written(f"{above}big,,\nsmall,,\nsmall,1.5,3\nbig,-2,4\n", [0, 1]).splitlines()
    assert rows == ["big,,,", "small,,,", "small,1.5,3,1", "big,-2,4,2"]


@pytest.mark.parametrize("largest_count", [None, 100])
def test_a_labelled_file_opens_with_the_measurements_alone_however_often_it_was_labelled(largest_count):
    content = b"stability,y\n15,3\n2,\n7,9\n4,1\n"
    scores, shares = np.array([0.5, 0.7, 0.2, 0.9]), np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3]] * 2)
    for _ in range(2):
        rows = read_table(content, "a").select(keep_gaps=True)
        more = {"imputed": np.nan_to_num(rows.points), "log_densities": -scores, "stability": scores}
        content = "".join(labelled_csv(rows, [0, 1, 0, 1], shares, noise=True, **more)).encode()
        table = read_table(content, "a")
        assert table.select(largest_count=largest_count).columns == ["stability", "y"]
    assert table.select(["responsibility_1"]).points.ravel().tolist() == [0.7, 0.1, 0.7, 0.1]


def test_measurements_with_names_like_those_of_results_are_fitted():
    content = b"responsibility_1,cluster,orders_filled,log_density\n4,1,30,0.5\n2,2,12,1.5\n5,1,17,0.7\n"
    assert read_table(content, "a").select().columns == ["responsibility_1", "orders_filled", "log_density"]


@pytest.mark.parametrize("blank", ["Rio de Janeiro,,", "Rio de Janeiro"])
def test_a_name_that_other_rows_have_is_neither_a_remark_nor_a_footer(blank):
    _, *rows = written(f"city,x,y\n{blank}\nRio de Janeiro,1.5,3\nOslo,-2,4\n{blank}\n", [0, 1]).splitlines()
    assert rows == ["Rio de Janeiro,,,", "Rio de Janeiro,1.5,3,1", "Oslo,-2,4,2", "Rio de Janeiro,,,"]
