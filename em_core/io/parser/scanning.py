"""Rule: a cell is a number, a date, a missing value or a word, by its spelling alone. One pass reads every row."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from em_core.data.arrays import Array, Indices, Mask
from em_core.io.parser.cells import MISSING, WORD, Spelling, interpret, shapes_of
from em_core.io.parser.missing import Code
from em_core.io.parser.records import Record

Example = tuple[int, str]  # A line and the cell on it.

MOST_SPELLINGS = 255
MOST_UNITS = 3
MOST_PLACES = 9


class Scan:
    """A column: each cell's value, and a number for its spelling. Of the text, only one example of each spelling."""

    def __init__(self, codes: list[Code]) -> None:
        self._codes = codes
        self._size = 0
        self._numbers: list[tuple[NDArray[Any], float]] = []  # For each block of rows, what `_compact` gave.
        self._spelled: list[NDArray[np.uint8]] = []
        self._counts = np.zeros(MOST_SPELLINGS, np.intp)
        self._ids: dict[Spelling, int] = {MISSING: 0, WORD: 1}
        self.examples: dict[Spelling, Example] = {}
        self.mark: str | None = None  # Once settled: in ambiguous cells, the other mark separates thousands.

    @classmethod
    def of(cls, values: Array) -> "Scan":
        """Make the column that has these plain numbers. NaN is a missing cell."""
        scan = cls([])
        spelled = np.where(np.isnan(values), 0, scan._ids.setdefault(interpret(shapes_of(["1"])[0])[0], 2))
        scan._size = len(values)
        scan._numbers = [(values, 1.0)]
        scan._spelled = [spelled.astype(np.uint8)]
        scan._counts = np.bincount(spelled, minlength=MOST_SPELLINGS)
        return scan

    def add(self, cells: Sequence[str], lines: Indices, places: Indices) -> None:
        """Add a row for each of `lines`. The rows at `places` have the `cells`, and the others are too short to."""
        for code in self._codes:
            if code.text in map(str.strip, cells):
                code.is_found = True
                cells = ["" if cell.strip() == code.text else cell for cell in cells]
        shapes = shapes_of(cells) if cells else []
        ids = {}
        parsers = {}
        for shape in dict.fromkeys(shapes):
            spelling, parse = interpret(shape)
            if spelling not in self._ids and len(self._ids) >= MOST_SPELLINGS:
                spelling, parse = interpret("word")
            if spelling not in self.examples:
                first = shapes.index(shape)
                self.examples[spelling] = int(lines[places[first]]), cells[first]
            ids[shape] = self._ids.setdefault(spelling, len(self._ids))
            parsers[shape] = parse
        is_plain = set(parsers.values()) == {float}
        parsed = map(float, cells) if is_plain else (parsers[it](cell) for it, cell in zip(shapes, cells, strict=True))
        values = np.full(len(lines), np.nan)
        spelled = np.zeros(len(lines), np.uint8)
        values[places] = np.fromiter(parsed, np.float64, len(cells))
        spelled[places] = np.fromiter(map(ids.__getitem__, shapes), np.uint8, len(cells))
        for code in self._codes:  # -999 stands for -999.0 too.
            found = values == code.value
            if found.any():
                code.is_found = True
                values[found] = np.nan
                spelled[found] = 0
        self._counts += np.bincount(spelled, minlength=MOST_SPELLINGS)
        self._size += len(lines)
        self._numbers.append(_compact(values))
        self._spelled.append(spelled if np.ptp(spelled) else np.broadcast_to(spelled[0], len(lines)))

    @property
    def values(self) -> Array:
        """Unpacked afresh each time, so that only the column in use takes its full room."""
        return self.read_as(self.mark)

    def keep(self, count: int) -> None:
        self._counts -= np.bincount(np.concatenate(self._spelled)[count : self._size], minlength=MOST_SPELLINGS)
        self._size = count

    def where(self, test: Callable[[Spelling], object]) -> Mask:
        return np.array([bool(test(spelling)) for spelling in self._ids])[np.concatenate(self._spelled)[: self._size]]

    def read_as(self, mark: str | None) -> Array:
        """The values if `mark` is the decimal mark, so that in ambiguous cells the other separates thousands."""
        values = np.concatenate([stored / scale for stored, scale in self._numbers])[: self._size]
        values[self.where(lambda spelling: spelling.kind != "number")] = np.nan
        grouped = self.where(lambda spelling: mark and spelling.ambiguous and spelling.mark != mark)
        values[grouped] = np.round(values[grouped] * 1000)
        return values

    def count_by(self, key: Callable[[Spelling], str | None]) -> Counter[str]:
        """How many cells have each value of `key`, other than None."""
        counts: Counter[str] = Counter()
        for spelling, at in self._ids.items():
            if self._counts[at] and (value := key(spelling)) is not None:
                counts[value] += int(self._counts[at])
        return counts

    def kinds(self) -> Counter[str]:
        return self.count_by(lambda spelling: spelling.kind)

    def units(self) -> Counter[str]:
        return self.count_by(lambda spelling: spelling.unit if spelling.kind == "number" else None)

    def first(self, test: Callable[[Spelling], object]) -> Example | None:
        return min(
            (it for key, it in self.examples.items() if self._counts[self._ids[key]] and test(key)), default=None
        )

    def is_numeric(self) -> bool:
        """Half of its filled cells or more are numbers. The others are then faults, not a reason to drop it."""
        kinds = self.kinds()
        units = self.units()
        if len(units) > MOST_UNITS and 2 * max(units.values()) < units.total():
            return False  # House numbers with their streets, for instance.
        return kinds["number"] >= max(1, kinds["word"] + kinds["date"])


def _compact(values: Array) -> tuple[NDArray[Any], float]:
    """The numbers times a power of ten, in the fewest bytes that hold them exactly, and that power. NaN becomes 0.

    So 5.1 takes the one byte 51, and a large table fits in a browser's heap.
    """
    values = np.where(np.isnan(values), 0.0, values)
    largest = float(np.abs(values).max())
    for scale in (10.0**places for places in range(MOST_PLACES + 1) if largest < 2e9 / 10**places):
        # Division rounds just as reading the decimal did, so the test is for equality.
        whole = np.rint(values * scale)
        if (whole / scale == values).all():
            return whole.astype(np.min_scalar_type(-1 - round(largest * scale))), scale
    return values, 1.0


def add_block(scans: list[Scan], block: list[Record]) -> Indices:
    """Add rows to every column, and return their lines. Short rows are not padded, which could take far longer."""
    numbers, rows = zip(*block, strict=True)
    lines = np.array(numbers, np.intp)
    places = np.arange(len(rows))
    columns = list(zip(*rows, strict=False))  # As many as the shortest row has.
    widths = np.fromiter(map(len, rows), np.intp)
    for at, scan in enumerate(scans):
        if at >= len(columns):
            places = places[widths[places] > at]
        scan.add(columns[at] if at < len(columns) else [rows[row][at] for row in places.tolist()], lines, places)
    return lines
