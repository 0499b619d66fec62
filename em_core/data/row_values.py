"""A setting that has a value for each row, such as the trials of binomial counts.

It is given as the name of a column, or as a list. Either way it becomes the last column of the table. So it goes with
its row into every sample, and a saved model finds it in new rows as it finds any other column.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.messages import Template, refusal

NO_SUCH_COLUMN = Template(
    "{setting:setting} is {column:quoted}, and {points} has no column of that name. Its columns are {names:names 20}."
)
NO_NAMES = Template(
    "{setting:setting} is {column:quoted}, but the columns have no names. Name them, or give a number for each row."
)
WRONG_COUNT = Template("{setting:setting} has {count:plural number} for {n:plural row}. Give one a row.")
GIVEN_TWICE = Template(
    "{setting:setting} has other numbers than the column {column:quoted}. Leave that column out, or give only its name."
)


class GivenColumn(NamedTuple):
    """A `setting` whose values are in the column of this `name`."""

    setting: str
    name: str


def place_of(name: str, names: Sequence[str] | None) -> int | None:
    """Find a column by its name, in any letter case where that is unambiguous."""
    if names is None:
        return None
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def with_given_last(
    table: Array, names: Sequence[str] | None, given: GivenColumn, values: "Array | None"
) -> tuple[Array, list[str] | None]:
    """Move the given column of `table` (n, d) to the end, or add its `values` there. Returns the new names too."""
    at, facts = place_of(given.name, names), {"setting": given.setting, "column": given.name}
    if values is not None and len(values) != len(table):
        raise refusal(WRONG_COUNT, **facts, count=len(values), n=len(table))
    if names is None or at is None:
        if values is None:
            raise refusal(NO_SUCH_COLUMN if names else NO_NAMES, **facts, names=names)
        return np.column_stack([table, values]), None if names is None else [*names, given.name]
    if values is not None and not np.array_equal(values, table[:, at], equal_nan=True):
        raise refusal(GIVEN_TWICE, **facts)
    order = [*range(at), *range(at + 1, len(names)), at]
    return table[:, order], [names[place] for place in order]
