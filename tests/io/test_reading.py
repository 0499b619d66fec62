"""Files as people and programs save them give the numbers that they hold."""

import numpy as np
import pytest

from em_core import InputError
from em_core.io.parser import body, cells, scanning, text
from em_core.io.parser.header import NO_HEADER, NO_HEADER_THERE, NO_ROWS_BELOW, WRONG_NAME_COUNT
from em_core.io.reading import BAD_HEADER_LINE, read_table
from em_core.io.tables import COLUMN_LEFT_OUT, COLUMNS_LEFT_OUT
from em_core.messages import message_of

POINTS = [[1.5, 20], [-2.25, 31], [4, 17]]
ROWS = "1.5,20\n-2.25,31\n4,17\n"
PLAIN = f"x,y\n{ROWS}"
NAMED = {
    "plain": PLAIN,
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces after commas": PLAIN.replace(",", ", "),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "empty rows": PLAIN.replace("\n", "\n\n,\n"),
    "german excel": "x;y\r\n1,5;20\r\n-2,25;31\r\n4;17\r\n",
    "declared separator": "sep=;\nx;y\n1,5;20\n-2,25;31\n4;17\n",
    "quoted decimal commas": 'x,y\n"1,5",20\n"-2,25",31\n4,17\n',
    "each line in one cell": '"x,y"\n"1.5,20"\n"-2.25,31"\n"4,17"\n',
    "set off from the corner": ",,\n,x,y\n,1.5,20\n,-2.25,31\n,4,17\n",
    "title and source": f"Survey of 2024\nTaken on 3 March, by post\n\n{PLAIN}\nSource: Smith, 2020\n",
    "units under the header": f"x,y\ncm,kg\n{ROWS}",
    "units for some columns": "id,x,y\n,-,$\n1,1.5,20\n2,-2.25,31\n3,4,17\n",
    "units and a rule": "x;y\nkg;m/s\n-----;-----\n1.5;20\n-2.25;31\n4;17\n",
    "a rule and units": f"x,y\n---,---\nkg,m/s\n{ROWS}",
    "types and flags": "x\ty\nc\tc\n\tclass\n1.5\t20\n-2.25\t31\n4\t17\n",
    "types of a tibble": "      x     y\n  <dbl> <int>\n   1.5     20\n  -2.25    31\n   4       17\n",
    "a remark under the header": "id,x,y\ny was measured twice\n\n101,1.5,20\n108,-2.25,31\n115,4,17\n",
    "a remark with a comma under the header": f"x,y\nmeasured twice, by hand\n{ROWS}",
    "a remark between spaces": "x y\nboth were measured twice\n1.5 20\n-2.25 31\n4 17\n",
    "units under a header in a comment": "# x y\n# kg m/s\n1.5 20\n-2.25 31\n4 17\n",
    "a title with as many words as there are columns": "Old Faithful\n\nx y\n1.5 20\n-2.25 31\n4 17\n",
    "a heading over groups of columns": f"Size,Size\n{PLAIN}",
    "header repeated": "x,y\n1.5,20\nx,y\n-2.25,31\n4,17\n",
    "comments": "# made by a script\nx,y\n1.5,20\n# second day\n-2.25,31\n4,17\n",
    "totals": "name,x,y\na,1.5,20\nb,-2.25,31\nc,4,17\nTotal,3.25,68\nMean,1.08,22.67\n",
    "r write.csv": '"","x","y"\n"1",1.5,20\n"2",-2.25,31\n"3",4,17\n',
    "r write.csv2": '"";"x";"y"\n"1";1,5;20\n"2";-2,25;31\n"3";4;17\n',
    "r write.table": '"x" "y"\n"1" 1.5 20\n"5" -2.25 31\n"3" 4 17\n',
    "r print": "                x y\nMazda RX4    1.50  20\nDatsun 710  -2.25  31\nValiant      4.00  17\n",
    "pandas with an index": ",x,y\n17,1.5,20\n3,-2.25,31\n9,4.0,17\n",
    "pandas print": "      x   y\n0  1.50  20\n1 -2.25  31\n2  4.00  17\n\n[3 rows x 2 columns]\n",
    "savetxt": "# x y\n1.500e+00 2.000e+01\n-2.250e+00 3.100e+01\n4.000e+00 1.700e+01\n",
    "savetxt with commas in the header": "# x,y\n1.5 20\n-2.25 31\n4 17\n",
    "markdown": "| x | y |\n|---|---|\n| 1.5 | 20 |\n| -2.25 | 31 |\n| 4 | 17 |\n",
    "psql": "   x   | y\n-------+----\n   1.5 | 20\n -2.25 | 31\n     4 | 17\n(3 rows)\n",
    "tabs that only align": "x\t\ty\n1.5\t\t20\n-2.25\t31\n4 17\n",
    "aligned with commas": "name          x   y\nLee, Ann    1,5  20\nBo        -2,25  31\nCy, Jo        4  17\n",
    "cells over lines": 'name,x,y\n"a\nb",1.5,20\n"c ""d""",-2.25,31\n5" e,4,17\n',
    "note beside the table": "x,y,,\n1.5,20,,check\n-2.25,31,,\n4,17,,\n",
}
REFUSED = {
    "x,y\n1.5,2\n2.O,3\n4,9\n": 'line 3, column "x": "2.O" is not a number',
    "x,y\noops,1\n2,3\n4,9\n": 'line 2, column "x": "oops" is not a number',
    "x,y\n1,2\n2,5\n4,1\noops,bad\n": 'line 5, column "x": "oops" is not a number',
    "n,x\na,1\nb,2\nc,4\nNew York City,oops\n": 'line 5, column "x": "oops" is not a number',
    "x,y\n1.5,2\n7,1\n5,5\n3;4\n": 'line 5, column "x": "3;4" is not a number',
    "x,y\n170,72 kg\n180,80\n165,60\n": 'line 2, column "y": "72 kg" is not a number. Remove the unit',
    "x,y\n1.5,2\n03-May,4\n2.5,1\n": 'line 3, column "x": "03-May" is not a number',
    "x,y\n1.5,2\ninf,4\n2.5,1\n": 'line 3, column "x": the value is infinite',
    "x;y\n1,5;2\n2.5;4\n3,25;1\n": 'line 3, column "x": "2.5" does not fit',
    "x\ty\n1,234\t2\n2,345\t3\n": '"1,234" could mean 1.234 or 1234',
    'lat,note\n48.579,"1,2"\n48.836,"2,3"\n': '"48.579" could mean 48.579 or 48579',
    "h,w\n181 cm,72 kg\n170,68\n165,59\n175,80\n": 'line 2, column "h": "181 cm" is not a number',
    "1,2\n3,4\n5,7\n": '"1,2" could be one number or 2',
    "Results\n4,53\n5,60\n9,7\n": '"4,53" could be one number or 2',
    "Results\nheight\n1.5\n2\n": "lines 1 and 2 could each be the header",
    "x,y\nfurlongs,firkins\n1.5,2\n3,4\n": "lines 1 and 2 could each be the header",
    "x,y\noops,bad\n1.5,2\n3,4\n": "lines 1 and 2 could each be the header",
    "price, net\n4,53\n5,60\n9,75\n": '"4,53" could be one number or 2',
    "price,net\n4,53\n5,05\n9,75\n": '"4,53" could be one number or 2',
    "deaths,days\n0,162\n1,267\n5,61\n9,1\n": '"0,162" could be one number or 2',
    "item,price, net\na,4,53\nb,5,6\n": '"4,53" could be one number, under a name that holds a comma',
    "% From Weka\n\n@RELATION a\n@attribute x numeric\n@data\n1\n2\n": "is an ARFF file",
    "x,y\n1,2\n4,5,6\n7,8\n": "line 3: this row has 3 cells, but the table has 2 columns",
    "x,y\n1,234,2\n12,345,3\n987,4\n": "Put quotes round numbers that hold commas",
    'n,x\n"a,1.5\nb,2\nc,4\n': "line 2: a quote .* is not closed",
    "1.5, 2.5, 3.5, 9, 10\n": "Put each point on a line of its own",
    "a,b\nc,d\n": "no column of numbers",
    "x,y\n": "no rows of data",
    "x,y\n\nP,1.5,2\nQ,3,4\nP,5,1\n": "line 1: there are 2 names here, but the rows below have 3 cells",
    "x, y\n\nP, 1.5, 2\nQ, 3, 4\nP, 5, 1\n": "line 1: there are 2 names here",
    "x;y;\n;;\n1.5;2;7;P\n3;4;1;Q\n5;1;2;P\n": "line 1: there are 2 names here",
    "x y\nP 1.5 2\nQ 3 4\nP 5 1\n": "line 1: there are 2 names here",
    " \n\v\n": "is empty",
    '[{"x": 1}]': "JSON",
    "<html><table>": "HTML",
}


