"""Files with columns of text."""

import csv
import json
from pathlib import Path

import numpy as np

from em_core.io.kinds import propose_columns
from em_core.io.reading import read_table


def write_loans(name="loans.csv"):
    rng = np.random.default_rng(0)
    lines = ["who,plan,view,size,debt,calls"]
    for row in range(80):
        plan = "" if row == 1 else ["None", "=A1\x1b[2J"][row % 2]
        view = ["1 Fully agree", "2 Do not agree", "3 Cannot say"][row % 3]
        debt = (row % 4 > 1) * rng.lognormal(5, 1)
        lines.append(f"p{row},{plan},{view},{rng.normal(10 * (row % 2)):.3f},{debt:.2f},{rng.poisson(2)}")
    Path(name).write_text("\n".join(lines) + "\n")


def test_each_column_gets_a_kind_a_family_and_its_levels(em_lab):
    write_loans()
    who, plan, view, size, debt, calls = propose_columns(read_table(Path("loans.csv").read_bytes(), "loans.csv"))
    assert [it.kind for it in (plan, view, size, debt, calls)] == [
        "category",
        "category",
        "number",
        "positive",
        "count",
    ]
    assert who.reason and not plan.reason and debt.family == "0 or log-normal"
    assert plan.levels == ("=A1\x1b[2J", "None")
    np.testing.assert_array_equal(plan.values[:4], [1, np.nan, 1, 0])


def test_a_fit_by_column_is_printed_imputed_saved_and_applied_with_text_as_text(em_lab):
    write_loans()
    flags = "--missing keep --start kmeans --imputed out.csv --save model.json --least-likely 80"
    done = em_lab(f"fit loans.csv -k 2 --family 'debt=0 or gamma,calls=poisson' {flags}")
    assert done.code == 0 and "\x1b" not in done.out
    assert "plan = None" in done.out and 'Left out column "who"' in done.out
    assert list(csv.DictReader(Path("out.csv").read_text().splitlines()))[1]["plan_filled"] == "'=A1\x1b[2J"
    Path("new.csv").write_text("calls,debt,size,view,plan\n1,0,0.1,1 fully agree,NONE\n2,0,9.9,3 Cannot say,gold\n")
    found = json.loads(em_lab("predict model.json new.csv --json").out)
    assert sorted(found["labels"]) == [0, 1]
    assert [note for note in found["notes"] if "never saw" in note] == [
        'In column "plan", the fit never saw "gold". That cell counts as missing: line 3.'
    ]


def test_a_typo_among_numbers_is_refused_and_text_alone_points_to_the_family(em_lab):
    write_loans()
    Path("loans.csv").write_text(Path("loans.csv").read_text() + "p80,None,1 Fully agree,l2,0,1\n")
    assert 'line 82, column "size"' in em_lab("fit loans.csv -k 2 --family auto").err
    assert "--family auto" in em_lab("fit loans.csv -k 2 --columns plan").err
    assert "k = 1" in em_lab("select loans.csv -k 2 --family categorical --columns plan,view --start random").out


def test_a_profile_says_plainly_why_it_lacks_dates_and_a_column_with_a_typo(em_lab):
    rows = [f"2024-01-{row + 1:02},{row % 2 * 9 + row / 10},{'1o' if row == 5 else row % 7 / 2}" for row in range(30)]
    Path("days.csv").write_text("\n".join(["day,size,mass", *rows]))
    out = " ".join(em_lab("fit days.csv -k 2 --columns size --start kmeans --describe").out.split())
    assert '"day": it holds dates or times.' in out
    assert '"mass": its cell on line 7 is not a number like the others.' in out


def test_a_regression_on_text_is_not_sent_to_a_family_without_a_response(em_lab):
    run = em_lab("fit iris.csv -k 2 --family networks --columns Species,Petal.Width")
    assert run.code == 2 and "is not a number" in run.err and "--family auto" not in run.err


def write_codes():
    rows = [f"{['1.1', '1.10', '2.5'][row // 10]},{row % 2 * 9 + 1 + row / 10},{row % 2 + 1}" for row in range(30)]
    Path("codes.csv").write_text("\n".join(["part,size,grade", *rows]))


def notes_of(run):
    return " ".join(json.loads(run.out)["notes"])


def test_codes_that_are_one_number_are_named_as_a_level_and_kept_apart_as_sequences(em_lab):
    write_codes()
    quick = "fit codes.csv -k 2 --start kmeans --max-iter 2"
    assert 'are one level: "1.1"' in notes_of(em_lab(f"{quick} --family part=categorical --json"))
    assert "of 3 sequences" in em_lab(f"{quick} --model hmm --sequences part --columns size --save chain.json").out
    Path("new.csv").write_text("size\n1\n10\n")
    assert 'had its sequences in a column "part"' in notes_of(em_lab("predict chain.json new.csv --json"))


def test_a_spike_that_no_cell_has_is_named_and_labels_that_are_numbers_stand_apart_from_their_counts(em_lab):
    write_codes()
    out = em_lab('fit codes.csv -k 2 --start kmeans --columns size --family "size=0 or gamma" --known grade').out
    assert out.count('In column "size", no cell is 0') == 1
    assert 'Rows in each cluster: "1" 15, "2" 15' in out
