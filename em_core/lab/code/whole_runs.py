"""Checks that take whole runs. Each returns a message on what held, or raises a Fault on what did not."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any

import numpy as np

from em_core.algorithms.loop import State, iterate
from em_core.data.arrays import Array
from em_core.lab.code import first_difference
from em_core.lab.code.cases import CASE_3D, Case, blobs, round_start
from em_core.lab.code.driving import FALL, UserEM
from em_core.lab.code.first_difference import FAILED_ON_CASE
from em_core.lab.code.parameters import Parameters
from em_core.lab.code.program import Fault, Program
from em_core.messages import Message, Template
from em_core.runs.beginning import algorithm_for, first_state

COLLAPSE_ITERATIONS = 200
"""Iterations in which a collapse has to show itself."""

LETS_COMPONENT_EMPTY = Template("lets component {j:component} end up with no points. Keep all K components in use.")
COLLAPSES_ONTO_POINT = Template(
    "lets component {j:component} collapse at iteration {iteration}, onto one point. "
    "Nothing stops its variance from reaching 0."
)
COLLAPSES_ONTO_LINE = Template(
    "lets component {j:component} collapse at iteration {iteration}, onto a line. "
    "Its variance must stay above 0 in every direction, not only along the axes."
)
ONLY_SLOWS_COLLAPSE = Template("only slows the collapse: a variance still shrinks after {iterations} iterations.")
MISSES_MEANS = Template("does not bring the means to the clusters. A cure must leave EM able to fit.")
MISSES_WEIGHTS = Template("does not give the clusters their share of the weight. A cure must leave EM able to fit.")
TOO_WIDE = Template("leaves a deviation of {width:.2g}. The cure is so strong that it swamps the data.")
TOO_NARROW = Template("leaves a deviation of {width:.2g}. The covariances must still be fitted to the data.")
LOSES_COMPONENT = Template("lets a component collapse or go empty. Hold its weight and covariance fixed.")
SHARES_ROW = Template("shares row {row} out as [{shares}]. k-means gives it wholly to one mean.")
NOT_NEAREST = Template("gives row {row} to component {given:component}, though mean {nearest:component} is nearer.")
NOT_AVERAGE = Template("does not move mean {j:component} to the average of its own points.")
CASE_STRAY = Template("a stray point")
CASE_REPEATED = Template("a point repeated five times")
CASE_LEVEL = Template("a level line of points")
CASE_SLANTING = Template("a slanting line of points")
CASE_HEALTHY = Template("three clear clusters of deviation {deviation}")
CASE_UNEVEN = Template("clusters of unequal size and width")
CASE_STRETCHED = Template("stretched clusters")
LIKELIHOOD_FELL = Template(
    "On {case}, the log-likelihood fell from {before:.6g} to {after:.6g} at iteration {iteration} of a trial run. "
    "An exact E-step followed by an exact M-step can never lower it."
)
NEVER_FALLS = Template("Never falls, in runs of up to {iterations} iterations.")
COMPONENTS_SURVIVE = Template("Every component survives {cases:and}. Plain EM collapses on each.")
FITS_HEALTHY = Template("Well-separated clusters still get their own weights, means and widths.")
IS_KMEANS = Template("The assignments and the means are those of em_core's k-means on {cases:and}.")


@contextmanager
def on(case: Case) -> Iterator[None]:
    """Say which input a fault was met on."""
    try:
        yield
    except Fault as fault:
        raise Fault(Message(FAILED_ON_CASE, case=case.name, fault=fault.message), fault.line) from None


def run(program: Program, case: Case, iterations: int, tol: float | None = None) -> Iterator[State[Any]]:
    algorithm = UserEM(program, *case.prepared(max_iter=iterations, tol=tol))
    return iterate(algorithm, algorithm.begin(case.mixture))


def never_falls(program: Program, inputs: list[Case]) -> Message:
    iterations = 12
    for case in inputs:
        # A step that cannot be taken ends that run. What is wrong with it is for the comparisons to say.
        objectives = []
        with suppress(Fault):
            for state in run(program, case, iterations):
                objectives.append(state.objective)
        for iteration, (before, after) in enumerate(pairwise(objectives), 1):
            if after < before - 100 * FALL * len(case.x):
                raise Fault(Message(LIKELIHOOD_FELL, case=case.name, before=before, after=after, iteration=iteration))
    return Message(NEVER_FALLS, iterations=iterations)


def collapsing_cases() -> list[Case]:
    pair = blobs(2, (40, [0.25, 0.35], 0.07), (40, [0.75, 0.35], 0.07))
    along = np.linspace(0, 1, 12)[:, None]
    start = round_start([[0.2, 0.3], [0.8, 0.3], [0.5, 0.85]], 0.08)
    strays = {
        CASE_STRAY: [[0.5, 0.9]],
        CASE_REPEATED: [[0.45, 0.88]] * 5,
        CASE_LEVEL: [0.35, 0.9] + along * [0.3, 0],
        CASE_SLANTING: [0.35, 0.8] + along * [0.3, 0.15],
    }
    return [Case(Message(name), np.concatenate([pair, stray]), start) for name, stray in strays.items()]


def never_collapses(program: Program) -> Message:
    inputs = collapsing_cases()
    for case in inputs:
        with on(case):
            check_survival(program, case)
    return Message(COMPONENTS_SURVIVE, cases=[case.name for case in inputs])


def check_survival(program: Program, case: Case) -> None:
    least: list[float] = []
    for state in run(program, case, COLLAPSE_ITERATIONS, tol=0):
        if state.degenerate:
            fault = state.degenerate[0]
            template = {"empty": LETS_COMPONENT_EMPTY, "point": COLLAPSES_ONTO_POINT, "flat": COLLAPSES_ONTO_LINE}[
                fault.kind
            ]
            raise program.fault("m_step", Message(template, j=fault.component, iteration=state.iteration))
        least.append(float(np.linalg.eigvalsh(state.fit.parameters["covariances"]).min()))
        if len(least) > 20 and np.ptp(least[-10:]) < 1e-6 * least[-1]:
            return
    late = np.array(least[-COLLAPSE_ITERATIONS // 2 :])
    if (np.diff(late) < 0).all() and late[-1] < 0.95 * late[0]:
        raise program.fault("m_step", Message(ONLY_SLOWS_COLLAPSE, iterations=COLLAPSE_ITERATIONS))


def fits_healthy_clusters(program: Program) -> Message:
    """The clusters are round and alike, so that a cure may tie or simplify the covariances."""
    for seed, deviation in enumerate((0.05, 0.12)):
        x = blobs(seed, (300, [0.1, 0.2], deviation), (120, [0.9, 0.4], deviation), (180, [0.4, 1.0], deviation))
        start = round_start([[0.25, 0.3], [0.75, 0.3], [0.5, 0.8]], 0.25)
        case = Case(Message(CASE_HEALTHY, deviation=deviation), x, start)
        with on(case):
            *_, last = run(program, case, 60)
            wanted = case.refitted(np.repeat(np.eye(3), [300, 120, 180], axis=0))
            if flaw := _misfit(last.fit.parameters, wanted, deviation):
                raise program.fault("m_step", flaw)
    return Message(FITS_HEALTHY)


def _misfit(found: Parameters, wanted: Parameters, deviation: float) -> Message | None:
    order = [int(((found["means"] - mean) ** 2).sum(axis=1).argmin()) for mean in wanted["means"]]
    if np.abs(found["means"][order] - wanted["means"]).max() > deviation / 2:
        return Message(MISSES_MEANS)
    if np.abs(found["weights"][order] - wanted["weights"]).max() > 0.05:
        return Message(MISSES_WEIGHTS)
    widths = np.sqrt(np.linalg.eigvalsh(found["covariances"]))
    if widths.max() > 1.5 * deviation:
        return Message(TOO_WIDE, width=widths.max())
    if widths.min() < deviation / 1.5:
        return Message(TOO_NARROW, width=widths.min())
    return None


def follows_kmeans(program: Program) -> Message:
    """Iteration 0 may share points: its covariances are those of the start, which the user did not choose."""
    uneven = blobs(3, (150, [0.5, 0.4], 0.14), (30, [0.25, 0.75], 0.03), (50, [0.75, 0.75], 0.04))
    stretched = blobs(4, (60, [0, 0], 1), (60, [0, 5], 1)) @ [[0.17, 0.1], [-0.02, 0.03]] + 0.5
    solid = blobs(5, (50, [0, 0, 0], 0.3), (20, [0.6, 0.3, 0], 0.1), (40, [0, 0.5, 0.6], 0.2), (30, [1, 1, 1], 0.3))
    inputs = [
        Case(Message(CASE_UNEVEN), uneven, round_start([[0.5, 0.1], [0.2, 0.5], [0.7, 0.5]], 0.1)),
        Case(Message(CASE_STRETCHED), stretched, round_start([[0.4, 0.3], [0.5, 0.7]], 0.1)),
        Case(Message(CASE_3D), solid, round_start(solid[[0, 55, 75, 120]], 0.2)),
    ]
    for case in inputs:
        with on(case):
            expected = None
            for state in run(program, case, 8, tol=0):
                expected = _as_kmeans(program, case, state, expected)
    return Message(IS_KMEANS, cases=[case.name for case in inputs])


def _as_kmeans(program: Program, case: Case, state: State[Any], expected: "Array | None") -> "Array | None":
    """Check one iteration, whose means should be `expected`. Returns the next means, with NaN for an empty cluster."""
    mixture, resp = state.fit.parameters, state.fit.resp
    if state.status == "collapsed":
        raise program.fault("m_step", Message(LOSES_COMPONENT))
    if expected is not None:
        for j in np.flatnonzero(np.abs(mixture["means"] - expected).max(axis=1) > 1e-4).tolist():
            raise program.fault("m_step", Message(NOT_AVERAGE, j=j))
    data, settings = case.prepared(algorithm="kmeans", remedy=None, start={"means": mixture["means"]})
    nearest, given = (kmeans := algorithm_for(data, settings)).labels(first_state(kmeans).fit), resp.argmax(axis=1)
    identity = np.eye(len(mixture["means"]))
    hard = np.abs(resp - identity[given]).max() <= 1e-3
    if state.iteration and not hard:
        row = int(np.abs(resp - identity[given]).max(axis=1).argmax())
        shares = ", ".join(f"{share:.2f}" for share in resp[row])
        raise program.fault("e_step", Message(SHARES_ROW, row=row + 1, shares=shares))
    for row in np.flatnonzero(given != nearest).tolist() if hard else ():
        what = Message(NOT_NEAREST, row=row + 1, given=given[row], nearest=nearest[row])
        raise program.fault(
            "e_step", first_difference.with_cause(what, first_difference.of_labels(case.x, mixture, given))
        )
    occupied = np.bincount(nearest, minlength=len(identity))[:, None] > 0
    return np.where(occupied, case.refitted(identity[nearest])["means"], np.nan) if hard else None
