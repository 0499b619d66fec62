"""The Compare tab. Its runs are ordinary ones, each in a session of its own."""

from typing import TypedDict

from em_core.lab.call import Call
from em_core.lab.kit.strengths import visible_strengths
from em_core.lab.protocol import SessionRequest


class Strengths(TypedDict):
    strengths: dict[str, float]


def strengths(call: Call[SessionRequest]) -> Strengths:
    """For each remedy that has one, a strength that shows at the scale of these points."""
    return {"strengths": visible_strengths(call.data, call.settings)}
