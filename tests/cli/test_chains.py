"""A file's rows as the steps of a hidden Markov model."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import em_core

TRUTH = {"means": [[0], [3]], "covariances": [[[1]], [[1]]], "transitions": [[0.9, 0.1], [0.1, 0.9]]}
VALUES = em_core.generate(TRUTH, 60)[0][:, 0].round(3)
FIT = "fit series.csv -k 2 --model hmm --start kmeans"


def write(lines):
    Path("series.csv").write_text("\n".join(lines) + "\n")


def test_empty_and_dropped_rows_stay_in_their_places(em_lab):
    lines = [f"{'ab'[row // 30]},{value}" for row, value in enumerate(VALUES)]
    lines[10], lines[40] = ",", "b,NA"
    write(["who,x", *lines])
    printed = json.loads(em_lab(f"{FIT} --sequences who --json --save m.json --labels out.csv --plot p.png").out)
    points = np.where(np.isin(np.arange(60), [10, 40]), np.nan, VALUES)
    expected = em_core.fit(points, 2, model="hmm", start="kmeans", missing="drop", sequences=np.arange(60) // 30)
    assert printed["log_likelihood"] == pytest.approx(expected.log_likelihood)
    written = [row["cluster"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())]
    assert written == ["" if row == 10 else str(label + 1) for row, label in enumerate(expected.labels)]
    sizes = f"Rows in each cluster: {written.count('1')}, {written.count('2')}\n"
    assert sizes in em_lab(f"{FIT} --sequences who").out
    assert sizes in em_lab("predict m.json series.csv").out
    again = json.loads(em_lab("predict m.json series.csv --json").out)
    assert again["log_likelihood"] == pytest.approx(expected.log_likelihood)


def test_dates_that_run_backwards_and_skipped_lines_are_named(em_lab):
    lines = [f"{np.datetime64('2020-12-31') - row},{value}" for row, value in enumerate(VALUES)]
    write(["day,x", *lines[:5], "", *lines[5:]])
    notes = " ".join(json.loads(em_lab(f"{FIT} --json").out)["notes"])
    assert "The newest come first" in notes
    assert "skipped lines stand above line 8" in notes
    assert 'line 3: "2020-12-30" is not later than "2020-12-31"' in em_lab(f"{FIT} --time day").err
