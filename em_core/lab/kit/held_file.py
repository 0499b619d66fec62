"""The one file that a dialog is working on. The page keeps its own copy, and sends it again when this one is gone."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from em_core.data.arrays import Array
from em_core.data.work import Work
from em_core.io.kinds import with_levels
from em_core.io.ordering import in_order
from em_core.io.reading import scan_table
from em_core.io.tables import PickedRows, Table
from em_core.lab.call import Call, Request
from em_core.lab.sessions import Missing
from em_core.messages import Message, Template, refusal

FILLED_LINE = re.compile(rb"[^\s\0,;][^\r\n]*")
SPARE_LINES = 1.01
"""Titles, comments and incomplete rows are lines too, so a file may have a few more lines than the limit on rows."""

TOO_LONG_FOR_PAGE = Template(
    "{name} has more than {lines:,} lines, and the page takes at most {rows:,} rows. Use a sample of them. "
    "The em-lab command and the Python library take more."
)
WEIGHTLESS_ROWS = Template("Dropped {count:plural row} of weight 0: {lines:lines}.")
FILE_CHANGED = Template("The points are no longer the rows of {name}. Open the file again.")
NO_WEIGHT = Template("Column {column:quoted} gives no row any weight. Pick another column for the weights, or none.")


def file_options(notes: Iterable[Message]) -> list[str]:
    return sorted({option for note in notes for option in note.file_options})


@dataclass
class HeldFile:
    number: int
    size: int
    stream: io.BytesIO
    """Sized once, and filled in place: a browser's heap never shrinks, so it must not hold two copies of the file."""
    options: dict[str, Any] | None = None
    reading: Work[Table] | None = None
    table: Table | None = None
    groups: dict[int, NDArray[np.int32]] = field(default_factory=dict)
    cache: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def begin_reading(self, name: str, options: dict[str, Any], most_rows: int) -> None:
        self.options, self.table, self.groups = options, None, {}
        self.cache.pop("categories", None)
        self.reading = self._read(name, options, most_rows)

    def _read(self, name: str, options: dict[str, Any], most_rows: int) -> Work[Table]:
        content, most = self.stream.getvalue(), int(most_rows * SPARE_LINES)
        if content.count(b"\n") > most and next(islice(FILLED_LINE.finditer(content), most, None), None):
            raise refusal(TOO_LONG_FOR_PAGE, name=name, lines=most, rows=most_rows)
        return (yield from scan_table(content, name, **options))


_held: list[HeldFile] = []


def hold(number: int, size: int) -> None:
    """Make room for a file, in place of any other."""
    _held.clear()
    _held.append(HeldFile(number, size, io.BytesIO(bytes(size))))


def find(number: int) -> HeldFile:
    if not _held or _held[0].number != number:
        raise Missing
    return _held[0]


class FileCall(Call[Request]):
    """A request about the held `file`, with no session. Its long work is kept with the file."""

    @property
    def cache(self) -> dict[str, tuple[object, Any]]:
        return find(cast(Any, self.args)["file"]).cache


def table_of(number: int) -> Table:
    if (table := find(number).table) is None:
        raise Missing
    return table


def rows_of(
    table: Table, columns: list[int], weights: int | None, keep_gaps: bool, known: "Array | None" = None
) -> PickedRows:
    """The rows that the page takes. One of weight 0 is no part of the data, so it is neither drawn nor labelled."""
    picked = table.select(columns, weights=weights, keep_gaps=keep_gaps, known=known)
    if weights is None or picked.weights is None or (kept := picked.weights > 0).all():
        return picked
    if not kept.any():
        raise refusal(NO_WEIGHT, column=picked.table.columns[weights].name)
    note = Message(WEIGHTLESS_ROWS, count=int((~kept).sum()), lines=picked.lines[~kept])
    arrays = {name: getattr(picked, name)[kept] for name in ("points", "rows", "lines", "weights")}
    return replace(picked, notes=[*picked.notes, note], **arrays)


def rows_of_points(
    number: int, columns: list[int], weights: int | None, points: Array, levels: list[list[str] | None] | None
) -> PickedRows:
    """Find the rows of the file that the page's points were taken from."""
    table = table_of(number)
    if levels:
        table = with_levels(table, {at: tuple(own) for at, own in zip(columns, levels, strict=True) if own})
    gaps = np.isnan(points)
    picked = rows_of(table, columns, weights, bool(gaps.any()), known=points)
    if gaps.all(axis=1).any():  # Only a series keeps a row that has no value.
        picked = in_order(picked, None, None)
    if picked.points is not points and not np.array_equal(picked.points, points, equal_nan=True):
        raise refusal(FILE_CHANGED, name=picked.table.name)
    return picked


def release(number: int) -> None:
    _held[:] = [held for held in _held if held.number != number]
