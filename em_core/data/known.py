"""Labels that are known for some of the rows: reading them, and taking their column out of a table."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from em_core.data.checks import MAX_ROWS, check_same_rows, is_frame, names_of
from em_core.data.dataset import KnownLabels
from em_core.data.frames import columns_of
from em_core.data.row_values import place_of
from em_core.messages import Message, Template, refusal

MISSING_WORDS = ("na", "n/a", "nan", "<na>", "null", "?", "-")

KNOWN_NOT_FLAT = Template(
    "`known` must be a flat list with a word or a number for each row, and None where the label is not known. "
    "It may also be the name of a column."
)
BAD_KNOWN_ROWS = Template(
    '`known` as a mapping must have "rows": for each component, a list of its rows, counting from 0, with no row '
    'twice. It may have "names", a list of texts.'
)
NO_KNOWN_COLUMN = Template(
    "`known` is {column:quoted}, and {points} has no column of that name. "
    "{named:if Check the spelling|Name the columns}, or give a label for each row."
)
ONLY_KNOWN_COLUMN = Template("{points} has no column but that of the known labels. Add the columns to fit.")
SPELLINGS_MERGED = Template(
    "The known labels {spellings:names} differ only in letter case or spaces, and are one label, {name:quoted}."
)
WORDS_FOR_UNKNOWN = Template("Among the known labels, {words:names} {count:one was|were} read as not known.")
MINUS_ONE_IS_A_LABEL = Template(
    "Among the known labels, -1 is a label like any other. If it means not known, leave those cells empty."
)


def read_known(values: Any, column: str | None = None) -> KnownLabels:
    """Number the labels in their sorted order: by value if all are numbers, and otherwise by the alphabet."""
    if isinstance(values, Mapping):
        return _by_rows(values)
    cells = _cells(values)
    try:
        counts = Counter(cells)
    except TypeError:
        raise refusal(KNOWN_NOT_FLAT) from None
    keys = {cell: _key(cell) for cell in counts}
    spellings: dict[float | str, list[str]] = {}
    for cell, _ in counts.most_common():
        if (key := keys[cell]) is not None:
            spellings.setdefault(key, []).append(_spelled(cell))
    order = sorted(spellings, key=lambda key: (isinstance(key, str), key))
    names = tuple(" ".join(spellings[key][0].split()) for key in order)
    places: dict[Any, int] = {key: place for place, key in enumerate(order)}
    codes = {cell: places.get(key, -1) for cell, key in keys.items()}

    notes = [
        Message(SPELLINGS_MERGED, spellings=spellings[key], name=name)
        for key, name in zip(order, names, strict=True)
        if isinstance(key, str) and len(spellings[key]) > 1
    ][:5]
    if words := [cell for cell, key in keys.items() if key is None and isinstance(cell, str) and cell.strip()]:
        notes.append(Message(WORDS_FOR_UNKNOWN, words=words, count=len(words)))
    if -1 in places and None not in keys.values():  # That is how scikit-learn marks a row without a label.
        notes.append(Message(MINUS_ONE_IS_A_LABEL))
    components = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
    return KnownLabels(components, names, column or _name_of(values), tuple(notes))


def split_known(
    points: Any, known: Any, columns: Sequence[str] | None
) -> tuple[Any, KnownLabels, Sequence[str] | None]:
    """Take the labels' column out of a table. Returns the other columns, the labels and those columns' names.

    Labels that were given as a series may be in the table too, and are then not fitted as numbers.
    """
    check_same_rows(points, "known", known)
    known = known if isinstance(known, str | KnownLabels) else read_known(known)
    names = names_of(points) if columns is None else list(map(str, columns))
    name = known if isinstance(known, str) else known.column
    place = None if name is None else place_of(name, names)
    if place is None or names is None:
        if isinstance(known, str):
            raise refusal(NO_KNOWN_COLUMN, column=known, named=names is not None)
        return points, known, columns
    if len(names) == 1:
        raise refusal(ONLY_KNOWN_COLUMN)
    cells, others = split_column(points, place)
    found = read_known(cells, names[place])
    if not isinstance(known, str) and not np.array_equal(found.components, known.components):
        return points, known, columns
    return others, found, [*names[:place], *names[place + 1 :]]


def split_column(points: Any, place: int) -> tuple[Any, Any]:
    """Give one column of a table, and the table without it."""
    if not is_frame(points):
        table = points if isinstance(points, np.ndarray) else np.array(points, dtype=object)
        if table.ndim != 2 or place >= table.shape[1]:
            raise refusal(KNOWN_NOT_FLAT)
        return table[:, place], np.delete(table, place, axis=1)
    others = [at for at in range(points.shape[1]) if at != place]
    return columns_of(points)[place], points.iloc[:, others] if hasattr(points, "iloc") else points[:, others]


def _by_rows(given: Mapping[str, Any]) -> KnownLabels:
    """Read the form that scenes have, in which any component may be without labels."""
    lists, names = given.get("rows"), given.get("names") or []
    if given.keys() - {"rows", "names"} or not isinstance(lists, list) or not isinstance(names, list):
        raise refusal(BAD_KNOWN_ROWS)
    if not all(isinstance(it, list) for it in lists) or not all(isinstance(name, str) for name in names):
        raise refusal(BAD_KNOWN_ROWS)
    rows = [row for own in lists for row in own]
    if not all(type(row) is int and 0 <= row < MAX_ROWS for row in rows) or len(set(rows)) < len(rows):
        raise refusal(BAD_KNOWN_ROWS)
    components = np.full(max(rows, default=-1) + 1, -1, dtype=np.intp)
    for component, own in enumerate(lists):
        components[own] = component
    return KnownLabels(components, tuple(names), by_rows=True)


def _cells(values: Any) -> list[Any]:
    if isinstance(values, set | bytes) or getattr(values, "ndim", 1) != 1:
        raise refusal(KNOWN_NOT_FLAT)
    try:
        cells = values.tolist() if hasattr(values, "tolist") else list(values)
    except TypeError:
        raise refusal(KNOWN_NOT_FLAT) from None
    # Every NaN differs from every other, and pandas marks a missing cell with objects of its own.
    return [None if type(it).__name__ in ("NAType", "NaTType") or _is_nan(it) else it for it in cells]


def _is_nan(cell: Any) -> bool:
    return isinstance(cell, float | np.floating) and math.isnan(cell)


def _key(cell: Any) -> float | str | None:
    """Find what all spellings of a label have in common. None stands for a label that is not known."""
    if cell is None:
        return None
    text = "".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())
    if not text or text in MISSING_WORDS:
        return None
    if text.removeprefix("-").isdecimal() and len(text) < 100:
        return int(text)
    try:
        number = float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) and "_" not in text else text


def _spelled(cell: Any) -> str:
    """Write a label. A column of whole numbers with gaps holds floats, and 2.0 should still read as 2."""
    return str(cell).removesuffix(".0") if isinstance(cell, Real) else str(cell)


def _name_of(values: Any) -> str | None:
    return next(iter(names_of(values) or ()), None)
