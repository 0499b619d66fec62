"""The order of a lab's rows. It belongs to the table, so it stays while the model is a mixture."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data.order import RowValues, read_order
from em_core.messages import Template, refusal
from em_core.widget.source import new_id
from em_core.widget.table import Table

ONE_SEQUENCE: dict[str, Any] = {"starts": [0], "ids": [1], "time": "", "times": []}

BLANK_ROW = Template("points, {rows:rows}: every value is missing, so the lab cannot draw it. Remove such rows.")


def with_order(table: Table, sequences: RowValues | None, time: RowValues | None) -> Table:
    """Put the rows in order. What is not given stays as the table has it, or comes from a frame's dates."""
    firsts, _ = read_order(len(table.points), sequences, time)
    order: dict[str, Any] = dict(table.about.get("order") or ONE_SEQUENCE)
    index = table.source.index
    if not (time or "order" in table.about) and str(getattr(index, "dtype", "")).startswith("datetime"):
        time = RowValues(index.name, table.source.index_at(table.positions).to_numpy("datetime64[us]"))
    if sequences:
        order |= {"starts": np.flatnonzero(firsts).tolist(), "ids": _labels(sequences.values[firsts])}
        if sequences.name is not None:
            order["sequence_column"] = str(sequences.name)
    if time:
        order |= {"time": str(time.name or ""), "times": _labels(time.values)}
    if order == table.about.get("order"):
        return table
    ordered = replace(table, about={**table.about, "axes": "free", "order": order}, id=new_id())
    return ordered if len(table.points) else replace(ordered, points=np.empty((0, 1)), columns=None)


def check_blank_rows(table: Table) -> None:
    """Refuse a row with no value, unless it is a step of a series."""
    if not table.about.get("order"):
        for row in np.flatnonzero(np.isnan(table.points).all(axis=1))[:1].tolist():
            raise refusal(BLANK_ROW, rows=[row])


def sequences_of(table: Table) -> Mapping[str, Any]:
    """Give the setting `sequences`, if there are several."""
    order = table.about.get("order") or ONE_SEQUENCE
    if len(order["starts"]) < 2:
        return {}
    return {"sequences": np.repeat(np.array(order["ids"], object), np.diff(order["starts"], append=len(table.points)))}


def _labels(cells: Any) -> list[Any]:
    """Make numbers, texts and None of a column's cells."""
    if cells.dtype.kind == "O" and len(cells) and hasattr(cells[0], "to_datetime64"):
        cells = np.array([cell.to_datetime64() for cell in cells])
    if cells.dtype.kind == "M":
        is_daily = (cells == cells.astype("datetime64[D]"))[~np.isnat(cells)].all()
        texts = np.datetime_as_string(cells, unit="D" if is_daily else "auto").tolist()
        return [None if text == "NaT" else text.replace("T", " ") for text in texts]
    return [_label(cell) for cell in cells.tolist()]


def _label(cell: Any) -> float | str | None:
    if isinstance(cell, float):
        return cell if np.isfinite(cell) else None
    # The page's numbers cannot tell longer whole numbers apart.
    return cell if cell is None or (type(cell) is int and abs(cell) < 2**53) else str(cell)
