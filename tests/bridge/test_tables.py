"""The worker's side of the Open dialog."""

import numpy as np
import pytest

from tests.bridge.files import SentFile, ask

PEOPLE = """Survey of 2024

id;name;Größe;weight;team
1;Ann;1,62;55,5;red
2;Bo;1,80;;blue
3;Cy;1,75;71,0;blue
4;Di;1,58;52,5;
5;Ed;1,91;88,0;red
6;Flo;1,69;66,5;blue
"""
COMPLETE = [[1.62, 55.5], [1.75, 71.0], [1.58, 52.5], [1.91, 88.0], [1.69, 66.5]]


def read(content):
    file = SentFile(content)
    file.read()
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_sent_in_pieces_is_described_and_gives_its_complete_rows(encoding):
    file = SentFile(PEOPLE.encode(encoding), piece=7)
    table = file.read()["table"]
    assert [(it["name"], it["used"], bool(it["reason"])) for it in table["columns"]] == [
        ("id", False, True),
        ("name", False, True),
        ("Größe", True, False),
        ("weight", True, False),
        ("team", False, True),
    ]
    assert (table["rows"], table["lines"][0], table["preview"][0]) == (6, 4, ["1", "Ann", "1,62", "55,5", "red"])
    reply, arrays = file.select([2, 3], truth=4)
    assert arrays["points"].tolist() == COMPLETE
    assert arrays["origins"].tolist() == [0, 1, -1, 0, 1]
    assert arrays["origins"].dtype == np.int32
    assert any("Dropped 1 of 6 rows" in note and "line 5" in note for note in reply["notes"])
    assert "The true group is missing in 1 row, which will be fitted but not scored." in reply["notes"]
    assert file.select([2, 3], take=False)[1] == {}


def test_an_ambiguous_file_is_refused_each_time_and_settled_by_an_option_without_being_sent_again():
    file = SentFile("1,5\n2,7\n3,1\n4,4\n7,3\n")
    assert file.read()["error"]["file_options"] == ["separator"]
    assert '"separator"' in file.read()["error"]["message"]
    assert len(file.read(separator="comma")["table"]["columns"]) == 2
    file.read(separator="none")
    assert file.select([0])[1]["points"].ravel().tolist() == [1.5, 2.7, 3.1, 4.4, 7.3]


@pytest.mark.parametrize(
    ("content", "words", "diagonal"),
    [
        ("a,b\n1,7\n5,7\n2,7\n9,7\n", 'Column "b" has the same value', False),
        ("a,b\n1,2\n5,10\n2,4\n9,18\n", "collinear", True),
        ("a,b\n1.5,2\n5.5,3\n", "only 2 distinct rows", False),
        ("a,b\n1,2\n5,1e200\n2,4\n9,3\n", "beyond", False),
    ],
)
def test_columns_that_the_model_refuses_are_explained_and_not_handed_over(content, words, diagonal):
    file = read(content)
    reply, arrays = file.select([0, 1])
    assert words in reply["problem"]
    assert (reply["diagonal"], arrays) == (diagonal, {})
    assert bool(file.select([0, 1], covariance="diag")[1]) == diagonal


def test_the_dialog_is_told_which_options_a_note_asks_for_and_no_name_can_pass_for_one():
    file = SentFile('header,y\n1,2\n5,-999\n2,4\n9,3\n4,5\n"NA",1\n')
    assert file.read()["table"]["file_options"] == []
    assert file.select([0, 1])[0]["file_options"] == ["missing_values"]
    file.read(missing_values=["-999"])
    reply, _ = file.select([0, 1])
    assert (reply["n"], reply["file_options"]) == (4, [])


def test_the_models_notes_name_lines_of_the_file_although_rows_were_dropped():
    file = read("Title\nx,y\nNA,1\n" + "".join(f"{row % 7}.5,{row % 5}\n" for row in range(30)) + "9000,4\n")
    assert any("Far from the rest: line 34." in note for note in file.select([0, 1])[0]["notes"])


def test_weights_go_with_their_rows_and_those_of_weight_0_are_dropped():
    file = read("x,count,none\n1.5,3,0\n2.5,0,0\n4,,0\n7,2,0\n9,0.5,0\n")
    reply, arrays = file.select([0], weights=1)
    assert [arrays[name].ravel().tolist() for name in ("points", "weights", "lines")] == [
        [1.5, 7, 9],
        [3, 2, 0.5],
        [2, 5, 6],
    ]
    assert "Dropped 1 row of weight 0: line 3." in reply["notes"]
    assert "gives no row any weight" in file.select([0], weights=2)[0]["error"]["message"]


def test_a_column_with_a_value_for_each_row_is_not_taken_for_groups():
    file = read("name,x\n" + "".join(f"p{row},{row * 37 % 101}.5\n" for row in range(1200)))
    assert "1,200 different values" in file.select([1], truth=0)[0]["error"]["message"]


def test_a_long_file_is_read_in_slices_that_say_how_far_it_has_got():
    *slices, last = SentFile("x,y\n" + "1.5,2.5\n" * 60_000).slices()
    shares = [reply["progress"] for reply in slices]
    assert shares == sorted(shares)
    assert any(0.2 < share < 0.9 for share in shares)
    assert last["table"]["rows"] == 60_000


def test_too_many_lines_are_refused_before_any_is_read_and_empty_ones_do_not_count():
    rows = [f"{row}.5,{row % 7}.25" for row in range(300)]
    [refusal] = SentFile("\n".join(rows)).slices(most_rows=200)
    assert "at most 200 rows" in refusal["error"]["message"]
    assert SentFile("\r\n\r\n,\r\n".join(rows[:200])).read(most_rows=200)["table"]["rows"] == 200


def test_a_file_that_was_released_replaced_or_half_sent_is_asked_for_again():
    first, second = read(PEOPLE), read(PEOPLE)
    assert first.read() == first.select([2])[0] == {"missing": True}
    ask("tables.release", file=first.number)
    assert second.select([2])[0]["n"] == 6
    ask("tables.release", file=second.number)
    assert second.read() == {"missing": True}
    ask("tables.receive", {"bytes": b"x\n1\n2\n"}, file=second.number, size=100, at=0)
    assert second.read() == {"missing": True}
