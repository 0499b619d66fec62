"""What the rows of data look like, so that other lines can be told from them."""

import re
from collections import Counter

from em_core.io.parser.cells import is_number, spelling_of
from em_core.io.parser.records import RULE, trimmed

STARTS_AS_NUMBER = re.compile(r"[-+$€£]*\d")


class Pattern:
    """The usual width of the rows, and the typed columns: those that mostly hold dates, or numbers of one unit."""

    def __init__(self, lines: list[list[str]]) -> None:
        valued = [cells for cells in lines if any(map(is_number, cells))] or lines
        plain = [cells for cells in valued if not cells[0].startswith("#")] or valued
        self.cell_count = Counter(map(len, reversed(plain))).most_common(1)[0][0]  # With those of trailing separators.
        self.rows = [cells for cells in plain if len(cells) == self.cell_count]
        self.width = max(len(trimmed(cells)) for cells in self.rows)
        self.typed: dict[int, tuple[str, str]] = {}
        for column in range(self.width):
            types = Counter(_type_of(cells[column]) for cells in reversed(self.rows))
            del types["missing", ""]
            for usual, count in types.most_common(1):
                if usual[0] != "word" and 2 * count >= types.total():
                    self.typed[column] = usual
        self.numeric = frozenset(column for column, (kind, _) in self.typed.items() if kind == "number")

    def compare(self, cells: list[str]) -> tuple[int, list[str]]:
        """How many cells of the typed columns have their type, and the filled ones that do not."""
        found = [(cells[at], _type_of(cells[at]), usual) for at, usual in self.typed.items() if at < len(cells)]
        strays = [cell for cell, own, usual in found if own != usual and own[0] != "missing"]
        return sum(own == usual for _, own, usual in found), strays

    def is_data(self, cells: list[str]) -> bool:
        values, strays = self.compare(cells)
        whole = 2 * len(trimmed(cells)) > self.width or 2 * values > len(self.typed)
        return values > 0 and not strays and whole and not cells[0].startswith("# ")

    def could_be_data(self, cells: list[str]) -> bool:
        """True also of a row with a stray word among its values, or with all its values missing."""
        values, strays = self.compare(cells)
        if cells[0] == "#" or cells[0].startswith("# ") or cells[0].endswith(":"):
            return False
        if values:
            return len(cells) >= self.width or not strays
        is_title = not any(cells[1:]) and spelling_of(cells[0]).kind == "word"
        return not strays and len(cells) >= self.width and not is_title and not all(map(RULE.fullmatch, cells))

    def is_unmeasured(self, cells: list[str]) -> bool:
        """Whether a row has a word in a first column of words, and an empty cell in each of the others."""
        is_remark = cells[0].startswith("#") or cells[0].endswith(":")
        return 1 < self.width <= len(cells) and 0 not in self.typed and not any(cells[1:]) and not is_remark

    def has_known_name(self, cells: list[str]) -> bool:
        """Whether a row has only its first cell, a word with which rows that have values also begin."""
        is_alone = self.width > 1 and 0 not in self.typed and not any(cells[1:])
        return is_alone and any(row[0] == cells[0].strip() for row in self.rows)

    def is_mistyped_data(self, cells: list[str]) -> bool:
        """Whether a row has only cells such as "72 kg" or "2.O" where its values should be."""
        strays = self.compare(cells)[1]
        return len(cells) >= self.width and bool(strays) and all(map(STARTS_AS_NUMBER.match, strays))

    def could_be_names(self, cells: list[str]) -> bool:
        """Whether a row has words over most of the typed columns, and no value."""
        values, strays = self.compare(cells)
        has_blank_index = not cells[0] and 0 in self.typed
        return not values and bool(strays) and 2 * len(strays) > len(self.typed) - has_blank_index


def _type_of(cell: str) -> tuple[str, str]:
    spelling = spelling_of(cell)
    return spelling.kind, spelling.unit
