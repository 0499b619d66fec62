"""A file's rows as the steps of a series, with their sequences and times."""

from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

import numpy as np

from em_core.data.arrays import Indices
from em_core.data.order import RowValues, read_order
from em_core.data.timeline import make_timeline
from em_core.io.ordering import in_order
from em_core.io.tables import PickedRows
from em_core.lab.kit.formatter import DialogFormatter
from em_core.messages import InputError, Message, Template, message_of

LONGEST_LABEL = 100

SEQUENCE_COUNT = Template("Column {column:quoted} makes {count:plural sequence}.")
STEPS_WITHOUT_VALUE = Template(
    "Time passes with nothing observed at {lines:lines}, so the rows on both sides are not joined."
)


class OrderColumns(TypedDict):
    sequences: int | None
    time: int | None


class Order(TypedDict):
    """Each sequence's first row and id, the column of those ids, and the name and the labels of the time axis."""

    starts: list[int]
    ids: list[float | str]
    sequence_column: str
    time: str
    times: list[float | str | None]


class Steps(NamedTuple):
    rows: PickedRows
    """One for each step."""
    places: Indices
    """The step of each row that was picked."""
    starts: Indices
    notes: list[str]

    @property
    def sequences(self) -> Indices:
        """The number of each picked row's sequence."""
        return self.starts.searchsorted(self.places, side="right")

    def spread(self, labels: Any) -> Any:
        """Give the picked rows' labels to their steps, and -1 to the others."""
        spread = np.full(len(self.rows.points), -1, labels.dtype)
        spread[self.places] = labels
        return spread

    def describe(self) -> Order:
        sequences, time = (self.rows.order.get(name) for name in ("sequences", "time"))
        return {
            "starts": self.starts.tolist(),
            "ids": _labels(sequences.values[self.starts]) if sequences else [1],
            "sequence_column": sequences.name[:LONGEST_LABEL] if sequences else "",
            "time": time.name[:LONGEST_LABEL] if time else "",
            "times": _labels(time.values) if time else [],
        }


def steps_of(picked: PickedRows, columns: OrderColumns) -> Steps | str:
    """Put back the rows that were left out, and check the order. Returns the reason if it cannot be used."""
    sequences, time = (
        None if at is None else picked.table.columns[at].name for at in (columns["sequences"], columns["time"])
    )
    rows = in_order(picked, sequences, time)
    say = DialogFormatter(rows.lines).say
    given: list[RowValues | None] = [rows.order.get("sequences"), rows.order.get("time")]
    try:
        firsts, doubts = read_order(len(rows.points), *given)
        timeline = make_timeline(firsts, rows.weights)
    except InputError as error:
        return say(message_of(error))
    notes = [*rows.notes, *doubts]
    if sequences is not None:
        notes.append(Message(SEQUENCE_COUNT, column=sequences, count=len(timeline.starts)))
    if (unobserved := np.isnan(rows.points).all(axis=1)).any():
        notes.append(Message(STEPS_WITHOUT_VALUE, lines=rows.lines[unobserved]))
    if rows.weights is not None:
        # The page takes no weight of 0. A step with no value needs none, so it gets that of its sequence.
        rows = replace(rows, weights=np.where(timeline.weights > 0, timeline.weights, 1.0))
    return Steps(rows, rows.lines.searchsorted(picked.lines), timeline.starts, list(map(say, notes)))


def _labels(cells: Any) -> list[Any]:
    if cells.dtype == object:
        return [cell[:LONGEST_LABEL] or None for cell in cells.tolist()]
    return [None if cell != cell else cell for cell in cells.tolist()]
