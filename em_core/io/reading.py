"""Reads a table from a file's bytes, for the command and the page. docs/reference/files.md says what is accepted."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from em_core.data.arrays import Indices
from em_core.data.work import Progress, Work, drain
from em_core.io.parser.body import Body
from em_core.io.parser.cells import WORD
from em_core.io.parser.columns import Column, judge, unique_names, with_something_used, without_results
from em_core.io.parser.header import Layout, find_layout
from em_core.io.parser.missing import declared_codes
from em_core.io.parser.numbers import MARKS, settle, shared_mark
from em_core.io.parser.records import NONE, Record
from em_core.io.parser.scanning import Scan, add_block
from em_core.io.parser.separators import find_source
from em_core.io.parser.text import MAX_CELLS, MAX_LINES, decode
from em_core.io.parser.totals import MOST_TOTALS, count_totals, labelled_as_totals
from em_core.io.tables import BAD_CELL, Table
from em_core.messages import Message, Template, refusal

BAD_DECIMAL = Template('<decimal> must be "point" or "comma".')
BAD_HEADER_LINE = Template(
    '<header_line> must be the number of a line, from 1, and cannot go with <header> set to "no".'
)
TOO_MANY_CELLS = Template("{name} has more than the limit of {most:,} cells. Use a sample of its rows.")
ASSUMED_ENCODING = Template(
    "Assumed the encoding {encoding}, since the file is not UTF-8. If its letters look wrong, set <encoding>."
)
NO_ROWS = Template("{name} has no rows of data.")
ONLY_ONE_ROW = Template("{name} has one row, of {cells:,} cells. Put each point on a line of its own.")
SKIPPED_TOTALS = Template("Skipped totals or other statistics of the rows above, on {lines:lines}.")
KEPT_TOTALS = Template("Kept the rows labelled as totals on {lines:lines}. Remove them if they are not data.")
EMPTY_ROWS = Template("Dropped {count:plural empty row}: {lines:lines}.")
CODE_NOT_FOUND = Template("No cell holds {code:quoted}, which was given in <missing_values>.")
COMMAS_AS_DECIMALS = Template('was read with decimal commas. If they part two columns, set <separator> to "comma".')


def read_table(content: bytes, name: str, *, progress: Progress = None, **options: Any) -> Table:
    """`scan_table` to its end. `progress` is called with the fraction done."""
    return drain(scan_table(content, name, **options), progress)


def scan_table(
    content: bytes,
    name: str,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    header_line: int | None = None,
    missing_values: Sequence[str] = (),
    encoding: str | None = None,
) -> Work[Table]:
    """Read the file that messages call `name`. The options settle what it leaves in doubt."""
    mark = next((mark for mark, word in MARKS.items() if decimal in (mark, word)), None)
    if decimal is not None and not mark:
        raise refusal(BAD_DECIMAL)
    if header_line is not None and (header is False or header_line not in range(1, MAX_LINES)):
        raise refusal(BAD_HEADER_LINE)
    codes = declared_codes(missing_values)
    source = find_source(decode(content, name, encoding), separator, mark, int(header_line or 1))
    layout = find_layout(source, header, header_line is not None, {code.text for code in codes if not code.column})
    if source.text.line_count * len(layout.names) > MAX_CELLS:
        raise refusal(TOO_MANY_CELLS, name=name, most=MAX_CELLS)
    scans = [Scan([it for it in codes if it.column in ("", key.casefold())]) for key in unique_names(layout.names)]
    lines, empty_lines, notes = yield from _scan_rows(layout, scans, mark)
    if source.text.is_assumed:
        notes.insert(0, Message(ASSUMED_ENCODING, encoding=source.text.encoding))
    notes += [Message(CODE_NOT_FOUND, code=code.declaration) for code in codes if not code.is_found]

    # Separators at the start or end of every line leave columns that are not part of the table.
    positions = [at for at, scan in enumerate(scans) if layout.names[at] or set(scan.kinds()) != {"missing"}]
    shared = shared_mark(scans)
    columns = []
    for unique, at in zip(unique_names([layout.names[at] for at in positions]), positions, strict=True):
        yield None
        scan = scans[at]
        reading = settle(scan, lines, source.separator, mark, shared)
        if source.separator == NONE and reading.mark == "," and separator is None and mark is None:
            reading.notes.append(Message(COMMAS_AS_DECIMALS))
        # A first column that alone has no name is the index of pandas or the row names of R.
        is_index = at == 0 and not layout.names[0] and any(layout.names)
        kind, reason = judge("index" if is_index else layout.names[at], scan)
        line, fault = min(reading.faults, key=lambda fault: fault[0], default=(0, None))
        problem = fault and Message(BAD_CELL, name=name, line=line, column=unique, fault=fault)
        how = (reading.notes, reading.mark) if scan.is_numeric() else ([], "")
        columns.append(Column(unique, kind, reason, scan.kinds()["missing"], problem, *how, at, scan))
    return Table(name, with_something_used(without_results(columns)), notes, lines, empty_lines, layout)


def _scan_rows(layout: Layout, scans: list[Scan], mark: str | None) -> Work[tuple[Indices, Indices, list[Message]]]:
    """Fill `scans`. Returns the lines of the rows, those of the empty rows among them, and notes on the others."""
    source = layout.source
    body = Body(layout)
    blocks: list[Indices] = []
    total_lines: list[int] = []
    tail: list[Record] = []
    for block in filter(None, body.blocks()):
        blocks.append(add_block(scans, block))
        for at, scan in enumerate(scans[:2]):
            total_lines += labelled_as_totals(block, at) if WORD in scan.examples else []
        tail = (tail + block[-MOST_TOTALS:])[-MOST_TOTALS:]
        yield block[-1][0] / source.text.line_count
    if not tail:
        raise refusal(NO_ROWS, name=source.name)
    lines = np.concatenate(blocks)
    notes = layout.notes + body.notes
    if len(lines) == 1 and len(layout.pattern.numeric) > 3 and not layout.headings:
        raise refusal(ONLY_ONE_ROW, name=source.name, cells=len(scans))

    mark = mark or shared_mark(scans)
    numeric = {at: partial(scans[at].read_as, mark) for at in layout.pattern.numeric}
    if totals := count_totals(tail, len(lines), numeric, total_lines):
        notes.append(Message(SKIPPED_TOTALS, lines=lines[-totals:]))
        lines = lines[:-totals]
        for scan in scans:
            scan.keep(len(lines))
    if kept := sorted(line for line in total_lines if line <= lines[-1]):
        notes.append(Message(KEPT_TOTALS, lines=kept))
    empty_lines = np.array(body.empty_lines, np.intp)
    empty_lines = empty_lines[empty_lines < lines[-1]]
    if len(empty_lines):
        notes.append(Message(EMPTY_ROWS, count=len(empty_lines), lines=empty_lines))
    return lines, empty_lines, notes
