"""Every family's plain source takes the library's steps, and Check names its mistakes."""

import json

import numpy as np
import pytest

import em_core
from em_core.families import FAMILIES
from em_core.lab.code.checks import check
from em_core.lab.code.parameters import model
from em_core.lab.code.program import Program
from em_core.lab.code.service import Service
from tests.code_tab.texts import EXERCISES, OFFERED, edited, skeleton, solution

PLAIN = {family: source for family, source in OFFERED["plain"].items() if family != "chain"}
RATE = "rates[j] = resp[:, j] @ x / count"


def sample(family, d):
    rng, group = np.random.default_rng(d), np.arange(120)[:, None] % 2
    if FAMILIES[family].discrete:
        return rng.binomial(9, 0.15 + 0.6 * group, (120, d)).astype(float)
    x = rng.standard_t(4, (120, d)) + 5 * group
    return x * np.logspace(0, 2, d) + 1000


def drive(source, x, family, start=None, steps=15, **settings):
    """The reply of the code's worker."""
    service, settings = Service(print), {"k": 2, "family": family, "trials": 9, "remedy": "none", **settings}
    service.handle(json.dumps({"op": "load", "source": source, "family": family, "trials": 1}), {})
    table = {"id": 1, "columns": [f"x{j}" for j in range(x.shape[1])]}
    request = {"op": "advance", "slot": 0, "table": table, "settings": settings, "ms": 1e6}
    request |= {"start": start, "steps": steps}
    reply = json.loads(service.handle(json.dumps(request), {"points": memoryview(x.tobytes())})[0])
    if "fault" not in reply and not reply["states"]:
        return json.loads(service.handle(json.dumps(request | {"resume": reply["begun"]}), {})[0])
    return reply


def failures(source, family, exercise=None, figure=None):
    findings = check(Program(source, model(family, 9)), exercise, figure)
    return " ".join(found["detail"] for found in findings if found["verdict"] == "fail")


@pytest.mark.parametrize("d", [2, 4])
@pytest.mark.parametrize("family", PLAIN)
def test_the_source_on_show_takes_the_steps_of_em_core(family, d):
    x, names = sample(family, d), ("weights", *FAMILIES[family].parameters)
    reply = drive(PLAIN[family], x, family, tol=0)
    start = {name: reply["begun"][name] for name in names}
    wanted = em_core.fit(x, 2, family=family, trials=9, start=start, remedy="none", max_iter=15, tol=0).to_dict()
    for ours, theirs in zip([reply["begun"], *reply["states"]], wanted["history"], strict=True):
        assert ours["objective"] == pytest.approx(theirs["objective"], rel=1e-8)
        for name in names:
            np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-6, atol=1e-12)
    assert reply["remarks"] == []


@pytest.mark.parametrize("family", PLAIN)
def test_the_plain_source_passes_check_and_takes_its_parameters_in_the_familys_order(family):
    assert f"def e_step(x, weights, {', '.join(FAMILIES[family].parameters)}):" in PLAIN[family]
    x = sample(family, 3)
    for points in (x, x[:, :1], x * [1, 0, 1], x[:3], x + 0.5, x + 1e9):
        assert failures(PLAIN[family], family, figure=(points, 2, None)) == ""


def test_a_line_through_two_points_collapses_in_the_users_code_too():
    x = np.r_[np.random.default_rng(0).normal(size=(40, 2)), [[0, 9], [1, 10]]]
    start = {"weights": [0.9, 0.1], "intercepts": [0, 9.2], "slopes": [[0], [0.5]], "variances": [1, 0.3]}
    last = drive(PLAIN["lines"], x, "lines", start)["states"][-1]
    assert (last["status"], last["degenerate"]) == ("collapsed", [{"component": 1, "kind": "flat", "rows": [40, 41]}])


@pytest.mark.parametrize(
    ("family", "far"),
    [
        ("poisson", {"rates": [[3, 3], [1e6, 1e6]]}),
        ("lines", {"intercepts": [1e3, 1e9], "slopes": [[0], [0]], "variances": [1e5, 1]}),
    ],
)
def test_a_component_with_no_points_is_called_empty(family, far):
    last = drive(PLAIN[family], sample(family, 2), family, {"weights": [0.5, 0.5], **far})["states"][-1]
    assert last["degenerate"] == [{"component": 1, "kind": "empty", "rows": []}]


def test_a_column_of_zeros_or_of_successes_only_does_no_harm():
    x = np.c_[sample("binomial", 2), np.zeros(120), np.full(120, 9.0)]
    for family in ("binomial", "poisson"):
        assert drive(PLAIN[family], x, family, steps=500)["states"][-1]["status"] == "converged"


