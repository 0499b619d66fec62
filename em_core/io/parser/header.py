"""Rule: the header is the one line above the data that has a name for each column.

Units, types and remarks do not count as names. If two lines remain, the user must point at one.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from em_core.data.checks import MAX_COLUMNS
from em_core.io.parser.cells import UNITS, is_number, is_value, spelling_of
from em_core.io.parser.pattern import Pattern
from em_core.io.parser.records import Source, trimmed
from em_core.messages import Message, Template, refusal

MOST_METADATA = 30
NEAREST = 4
TYPE = re.compile(r"<\w+>|[cd]|continuous|discrete|numeric|number|real|double|(?:float|int)\d*|integer", re.IGNORECASE)
DETAIL = re.compile(r": [^:]*$")  # As in "# Count: 12".
COMMENT_MARK = re.compile(r"#+(?! ?of\b)")

TOO_MANY_COLUMNS = Template("{name} has more than the limit of {most:,} columns. Keep those you need.")
FILE_EMPTY = Template("{name} is empty.")
NO_ROWS_BELOW = Template("{name} has no rows of data below line {line}.")
NAMES_OR_DATA = Template(
    "{name}, line {line}: this row mixes words and numbers, so it could be names or data. "
    'Set <header> to "yes" or "no".'
)
TWO_HEADERS = Template(
    "{name}: {lines:lines} could each be the header. Set <header_line> to the one that is. "
    "If one is a row of data, correct it."
)
NO_HEADER_THERE = Template("{name}, line {line}: there are no names here. Set <header_line> to the line of the header.")
WRONG_NAME_COUNT = Template(
    "{name}, line {line}: there are {names:plural name} here, but the rows below have {width} cells. "
    "{commas:if Put quotes round numbers that hold commas, or name|Name} every column. "
    'If this line is a title, set <header> to "no".'
)
NO_HEADER = Template('Found no header, so line {line} is data. If it names the columns, set <header> to "yes".')
NUMBERS_AS_NAMES = Template('Took the numbers on line {line} for column names. If they are data, set <header> to "no".')
DOUBTFUL_HEADER = Template("Took line {line}, {cell:quoted}, for the header. If it is data, correct it.")
SKIPPED_TITLES = Template("Skipped {lines:lines} above the data, starting {text:quoted}.")
SKIPPED_UNITS = Template("Skipped {lines:lines}, which gives units or types.")
SKIPPED_REMARKS = Template(
    "Skipped {lines:lines} between the header and the data, starting {text:quoted}. "
    'If the header is wrong, set <header_line>, or set <header> to "no".'
)


@dataclass(frozen=True)
class Layout:
    source: Source  # It begins at the header, if there is one.
    names: list[str]  # One for each column; blank where the file gives none.
    first_line: int  # Of the data.
    headings: list[list[str]]  # The header and the lines under it, so that they are known if they come again.
    pattern: Pattern
    notes: list[Message]


@dataclass(frozen=True)
class _Line:
    number: int
    cells: list[str]
    paragraph: int  # Lines with no empty line or rule between them have the same one.
    is_prose: bool  # Whether it is one cell, or has a space after its commas, as a sentence does.


def find_layout(source: Source, header: bool | None, pointed_at: bool, codes: set[str]) -> Layout:
    """`header` is the user's word on whether there is one. With `pointed_at`, it is the first line of `source`.

    `codes` are the cells that the user has declared to be missing values.
    """
    lines = _lines_of(source)
    if pointed_at and (not lines or lines[0].number != source.first_line):
        raise source.error(NO_HEADER_THERE, source.first_line)
    if not lines:
        raise refusal(FILE_EMPTY, name=source.name)
    if max(len(trimmed(line.cells)) for line in lines) > MAX_COLUMNS:
        raise refusal(TOO_MANY_COLUMNS, name=source.name, most=MAX_COLUMNS)
    rows = [["NA" if cell in codes else cell for cell in line.cells] for line in lines]
    pattern = Pattern(rows[pointed_at:] or rows)
    notes: list[Message] = []
    start = _first_row(lines, rows, pattern) if pattern.typed and not pointed_at else 0
    if pointed_at or not pattern.typed:
        top = None if header is False else 0
    else:
        top = None if header is False else _find_header(source, lines[: start + 1], rows[start], pattern, header, notes)

    names = [""] * pattern.width
    if top is not None:
        names = _names_in(lines[top].cells, source, pattern)
        if len(names) < pattern.width or (source.aligned and len(names) > pattern.width):
            raise _wrong_count(source, lines[top], pattern)
        names = list(map(tidy_name, names))
        names = names[: max(len(trimmed(names)), pattern.width)]
        is_row = (not pattern.typed or pattern.could_be_data(row) or pattern.is_mistyped_data(row) for row in rows)
        start = next((at for at, found in enumerate(is_row) if found and at > top), len(lines))
        if start == len(lines):
            raise source.error(NO_ROWS_BELOW, lines[-1].number)
    while start > (0 if top is None else top + 1) and not source.aligned:
        cells = rows[start - 1]
        # Under a header, a name with empty cells is a row. With no header, it could as well be a title.
        if not pattern.has_known_name(cells) and (top is None or not pattern.is_unmeasured(cells)):
            break
        start -= 1
    titles, headings = (lines[:start], []) if top is None else (lines[:top], lines[top:start])
    notes = [*_skipped(titles, headings, pattern), *notes]
    if header is None and not headings:
        notes.append(Message(NO_HEADER, line=lines[start].number))
    elif header is None and not pointed_at and len(names) == 1 and re.search(r"(?<![^\W\d])\d", names[0]):
        notes.append(Message(DOUBTFUL_HEADER, line=headings[0].number, cell=names[0]))
    full = next((line for line in [*headings[:1], *lines[start:]] if len(line.cells) == len(names)), None)
    spans = source.spans_of(full.number) if full and source.aligned else ()
    source = replace(source, spans=spans, first_line=lines[len(titles)].number)
    return Layout(source, names, lines[start].number, [trimmed(it.cells) for it in headings], pattern, notes)


def tidy_name(name: str) -> str:
    """Give a column's name single spaces, and one spelling of each accent."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _lines_of(source: Source) -> list[_Line]:
    lines: list[_Line] = []
    end = paragraph = 0
    for number, cells in source.sample():
        paragraph += number > end + 1
        end = number + "".join(cells).count("\n")
        is_prose = all(cell.startswith(" ") for cell in trimmed(cells)[1:]) or any(it.endswith(",") for it in cells)
        lines.append(_Line(number, [cell.strip() for cell in cells], paragraph, is_prose))
    return lines


