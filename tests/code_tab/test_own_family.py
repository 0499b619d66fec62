"""A family that is written in the Code tab, as its worker loads, fits, draws and checks it."""

import json
import math
from itertools import count

import numpy as np
import pytest

from bundling.own_examples import RINGS, describe_own, own_scenes, source_of, two_circles
from em_core.lab import bridge
from em_core.lab.code.own.loading import load_family
from em_core.lab.code.service import Service
from em_core.messages import InputError
from em_core.widget import Lab

BELL = source_of("bell")
CIRCLES = two_circles()["points"]
_slots = count(90_000)


class Worker:
    """The worker for the user's code, with some points and a family that has been run."""

    def __init__(self, source, points=CIRCLES, **settings):
        self.printed = []
        self.service = Service(self.printed.append, bridge.answer)
        self.points = np.array(points, float)
        table = {"id": 1, "columns": list("abc"[: self.points.shape[1]])}
        self.session = {"slot": next(_slots), "table": table, "settings": {}}
        self.loaded = self.ask("load_family", source=source)
        self.session["settings"] = {"k": 2, "start": "kmeans", "family": self.loaded.get("name"), **settings}

    def ask(self, op, **args):
        request = json.dumps({**self.session, "op": op, "ms": 1e6, **args})
        return json.loads(self.service.handle(request, {"points": memoryview(self.points.tobytes())})[0])

    def run(self, steps=200):
        return self.ask("run.advance", start=None, steps=steps)

    def fault(self):
        return self.loaded.get("fault") or self.run(1)["fault"]


def line_with(source, words):
    return next(number for number, line in enumerate(source.splitlines(), 1) if words in line)


def test_two_rings_find_the_two_circles():
    end = Worker(source_of("rings")).run()["states"][-1]
    found = sorted([*centre, radius] for centre, radius in zip(end["centre"], end["radius"], strict=True))
    np.testing.assert_allclose(found, RINGS, atol=0.01)


@pytest.mark.parametrize(
    ("template", "parameters", "box"),
    [
        ("bell", {"centre": [1, 2], "width": [0.5, 1]}, [(-5, 7), (-5, 9)]),
        ("laplace", {"centre": [1, 2], "width": [0.3, 0.5]}, [(-5, 7), (-5, 9)]),
        ("cone", {"centre": [1, 2], "width": 0.4}, [(-5, 7), (-5, 9)]),
        ("rings", {"centre": [1, 2], "width": 0.2, "radius": 3}, [(-5, 7), (-5, 9)]),
        ("rings", {"centre": [1, 2], "width": 1, "radius": 0.5}, [(-5, 7), (-5, 9)]),
        ("angles", {"direction": [350], "spread": [40]}, [(0, 360)]),
        ("angles", {"direction": [100], "spread": [2]}, [(0, 360)]),
    ],
)
def test_each_template_adds_up_to_one(template, parameters, box):
    knots = 500
    middles = [low + (high - low) * (np.arange(knots) + 0.5) / knots for low, high in box]
    rows = np.column_stack([axis.ravel() for axis in np.meshgrid(*middles)])
    given = {name: np.array(value, float) for name, value in parameters.items()}
    densities = np.exp(load_family(source_of(template)).log_density(rows, **given))
    assert densities.mean() * math.prod(high - low for low, high in box) == pytest.approx(1, abs=0.002)


def test_the_contours_of_a_bell_are_a_gaussians_ellipses():
    worker = Worker(BELL, k=1)
    state = {"weights": [1.0], "centre": [[0.5, 0.4]], "width": [[0.1, 0.02]]}
    traced = worker.ask("densities.trace", state=state, columns=[0, 1])
    (((left, right, bottom, top), heights),) = traced["surfaces"]
    for deviations, level in enumerate(traced["levels"][0], 1):
        area = np.mean(np.array(heights) >= level) * (right - left) * (top - bottom)
        assert area == pytest.approx(math.pi * 0.1 * 0.02 * deviations**2, rel=0.05)


