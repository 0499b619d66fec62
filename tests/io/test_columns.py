"""Which columns a fit uses, and how they are picked."""

import pytest

from em_core import InputError
from em_core.io.reading import read_table
from em_core.io.tables import COLUMN_LEFT_OUT

SHOP = b"""customer_id,name,first visit,joined,income,visits,site,remark,class,copies
1007,Ann,2024-01-05,45301,52000,3,7,,0,1
1003,Bo,2024-02-11,45340,61000,9,7,,1,2
1019,Cy,2024-03-02,45377,,4,7,,1,1
1012,Di,2024-03-09,45390,38000,1,7,,0,0
"""


@pytest.fixture
def shop():
    return read_table(SHOP, "shop.csv")


def test_all_but_measurements_are_left_out_and_each_is_reported(shop):
    rows = shop.select()
    assert rows.columns == ["income", "visits", "copies"]
    left_out = {column.name: column.kind for column in shop.columns if column.reason}
    assert left_out == {
        "customer_id": "id",
        "name": "text",
        "first visit": "date",
        "joined": "date",
        "site": "constant",
        "remark": "empty",
        "class": "id",
    }
    assert [note.parameters["column"] for note in rows.notes if note.template == COLUMN_LEFT_OUT] == list(left_out)


def test_columns_are_picked_by_name_in_any_case_or_by_number_and_keep_that_order(shop):
    assert shop.select(["VISITS", "1", 6]).points[0].tolist() == [3, 1007, 7]


def test_a_missing_value_costs_a_row_only_in_a_column_that_is_used(shop):
    assert [len(shop.select([name]).points) for name in ("visits", "income")] == [4, 3]


def test_weights_and_true_labels_follow_the_rows_that_are_kept_and_are_not_fitted(shop):
    rows = shop.select(weights="copies", truth="class")
    assert (rows.columns, rows.weights.tolist(), rows.truth.tolist()) == (["income", "visits"], [1, 2, 0], [0, 1, 0])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["height"], 'no column "height". Its columns are "customer_id"'),
        (["name"], 'line 2, column "name": "Ann" is not a number'),
        (["visits", "6"], "picked twice"),
        (["remark"], "every row has a missing value"),
        ([], "at least one"),
    ],
)
def test_a_bad_pick_is_refused(shop, columns, message):
    with pytest.raises(InputError, match=message):
        shop.select(columns)


def test_a_stray_word_stops_only_the_fits_that_use_its_column():
    table = read_table(b"x,y\n1,2\n3,oops\n4,7\n", "a")
    assert [(not column.reason, bool(column.problem)) for column in table.columns] == [(True, False), (True, True)]
    assert table.select(["x"]).points.ravel().tolist() == [1, 3, 4]
    assert table.preview(2) == [["1", "2"], ["3", "oops"]]


def test_repeated_and_blank_names_are_made_distinct():
    assert read_table(b"x,x,,y\n1,2,9,3\n4,5,6,1\n", "a").select().columns == ["x", "x (2)", "column 3", "y"]


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (b"x,y\n1,-999\n2,3\n3,4\n", "has -999 on line 2"),
        (b"x,y\n1,9999\n2,3\n3,4\n", "has 9999 on line 2"),
        (b"x;y\n1,5;48.579\n2,5;48.836\n", "That goes by the other columns"),
        (b"Sizes\n186,68\n163,62\n164,64\n", "If they part two columns"),
        (b"Invoice No,y\n1737,2\n1264,3\n2508,1\n", 'Left out column "Invoice No"'),
        (b"x,y\n1,2\n3,5\n8,1\n4,4\n\n4.0,3.0\n2.94,1.83\n", "statistics of the rows above, on lines 7 and 8"),
        (b"x;y\n1,250;2\n3,400;7\n", 'If "1,250" means 1250'),
        (b"about 8.4\n1.5\n2\n", 'Took line 1, "about 8.4", for the header'),
        (b"x,y\n1,45301\n2,45340\n", "could hold dates"),
        (b"g,x\na,1\na,3\na Total,4\nb,8\nb,2\n", "totals on line 4"),
        (b"x,y,z\n1,2,3\n4,5\n7,8,1\n", "too few cells on line 3"),
        (b"x,y\n1,2\n3,5\n8,1\n4,4\n5,5\n21,17\n", "Skipped totals or other statistics of the rows above, on line 7"),
    ],
)
def test_what_is_doubtful_gets_a_note(content, note):
    assert note in " ".join(map(str, read_table(content, "a").select().notes))


@pytest.mark.parametrize("rows", [b"1,2\n3,5\n8,1\n4,4\n4,3\n", b"1,2\n3,5\n8,1\n4,4\n\n4,9\n"])
def test_a_last_row_is_data_unless_it_is_both_set_apart_and_a_statistic(rows):
    assert len(read_table(b"x,y\n" + rows, "a")) == 5
