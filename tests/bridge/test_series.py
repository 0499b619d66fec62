"""Rows in order: opening them, and what the page is sent to draw a chain."""

import csv
import io
import subprocess
import sys

import numpy as np
import pytest

import em_core
from bundling.runtime import FIRST_STEP
from bundling.series_examples import earthquakes
from tests.bridge.files import SETTINGS, SentFile, ask

TRACKS = """animal,date,speed,resting
a,2024-01-01,1.0,yes
a,2024-01-02,,no
a,2024-01-03,5.5,no
a,2024-01-04,1.2,yes
b,2024-01-01,6.1,no
b,2024-01-02,0.7,yes
b,2024-01-03,5.0,no
"""
CHAIN = {**SETTINGS, "k": 2, "model": "hmm", "missing": "keep"}


def select(text, sequences=0, time=1):
    file = SentFile(text)
    file.read()
    order = {"sequences": sequences, "time": time}
    request = {"columns": [2], "truth": 3, "weights": None, "take": True, "order": order, "settings": SETTINGS}
    return file, *ask("tables.select", file=file.number, **request)


def run(points, starts, settings, **args):
    session = {"slot": 2401, "table": {"id": 1, "columns": ["x"]}, "settings": settings}
    buffers = {"points": np.float64(points).tobytes(), "sequence_starts": np.int32(starts).tobytes()}
    frame = {"viewport": None, "always": True}
    return session, *ask("run.advance", buffers, **session, steps=500, ms=1e6, frame=frame, **args)


def test_a_row_with_no_value_stays_a_step_and_keeps_its_time():
    _, reply, arrays = select(TRACKS)
    np.testing.assert_array_equal(arrays["points"].ravel(), [1, np.nan, 5.5, 1.2, 6.1, 0.7, 5])
    names = [*reply["group_names"], None]
    assert [names[code] for code in arrays["origins"]] == ["yes", None, "no", "yes", "no", "yes", "no"]
    assert (reply["order"]["starts"], reply["order"]["ids"]) == ([0, 4], ["a", "b"])
    assert reply["order"]["times"][:2] == ["2024-01-01", "2024-01-02"]


def test_times_that_go_back_are_refused_with_their_line():
    _, reply, arrays = select(TRACKS, sequences=None)
    assert all(words in reply["problem"] for words in ("line 6", "2024-01-01", "2024-01-04", "Sequences"))
    assert not arrays


def test_the_labelled_file_has_the_librarys_posteriors_with_the_sequences_apart():
    file, opened, arrays = select(TRACKS)
    session, reply, _ = run(arrays["points"], opened["order"]["starts"], CHAIN)
    request = {"state": reply["states"][-1], "file": file.number, "columns": [2], "job": 1, "ms": 1e6}
    text = bytes(ask("exports.labelled", **session, **request)[1]["text"]).decode()
    fitted = em_core.fit(arrays["points"], sequences=list("aaaabbb"), **{**CHAIN, "start": reply["start"]})
    found = [float(row["responsibility_1"]) for row in csv.DictReader(io.StringIO(text))]
    np.testing.assert_allclose(found, fitted.predict_proba()[:, 0], atol=1e-8)


def test_the_earthquakes_reach_the_books_fit_and_a_compact_history_keeps_the_transitions():
    counts = earthquakes()["points"]
    start = {"rates": [[10], [30]], "initial": [0.5, 0.5], "transitions": [[0.9, 0.1], [0.1, 0.9]]}
    settings = {**CHAIN, "family": "poisson"}
    _, whole, colours = run(counts, [0], settings, start=start)
    # Zucchini and MacDonald (2009), table 4.1.
    assert whole["states"][-1]["log_likelihood"] == pytest.approx(-341.8787, abs=1e-4)
    assert colours["path"][[0, 10, 43, 100]].tolist() == [0, 1, 1, 0]
    _, compact, arrays = run(counts, [0], settings, start=start, compact=True)
    second = whole["states"][1]
    assert compact["states"][1] is None
    assert arrays["numbers"][0, -6:].tolist() == [*second["initial"], *np.ravel(second["transitions"])]


def test_a_first_step_imports_nothing_of_chains():
    modules = ", ".join(name for name in FIRST_STEP if name.startswith("em_core"))
    listing = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    imported = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split()
    assert "em_core.models.mixture" in imported
    assert not [name for name in imported if any(word in name for word in ("chain", "baum", "timeline", "data.order"))]


def test_a_mixture_takes_a_series_whose_only_gaps_are_whole_steps():
    _, reply, colours = run([1, np.nan, 5.5, 1.2, 6.1, 0.7, 5], [0], {**CHAIN, "model": "mixture"})
    assert reply["states"][-1]["weights"] == pytest.approx([0.5, 0.5])
    assert colours["responsibilities"].reshape(2, -1).sum(axis=0).tolist() == [255, 0, 255, 255, 255, 255, 255]
