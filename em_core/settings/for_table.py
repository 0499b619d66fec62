"""Settle which family each column of a table has, and code the columns that are categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from em_core.data.any_table import AnyColumn, columns_of
from em_core.data.arrays import Array
from em_core.data.checks import WRONG_COLUMN_NAMES, column_name, names_of
from em_core.data.coded import Coded, Levels
from em_core.data.levels import FEWEST_IDS, HOLDS_TIMES, LEVEL_LIMIT, why_no_category
from em_core.data.row_values import place_of
from em_core.families.by_column import AUTO, CATEGORICAL, ByColumn, ColumnFamily, family_of_columns
from em_core.families.family import Family
from em_core.messages import Message, Template, refusal

NO_COLUMN_FOR_FAMILY = Template(
    "`family` names the column {column:quoted}, which is not among those of {points}: {names:names 20}."
)
NAMED_TWICE = Template("`family` names {column} twice. Give it one family.")
LEFT_OUT = Template("Left out {column}: {reason}.")
NOTHING_LEFT = Template("No column is left to fit. {notes:sentences}")
COUNTS_ROWS = Template("it counts the rows")
NO_CELLS = Template("{points}, {column}: every cell is missing. Leave the column out.")
TOO_MANY_LEVELS = Template(
    "{points}, {column} has {count:,} levels, and the limit is {limit:,}. Join the rare ones, or leave the column out."
)
ONLY_SPIKE = Template('{points}, {column}: every cell is {value:g}, which leaves "{family}" nothing. Leave it out.')
NO_SPIKE = Template(
    "In {column}, no cell is {value:g}, so the spike has almost no chance. If blanks or dashes stand for {value:g}, "
    "write it in their place."
)
MOSTLY_NUMBERS = Template(
    "In {column}, most cells are numbers, and each different cell is a level. Check {levels:names} for a typo."
)


def settle_columns(points: Any, names: Sequence[str] | None, asked: Family) -> tuple[Coded, Family]:
    """Give the table to fit, and the family that `asked` means for it."""
    assert isinstance(asked, ByColumn)
    columns = columns_of(points)
    names = names_of(points) if names is None else tuple(map(str, names))
    if names is not None and len(names) != len(columns):
        raise refusal(WRONG_COLUMN_NAMES, count=len(columns))
    named = _places(asked, names, len(columns))
    notes = list(points.notes) if isinstance(points, Coded) else []
    found: dict[int, tuple[ColumnFamily, Array, Levels | None]] = {}
    for at, column in enumerate(columns):
        name = column_name(at, names)
        outcome = _settle(column, name, named.get(at, asked.others), at in named, notes, isinstance(points, Coded))
        if isinstance(outcome, Message):
            notes.append(Message(LEFT_OUT, column=name, reason=outcome))
        else:
            found[at] = outcome
    if not found:
        raise refusal(NOTHING_LEFT, notes=notes[:5])
    families, cells, levels = zip(*found.values(), strict=True)
    used = None if len(found) == len(columns) else tuple(at in found for at in range(len(columns)))
    used = points.used if isinstance(points, Coded) else used
    table = Coded(np.column_stack(cells), levels, names and [names[at] for at in found], notes=notes, used=used)
    return table, family_of_columns(families, levels, asked.name)


def _places(asked: ByColumn, names: Sequence[str] | None, d: int) -> dict[int, ColumnFamily]:
    """Find the columns that have a family of their own, by name or by number from 0."""
    places = {}
    for key, family in asked.named_columns.items():
        at = place_of(str(key), names)
        if at is None and isinstance(key, int) and 0 <= key < d:
            at = key
        if at is None:
            raise refusal(NO_COLUMN_FOR_FAMILY, column=str(key), names=names or list(map(str, range(d))))
        if at in places:
            raise refusal(NAMED_TWICE, column=column_name(at, names))
        places[at] = family
    return places


def _settle(
    column: AnyColumn, name: Message, family: ColumnFamily, is_named: bool, notes: list[Message], is_coded: bool
) -> tuple[ColumnFamily, Array, Levels | None] | Message:
    """Give one column's family, numbers and levels, or the reason to leave it out.

    In a table that `is_coded`, the columns were picked already.
    """
    is_picked = is_named or is_coded
    if column.is_time and not is_named:
        return Message(HOLDS_TIMES)
    share = column.share_of_numbers()
    if family.name == CATEGORICAL or (family.name == AUTO and share < 0.5):
        category = column.category()
        if np.isnan(category.codes).all():
            raise refusal(NO_CELLS, column=name)
        if not is_picked and (reason := why_no_category(category)):
            return reason
        if len(category.levels) > LEVEL_LIMIT:
            raise refusal(TOO_MANY_LEVELS, column=name, count=len(category.levels), limit=LEVEL_LIMIT)
        if not is_coded:  # Whatever coded it has made these notes.
            notes += category.notes(name)
        if not is_picked and (strays := category.strays()):
            notes.append(Message(MOSTLY_NUMBERS, column=name, levels=strays))
        return ColumnFamily(CATEGORICAL), category.codes, category.levels
    numbers = column.numbers(name)
    if family.name == AUTO:
        is_counter = len(numbers) >= FEWEST_IDS and (np.diff(numbers) == 1).all()
        return Message(COUNTS_ROWS) if is_counter and not is_picked else (ColumnFamily("gaussian"), numbers, None)
    if family.spike is not None:
        on_spike = numbers == family.spike
        if on_spike.any() and (on_spike | np.isnan(numbers)).all():
            raise refusal(ONLY_SPIKE, column=name, value=family.spike, family=family.name)
        if is_named and not on_spike.any():
            notes.append(Message(NO_SPIKE, column=name, value=family.spike))
        elif not on_spike.any():
            family = ColumnFamily(family.name)
    return family, numbers, None
