"""The lab in a notebook, from Python alone and against a page that these tests play. compat/notebooks has real ones."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import em_core
from bundling.stages import ROOT
from em_core import estimators
from em_core.widget import Lab
from em_core.widget.table import LIMITS
from tests.toy_families import Logistic
from tests.widget.page import ask, change_in_page, shown, table_in_page

RANDOM = np.random.default_rng(0)
POINTS = np.concatenate([RANDOM.normal(size=(80, 2)), RANDOM.normal(size=(60, 2)) + 2])
COUNTS = RANDOM.poisson([[2]] * 60 + [[6]] * 60)
START = {"weights": [0.3, 0.7], "means": [[-1, 1], [1, 0]], "covariances": [np.eye(2), 2 * np.eye(2)]}


@pytest.mark.parametrize(
    ("points", "settings"),
    [
        (POINTS, {"start": START}),
        (POINTS, {"start": {"means": POINTS[:2]}, "covariance": "diag", "sample_weight": np.arange(1, 141)}),
        (POINTS, {"start": "random", "seed": 4, "family": "student-t", "noise": True}),
        (POINTS, {"start": "points", "algorithm": "kmeans"}),
        (POINTS, {"start": "points", "algorithm": "kmedoids", "metric": "manhattan"}),
        (POINTS, {"start": "points", "algorithm": "variational"}),
        (POINTS, {"start": "kmeans", "family": "lines"}),
        (POINTS, {"start": "auto"}),
        (COUNTS, {"start": "kmeans", "family": "poisson"}),
        (np.where(np.eye(140, 2), np.nan, POINTS), {"start": START, "missing": "keep"}),
    ],
)
def test_steps_are_those_of_fit_from_the_same_start(points, settings):
    lab, fitted = Lab(points, k=2, **settings), em_core.fit(points, 2, **settings)
    assert lab.result.iterations == 0
    lab.step()
    lab.step(2)
    early = lab.result
    lab.step(10_000)
    assert early.objective == pytest.approx(fitted.history[:4][-1]["objective"], rel=1e-10)
    assert len(early.history) == min(3, fitted.iterations) + 1
    assert (lab.result.status, lab.result.iterations) == (fitted.status, fitted.iterations)
    np.testing.assert_allclose(lab.result.means, fitted.means, rtol=1e-8)
    np.testing.assert_array_equal(lab.result.labels, em_core.fit(lab.points, **lab.settings).labels)
    json.dumps(shown(lab)._scene, allow_nan=False)


def test_a_blank_lab_has_no_result_until_it_is_given_points():
    lab = Lab(k=2, start=START)
    assert lab.points.shape == (0, 2) and lab.result is None
    with pytest.raises(em_core.InputError, match="no points yet"):
        lab.step()
    lab.points = POINTS
    np.testing.assert_allclose(lab.result.means, START["means"], atol=1e-12)


def test_changing_settings_begins_again_and_drops_what_no_longer_fits():
    lab = Lab(POINTS, k=2, start=START, strength=1e-3)
    lab.step(2)
    lab.settings |= {"covariance": "diag", "remedy": "ridge"}
    assert (lab.result.iterations, lab.result.covariance) == (0, "diag")
    assert lab.settings["start"]["means"] == START["means"] and "strength" not in lab.settings
    lab.settings["start"] = {**START, "means": POINTS[:2]}
    np.testing.assert_allclose(lab.result.means, POINTS[:2])
    lab.settings["k"] = 4
    assert (lab.result.k, lab.result.covariance, lab.settings["start"]) == (4, "diag", "kmeans")
    lab.settings = {"algorithm": "kmeans"}
    assert lab.settings == {"k": 4, "algorithm": "kmeans", "start": "kmeans"}


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("points", [[1, 2], [3, "x"]], "not a real number"),
        ("points", [[1, 2], [1, 2]], "distinct"),
        ("points", [[1, 2], [3, np.nan], [0, 1]], "missing"),
        ("points", [[1, 2], [np.nan, np.nan]], "row 2 .* every value is missing"),
        ("points", np.zeros((5, 65)), "65 columns, and the lab takes at most 64"),
        ("settings", {"k": 21}, "at most 20"),
        ("settings", {"colour": "red"}, "colour"),
        ("settings", {"sample_weight": np.arange(140)}, "row 1 .* above 0"),
        ("settings", {"algorithm": "kmedoids", "metric": lambda a, b: 0}, "only by its name"),
        ("settings", {"family": "binomial", "trials": "nothing"}, "the name of the last column"),
        ("settings", 3, "must be a dict"),
    ],
)
def test_a_refused_change_loses_nothing(name, value, words):
    lab = shown(Lab(POINTS, k=2))
    lab.step(2)
    before = lab.result.objective, lab.settings, lab._scene
    with pytest.raises(em_core.InputError, match=words):
        setattr(lab, name, value)
    assert (lab.result.objective, lab.settings, lab._scene) == before
    np.testing.assert_array_equal(lab.points, POINTS)


def test_the_callers_array_and_the_labs_are_apart():
    given = POINTS.copy()
    lab = Lab(given, k=2)
    given[:] = 0
    np.testing.assert_array_equal(lab.points, POINTS)
    with pytest.raises(ValueError, match="read-only"):
        lab.points[0] = 1


@pytest.mark.parametrize("library", [pd, pl])
def test_a_data_frame_comes_back_as_one_with_its_names_even_after_painting(library):
    lab = Lab(library.DataFrame({"mass": POINTS[:, 0], "höhe": POINTS[:, 1]}), k=2)
    change_in_page(lab, POINTS[:90])
    assert isinstance(lab.points, library.DataFrame)
    assert list(lab.points.columns) == list(lab.result.columns) == table_in_page(lab)[0]["columns"] == ["mass", "höhe"]
    np.testing.assert_array_equal(lab.points.to_numpy(), POINTS[:90])


@pytest.mark.parametrize("labels", [["a", "b"], [0, 1], pd.MultiIndex.from_product([["size"], ["a", "b"]])])
def test_a_pandas_frame_keeps_its_index_and_labels(labels):
    frame = pd.DataFrame(POINTS, columns=labels, index=range(500, 640))
    pd.testing.assert_frame_equal(Lab(frame, k=2).points, frame)


def test_python_follows_the_page_and_steps_on_from_there():
    lab = Lab(POINTS, k=2, start=START)
    change_in_page(lab, POINTS[20:], position={"first": 5, "iteration": 7})
    lab.step()
    assert lab.result.objective == em_core.fit(POINTS[20:], 2, start=START, max_iter=3).objective
    assert "changed at iteration 5" in lab.result.notes[-1]
    assert lab._scene["position"]["iteration"] == 8 and table_in_page(lab)[0]["id"] == lab._scene["table"]
    change_in_page(lab, position={"first": 5, "iteration": 6})
    assert lab.result.iterations == 1


def test_a_change_that_the_page_made_to_an_older_scene_is_dropped():
    lab = Lab(POINTS, k=2)
    old = shown(lab)._scene
    lab.settings["k"] = 3
    change_in_page(lab, POINTS[:50], revision=old["revision"])
    assert (lab.result.k, lab.result.n) == (3, 140)


def test_points_travel_as_a_buffer_and_not_with_each_step():
    lab, sent = shown(Lab(k=2, start="points")), []
    assert lab.model_id
    lab._send = lambda message, buffers=None: sent.append((len(json.dumps(message)), buffers))
    lab.points = RANDOM.normal(size=(100_000, 2))
    lab.step()
    assert len(sent) == 2 and all(characters < 2_000 and not buffers for characters, buffers in sent)
    assert table_in_page(lab)[1]["points"] == lab.points.tobytes()


def test_the_parts_of_a_message_are_joined_in_any_order_and_an_unfinished_one_does_no_harm():
    lab, replies = shown(Lab()), []
    lab.send = lambda content, _buffers: replies.append(content)
    request = {"op": "run.advance", "slot": 8, "table": {"id": 1, "columns": ["x", "y"]}, "steps": 1}
    request |= {"settings": {"k": 2, "start": "kmeans"}, "frame": {"viewport": None, "always": True}}
    text = json.dumps({"id": 3, "request": json.dumps(request), "buffers": ["points"]}).encode()
    whole, sizes = text + POINTS.tobytes(), [len(text), POINTS.nbytes]
    for id, part in ((2, 0), (3, 2), (3, 0), (3, 1)):
        lab._handle_custom_msg({"id": id, "part": part, "parts": 3, "sizes": sizes}, [whole[part * 1001 :][:1001]])
    [reply] = replies
    expected = em_core.fit(POINTS, 2, start="kmeans", max_iter=1)
    assert json.loads(reply["reply"])["summary"]["objective"] == pytest.approx(expected.objective)


def test_the_page_is_answered_by_the_bridge_and_closing_frees_its_points():
    lab = Lab()
    request = {"slot": 7, "table": {"id": 1, "columns": ["x", "y"]}, "settings": {"k": 2, "start": "kmeans"}}
    request |= {"steps": 1, "frame": {"viewport": None, "always": True}}
    content, buffers = ask(lab, "run.advance", {"points": POINTS.tobytes()}, **request)
    expected = em_core.fit(POINTS, 2, start="kmeans", max_iter=1)
    assert json.loads(content["reply"])["summary"]["objective"] == pytest.approx(expected.objective)
    assert content["buffers"] == [["responsibilities", "Uint8Array"]] and len(buffers[0]) == 2 * 140
    lab.close()
    assert json.loads(ask(Lab(), "run.advance", **request)[0]["reply"]) == {"missing": True}
    assert "nothing" in ask(Lab(), "run.nothing")[0]["traceback"]


@pytest.mark.parametrize("structure", ["full", "diag", "spherical"])
def test_a_collapsed_estimator_opens_unchanged_with_its_diagnosis(structure):
    points = pd.DataFrame(np.concatenate([POINTS, [[9, 9]] * 3]), columns=["a", "b"])
    model = GaussianMixture(3, covariance_type=structure, random_state=0).fit(points)
    lab = shown(Lab.from_estimator(model, points))
    assert lab.result.log_likelihood == pytest.approx(model.score(points) * len(points))
    assert [fault.rows for fault in lab.result.degenerate] == [(140, 141, 142)]
    assert lab._diagnosis[:-1] == lab.result.notes == em_core.diagnose(model, points).notes
    assert "reg_covar, here 1e-06" in lab._diagnosis[-1]
    lab.step()
    model.set_params(warm_start=True, max_iter=1, tol=1e9).fit(points)
    np.testing.assert_allclose(lab.result.means, model.means_, atol=1e-9)
    lab.points = POINTS
    assert lab._diagnosis == []


def test_an_estimator_lends_its_names_to_an_array_and_one_inside_another_is_pointed_out():
    model = GaussianMixture(2, random_state=0).fit(pd.DataFrame(POINTS, columns=["a", "b"]))
    assert Lab.from_estimator(model, POINTS).result.columns == ("a", "b")
    for outer, words in ((make_pipeline(model), r"model\[-1\]"), (GridSearchCV(model, {}), "best_estimator_")):
        with pytest.raises(em_core.InputError, match=words):
            Lab.from_estimator(outer, POINTS)


def test_a_setting_given_as_an_attribute_is_not_lost_in_silence():
    with pytest.raises(AttributeError, match=r'lab.settings\["k"\]'):
        Lab(POINTS).k = 4


def test_the_limits_are_those_of_the_page():
    written = dict(re.findall(r"(\w+): ([\d_]+),", (ROOT / "web/state/limits.js").read_text("utf-8")))
    assert {name: int(written[name]) for name in LIMITS} == LIMITS


def test_without_anywidget_the_error_says_how_to_install_it():
    code = "import sys; sys.modules['anywidget'] = None; import em_core.widget"
    failed = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert "pip install anywidget" in failed.stderr


def test_the_example_notebook_runs():
    names = {}
    for cell in json.loads((ROOT / "examples/lab.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["lab"].result.iterations == 10
    assert Lab.from_estimator(names["model"], names["typed"]).result.degenerate


def test_an_estimator_that_fitted_gaps_opens_with_them():
    points = POINTS.copy()
    points[::9, 1] = np.nan
    model = estimators.GaussianMixture(2, random_state=0).fit(points)
    assert Lab.from_estimator(model, points).result.log_likelihood == pytest.approx(model.score(points) * len(points))


def test_a_family_of_the_users_own_is_fitted_as_the_library_fits_it_and_is_declared_to_the_page():
    points = np.arange(20.0) ** 2
    lab = Lab(points, k=2, family=Logistic())
    lab.settings["k"] = 3
    lab.step(4)
    fitted = em_core.fit(points, 3, family=Logistic(), start="kmeans", max_iter=4)
    assert lab.result.log_likelihood == pytest.approx(fitted.log_likelihood)
    assert isinstance(lab.settings["family"], Logistic)
    scene = json.loads(json.dumps(lab._document.for_page(None)))
    assert list(scene["declaration"]["parameters"]) == list(Logistic.parameters)
