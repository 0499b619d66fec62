"""What the Model panel can offer for each column of the points."""

from typing import TypedDict

import numpy as np

from em_core.data.levels import decoded
from em_core.families.by_column import CATEGORICAL
from em_core.lab.call import Call
from em_core.lab.kit.column_choices import choices_for
from em_core.lab.protocol import SessionRequest


class ColumnChoices(TypedDict):
    """For each column, the spellings of the families that it can have."""

    choices: list[list[str]]


def choices(call: Call[SessionRequest]) -> ColumnChoices:
    slot = call.slot
    found = []
    for at, levels in enumerate(slot.levels or [None] * len(slot.columns)):
        cells = decoded(slot.points[:, [at]], [levels])[:, 0]
        found.append(choices_for(cells) if cells.dtype == np.float64 else [CATEGORICAL])
    return {"choices": found}
