"""Profiles of the clusters, and the test of their number."""

import json
from pathlib import Path

import pandas as pd
import pytest

BRIEF = "--start kmeans --max-iter 5"


def test_fit_and_predict_describe_the_clusters_by_columns_that_were_not_fitted(em_lab):
    done = em_lab("fit iris.csv -k 2 --columns Petal.Length --describe --labels l.csv --profiles p.csv --save m.json")
    assert 'more rows with Species "setosa" (100% against 0%)' in " ".join(done.out.split())
    found = pd.read_csv("p.csv").query("column == 'Sepal.Width'")["q3"].tolist()
    assert found[:2] == pytest.approx(pd.read_csv("l.csv").groupby("cluster")["Sepal.Width"].quantile(0.75))
    assert em_lab("predict m.json iris.csv --profiles -").out == Path("p.csv").read_text()
    em_lab("predict m.json iris.csv --profiles p.html --cluster-names Short,Long")
    assert "2. Long" in Path("p.html").read_text()
    assert "End it in .html or .csv" in em_lab("fit iris.csv -k 2 --profiles p.xlsx").err


def test_select_tests_until_a_k_is_kept_and_can_choose_it(em_lab):
    done = em_lab(f"select faithful.csv -k 4 --columns waiting --ratio-test 19 --by test --json --save m.json {BRIEF}")
    assert [(it["k"], it["rejected"]) for it in json.loads(done.out)["ratio_tests"]] == [(1, True), (2, False)]
    assert json.loads(Path("m.json").read_text())["settings"]["k"] == 2
    assert "maxima of the likelihood" in em_lab("fit faithful.csv -k 2 --algorithm kmeans --ratio-test 99").err


def test_an_empty_step_of_a_chain_is_no_row_of_a_profile(em_lab):
    lines = [f"{10 * (row >= 10) + row % 3},{'dry' if row < 10 else 'wet'}" for row in range(20)]
    Path("days.csv").write_text("\n".join(["rain,sky", *lines[:5], ",", *lines[5:]]))
    em_lab("fit days.csv -k 2 --model hmm --profiles p.csv")
    assert pd.read_csv("p.csv").query("level == 'wet'")["count"].tolist() == [0, 10, 10]
