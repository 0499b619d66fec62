"""The columns of a worksheet's tables."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NotRequired, TypedDict

from em_core.data.arrays import Array
from em_core.lab.homework.rows import Rows


class RowColumn(TypedDict):
    """A number for each row. Of the `kind` "log", they are logarithms, as no float may hold the numbers themselves.

    Null is a missing cell, or the logarithm of 0. Columns with one `title` stand together, one for each `component`.
    The values of a column with `levels` are their codes.
    """

    title: str
    component: int | None
    kind: Literal["given", "number", "log", "share"]
    values: list[float | None]
    total: float | None
    levels: NotRequired[list[str]]


def column_of(title: str, kind: Any, values: Array, component: int | None = None, summed: bool = False) -> RowColumn:
    numbers = [value if math.isfinite(value) else None for value in values.tolist()]
    total = float(values.sum()) if summed else None
    return {"title": title, "component": component, "kind": kind, "values": numbers, "total": total}


def given_columns(rows: Rows, points: Array) -> Iterator[RowColumn]:
    """Make a column for each of the data's own."""
    family = rows.settings.family
    for a, values in enumerate(points.T):
        given = column_of(rows.symbol(a), "given", values)
        if a in family.categories:
            given["levels"] = list(family.column_levels[a] or ())
        yield given
