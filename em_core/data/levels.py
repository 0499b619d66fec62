"""From cells of any kind to codes and levels, and back. This is the one rule for what counts as the same level."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.coded import Levels
from em_core.data.dates import WHEN
from em_core.messages import Message, Template

MOST_LEVELS = 100
"""A column with more is left out, unless it is named as categorical."""
LEVEL_LIMIT = 1_000
FEWEST_IDS = 20
"""Among fewer cells, it means little that nearly all differ."""
COMMON_ROWS = 10
MOST_NOTED = 3
NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")

LEVELS_MERGED = Template(
    "In {column}, spellings that differ only in letter case or spaces are one level: {levels:names}."
)
NUMBERS_MERGED = Template(
    "In {column}, cells that spell one number in several ways, as 1.1 and 1.10 do, are one level: {levels:names}. "
    "If they are different codes, put a letter before each."
)
LEVELS_ALIKE = Template("In {column}, some levels differ only in punctuation. Check {levels:names} for a typo.")
LEVEL_WITH_EXTRAS = Template(
    "In {column}, only one row has {level:quoted}, and many have {usual:quoted}. They are fitted as two levels. "
    "If they mean the same, correct that row."
)
HOLDS_TIMES = Template("it holds dates or times")
ALL_DIFFERENT = Template("nearly every row has its own value, as identifiers do")
MANY_LEVELS = Template("it has {count:,} levels, and a category may have {limit}")


class Cells(NamedTuple):
    """A column as its distinct `values`, and each row's place among them."""

    values: Sequence[Any]
    places: Indices

    @property
    def counts(self) -> Indices:
        return np.bincount(self.places, minlength=len(self.values))


class Category(NamedTuple):
    codes: Array
    levels: Levels
    merged: Levels
    """The levels that had several spellings."""

    def notes(self, column: Message) -> Iterator[Message]:
        if words := [level for level in self.merged if isinstance(key_of(level), str)]:
            yield Message(LEVELS_MERGED, column=column, levels=words)
        if numbers := [level for level in self.merged if level not in words]:
            yield Message(NUMBERS_MERGED, column=column, levels=numbers)
        alike: dict[str | float, list[str]] = defaultdict(list)
        for level in self.levels:
            alike[key_of(level.strip(".,;:'\""))].append(level)
        if doubtful := [
            level for levels in alike.values() if len(levels) > 1 for level in levels if isinstance(key_of(level), str)
        ]:
            yield Message(LEVELS_ALIKE, column=column, levels=doubtful)
        for level, usual in islice(self._with_extras(set(doubtful)), MOST_NOTED):
            yield Message(LEVEL_WITH_EXTRAS, column=column, level=level, usual=usual)

    def _with_extras(self, noted: set[str]) -> Iterator[tuple[str, str]]:
        """Pair each level of one row with a common word that it holds, as markup or a remark around a cell leaves."""
        if len(self.levels) > MOST_LEVELS:
            return
        counts = dict(zip(self.levels, self._counts().tolist(), strict=True))
        words = [level for level, count in counts.items() if count >= COMMON_ROWS and len(level) > 2]
        for level in (level for level, count in counts.items() if count == 1 and level not in noted):
            held = [word for word in words if word in level and isinstance(key_of(word), str)]
            if held:
                yield level, max(held, key=len)

    def _counts(self) -> Indices:
        return np.bincount(self.codes[~np.isnan(self.codes)].astype(np.intp), minlength=len(self.levels))

    def strays(self) -> list[str]:
        """Find the levels that are text and occur only once or twice, in a column that otherwise holds numbers."""
        counts = self._counts()
        is_text = np.array([isinstance(key_of(level), str) for level in self.levels])
        if counts[is_text].sum() > 0.1 * counts.sum():
            return []
        return [self.levels[at] for at in np.flatnonzero(is_text & (counts > 0) & (counts <= 2))]


