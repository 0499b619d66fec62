"""Rule: the separator is the first of tab, semicolon, pipe, comma and space that splits numbers off most rows.

Tabs, commas and spaces have other uses too, and one function below tells each use apart. `csv.Sniffer` is not used,
because it takes digits and decimal commas for separators.
"""

import re
from dataclasses import replace
from itertools import takewhile

from em_core.io.parser.cells import UNITS, is_number, is_value, spelling_of
from em_core.io.parser.records import GAPS, NONE, QUOTED_LINE, SPACES, Source, trimmed
from em_core.io.parser.text import Text
from em_core.messages import InputError, Template, refusal

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": SPACES, "none": NONE}
DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*\n', re.IGNORECASE)

BAD_SEPARATOR = Template("<separator> must be one of {choices}, or a punctuation character.")
ONE_NUMBER_OR_SEVERAL = Template(
    "{name}, line {line}: {cell:quoted} could be one number or {count}. "
    'Set <separator> to "comma" for several columns or to "none" for one.'
)
COMMA_WITHIN_NAME = Template(
    "{name}, line {line}: {cell:quoted} could be one number, under a name that holds a comma, or two. "
    'If it is one, put quotes round such names and numbers. If it is two, set <separator> to "comma".'
)


class _Split:
    """The first lines of the file, as one separator divides them."""

    def __init__(self, source: Source, separator: str) -> None:
        try:
            self.sample = replace(source, separator=separator).sample()
        except InputError:  # If this is the separator, the next stage reports the open quote.
            self.sample = replace(source, separator=separator, quotes="ignored").sample()
        self.rows = {line: cells for line, cells in self.sample if any(map(is_value, cells))}
        self.widths = {len(cells) for cells in self.rows.values()}
        divided = (cells for cells in self.rows.values() if len(cells) > 1 or separator == NONE)
        self.score = sum(not cells[0].rstrip().endswith((",", ";")) for cells in divided)
        # The data begin at two rows of values together. One alone may be a title with a year in it.
        lines = [line for line, _ in self.sample]
        pairs = zip(lines, lines[1:] + lines[-1:], strict=True)
        self.first = next((line for line, below in pairs if line in self.rows and below in self.rows), 0)
        self.headings = [trimmed(cells) for line, cells in self.sample if line < self.first and line not in self.rows]


def find_source(text: Text, separator: str | None, decimal: str | None, first_line: int) -> Source:
    """`separator` is the user's word or character, if any. `decimal` is "." or "," if the user set it."""
    declared = DECLARATION.match(text.head)
    quoted = separator in (None, ",", "comma") and _are_lines_quoted(text)
    source = Source(text, NONE, max(first_line, 2 if declared else 1), "lines" if quoted else "cells")
    if separator is None:
        separator = declared[1] if declared else _detect(source, decimal)
    else:
        separator = SEPARATORS.get(separator.lower(), "\t" if separator == "\\t" else separator)
        if len(separator) != 1 or separator.isalnum() or separator in '"\r\n':
            raise refusal(BAD_SEPARATOR, choices=", ".join(SEPARATORS))
    return replace(source, separator=GAPS if separator == SPACES and _cells_hold_spaces(source) else separator)


def _detect(source: Source, decimal: str | None) -> str:
    splits = {separator: _Split(source, separator) for separator in SEPARATORS.values()}
    best = max(split.score for split in splits.values())
    if best == 0:  # There is no number, so the separator is one that divides the last lines.
        return next((it for it in "\t;|," if all(len(cells) > 1 for _, cells in splits[it].sample[-3:])), NONE)
    separator = next(separator for separator, split in splits.items() if 2 * split.score > best)
    tabs, commas, spaces, whole = (splits[it] for it in ("\t", ",", SPACES, NONE))
    if separator == "\t" and _tabs_only_align(tabs, spaces):
        return SPACES
    if separator == SPACES and 2 * whole.score > best and _spaces_are_within_values(spaces, whole):
        return NONE
    if separator != ",":
        return separator
    numbers = [cells[0].strip() for cells in whole.rows.values() if is_number(cells[0])]
    if 4 * len(numbers) >= 3 * len(commas.rows):
        return _one_column_or_several(source, commas, numbers, decimal)
    if _commas_are_within_cells(commas, spaces, _Split(source, GAPS)):
        return SPACES
    if place := _comma_within_a_name(commas):
        line, cells = next(iter(commas.rows.items()))
        raise source.error(COMMA_WITHIN_NAME, line, cell=",".join(cells[place - 1 : place + 1]))
    return ","


def _are_lines_quoted(text: Text) -> bool:
    """A spreadsheet that opened a table into one column saves each line as one quoted cell."""
    matches = [QUOTED_LINE.fullmatch(line) for line in text.head.split("\n")[:-1] if line.strip()]
    cells = [match[1] for match in matches if match and re.search(r"[,;\t]", match[1])]
    if not cells or len(cells) < len(matches):
        return False
    # "Weight, net" above "1,5" is one column after all.
    return not (all(map(is_number, cells[1:])) and (is_number(cells[0]) or ", " in cells[0]))


def _tabs_only_align(tabs: _Split, spaces: _Split) -> bool:
    """They do if the rows differ in their number of tabs, but have as many words as each other and as the header."""
    widths = {len(cells) for cells in spaces.headings} | {sum(map(bool, cells)) for cells in tabs.headings}
    return len(tabs.widths) > 1 and len(spaces.widths) == 1 and (not widths or spaces.widths <= widths)


