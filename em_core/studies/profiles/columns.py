"""A table's columns, from a file or from Python, each as numbers or as levels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.checks import is_frame, names_of
from em_core.data.frames import columns_of
from em_core.io.parser.columns import LOOKS_LIKE_LABELS, unique_names
from em_core.io.tables import Table
from em_core.messages import Message, Template, refusal

MOST_LEVELS = 100

TOO_MANY_LEVELS = Template("it has over {most} different values")
ALL_DIFFERENT = Template("no value of it is in two rows")
NOT_FINITE = Template("it holds an infinite number")
NOT_A_TABLE = Template(
    "table must be a data frame, a dict of columns of one length, or an array of (rows, columns). This is not."
)


class Numbers(NamedTuple):
    name: str
    values: Array
    """(n,), with NaN in the gaps."""


class Levels(NamedTuple):
    name: str
    codes: Indices
    """(n,): each row's place in `levels`, or -1 in a gap."""
    levels: Sequence[str]


class LeftOut(NamedTuple):
    name: str
    reason: Message


Column = Numbers | Levels | LeftOut


def of_numbers(name: str, values: Array, as_levels: bool = False) -> Column:
    """Take numbers as they are. Two values, such as 0 and 1, are levels, since their median says nothing."""
    if np.isinf(values).any():
        return LeftOut(name, Message(NOT_FINITE))
    present = values[~np.isnan(values)]
    if not len(present):
        return Numbers(name, values)
    is_binary = ((present == present.min()) | (present == present.max())).all() and not (present % 1).any()
    if not (as_levels or is_binary):
        return Numbers(name, values)
    distinct = np.unique(present)
    codes = np.where(np.isnan(values), -1, distinct.searchsorted(values))
    return of_levels(name, codes, [f"{value:z.15g}" for value in distinct.tolist()])


def of_levels(name: str, codes: Indices, levels: Sequence[str]) -> Column:
    """Take levels, unless they are so many that they must be names or free text."""
    if len(levels) > MOST_LEVELS:
        return LeftOut(name, Message(TOO_MANY_LEVELS, most=MOST_LEVELS))
    if len(levels) > 2 and len(levels) == np.count_nonzero(codes >= 0):
        return LeftOut(name, Message(ALL_DIFFERENT))
    return Levels(name, codes, levels)


def columns_of_file(table: Table, rows: Indices, fitted: Sequence[str]) -> Iterator[Column]:
    """Read the columns of a file in the given `rows`, one at a time."""
    for at, column in enumerate(table.columns):
        is_coded = column.reason is not None and column.reason.template == LOOKS_LIKE_LABELS
        if column.kind == "text":
            codes = table.labels(at)[rows]
            yield _text_of_file(table, at, codes, rows)
        elif column.problem:
            yield LeftOut(column.name, column.problem)
        elif column.reason and column.kind not in ("number", "constant") and not is_coded and column.name not in fitted:
            yield LeftOut(column.name, column.reason)
        else:
            yield of_numbers(column.name, column.scan.values[rows], as_levels=is_coded and column.name not in fitted)


def _text_of_file(table: Table, at: int, codes: Indices, rows: Indices) -> Column:
    name, used = table.columns[at].name, np.unique(codes[codes >= 0])
    if len(used) > MOST_LEVELS:
        return LeftOut(name, Message(TOO_MANY_LEVELS, most=MOST_LEVELS))
    spelled = table.label_names(at, codes, rows)
    return of_levels(name, np.where(codes < 0, -1, used.searchsorted(codes)), [spelled[it] for it in used.tolist()])


def named_series(table: Any, names: Sequence[str] | None) -> dict[str, Any]:
    """Split a caller's table into its columns, by name. An array takes the `names` if it has as many columns."""
    if is_frame(table):
        given, series = names_of(table) or ("x1",), columns_of(table)
    elif isinstance(table, Mapping):
        given, series = tuple(map(str, table)), list(table.values())
    else:
        cells = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
        if cells.ndim not in (1, 2) or not cells.size:
            raise refusal(NOT_A_TABLE)
        series = list(cells.reshape(len(cells), -1).T)
        given = tuple(names if names and len(names) == len(series) else (f"x{at + 1}" for at in range(len(series))))
    are_lists = all(hasattr(it, "__len__") and not isinstance(it, str) for it in series)
    if not are_lists or len({len(it) for it in series}) != 1:
        raise refusal(NOT_A_TABLE)
    return dict(zip(unique_names(given), series, strict=True))


def column_of_series(name: str, series: Any) -> Column:
    """Read one column of a caller's table. It is of numbers only if its type says so: "02134" stays text."""
    is_category = str(getattr(series, "dtype", "")).lower().startswith(("categor", "enum"))
    if not is_category and not isinstance(series, list | tuple):
        array = np.asarray(series)
        if array.dtype.kind in "iuf" and array.ndim == 1:
            return of_numbers(name, array.astype(np.float64))
    cells = series.to_list() if hasattr(series, "to_list") else list(series)
    cells = [None if _is_missing(cell) else cell for cell in cells]
    if not is_category and all(cell is None or _is_number(cell) for cell in cells):
        return of_numbers(name, np.array([np.nan if cell is None else float(cell) for cell in cells]))
    places: dict[str, int] = {}
    codes = np.array([-1 if cell is None else places.setdefault(str(cell), len(places)) for cell in cells], np.intp)
    return of_levels(name, codes, list(places))


def _is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or (_is_number(cell) and cell != cell)


def _is_number(cell: Any) -> bool:
    is_real = isinstance(cell, int | float | np.integer | np.floating) or type(cell).__name__ == "Decimal"
    return is_real and not isinstance(cell, bool | np.timedelta64)