def _first_row(lines: list[_Line], rows: list[list[str]], pattern: Pattern) -> int:
    """The place of the first flawless row of data, or of the flawed ones directly above it."""
    flawless = [at for at, cells in enumerate(rows) if pattern.is_data(cells)]
    start = next(iter(flawless or (at for at, cells in enumerate(rows) if pattern.compare(cells)[0])))
    # Details such as "Rows,150" look like data in a table of names and numbers, until a header follows them.
    for at in range(start + 1, min(len(rows), MOST_METADATA)):
        detail, cells = rows[at - 1 : at + 1]
        if sum(map(bool, detail)) > 2 or spelling_of(detail[0]).kind != "word":
            break
        set_apart = lines[at].paragraph > lines[at - 1].paragraph or detail[0].endswith(":") or all(cells[2:3] or [""])
        if set_apart and pattern.could_be_names(cells) and cells not in rows[:at]:
            start = next((later for later in flawless if later > at), start)
            break
    while start and pattern.could_be_data(rows[start - 1]):
        start -= 1
    return start


def _find_header(
    source: Source, lines: list[_Line], row: list[str], pattern: Pattern, header: bool | None, notes: list[Message]
) -> int | None:
    """The header's place in `lines`, which end with the first row of data. `row` is that row's cells."""
    *above, first = lines
    named = {}
    # Between spaces, any line of prose may have the right number of words, so only the nearest lines count.
    plain = [line for line in above if not line.cells[0].startswith("#")]
    for line in [*plain[-NEAREST:], *above[-NEAREST:]] if source.aligned or pattern.width == 1 else above:
        names = _names_in(line.cells, source, pattern)
        fits = len(names) == pattern.width if source.aligned else len(names) >= pattern.width
        is_detail = (source.aligned or line.cells[0][:1] == "#") and DETAIL.search(" ".join(line.cells))
        lacks_a_name = len(names) > len(line.cells) and not names[0]
        if fits and pattern.could_be_names(names) and not is_detail and (line is above[-1] or not lacks_a_name):
            named[line.number] = names
    if candidates := [line for line in above if line.number in named]:
        *others, last = _likeliest(candidates, named, first, pattern)
        if others and not header:
            raise refusal(TWO_HEADERS, name=source.name, lines=[it.number for it in (*others, last)])
        return above.index(last)
    if header or _is_numbered_header(row, pattern):
        notes += [] if header else [Message(NUMBERS_AS_NAMES, line=first.number)]
        return len(above)
    if pattern.compare(row)[1]:
        raise source.error(NAMES_OR_DATA, first.number)
    if short := [line for line in plain if _could_be_short_header(line, first, source, pattern)]:
        raise _wrong_count(source, short[-1], pattern)
    return None


