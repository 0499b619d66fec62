"""Check passes every right answer, fails every wrong one, and names the mistake."""

import numpy as np
import pytest

from em_core.lab.code import whole_runs
from em_core.lab.code.checks import check
from em_core.lab.code.parameters import model
from em_core.lab.code.program import Fault, Program
from tests.code_tab.texts import (
    AROUND_THE_OLD_MEAN,
    COVARIANCE,
    EXERCISES,
    HARD,
    MEAN,
    NORMALISED,
    OFFSETS,
    PLAIN,
    RETURNED,
    edited,
    skeleton,
    solution,
)

POINTS = np.random.default_rng(7).normal(size=(60, 2)) * [1, 30] + [3, 70]
FIGURE = (POINTS, 2, None)


def failures(source, exercise=None, figure=FIGURE):
    program = Program(source, model(EXERCISES[exercise]["family"] if exercise else "gaussian"))
    return " ".join(found["detail"] for found in check(program, exercise, figure) if found["verdict"] == "fail")


def plain(*changes):
    return edited(PLAIN, *changes)


def after_m_step(*lines):
    return skeleton("collapse", RETURNED, "".join(f"    {line}\n" for line in lines) + RETURNED)


E_STEP_IN_LOOPS = """
import math
def e_step(x, weights, means, covariances):
    rows = []
    for point in x:
        joint = [
            w * math.exp(-(point - m) @ np.linalg.solve(c, point - m) / 2) / math.sqrt(np.linalg.det(c))
            for w, m, c in zip(weights, means, covariances)
        ]
        rows.append(np.array(joint) / sum(joint))
    return rows
"""
E_STEP_IN_FLOATS = E_STEP_IN_LOOPS.replace(
    "np.array(joint) / sum(joint)", "[float(it) / float(sum(joint)) for it in joint]"
)
E_STEP_BY_MATH_LOG = E_STEP_IN_LOOPS.replace("/ sum(joint)", "* math.exp(-math.log(sum(joint)))")
E_STEP_AT_ONCE = """
def e_step(x, weights, means, covariances):
    offsets = x[:, None] - means
    squares = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covariances), offsets)
    scores = np.log(weights) - 0.5 * np.log(np.linalg.det(covariances)) - 0.5 * squares
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1)[:, None])
"""
M_STEP_BY_NUMPY = """
def m_step(x, resp, *old):
    means = [np.average(x, axis=0, weights=r) for r in resp.T]
    return [resp.mean(axis=0), means, [np.atleast_2d(np.cov(x.T, aweights=r, bias=True)) for r in resp.T]]
"""
BY_MOMENTS = (COVARIANCE, "covariances[j] = (resp[:, j] * x.T) @ x / count - np.outer(means[j], means[j])")
IDENTITY = "np.eye(x.shape[1])"
SAME_WEIGHTS = ("weights = counts / counts.sum()", "weights = np.ones(len(counts)) / len(counts)")
SAME_SHAPES = (COVARIANCE, f"covariances[j] = {IDENTITY}")

FARTHEST = "return np.eye(len(means))[((x[:, None] - means) ** 2).sum(axis=2).argmax(axis=1)]"

RIGHT = {
    "e-step, in loops": skeleton("e-step") + E_STEP_IN_LOOPS,
    "e-step, in plain floats": skeleton("e-step") + E_STEP_IN_FLOATS,
    "e-step, by math.log": skeleton("e-step") + E_STEP_BY_MATH_LOG,
    "e-step, at once": skeleton("e-step") + E_STEP_AT_ONCE,
    "m-step, by NumPy": skeleton("m-step") + M_STEP_BY_NUMPY,
    "m-step, by moments": solution("m-step", *BY_MOMENTS),
    "m-step, guarded against 0": solution("m-step", "resp.sum(axis=0)", "resp.sum(axis=0) + 1e-12"),
    "log-space, by logaddexp": skeleton("log-space") + E_STEP_AT_ONCE,
    "collapse, scikit-learn's ridge": after_m_step(f"covariances += 1e-6 * {IDENTITY}"),
    "collapse, a wide ridge": after_m_step(f"covariances += 1e-3 * {IDENTITY}"),
    "collapse, a tiny ridge": after_m_step(f"covariances += 1e-12 * {IDENTITY}"),
    "collapse, a prior": after_m_step(
        "n = counts[:, None, None]", "covariances = (n * covariances + np.cov(x.T) / 9) / (n + 8)"
    ),
    "collapse, one tied covariance": after_m_step("covariances[:] = np.einsum('k,kij->ij', weights, covariances)"),
    "collapse, keeping the last good covariance": skeleton(
        "collapse",
        COVARIANCE,
        "new = (resp[:, j] * offsets.T) @ offsets / count\n"
        "        if np.linalg.eigvalsh(new)[0] > 1e-6:\n"
        "            covariances[j] = new",
    ),
    "collapse, reseeding": after_m_step(
        "for j in np.flatnonzero(np.linalg.eigvalsh(covariances)[:, 0] < 1e-8):",
        "    means[j], covariances[j] = x[rng.integers(len(x))], np.cov(x.T)",
    )
    + "rng = np.random.default_rng(0)\n",
    "k-means, by the three assumptions": skeleton("k-means", NORMALISED, HARD, *SAME_WEIGHTS, *SAME_SHAPES),
    "k-means, as the limit of soft EM": skeleton("k-means", COVARIANCE, f"covariances[j] = 1e-9 * {IDENTITY}"),
    "k-means, with ellipses that describe the clusters": skeleton(
        "k-means", NORMALISED, "return np.eye(len(means))[np.linalg.norm(x[:, None] - means, axis=2).argmin(axis=1)]"
    ),
}


