"""A table's columns, from a file or from Python, each as numbers or as levels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from em_core.data.any_table import AnyColumn, columns_of
from em_core.data.arrays import Array, Indices
from em_core.data.checks import column_name, names_of
from em_core.data.levels import why_no_category
from em_core.io.parser.columns import LOOKS_LIKE_LABELS, unique_names
from em_core.io.tables import Table
from em_core.messages import Message, Template, refusal
from em_core.settings.for_table import HOLDS_TIMES

NOT_FINITE = Template("it holds an infinite number")
UNEVEN_COLUMNS = Template("table: each value of the dict must be a flat column, and all of one length.")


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


def of_numbers(name: str, values: Array) -> Column:
    """Take numbers as they are. Two values, such as 0 and 1, are levels, since their median says nothing."""
    if np.isinf(values).any():
        return LeftOut(name, Message(NOT_FINITE))
    present = values[~np.isnan(values)]
    if not len(present):
        return Numbers(name, values)
    is_binary = ((present == present.min()) | (present == present.max())).all() and not (present % 1).any()
    return read_column(name, AnyColumn(values), is_category=True) if is_binary else Numbers(name, values)


def columns_of_file(table: Table, rows: Indices, fitted: Mapping[str, bool]) -> Iterator[Column]:
    """Read a file's columns in the given `rows`, one at a time. `fitted` says which fitted ones are categories."""
    for at, column in enumerate(table.columns):
        name = column.name
        is_labels = column.reason is not None and column.reason.template == LOOKS_LIKE_LABELS
        is_category = fitted.get(name, is_labels)
        if column.kind == "text" or is_category:
            yield read_column(name, _text_of(table, at, rows), is_category)
        elif column.problem:
            yield LeftOut(name, column.problem)
        elif column.reason and column.kind not in ("number", "constant") and name not in fitted:
            yield LeftOut(name, column.reason)
        else:
            yield of_numbers(name, column.scan.values[rows])


def _text_of(table: Table, at: int, rows: Indices) -> AnyColumn:
    codes = table.labels(at)[rows]
    spelled = table.label_names(at, codes, rows)
    texts = np.array([*(spelled.get(code) for code in range(codes.max() + 1)), None], dtype=object)
    return AnyColumn(texts[codes], is_declared_category=True)


def named_columns(table: Any, names: Sequence[str] | None) -> dict[str, AnyColumn]:
    """Split a caller's table into its columns, by name. An array takes the `names` if it has as many columns."""
    if isinstance(table, Mapping):
        given: Sequence[str] | None = tuple(map(str, table))
        columns = [column for cells in table.values() for column in columns_of(cells)]
        if len(columns) != len(table) or len({len(column.cells) for column in columns}) != 1:
            raise refusal(UNEVEN_COLUMNS)
    else:
        columns = columns_of(table)
        given = names_of(table) or (names if names and len(names) == len(columns) else None)
    return dict(zip(unique_names(given or [f"x{at + 1}" for at in range(len(columns))]), columns, strict=True))


def read_column(name: str, column: AnyColumn, is_category: bool = False) -> Column:
    """Read one column of a caller's table, by the rules by which a fit reads it."""
    if column.is_time:
        return LeftOut(name, Message(HOLDS_TIMES))
    if not is_category and column.share_of_numbers() == 1:
        return of_numbers(name, column.numbers(column_name(0, [name])))
    category = column.category()
    if not is_category and (reason := why_no_category(category)):
        return LeftOut(name, reason)
    return Levels(name, np.nan_to_num(category.codes, nan=-1).astype(np.intp), category.levels)
