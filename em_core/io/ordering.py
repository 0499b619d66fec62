"""A file's rows as the steps of a chain. A row that cannot be used stays in its place, as a step with no value."""

from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data.arrays import Indices, Mask
from em_core.data.order import RowValues, doubts_on_order
from em_core.io.kinds import respelled_rows
from em_core.io.reading import EMPTY_ROWS
from em_core.io.tables import BLANK_ROWS, PickedRows, Table
from em_core.messages import Message, Template

TIME_NAMES = ("time", "t", "step")

LINES_BETWEEN = Template(
    "Blank or skipped lines stand above {lines:lines}. They are not steps, so the rows on both sides were taken for "
    "neighbours. If a new sequence begins there, give `sequences` a column of ids."
)


def in_order(picked: PickedRows, sequences: str | None, time: str | None) -> PickedRows:
    """Put back the rows that were dropped or empty, with NaN in all their cells, and read the columns of the order.

    An empty row is none of the table's, so its entry in `rows` is -1.
    """
    table = picked.table
    empty_lines = table.empty_lines[table.empty_lines > table.lines[0]]
    lines = np.sort(np.concatenate([table.lines, empty_lines]))
    steps = lines.searchsorted(table.lines)
    places = steps[picked.rows]
    rows = _spread(np.arange(len(table)), steps, len(lines), -1)
    is_used = _spread(np.ones(len(places), dtype=bool), places, len(lines), False)

    order = {}
    firsts = np.arange(len(lines)) == 0
    if sequences is not None:
        name, cells = _column(table, sequences, steps, len(lines), has_ids=True)
        order["sequences"] = RowValues(name, ids := _with_ids_filled(cells, is_used))
        firsts[1:] = ids[1:] != ids[:-1]
    notes = [note for note in picked.notes if note.template not in (EMPTY_ROWS, BLANK_ROWS)]
    if time is not None:
        order["time"] = RowValues(*_column(table, time, steps, len(lines)))
    elif (likely := _likely_time(picked)) is not None:
        notes += doubts_on_order(*_column(table, likely, steps, len(lines)), firsts)
    strides = np.diff(lines)
    apart = (strides > strides.min(initial=lines[-1])) & ~firsts[1:]
    if apart.any():
        notes.append(Message(LINES_BETWEEN, lines=lines[1:][apart]))
    return replace(
        picked,
        points=_spread(picked.points, places, len(lines), np.nan),
        rows=rows,
        lines=lines,
        notes=notes,
        weights=None if picked.weights is None else _spread(picked.weights, places, len(lines), 0.0),
        truth=None if picked.truth is None else _spread(picked.truth, places, len(lines), -1),
        order=order,
    )


def _spread(values: Any, places: Indices, count: int, filler: Any) -> Any:
    if len(values) == count:
        return values
    spread = np.full((count, *values.shape[1:]), filler, dtype=values.dtype)
    spread[places] = values
    return spread


def _column(table: Table, key: str, steps: Indices, count: int, has_ids: bool = False) -> tuple[str, Any]:
    """Read a column as numbers if it has only those, and otherwise as text. The ids 1.1 and 1.10 stay two."""
    at = table.index(key)
    column = table.columns[at]
    is_missing = column.scan.where(lambda spelling: spelling.kind == "missing")
    values = column.scan.values
    is_exact = column.scan.is_numeric() and not column.problem and (is_missing | (np.abs(values) < 2**53)).all()
    if is_exact and not (has_ids and respelled_rows(table, at)):
        return column.name, _spread(values, steps, count, np.nan)
    cells = np.fromiter((row[at].strip() for row in table.text_rows()), object, len(table))
    cells[is_missing] = ""
    return column.name, _spread(cells, steps, count, "")


def _with_ids_filled(ids: Any, is_used: Mask) -> Any:
    """Give an unused row with no id that of the row above it or, at the top, below it."""
    has_id = is_used | (ids != "" if ids.dtype == object else ~np.isnan(ids))
    sources = np.maximum.accumulate(np.where(has_id, np.arange(len(ids)), has_id.argmax()))
    return ids[sources]


def _likely_time(picked: PickedRows) -> str | None:
    """Find the first column that looks like a time, and is not fitted."""
    others = (it for it in picked.table.columns if it.name not in picked.columns)
    return next((it.name for it in others if it.kind == "date" or it.name.casefold() in TIME_NAMES), None)