def distinct_cells(column: Any) -> Cells:
    """Find the distinct cells of a flat array."""
    if column.dtype.kind in "iuf":
        ordered = np.sort(column)  # `np.unique` would import all of `numpy.ma`.
        values = ordered[np.append(True, (ordered[1:] != ordered[:-1]) & (ordered[:-1] == ordered[:-1]))]
        return Cells(values.tolist(), values.searchsorted(column))
    seen: dict[str, int] = {}
    texts = (cell if type(cell) is str else text_of(cell) for cell in column.tolist())
    places = np.fromiter((seen.setdefault(text, len(seen)) for text in texts), np.intp, len(column))
    return Cells(list(seen), places)


def text_of(cell: Any) -> str:
    """Write a cell as text, which is empty if the cell is missing."""
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, Real) and not isinstance(cell, int):
        return "" if cell != cell else str(cell + 0).removesuffix(".0")
    return str(cell)


def key_of(text: str) -> str | float:
    """Give what all spellings of a level share. 1 and 1.0 are one level."""
    text = text.strip()
    if NUMBER.fullmatch(text) and abs(float(text)) < 2**53:
        return float(text)
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def category_of(cells: Cells) -> Category:
    """Code a column. Each level is spelled as most rows have it, and levels are sorted: by value if all are numbers."""
    texts = [text_of(value) for value in cells.values]
    counts = cells.counts.tolist()
    spellings: dict[str | float, list[int]] = defaultdict(list)
    for place, text in enumerate(texts):
        if counts[place] and text.strip():
            spellings[key_of(text)].append(place)
    names = {}
    for key, places in spellings.items():
        commonest = min(places, key=lambda place: (-counts[place], texts[place]))
        names[key] = " ".join(unicodedata.normalize("NFC", texts[commonest]).split())
    are_numbers = all(isinstance(key, float) for key in names)
    keys = sorted(names, key=float if are_numbers else names.__getitem__)
    codes = np.full(len(texts), np.nan)
    for code, key in enumerate(keys):
        codes[spellings[key]] = code
    merged = (names[key] for key in keys if len({texts[at] for at in spellings[key]}) > 1)
    return Category(codes[cells.places], tuple(names[key] for key in keys), tuple(merged))


def why_no_category(category: Category) -> Message | None:
    """Say why a column should not be fitted as a category unasked."""
    count = len(category.levels)
    cells = int((~np.isnan(category.codes)).sum())
    if count and all(WHEN.fullmatch(level) for level in category.levels):  # A frame often has its dates as text.
        return Message(HOLDS_TIMES)
    if cells >= FEWEST_IDS and count > 0.9 * cells:
        return Message(ALL_DIFFERENT)
    return Message(MANY_LEVELS, count=count, limit=MOST_LEVELS) if count > MOST_LEVELS else None


def recoded(category: Category, levels: Sequence[str]) -> tuple[Array, list[int], list[str]]:
    """Give a column the codes of a fit's `levels`. Any other level is missing: its rows and its name are returned."""
    known = {key_of(level): code for code, level in enumerate(levels)}
    table = np.array([*(known.get(key_of(level), np.nan) for level in category.levels), np.nan])
    codes: Array = table[np.nan_to_num(category.codes, nan=-1).astype(np.intp)]
    rows = np.flatnonzero(np.isnan(codes) & ~np.isnan(category.codes)).tolist()
    return codes, rows, [level for level in category.levels if key_of(level) not in known]


def decoded(points: Array, levels: Sequence[Sequence[str] | None]) -> Any:
    """Put each level in the place of its code. The table holds objects unless all levels are numbers."""
    columns = {}
    for column, names in enumerate(levels):
        if names is not None:
            keys = [key_of(name) for name in names]
            are_numbers = all(isinstance(key, float) for key in keys)
            values = np.array([*keys, np.nan]) if are_numbers else np.array([*names, None], dtype=object)
            columns[column] = values[np.nan_to_num(points[:, column], nan=-1).astype(np.intp)]
    table = points.astype(object if any(it.dtype == object for it in columns.values()) else np.float64)
    for column, values in columns.items():
        table[:, column] = values
    return table
