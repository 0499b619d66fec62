"""A table's columns, from a file or from Python, each as numbers or as levels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from em_core.data.any_table import AnyColumn, columns_of
from em_core.data.arrays import Array, Indices
from em_core.data.checks import column_name, names_of
from em_core.data.levels import HOLDS_TIMES, why_no_category
from em_core.io.kinds import propose_columns
from em_core.io.parser.columns import LOOKS_LIKE_LABELS, unique_names
from em_core.io.tables import Table
from em_core.messages import Message, Template, refusal

NOT_FINITE = Template("it holds an infinite number")
UNREADABLE_CELL = Template("its cell on line {line} is not a number like the others")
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
    """Read a file's columns in the given `rows`. `fitted` says which fitted ones are categories."""
    are_labels = [it.reason is not None and it.reason.template == LOOKS_LIKE_LABELS for it in table.columns]
    categories = [at for at, it in enumerate(table.columns) if fitted.get(it.name, are_labels[at])]
    for column, read in zip(table.columns, propose_columns(table, categories), strict=True):
        # To be constant or mostly missing keeps a column of numbers out of a fit, but not out of a description.
        is_measured = read.levels is None and column.kind in ("number", "constant")
        if read.reason and not is_measured and read.name not in fitted:
            yield LeftOut(read.name, read.reason)
        elif read.problem:
            yield LeftOut(read.name, Message(UNREADABLE_CELL, line=read.problem.parameters["line"]))
        elif read.levels is None:
            yield of_numbers(read.name, read.values[rows])
        else:
            yield read_column(read.name, AnyColumn(read.values[rows], read.levels), is_category=True)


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
