"""The numbers of a pandas or polars data frame. Neither library is imported."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from em_core.data.conversion import converted
from em_core.messages import Template, refusal

CELLS_LOOKED_AT = 1_000
"""A column with no number among so many cells is not one of numbers with a few faults."""

TEXT_COLUMNS = Template(
    "points: the column{count:one |s} {columns:names} {count:one does|do} not hold numbers, but values such as "
    '{example:quoted}. Leave {count:one it|them} out, or set `family` to "auto" to fit text as categories.'
)


def columns_of(frame: Any) -> list[Any]:
    """Each column as a series. A series is its own only column."""
    if len(frame.shape) == 1:
        return [frame]
    return [column for _, column in frame.items()] if hasattr(frame, "iloc") else list(frame.get_columns())


def cells_of(columns: Sequence[Any], names: Sequence[str] | None) -> Any:
    """(rows, d), with NaN for a missing cell. It holds objects only if some cell is no number.

    Each column is converted by itself. Converted together, polars would turn dates into numbers, and pandas would make
    an object of every cell.
    """
    arrays = [_cells(column) for column in columns]
    others = [at for at, array in enumerate(arrays) if array.dtype == object and not _has_number(array)]
    if others:
        example = next((cell for cell in arrays[others[0]] if not isinstance(cell, float)), None)
        shown = [names[at] if names and at < len(names) else str(at + 1) for at in others]
        raise refusal(TEXT_COLUMNS, columns=shown, count=len(shown), example=str(example))
    return np.array(arrays).T


def _cells(column: Any) -> Any:
    is_polars = hasattr(column, "is_null")
    array = np.asarray(column.cast(float) if is_polars and column.dtype.is_numeric() else column)
    if array.dtype.kind in "biuf" and array.ndim == 1:
        return array.astype(np.float64, copy=False)
    cells = np.fromiter(column, object, len(column))
    cells[np.asarray(column.is_null() if is_polars else column.isna())] = np.nan
    numbers = converted(cells)
    return cells if numbers is None else numbers


def _has_number(cells: Any) -> bool:
    values = (converted(cells[at : at + 1]) for at in range(min(len(cells), CELLS_LOOKED_AT)))
    return any(value is not None and not np.isnan(value).all() for value in values)