@pytest.mark.parametrize("exercise", [name for name, it in EXERCISES.items() if it["family"] != "chain"])
def test_the_solution_passes_and_the_skeleton_does_not(exercise):
    assert failures(solution(exercise), exercise) == ""
    assert failures(skeleton(exercise), exercise)


@pytest.mark.parametrize("name", RIGHT)
def test_any_right_answer_passes(name):
    assert failures(RIGHT[name], name.partition(",")[0]) == ""


@pytest.mark.parametrize("exercise", [None, *(name for name, it in EXERCISES.items() if it["family"] == "gaussian")])
@pytest.mark.parametrize(
    "constant",
    [
        "def e_step(x, weights, *rest): return np.full((len(x), len(weights)), 1 / len(weights))",
        "def m_step(x, resp, *old): return old",
        "def m_step(x, resp, w, m, c): return w * 0 + 1 / len(w), m * 0, c * 0 + np.eye(x.shape[1])",
    ],
)
def test_no_constant_passes(exercise, constant):
    assert failures((solution(exercise) if exercise else PLAIN) + constant, exercise)


WRONG = [
    (None, plain(NORMALISED, "return resp"), "do not sum to 1"),
    (None, plain(NORMALISED, "return resp / resp.sum(axis=0)"), "Each column does instead"),
    (None, plain(NORMALISED, "return np.log(resp / resp.sum(axis=1, keepdims=True))"), "look like logarithms"),
    (None, plain(NORMALISED, f"{NORMALISED} * np.nan"), "NaN for row 1. Look for 0 / 0"),
    (None, plain(NORMALISED, HARD), "wholly to one component"),
    (None, plain("+= np.log(weight)", "+= 0"), "weights are left out"),
    (None, plain("+= np.log(weight)", "+= weight"), "add log(weight)"),
    (None, plain("- log_volume", ""), "determinant is left out"),
    (None, plain("- log_volume", "- 2 * log_volume"), "lacks its square root"),
    (None, plain("-0.5 * (z", "-(z"), "lacks its factor 1/2"),
    (None, plain(" - scores.max(axis=1, keepdims=True)", ""), "That is underflow"),
    (None, plain("scores.max(axis=1, keepdims=True)", "scores.max()"), "That is underflow"),
    (None, plain(*AROUND_THE_OLD_MEAN), "around the old mean"),
    (None, plain(OFFSETS, "offsets = x"), "around the origin"),
    (None, plain("@ offsets / count", "@ offsets / len(x)"), "The divisor is wrong: it is N,"),
    (None, plain("@ offsets / count", "@ offsets / (count - 1)"), "no correction for bias"),
    (None, plain("@ offsets / count", "@ offsets"), "not divided by the component's count"),
    (None, plain("@ x / count", "@ x / len(x)"), "The divisor is wrong: it is N,"),
    (None, plain("counts / counts.sum()", "counts"), "That is its count"),
    (None, plain(COVARIANCE, f"{COVARIANCE} + 1e-3 * {IDENTITY}"), "0.001 added to its diagonal"),
    (None, plain(*BY_MOMENTS), "The digits cancel"),
    (None, plain(MEAN, f"{MEAN} + 0.5"), "the log-likelihood fell"),
    (None, plain("means = rng.choice(np.unique(x, axis=0), k, replace=False)", "means = x[[0] * k]"), "never part"),
    (None, plain("np.full(k, 1 / k)", "np.ones(k)"), "weights that sum to 2"),
    ("e-step", solution("e-step", "weight * density", "density"), "weights are left out"),
    ("m-step", skeleton("m-step") + M_STEP_BY_NUMPY.replace(", bias=True", ""), "bias=True"),
    ("m-step", skeleton("m-step"), "has not been refitted"),
    ("log-space", skeleton("log-space"), "That is underflow"),
    ("log-space", skeleton("log-space", "    return joint /", "    joint += 1e-300\n    return joint /"), "underflow"),
    ("log-space", skeleton("log-space", "True)", "True).clip(1e-300)"), "underflow"),
    ("collapse", skeleton("collapse"), "onto one point"),
    ("collapse", after_m_step(f"covariances += 1e-300 * {IDENTITY}"), "onto one point"),
    ("collapse", after_m_step("for c in covariances: np.fill_diagonal(c, c.diagonal().clip(1e-4))"), "onto a line"),
    ("collapse", after_m_step(f"covariances += 0.05 * {IDENTITY}"), "swamps the data"),
    ("collapse", after_m_step(f"covariances[:] = 0.05**2 * {IDENTITY}"), "must still be fitted"),
    (
        "collapse",
        skeleton("collapse", COVARIANCE, f"{COVARIANCE} * 0.1 + 0.9 * covariances[j]"),
        "only slows the collapse",
    ),
    ("log-space", skeleton("log-space") + E_STEP_IN_FLOATS, "division by zero. That is underflow"),
    ("e-step", skeleton("e-step") + E_STEP_IN_FLOATS.replace("w * math", "math"), "weights are left out"),
    ("k-means", solution("k-means", "argmin", "argmax"), "goes to the farthest mean"),
    ("k-means", skeleton("k-means", NORMALISED, FARTHEST), "goes to the farthest mean"),
    ("k-means", solution("k-means", "(x[:, None] - means) ** 2", "abs(x[:, None] - means)"), "Manhattan"),
    ("k-means", skeleton("k-means", NORMALISED, HARD.replace("argmax", "argmin")), "goes to the farthest mean"),
    ("k-means", solution("k-means", " ** 2", ""), "Square them first"),
    ("k-means", skeleton("k-means"), "k-means gives it wholly to one mean"),
    ("k-means", skeleton("k-means", NORMALISED, HARD), "That is hard EM"),
    (
        "k-means",
        skeleton("k-means", NORMALISED, HARD, COVARIANCE, f"covariances[j] = 0.01 * {IDENTITY}"),
        "weights still have a say",
    ),
    ("k-means", solution("k-means", MEAN, "means[j] = np.median(x[resp[:, j] > 0], axis=0)"), "to the average"),
]


