"""A lab on rows in order."""

import json

import numpy as np
import pandas as pd
import pytest

import em_core
from em_core.widget import Lab
from tests.widget.page import table_in_page

VALUES = np.sin(np.arange(40) // 5 * 2.0) + np.cos(np.arange(40) * 7.0) / 5
VALUES[3] = np.nan
FRAME = pd.DataFrame({"who": ["a"] * 25 + ["b"] * 15, "day": pd.date_range("2024-01-01", periods=40), "value": VALUES})
CHAIN = {"model": "hmm", "missing": "keep", "start": "kmeans"}


def test_the_order_goes_to_the_page_and_outlasts_a_turn_as_a_mixture():
    lab = Lab(FRAME, 2, sequences="who", time="day", **CHAIN)
    order = table_in_page(lab)[0]["order"]
    assert (order["starts"], order["ids"], order["times"][1]) == ([0, 25], ["a", "b"], "2024-01-02")
    lab.settings = {"missing": "keep"}
    lab.settings = CHAIN
    lab.step(4)
    fitted = em_core.fit(FRAME, 2, sequences="who", time="day", max_iter=4, **CHAIN)
    assert lab.result.log_likelihood == pytest.approx(fitted.log_likelihood)


def test_a_scene_file_keeps_its_sequences_and_its_zeros(tmp_path):
    start = {"means": [[-1], [1]], "initial": [1, 0], "transitions": [[0.9, 0.1], [0, 1]]}
    settings = {**CHAIN, "start": start, "sequences": list(FRAME.who)}
    points = [[None if np.isnan(it) else it] for it in VALUES]
    (path := tmp_path / "scene.json").write_text(json.dumps({"version": 3, "points": points, "settings": settings}))
    lab = Lab(path)
    lab.step(3)
    assert lab.result.transitions[1, 0] == 0
    assert list(lab.settings["sequences"]) == list(FRAME.who)