def read(content, **options):
    return read_table(content.encode(), "data.csv", **options)


@pytest.mark.parametrize("content", NAMED.values(), ids=NAMED)
def test_every_way_of_saving_a_table_gives_the_same_columns(content):
    rows = read(content).select()
    assert (rows.columns, rows.points.tolist()) == (["x", "y"], POINTS)


@pytest.mark.parametrize("content", [ROWS, f"My data\n{ROWS}", "1,5 20\n-2,25 31\n4 17\n", "1,5;20\n-2,25;31\n4;17\n"])
def test_without_a_header_the_first_row_is_data(content):
    rows = read(content).select()
    assert rows.points.tolist() == POINTS
    assert any(note.template == NO_HEADER for note in rows.notes)


@pytest.mark.parametrize(
    "content", ["# Count: 3\n1.5 20 a\n-2.25 31 a\n4 17 b\n", "# Count: 3\n1.5 20\n-2.25 31\n4 17\n"]
)
def test_a_detail_in_a_comment_is_no_header(content):
    rows = read(content).select()
    assert (rows.columns, rows.points.tolist()) == (["column 1", "column 2"], POINTS)


@pytest.mark.parametrize(
    ("header", "names"),
    [("# of visits,age", ["# of visits", "age"]), ("# cats,# dogs", ["# cats", "# dogs"]), ("# x,y", ["x", "y"])],
)
def test_a_number_sign_stays_where_it_is_part_of_a_name(header, names):
    table = read(f"{header}\n{ROWS}")
    assert table.select().columns == table.select(header.split(",")).columns == names


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (f"x,y\nfurlongs,firkins\n{ROWS}", 1),
        (f"made,by hand\nx,y\n{ROWS}", 2),
        ('an "open quote\n' + "9;9;9\n" * 500 + PLAIN, 502),
    ],
    ids=["above other words", "below other words", "below much else"],
)
def test_the_line_of_the_header_can_be_given(content, line):
    rows = read(content, header_line=line).select()
    assert (rows.columns, rows.points.tolist()) == (["x", "y"], POINTS)