@pytest.mark.parametrize(("exercise", "source", "cause"), WRONG, ids=[f"{it[0]}: {it[2]}" for it in WRONG])
def test_a_typical_mistake_is_named(exercise, source, cause):
    assert cause in failures(source, exercise)


def test_no_cause_is_given_that_does_not_reproduce_the_wrong_answer():
    across_only = skeleton("k-means", NORMALISED, "return np.eye(len(means))[abs(x[:, :1] - means[:, 0]).argmin(1)]")
    assert failures(across_only, "k-means").endswith("is nearer.")
    doubled = plain(COVARIANCE, f"{COVARIANCE} * 2")
    assert "cancel" not in failures(doubled, figure=(POINTS + 1e9, 2, None))
    narrow = {"weights": [0.5, 0.5], "means": POINTS[:2].tolist(), "covariances": [np.diag([2e-3, 2]).tolist()] * 2}
    found = failures(plain(NORMALISED, "return 1 / 0"), figure=(POINTS, 2, narrow))
    assert "ZeroDivisionError" in found
    assert "underflow" not in found


def test_a_departure_on_the_figure_is_reported_first_with_both_values_and_the_line():
    source = plain("@ x / count", "@ x / len(x)")
    (found,) = (it for it in check(Program(source), None, (POINTS, 2, None)) if it["title"] == "m_step")
    assert found["detail"].startswith("On the figure's points, m_step gives component 1 the mean [")
    assert "where em_core has [" in found["detail"]
    assert source.splitlines()[found["line"] - 1].startswith("def m_step")


def test_an_e_step_that_is_right_on_paper_passes_with_a_note_even_if_the_figure_underflows():
    narrow = {"weights": [0.5, 0.5], "means": POINTS[:2].tolist(), "covariances": [np.diag([2e-3, 2]).tolist()] * 2}
    findings = check(Program(solution("e-step")), "e-step", (POINTS, 2, narrow))
    assert [found["verdict"] for found in findings] == ["note", "pass", "pass"]
    assert "On the figure's points" in findings[0]["detail"]


@pytest.mark.parametrize(
    "figure",
    [
        None,
        (np.c_[np.arange(9.0), np.arange(9.0)], 2, None),
        (POINTS[:4], 3, None),
        (POINTS[:, :1], 1, None),
        (POINTS + 1e9, 2, None),
        (POINTS * 1e-30, 3, None),
        (np.r_[POINTS, [[1e6, 1e6]]], 3, None),
        (np.tile(POINTS, (40, 1)), 2, {"means": POINTS[:2].tolist()}),
        (POINTS, 2, {"weights": [0.5] * 2, "means": POINTS[:2].tolist(), "covariances": [1e-20 * np.eye(2)] * 2}),
    ],
)
def test_the_plain_source_passes_whatever_the_figure_holds(figure):
    assert failures(PLAIN, figure=figure) == ""


@pytest.mark.parametrize("case", whole_runs.collapsing_cases(), ids=lambda case: str(case.name))
def test_plain_em_really_collapses_on_each_input_of_the_collapse_check(case):
    with pytest.raises(Fault, match="lets component 3 collapse"):
        whole_runs.check_survival(Program(PLAIN), case)
