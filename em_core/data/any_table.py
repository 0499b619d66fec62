"""The columns of a table that may hold text: a data frame, an array, a list of rows, or codes with their levels."""

import sys
import traceback
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from em_core.data import checks, frames
from em_core.data.arrays import Array
from em_core.data.checks import as_numbers, check_order, column_name, is_frame, names_of
from em_core.data.coded import Coded
from em_core.data.levels import NUMBER, Category, category_of, decoded, distinct_cells, key_of, recoded, text_of
from em_core.messages import Message, Template, refusal

CATEGORY_TYPES = ("category", "categorical", "enum", "bool")
"""How the names of pandas', polars' and NumPy's types begin, if they say that a column is a category."""

WRONG_LEVELS = Template(
    "levels must have an entry for each of the {d:plural column}: None, or a list of levels that all differ."
)
LEVELS_UNSEEN = Template(
    "In {column}, the fit never saw {levels:names}. {count:one That cell counts|Those cells count} as missing: "
    "{rows:rows}."
)
NOT_A_CODE = Template("points, {rows:rows}, {column}: {value:g} is not a code. Give 0 to {last}, or NaN if missing.")
STRAY_TEXT = Template(
    "points, {rows:rows}, {column}: {cell:quoted} is not a number, though most of the column is. "
    'Correct it or, if the column is a category, give it the `family` "categorical".'
)
NEEDS_NUMBERS = Template(
    "points, {rows:rows}, {column}: {cell:quoted} is not a number. "
    'Correct it or, if the column is a category, give it the `family` "categorical".'
)


class AnyColumn(NamedTuple):
    cells: Any
    """A flat array."""
    levels: Sequence[str] | None = None
    """If the cells are codes."""
    is_declared_category: bool = False
    is_time: bool = False

    def category(self) -> Category:
        if self.levels is not None:
            return Category(self.cells, tuple(self.levels), ())
        return category_of(distinct_cells(self.cells))

    def share_of_numbers(self) -> float:
        """Count the numbers, as a share of the cells that are not missing."""
        if self.is_declared_category:
            return 0.0
        if self.cells.dtype.kind in "iuf":
            return 1.0
        cells = distinct_cells(self.cells)
        present = cells.counts @ [bool(text.strip()) for text in cells.values]
        return float(cells.counts @ [_is_number(text) for text in cells.values] / present) if present else 1.0

    def numbers(self, column: Message) -> Array:
        """Read the cells as numbers, or refuse the first that is none."""
        own = self.cells if self.levels is None else decoded(self.cells[:, None], [self.levels])[:, 0]
        if own.dtype.kind in "biuf":
            return np.asarray(own, dtype=np.float64)
        cells = distinct_cells(own)
        is_text = np.array([bool(text.strip()) and not _is_number(text) for text in cells.values])
        if is_text.any():
            row = int(is_text[cells.places].argmax())
            template = STRAY_TEXT if self.share_of_numbers() >= 0.5 else NEEDS_NUMBERS
            raise refusal(template, rows=[row], column=column, cell=cells.values[cells.places[row]])
        return np.array([float(text.strip() or "nan") for text in cells.values])[cells.places]


class Columns(tuple[AnyColumn, ...]):
    """Columns that were picked from a table, as a table."""


def _is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text.strip()))


def columns_of(points: Any) -> list[AnyColumn]:
    """Split any table into its columns."""
    names_of(points)  # It refuses a lazy frame.
    if isinstance(points, Columns):
        return list(points)
    if isinstance(points, Coded):
        return _coded_columns(points)
    if is_frame(points):
        _check_size(*(*points.shape, 1)[:2])
        return [_frame_column(column) for column in frames.columns_of(points)]
    if points is None or hasattr(points, "toarray"):
        as_numbers(points, "points")  # It says what is wrong with these.
    table = np.asarray(points, dtype=object if isinstance(points, list | tuple) else None)
    if hasattr(points, "filled"):
        table = np.where(points.mask, np.array(None), table)
    if table.ndim == 1 and any(isinstance(cell, list | tuple | np.ndarray) for cell in table[:1]):
        raise refusal(checks.NOT_NUMBERS, name="points", cause=Message(checks.RAGGED_ROWS))
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2:
        raise refusal(checks.WRONG_DIMENSIONS, name="points", count=table.ndim)
    _check_size(*table.shape)
    kind = table.dtype.kind
    return [AnyColumn(cells, is_declared_category=kind == "b", is_time=kind in "mM") for cells in table.T]


