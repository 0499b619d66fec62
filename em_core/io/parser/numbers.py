"""Rule: a column has one decimal mark and one unit. A cell that disagrees with the rest of its column is a fault.

The mark is the user's, or else the one that the column shows beyond doubt, or else that of the other columns.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.io.parser.cells import spelling_of
from em_core.io.parser.missing import suspected_codes
from em_core.io.parser.scanning import Scan
from em_core.messages import Message, Template

MARKS = {".": "point", ",": "comma"}
RECENT_DAYS = 40_000, 48_000  # 2009 to 2031, as a spreadsheet counts days.

NOT_A_NUMBER = Template("{cell:quoted} is not a number. Correct it, leave the cell empty, or pick other columns.")
VALUE_INFINITE = Template("the value is infinite. Correct it, leave the cell empty, or pick other columns.")
STRAY_UNIT = Template("{cell:quoted} is not a number. Remove the unit, or pick other columns.")
OTHER_UNIT = Template("{cell:quoted} is not in {unit:quoted} like the rest. Use one unit, or pick other columns.")
OTHER_MARK = Template(
    "{cell:quoted} does not fit: most of this column has a decimal {mark}. Use one decimal mark throughout."
)
NOT_THE_SET_MARK = Template("{cell:quoted} does not fit: <decimal> is set to {mark}. Use one decimal mark throughout.")
DECIMAL_OR_THOUSANDS = Template(
    "{cell:quoted} could mean {small} or {large}. "
    'Set <decimal> to "{mark}" for the first or to "{other}" for the second.'
)
HAS_THOUSANDS = Template(
    "has separators of thousands, as in "
    "{cell:quoted}.{guessed:if  That goes by the other columns: if it is a decimal, use one mark in all of them.|}"
)
GUESSED_MARK = Template('was read with decimal {mark}s. If {cell:quoted} means {large}, set <decimal> to "{other}".')
HAS_ACCOUNTING_NEGATIVES = Template("has negative numbers written like {cell:quoted}.")
UNIT_REMOVED = Template("was read without its unit, {unit:quoted}.")
COULD_BE_DATES = Template("could hold dates as a spreadsheet counts days. If it does, leave it out.")
HAS_MISSING_CODES = Template(
    "has {values:and .15g} on {lines:lines}, apart from its other values. "
    "If {count:one that means|they mean} missing, add {count:one it|them} to <missing_values>."
)


@dataclass
class Reading:
    """How a column's numbers were read."""

    mark: str = ""
    notes: list[Message] = field(default_factory=list)  # Each continues the words 'Column "x"'.
    faults: list[tuple[int, Message]] = field(default_factory=list)  # A line, and what is wrong on it.


def shared_mark(scans: Sequence[Scan]) -> str | None:
    """The decimal mark of the table, if the numeric columns that show one beyond doubt agree on it."""
    marks = {_own_mark(scan) for scan in scans if scan.is_numeric()} - {None}
    return marks.pop() if len(marks) == 1 else None


def _own_mark(scan: Scan) -> str | None:
    marks = scan.count_by(lambda spelling: spelling.mark if spelling.mark and not spelling.ambiguous else None)
    return next((mark for mark, _ in marks.most_common(1)), None)


def settle(scan: Scan, lines: Indices, separator: str, chosen: str | None, shared: str | None) -> Reading:
    """Decide the column's decimal mark, and rescale the cells in which the other mark separates thousands."""
    reading = Reading()
    own = _own_mark(scan)
    reading.mark = mark = chosen or own or _guess_mark(scan, separator, shared, reading)
    if mark and (example := scan.first(lambda spelling: spelling.ambiguous and spelling.mark != mark)):
        scan.mark = mark
        if not chosen:
            reading.notes.append(Message(HAS_THOUSANDS, cell=example[1], guessed=not own))
    if example := scan.first(lambda spelling: spelling.mark not in ("", mark) and not spelling.ambiguous):
        template = NOT_THE_SET_MARK if chosen else OTHER_MARK
        reading.faults.append((example[0], Message(template, cell=example[1], mark=MARKS[mark])))
    if example := scan.first(lambda spelling: spelling.accounting):
        reading.notes.append(Message(HAS_ACCOUNTING_NEGATIVES, cell=example[1]))
    unit = next((unit for unit, _ in scan.units().most_common(1)), "")
    if unit:
        reading.notes.append(Message(UNIT_REMOVED, unit=unit))
    if example := scan.first(lambda spelling: spelling.kind == "number" and spelling.unit != unit):
        template = OTHER_UNIT if unit else STRAY_UNIT
        reading.faults.append((example[0], Message(template, cell=example[1], unit=unit)))
    if example := scan.first(lambda spelling: spelling.kind in ("word", "date")):
        reading.faults.append((example[0], Message(NOT_A_NUMBER, cell=example[1])))
    if scan.kinds()["number"]:
        _check_values(scan.values, lines, reading)
    return reading


def _guess_mark(scan: Scan, separator: str, shared: str | None, reading: Reading) -> str:
    """Nothing in the column tells 1.234 from 1,234. The other columns or the separator may; if not, the user must."""
    example = scan.first(lambda spelling: spelling.ambiguous)
    # A quoted "1,2" in another column is too little to make thousands of nothing but 48.579 between commas.
    torn = shared == separator and not scan.first(lambda spelling: spelling.kind == "number" and spelling.mark != ".")
    if example is None or (shared and not torn):
        return shared or ""
    line, cell = example
    marks = set(scan.count_by(lambda spelling: spelling.mark if spelling.ambiguous else None))
    # Whole numbers in the hundreds among the others are just what separators of thousands would leave.
    hundreds = (np.abs(scan.values[scan.where(lambda s: s.kind == "number" and not s.mark)]) >= 100).any()
    usual = "," if separator == ";" else "."
    digits = "".join(filter(str.isdecimal, cell))
    mark = spelling_of(cell).mark
    other = "," if mark == "." else "."
    doubt = {"cell": cell, "large": digits, "mark": MARKS[mark], "other": MARKS[other]}
    if marks == {usual} and not torn and (not hundreds or separator == ","):
        if hundreds or separator != ",":
            reading.notes.append(Message(GUESSED_MARK, **doubt))
        return usual
    small = f"{digits[:-3]}.{digits[-3:]}"
    reading.faults.append((line, Message(DECIMAL_OR_THOUSANDS, small=small, **doubt)))
    return ""


def _check_values(values: Array, lines: Indices, reading: Reading) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        reading.faults.append((int(lines[infinite.argmax()]), Message(VALUE_INFINITE)))
    if RECENT_DAYS[0] <= np.fmin.reduce(values) < np.fmax.reduce(values) <= RECENT_DAYS[1]:
        reading.notes.append(Message(COULD_BE_DATES))
    if codes := suspected_codes(values):
        found = lines[np.isin(values, codes)]
        reading.notes.append(Message(HAS_MISSING_CODES, values=codes, count=len(codes), lines=found))