@pytest.mark.parametrize(
    ("family", "old", "new", "words"),
    [
        ("poisson", RATE, "rates[j] = -1", "the rate -1, outside the range 0 to"),
        ("poisson", "return weights, rates", "return rates", "must return 2 things: weights, rates."),
        ("binomial", "heads / (heads + tails)", "heads", "outside the range 0 to 1."),
        ("student-t", "    return high", "    return 500", "degrees of freedom 500, outside the range 0.5 to 100."),
        ("lines", "** 2).sum()", "** 2).sum() * 0", "a variance for component 1 of 0 or less. Its points do not"),
        ("lines", "weights, intercepts, slopes, variances\n", "weights, intercepts, variances, slopes\n", "(K, d - 1)"),
    ],
)
def test_parameters_that_the_family_cannot_have_are_refused(family, old, new, words):
    assert words in drive(edited(PLAIN[family], old, new), sample(family, 2), family)["fault"]["message"]


def test_the_poisson_solution_finds_the_two_rates_behind_its_counts():
    exercise = EXERCISES["poisson-m-step"]
    x = np.array(exercise["counts"], dtype=float)[:, None]
    last = drive(exercise["solution"], x, "poisson", exercise["start"], steps=500)["states"][-1]
    assert last["status"] == "converged"
    assert np.ravel(last["rates"]) == pytest.approx([2, 9], rel=0.03)


@pytest.mark.parametrize(
    "answer",
    [
        "def m_step(x, resp, *old): return resp.mean(axis=0), resp.T @ x / resp.sum(axis=0)[:, None]",
        "def m_step(x, resp, *old): return resp.mean(axis=0), [np.average(x, 0, r) for r in resp.T]",
    ],
)
def test_any_right_poisson_m_step_passes(answer):
    assert failures(skeleton("poisson-m-step") + answer, "poisson", "poisson-m-step") == ""


@pytest.mark.parametrize(
    ("rate", "cause"),
    [
        ("rates[j]", "has not been refitted"),
        ("resp[:, j] @ x / len(x)", "it is N,"),
        ("resp[:, j] @ x", "not divided by the component's count"),
        ("resp[:, j] @ x / weights[j]", "it is the weight"),
        ("resp[:, j] @ x / x.sum(axis=0)", "the sum of all the events"),
        ("resp[:, j] @ x / (count - 1)", "no correction for bias"),
        ("x.mean(axis=0)", "mean of all the points"),
        ("x.sum(axis=0) / count", "not weighted"),
        ("x[resp.argmax(axis=1) == j].sum(axis=0) / max(1, (resp.argmax(axis=1) == j).sum())", "counted wholly"),
        ("count / (resp[:, j] @ x)", "upside down"),
        ("resp[:, j] @ x // count", "It is rounded"),
        ("(resp[:, j] @ x).sum() / count", "columns are mixed together"),
        ("resp[:, j] @ (x - resp[:, j] @ x / count) ** 2 / count", "That is the variance"),
    ],
)
def test_a_usual_mistake_in_the_poisson_m_step_is_named(rate, cause):
    assert cause in failures(solution("poisson-m-step", RATE, f"rates[j] = {rate}"), "poisson", "poisson-m-step")


@pytest.mark.parametrize("rate", [f"{RATE} + 0.01", "rates[j] = np.median(x, axis=0) + j", f"{RATE} / len(x) * 2"])
def test_a_wrong_rate_that_no_usual_mistake_reproduces_gets_no_cause(rate):
    findings = check(Program(solution("poisson-m-step", RATE, rate), model("poisson")), "poisson-m-step", None)
    (found,) = (it for it in findings if it["title"] == "m_step")
    assert found["verdict"] == "fail"
    assert found["detail"].partition("where em_core has ")[2].endswith("].")


@pytest.mark.parametrize(
    ("family", "old", "new", "cause"),
    [
        ("poisson", " - rate.sum()", "", "exp(-rate) is left out"),
        ("poisson", " - scores.max(axis=1, keepdims=True)", "", "NaN for row 1"),
        ("binomial", "heads / (heads + tails)", "heads / share.sum()", "Divide it by TRIALS"),
        ("binomial", "+= np.log(weight)", "+= 0", "multiply each probability"),
        ("student-t", "pull = resp[:, j] * u", "pull = resp[:, j]", "That is a Gaussian's mean"),
        ("lines", "np.sqrt(share)", "share", "where em_core has"),
    ],
)
def test_a_mistake_in_another_familys_steps_fails_check(family, old, new, cause):
    assert cause in failures(edited(PLAIN[family], old, new), family)