def _spaces_are_within_values(spaces: _Split, whole: _Split) -> bool:
    """Whole lines read as values. They are one column if they are dates, share a unit, or show groups of thousands."""
    spellings = [spelling_of(cells[0]) for cells in whole.rows.values()]
    if any(spelling.kind == "date" for spelling in spellings):
        return True
    if units := {spelling.unit.lower() for spelling in spellings} - {""}:
        return len(units) == 1 or units <= UNITS
    has_one_name = {len(cells) for cells in spaces.headings} & {1, *spaces.widths} == {1}
    uneven = len({len(cells) for line, cells in spaces.rows.items() if line in whole.rows}) > 1
    return has_one_name or uneven or any(re.fullmatch(r"0\d\d", it) for row in spaces.rows.values() for it in row[1:])


def _cells_hold_spaces(source: Source) -> bool:
    """They do if wider gaps divide most rows, unless single spaces part numbers or give another, even table."""
    gaps = _Split(source, GAPS)
    spaces = _Split(source, SPACES)
    phrases = (cell.split(" ") for _, cells in gaps.sample for cell in cells if " " in cell)
    if any(all(spelling_of(word).kind in ("number", "missing") for word in words) for words in phrases):
        return False
    width = max(spaces.widths, default=0)
    named = not spaces.headings or any(len(cells) in (width, width - 1) for cells in spaces.headings)
    return 2 * gaps.score > len(spaces.rows) and not (named and spaces.widths == {width} != gaps.widths)


def _commas_are_within_cells(commas: _Split, spaces: _Split, gaps: _Split) -> bool:
    """They are if, between spaces, each comma beside a digit is inside a number, and no header is split by commas."""

    def holds(split: _Split, fewest_numbers: int) -> bool:
        rows = [cells for line, cells in split.rows.items() if line in commas.rows and len(cells) > 1]
        rows = [cells for cells in rows if all(is_number(it) for it in cells if re.search(r"[\d ],|,\d|,$", it))]
        return 4 * sum(sum(map(is_number, cells)) >= fewest_numbers for cells in rows) >= 3 * len(commas.rows)

    headings = [cells for cells in commas.headings if not any(' "' in name for name in cells)]
    named = any(len(cells) > 1 and len(cells) in commas.widths for cells in headings)
    return holds(gaps, 0) or (not named and holds(spaces, 1 if commas.headings else 2))


def _comma_within_a_name(commas: _Split) -> int:
    """The place of "net" in a header with "price, net" above cells such as "4,53", or 0 if there is no such place."""
    for heading in commas.headings:
        spaced = [at for at, name in enumerate(heading) if at and name.startswith(" ")]
        if len(spaced) == 1 and len(heading) == max(commas.widths):
            pairs = (",".join(cells[spaced[0] - 1 : spaced[0] + 1]) for cells in commas.rows.values())
            if all(", " not in pair and is_number(pair) for pair in pairs):
                return spaced[0]
    return 0


def _is_name_and_unit(cells: list[str]) -> bool:
    """A count has no decimals, so "value,count" names two columns."""
    if len(cells) != 2:
        return False
    unit = cells[1].strip().lower()
    return len(unit) > 1 and unit in UNITS - {"count"}


def _one_column_or_several(source: Source, commas: _Split, numbers: list[str], decimal: str | None) -> str:
    """Whole lines, such as "4,53", read as numbers. The signs must all point one way, or else the user must say."""
    tails = ["".join(takewhile(str.isdecimal, number.partition(",")[2])) for number in numbers if "," in number]
    # Decimals have a fixed number of places or no spare zero at the end. A whole number has no zero at its start.
    uneven = len(set(map(len, tails))) > 1 and any(tail[1:].endswith("0") for tail in tails)
    padded = any(re.match(r"0\d", tail) for tail in tails)
    has_two = [cells for cells in commas.headings if len(cells) > 1 and not _is_name_and_unit(cells)]
    names = any(not cells[1].startswith(" ") for cells in has_two)
    # A line that is set apart, padded with commas or a comment may be a title, and tells nothing.
    above = dict(commas.sample)
    line = commas.first - 1
    while spelling_of(",".join(above.get(line, ["#"]))).kind == "missing":
        line -= 1
    last = above.get(line, ["#"])
    one_name = (len(last) == 1 or _is_name_and_unit(last)) and not last[0].startswith("#")

    no_number = any(all(map(is_value, cells)) and not is_number(",".join(cells)) for cells in commas.rows.values())
    # "deaths,days" may be a name with its unit, or two names.
    names = names or (one_name and len(last) == 2 and re.fullmatch(r"[^\W\d]{4,}", last[1]) is not None)
    several = names or (not padded and (uneven or no_number))
    one = padded or 10 * len(tails) < 9 * len(numbers) or (one_name and all(len(it) != 2 for it in has_two))
    if several != one:
        return "," if several else NONE
    if decimal:
        thousands = all(len(tail) == 3 for tail in tails)
        return NONE if decimal == "," or thousands else ","
    line, cells = next((line, cells) for line, cells in commas.rows.items() if len(cells) > 1)
    raise source.error(ONE_NUMBER_OR_SEVERAL, line, cell=",".join(cells), count=len(cells))
