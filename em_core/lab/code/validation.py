"""What can be seen to be wrong with a function's result without knowing the right one.

A flaw is a message that follows the function's name. None says that there is none.
"""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices, diagonals
from em_core.families.bound import BoundFamily
from em_core.lab.code.parameters import Parameters, layout
from em_core.lab.code.program import Fault, Program, say, silenced
from em_core.messages import Message

SLACK = 1e-6
"""How far numbers of about 1 may be from the exact ones. It leaves room for any order of the arithmetic."""
UNDERFLOW = -708.0
"""The logarithm below which a float64 begins to lose digits. At -745 it is 0."""


class Underflow(Fault):
    """An exception that only far rows bring about. `resp` is the E-step's result for the others, and NaN for those."""

    resp: Array


def underflow(x: Array, mixture: Parameters, rows: Indices) -> Message | None:
    """The cause, if all of these rows, which went wrong, are too far out for plain densities."""
    best = mixture.log_joint(x[rows]).max(axis=1)
    facts = {"exponent": best[0] / np.log(10), "discrete": mixture.model.family.discrete}
    return None if best.max() > UNDERFLOW else say("underflow", **facts)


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
        explained = Underflow(say("raised", error=fault.message, cause=cause), fault.line)
        explained.resp = np.where(far[:, None], np.nan, resp)
        raise explained from None


def not_finite(x: Array, mixture: Parameters, resp: Array) -> Message | None:
    rows = np.flatnonzero(~np.isfinite(resp).all(axis=1))
    if not len(rows):
        return None
    cause = underflow(x, mixture, rows) or say("look_for_nan")
    return say("row_not_finite", nan=np.isnan(resp[rows[0]]).any(), row=rows[0] + 1, cause=cause)


def not_shares(x: Array, mixture: Parameters, resp: Array) -> Message | None:
    totals = resp.sum(axis=1)
    if resp.min() < -SLACK:
        return say("negative_shares", least=resp.min(), logarithms=resp.max() <= SLACK)
    rows = np.flatnonzero(np.abs(totals - 1) > SLACK)
    if not len(rows):
        return None
    padded = totals.max() < 1 + SLACK and np.abs(totals - 1).min() < SLACK
    cause = underflow(x, mixture, rows) or say("padded_divisor" if padded else "normalise")
    if np.allclose(resp.sum(axis=0), 1):
        cause = say("wrong_axis")
    return say("row_sum", row=rows[0] + 1, total=totals[rows[0]], cause=cause)


def not_a_mixture(mixture: Parameters, family: BoundFamily[Any]) -> Message | None:
    """A width of 0 passes: that may be a collapse, which is no mistake."""
    nouns, weights = {name: it.noun for name, it in layout(mixture.model).items()}, mixture["weights"]
    for name, values in mixture.arrays.items():
        for j, value in enumerate(values):
            if not np.isfinite(value).all():
                return say("not_finite", nan=np.isnan(value).any(), name=nouns[name], j=j)
    widths = family.declared.held_by("fix_covariances")
    if any(np.abs(values).max() > (1e200 if name in widths else 1e100) for name, values in mixture.arrays.items()):
        return say("too_large")
    if weights.min() < 0:
        return say("negative_weight", weight=weights.min(), j=weights.argmin())
    if abs(weights.sum() - 1) > SLACK:
        return say("weight_sum", total=weights.sum())
    for name in (name for name in family.declared.parameters if name not in widths):
        low, high = family.limits(name)
        for place in np.argwhere((mixture[name] < low - SLACK) | (mixture[name] > high + SLACK)).tolist():
            return say("out_of_range", name=nouns[name], value=mixture[name][*place], j=place[0], low=low, high=high)
    for j, covariance in enumerate(mixture.arrays.get("covariances", ())):
        sizes = np.sqrt(np.abs(diagonals(covariance)))
        if (np.abs(covariance - covariance.T) > SLACK * np.outer(sizes, sizes) + 1e-12 * sizes.min() ** 2).any():
            return say("asymmetric", j=j)
    return None