def _could_be_short_header(line: _Line, first: _Line, source: Source, pattern: Pattern) -> bool:
    """Tell whether a line above the data may name some of the columns, and so must not be skipped as a title."""
    words = [cell for cell in line.cells if cell]
    if len(words) < 2:
        return False
    if line.paragraph == first.paragraph and not source.aligned:
        return True
    if any(map(is_value, words)) or words[0].endswith(":"):
        return False
    names_the_numbers = len(words) == len(pattern.numeric) < pattern.width
    return names_the_numbers or (not source.aligned and (first.is_prose or not line.is_prose))


def _likeliest(lines: list[_Line], names: dict[int, list[str]], first: _Line, pattern: Pattern) -> list[_Line]:
    """Of several lines that could name the columns, those that pass each test in turn. A test that all fail is void."""

    def passing(test: Callable[[_Line], bool]) -> list[_Line]:
        return list(filter(test, lines)) or lines

    def is_units(line: _Line) -> bool:
        return _gives_units_or_types(names[line.number], pattern)

    def is_comment(line: _Line) -> bool:
        return line.cells[0][:1] == "#" != names[line.number][0][:1]

    def named(line: _Line) -> int:
        return sum(map(bool, names[line.number])) + (len(names[line.number]) > len(line.cells))

    lines = passing(lambda line: not line.is_prose or first.is_prose)
    lines = passing(lambda line: not pattern.is_mistyped_data(line.cells))
    if not all(is_units(line) for line in lines if not is_comment(line)):
        lines = passing(lambda line: not is_comment(line))
    if pattern.width == 1:  # A title then differs from a name only by having more words.
        most = len(names[lines[-1].number][0].split())
        if is_units(lines[-1]):
            most = max(most, 2)
        lines = passing(lambda line: len(names[line.number][0].split()) <= most)
    earlier = [line for line in lines if line.paragraph < lines[-1].paragraph]
    lines = lines[len(earlier) :]
    if all(map(is_units, lines)):
        return [*earlier[-1:], lines[0]]  # "h" and "w" may be names, or the units of names further up.
    lines = passing(lambda line: not is_units(line))
    return passing(lambda line: named(line) == max(map(named, lines)))


