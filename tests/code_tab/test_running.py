"""The source on show takes the library's steps, and whatever goes wrong in the reader's gets a sentence."""

import json

import numpy as np
import pytest

import em_core
from bundling.presets import build_presets
from em_core.lab.code.plain import gaussian as plain
from em_core.lab.code.service import MOST_OUTPUT, Service
from tests.code_tab.texts import COVARIANCE, EXERCISES, MEAN, NORMALISED, PLAIN, RETURNED, edited, skeleton, solution

SCENES = {preset["id"]: preset["scene"] for preset in build_presets()}
VIEWPORT = {"box": [0, 1, 0, 1], "width": 300, "height": 200}


class Figure:
    """Asks as the page does."""

    def __init__(self, source, preset="three-clusters", start=None):
        self.printed = []
        self.service = Service(self.printed.append)
        self.points = np.array(SCENES[preset]["points"])
        self.start = start or SCENES[preset]["settings"]["start"]
        self.settings = {"k": len(self.start["means"]), "remedy": "none", "start": "random", "seed": 4}
        self.buffers = {"points": memoryview(self.points.tobytes())}
        self.loaded = json.loads(self.service.handle(json.dumps({"op": "load", "source": source}), {})[0])

    def ask(self, op, **args):
        table = {"id": 1, "columns": list("xy"[: self.points.shape[1]])}
        request = {"op": op, "slot": 0, "table": table, "settings": self.settings, "ms": 1e6, **args}
        reply, arrays = self.service.handle(json.dumps(request), self.buffers)
        self.buffers = {}
        return json.loads(reply) | arrays

    def run(self, steps=1000):
        reply = self.ask("advance", start=self.start, steps=steps)
        self.remarks = reply["remarks"]
        return [reply["begun"], *reply["states"]]

    def fault(self):
        reply = self.loaded if "fault" in self.loaded else self.ask("advance", start=self.start, steps=0)
        while "fault" not in reply:
            latest = (reply["states"] or [reply.get("begun")])[-1]
            assert latest["status"] == "running"
            reply = self.ask("advance", resume=latest, steps=5)
        return reply["fault"]


def exercise_figure(name, source):
    return Figure(source, EXERCISES[name]["preset"], EXERCISES[name].get("start"))


@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_plain_module_takes_the_steps_of_em_core(d):
    rng = np.random.default_rng(d)
    x = rng.normal(size=(200, d)) + 4 * rng.integers(3, size=(200, 1))
    parameters = plain.initialize(x, 3, rng)
    start = dict(zip(("weights", "means", "covariances"), parameters, strict=True))
    result = em_core.fit(x, 3, start=start, remedy="none", max_iter=10, tol=0)
    for _ in range(10):
        parameters = plain.m_step(x, plain.e_step(x, *parameters), *parameters)
    for ours, theirs in zip(parameters, (result.weights, result.means, result.covariances), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9)
    np.testing.assert_allclose(plain.e_step(x, *parameters), result.predict_proba(x), atol=1e-10)


@pytest.mark.parametrize(
    "preset", ["three-clusters", "overlap", "faithful", "collapse-point", "collapse-line", "narrow-starts"]
)
def test_the_source_on_show_gives_the_history_and_the_diagnosis_of_em_core(preset):
    figure = Figure(PLAIN, preset)
    states = figure.run()
    wanted = em_core.fit(figure.points, figure.settings["k"], start=figure.start, remedy="none").to_dict()
    assert (states[-1]["status"], states[-1]["degenerate"]) == (wanted["status"], wanted["degenerate"])
    assert [state["objective"] for state in states] == pytest.approx([it["objective"] for it in wanted["history"]])
    np.testing.assert_allclose(states[-1]["means"], wanted["means"], rtol=1e-9)
    assert figure.remarks == []


def test_a_component_with_no_points_is_called_empty_though_the_code_divides_by_zero():
    start = {"weights": [0.5, 0.5], "means": [[0.5, 0.5], [9, 9]], "covariances": [(0.01 * np.eye(2)).tolist()] * 2}
    last = Figure(PLAIN, start=start).run()[-1]
    assert (last["status"], last["degenerate"]) == ("collapsed", [{"component": 1, "kind": "empty", "rows": []}])


