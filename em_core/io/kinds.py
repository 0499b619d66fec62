"""A file's columns as categories, and the kind of data that each column seems to hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from em_core.data.arrays import Array, middle
from em_core.data.checks import column_name
from em_core.data.coded import Levels
from em_core.data.inspection import COMMON, COMMON_ROWS
from em_core.data.levels import Category, Cells, category_of, distinct_cells, recoded, why_no_category
from em_core.families.by_column import AUTO, CATEGORICAL, ByColumn
from em_core.families.family import Family
from em_core.io.parser.columns import Column
from em_core.io.parser.scanning import Scan
from em_core.io.tables import ColumnKey, Table
from em_core.messages import Message, Template
from em_core.settings.for_table import MOSTLY_NUMBERS

Kind = Literal["number", "positive", "count", "category"]
FAMILY_OF_KIND = {"number": "gaussian", "positive": "log-normal", "count": "negative-binomial", "category": CATEGORICAL}
SKEWED = 0.2
"""An amount has a long tail if its mean lies so many deviations above its median."""

NO_LEVELS = Template("Column {column:quoted} has no values, so the labels rest on the other columns.")
NEW_LEVELS = Template(
    "In column {column:quoted}, the fit never saw {levels:names}. {count:one That cell counts|Those cells count} as "
    "missing: {lines:lines}."
)


class ProposedColumn(NamedTuple):
    """One column of a file, ready to be fitted as its `kind`."""

    name: str
    kind: Kind
    family: str
    """The spelling of a family that suits it, such as "0 or log-normal"."""
    values: Array
    """For each row of the table a number, or a level's code. NaN is a gap."""
    levels: Levels | None
    reason: Message | None
    """Why it is left out unless it is asked for."""
    problem: Message | None
    """Why it cannot be fitted as this kind, such as a typo among numbers."""
    notes: list[Message]


def propose_columns(table: Table, categories: Sequence[ColumnKey] = ()) -> list[ProposedColumn]:
    """Give every column's kind, values and levels. Text is a category, and so is each column in `categories`."""
    places = {table.index(key) for key in categories}
    found = _categories(table, sorted(places | {at for at, it in enumerate(table.columns) if _is_text(it)}))
    proposals = []
    for at, column in enumerate(table.columns):
        if at in found:
            codes, levels, _ = found[at]
            reason = None if at in places else _reason(column, found[at])
            notes = list(found[at].notes(column_name(0, [column.name])))
            proposals.append(ProposedColumn(column.name, "category", CATEGORICAL, codes, levels, reason, None, notes))
        else:
            values = column.scan.values
            kind, family = _kind_of(values[np.isfinite(values)])
            proposals.append(ProposedColumn(column.name, kind, family, values, None, column.reason, column.problem, []))
    return proposals


def _kind_of(values: Array) -> tuple[Kind, str]:
    """Judge a column of numbers, and name a family for it. Many zeros among amounts are a spike."""
    rest = values[values != 0]
    if not len(rest) or values.min() < 0:
        return "number", FAMILY_OF_KIND["number"]
    if not (values % 1).any() and rest.min() <= 2:
        return "count", "binomial" if values.max() == 1 else FAMILY_OF_KIND["count"]
    zeros = len(values) - len(rest)
    has_spike = zeros > COMMON * len(values) and zeros >= COMMON_ROWS
    is_skewed = rest.mean() - middle(rest) > SKEWED * rest.std()
    kind: Kind = "positive" if is_skewed and (has_spike or not zeros) else "number"
    return kind, f"0 or {FAMILY_OF_KIND[kind]}" if has_spike else FAMILY_OF_KIND[kind]


def for_family(table: Table, family: Family, spared: Sequence[ColumnKey | None] = ()) -> Table:
    """Code the columns that are categories under a `family` that needs a table. Those `spared` have other uses."""
    assert isinstance(family, ByColumn)
    named = {table.index(key): it.name for key, it in family.named_columns.items()}
    others = {table.index(key) for key in spared if key is not None}
    places = []
    for at, column in enumerate(table.columns):
        name = named.get(at, family.others.name)
        is_category = name == CATEGORICAL or (name == AUTO and _is_text(column))
        if is_category and at not in others and column.kind != "empty":
            places.append(at)
    columns = [replace(it, reason=None) if at in named else it for at, it in enumerate(table.columns)]
    notes = list(table.notes)
    for at, category in _categories(table, places).items():
        column = table.columns[at]
        reason = None if at in named else _reason(column, category)
        columns[at] = replace(_coded(column, category.codes, category.levels), reason=reason)
        if reason is None:
            place = column_name(0, [column.name])
            notes += category.notes(place)
            if at not in named and (strays := category.strays()):
                notes.append(Message(MOSTLY_NUMBERS, column=place, levels=strays))
    return replace(table, columns=columns, notes=notes)


