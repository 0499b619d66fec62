"""Splits text into records of cells, a piece at a time, so that no list of all the lines ever exists."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from em_core.data.checks import MAX_COLUMNS
from em_core.io.parser.text import Text
from em_core.messages import InputError, Template, refusal

Record = tuple[int, list[str]]  # The number of its first line, from 1, and its cells.

SPACES = " "  # Any run of spaces or tabs separates cells.
GAPS = "  "  # Two spaces or more do, so that a cell may hold one.
NONE = "\0"  # Never in a line, which is then one cell.

TOKENS = {
    SPACES: re.compile(r'"(?:[^"]|"")*"(?![^ \t])|[^ \t]+'),
    GAPS: re.compile(r'"(?:[^"]|"")*"(?![^ \t])|[^ \t]+(?: [^ \t]+)*'),
}
QUOTED_LINE = re.compile(r'"((?:[^"]|"")*)"[,;]*')
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001))))
SAMPLE_ROWS = 400
SAMPLE_CELLS = 50_000
RULE = re.compile(r"```\w*|(?=.*[-=_]{3})[-=_+|: \t]+")

CELL_TOO_LONG = Template("{name}, line {line}: a quoted cell is too long to read. Remove its column.")
OPEN_QUOTE = Template('{name}, line {line}: a quote (") opens here and is not closed. Close or remove it.')


@dataclass(frozen=True)
class Source:
    """A file's text, and how its lines divide into cells."""

    text: Text
    separator: str
    first_line: int  # Lines above it are not read.
    quotes: Literal["cells", "lines", "ignored"]  # What stands in quotes.
    spans: tuple[tuple[int, int], ...] = ()  # Where aligned columns lie, for placing the cells of a row with holes.

    @property
    def name(self) -> str:
        return self.text.name

    @property
    def aligned(self) -> bool:
        return self.separator in TOKENS

    def error(self, template: Template, line: int, **parameters: object) -> InputError:
        return refusal(template, name=self.name, line=line, **parameters)

    def lines(self) -> Iterator[tuple[int, str]]:
        number = 1
        for piece in self.text.pieces():
            # NULs pad fixed-width exports, and Ctrl-Z ends DOS files.
            lines = piece.replace("\0", " ").replace("\x01", " ").replace("\x1a", "").split("\n")[:-1]
            if self.quotes == "ignored":
                lines = [line.replace('"', "") for line in lines]
            elif self.quotes == "lines":
                lines = [it[1].replace('""', '"') if (it := QUOTED_LINE.fullmatch(line)) else line for line in lines]
            yield from enumerate(lines, number)
            number += len(lines)

    def records(self) -> Iterator[Record]:
        """Every record but the rules drawn across tables. A blank line has no cell, and ",,," has one empty cell."""
        separator = self.separator
        aligned = self.aligned
        filler = f'{BLANKS}"{separator}{",;" if separator == NONE else ""}'
        lines = islice(self.lines(), self.first_line - 1, None)
        for number, line in lines:
            content = line.strip(filler)
            if not content:
                is_empty_row = separator in line and not aligned
                yield number, [""] if is_empty_row else []
            elif (content[-1] in "-=_+|:" or content[0] == "`") and RULE.fullmatch(line.strip()):
                continue
            elif aligned:
                yield number, self._split_aligned(line)
            elif '"' in line:
                yield number, self._split_quoted(number, line, lines)
            else:
                yield number, line.split(separator)

    def sample(self) -> list[Record]:
        """The first records that are not empty: enough to see the layout in."""
        sample: list[Record] = []
        size = 0
        for line, cells in islice((it for it in self.records() if trimmed(it[1])), SAMPLE_ROWS):
            sample.append((line, cells[: MAX_COLUMNS + 1]))
            size += len(cells)
            if size > SAMPLE_CELLS and len(sample) > 10:
                break
        return sample

    def spans_of(self, line_number: int) -> tuple[tuple[int, int], ...]:
        line = next(line for number, line in self.lines() if number == line_number)
        return tuple(token.span() for token in TOKENS[self.separator].finditer(line))

    def _split_aligned(self, line: str) -> list[str]:
        cells: list[str] = TOKENS[self.separator].findall(line)
        if len(cells) < len(self.spans):
            cells = self._placed(line) or cells
        if '"' in line:
            return [cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell for cell in cells]
        return cells

    def _placed(self, line: str) -> list[str] | None:
        """The cells of a short row, each in the one column that it stands under; None if that is in doubt."""
        if "  " not in line:
            return None
        starts, ends = ({span[side]: column for column, span in enumerate(self.spans)} for side in (0, 1))
        cells = [""] * len(self.spans)
        for token in TOKENS[self.separator].finditer(line):
            under = {starts.get(token.start(), -1), ends.get(token.end(), -1)} - {-1}
            if len(under) != 1:
                return None
            column = under.pop()
            if cells[column]:
                return None
            cells[column] = token[0]
        return cells

    def _split_quoted(self, number: int, line: str, rest: Iterator[tuple[int, str]]) -> list[str]:
        continued = False

        def feed() -> Iterator[str]:
            nonlocal continued
            yield line
            continued = True
            for _, following in rest:
                yield f"\n{following}"

        delimiter = "\x01" if self.separator == NONE else self.separator
        try:
            return next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            # Text after a closing quote is harmless within a line. Across lines it means swallowed rows.
            if continued:
                raise self.error(OPEN_QUOTE, number) from None
            if len(line) > csv.field_size_limit():
                raise self.error(CELL_TOO_LONG, number) from None
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def trimmed(cells: list[str]) -> list[str]:
    """The cells without the blank ones that trailing separators leave."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
