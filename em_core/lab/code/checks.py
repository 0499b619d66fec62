"""Check: the user's functions against the library's, or against what an exercise asks."""

from collections.abc import Callable
from typing import Literal, TypedDict

import numpy as np

from em_core.lab.code import cases, first_difference, whole_runs
from em_core.lab.code.cases import Case, Figure
from em_core.lab.code.driving import UserEM
from em_core.lab.code.program import Fault, Program
from em_core.messages import Message, Template

ON_PAPER = ("e-step", "m-step", "poisson-m-step")
"""The exercises that ask for the right formula, and not for care with floating point."""

MAKES_TWINS = Template("makes components {js:and component} the same, and EM can never part them.")
RIGHT_ON_PAPER = Template("Right on paper. {finding}")
AGREES_WITH_LIBRARY = Template("Agrees with em_core on {figure:if {figure} and |}{count} awkward inputs.")
STARTS_WELL = Template("Gives starts that em_core accepts, with components that differ.")


class Finding(TypedDict):
    """`verdict` is "pass", "fail", or "note" for a weakness that the exercise does not ask to be mended."""

    title: str
    verdict: Literal["pass", "fail", "note"]
    detail: str
    line: int | None


def check(program: Program, exercise: str | None, figure: Figure | None) -> list[Finding]:
    """The code is right if no finding fails. With no exercise, or an unknown one, it has to be exact EM."""
    if exercise == "collapse":
        return [
            trial("No collapse", lambda: whole_runs.never_collapses(program)),
            trial("Healthy clusters", lambda: whole_runs.fits_healthy_clusters(program)),
        ]
    if exercise == "k-means":
        return [trial("k-means", lambda: whole_runs.follows_kmeans(program))]

    shown = cases.of_figure(figure, program.model)
    ordinary = [*shown, *cases.ordinary(program.model)]
    findings = [
        _compare(program, "e_step", shown, strict=exercise not in ON_PAPER),
        _compare(program, "m_step", shown, strict=exercise not in (*ON_PAPER, "log-space")),
    ]
    likelihood = trial("Likelihood", lambda: whole_runs.never_falls(program, ordinary))
    # Steps that are wrong get no credit for not falling.
    if likelihood["verdict"] == "fail" or all(finding["verdict"] != "fail" for finding in findings):
        findings.append(likelihood)
    if program.defines("initialize"):
        findings.insert(0, trial("initialize", lambda: _starts_well(program, ordinary)))
    return findings


def _failure(title: str, fault: Fault) -> Finding:
    return Finding(title=title, verdict="fail", detail=str(fault), line=fault.line)


def trial(title: str, attempt: Callable[[], Message]) -> Finding:
    try:
        return Finding(title=title, verdict="pass", detail=str(attempt()), line=None)
    except Fault as fault:
        return _failure(title, fault)


def _compare(program: Program, name: str, shown: list[Case], *, strict: bool) -> Finding:
    """Compare on the figure's case, if any, and on awkward ones. Unless `strict`, right on paper passes with a note."""
    compare = first_difference.of_e_step if name == "e_step" else first_difference.of_m_step
    awkward = [*cases.ordinary(program.model), *cases.extreme(program.model)]
    note = None
    for case in (*shown, *awkward):
        try:
            with whole_runs.on(case):
                difference = compare(program, case)
        except Fault as fault:
            return _failure(name, fault)
        if difference and (strict or not difference.numerical):
            return _failure(name, Fault(difference.message, difference.line))
        note = note or difference
    if note:
        return Finding(
            title=name, verdict="note", detail=str(Message(RIGHT_ON_PAPER, finding=note.message)), line=note.line
        )
    return trial(name, lambda: Message(AGREES_WITH_LIBRARY, figure=shown[0].name if shown else "", count=len(awkward)))


def _starts_well(program: Program, inputs: list[Case]) -> Message:
    for case in inputs:
        with whole_runs.on(case):
            start = UserEM(program, *case.prepared()).draw_start()
            joint = start.log_joint(case.x) - np.log(start["weights"])
            for second in range(joint.shape[1]):
                for first in range(second):
                    if np.array_equal(joint[:, first], joint[:, second]):
                        raise program.fault("initialize", Message(MAKES_TWINS, js=(first, second)))
    return Message(STARTS_WELL)