def with_levels(table: Table, levels: Mapping[int, Levels]) -> Table:
    """Code some columns with the `levels` of a fit. Any other level counts as missing, with a note."""
    columns = list(table.columns)
    notes = list(table.notes)
    for at, category in _categories(table, list(levels)).items():
        codes, rows, unseen = recoded(category, levels[at])
        if not category.levels:
            notes.append(Message(NO_LEVELS, column=columns[at].name))
        if rows:
            facts = {"column": columns[at].name, "levels": unseen, "count": len(rows)}
            notes.append(Message(NEW_LEVELS, **facts, lines=table.lines[rows]))
        columns[at] = _coded(columns[at], codes, levels[at])
    return replace(table, columns=columns, notes=notes)


def _is_text(column: Column) -> bool:
    """Tell text from numbers, even with typos. Answers such as "1 Agree" and "2 Disagree" only begin like numbers."""
    if column.kind == "text":
        return True
    units = column.scan.units()
    if not column.problem or len(units) < 2 or 2 * units[""] >= units.total():
        return False
    values = column.scan.values
    return len(set(values[~np.isnan(values)].tolist())) <= len(units) + 1


def _reason(column: Column, category: Category) -> Message | None:
    """Say why a category is left out by default. To hold text is no reason, and nor is to lack many values."""
    return why_no_category(category) if column.kind in ("text", "number") else column.reason


def _categories(table: Table, places: Sequence[int]) -> dict[int, Category]:
    """Code these columns. Numbers are taken as the parser read them, and all the text is read in one more pass."""
    found = {}
    spellings: dict[int, dict[str, int]] = {}
    for at in places:
        column = table.columns[at]
        if column.kind != "text" and column.scan.is_numeric() and not column.problem and not any(column.scan.units()):
            category = category_of(distinct_cells(column.scan.values))
            merged = {int(code) for code in category.codes[respelled_rows(table, at)]}
            found[at] = category._replace(merged=tuple(category.levels[code] for code in sorted(merged)))
        else:
            spellings[at] = {}
    codes = np.empty((len(table), len(spellings)), np.intp)
    for row, cells in enumerate(table.text_rows() if spellings else ()):
        codes[row] = [seen.setdefault(cells[at].strip(), len(seen)) for at, seen in spellings.items()]
    for (at, seen), own in zip(spellings.items(), codes.T, strict=True):
        texts = [*seen, ""]
        # "None" is a fair answer to a question, though it is no number.
        is_answer = np.array([text.casefold() == "none" for text in texts])
        is_missing = table.columns[at].scan.where(lambda spelling: spelling.kind == "missing") & ~is_answer[own]
        found[at] = category_of(Cells(texts, np.where(is_missing, len(seen), own)))
    return {at: found[at] for at in places}


def respelled_rows(table: Table, at: int) -> list[int]:
    """Find the rows that spell a number otherwise than an earlier row does. As codes, 007 and 7 may differ."""
    scan = table.columns[at].scan
    is_number = np.isfinite(scan.values)
    if not (scan.values[is_number] % 1).any() and not scan.where(lambda spelling: spelling.padded).any():
        return []  # Plain whole numbers are by far the commonest codes, and need no pass over the text.
    first: dict[float, str] = {}
    cells = zip(scan.values.tolist(), (row[at].strip() for row in table.text_rows()), strict=True)
    return [row for row, (value, text) in enumerate(cells) if is_number[row] and first.setdefault(value, text) != text]


def _coded(column: Column, codes: Array, levels: Levels) -> Column:
    notes = [] if column.problem else column.notes
    missing = int(np.isnan(codes).sum())
    return replace(column, kind="text", scan=Scan.of(codes), levels=levels, missing=missing, problem=None, notes=notes)
