"""Turn what a caller gives into arrays of numbers, or refuse it and say where the fault is."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.data.conversion import converted
from em_core.messages import Message, Template, refusal

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
WIDE = 100
"""With more columns than this, only a model that has whole covariance matrices makes any."""
MAX_CELLS = 200_000_000
LARGEST_VALUE = 1e100

NOT_NUMBERS = Template("{name:setting} must be a rectangular array of real numbers: {cause}.")
IS_SPARSE = Template("it is sparse; call .toarray() first")
HOLDS_NOTHING = Template("it holds nothing instead")
HOLDS_CELL = Template("it holds {cell}")
NOT_A_NUMBER = Template(
    "{name:setting}, {place}: {cell} is not a real number. Fill in a number, drop the row, or leave the column out."
    "{way_out}"
)
OTHER_INDEX = Template(
    "{setting:setting} has the index of the table, but in another order. Its values are matched to the rows by "
    "position. To match them by the index, give series.loc[table.index]."
)
FIT_TEXT = Template(' To fit text as categories, set `family` to "auto".')
WRONG_COLUMN_NAMES = Template("columns must be a list with a name for each of the data's {count:plural column}.")
LAZY_FRAME = Template("points is a lazy frame, which has no rows yet. Call its collect method first.")
RAGGED_ROWS = Template("its rows differ in length")
WRONG_DIMENSIONS = Template("{name} has {count} dimensions. Give a table: a row a point, a column a variable.")
EMPTY_TABLE = Template("{name} is empty. Give at least one row and one column.")
TABLE_TOO_LARGE = Template("{name} has {count:,} {noun}, and the limit is {limit:,}. Use a part of the table.")
VALUE_TOO_LARGE = Template("{name}, {rows:rows}, {column}: {value:g} is beyond {limit:g}. Rescale the column.")
VALUE_NOT_FINITE = Template(
    "{name}, {rows:rows}, {column}: {value:g} is not a finite number. Drop the row, or fill in the value."
)
VALUE_MISSING = Template(
    "{name}, {rows:rows}, {column}: nan is not a finite number. Drop the row, or fill in the value. "
    'To fit a table with empty cells, set `missing` to "keep" or "drop".'
)
OTHER_ORDER = Template("points has its columns in another order than the fit. Use {names}.")
NAMED_COLUMN = Template('column "{name}"')
NUMBERED_COLUMN = Template("column {number}")
PLACE_OF_ROW = Template("{rows:rows}")
PLACE_OF_CELL = Template("{rows:rows}, {column}")
OTHER_NAMES = Template("points has the columns {names}. They are taken for {expected}, in that order.")


def as_numbers(value: Any, name: str, columns: Sequence[str] | None = None, gaps: bool = False) -> Array:
    """`value` as a float64 array, which may share its memory. `name` is what an error calls it.

    With `columns`, which may be empty, it has an entry for each row of the points, and an error names the row.
    """
    if value is None or hasattr(value, "toarray"):
        raise refusal(NOT_NUMBERS, name=name, cause=Message(HOLDS_NOTHING if value is None else IS_SPARSE))
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        cause = Message(RAGGED_ROWS) if "inhomogeneous" in str(error) else str(error)[:120]
        raise refusal(NOT_NUMBERS, name=name, cause=cause) from None
    if gaps and array.dtype == object:  # pandas marks a missing cell with an object of its own.
        array = np.where(np.vectorize(lambda cell: type(cell).__name__ == "NAType", [bool])(array), np.nan, array)
    numbers = converted(array)
    if numbers is not None:
        # Converting a masked array uncovers whatever lies under the mask.
        return np.where(value.mask, np.nan, numbers) if hasattr(value, "filled") else numbers
    cells = array.reshape(-1)
    low = 0
    high = array.size
    while high - low > 1:  # Halve the search for the first cell that is no number.
        middle = (low + high) // 2
        low, high = (low, middle) if converted(cells[low:middle]) is None else (middle, high)
    shown = (
        repr(str(cells[low])[:40]) if array.dtype.kind in "US" or isinstance(cells[low], str) else str(cells[low])[:40]
    )
    if columns is None or array.ndim not in (1, 2):
        raise refusal(NOT_NUMBERS, name=name, cause=Message(HOLDS_CELL, cell=shown))
    row, column = divmod(low, array.size // len(array))
    place = Message(PLACE_OF_CELL if array.ndim == 2 else PLACE_OF_ROW, rows=[row], column=column_name(column, columns))
    way_out = Message(FIT_TEXT) if name == "points" and isinstance(cells[low], str) else ""
    raise refusal(NOT_A_NUMBER, name=name, place=place, cell=shown, way_out=way_out)


def names_of(table: Any) -> tuple[str, ...] | None:
    """The names of a data frame's columns, or that of a series."""
    if is_frame(table) and hasattr(type(table), "collect"):
        raise refusal(LAZY_FRAME)
    if is_frame(table) and len(table.shape) == 1:
        return (table.name,) if isinstance(table.name, str) and table.name else None
    return tuple(str(name) for name in table.columns) if getattr(table, "columns", None) is not None else None