def test_initialize_draws_a_start_that_depends_only_on_the_seed():
    figure = Figure(PLAIN)
    assert figure.loaded == {"has_initialize": True}
    means = []
    for figure.settings["seed"] in (1, 2, 1):
        means.append(figure.ask("advance", start=None, steps=0)["begun"]["means"])
    assert means[0] == means[2] != means[1]
    assert all(mean in figure.points.tolist() for mean in means[0])
    assert Figure(skeleton("collapse")).loaded == {"has_initialize": False}


@pytest.mark.parametrize("name", [name for name, it in EXERCISES.items() if "preset" in it and it["family"] != "chain"])
def test_each_solution_converges_on_the_points_of_its_exercise(name):
    assert exercise_figure(name, solution(name)).run()[-1]["status"] == "converged"


def test_the_skeletons_show_what_their_tasks_say():
    assert "underflow" in exercise_figure("log-space", skeleton("log-space")).fault()["message"]
    last = exercise_figure("collapse", skeleton("collapse")).run()[-1]
    assert [(fault["component"], fault["kind"]) for fault in last["degenerate"]] == [(2, "point")]
    cured = exercise_figure("collapse", solution("collapse"))
    cured.run()
    assert "only your code keeps it from collapsing" in cured.remarks[-1]
    figure = exercise_figure("k-means", solution("k-means"))
    wanted = em_core.fit(figure.points, 3, algorithm="kmeans", start={"means": figure.start["means"]})
    np.testing.assert_allclose(figure.run()[-1]["means"], wanted.means)


def test_the_colours_are_those_of_the_readers_e_step():
    figure = Figure(edited(PLAIN, NORMALISED, "return np.eye(3)[(x[:, 0] > 0.5) * 2]"))
    reply = figure.ask("colour", state=figure.run(0)[0], of_points=True, viewport=VIEWPORT)
    assert (reply["responsibilities"].reshape(3, -1)[2] == 255 * (figure.points[:, 0] > 0.5)).all()
    planes = reply["field"].reshape(3, *reply["grid"][::-1])
    assert planes[:, 0, 0].tolist() == [255, 0, 0]
    assert planes[:, -1, -1].tolist() == [0, 0, 255]


def test_an_e_step_that_works_only_on_the_data_gets_a_blank_field():
    figure = Figure(edited(PLAIN, "np.empty((len(x),", "np.empty((240,"))
    reply = figure.ask("colour", state=figure.run(1)[1], of_points=True, viewport=VIEWPORT)
    assert reply["responsibilities"].any()
    assert not reply["field"].any()


FAULTS = [
    (MEAN, "means[j] = resp[:, j] @ x / cuont", "NameError: name 'cuont' is not defined", "cuont"),
    (MEAN, "means[j] = (resp", "SyntaxError: '(' was never closed", "= (resp"),
    (MEAN, "raise SystemExit", "SystemExit", "raise"),
    (MEAN, "import scipy_", "There are NumPy, em_core and the standard library", "scipy_"),
    ("cholesky(covariance)", "cholesky(-covariance)", "LinAlgError", "cholesky"),
    (NORMALISED, "return resp.T", "shape (3, 240), not (N, K) = (240, 3). Transpose them.", "def e_step"),
    (NORMALISED, "return resp, 0.0", "returned 2 values", "def e_step"),
    (NORMALISED, "return 'resp'", "not an array of real numbers", "def e_step"),
    (NORMALISED, "return [[1], [1, 2]]", "not an array of real numbers", "def e_step"),
    (NORMALISED, "return resp / 0", "infinity for row 1", "def e_step"),
    (RETURNED, "", "m_step returned nothing", "def m_step"),
    (RETURNED, "    return means, covariances", "must return 3 things", "def m_step"),
    (RETURNED, "    return weights, means, covariances[:, 0]", "not (K, d, d) = (3, 2, 2)", "def m_step"),
    (MEAN, "means[j] = np.nan", "NaN in the mean of component 1", "def m_step"),
    (MEAN, "means[j] = 1e200", "Look for a division by 0", "def m_step"),
    ("counts / counts.sum()", "counts", "weights that sum to 240", "def m_step"),
    (COVARIANCE, "covariances[j] = 0", "Its points do not lie on a point or line", "def m_step"),
    (COVARIANCE, "covariances[j] = [[1, 0.5], [0, 1]]", "not symmetric", "def m_step"),
    ("m_step(x, resp, weights, means, covariances)", "m_step(x, resp)", "must take the arguments", "def m_step"),
    ("def m_step", "def mstep", "There is no function m_step", None),
]


