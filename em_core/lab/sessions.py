"""What the worker remembers for each of the page's sessions. The page can rebuild all of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from em_core.data.arrays import Array
from em_core.data.coded import Coded
from em_core.data.dataset import KnownLabels
from em_core.lab.protocol import SessionRequest

if TYPE_CHECKING:
    from em_core.data.order import RowValues

SEQUENCE_COLUMN = "sequence"
"""What files call the ids of sequences that came from no column."""


class Missing(Exception):
    """The request is about points that this worker has not been sent."""


@dataclass
class Slot:
    """One table of points, and whatever has been worked out from it."""

    table: int
    points: Array
    columns: list[str]
    weights: "Array | None"
    known: KnownLabels | None = None
    levels: list[list[str] | None] | None = None
    sequences: "RowValues | None" = None
    """Each row's sequence, from 1, if there are several. A saved model finds them in a new file by their name."""
    cache: dict[str, tuple[object, Any]] = field(default_factory=dict)
    """For each purpose, the latest value and the key that it was made for."""

    @property
    def coded(self) -> "Array | Coded":
        """The points as the library takes them: with their levels, if some columns hold codes."""
        return Coded(self.points, self.levels, self.columns) if self.levels else self.points


_slots: dict[int, Slot] = {}


def find(request: SessionRequest) -> Slot:
    """The request's slot. It must already hold the request's table, unless the points were sent along."""
    number, table = request["slot"], request["table"]
    if "points" in request:
        points = np.frombuffer(request["points"], dtype=np.float64).reshape(-1, len(table["columns"]))
        weights = np.frombuffer(request["row_weights"], dtype=np.float64) if "row_weights" in request else None
        by_row = weights, _known(request), table.get("levels"), _sequences(request, len(points))
        _slots[number] = Slot(table["id"], points, table["columns"], *by_row)
    if number not in _slots or _slots[number].table != table["id"]:
        raise Missing
    return _slots[number]


def _known(request: SessionRequest) -> KnownLabels | None:
    if "row_labels" not in request:
        return None
    components = np.frombuffer(request["row_labels"], dtype=np.int32).astype(np.intp)
    return KnownLabels(components, tuple(request["table"].get("label_names", ())))


def _sequences(request: SessionRequest, n: int) -> "RowValues | None":
    starts = np.frombuffer(request.get("sequence_starts", b""), dtype=np.int32)
    if len(starts) < 2:
        return None
    from em_core.data.order import RowValues

    numbers = np.repeat(np.arange(1, len(starts) + 1), np.diff(starts, append=n))
    return RowValues(request["table"].get("sequence_column") or SEQUENCE_COLUMN, numbers)


def release(number: int) -> None:
    _slots.pop(number, None)
