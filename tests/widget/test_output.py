"""What a lab sends to a notebook, and so what the notebook's file holds."""

import io
import json
from base64 import b64decode

import comm
import ipywidgets
import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from PIL import Image
from sklearn.mixture import GaussianMixture
from traitlets.config import Config

from em_core.widget import Lab
from em_core.widget.output import WIDGET, draw
from tests.widget.page import ask, shown

POINTS = np.random.default_rng(0).normal(size=(50, 2)) + 1234


@pytest.fixture
def sent(monkeypatch):
    """The messages of all widgets, each as its text and its buffers."""
    messages = []

    class Recorded(comm.DummyComm):
        def publish_msg(self, _kind, data=None, buffers=None, **_):
            messages.append((json.dumps(data), buffers or []))

    monkeypatch.setattr(comm, "create_comm", Recorded)
    return messages


@pytest.fixture
def shell(tmp_path):
    """An IPython whose `outputs` are what was displayed or updated."""
    made = InteractiveShell.instance(ipython_dir=str(tmp_path), config=Config({"HistoryManager": {"enabled": False}}))
    made.outputs = []
    made.display_pub.publish = lambda data, **more: made.outputs.append((data, more.get("update", False)))
    yield made
    made.restore_sys_module_state()
    made.cleanup()
    InteractiveShell.clear_instance()


def test_a_lab_that_is_not_shown_sends_nothing(sent):
    lab = Lab(POINTS, k=2, start="points")
    lab.step()
    lab.points = POINTS[:40]
    Lab.from_estimator(GaussianMixture(2).fit(POINTS), POINTS)
    assert sent == []


def test_a_lab_in_a_box_sends_no_number_until_a_page_speaks_and_never_stores_its_rows(sent):
    lab = Lab(pd.DataFrame(POINTS, columns=["salary", "debt"]), k=2, start="points")
    ipywidgets.VBox([lab])
    lab.step()

    def stored():
        return json.dumps({**lab.get_state(), "_esm": None, "layout": None, "_picture_id": None})

    assert sent and not any(buffers or "1234." in text or "salary" in text for text, buffers in sent)
    assert "1234." not in stored()
    ask(lab, "notebook.get_table", id=shown(lab)._scene["table"])
    assert "1234." in stored() and len(stored()) < 2_000


def test_the_output_has_a_picture_that_follows_each_cell(shell):
    lab = shell.user_ns["lab"] = Lab(POINTS, k=2, start="points")
    shell.run_cell("lab").raise_error()
    (widget, _), (first, _) = shell.outputs
    assert widget[WIDGET]["model_id"] == lab.model_id and WIDGET not in first
    assert Image.open(io.BytesIO(b64decode(first["image/png"]))).width > 600
    assert first["image/png"] in first["text/html"] and "50 points, k=2, iteration 0" in first["text/html"]

    shell.run_cell("lab.step(); lab.step()").raise_error()
    shell.run_cell("pass")
    [(second, is_update)] = shell.outputs[2:]
    assert is_update and "iteration 2" in second["text/html"] and second["image/png"] != first["image/png"]

    for iteration, png in ((2, b"present"), (1, b"late")):
        ask(lab, "notebook.put_picture", {"png": png}, run=lab._document.run, iteration=iteration)
    assert b64decode(shell.outputs[-1][0]["image/png"]) == b"present"


def test_a_blank_lab_shows_its_words_and_a_diagnosis_stays_text(shell):
    Lab()._ipython_display_()
    assert "0 points" in shell.outputs[-1][0]["text/html"] and "image/png" not in shell.outputs[-1][0]
    lab = Lab(POINTS, k=1)
    lab._notes = ['Column "<b>" is flat.']
    lab._ipython_display_()
    assert "&lt;b&gt;" in shell.outputs[-1][0]["text/html"]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("points", "settings"),
    [
        (POINTS[:, :1], {"algorithm": "variational"}),
        (POINTS, {"algorithm": "kmedoids"}),
        (POINTS, {"family": "lines", "noise": True}),
        (POINTS.round(), {"family": "poisson"}),
        (np.random.default_rng(0).normal(size=(60, 9)), {"family": "student-t"}),
        (np.where(np.eye(50, 2), np.nan, POINTS), {"missing": "keep"}),
        (
            np.concatenate([POINTS, [[1300, 1300]] * 2]),
            {"remedy": "none", "start": {"means": [[1234] * 2, [1300] * 2]}},
        ),
    ],
)
def test_every_kind_of_run_has_a_picture_at_its_start_and_its_end(points, settings):
    lab = Lab(points, k=2, **settings)
    first = draw(lab.result)
    lab.step(50)
    assert first.startswith(b"\x89PNG") and draw(lab.result).startswith(b"\x89PNG")