@pytest.mark.parametrize(("old", "new", "words", "line"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_gets_a_sentence_and_the_readers_own_line(old, new, words, line):
    source = edited(PLAIN, old, new)
    fault = Figure(source).fault()
    assert words in fault["message"]
    assert line in source.splitlines()[fault["line"] - 1] if line else fault["line"] is None


def test_iterations_before_a_fault_are_kept_and_nothing_prints_twice():
    counting = "print(n := next(ticks)); assert n < 3\n    counts = resp.sum"
    figure = Figure(edited(PLAIN, "counts = resp.sum", counting) + "ticks = iter(range(9))")
    states = figure.run()
    figure.ask("colour", state=states[1], of_points=True, viewport=VIEWPORT)
    assert [state["iteration"] for state in states] == [0, 1, 2, 3]
    assert figure.ask("advance", resume=states[-1], steps=1)["fault"]["message"] == "AssertionError"
    assert "".join(figure.printed) == "0\n1\n2\n3\n"


def test_output_is_capped():
    printed = "".join(Figure(PLAIN + "for i in range(10**5): print(i)").printed)
    assert printed.startswith("0\n1\n")
    assert printed.endswith("more output was left out\n")
    assert len(printed) < MOST_OUTPUT + 100


def test_wrong_code_that_can_go_on_does_so_with_a_remark_and_a_fall_is_not_convergence():
    figure = Figure(edited(PLAIN, NORMALISED, "return resp", MEAN, f"{MEAN} + next(drift)") + DRIFT)
    assert figure.run(30)[-1]["status"] == "running"
    assert ["do not sum to 1" in figure.remarks[0], "fell by" in figure.remarks[1]] == [True, True]


DRIFT = "drift = iter(np.linspace(0, 0.3, 100))"


def test_code_that_overwrites_its_arguments_cannot_change_the_points():
    spoiling = Figure(edited(PLAIN, RETURNED, f"    x[:] = resp[:] = 0\n{RETURNED}"))
    assert spoiling.run(3) == Figure(PLAIN).run(3)


def test_plain_floats_that_underflow_are_explained_and_still_colour_the_field_near_the_means():
    source = skeleton("log-space", "    return joint /", "    1 / float(joint.sum(axis=1).min())\n    return joint /")
    fault = exercise_figure("log-space", source).fault()
    assert fault["message"].startswith("ZeroDivisionError: ") and "That is underflow" in fault["message"]
    assert "1 / float" in source.splitlines()[fault["line"] - 1]
    figure = Figure(source)
    wide = VIEWPORT | {"box": [-20, 20, -20, 20]}
    totals = figure.ask("colour", state=figure.run(0)[0], of_points=False, viewport=wide)["field"].reshape(3, -1).sum(0)
    assert totals[0] == 0 < totals.max()


def test_every_view_of_an_iteration_gets_the_same_e_step_even_if_that_is_random():
    figure = Figure(edited(PLAIN, NORMALISED, "return np.eye(3)[np.random.default_rng().integers(3, size=len(x))]"))
    earlier = figure.run(3)[1]
    colours = figure.ask("colour", state=earlier, of_points=True, viewport=None)["responsibilities"]
    assert (figure.ask("responsibilities", state=earlier)["reported"] * 255 == colours).all()
