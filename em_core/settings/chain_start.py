"""The part of a start or a saved model that only a chain has: `initial` and `transitions`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families.parameters import read_entries
from em_core.messages import Template, refusal

SLACK = 0.02
"""How far from 1 the sum of rounded probabilities may be."""

BAD_INITIAL = Template('{source}, "initial": give a flat list of probabilities, none negative, that add up to 1.')
TRANSITIONS_NOT_SQUARE = Template(
    '{source}, "transitions": the shape is {found}. Give {k} rows of {k}, with a row for each state that is left.'
)
BAD_TRANSITIONS = Template(
    '{source}, "transitions": the row of state {state:component} must have probabilities, none negative, that add up '
    "to 1.{turned:if  The columns do, so the matrix may be transposed: a row is the state that is left.|}"
)


def read_chain(given: Mapping[str, Any], k: int, source: str) -> dict[str, Array]:
    """Check those of the two that are given. A 0 stays exactly 0."""
    names = [name for name in ("initial", "transitions") if given.get(name) is not None]
    found = {name: read_entries(source, name, given[name], k) for name in names}
    if "initial" in found and (found["initial"].ndim != 1 or _faulty(found["initial"])):
        raise refusal(BAD_INITIAL, source=source)
    if "transitions" in found:
        transitions = found["transitions"]
        if transitions.shape != (k, k):
            raise refusal(TRANSITIONS_NOT_SQUARE, source=source, found=transitions.shape, k=k)
        if (faulty := _faulty(transitions)).any():
            turned = not _faulty(transitions.T).any()
            raise refusal(BAD_TRANSITIONS, source=source, state=int(faulty.argmax()), turned=turned)
    return {name: _exact(values) for name, values in found.items()}


def _faulty(rows: Array) -> Any:
    return (rows.min(axis=-1) < 0) | (np.abs(rows.sum(axis=-1) - 1) > SLACK)


def _exact(rows: Array) -> Array:
    """Make each row add up to 1. One that already does keeps every digit, so that a history's entry replays."""
    totals = rows.sum(axis=-1, keepdims=True)
    return np.where(np.abs(totals - 1) < 1e-14, rows, rows / totals)