@pytest.mark.parametrize(
    ("options", "template"),
    [
        ({"header_line": 0}, BAD_HEADER_LINE),
        ({"header_line": 3, "header": False}, BAD_HEADER_LINE),
        ({"header_line": 1}, WRONG_NAME_COUNT),
        ({"header_line": 2}, NO_HEADER_THERE),
        ({"header_line": 6, "separator": "comma"}, NO_ROWS_BELOW),
        ({"header_line": 99}, NO_HEADER_THERE),
    ],
)
def test_a_line_that_cannot_be_the_header_is_refused(options, template):
    with pytest.raises(InputError) as refused:
        read(f"Title\n\n{PLAIN}", **options)
    assert message_of(refused.value).template == template


def test_rows_far_shorter_than_the_header_are_not_padded(monkeypatch):
    looked_at = []
    monkeypatch.setattr(scanning, "shapes_of", lambda it: looked_at.extend(it) or cells.shapes_of(it))
    names = ",".join(f"n{at}" for at in range(300))
    rows = read(f"{names}\n" + "1.5,20\n-2.25,31\n" * 100 + "4,17,9\n").select()
    assert (rows.columns, rows.points[-3:].tolist()) == (["n0", "n1"], POINTS)
    assert len(looked_at) == 403
    assert [note.template for note in rows.notes if str(note).startswith("Left out")] == [
        COLUMN_LEFT_OUT,
        COLUMNS_LEFT_OUT,
    ]


@pytest.mark.parametrize("title", ["", "Results,\n,\n", "# Source: a test\n"])
def test_a_title_does_not_turn_pairs_of_whole_numbers_into_decimals(title):
    assert read(f"{title}4,53\n5,60\n9,7\n").select().points.tolist() == [[4, 53], [5, 60], [9, 7]]


def test_one_name_over_decimal_commas_is_one_column():
    assert read("Gewicht\n4,53\n5,6\n9,7\n").select().points.tolist() == [[4.53], [5.6], [9.7]]


@pytest.mark.parametrize(("content", "message"), REFUSED.items())
def test_a_faulty_or_ambiguous_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=f"^data.csv.*{message}"):
        read(content).select()


@pytest.mark.parametrize(
    ("content", "options"),
    [("1,2\n3,4\n", ["separator"]), ("x\ty\n1,234\t2\n", ["decimal"]), ('header,y\n1,2\n"header",3\n4,1\n', [])],
)
def test_a_refusal_tells_code_which_option_it_asks_for(content, options):
    with pytest.raises(InputError) as refused:
        read(content).select()
    assert message_of(refused.value).file_options == options


@pytest.mark.parametrize(
    ("content", "options", "points"),
    [
        ("x\ty\n1,234\t2\n", {"decimal": "comma"}, [[1.234, 2]]),
        ("x\ty\n1,234\t2\n", {"decimal": "point"}, [[1234, 2]]),
        ("1,2\n3,4\n", {"separator": "comma"}, [[1, 2], [3, 4]]),
        ("1,2\n3,4\n", {"separator": "none"}, [[1.2], [3.4]]),
        ("value,count\n0,162\n1,27\n", {}, [[0, 162], [1, 27]]),
        ("price, net\n4,53\n5,60\n", {"separator": "none"}, [[4.53], [5.6]]),
        ("h, w\n172,68\n181,80\n", {"separator": "comma"}, [[172, 68], [181, 80]]),
        ("x:y\n1.5:2\n3:4\n", {"separator": ":"}, [[1.5, 2], [3, 4]]),
        ("7 9\n1 2\n3 4\n", {"header": True}, [[1, 2], [3, 4]]),
        ("Results\nheight\n1.5\n2\n", {"header": True}, [[1.5], [2]]),
        ("2019;2020\n1;2\n", {"header": False}, [[2019, 2020], [1, 2]]),
    ],
)
def test_an_option_settles_what_the_file_leaves_open(content, options, points):
    assert read(content, **options).select().points.tolist() == points