def test_the_curve_of_an_angle_has_both_ends_of_the_dial():
    worker = Worker(source_of("angles"), own_scenes()["angles"]["points"], k=1)
    state = {"weights": [1.0], "direction": [[0.0]], "spread": [[20.0]]}
    (((knots, logs),),) = worker.ask("densities.trace", state=state, columns=[0])["curves"]
    assert np.interp(10, knots, logs) == pytest.approx(np.interp(350, knots, logs), abs=0.01)
    assert np.interp(350, knots, logs) > np.interp(180, knots, logs) + 10


def test_dragging_a_ring_moves_its_centre_and_nothing_else():
    worker = Worker(source_of("rings"))
    start = worker.run(0)["start"]
    places = [[0.1, 0.9], start["centre"][1]]
    moved = worker.ask("densities.place", start={**start, "means": places})["start"]
    np.testing.assert_allclose(moved.pop("centre"), places)
    assert moved == {name: start[name] for name in ("weights", "width", "radius")}


@pytest.mark.parametrize(
    ("source", "place", "words"),
    [
        (BELL.replace("/ width", "/ widht"), "widht", "NameError"),
        (BELL.replace("z**2 -", "z**2 - -)"), "z**2", "SyntaxError"),
        (BELL.replace("return cells.sum(axis=1)", "raise SystemExit"), "SystemExit", "SystemExit"),
        (BELL.replace("cells.sum(axis=1)", "cells"), "def log_density", "shape"),
        (BELL.replace("width * np.sqrt(2 * np.pi)", "width"), "def log_density", "Subtract the logarithm"),
        (describe_own()["exercise"]["skeleton"], "def log_density", "Subtract the logarithm"),
        (source_of("rings").replace(" - log(total(width, radius))", ""), "def log_density", "Subtract the logarithm"),
    ],
    ids=["name", "syntax", "exit", "shape", "total of columns", "total of a cone", "total of a ring"],
)
def test_a_mistake_is_put_at_its_line(source, place, words):
    fault = Worker(source).fault()
    assert words in fault["message"]
    assert fault["line"] == line_with(source, place)


def test_an_angle_with_no_total_is_noticed():
    source = source_of("angles").replace(" - np.log(total(sharpness))", "")
    assert "not to 1" in Worker(source, own_scenes()["angles"]["points"]).fault()["message"]


def test_a_text_with_no_family_and_a_name_that_the_page_keeps_are_refused():
    assert "There is no family" in Worker("import em_core\nfrom em_core import Family").fault()["message"]
    assert '"segment"' in Worker(BELL.replace("width", "segment")).fault()["message"]


def test_the_name_of_a_family_that_has_not_been_run_is_refused():
    assert "has not been run" in Worker(BELL, family="own:0123").run()["error"]["message"]


def test_only_the_steps_of_the_run_print():
    worker = Worker(BELL.replace("        z =", "        print('here')\n        z ="))
    state = worker.run(0)["begun"]
    assert "here" in worker.printed
    worker.printed.clear()
    worker.ask("densities.trace", state=state, columns=[0, 1])
    assert not worker.printed


@pytest.mark.parametrize(
    ("total", "verdicts"),
    [
        ("2 * np.pi * width**2", ["pass", "pass"]),
        ("1", ["pass", "fail"]),
        ("2 * np.pi * width", ["pass", "fail"]),
        ("np.exp(distance)", ["fail", "fail"]),
    ],
)
def test_the_exercise_takes_only_the_right_total(total, verdicts):
    exercise = describe_own()["exercise"]
    source = exercise["skeleton"].replace("total = 1", f"total = {total}")
    findings = Worker(source).ask("check_family", source=source, exercise=exercise["id"])["findings"]
    assert [finding["verdict"] for finding in findings] == verdicts


def test_a_notebook_refuses_a_scene_whose_family_is_code_and_runs_none_of_it(tmp_path):
    mark, path = tmp_path / "ran", tmp_path / "scene.json"
    code = {"source": f"open({str(mark)!r}, 'w').close()\n{BELL}"}
    path.write_text(json.dumps({**own_scenes()["laplace"], "code": code}), "utf-8")
    with pytest.raises(InputError, match="which a notebook does not run"):
        Lab(path)
    assert not mark.exists()