def is_frame(table: Any) -> bool:
    """Whether it is a data frame or a series, of pandas or polars."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(table).__mro__}
    return any(home in ("pandas", "polars") and name in ("DataFrame", "LazyFrame", "Series") for home, name in kinds)


def check_order(names: Sequence[str] | None, expected: Sequence[str] | None, depth: int = 4) -> None:
    """Columns are matched by position. Refuse names which show that to be wrong, whatever their case and spacing.

    `depth` is the number of calls from the user's code to this one, for a warning.
    """
    if not names or not expected or len(names) != len(expected):
        return
    got, wanted = (["".join(filter(str.isalnum, name.casefold())) or name for name in it] for it in (names, expected))
    different = [(a, b) for a, b in zip(got, wanted, strict=True) if a != b]
    if any(a in wanted or b in got for a, b in different):
        raise refusal(OTHER_ORDER, names=list(expected))
    if any(not (a.isdigit() or b.isdigit()) for a, b in different):  # A frame without names numbers its columns.
        warnings.warn(str(Message(OTHER_NAMES, names=list(names), expected=list(expected))), stacklevel=depth)


def check_same_rows(points: Any, setting: str, given: Any) -> None:
    """Warn of a pandas series with a value for each row, whose index shows that it is in another order."""
    if not (hasattr(points, "iloc") and hasattr(given, "iloc")) or given.index.equals(points.index):
        return
    if len(given) == len(points) and given.index.isin(points.index).all():
        from em_core.data.any_table import depth_of_user

        warnings.warn(str(Message(OTHER_INDEX, setting=setting)), stacklevel=depth_of_user())


def column_name(index: int, names: Sequence[str] | None = None) -> Message:
    """A column, for a sentence."""
    return (
        Message(NAMED_COLUMN, name=names[index])
        if names and index < len(names)
        else Message(NUMBERED_COLUMN, number=index + 1)
    )


def as_points(value: Any, names: Sequence[str] | None = None, gaps: bool = False) -> Array:
    """Check a table of numbers and return it as (rows, d). A flat list is one column. `gaps` allows NaN."""
    name = "points"
    own_names = names_of(value)
    names = names or own_names
    if hasattr(value, "__len__") and getattr(value, "ndim", None) != 0 and not hasattr(value, "toarray"):
        check_table_size(name, len(value), 1)
    if is_frame(value):
        from em_core.data.frames import cells_of, columns_of

        value = cells_of(columns_of(value), names)
    points = as_numbers(value, name, names or (), gaps)
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2:
        raise refusal(WRONG_DIMENSIONS, name=name, count=points.ndim)
    if not points.size:
        raise refusal(EMPTY_TABLE, name=name)
    check_table_size(name, *points.shape)
    if -LARGEST_VALUE <= points.min() <= points.max() <= LARGEST_VALUE:
        return points
    faulty = np.abs(points) > LARGEST_VALUE if gaps else ~(np.abs(points) <= LARGEST_VALUE)
    if faulty.any():
        row, column = divmod(int(faulty.argmax()), points.shape[1])
        found = points[row, column]
        if np.isnan(found):
            template = VALUE_MISSING
        elif np.isinf(found):
            template = VALUE_NOT_FINITE
        else:
            template = VALUE_TOO_LARGE
        raise refusal(
            template, name=name, rows=[row], column=column_name(column, names), value=found, limit=LARGEST_VALUE
        )
    return points


def check_table_size(name: str, rows: int, columns: int) -> None:
    limits = (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (rows * columns, MAX_CELLS, "numbers")
    for count, limit, noun in limits:
        if count > limit:
            raise refusal(TABLE_TOO_LARGE, name=name, count=count, noun=noun, limit=limit)
