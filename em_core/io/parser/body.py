"""Rule: every line below the header is a row, except comments, the header again, and text below the last value."""

import re
from array import array
from collections.abc import Iterator

from em_core.io.parser.cells import is_number, spelling_of
from em_core.io.parser.header import Layout
from em_core.io.parser.records import Record, trimmed
from em_core.messages import Message, Template

# A block has at least so many cells, and so many rows.
BLOCK_CELLS = 50_000
BLOCK_ROWS = 100
MOST_FOOTERS = 20
CAPTION = re.compile(r"(?:sources?|notes?|quellen?|hinweis|fuente|nota) ?:|.*:$", re.IGNORECASE)
SENTENCE = re.compile(r"\w:(?: |$)|\S \S+ \S|^\(?\d+ (?:rows?|records?)\b|^[*©]", re.IGNORECASE)

EXTRA_CELLS = Template(
    "{name}, line {line}: this row has {cells:plural cell}, but the table has {width:plural column}. "
    "Put quotes round any cell that holds the separator, or remove the extra cells."
)
EXTRA_ALIGNED_CELLS = Template(
    "{name}, line {line}: this row has {cells:plural cell}, but the table has {width:plural column}. "
    "Put quotes round any cell that holds a space."
)
MISSING_ALIGNED_CELLS = Template(
    "{name}, line {line}: this row has {cells:plural cell}, but the table has {width:plural column}. "
    "Write NA where a value is missing."
)
SKIPPED_COMMENTS = Template("Skipped comments on {lines:lines}.")
SKIPPED_REPEATS = Template("Skipped the header where it comes again, on {lines:lines}.")
SKIPPED_FOOTERS = Template("Skipped text below the data, on {lines:lines}.")
SHORT_ROWS = Template("Found too few cells on {lines:lines}, and took the last ones for missing.")


class Body:
    """One pass over the data. Every pass over the same layout gives the same rows."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._source = layout.source
        self._width = len(layout.names)
        self._numeric = layout.pattern.numeric
        self._comments, self._repeats, self._footers, self._short = (array("i") for _ in range(4))
        self.empty_lines = array("i")  # Rows such as ",,,". With one column, a blank line is such a row.

    @property
    def notes(self) -> list[Message]:
        lines = {
            SKIPPED_COMMENTS: self._comments,
            SKIPPED_REPEATS: self._repeats,
            SKIPPED_FOOTERS: self._footers,
            SHORT_ROWS: self._short,
        }
        return [Message(template, lines=found) for template, found in lines.items() if found]

    def blocks(self) -> Iterator[list[Record]]:
        """The rows, some thousands of cells at a time. A row may be shorter than the table, but never longer."""
        block: list[Record] = []
        size = 0
        for record in self._records():
            block.append(record)
            size += len(record[1])
            if size > BLOCK_CELLS and len(block) >= BLOCK_ROWS + MOST_FOOTERS:
                # The last rows wait for the next block, because they may prove to be footers.
                yield self._checked(block[:-MOST_FOOTERS])
                block = block[-MOST_FOOTERS:]
                size = 0
        yield self._checked(self._without_footers(block))

    def _records(self) -> Iterator[Record]:
        headings = self._layout.headings
        first_line = self._layout.first_line
        first_cells = {cells[0] for cells in headings}
        for record in self._source.records():
            line, cells = record
            if not any(cells):
                if cells or self._width == 1:
                    self.empty_lines.append(line)
                continue
            if line < first_line:
                continue
            first = cells[0].strip()
            if first in first_cells and trimmed([it.strip() for it in cells]) in headings:
                self._repeats.append(line)
            elif first[:1] == "#" and self._is_comment(first, cells):
                self._comments.append(line)
            else:
                yield record

    def _is_comment(self, first: str, cells: list[str]) -> bool:
        """A row that begins with #N/A, #12 or #ff0000 is not."""
        if spelling_of(first).kind == "missing":
            return False
        return first == "#" or first.startswith("# ") or len(cells) < self._width or 0 in self._numeric

    def _without_footers(self, block: list[Record]) -> list[Record]:
        start = len(block)
        while start > max(1, len(block) - MOST_FOOTERS + 1) and self._has_no_value(block[start - 1][1]):
            start -= 1
        for at in range(start, len(block)):
            if self._is_footer(block[at][1], set_apart=block[at][0] > block[at - 1][0] + 1):
                self._footers.extend(line for line, _ in block[at:])
                return block[:at]
        return block

    def _has_no_value(self, cells: list[str]) -> bool:
        is_prose = self._source.aligned and len(cells) != self._width and 2 * sum(map(is_number, cells)) <= len(cells)
        spellings = (spelling_of(cells[at]) for at in self._numeric if at < len(cells))
        has_value = any(it.kind == "number" and it.unit not in ("rows", "records") for it in spellings)
        return bool(self._numeric and (is_prose or not has_value or CAPTION.match(cells[0].strip())))

    def _is_footer(self, cells: list[str], set_apart: bool) -> bool:
        """A footer shows itself by a gap, its width or its wording. Other stray words are errors to report."""
        words = [cell.strip() for cell in cells if spelling_of(cell).kind != "missing"]
        if not any(map(str.isalpha, "".join(words))):
            return False
        if CAPTION.match(words[0]):
            return True
        if not self._source.aligned and self._layout.pattern.has_known_name(cells):
            return False
        if self._source.aligned and len(cells) > 2 and not any(map(is_number, cells[:2])):
            return set_apart or len(cells) != self._width
        if 1 < self._width == len(cells) and all(cells[at].strip() for at in self._numeric):
            return 0 in self._numeric and bool(SENTENCE.search(words[0]))
        alone = len(trimmed(cells)) == 1 < self._width and (len(cells) == 1 or 0 in self._numeric)
        return bool(set_apart or alone or SENTENCE.search(words[0]))

    def _checked(self, block: list[Record]) -> list[Record]:
        source = self._source
        width = self._width
        for line, cells in block:
            if len(cells) == width:
                continue
            if len(cells) < width and not source.aligned:
                self._short.append(line)
            elif len(cells) > width and not "".join(cells[width:]).strip() and not self._is_shifted(cells):
                del cells[width:]
            else:
                template = EXTRA_ALIGNED_CELLS if len(cells) > width else MISSING_ALIGNED_CELLS
                raise source.error(template if source.aligned else EXTRA_CELLS, line, cells=len(cells), width=width)
        return block

    def _is_shifted(self, cells: list[str]) -> bool:
        """An unquoted 1,234 pushes a number into a last column of remarks, whose blank then looks like padding."""
        last = self._width - 1
        is_longer = len(cells) > self._layout.pattern.cell_count
        return is_longer and self._source.separator == "," and last not in self._numeric and is_number(cells[last])
