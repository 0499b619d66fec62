"""Requests about a session itself."""

from typing import TypedDict

from em_core.lab import sessions
from em_core.lab.call import Call
from em_core.lab.protocol import Nothing


class SlotRequest(TypedDict):
    slot: int


def release(call: Call[SlotRequest]) -> Nothing:
    """Free all that is cached for a session."""
    sessions.release(call.args["slot"])
    return {}
