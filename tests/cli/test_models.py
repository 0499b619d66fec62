"""The command with each of the other models."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import em_core

RNG = np.random.default_rng(0)
BLOBS = np.vstack([RNG.multivariate_normal(mean, [[1, 0.7], [0.7, 1]], 30) for mean in ([0, 0], [9, 3])]).round(3)
GAPS = np.where((np.arange(60) % 7 == 2)[:, None] & [False, True], np.nan, BLOBS)
X = RNG.uniform(0, 10, 60).round(2)
TABLES = {
    "blobs.csv": ("a,b", BLOBS),
    "stray.csv": ("a,b", np.vstack([BLOBS, [[-30, 40], [40, -30]]])),
    "gaps.csv": ("a,b", GAPS),
    "sparse.csv": ("a,b,c", np.where(np.eye(3)[np.arange(60) % 3], np.nan, np.c_[BLOBS, X])),
    "lines.csv": ("dose,effect", np.c_[X, np.where(np.arange(60) % 2, X, 10 - X) + RNG.normal(0, 0.3, 60)]),
    "deaths.csv": ("notices,frequency", np.c_[range(10), [162, 267, 271, 185, 111, 61, 27, 8, 3, 1]]),
    "bits.csv": ("id,edge,class,b,c", np.c_[range(40), np.zeros(40), RNG.integers(0, 2, (40, 3))]),
}
MODELS = {
    "stray.csv --family student-t --dof 3": "times the scale",
    "stray.csv --noise": "grey is noise",
    "stray.csv --noise --family student-t --columns a": "dashed curve",
    "lines.csv --family lines": "bands",
    "deaths.csv --family poisson --sample-weight frequency": "1,096 rows",
    "bits.csv --family binomial": "profile",
    "gaps.csv --missing keep": "expected place",
    "blobs.csv --algorithm variational": "1 component faded",
}


@pytest.fixture(autouse=True)
def tables(em_lab):
    for name, (header, rows) in TABLES.items():
        lines = (",".join("" if np.isnan(value) else f"{value:.10g}" for value in row) for row in rows)
        Path(name).write_text("\n".join([header, *lines, ""]))


def written(name, **dialect):
    return list(csv.DictReader(Path(name).read_text().splitlines(), **dialect))


@pytest.mark.parametrize(("model", "words"), MODELS.items())
def test_a_saved_fit_is_a_start_and_every_file_is_written(em_lab, model, words):
    command = f"fit {model} -k {2 + ('variational' in model)} --json"
    first = em_lab(f"{command} --start kmeans --plot fit.svg --responsibilities rows.csv")
    assert first.code == 0, first.err
    saved = json.loads(first.out)
    assert words in Path("fit.svg").read_text()
    assert [int(row["cluster"]) for row in written("rows.csv")] == [it + (it >= 0) for it in saved["labels"]]
    Path("saved.json").write_text(first.out)
    again = json.loads(em_lab(f"{command} --start saved.json --max-iter 0").out)
    assert again["log_likelihood"] == pytest.approx(saved["log_likelihood"], rel=1e-9)
    assert "reached" in em_lab(f"fit {model} -k 2 --census 2 --max-iter 2000 --tol 1e-4").out


def test_noise_is_minus_one_and_has_its_own_column(em_lab):
    assert "30, 30; noise: 2" in em_lab("fit stray.csv -k 2 --noise --restarts 3 --responsibilities rows.csv").out
    last = written("rows.csv")[-1]
    assert list(last)[2:] == ["cluster", "responsibility_1", "responsibility_2", "responsibility_noise"]
    assert (last["cluster"], float(last["responsibility_noise"])) == ("-1", 1)


def test_rows_with_gaps_are_dropped_unless_they_are_kept(em_lab):
    dropped = em_lab("fit gaps.csv -k 1").out
    assert "51 rows" in dropped
    assert "add --missing keep" in " ".join(dropped.split())
    assert "--missing keep" not in " ".join(em_lab("fit gaps.csv -k 1 --algorithm kmeans").out.split())
    assert "60 rows" in em_lab("fit gaps.csv -k 1 --missing keep --imputed rows.csv").out
    rows = written("rows.csv")
    assert list(rows[0]) == ["a", "b", "cluster", "b_filled", "b_is_imputed"]
    assert [row["b_is_imputed"] == "1" for row in rows] == [row["b"] == "" for row in rows]
    expected = em_core.fit(GAPS, 1, missing="keep").impute()[:, 1]
    assert [float(row["b_filled"]) for row in rows] == pytest.approx(expected, rel=1e-8)


def test_a_code_for_missing_is_a_gap(em_lab):
    Path("coded.csv").write_text(Path("gaps.csv").read_text().replace(",\n", ",-999\n"))
    coded = em_lab("fit coded.csv -k 1 --missing keep --missing-values=-999").out
    assert coded.replace("coded", "gaps") == em_lab("fit gaps.csv -k 1 --missing keep").out


def test_imputed_values_follow_a_table_with_decimal_commas(em_lab):
    Path("commas.csv").write_text(Path("gaps.csv").read_text().replace(",", ";").replace(".", ","))
    em_lab("fit commas.csv -k 1 --missing keep --imputed commas-out.csv")
    em_lab("fit gaps.csv -k 1 --missing keep --imputed out.csv")
    assert Path("commas-out.csv").read_text().replace(",", ".").replace(";", ",") == Path("out.csv").read_text()


def test_counts_are_not_taken_for_labels_or_row_numbers(em_lab):
    assert "(edge, class, b and c)" in em_lab("fit bits.csv -k 1 --family binomial").out
    assert "(b and c)" in em_lab("fit bits.csv -k 1").out
    assert "(notices)" in em_lab("fit deaths.csv -k 1 --family poisson --sample-weight frequency").out


def test_select_goes_by_the_evidence_for_variational_bayes(em_lab):
    done = em_lab("select blobs.csv -k 3 --algorithm variational --restarts 2 --plot choice.svg")
    assert "By the evidence lower bound, the choice is k = 2" in done.out
    assert "Evidence lower bound" in Path("choice.svg").read_text()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit gaps.csv -k 1 --missing refuse", 'gaps.csv, line 4, column "b": the value is missing'),
        ("fit sparse.csv -k 1", "add --missing keep"),
        ("fit gaps.csv -k 1 --imputed out.csv", "Add --missing keep"),
        ("fit gaps.csv -k 1 --missing keep --algorithm kmeans", 'Use the algorithm "em"'),
        ("fit deaths.csv -k 1 --family binomial --columns notices --trials 5", 'deaths.csv, line 8, column "notices"'),
        ("fit deaths.csv -k 1 --family lines", 'Left out column "notices"'),
        ("fit nowhere.csv -k 1 --family lines --script out.py", "scikit-learn has no"),
        ("select blobs.csv --by evidence", "--algorithm variational"),
        ("select blobs.csv --algorithm variational --by bic", "Use evidence"),
    ],
)
def test_refusals_name_the_place_and_the_way_out(em_lab, line, words):
    done = em_lab(line)
    assert done.code == 2
    assert words in done.err