def _check_size(rows: int, columns: int) -> None:
    if not rows * columns:
        raise refusal(checks.EMPTY_TABLE, name="points")
    checks.check_table_size("points", rows, columns)


def _frame_column(column: Any) -> AnyColumn:
    kind = str(column.dtype).lower()
    is_polars = hasattr(column, "is_null")
    cells = np.asarray(column)
    if cells.dtype.kind not in "biuf":
        cells = np.fromiter(column, object, len(column))
        cells[np.asarray(column.is_null() if is_polars else column.isna())] = None
    is_time = kind.startswith(("date", "time", "duration", "period"))
    return AnyColumn(cells, is_declared_category=kind.startswith(CATEGORY_TYPES), is_time=is_time)


def _coded_columns(table: Coded) -> list[AnyColumn]:
    points = checks.as_points(table.points, table.columns, gaps=True)
    if not isinstance(table.levels, list | tuple) or len(table.levels) != points.shape[1]:
        raise refusal(WRONG_LEVELS, d=points.shape[1])
    columns = []
    for at, (cells, given) in enumerate(zip(points.T, table.levels, strict=True)):
        if given is None:
            columns.append(AnyColumn(cells))
            continue
        levels = [text_of(level) for level in given] if isinstance(given, list | tuple | np.ndarray) else [""]
        if len({key_of(level) for level in levels} - {""}) < len(levels):
            raise refusal(WRONG_LEVELS, d=points.shape[1])
        faulty = (cells < 0) | (cells >= len(levels)) | (cells > np.floor(cells))
        if faulty.any():
            row = int(faulty.argmax())
            place = {"rows": [row], "column": column_name(at, table.columns)}
            raise refusal(NOT_A_CODE, **place, value=cells[row], last=len(levels) - 1)
        columns.append(AnyColumn(cells, levels, is_declared_category=True))
    return columns


def coded_like(
    columns: Sequence[AnyColumn], levels: Sequence[Sequence[str] | None], names: Sequence[str] | None
) -> Coded:
    """Code new rows with the `levels` of a fit. The notes name the levels that it lacks."""
    notes: list[Message] = []
    points = np.empty((len(columns[0].cells), len(columns)))
    for at, (column, known) in enumerate(zip(columns, levels, strict=True)):
        name = column_name(at, names)
        if known is None:
            points[:, at] = column.numbers(name)
            continue
        points[:, at], rows, unseen = recoded(column.category(), known)
        if rows:
            notes.append(Message(LEVELS_UNSEEN, column=name, levels=unseen, rows=rows, count=len(rows)))
    return Coded(points, levels, names, notes=notes)


def depth_of_user() -> int:
    """Count the calls from the user's code to the caller of this, as a warning's `stacklevel` does."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return 1 + sum(1 for _ in takewhile(lambda name: name.startswith("em_core."), modules))


def fitted_columns(points: Any, names: Sequence[str] | None, used: Sequence[bool] | None) -> list[AnyColumn]:
    """Split new rows into columns, without those that the fit left out."""
    columns = columns_of(points)
    own_names = names_of(points)
    if used is not None and len(columns) == len(used):
        places = np.flatnonzero(used).tolist()
        columns = [columns[at] for at in places]
        own_names = own_names and tuple(own_names[at] for at in places)
    check_order(own_names, names, depth=depth_of_user() + 1)
    return columns
