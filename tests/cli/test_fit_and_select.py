"""What `em-lab fit` and `em-lab select` print."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import em_core
from em_core.cli import progress
from em_core.settings.options import OPTIONS

QUICK = "--start kmeans"


def faithful():
    return np.loadtxt("faithful.csv", delimiter=",", skiprows=1)


def test_old_faithful_reaches_the_log_likelihood_that_mclust_finds(em_lab):
    done = em_lab("fit faithful.csv -k 2 --quiet")
    assert (done.code, done.err) == (0, "")
    assert "272 rows, 2 columns (eruptions and waiting)" in done.out
    assert "log-likelihood -1130.264" in done.out


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        (
            "--start random --bounds [1,5],[-40,90] --start-spread 9 --seed 3 --max-iter 7 --tol 0",
            {"start": "random", "bounds": [[1, 5], [-40, 90]], "start_spread": 9, "seed": 3, "max_iter": 7, "tol": 0},
        ),
        (
            "--start points --restarts 2 --covariance TIED --remedy ridge --strength 0.1",
            {"start": "points", "restarts": 2, "covariance": "tied", "remedy": "ridge", "strength": 0.1},
        ),
        (
            "--algorithm kmedoids --metric manhattan --standardize",
            {"algorithm": "kmedoids", "metric": "manhattan", "standardize": True},
        ),
        (
            """--start '{"means": [[2, 50], [4, 80]]}' --fix-covariances --fix-weights""",
            {"start": {"means": [[2, 50], [4, 80]]}, "fix_covariances": True, "fix_weights": True},
        ),
    ],
)
def test_json_is_the_librarys_result_for_the_same_settings(em_lab, flags, settings):
    assert json.loads(em_lab(f"fit faithful.csv -k 2 --json {flags}").out) == (
        em_core.fit(faithful(), 2, **settings).to_dict()
    )


@pytest.mark.parametrize("command", ["fit", "select"])
def test_help_has_a_flag_for_every_setting(em_lab, command):
    words = em_lab(f"{command} --help").out.split()
    assert {f"--{name.replace('_', '-')}" for name in OPTIONS} <= set(words)


def test_the_json_of_one_fit_starts_another(em_lab):
    Path("fit.json").write_text(first := em_lab(f"fit faithful.csv -k 2 {QUICK} --json").out)
    second = json.loads(em_lab("fit faithful.csv -k 2 --start fit.json --max-iter 0 --json").out)
    assert second["log_likelihood"] == pytest.approx(json.loads(first)["log_likelihood"], rel=1e-12)


def test_a_column_of_weights_counts_like_repeated_rows(em_lab):
    weighted = em_lab("fit - -k 1 --sample-weight n --json", b"x,n\n1.5,2\n4,1\n9,0\n")
    assert [json.loads(weighted.out)[key] for key in ("n", "means")] == [3, [[pytest.approx(7 / 3)]]]


def test_true_labels_give_scikit_learns_adjusted_rand_index(em_lab):
    result = json.loads(em_lab(f"fit iris.csv -k 3 {QUICK} --truth species --json").out)
    assert result["ari"] == pytest.approx(adjusted_rand_score(np.repeat([0, 1, 2], 50), result["labels"]))


def test_a_column_with_a_comma_in_its_name_can_be_picked(em_lab):
    table = b'"a, b",c,d\n1,2,5\n4,1,1\n9,7,2\n'
    for flags in ("--columns 'a, b' --columns d", """--columns '"a, b", 3'"""):
        assert "(a, b and d)" in em_lab(f"fit - -k 1 {flags}", table).out


def test_notes_name_lines_of_the_file_although_rows_were_dropped(em_lab):
    table = "Title\n\nx\nNA\n" + "".join(f"{row / 7}\n" for row in range(30)) + "9000\n"
    done = em_lab("fit - -k 1", table.encode())
    assert 'missing values in "x": line 4.' in done.out
    assert "Far from the rest: line 35." in done.out
    assert "the 31 rows that were kept" in em_lab("fit - -k 1 --json", table.encode()).out


def test_a_start_of_a_census_is_replayed_by_its_seed(em_lab):
    flags = "fit faithful.csv -k 3 --remedy none --start-spread 0.5 --max-iter 20 --json"
    trial = json.loads(em_lab(f"{flags} --census 4").out)["trials"][2]
    replayed = json.loads(em_lab(f"{flags} --start random --seed {trial['seed']}").out)
    assert replayed["objective"] == pytest.approx(trial["objective"], rel=1e-9)


@pytest.mark.parametrize(("text", "ks"), [("3", [1, 2, 3]), ("2-3", [2, 3]), ("4,1..2", [1, 2, 4])])
def test_select_gives_the_librarys_comparison(em_lab, text, ks):
    printed = json.loads(em_lab(f"select faithful.csv -k {text} --covariance tied,diag {QUICK} --json").out)
    expected = em_core.select(faithful(), ks, covariance=["tied", "diag"], start="kmeans").to_dict()
    # Only the command knows the columns' names, which one note quotes.
    assert printed | {"notes": printed["notes"][1:]} == expected | {"notes": expected["notes"][1:]}
    assert 'The column "waiting" has 99.3% of the variance' in printed["notes"][0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Name a command"),
        ("fit faithful.csv", "-k"),
        ("fit absent.csv -k 2", "absent.csv: No such file"),
        ("fit - -k 2", "standard input is empty"),
        ("fit faithful.csv -k two", '"two" is not a number'),
        ("fit faithful.csv -k 900", "distinct rows"),
        ("fit faithful.csv -k 2 --max-iter -1", "--max-iter cannot be -1"),
        ("fit faithful.csv -k 2 --tol nan", "tol cannot be nan"),
        ("fit faithful.csv -k 2 --remedy cure", "floor, none"),
        ("fit faithful.csv -k 2 --metric cosine", "kmedoids"),
        ("fit faithful.csv -k 2 --start kmean", "neither a start nor a file"),
        ("fit faithful.csv -k 2 --start iris.csv", "iris.csv is not JSON"),
        ("fit faithful.csv -k 2 --bounds 1,2,3", "a low and a high"),
        ("fit faithful.csv -k 2 --decimal x", "--decimal must be"),
        ("fit faithful.csv -k 2 --encoding x", "--encoding cannot be"),
        ("fit faithful.csv -k 2 --columns header", 'no column "header"'),
        ("fit faithful.csv -k 2 --census 0", "--census cannot be 0"),
        ("fit faithful.csv -k 2 --census 5 --labels a.csv", "cannot go with --labels"),
        ("select faithful.csv -k 5-2", "not a range"),
        ("select faithful.csv --algorithm kmeans --by bic", "needs a likelihood"),
        ("select faithful.csv --by ari", "--truth"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_no_output(em_lab, line, message):
    done = em_lab(line)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize("terminal", [False, True])
def test_long_work_shows_progress_unless_it_is_told_not_to(em_lab, monkeypatch, terminal):
    monkeypatch.setattr(progress, "monotonic", itertools.count(step=10).__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    line = f"select faithful.csv -k 3 {QUICK} --json"
    loud, quiet = em_lab(line), em_lab(f"{line} --quiet")
    assert ("%\rFitting [###" if terminal else "Fitting: ") in loud.err
    assert loud.err.endswith(" \r" if terminal else "%\n")
    assert (quiet.out, quiet.err) == (loud.out, "")


@pytest.mark.parametrize("command", ["fit", "select"])
def test_notes_in_json_name_lines_of_the_file_too(em_lab, command):
    rows = [f"{row % 7}.5,{row % 5}" for row in range(30)]
    content = "\n".join(["Title", "x,y", "NA,1", *rows, "9000,4"]).encode()
    printed = em_lab(f"{command} - -k 2 --start kmeans --json", content).out
    assert "Far from the rest: line 34." in printed
    assert "counting from 1" not in printed


def test_a_census_prints_the_notes_on_its_settings_as_json(em_lab):
    done = em_lab("fit faithful.csv -k 2 --algorithm kmeans --fix-weights --census 2 --json")
    assert ["fix_weights" in note for note in json.loads(done.out)["notes"]] == [True]


def test_a_summary_of_many_columns_has_a_line_for_each(em_lab):
    points = np.random.default_rng(0).normal(size=(60, 13)) + 10 * np.arange(13)
    names = [f"measure_{column}" for column in range(13)]
    np.savetxt("wide.csv", points, delimiter=",", header=",".join(names))
    lines = em_lab("fit wide.csv -k 3 --algorithm kmeans --start kmeans++").out.splitlines()
    table = [line for line in lines if line.startswith("measure_") and "(sd)" in line]
    assert [line.split()[0] for line in table] == names
    assert [float(line.split()[2]) for line in table] == pytest.approx(10 * np.arange(13), abs=1.5)
    assert max(map(len, table)) <= 80


def test_the_line_of_the_header_and_a_negative_code_can_be_given(em_lab):
    content = b"level\nmixing\n316.5\n-999.9\n317.5\n-999.9\n321\n"
    assert "Set --header-line" in em_lab("fit - -k 1", content).err
    assert "has -999.9 on lines 4 and 6" in em_lab("fit - -k 1 --header-line 1", content).out
    done = em_lab("fit - -k 1 --header-line 1 --missing-values -999.9 --json", content)
    assert json.loads(done.out)["means"] == [[pytest.approx(955 / 3)]]


@pytest.mark.parametrize("command", ["fit half.csv -k 2", "predict model.json half.csv"])
def test_rows_without_a_true_label_do_not_count_as_a_group(em_lab, command):
    rows = [f"{100 * (row % 2) + row / 10},{'ab'[row % 2] if row < 20 else ''}" for row in range(40)]
    Path("half.csv").write_text("\n".join(["x,kind", *rows]))
    em_lab("fit half.csv -k 2 --columns x --save model.json")
    assert json.loads(em_lab(f"{command} --truth kind --json").out)["ari"] == 1
    assert json.loads(em_lab("select half.csv -k 2 --truth kind --json").out)["rows"][-1]["ari"] == 1