@pytest.mark.parametrize(
    ("spelled", "values"),
    [
        (["1,234.5", "12,345,678", "987"], [1234.5, 12345678, 987]),
        (["1.234,5", "2.500", "0,125"], [1234.5, 2500, 0.125]),
        (["1 234,5", "2\u202f345,6", "7"], [1234.5, 2345.6, 7]),
        (["1'234.5", "1,23,456", "+7"], [1234.5, 123456, 7]),
        (["12%", "13.5 %", "−9%"], [12, 13.5, -9]),
        (["$1,200.00", " $ (2.00)", " $ -   ", "-$4"], [1200, -2, 0, -4]),
        (["1.200,00 €", "-3,50 €"], [1200, -3.5]),
        ([".5", "5.", "1E-3", "1.5D+02"], [0.5, 5, 0.001, 150]),
    ],
)
def test_numbers_are_read_however_they_are_spelled(spelled, values):
    assert read("x;n\n" + "".join(f"{cell};a\n" for cell in spelled)).select().points.ravel().tolist() == values


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "NaN", "null", "<NA>", "?", "-", "#N/A", "#DIV/0!", "#NV"])
def test_a_row_with_a_missing_value_is_dropped_and_reported(cell):
    rows = read(f"x,y\n1.5,20\n{cell},5\n-2.25,31\n4,17\n").select()
    assert (rows.points.tolist(), rows.rows.tolist(), rows.lines.tolist()) == (POINTS, [0, 2, 3], [2, 4, 5])
    assert [str(note) for note in rows.notes] == ['Dropped 1 of 4 rows for missing values in "x": line 3.']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Größe", "é", "prix €", "µ ± ½"])
def test_names_survive_the_encodings_of_excel_and_windows(encoding, name):
    assert read_table(f"x,{name}\n{ROWS}".encode(encoding), "a").select().columns == ["x", name]


@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "рост"), ("shift-jis", "身長"), ("utf-16-be", "😀")])
def test_another_encoding_can_be_named_and_utf_8_need_not_be(encoding, name):
    content = f"x,{name}\n{ROWS}"
    assert read_table(content.encode(encoding), "a", encoding=encoding).select().columns == ["x", name]
    assert read(content).select().columns == ["x", name]


def test_an_accent_far_down_a_windows_file_is_read():
    table = read_table(("x,city\n" + "1.5,Oslo\n" * 9_000 + "2.5,Köln\n").encode("cp1252"), "a")
    assert list(table.text_rows())[-1] == ["2.5", "Köln"]


@pytest.mark.parametrize("start", [b"\xd0\xcf\x11\xe0", b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml"])
def test_a_workbook_is_told_to_save_as_csv(start):
    with pytest.raises(InputError, match=r"workbook.*save as CSV"):
        read_table(start + bytes(100), "data.csv")


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: bytes(200_000_001), "200 MB"),
        (lambda: b"1\n" * 3_000_001, "3,000,000 lines"),
        (lambda: b"1.5," * 20_001, "20,000 columns"),
        (lambda: b"1" * 1_100_000, "1,000,000 characters"),
        (lambda: (b"1.5;" * 99 + b"1\n") * 500 + b"1\n" * 1_000_000, "100,000,000 cells"),
    ],
)
def test_past_a_limit_a_file_is_refused_before_any_row_is_read(make, limit):
    with pytest.raises(InputError, match=f"limit of {limit}"):
        read_table(make(), "data.csv", progress=pytest.fail)


def test_rows_are_the_same_wherever_pieces_and_blocks_end(monkeypatch):
    monkeypatch.setattr(text, "PIECE", 50)
    monkeypatch.setattr(body, "BLOCK_CELLS", 1)
    monkeypatch.setattr(body, "BLOCK_ROWS", 30)
    # Each stretch needs more room for a number than the one before.
    values = [*range(100), *np.arange(100) / 4, *np.arange(100) * 1e5, *np.arange(100) / 7]
    lines = [f'"a\r\n{row}",{float(value)!r}' for row, value in enumerate(values)]
    rows = read("\r\n".join(["name,v", *lines, "b,NA", "", "Source: a test"])).select()
    assert rows.points.ravel().tolist() == values
    assert rows.lines.tolist() == list(range(2, 802, 2))
