"""The plain forward-backward takes the library's steps, and Check names the usual mistakes in it."""

import json

import numpy as np
import pytest

import em_core
from bundling.presets import build_presets
from em_core.lab import bridge
from em_core.lab.code.service import Service
from tests.code_tab.texts import edited, skeleton, solution

SCENES = {preset["id"]: preset["scene"] for preset in build_presets()}
PLAIN = solution("forward")


def ask(service, buffers=None, **request):
    reply, arrays = service.handle(json.dumps(request), buffers or {})
    return json.loads(reply) | arrays


def findings(source):
    return ask(Service(print), op="check", source=source, family="chain", exercise="forward")["findings"]


class Figure:
    def __init__(self, source, preset, slot):
        scene = SCENES[preset]
        self.points, self.start = np.array(scene["points"], dtype=float), scene["settings"]["start"]
        self.settings = {"model": "hmm", "remedy": "none", "family": scene["settings"].get("family", "gaussian")}
        settings = {**self.settings, "k": scene["settings"]["k"], "start": "random"}
        self.session = {"slot": slot, "table": {"id": slot, "columns": ["x"]}, "settings": settings, "ms": 1e6}
        self.service = Service(print)
        assert ask(self.service, op="load", source=source, family="chain") == {"has_initialize": False}

    def advance(self, steps):
        rows = {"points": memoryview(self.points.tobytes())}
        return ask(self.service, rows, op="advance", start=self.start, steps=steps, **self.session)


@pytest.mark.parametrize("preset", ["earthquakes", "waits", "chain-collapse"])
def test_the_plain_steps_end_where_the_library_does(preset):
    figure = Figure(PLAIN, preset, 7000 + len(preset))
    reply = figure.advance(1000)
    last = reply["states"][-1]
    wanted = em_core.fit(figure.points, len(figure.start["initial"]), start=figure.start, **figure.settings)
    assert (last["status"], last["iteration"], reply["remarks"]) == (wanted.status, wanted.iterations, [])
    assert last["log_likelihood"] == pytest.approx(wanted.log_likelihood)
    assert last["transitions"] == pytest.approx(np.array(wanted.transitions), abs=1e-7)
    colours = ask(figure.service, op="colour", state=last, of_points=True, viewport=None, **figure.session)
    assert colours["path"].tolist() == wanted.labels.tolist()
    shares = colours["responsibilities"].reshape(-1, len(figure.points)).T / 255
    assert shares == pytest.approx(wanted.predict_proba(), abs=0.003)


def test_the_tabs_follow_a_forward_pass_that_is_wrong():
    figure = Figure(skeleton("forward"), "earthquakes", 7100)
    state = figure.advance(0)["begun"]
    reported = ask(figure.service, op="responsibilities", state=state, **figure.session)["reported"]
    wanted = em_core.fit(figure.points, 2, start=figure.start, max_iter=0, **figure.settings).predict_proba()
    row = int(np.abs(reported.reshape(2, -1)[0] - wanted[:, 0]).argmax())
    request = {"op": "explain.point", "state": state, "row": row, "reported_iterations": [0], **figure.session}
    working = json.loads(bridge.handle(json.dumps(request), {"reported": memoryview(reported.tobytes())})[0])
    assert np.exp(working["shares"]) == pytest.approx(reported.reshape(2, -1)[:, row])
    assert np.exp(np.array(working["cells"])[:, -1] - working["total"]) == pytest.approx(wanted[row])
    assert abs(np.exp(working["shares"][0]) - wanted[row, 0]) > 0.1


def test_a_run_has_the_points_that_came_with_an_earlier_check():
    figure = Figure(PLAIN, "earthquakes", 7200)
    asked = {"source": PLAIN, "family": "chain", "exercise": None, "k": 2, "parameters": None}
    ask(figure.service, {"points": memoryview(figure.points.tobytes())}, op="check", **asked, **figure.session)
    assert len(ask(figure.service, op="advance", start=figure.start, steps=1, **figure.session)["states"]) == 1


def test_the_solution_passes_and_the_skeleton_is_told_that_it_has_no_past():
    assert [(it["title"], it["verdict"]) for it in findings(PLAIN)] == [
        (name, "pass") for name in ("forward", "backward", "e_step", "m_step")
    ]
    [finding] = findings(skeleton("forward"))
    assert finding["verdict"] == "fail" and "judges each step alone" in finding["detail"]


@pytest.mark.parametrize(
    ("right", "wrong", "function", "words"),
    [
        ("alpha[t] @ transitions", "transitions @ alpha[t]", "forward", "transposed"),
        ("past = initial", "past = initial @ transitions", "forward", "before the first step"),
        ("alpha[t] /= alpha[t].sum()", "pass", "forward", "Divide each step"),
        ("transitions @ (density[t + 1] *", "transitions @ (density[t] *", "backward", "this step's density"),
        ("resp = alpha * beta", "resp = alpha.copy()", "e_step", "forward pass alone"),
        ("moves += pair / pair.sum()", "moves += np.outer(resp[t], resp[t + 1])", "e_step", "not independent"),
        ("moves.sum(axis=1, keepdims=True)", "moves.sum(axis=0)", "m_step", "axis=1"),
    ],
)
def test_a_usual_mistake_is_named(right, wrong, function, words):
    *passed, failed = findings(edited(PLAIN, right, wrong))
    assert all(finding["verdict"] == "pass" for finding in passed)
    assert (failed["title"], failed["verdict"]) == (function, "fail") and words in failed["detail"]
