"""Check, for a family: whether it is a density, and whether EM can climb it."""

from collections.abc import Callable

import numpy as np

import em_core
from em_core.data.arrays import Array
from em_core.families.family import Family
from em_core.lab.code.checks import Finding
from em_core.lab.code.own.loading import WHY_ONE, faults_of, line_of
from em_core.lab.code.program import Fault, blamed
from em_core.messages import InputError, Message, Template

EXERCISE = "total"
WIDTHS = (0.05, 1.0, 7.0)
CENTRE = np.array([0.3, -2.0])
STEPS = 10

FITS = Template(
    "The library found no mistake in it. In {steps:plural step} on these points, the log-likelihood rose by {gain:.3g}."
)
NO_POINTS = Template("A family is checked on the figure's points, and there are too few. Paint some.")
KEEP_PARAMETERS = Template("Keep the parameters `centre` and `width`, which this check sets.")
OTHER_SHAPE = Template("It no longer falls off as exp(-distance / width). Change only the total.")
SAME_SHAPE = Template("It falls off as exp(-distance / width).")
TOTAL_AT = Template("With a width of {width:g} it adds up to {total:.4g}.")
TOTALS_ARE_ONE = Template("It adds up to 1, with widths of {widths:and}.")


def check_family_on(family: Family, exercise: str | None, figure: tuple[Array, int] | None) -> list[Finding]:
    """The family is right if no finding fails. `figure` has the points and k."""
    if exercise == EXERCISE:
        return [_trial("Shape", family, _is_cone), _trial("Total", family, _cone_adds_up)]
    if figure is None:
        return [Finding(title="Points", verdict="fail", detail=str(Message(NO_POINTS)), line=None)]
    return [_trial("A short fit", family, lambda _: _fits(family, *figure))]


def _trial(title: str, family: Family, attempt: Callable[[Family], Message]) -> Finding:
    try:
        with faults_of(family), np.errstate(all="ignore"):
            return Finding(title=title, verdict="pass", detail=str(attempt(family)), line=None)
    except (Fault, InputError) as fault:
        return Finding(title=title, verdict="fail", detail=str(fault), line=getattr(fault, "line", None))


def _fits(family: Family, points: Array, k: int) -> Message:
    result = em_core.fit(points, k, family=family, start="kmeans", max_iter=STEPS)
    return Message(FITS, steps=result.iterations, gain=result.log_likelihood - result.history[0]["log_likelihood"])


def _along_a_ray(family: Family, width: float, distances: Array, angle: float) -> Array:
    """Give the log density at these distances from the centre."""
    if family.parameters.keys() != {"centre", "width"}:
        raise Fault(Message(KEEP_PARAMETERS))
    rows = CENTRE + np.outer(distances, [np.cos(angle), np.sin(angle)])
    with blamed():
        return np.asarray(family.log_density(rows, centre=CENTRE, width=np.array(width)), float).reshape(len(rows))


def _is_cone(family: Family) -> Message:
    for angle, width in enumerate(WIDTHS):
        logs = _along_a_ray(family, width, width * np.arange(5.0), angle)
        if not np.allclose(np.diff(logs), -1):
            raise Fault(Message(OTHER_SHAPE), line_of(family, "log_density"))
    return Message(SAME_SHAPE)


def _cone_adds_up(family: Family) -> Message:
    """Add it up over thin circles."""
    for width in WIDTHS:
        step = width / 200
        distances = step * (np.arange(8_000) + 0.5)
        total = float(np.exp(_along_a_ray(family, width, distances, 0)) @ distances * 2 * np.pi * step)
        if not abs(total - 1) < 0.005:
            finding = Message(TOTAL_AT, width=width, total=total)
            raise Fault(Message(WHY_ONE, finding=finding), line_of(family, "log_density"))
    return Message(TOTALS_ARE_ONE, widths=[f"{width:g}" for width in WIDTHS])
