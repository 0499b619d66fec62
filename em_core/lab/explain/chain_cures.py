"""What the cures change in a chain's start, beside its components. A mixture's start has nothing of the kind."""

import numpy as np

from em_core.algorithms.baum_welch import OPENNESS
from em_core.data.arrays import Array
from em_core.lab.protocol import Start


def opened(start: Start) -> Start:
    """Give every move a small chance, if any has none."""
    if "transitions" not in start or np.all(start["transitions"]):
        return {}
    transitions = np.array(start["transitions"])
    return {"transitions": ((1 - OPENNESS) * transitions + OPENNESS / len(transitions)).tolist()}


def without_states(start: Start, kept: list[int]) -> Start:
    """Keep the probabilities of some states, in proportion. A row that is left with none gets equal ones."""
    rest: Start = {}
    if "initial" in start:
        rest["initial"] = _shares(np.array(start["initial"])[kept]).tolist()
    if "transitions" in start:
        rest["transitions"] = _shares(np.array(start["transitions"])[kept][:, kept]).tolist()
    return rest


def _shares(rows: Array) -> Array:
    rows = np.where(rows.any(axis=-1, keepdims=True), rows, 1.0)
    shares: Array = rows / rows.sum(axis=-1, keepdims=True)
    return shares
