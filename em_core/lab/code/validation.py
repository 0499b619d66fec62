"""What can be seen to be wrong with a function's result without knowing the right one.

A flaw is a message that follows the function's name. None says that there is none.
"""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices, diagonals
from em_core.families.bound import BoundFamily
from em_core.lab.code.parameters import Parameters, layout
from em_core.lab.code.program import Fault, Program, silenced
from em_core.messages import Message, Template

SLACK = 1e-6
"""How far numbers of about 1 may be from the exact ones. It leaves room for any order of the arithmetic."""
UNDERFLOW = -708.0
"""The logarithm below which a float64 begins to lose digits. At -745 it is 0."""

RAISED_WITH_CAUSE = Template("{error}. {cause}")
ROW_NOT_FINITE = Template("returned {nan:if NaN|infinity} for row {row}. {cause}")
NEGATIVE_SHARES = Template(
    "returned negative responsibilities, down to {least:.3g}.{logarithms:if  They look like logarithms: take exp.|}"
)
WRONG_ROW_SUM = Template(
    "returned responsibilities that do not sum to 1: those of row {row} sum to {total:.7g}. {cause}"
)
PARAMETER_NOT_FINITE = Template(
    "returned {nan:if NaN|infinity} in the {name} of component {j:component}. Look for a division by 0."
)
NUMBERS_TOO_LARGE = Template("returned numbers too large to work with. Is a sum not divided by its count?")
NEGATIVE_WEIGHT = Template("returned a negative weight, {weight:.3g}, for component {j:component}.")
WRONG_WEIGHT_SUM = Template(
    "returned weights that sum to {total:.7g}, not to 1. Divide each count by the sum of them all."
)
OUT_OF_RANGE = Template("gives component {j:component} the {name} {value:.7g}, outside the range {low:g} to {high:g}.")
COVARIANCE_ASYMMETRIC = Template("returned a covariance for component {j:component} that is not symmetric.")
DENSITY_UNDERFLOWS = Template(
    "That is underflow: the point is so far away that its largest {discrete:if probability|density}, about "
    "1e{exponent:.0f}, is too small for a float. "
    "Work with logarithms, and subtract each row's largest before taking exp."
)
LOOK_FOR_NAN = Template("Look for 0 / 0, an overflow in exp, or the logarithm of a negative number.")
NORMALISE_ROWS = Template("Divide each row by its own sum.")
WRONG_AXIS = Template("Each column does instead: sum over the components (axis=1), not over the points.")
PADDED_DIVISOR = Template("Is a small number added to the divisor? It swamps the densities of a far point.")


class Underflow(Fault):
    """An exception that only far rows bring about. `resp` is the E-step's result for the others, and NaN for those."""

    resp: Array


def underflow(x: Array, mixture: Parameters, rows: Indices) -> Message | None:
    """The cause, if all of these rows, which went wrong, are too far out for plain densities."""
    best = mixture.log_joint(x[rows]).max(axis=1)
    facts = {"exponent": best[0] / np.log(10), "discrete": mixture.model.family.discrete}
    return None if best.max() > UNDERFLOW else Message(DENSITY_UNDERFLOWS, **facts)


def e_step(program: Program, x: Array, mixture: Parameters) -> Array:
    """The user's E-step. Where NumPy gives NaN, Python's own floats raise an exception, which must be explained too.

    Underflow is the cause if the exception goes away when the far rows are moved into a component.
    """
    try:
        return program.e_step(x, mixture)
    except Fault as fault:
        far = mixture.log_joint(x).max(axis=1) <= UNDERFLOW
        if not far.any():
            raise
        try:
            with silenced():
                resp = program.e_step(np.where(far[:, None], mixture.likely_point(x.shape[1]), x), mixture)
        except Fault:
            raise fault from None
        cause = underflow(x, mixture, np.flatnonzero(far))
        explained = Underflow(Message(RAISED_WITH_CAUSE, error=fault.message, cause=cause), fault.line)
        explained.resp = np.where(far[:, None], np.nan, resp)
        raise explained from None


def not_finite(x: Array, mixture: Parameters, resp: Array) -> Message | None:
    rows = np.flatnonzero(~np.isfinite(resp).all(axis=1))
    if not len(rows):
        return None
    cause = underflow(x, mixture, rows) or Message(LOOK_FOR_NAN)
    return Message(ROW_NOT_FINITE, nan=np.isnan(resp[rows[0]]).any(), row=rows[0] + 1, cause=cause)


def not_shares(x: Array, mixture: Parameters, resp: Array) -> Message | None:
    totals = resp.sum(axis=1)
    if resp.min() < -SLACK:
        return Message(NEGATIVE_SHARES, least=resp.min(), logarithms=resp.max() <= SLACK)
    rows = np.flatnonzero(np.abs(totals - 1) > SLACK)
    if not len(rows):
        return None
    padded = totals.max() < 1 + SLACK and np.abs(totals - 1).min() < SLACK
    cause = underflow(x, mixture, rows) or Message(PADDED_DIVISOR if padded else NORMALISE_ROWS)
    if np.allclose(resp.sum(axis=0), 1):
        cause = Message(WRONG_AXIS)
    return Message(WRONG_ROW_SUM, row=rows[0] + 1, total=totals[rows[0]], cause=cause)


def not_a_mixture(mixture: Parameters, family: BoundFamily[Any]) -> Message | None:
    """A width of 0 passes: that may be a collapse, which is no mistake."""
    nouns, weights = {name: it.noun for name, it in layout(mixture.model).items()}, mixture["weights"]
    for name, values in mixture.arrays.items():
        for j, value in enumerate(values):
            if not np.isfinite(value).all():
                return Message(PARAMETER_NOT_FINITE, nan=np.isnan(value).any(), name=nouns[name], j=j)
    widths = family.declared.held_by("fix_covariances")
    if any(np.abs(values).max() > (1e200 if name in widths else 1e100) for name, values in mixture.arrays.items()):
        return Message(NUMBERS_TOO_LARGE)
    if weights.min() < 0:
        return Message(NEGATIVE_WEIGHT, weight=weights.min(), j=weights.argmin())
    if abs(weights.sum() - 1) > SLACK:
        return Message(WRONG_WEIGHT_SUM, total=weights.sum())
    for name in (name for name in family.declared.parameters if name not in widths):
        low, high = family.limits(name)
        for place in np.argwhere((mixture[name] < low - SLACK) | (mixture[name] > high + SLACK)).tolist():
            return Message(OUT_OF_RANGE, name=nouns[name], value=mixture[name][*place], j=place[0], low=low, high=high)
    for j, covariance in enumerate(mixture.arrays.get("covariances", ())):
        sizes = np.sqrt(np.abs(diagonals(covariance)))
        if (np.abs(covariance - covariance.T) > SLACK * np.outer(sizes, sizes) + 1e-12 * sizes.min() ** 2).any():
            return Message(COVARIANCE_ASYMMETRIC, j=j)
    return None