def _gives_units_or_types(cells: list[str], pattern: Pattern) -> bool:
    """It does if most of its words are known as such or stand in brackets, or if it repeats one word."""
    words = pattern.compare(cells)[1]
    known = [it for it in words if it.lower() in UNITS or TYPE.fullmatch(it) or re.search(r"/|^[(\[].*[)\]]$", it)]
    return 2 * len(known) > len(words) or len(set(words)) == 1 < len(words)


def _names_in(cells: list[str], source: Source, pattern: Pattern) -> list[str]:
    """A line's cells as names. NumPy and gnuplot write them as a comment, and R leaves out the one for row names."""
    first_column = [row[0] for row in pattern.rows]
    is_comment = cells[0].startswith("#")
    if cells[0] in ("#", "%"):
        heads_numbers = not source.aligned or all(map(str.isdecimal, first_column))
        cells = cells if heads_numbers and len(trimmed(cells)) <= pattern.width else cells[1:] or [""]
    elif (mark := COMMENT_MARK.match(cells[0])) and "#" not in "".join(cells[1:]):
        cells = [cells[0][mark.end() :].strip(), *cells[1:]]
    if source.aligned and len(cells) != pattern.width:  # Names may then stand only a comma or one space apart.
        text = " ".join(cells)
        if text.count(",") == pattern.width - 1 > 0 and (is_comment or ", " not in text):
            return [name.strip() for name in text.split(",")]
        if len(cells) < len(text.split()) and len(text.split()) in (pattern.width, pattern.width - 1):
            cells = text.split()
    if len(cells) != pattern.width - 1 or not pattern.numeric - {0} or ": " in " ".join(cells):
        return cells
    # R quotes its row numbers, or indents the header. Without those signs, they must count from 0 or 1.
    signs = re.search(r'^"\d+"|^  +[^\W\d]' if source.aligned else r'^"\d+"', source.text.head, re.MULTILINE)
    counts = first_column in ([str(row + start) for row in range(len(first_column))] for start in (0, 1))
    labels = 0 not in pattern.numeric or counts or (signs and all(map(str.isdecimal, first_column)))
    return ["", *cells] if labels and len(set(first_column)) == len(first_column) else cells


def _is_numbered_header(cells: list[str], pattern: Pattern) -> bool:
    """Names such as pandas' 0, 1, 2 or a run of years: evenly spaced whole numbers, unlike those below them."""
    columns = [column for column in sorted(pattern.numeric) if column < len(cells) and is_number(cells[column])]
    if not columns or not all(cells[column].isdecimal() for column in columns):
        return False
    numbers = [int(cells[column]) for column in columns]
    steps = {second - first for first, second in pairwise(numbers)}
    if len(steps) > 1 or min(steps, default=1) < 1:
        return False
    below = [row[column] for row in pattern.rows if row is not cells for column in columns]
    from_zero = numbers == list(range(len(numbers)))
    years = 1800 <= numbers[0] <= numbers[-1] <= 2200
    if pattern.compare(cells)[1] or (from_zero and not cells[0] and 0 in pattern.numeric):
        return from_zero or years or len(numbers) > 2
    if years and len(numbers) > 1:
        return not any(cell.isdecimal() and 1500 <= int(cell) <= 2500 for cell in below)
    return (from_zero or len(numbers) > 2) and len(pattern.rows) > 5 and not any(map(str.isdecimal, below))


def _wrong_count(source: Source, line: _Line, pattern: Pattern) -> Exception:
    counts = {"names": sum(map(bool, line.cells)), "width": pattern.width}
    return source.error(WRONG_NAME_COUNT, line.number, commas=source.separator == ",", **counts)


def _skipped(titles: list[_Line], headings: list[_Line], pattern: Pattern) -> list[Message]:
    units = len(headings) == 2 and _gives_units_or_types(headings[1].cells, pattern)
    below = SKIPPED_UNITS if units else SKIPPED_REMARKS
    groups = {SKIPPED_TITLES: titles, below: headings[1:]}
    return [
        Message(template, lines=[line.number for line in lines], text=" ".join(lines[0].cells))
        for template, lines in groups.items()
        if lines
    ]
