"""Where a step first differs from the library's, and why. A cause is named only if it gives the same numbers."""

from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices, diagonals
from em_core.families.covariance import outer
from em_core.lab.code import common_mistakes, validation
from em_core.lab.code.cases import Case
from em_core.lab.code.parameters import Parameters, layout
from em_core.lab.code.program import Program, silenced
from em_core.lab.code.validation import SLACK
from em_core.messages import Message, Template

WITH_CAUSE = Template("{what} {cause}")
ROW_DIFFERS = Template("gives row {row} {found}, where em_core has {wanted}.")
PARAMETER_DIFFERS = Template("gives component {j:component} the {name} {found}, where em_core has {wanted}.")
DIGITS_CANCEL = Template(
    "The digits cancel in E[x²] − E[x]². Subtract the mean from the points first, and then multiply."
)
LOOK_FOR_ZERO = Template("Look for a division by 0.")
NOT_REFITTED = Template("That is the old value: it has not been refitted.")
FARTHEST_MEAN = Template("Every point goes to the farthest mean. Look for argmax in place of argmin, or the reverse.")
MANHATTAN_DISTANCE = Template("That is the Manhattan distance. k-means compares squared Euclidean distances.")
SIGNED_DIFFERENCES = Template("The differences are added up with their signs. Square them first.")
WEIGHTS_HAVE_A_SAY = Template("The weights still have a say. k-means takes them to be equal.")
COVARIANCES_HAVE_A_SAY = Template(
    "That is hard EM: the covariances have a say. k-means has one round covariance for all."
)
FAILED_ON_CASE = Template("On {case}: {fault}")
DIFFERS_ON_CASE = Template("On {case}, {function} {complaint}")


class Difference(NamedTuple):
    """A `numerical` one is right on paper, and wrong in floating point."""

    message: Message
    line: int | None
    numerical: bool


def of_e_step(program: Program, case: Case) -> Difference | None:
    x, mixture, wanted = case.x, case.mixture, case.responsibilities()
    raised = None
    try:
        resp = validation.e_step(program, x, mixture)
    except validation.Underflow as fault:
        resp = np.where(np.isnan(fault.resp), wanted, fault.resp)
        raised = Difference(Message(FAILED_ON_CASE, case=case.name, fault=fault.message), fault.line, True)
    rows = np.flatnonzero(~(np.abs(resp - wanted).max(axis=1) <= SLACK))
    if not len(rows):
        return raised
    underflow = validation.underflow(x, mixture, rows)
    if not (flaw := validation.not_finite(x, mixture, resp) or validation.not_shares(x, mixture, resp)):
        what = Message(ROW_DIFFERS, row=rows[0] + 1, **_both(resp[rows[0]], wanted[rows[0]]))
        flaw = with_cause(what, underflow or _first_match(resp, common_mistakes.in_e_step(case)))
    return _difference(program, "e_step", case, flaw, bool(underflow))


def of_m_step(program: Program, case: Case) -> Difference | None:
    resp = case.responsibilities()
    if not (wrong := _wrong_part(program, case, resp)):
        return None
    what, cause = wrong
    if numerical := not cause and _right_when_centred(program, case, resp):
        cause = Message(DIGITS_CANCEL)
    return _difference(program, "m_step", case, with_cause(what, cause), numerical)


def of_labels(x: Array, mixture: Parameters, labels: Indices) -> Message | None:
    """Why these labels are not those of k-means."""
    weights, means, covariances = mixture
    offsets, joint = x[:, None] - means, mixture.log_joint(x)
    one_round = np.allclose(covariances, covariances[0, 0, 0] * np.eye(x.shape[1]), rtol=1e-6, atol=0)
    mahalanobis = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.pinv(covariances), offsets)
    costs = (
        (FARTHEST_MEAN, -(offsets**2).sum(axis=2)),
        (WEIGHTS_HAVE_A_SAY if one_round else COVARIANCES_HAVE_A_SAY, -joint),
        (COVARIANCES_HAVE_A_SAY, np.log(weights) - joint),
        (COVARIANCES_HAVE_A_SAY, mahalanobis),
        (MANHATTAN_DISTANCE, np.abs(offsets).sum(axis=2)),
        (SIGNED_DIFFERENCES, offsets.sum(axis=2)),
    )
    return next((Message(cause) for cause, cost in costs if np.array_equal(cost.argmin(axis=1), labels)), None)


def with_cause(what: Message, cause: Message | None) -> Message:
    return Message(WITH_CAUSE, what=what, cause=cause) if cause else what


def _difference(program: Program, function: str, case: Case, complaint: Message, numerical: bool) -> Difference:
    message = Message(DIFFERS_ON_CASE, case=case.name, function=function, complaint=complaint)
    return Difference(message, program.line(function), numerical)


def _wrong_part(program: Program, case: Case, resp: Array) -> tuple[Message, Message | None] | None:
    """The first wrong parameter of the user's M-step, and its cause if that is known."""
    found, wanted = program.m_step(case.x, resp, case.mixture), case.refitted(resp)
    for name, parameter in layout(wanted.model).items():
        got, right, scale = found[name], wanted[name], _scale(name, wanted)
        wrong = ~(np.abs(got - right) <= SLACK * scale).reshape(len(got), -1).all(axis=1)
        if wrong.any():
            j, guesses = int(wrong.argmax()), common_mistakes.in_m_step(name, case, resp, wanted)
            cause = _first_match(got, guesses, scale) if np.isfinite(got).all() else Message(LOOK_FOR_ZERO)
            what = Message(PARAMETER_DIFFERS, j=j, name=parameter.noun, **_both(got[j], right[j]))
            return what, Message(NOT_REFITTED) if np.array_equal(got, case.mixture[name]) else cause
    return None


def _scale(name: str, wanted: Parameters) -> "Array | float":
    """What an error in a parameter is measured against."""
    if name not in ("means", "covariances"):
        return 1.0 if name == "weights" else float(np.abs(wanted[name]).max()) + SLACK
    deviations = np.sqrt(diagonals(wanted["covariances"]))
    # Far from the origin, a mean has few digits left for its place among the points.
    return deviations + 1e-5 * np.abs(wanted[name]) if name == "means" else outer(deviations)


def _right_when_centred(program: Program, case: Case, resp: Array) -> bool:
    """Whether the M-step is right for the same points around 0, and they lie far enough out to lose digits."""
    centre = case.x.mean(axis=0)
    if case.mixture.model.family.discrete or (np.abs(centre) < 100 * case.x.std(axis=0)).all():
        return False
    with silenced():
        return not _wrong_part(program, case.moved(-centre), resp)


def _first_match(got: Array, guesses: common_mistakes.Mistakes, scale: "Array | float" = 1.0) -> Message | None:
    with np.errstate(all="ignore"):
        return next((cause for cause, result in guesses if (np.abs(got - result) <= SLACK * scale).all()), None)


def _both(found: Array, wanted: Array) -> dict[str, str]:
    """Both values, with as many digits as it takes to tell them apart."""

    def spelt(value: Array, digits: int) -> str:
        if np.ndim(value) == 0:
            return f"{value:.{digits}g}".replace("nan", "NaN")
        return f"[{', '.join(spelt(item, digits) for item in value[:4])}{', …' * (len(value) > 4)}]"

    digits = next((digits for digits in range(3, 16) if spelt(found, digits) != spelt(wanted, digits)), 3)
    return {"found": spelt(found, digits), "wanted": spelt(wanted, digits)}
